use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::world::*;

fn ask(config: Value) -> Value {
    json!({ "kind": "ask", "config": config, "raw": true, "stream": 7 })
}

fn task_of(world: &World, call: CallId) -> TaskId {
    let is_it = |it: &Effect| match it {
        Effect::Act { task, work } if work["call"] == call => Some(*task),
        _ => None,
    };
    world.effects.iter().find_map(is_it).unwrap()
}

#[test]
fn a_click_pays_for_three_however_long_the_model_takes_and_then_for_a_message() {
    let mut world = World::with(&[&app("a", "host.ask, host.submit")]);
    assert_refused(world.allowed(0, ask(json!({}))), "needs a click");
    world.clicked(0, ask(json!({}))).unwrap();
    world.host.hanging.push("askModel");
    for _ in 0..2 {
        let call = world.call(0, ask(json!({})));
        world.wait(60_000);
        let (task, outcome) = (
            task_of(&world, call),
            Outcome::Ok {
                value: json!("Yes."),
            },
        );
        world.send(Event::Done {
            task,
            outcome,
            host: IDLE,
        });
        assert_eq!(world.endings[&call], Ok(json!({ "text": "Yes." })));
    }
    assert_refused(world.allowed(0, ask(json!({}))), "another click");
    world.wait(59_000);
    assert!(world.allowed(0, submit("north")).is_ok());
    world.wait(1_000);
    assert_refused(world.allowed(0, submit("south")), "needs a click");
}

#[test]
fn a_move_whose_request_has_failed_is_not_sent_twice() {
    let mut world = World::with(&[&app("a", "host.ask, host.submit")]);
    world.clicked(0, submit("north")).unwrap();
    world.say("north", true);
    world.host.hanging.push("askModel");
    let call = world.call(0, ask(json!({})));
    let report = json!({ "kind": "stopPressed" });
    world.send(Event::Report { report });
    assert_refused(world.endings[&call].clone(), "stopped");
    world.wait(5_000);
    world.clicked(0, submit("north")).unwrap();
    assert_eq!(world.sent(), ["north"]);
}

#[test]
fn what_ember_cannot_do_is_refused_by_name_without_asking() {
    let mut world = World::with(&[&app("a", "host.ask")]);
    world.click(0);
    for (config, reason) in [
        (
            json!({ "custom_api": { "apiurl": "https://a.example" } }),
            "`custom_api`",
        ),
        (json!({ "preset_name": "Other" }), "`preset_name`"),
        (
            json!({ "ordered_prompts": ["secrets"] }),
            "`ordered_prompts`",
        ),
        (json!({ "ordered_prompts": [{ "role": "god" }] }), "`role`"),
        (json!({ "max_chat_history": -1 }), "`max_chat_history`"),
        (json!("Hello"), "pass an object"),
    ] {
        let call = world.call(0, ask(config));
        assert_refused(world.endings[&call].clone(), reason);
    }
    assert_eq!(world.view(0).request, None);
}

#[test]
fn its_text_runs_no_macro_that_does_something() {
    let mut world = World::with(&[&app("a", "host.ask")]);
    let text = "{{user}} {{setvar::a::1}}";
    let config = json!({ "user_input": text, "ordered_prompts": [{ "content": text }], "overrides": { "scenario": text }, "injects": [{ "content": text }] });
    world.clicked(0, ask(config)).unwrap();
    let sent = world.acts("askModel")[0].to_string();
    assert_eq!(
        (
            sent.matches("{{user}}").count(),
            sent.matches("{{setvar").count()
        ),
        (4, 0)
    );
}

#[test]
fn pieces_reach_the_app_until_it_ends_which_stops_the_request() {
    let mut world = World::with(&[&app("a", "host.ask")]);
    world.host.hanging.push("askModel");
    world.click(0);
    let call = world.call(0, ask(json!({})));
    world.answer(0, Choice::Allow);
    let piece = || Event::Report {
        report: json!({ "kind": "answerPiece", "call": call, "text": "No" }),
    };
    let (frame, event) = (
        world.frame(0).unwrap(),
        GuestEvent::AnswerPiece {
            stream: 7,
            text: "No".into(),
        },
    );
    assert!(world.send(piece()).contains(&Effect::Tell { frame, event }));
    world.rewrite(0, "Prose.");
    let stop = json!({ "kind": "stopAsking", "call": call });
    assert!(
        (world.effects.iter()).any(|it| matches!(it, Effect::Query { work, .. } if *work == stop))
    );
    assert!(
        !world
            .send(piece())
            .iter()
            .any(|it| matches!(it, Effect::Tell { .. }))
    );
}

#[test]
fn a_script_gets_one_request_and_five_changes_for_each_reply_and_none_for_opening_a_chat() {
    let mut world = World::with_card(card(&["generate(); setChatMessages(changes)"]), &["Hello."]);
    world.answer_review(Choice::Allow);
    let edit = json!({ "kind": "editMessages", "changes": [{ "message_id": 0, "message": "x" }], "options": null });
    for (generations, expected) in [
        (&[][..], [0, 0]),
        (&[("quiet", false), ("normal", true)], [0, 0]),
        (&[("normal", false), ("swipe", false)], [1, 5]),
    ] {
        for (generation, dry_run) in generations {
            let report =
                json!({ "kind": "generationStarted", "generation": generation, "dryRun": dry_run });
            world.send(Event::Report { report });
        }
        let done = [ask(json!({})), edit.clone()].map(|request| {
            (0..9)
                .filter(|_| world.script_calls(0, request.clone()).is_ok())
                .count()
        });
        assert_eq!(done, expected, "{generations:?}");
    }
}

#[test]
fn the_stop_button_shows_for_a_request_and_stops_it_unless_that_is_silent() {
    let mut world = World::with(&[&app("a", "host.ask")]);
    world.host.hanging.push("askModel");
    world.click(0);
    let silent = world.call(0, ask(json!({ "should_silence": true })));
    world.answer(0, Choice::Allow);
    assert!(world.queries("showStopButton").is_empty());
    let plain = world.call(0, ask(json!({})));
    world.send(Event::Report {
        report: json!({ "kind": "stopPressed" }),
    });
    assert_refused(world.endings[&plain].clone(), "was stopped");
    assert!(!world.endings.contains_key(&silent));
    let shown = Vec::from_iter(
        world
            .queries("showStopButton")
            .iter()
            .map(|it| &it["isShown"]),
    );
    assert_eq!(shown, [true, false]);
}
