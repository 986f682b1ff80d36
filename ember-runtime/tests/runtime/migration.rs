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
    world.opened.earlier = earlier.to_string();
    world.open();
    messages.iter().for_each(|text| world.say(text, false));
    world
}

fn value(world: &mut World, index: usize) -> Value {
    world.allowed(index, read("chat", "k")).unwrap()["value"].clone()
}

fn digest(text: &str) -> String {
    ember_format::scan(text)[0].artifact().unwrap().digest()
}

fn saved_options(world: &World) -> Option<Options> {
    let file: Value = serde_json::from_str(world.host.files.get("ember-options.json")?).ok()?;
    serde_json::from_value(file["options"].clone()).ok()
}

#[test]
fn settings_guide_and_library_carry_over_once_and_grants_never() {
    let mut world = upgraded(stored_settings(), Value::Null);
    assert!(
        world
            .host
            .guide
            .as_ref()
            .unwrap()
            .starts_with("A guide this user wrote")
    );
    let options = saved_options(&world).unwrap();
    assert!(!options.static_html_in_user_messages);
    assert_eq!(world.host.answers, None);
    let library = world.engine.saved_apps();
    assert!(library.load(None).unwrap().is_some());
    assert!(library.search("").iter().all(|it| it.problem.is_none()));
    let lantern = library.search("lantern").remove(0);
    assert_eq!(lantern.saved_at, Some(1_790_000_000_000));

    let file = library.remove(&lantern.key);
    let mut later = upgraded(
        stored_settings(),
        json!({ "version": 1, "options": options }),
    );
    assert_eq!(later.engine.saved_apps().load(Some(&file)), Ok(None));
    assert_eq!(later.engine.saved_apps().search("").len(), 1);
    assert_eq!(saved_options(&later), Some(options));
}

#[test]
fn ember_3s_switches_count_where_there_was_no_ember_4() {
    let three = json!({ "directHtmlProcessingMode": "off", "clickableInputsEnabled": false, "clickableInputsPromptEnabled": false });
    let options = saved_options(&upgraded(json!({ "Ember": three }), Value::Null)).unwrap();
    assert_eq!(
        [options.static_html, options.plain_buttons, options.guide],
        [false; 3]
    );
}

#[test]
fn a_later_ember_4s_library_is_left_alone_with_a_warning() {
    let mut earlier = stored_settings();
    earlier["Ember4"]["artifactLibrary"]["schemaVersion"] = json!(2);
    let mut world = upgraded(earlier, Value::Null);
    assert!(!world.engine.saved_apps().has_earlier_apps());
    assert!(world.has_warned(Warning::EarlierDataUnreadable));
}

#[test]
fn the_stored_chats_apps_find_their_state() {
    let file: Value = serde_json::from_str(include_str!("../fixtures/stored-chat.json")).unwrap();
    let messages = file["chat"].as_array().unwrap().iter();
    let texts: Vec<_> = messages.map(|it| it["mes"].as_str().unwrap()).collect();
    let mut world = chat_with(&texts, &file["chat_metadata"]["emberV4"]);
    let coins = ("coins".into(), "12".into());
    assert!(world.inspection(0).chat_state.contains(&coins));
    assert_eq!(
        world.inspection(2).chat_state,
        [("roll".into(), "4".into())]
    );
    assert_eq!(world.inspection(3).chat_state, []);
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
    assert_eq!(world.entries()["chat/a/k"]["json"], "\"old\"");
    world.allowed(0, write("chat", "k", json!("new"))).unwrap();
    assert_eq!(value(&mut world, 0), "new");
    for key in ["k", "other"] {
        world.allowed(0, write("chat", key, Value::Null)).unwrap();
    }
    assert_eq!(
        value(&mut world, 0),
        Value::Null,
        "and is not inherited twice"
    );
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

#[test]
fn a_chat_and_a_journal_of_format_1_open_whole() {
    let mut world = World::with(&[
        &app("bag", ALL),
        &app("bag", ALL),
        &app("bag玩家", ALL),
        "```js\nlocalStorage.x;\n```",
    ]);
    let stamps = [0, 1].map(|it| world.messages()[it].mark.clone().unwrap().stamp.unwrap());
    let entry = |json: &str| json!({ "json": json, "at": 5 });
    world.host.file.ember = json!({ "version": 1, "entries": {
        "chat/bag/k": entry("1"),
        "chat/bag--/k": entry("\"shared\""),
        "localStorage": entry(r#"{"a/b":"old"}"#),
        format!("story/bag/k/{}", stamps[0]): entry(r#"{"gold":1,"name":"\ud83d"}"#),
        format!("story/bag/k/{}", stamps[1]): entry("true"),
    } });
    let chat = ember_runtime::chat_key(&world.opened.address).unwrap();
    for (key, json) in [("chat/bag/k", "2"), ("localStorage", r#"{"a/b":"new"}"#)] {
        let line = JournalLine {
            key: key.into(),
            json: Some(json.into()),
            at: 9,
            page: None,
        };
        world.host.journal.insert((chat.clone(), key.into()), line);
    }
    for _ in 0..2 {
        world = world.reload();
        let story = [0, 1].map(|it| world.inspection(it).story_state.remove(0).1);
        assert_eq!(story, ["{\"gold\":1,\"name\":\"\u{FFFD}\"}", "true"]);
        assert_eq!(
            [value(&mut world, 1), value(&mut world, 2)],
            [json!(2), json!("shared")]
        );
        let storage = world.effects.iter().find_map(|it| {
            if let Effect::Mount { start, .. } = it {
                start.storage.clone()
            } else {
                None
            }
        });
        assert_eq!(json!(storage.unwrap().local), json!({ "a/b": "new" }));
        world.host.save();
    }
    assert!(world.reload().host.journal.is_empty());
}

#[test]
fn answers_of_format_1_hold_although_more_is_inferred_now() {
    let source = "```js\nember.inject({}); ember.state.read({});\n```";
    let mut world = World::with(&[source, &app("a", ALL), &app("b", ALL)]);
    let artifact = ember_format::scan(source)[0].artifact().unwrap();
    let then = ember_format::Manifest {
        permissions: vec![ember_format::Permission::Inject],
        ..artifact.manifest().clone()
    };
    let digests = [
        ember_format::Artifact::new(then, artifact.source())
            .unwrap()
            .digest(),
        digest(&app("a", ALL)),
    ];
    let chat = r#"["mira.png","Main"]"#;
    let decisions = [(0, true), (1, false)].map(|(index, allowed)| {
        let message = world.messages()[index].mark.clone().unwrap().stamp;
        json!({ "digest": digests[index], "chat": chat, "message": message, "permissions": ["host.inject"], "allowed": allowed, "origins": {}, "title": "", "at": 1 })
    });
    let rule = json!({ "chat": chat, "permission": "host.state.write", "origin": null, "withStory": false });
    let grants = json!({ "decisions": [decisions[0], "damaged", decisions[1]], "rules": [rule] });
    world = world.reload_with(
        json!({ "version": 1, "options": { "guide": false, "staticHtml": 7 }, "grants": grants }),
    );
    assert_eq!(
        world.host.guide, None,
        "a damaged answer or switch resets no other"
    );
    for _ in 0..2 {
        assert!(!world.asks(0, inject("x")) && world.injected() == ["x"]);
        assert!(
            world.asks(0, read("chat", "k")),
            "what was not allowed then"
        );
        assert_refused(world.allowed(1, inject("x")), "the user denied");
        assert!(!world.asks(2, write("chat", "k", json!(1))));
        world = world.reload();
    }
}
