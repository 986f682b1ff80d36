//! What taking an answer back takes with it, and what it leaves.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::world::*;

fn revoke_all(world: &mut World) {
    world.engine.decisions().revoke_all();
    world.wait(0);
}

fn stop_all(world: &mut World) {
    switch_apps(world, false);
}

fn stop_for_a_moment(world: &mut World) {
    stop_all(world);
    switch_apps(world, true);
}

fn revoke_and_allow(world: &mut World) {
    revoke_all(world);
    world.answer_review(Choice::Allow);
}

fn switch_apps(world: &mut World, run_apps: bool) {
    let options = Options {
        run_apps,
        ..world.engine.settings().options
    };
    world.engine.set_options(options);
    world.wait(0);
}

/// Ends the latest task of this kind, which was left hanging.
fn finish(world: &mut World, kind: &str) {
    world.host.hanging.retain(|it| *it != kind);
    let task = world.effects.iter().rev().find_map(|it| match it {
        Effect::Act { task, work } | Effect::Query { task, work } if work["kind"] == kind => {
            Some((*task, work.clone()))
        }
        _ => None,
    });
    let (task, work) = task.unwrap_or_else(|| panic!("no {kind}: {:?}", world.endings));
    let outcome = Outcome::Ok {
        value: world.host.work(&work),
    };
    world.send(Event::Done {
        task,
        outcome,
        host: world.state,
    });
}

#[test]
fn work_that_is_under_way_or_queued_ends_with_a_revocation_and_with_stop_all_apps() {
    let entries = json!({ "kind": "writeLorebook", "name": null, "shape": "nested", "entries": [{ "name": "Tide" }], "remove": [], "replace": false });
    let cases: [(Value, _, _); 5] = [
        (
            json!({ "kind": "deleteMessages", "ids": [1], "options": null }),
            "prepareChatEdit",
            "changeChat",
        ),
        (entries.clone(), "listLorebooks", "loadLorebook"),
        (entries, "loadLorebook", "saveLorebook"),
        (submit("North"), "prepareTurn", "sendMessage"),
        (
            json!({ "kind": "draft", "text": "North" }),
            "readComposer",
            "writeComposer",
        ),
    ];
    let code = "deleteChatMessages([]); replaceWorldbook(); ember.submit({}); ember.draft(text); triggerSlash('/setinput a')";
    for (request, slow, change) in cases {
        let endings: [fn(&mut World); 5] = [
            |_| {},
            revoke_all,
            stop_all,
            revoke_and_allow,
            stop_for_a_moment,
        ];
        let changes = endings.map(|end| {
            let mut world = World::with_card(card(&[code]), &["One", "Two", "Three"]);
            world.answer_review(Choice::Allow);
            world.host.hanging.push(slow);
            let (slot, button) = (world.card_view().scripts[0], "Go".into());
            world.send(Event::Press {
                slot,
                button,
                host: world.state,
            });
            for _ in 0..2 {
                world.call_from(world.script_frame(0).unwrap(), &request.to_string());
            }
            end(&mut world);
            finish(&mut world, slow);
            !world.acts(change).is_empty()
        });
        assert_eq!(changes[..3], [true, false, false], "{change}");
        // The message box is read at once, so that nobody can change their mind twice meanwhile.
        if slow != "readComposer" {
            assert_eq!(changes[3..], [false, false], "{change}");
        }
    }
}

#[test]
fn a_last_save_still_counts_after_stop_all_apps() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.allowed(0, write("chat", "gold", json!(1))).unwrap();
    let frame = world.frame(0).unwrap();
    stop_all(&mut world);
    let call = world.call_from(frame, &write("chat", "gold", json!(2)).to_string());
    assert_eq!(world.endings[&call], Ok(json!({ "saved": true })));
}

/// The first app has an answer of its own, and the second has made a rule.
fn with_answer_and_rule(choice: Choice) -> (World, GrantRow, GrantRow) {
    let titled = |title| format!("```js\n// {title}\nember.inject({{}});\n```");
    let mut world = World::with(&[&titled("Dice"), &titled("Map")]);
    for (index, choice) in [Choice::Allow, choice].into_iter().enumerate() {
        world.call(index, inject("x"));
        world.answer(index, choice);
    }
    let (mut rules, mut answers): (Vec<_>, Vec<_>) =
        (world.engine.decisions().records().answers.into_iter()).partition(|it| it.at.is_none());
    assert_eq!((rules.len(), answers.len()), (1, 1));
    (world, answers.remove(0), rules.remove(0))
}

#[test]
fn revoking_a_rule_leaves_the_answers_that_apps_have_of_their_own() {
    for choice in [Choice::Always, Choice::AlwaysForCharacter] {
        let (mut world, _, rule) = with_answer_and_rule(choice);
        assert_eq!(
            (rule.covers, rule.own_answers),
            (vec![Some("Dice".into()), Some("Map".into())], 1)
        );
        world.engine.decisions().revoke_row(&rule.key);
        assert_eq!([0, 1].map(|it| world.asks(it, inject("y"))), [false, true]);
    }
}

#[test]
fn an_answers_row_says_what_a_rule_would_still_allow() {
    for choice in [Choice::Always, Choice::AlwaysForCharacter] {
        let (mut world, answer, rule) = with_answer_and_rule(choice);
        assert_eq!(answer.covered, rule.permissions);
        world.engine.decisions().revoke_row(&answer.key);
        assert!(!world.asks(0, inject("y")));

        world.say(&app("mine", "host.inject"), true);
        world.allowed(2, inject("z")).unwrap();
        let rows = world.engine.decisions().records().answers;
        assert!(
            rows.iter().all(|it| it.covered.is_empty()),
            "no rule covers the user's own"
        );
    }
}
