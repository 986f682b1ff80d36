use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

fn choose(text: &str) -> Value {
    json!({ "kind": "submit", "args": { "text": text, "generate": true } })
}

/// As an app does that does not catch the call's rejection.
fn throw(world: &mut World, ending: Result<Value, String>) {
    world.notice(
        0,
        json!({ "kind": "error", "message": format!("Uncaught: {}", ending.unwrap_err()) }),
        Input::default(),
    );
}

#[test]
fn a_double_click_sends_once_and_is_no_fault() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.clicked(0, submit("north")).unwrap();
    world.wait(200);
    let second = world.clicked(0, submit("north"));
    throw(&mut world, second);
    assert_eq!(
        (world.sent(), world.view(0).trouble, world.view(0).note),
        (vec!["north"], None, None)
    );
    world.wait(1_000);
    assert!(world.clicked(0, submit("north")).is_ok());
}

#[test]
fn what_keeps_a_reply_from_coming_is_a_note_that_goes_away() {
    for (state, note) in [
        (HostState { busy: true, ..IDLE }, Note::Busy),
        (
            HostState {
                model_connected: false,
                ..IDLE
            },
            Note::NoModel,
        ),
        (
            HostState {
                has_speaker: false,
                ..IDLE
            },
            Note::NoSpeaker,
        ),
    ] {
        let mut world = World::with(&[&app("a", ALL)]);
        world.state = state;
        let ending = world.clicked(0, json!({ "kind": "generate" }));
        throw(&mut world, ending);
        assert_eq!(
            (world.view(0).trouble, world.view(0).note),
            (None, Some(note.clone()))
        );
        world.wait(10_000);
        assert_eq!(world.view(0).note, None);
        let sent = world.clicked(0, choose("north"));
        assert_eq!(
            (sent.is_ok(), world.view(0).note),
            (!state.busy, Some(note))
        );
    }
}

#[test]
fn after_a_failed_reply_the_message_is_not_sent_twice() {
    let again: [fn(&mut World); 2] = [
        |world| drop(world.clicked(0, choose("north"))),
        |world| world.command(0, Command::RetryReply),
    ];
    for try_again in again {
        let mut world = World::with(&[&app("a", ALL)]);
        world.host.hanging = vec!["sendMessage"];
        world.host.failing = vec!["generate"];
        world.click(0);
        let call = world.call(0, choose("north"));
        world.answer(0, Choice::Allow);
        let Some(&Effect::Act { task, .. }) = world
            .effects
            .iter()
            .rfind(|it| matches!(it, Effect::Act { .. }))
        else {
            panic!()
        };
        world.say("north", true);
        world.send(Event::Done {
            task,
            outcome: Outcome::Ok { value: Value::Null },
            host: IDLE,
        });
        assert_eq!(
            world.endings[&call],
            Ok(json!({ "submitted": true, "generated": false }))
        );
        world.wait(60_000);
        assert_eq!(world.view(0).note, Some(Note::ReplyFailed { sent: true }));

        world.host.failing.clear();
        try_again(&mut world);
        assert_eq!(
            (
                world.sent(),
                world.acts("generate").len(),
                world.view(0).note
            ),
            (vec!["north"], 2, None)
        );
    }
}

#[test]
fn a_stale_tab_takes_no_turn() {
    for request in [choose("north"), json!({ "kind": "generate" })] {
        let mut world = World::with(&[&app("a", ALL)]);
        world.host.file.messages.push(Message {
            sent: 999,
            ..Message::default()
        });
        assert_refused(world.clicked(0, request), "another tab");
        assert!(world.sent().is_empty() && world.acts("generate").is_empty());
        assert_eq!(world.view(0).note, Some(Note::ChatChangedElsewhere));
    }
}
