use std::collections::BTreeMap;

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

fn value(world: &mut World, index: usize, scope: &str) -> Value {
    world.allowed(index, read(scope, "gold")).unwrap()["value"].clone()
}

#[test]
fn an_app_without_an_id_keeps_its_state_when_its_message_shifts_or_is_edited() {
    let block = "```js\nawait ember.state.write(await ember.state.read());\n```";
    let mut world = World::with(&["Hello.", block, block]);
    world.allowed(1, write("chat", "gold", json!(1))).unwrap();
    world.allowed(2, write("chat", "gold", json!(2))).unwrap();
    world.messages.remove(0);
    world.rewrite(0, &block.replace("await ember.state.w", "ember.state.w"));
    assert_eq!(
        (value(&mut world, 0, "chat"), value(&mut world, 1, "chat")),
        (json!(1), json!(2))
    );
    world.swipe(1, block);
    assert_eq!(
        value(&mut world, 1, "chat"),
        Value::Null,
        "a new swipe is another message"
    );
}

#[test]
fn story_state_follows_swipes_and_deletions_and_stores_only_changes() {
    let bag = app("bag", ALL);
    let mut world = World::with(&[]);
    for (index, gold) in [5, 5, 9].into_iter().enumerate() {
        world.say(&bag, false);
        world
            .allowed(index, write("story", "gold", json!(gold)))
            .unwrap();
    }
    assert_eq!(world.entries.len(), 2);
    assert_eq!(
        (value(&mut world, 1, "story"), value(&mut world, 2, "story")),
        (json!(5), json!(9))
    );
    assert_eq!(value(&mut world, 2, "chat"), Value::Null);

    let first_swipe = world.swipe(2, "No app here.");
    world.say(&bag, false);
    assert_eq!(value(&mut world, 3, "story"), json!(5));
    world.messages[2] = first_swipe;
    world.draw(2);
    world.show();
    assert_eq!(value(&mut world, 3, "story"), json!(9));
    world.messages.remove(2);
    world.show();
    assert_eq!(value(&mut world, 2, "story"), json!(5));
}

#[test]
fn scrolling_to_an_old_app_changes_nothing_until_it_is_touched() {
    let bag = app("bag", ALL);
    let mut world = World::with(&[&bag, &bag]);
    (0..9).for_each(|_| world.say("Time passes.", false));
    assert_refused(
        world.allowed(0, write("chat", "gold", json!(1))),
        "a later message",
    );
    assert_eq!(world.allowed(0, inject("old")).unwrap()["injected"], false);
    assert_eq!(
        world.allowed(1, inject("recent")).unwrap()["injected"],
        true
    );
    assert_eq!(world.injected(), ["recent"]);
    world.click(0);
    world.allowed(0, write("chat", "gold", json!(1))).unwrap();
    world.allowed(0, inject("old")).unwrap();
    assert_eq!(world.injected(), ["old", "recent"]);
}

#[test]
fn state_meets_its_limits_and_keeps_what_it_had() {
    let mut world = World::with(&[&app("a", ALL), &app("b", ALL)]);
    for key in 0..100 {
        world
            .allowed(0, write("chat", &key.to_string(), json!(key)))
            .unwrap();
    }
    assert_refused(
        world.allowed(0, write("chat", "more", json!(1))),
        "at most 100 keys",
    );
    world
        .allowed(0, write("chat", "7", json!("again")))
        .unwrap();
    for key in 0..5 {
        world
            .allowed(
                1,
                write("chat", &key.to_string(), json!("x".repeat(99_998))),
            )
            .unwrap();
    }
    assert_refused(
        world.allowed(1, write("chat", "gold", json!(1))),
        "at most 500000 bytes",
    );
    assert_eq!(world.entries.len(), 105);
}

#[test]
fn opening_a_chat_replays_what_is_newer_in_the_journal_and_drops_the_rest() {
    let mut world = World::with(&[&app("a", ALL)]);
    let entry = |json: &str, at| Entry {
        json: json.into(),
        at,
    };
    let stored = json!({ "version": 1, "entries": { "chat/a/gold": entry("1", 10), "chat/a/oil": entry("2", 30) } });
    let journal = BTreeMap::from([
        ("chat/a/gold".into(), entry("7", 20)),
        ("chat/a/oil".into(), entry("8", 20)),
    ]);
    let effects = world.open("chat", stored, journal);
    assert!(effects.contains(&Effect::TrimJournal {
        keys: vec!["chat/a/oil".into()]
    }));
    assert_eq!(value(&mut world, 0, "chat"), json!(7));
    assert_eq!(world.allowed(0, read("chat", "oil")).unwrap()["value"], 2);
}

#[test]
fn data_from_a_newer_version_is_never_written_to() {
    let mut world = World::set_up(Setup {
        settings: json!({ "version": 2 }),
        ..Setup::default()
    });
    world.say(&app("a", ALL), false);
    world.open(
        "chat",
        json!({ "version": 2, "entries": {} }),
        BTreeMap::new(),
    );
    assert_refused(
        world.allowed(0, write("chat", "gold", json!(1))),
        "newer Ember",
    );
    for warning in [Warning::SettingsUnreadable, Warning::ChatDataUnreadable] {
        assert!(world.effects.contains(&Effect::Warn { warning }));
    }
    assert!(
        !world
            .effects
            .iter()
            .any(|it| matches!(it, Effect::Store { .. } | Effect::SaveSettings { .. }))
    );
}
