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
    world.messages().remove(0);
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
    assert_eq!(world.injected(), ["old"]);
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
    assert_eq!(world.entries().len(), 105);
}

#[test]
fn null_frees_a_key() {
    let mut world = World::with(&[&app("a", ALL)]);
    for round in 0..3 {
        for value in [json!(1), Value::Null] {
            (0..100).for_each(|key| {
                drop(
                    world
                        .allowed(0, write("chat", &format!("{round}-{key}"), value.clone()))
                        .unwrap(),
                )
            });
            world.wait(5_000);
        }
    }
    assert!(world.entries().is_empty());
}

#[test]
fn ids_and_keys_in_any_script_are_told_apart() {
    let mut world = World::with(&[&app("bag玩家", ALL), &app("bag商人", ALL)]);
    for (index, key) in [(0, "金币"), (1, "金币"), (1, "स्वर्ण")] {
        world
            .allowed(index, write("chat", key, json!(index)))
            .unwrap();
    }
    assert_eq!(
        [0, 1].map(|it| world.allowed(it, read("chat", "金币")).unwrap()),
        [0, 1].map(|it| json!({ "key": "金币", "value": it }))
    );
}

#[test]
fn a_write_that_waited_for_allow_does_not_undo_a_later_one() {
    for is_clicked in [false, true] {
        let mut world = World::with(&[&app("a", ALL)]);
        if is_clicked {
            world.click(0);
        }
        world.call(0, write("chat", "gold", json!("older")));
        world.say(&app("a", ALL), false);
        world
            .allowed(1, write("chat", "gold", json!("later")))
            .unwrap();
        world.answer(0, Choice::Allow);
        assert_eq!(value(&mut world, 1, "chat"), "later");
    }
}

#[test]
fn data_from_a_newer_version_is_never_written_to() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.host.file.ember = json!({ "version": 3, "entries": {} });
    world.host.answers = Some(r#"{"version":2}"#.into());
    world = world.reload_with(json!({ "version": 2 }));
    assert_refused(
        world.allowed(0, write("chat", "gold", json!(1))),
        "newer Ember",
    );
    world.allowed(0, inject("x")).unwrap();
    world.allowed(0, set_item("a", "b")).unwrap();
    world.engine.set_options(Options {
        guide: false,
        ..Options::default()
    });
    world.wait(0);
    for warning in [
        Warning::SettingsUnreadable,
        Warning::ChatDataUnreadable,
        Warning::AnswersUnreadable,
    ] {
        assert!(world.has_warned(warning));
    }
    assert!(
        !world
            .effects
            .iter()
            .any(|it| matches!(it, Effect::StoreInChat { .. } | Effect::CopyOptions { .. }))
    );
    assert_eq!(world.host.answers.unwrap(), r#"{"version":2}"#);
}
