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

fn write_all(world: &mut World) {
    for request in writes() {
        world.allowed(0, request).unwrap();
    }
}

fn tell(world: &mut World, event: ChatFileEvent) {
    world.send(Event::ChatFile { event });
}

/// A browser that has never seen the chat.
fn another_device(mut world: World) -> World {
    world.host.journal.clear();
    world.reload()
}

fn pass_on_another_device(world: &mut World) {
    world.host.file.messages.push(Message {
        sent: 999,
        is_user: true,
        ..Message::default()
    });
}

/// Goes to another character. The file stays that of the chat that is left.
fn leave(world: &mut World) -> ChatAddress {
    world.host.left = Some(std::mem::take(&mut world.host.chat));
    world.opened.instance += 1;
    let home = std::mem::replace(&mut world.opened.address, address("ash.png", "Main"));
    world.open();
    home
}

#[test]
fn what_an_app_writes_as_the_chat_opens_saves_nothing_and_lasts_exactly_once() {
    let mut world = with_log();
    write_all(&mut world);
    for host_saves in [false, true, false] {
        world.wait(60_000);
        tell(&mut world, ChatFileEvent::Hidden);
        assert_eq!(world.host.saves, 0);
        world = world.reload();
        assert_written(&mut world);
        if host_saves {
            world.host.save();
        }
    }
    assert!(world.host.journal.is_empty());
}

#[test]
fn a_run_of_clicks_is_one_save() {
    let mut world = with_log();
    for count in 0..8 {
        world.clicked(0, set_item("n", &count.to_string())).unwrap();
        world.wait(600);
    }
    write_all(&mut world);
    world.wait(1_000);
    assert_eq!((world.host.saves, world.host.journal.len()), (1, 0));
    assert_written(&mut another_device(world));
}

#[test]
fn a_reward_without_a_click_is_saved() {
    let ways: [fn(&mut World); 2] = [
        |world| world.wait(3_000),
        |world| tell(world, ChatFileEvent::HostSaving),
    ];
    for comes_later_or_after_a_reply in ways {
        let mut world = with_log();
        comes_later_or_after_a_reply(&mut world);
        write_all(&mut world);
        world.wait(1_000);
        assert_written(&mut another_device(world));
    }
}

#[test]
fn an_app_that_writes_all_the_time_is_saved_about_once_a_minute() {
    let mut world = with_log();
    world.click(0);
    for second in 0..1_200 {
        world
            .allowed(0, set_item("t", &second.to_string()))
            .unwrap();
        world.wait(500);
    }
    assert!(
        (10..=15).contains(&world.host.saves),
        "{}",
        world.host.saves
    );
}

#[test]
fn a_save_of_the_hosts_makes_embers_needless() {
    let mut world = with_log();
    world.click(0);
    write_all(&mut world);
    world.host.save();
    world.wait(1_000);
    assert_eq!((world.host.saves, world.host.journal.len()), (0, 0));
}

#[test]
fn a_chat_is_saved_at_once_when_it_is_left_or_the_page_is_hidden() {
    let mut world = with_log();
    world.click(0);
    write_all(&mut world);
    world.host.hanging.push("compareChatFile");
    tell(&mut world, ChatFileEvent::Hidden);
    assert_written(&mut another_device(world));

    let mut world = with_log();
    world.click(0);
    write_all(&mut world);
    world.host.failing = vec!["saveChat"];
    let home = leave(&mut world);
    world.wait(20_000);
    world.host.failing.clear();
    world.wait(20_000);
    assert!(world.effects.contains(&Effect::ForgetChat { instance: 0 }));
    world.opened.address = home;
    assert_written(&mut another_device(world));
}

#[test]
fn a_chat_that_was_left_is_not_saved_over_a_newer_file_or_brought_back() {
    let changes: [fn(&mut World); 2] = [pass_on_another_device, |world| world.host.left = None];
    for passed_or_deleted in changes {
        let mut world = with_log();
        world.click(0);
        write_all(&mut world);
        world.host.failing = vec!["compareChatFile"];
        let home = leave(&mut world);
        world.host.failing.clear();
        passed_or_deleted(&mut world);
        world.wait(60_000);
        assert_eq!(world.host.saves, 0);
        world.opened.address = home;
        assert_written(&mut world.reload());
    }
}

#[test]
fn a_tab_that_was_passed_catches_up_and_saves_its_clicks_in_the_newer_chat() {
    let changes: [fn(&mut World); 2] =
        [
            pass_on_another_device,
            |world| {
                world.host.file.ember =
                    json!({ "version": 2, "entries": {}, "pages": { "another tab": 1 } })
            },
        ];
    for change_elsewhere in changes {
        let mut world = with_log();
        change_elsewhere(&mut world);
        let newer = world.host.file.clone();
        world.click(0);
        write_all(&mut world);
        world.wait(1_000);
        world.wait(1_000);
        let file = &world.host.file;
        assert_eq!(file.messages.len(), newer.messages.len());
        let mark = |ember: &Value| ember["pages"]["another tab"].clone();
        assert_eq!(mark(&file.ember), mark(&newer.ember));
        assert_written(&mut another_device(world));
    }
}

#[test]
fn a_tab_that_cannot_catch_up_saves_nothing_and_keeps_trying() {
    let mut world = with_log();
    pass_on_another_device(&mut world);
    world.host.failing = vec!["catchUp"];
    world.click(0);
    write_all(&mut world);
    (0..5).for_each(|_| world.wait(1_000));
    tell(&mut world, ChatFileEvent::Hidden);
    let cause = Text::verbatim("catchUp failed").into();
    assert!(world.host.saves == 0 && world.has_warned(Warning::ChatNotLoaded { cause }));
    world.host.failing.clear();
    tell(&mut world, ChatFileEvent::Reachable);
    assert_eq!(world.messages().len(), 2);
}

#[test]
fn a_save_that_fails_is_tried_again_and_only_a_second_failure_is_shown() {
    let warning = || Warning::ChatNotSaved {
        cause: Text::verbatim("saveChat failed").into(),
    };
    for (failures, reloads) in [(1, false), (2, false), (30, false), (1, true)] {
        let mut world = with_log();
        world.host.failing = vec!["saveChat"];
        world.click(0);
        write_all(&mut world);
        (0..failures).for_each(|_| world.wait(30_000));
        assert_eq!(world.has_warned(warning()), failures > 1);
        world.host.failing.clear();
        if reloads {
            world = world.reload();
        }
        world.wait(30_000);
        assert_written(&mut another_device(world));
    }
}

#[test]
fn a_save_of_the_hosts_that_fails_is_made_up_for() {
    let mut world = with_log();
    world.messages()[0].hidden = true;
    tell(&mut world, ChatFileEvent::Unsaved);
    world.wait(1_000);
    assert!(world.host.file.messages[0].hidden);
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
    let (own, renamed) = (
        world.opened.address.clone(),
        address("mira.png", "Act 2 Who"),
    );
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
                to: address("mira.png", "Act 2: Who?"),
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
