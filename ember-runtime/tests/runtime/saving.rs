use ember_runtime::protocol::*;
use ember_text::Text;
use serde_json::{Value, json};

use crate::world::*;

fn saver() -> World {
    let permissions = "host.state.read, host.state.write, host.variables.read, host.variables.write, host.variables.shared.write";
    let mut world = World::with(&[
        &bar(permissions).replace("getCurrentMessageId()", "getVariables(); localStorage.x")
    ]);
    world.answer(0, Choice::Allow);
    world
}

/// One write of each kind that goes into the chat.
fn writes() -> [Value; 4] {
    let log = |items: Value| json!({ "log": items });
    [
        write("chat", "gold", json!(7)),
        set_item("score", "\u{1}"),
        change("message", 0, json!({}), json!({ "hp": 9 })),
        change("chat", 0, log(json!([1])), log(json!([1, 2]))),
    ]
}

#[track_caller]
fn assert_written(world: &mut World) {
    assert_eq!(world.allowed(0, read("chat", "gold")).unwrap()["value"], 7);
    assert_eq!(world.entries()["storage/score"]["json"], "\"\\u0001\"");
    assert_eq!(world.messages()[0].variables, Some(json!({ "hp": 9 })));
    assert_eq!(world.host.chat.variables, json!({ "log": [1, 2] }));
}

fn with_log() -> World {
    let mut world = saver();
    world.host.chat.variables = json!({ "log": [1] });
    world.host.save();
    world
}

#[test]
fn a_write_without_a_click_saves_nothing_and_lasts_exactly_once() {
    let mut world = with_log();
    writes()
        .into_iter()
        .for_each(|it| drop(world.allowed(0, it).unwrap()));
    world.wait(60_000);
    assert_eq!(world.host.saves, 0);
    for host_saves in [false, true, false] {
        world = world.reload();
        assert_written(&mut world);
        if host_saves {
            world.host.save();
        }
    }
    assert!(world.host.journal.is_empty());
}

#[test]
fn a_click_pays_for_one_save() {
    let mut world = with_log();
    world.click(0);
    writes()
        .into_iter()
        .for_each(|it| drop(world.allowed(0, it).unwrap()));
    world.wait(1_000);
    assert_eq!((world.host.saves, world.host.journal.len()), (1, 0));
    world.allowed(0, set_item("later", "1")).unwrap();
    world.wait(60_000);
    assert_eq!(world.host.saves, 1);
    assert_written(&mut world.reload());
}

#[test]
fn a_file_that_is_newer_is_not_saved_over_and_the_journal_keeps_the_write() {
    let changes: [fn(&mut World); 2] = [
        |world| {
            world.host.file.messages.push(Message {
                sent: 999,
                ..Message::default()
            })
        },
        |world| {
            world.host.file.ember =
                json!({ "version": 2, "entries": {}, "pages": { "another tab": 1 } })
        },
    ];
    for change_elsewhere in changes {
        let mut world = with_log();
        change_elsewhere(&mut world);
        world.click(0);
        writes()
            .into_iter()
            .for_each(|it| drop(world.allowed(0, it).unwrap()));
        world.wait(1_000);
        assert!(world.host.saves == 0 && world.has_warned(Warning::ChatChangedElsewhere));
        assert_written(&mut world.reload());
    }
}

#[test]
fn a_save_that_fails_says_so_and_loses_nothing() {
    let mut world = with_log();
    world.host.failing = vec!["saveChat", "saveTable"];
    world.click(0);
    writes()
        .into_iter()
        .for_each(|it| drop(world.allowed(0, it).unwrap()));
    world
        .allowed(0, change("global", 0, json!({}), json!({ "wins": 1 })))
        .unwrap();
    world.wait(1_000);
    assert!(world.has_warned(Warning::ChatNotSaved {
        cause: Text::verbatim("saveChat failed").into()
    }));
    world = world.reload();
    assert_written(&mut world);
    assert_eq!(world.host.shared_variables["global"], json!({ "wins": 1 }));
    assert!(
        world
            .host
            .journal
            .keys()
            .all(|it| !it.1.starts_with("shared"))
    );
}

#[test]
fn a_write_that_the_browser_refuses_is_not_stored() {
    let mut world = saver();
    world.allowed(0, write("chat", "gold", json!(1))).unwrap();
    world.host.failing = vec!["journal"];
    assert_refused(
        world.allowed(0, write("chat", "gold", json!(2))),
        "did not store",
    );
    assert!(
        world
            .allowed(0, change("message", 0, json!({}), json!({ "hp": 9 })))
            .is_err()
    );
    assert_eq!(world.allowed(0, read("chat", "gold")).unwrap()["value"], 1);
    assert_eq!(
        (
            world.entries()["chat/bar/gold"]["json"].clone(),
            world.messages()[0].variables.clone()
        ),
        (json!("1"), None)
    );
}

#[test]
fn a_closing_frame_saves_to_its_own_chat_and_does_nothing_else() {
    let mut world = with_log();
    let (frame, home) = (world.frame(0).unwrap(), world.opened.address.clone());
    (world.host.chat, world.opened.address) = (Default::default(), address("ash.png", "Main"));
    world.open();
    for request in writes() {
        world.call_from(frame, &request.to_string());
    }
    let call = world.call_from(frame, &read("chat", "gold").to_string());
    assert_refused(world.endings[&call].clone(), "has closed");
    world.wait(ember_runtime::limits::CLOSING_MS);
    world.call_from(frame, &write("chat", "gold", json!("too late")).to_string());
    assert_eq!(
        (&world.host.chat.ember, &world.host.chat.variables),
        (&Value::Null, &Value::Null)
    );
    world.opened.address = home;
    assert_written(&mut world.reload());
}

#[test]
fn a_removal_on_another_device_is_not_undone_by_this_ones_journal() {
    let mut world = saver();
    world.allowed(0, write("chat", "gold", json!(1))).unwrap();
    world.host.save();
    world.host.file.ember["entries"] = json!({});
    assert!(world.reload().entries().is_empty());
}

#[test]
fn deleting_or_renaming_a_chat_touches_only_that_chats_journal() {
    let mut world = saver();
    world.allowed(0, write("chat", "gold", json!(1))).unwrap();
    let (own, renamed) = (world.opened.address.clone(), address("mira.png", "Side"));
    for (change, expected) in [
        (
            ChatFileChange::Deleted {
                chat: address("ash.png", "Main"),
            },
            Some(&own),
        ),
        (
            ChatFileChange::Renamed {
                from: own.clone(),
                to: renamed.clone(),
            },
            Some(&renamed),
        ),
        (
            ChatFileChange::CharacterDeleted {
                character: "mira.png".into(),
            },
            None,
        ),
    ] {
        let journal_chats = Vec::from_iter(world.host.journal.keys().map(|it| it.0.clone()));
        world.send(Event::ChatFilesChanged {
            change,
            journal_chats,
        });
        assert_eq!(
            world.host.journal.keys().next().map(|it| it.0.clone()),
            expected.and_then(ember_runtime::chat_key)
        );
    }
}
