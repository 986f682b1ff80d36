use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

const READER: &str = "```js\nember.state.read({}); ember.state.write({});\n```";

fn upgraded(earlier: Value, settings: Value) -> World {
    let earlier_settings = earlier.to_string();
    World::set_up(Setup {
        earlier_settings,
        settings,
        ..Setup::default()
    })
}

fn stored_settings() -> Value {
    let file: Value =
        serde_json::from_str(include_str!("../fixtures/stored-settings.json")).unwrap();
    file["extension_settings"].clone()
}

/// A record is its key, its message, its time, and the value under `k`.
fn chat(messages: &[&str], records: &[(&str, u32, u32, &str)]) -> World {
    let mut artifacts = json!({});
    for (key, message, at, value) in records {
        artifacts[key] =
            json!({ "messageId": message.to_string(), "updatedAt": at, "state": { "k": value } });
    }
    chat_with(
        messages,
        &json!({ "schemaVersion": 1, "artifacts": artifacts }),
    )
}

fn chat_with(messages: &[&str], earlier: &Value) -> World {
    let mut world = World::with(&[]);
    let chat = OpenedChat {
        key: "chat".into(),
        stored: Value::Null,
        from_server: true,
        journal: Default::default(),
        earlier: earlier.to_string(),
    };
    world.send(Event::ChatOpened { chat });
    messages.iter().for_each(|text| world.say(text, false));
    world
}

fn value(world: &mut World, index: usize) -> Value {
    world.allowed(index, read("chat", "k")).unwrap()["value"].clone()
}

fn digest(text: &str) -> String {
    ember_format::scan(text)[0].artifact().unwrap().digest()
}

#[test]
fn settings_guide_and_library_carry_over_once_and_grants_never() {
    let mut world = upgraded(stored_settings(), Value::Null);
    assert!(world.prompts[0].text.starts_with("A guide this user wrote"));
    assert!(world.library("").iter().all(|it| it.problem.is_none()));
    assert_eq!(
        world.library("lantern")[0].saved_at,
        Some(1_790_000_000_000)
    );
    assert_eq!(
        world.stored_settings()["options"]["staticHtmlInUserMessages"],
        false
    );
    assert_eq!(world.stored_settings()["grants"], Value::Null);

    world.task(Task::Remove, 0, "");
    let mut later = upgraded(stored_settings(), world.stored_settings());
    assert_eq!(later.library("").len(), 1);
    assert_eq!(later.stored_settings(), json!({}));
}

#[test]
fn ember_3s_switches_count_where_there_was_no_ember_4() {
    let three = json!({ "directHtmlProcessingMode": "off", "clickableInputsEnabled": false, "clickableInputsPromptEnabled": false });
    let stored = upgraded(json!({ "Ember": three }), Value::Null).stored_settings();
    for name in ["staticHtml", "plainButtons", "guide"] {
        assert_eq!(stored["options"][name], false, "{name}");
    }
}

#[test]
fn a_later_ember_4s_library_is_left_alone_with_a_warning() {
    let mut earlier = stored_settings();
    earlier["Ember4"]["artifactLibrary"]["schemaVersion"] = json!(2);
    let mut world = upgraded(earlier, Value::Null);
    assert_eq!(world.library(""), []);
    assert!(world.effects.contains(&Effect::Warn {
        warning: Warning::EarlierDataUnreadable
    }));
}

#[test]
fn the_stored_chats_apps_find_their_state() {
    let file: Value = serde_json::from_str(include_str!("../fixtures/stored-chat.json")).unwrap();
    let messages = file["chat"].as_array().unwrap().iter();
    let texts: Vec<_> = messages.map(|it| it["mes"].as_str().unwrap()).collect();
    let mut world = chat_with(&texts, &file["chat_metadata"]["emberV4"]);
    let coins = ("coins".into(), "12".into());
    assert!(world.inspection(0).state.contains(&coins));
    assert_eq!(world.inspection(2).state, [("roll".into(), "4".into())]);
    assert_eq!(world.inspection(3).state, []);
}

#[test]
fn a_matching_digest_wins_and_then_the_newest() {
    let named = app("a", ALL);
    let same = format!("a:{}", digest(&named));
    let others = [
        ("a:sha256:1", 0, 5, "newest"),
        ("a", 0, 3, "bare"),
        ("ab:sha256:1", 0, 9, "other"),
    ];
    assert_eq!(value(&mut chat(&[&named], &others), 0), "newest");
    assert_eq!(value(&mut chat(&[&named], &others[1..]), 0), "bare");
    assert_eq!(
        value(&mut chat(&[&named], &[others[0], (&same, 0, 1, "same")]), 0),
        "same"
    );
}

#[test]
fn an_app_without_an_id_takes_its_places_state_and_no_later_swipe_does() {
    let records = [
        ("1:0:sha256:1", 1, 1, "ours"),
        ("1:1:sha256:2", 1, 2, "next"),
        ("11:0", 11, 3, "far"),
    ];
    let mut world = chat(&[READER, READER], &records);
    assert_eq!(
        [value(&mut world, 0), value(&mut world, 1)],
        [Value::Null, json!("ours")]
    );
    world.swipe(1, READER);
    assert_eq!(value(&mut world, 1), Value::Null);
}

#[test]
fn apps_that_shared_the_id_null_are_told_apart_by_digest_or_message() {
    let fences = ["1", "2", "3"].map(|it| app("null", ALL).replace("(1)", &format!("({it})")));
    let as_ember_4_read_it = format!(
        "null:{}",
        digest(&fences[0].replace("id: null", "id: 'null'"))
    );
    let records = [
        (as_ember_4_read_it.as_str(), 7, 1, "by digest"),
        ("null:sha256:2", 1, 9, "by message"),
    ];
    let mut world = chat(&[&fences[0], &fences[1], &fences[2]], &records);
    let values = [0, 1, 2].map(|index| value(&mut world, index));
    assert_eq!(
        values,
        [json!("by digest"), json!("by message"), Value::Null]
    );
}

#[test]
fn old_state_is_the_apps_own_also_when_its_first_call_is_a_write() {
    let mut world = chat(&[&app("a", ALL)], &[("a:sha256:1", 0, 1, "old")]);
    world.allowed(0, write("chat", "other", json!(1))).unwrap();
    assert_eq!(world.entries["chat/a/k"].json, "\"old\"");
    world.allowed(0, write("chat", "k", json!("new"))).unwrap();
    assert_eq!(value(&mut world, 0), "new");
}

#[test]
fn state_follows_an_app_that_a_deletion_moved_but_does_not_go_to_its_twin() {
    let key = format!("1:0:{}", digest(READER));
    let records = [(key.as_str(), 1, 1, "ours")];
    assert_eq!(value(&mut chat(&[READER], &records), 0), "ours");
    assert_eq!(
        value(&mut chat(&[READER, READER], &records), 0),
        Value::Null
    );
}
