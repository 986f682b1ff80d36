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
        let task = world.last_act();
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

#[test]
fn after_a_reload_a_choice_that_has_no_reply_is_not_sent_again() {
    for (request, sent) in [
        (choose("north"), 0),
        (submit("north"), 0),
        (choose("south"), 1),
    ] {
        let mut world = World::with(&[&app("a", ALL)]);
        world.say("north", true);
        let mut world = world.reload();
        world.clicked(0, request.clone()).unwrap();
        assert_eq!(world.sent().len(), sent, "{request}");
        assert_eq!(
            world.acts("generate").len(),
            usize::from(request["args"]["generate"] == true)
        );
    }
}

#[test]
fn retry_asks_only_the_member_who_failed() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.host.hanging = vec!["generate"];
    world.click(0);
    world.call(0, json!({ "kind": "generate" }));
    world.answer(0, Choice::Allow);
    let task = world.last_act();
    world.say("The first member answers.", false);
    let value = json!({ "cause": "500", "from": 2, "member": "1" });
    world.send(Event::Done {
        task,
        outcome: Outcome::Ok { value },
        host: IDLE,
    });
    world.command(0, Command::RetryReply);
    let retry = world.acts("generate")[1];
    assert_eq!(
        json!([retry["member"], retry["replace"]]),
        json!(["1", false])
    );
}

#[test]
fn only_a_reply_is_swiped_and_only_a_new_swipe_needs_a_model() {
    let ask = |way: &str| json!({ "kind": "generate", "way": way });
    let mut world = World::with(&["Hello", &app("a", ALL)]);
    world.state.model_connected = false;
    assert!(world.clicked(1, ask("swipeBack")).is_ok());
    assert_refused(world.clicked(1, ask("swipe")), "no model");
    world.say("north", true);
    assert_refused(world.clicked(1, ask("swipeBack")), "no reply");
}

#[test]
fn the_chat_follows_a_choice_and_holds_still_for_a_game() {
    let reads = "host.submit, host.chat.read";
    let listening = bar(reads).replace(
        "getCurrent",
        "eventOn(tavern_events.MESSAGE_RECEIVED, draw); getCurrent",
    );
    for (messages, view) in [
        (vec![app("a", ALL)], "needed"),
        (vec![bar(reads)], "follows"),
        (vec!["Hello".into(), listening.clone()], "follows"),
        (vec![listening], "stays"),
    ] {
        let mut world = World::with(&Vec::from_iter(messages.iter().map(String::as_str)));
        let own = messages.len() - 1;
        if world.view(own).request.is_some() {
            world.answer(own, Choice::Allow);
        }
        world.clicked(own, choose("north")).unwrap();
        assert_eq!(world.acts("generate")[0]["view"], view, "{messages:?}");
    }
}

#[test]
fn a_form_that_deletes_itself_is_gone_before_the_reply() {
    let mut world = World::with(&["Hello", &app("a", "host.chat.write, host.generate")]);
    world
        .clicked(
            1,
            json!({ "kind": "cutMessages", "range": "1", "options": { "refresh": "none" } }),
        )
        .unwrap();
    world.host.hanging = vec!["changeChat"];
    world.call(1, json!({ "kind": "generate" }));
    assert_eq!(
        world.acts("changeChat")[0]["change"]["deletions"],
        json!([1])
    );
    assert!(world.acts("generate").is_empty());
    let (task, value) = (world.last_act(), Value::Null);
    world.delete(1);
    world.send(Event::Done {
        task,
        outcome: Outcome::Ok { value },
        host: IDLE,
    });
    assert_eq!(world.acts("generate").len(), 1);
}

#[test]
fn a_branch_takes_a_click_and_a_chat_that_is_up_to_date() {
    let branch = |message: &str| json!({ "kind": "branch", "message": message });
    let mut world = World::with(&["Hello", &app("a", "host.branch")]);
    assert_refused(world.allowed(1, branch("0")), "needs a click");
    assert_refused(world.clicked(1, branch("2")), "no message 2");
    assert_refused(world.clicked(1, branch("last")), "by its number");
    world
        .clicked(
            1,
            json!({ "kind": "checkpoint", "message": " 1", "name": "../Act 2: Who?" }),
        )
        .unwrap();
    assert_eq!(world.acts("makeCheckpoint")[0]["name"], "..Act 2 Who");
    world.host.file.messages.push(Message {
        sent: 999,
        ..Message::default()
    });
    assert_refused(world.clicked(1, branch("0")), "another tab");
    assert!(world.acts("makeBranch").is_empty());
}
