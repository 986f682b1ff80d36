//! What a card declares for Ember, and what the model is taught for it.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::world::*;

fn with_parts(parts: Value, messages: &[&str]) -> World {
    let card = CardData {
        extensions: json!({ "ember": parts }).to_string(),
        ..card(&[])
    };
    World::with_card(card, messages)
}

/// Whether the prompt has the guide to apps, and the one to variables.
fn guides(world: &mut World) -> (bool, bool) {
    let report = json!({ "kind": "generationStarted", "generation": "normal", "dryRun": false, "character": "mira.png" });
    world.send(Event::Report { report });
    (
        world.host.guide.is_some(),
        world.host.variables_guide.is_some(),
    )
}

#[test]
fn declared_variables_follow_the_commands_that_the_guide_teaches() {
    let commands = json!([
        { "op": "delta", "path": "/hero/hp", "value": -2 },
        { "op": "insert", "path": "/bag/-", "value": "key" },
        { "op": "remove", "path": "/bag/0" },
        { "op": "replace", "path": "/pair", "value": ["c"] },
        { "op": "insert", "path": "/hero/curse", "value": true },
    ]);
    let reply = format!("Ouch.<UpdateVariable><JSONPatch>{commands}</JSONPatch></UpdateVariable>");
    let variables = json!({ "hero": { "name": "{{user}}", "hp": 9 }, "bag": ["rope", "```\n```"], "pair": ["a", "b"] });
    let mut world = with_parts(json!({ "variables": variables }), &["Hello.", &reply]);
    assert!(world.messages()[1].variables.is_none());
    world.answer_review(Choice::Allow);
    let values = &world.messages()[1].variables.as_ref().unwrap()["stat_data"];
    assert_eq!(
        values["hero"],
        json!({ "name": "Ash", "hp": 7, "curse": true })
    );
    assert_eq!(
        (&values["bag"], &values["pair"]),
        (&json!(["```\n```", "key"]), &json!(["c"]))
    );

    let message = Formatting {
        has_variables: true,
        ..Formatting::default()
    };
    assert_eq!(
        world.engine.format(&reply, &message, 0).unwrap().text,
        "Ouch."
    );
    let with_app = format!("```js\nsplit('<UpdateVariable>');\n```\n\n{reply}");
    let formatted = world.engine.format(&with_app, &message, 0).unwrap();
    assert!(formatted.tokens.len() == 1 && formatted.text.ends_with("Ouch."));
}

#[test]
fn a_panel_and_a_background_app_run_after_one_answer() {
    let parts = json!({
        "panel": { "source": "\u{FEFF}<b>HP</b><script>ember.variables.set('hp', 1)</script>" },
        "background": [{ "runtime": " JavaScript", "source": "ember.inject({})" }],
    });
    let mut world = with_parts(parts, &["Hello."]);
    assert!(world.frames.is_empty());
    world.answer_review(Choice::Allow);
    let panel = world.script_frame(0).unwrap();
    world.say("On.", true);
    world.swipe(1, "Back.");
    assert!(world.script_frame(0) == Some(panel) && world.script_frame(1).is_some());
    world.script_calls(1, inject("x")).unwrap();
}

#[test]
fn parts_that_cannot_be_read_say_why() {
    for (parts, cause) in [
        (json!({ "version": 2 }), "update Ember"),
        (json!({ "pannel": {} }), "no field pannel"),
        (
            json!({ "background": [{ "source": 4 }] }),
            "ember.background.0.source",
        ),
        (json!({ "variables": [] }), "ember.variables"),
    ] {
        let world = with_parts(parts, &["Hello."]);
        let view = format!("{:?}", world.views[&world.card_view().scripts[0]]);
        assert!(view.contains(cause) && world.frames.is_empty(), "{view}");
    }
}

#[test]
fn the_model_is_taught_only_what_its_card_has_use_for() {
    for (parts, expected) in [
        (Value::Null, (true, false)),
        (json!({}), (true, false)),
        (json!({ "variables": {} }), (true, true)),
        (
            json!({ "variables": {}, "guide": "variables" }),
            (false, true),
        ),
        (json!({ "variables": {}, "guide": false }), (false, false)),
    ] {
        assert_eq!(
            guides(&mut with_parts(parts.clone(), &["Hello."])),
            expected,
            "{parts}"
        );
    }
    let mut world = World::with_card(card(&["eventOn()"]), &["Hello."]);
    assert_eq!(guides(&mut world), (false, false));
    let mut options = world.engine.settings().options;
    options.guide_on_for.insert("mira.png".into());
    world.engine.set_options(options);
    assert_eq!(guides(&mut world), (true, false));
    assert!(world.host.guide.unwrap().contains("THREE 0.128.0"));
}
