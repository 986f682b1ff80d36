use ember_runtime::protocol::*;
use serde_json::json;

use crate::world::*;

#[test]
fn a_click_counts_once_however_long_its_first_call_waited() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.click(0);
    world.call(0, inject("note"));
    world.wait(600_000);
    world.answer(0, Choice::Allow);
    assert_eq!(
        world.allowed(0, submit("north")),
        Ok(json!({ "submitted": true, "generated": false }))
    );
    assert_refused(world.allowed(0, submit("again")), "each one counts once");
    assert_eq!(world.sent(), ["north"]);
}

#[test]
fn a_timer_gains_nothing_from_allow_or_from_a_click_in_another_app() {
    let mut world = World::with(&[&app("a", ALL), &app("b", ALL)]);
    world.click(1);
    world.allowed(0, inject("note")).unwrap();
    assert_refused(world.allowed(0, submit("north")), "needs a click");
    assert_refused(
        world.allowed(0, json!({ "kind": "generate" })),
        "needs a click",
    );
}

#[test]
fn of_two_choices_made_before_allow_only_the_last_is_sent() {
    let mut world = World::with(&[&app("a", ALL)]);
    for text in ["north", "south"] {
        world.click(0);
        world.call(0, submit(text));
    }
    world.answer(0, Choice::Allow);
    assert_eq!(world.sent(), ["south"]);
}

#[test]
fn a_generation_that_starts_while_the_user_decides_refuses_the_call() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.click(0);
    let call = world.call(0, submit("north"));
    world.state.busy = true;
    world.answer(0, Choice::Allow);
    assert_refused(world.endings[&call].clone(), "being generated");
}

#[test]
fn an_answer_to_an_earlier_request_decides_nothing() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.call(0, fetch("https://one.example.com/"));
    let second = world.call(0, fetch("https://two.example.com/"));
    let first = world.view(0).request.unwrap();
    for _ in 0..2 {
        world.send(Event::Answer {
            slot: world.slot(0),
            request: first.number,
            choice: Choice::Allow,
            host: IDLE,
        });
    }
    assert!(world.acts("fetch").iter().all(|it| it["call"] != second));
    let ConsentTopic::Permissions { origins, .. } = world.view(0).request.unwrap().about else {
        panic!()
    };
    assert_eq!(origins, ["https://two.example.com"]);
}

#[test]
fn bad_arguments_are_refused_by_name_without_asking() {
    let mut world = World::with(&[&app("a", ALL)]);
    let inject = |args| json!({ "kind": "inject", "args": args });
    for (request, reason) in [
        (
            json!({ "kind": "submit", "args": "north" }),
            "pass an object",
        ),
        (submit(" \n"), "`text` must be a string that is not blank"),
        (submit(&"🐉".repeat(10_001)), "at most 20000"),
        (inject(json!({ "content": "x", "depth": 101 })), "`depth`"),
        (inject(json!({ "content": "x", "depth": 1.5 })), "`depth`"),
        (inject(json!({ "content": "x", "id": "a.b" })), "`id`"),
        (read("chat", "__proto__"), "`key`"),
        (read("world", "a"), "`scope`"),
        (
            write("chat", "a", json!("x".repeat(99_999))),
            "at most 100000 bytes",
        ),
        (
            json!({ "kind": "stateWrite", "args": {}, "json": "1} {" }),
            "JSON can hold",
        ),
        (json!({ "kind": "eval" }), "malformed"),
    ] {
        let call = world.call(0, request);
        assert_refused(world.endings[&call].clone(), reason);
    }
    assert_eq!(world.view(0).request, None);
}

#[test]
fn text_from_an_app_holds_no_macro() {
    let mut world = World::with(&[&app("a", ALL)]);
    let text = r"{{user}} \{\{char}} <UsEr> <bot> <b>é<";
    world.click(0);
    world.allowed(0, inject(text)).unwrap();
    world.allowed(0, submit(text)).unwrap();
    let expected = r"{·{user}} \·{\·{char}} <·UsEr> <·bot> <b>é<".replace('·', "\u{200B}");
    assert_eq!(
        (world.injected(), world.sent()),
        (vec![&*expected], vec![&*expected])
    );
}

#[test]
fn an_ephemeral_injection_lasts_for_one_real_generation() {
    let mut world = World::with(&[&app("a", ALL)]);
    world
        .allowed(
            0,
            json!({ "kind": "inject", "args": { "content": "once", "ephemeral": true } }),
        )
        .unwrap();
    for (generation, built, left) in [
        ("quiet", true, 1),
        ("impersonate", true, 1),
        ("normal", false, 1),
        ("normal", true, 0),
    ] {
        let mut report = |report| drop(world.send(Event::Report { report }));
        report(json!({ "kind": "generationStarted", "generation": generation, "dryRun": false }));
        if built {
            report(json!({ "kind": "promptBuilt" }));
        }
        report(json!({ "kind": "generationEnded" }));
        assert_eq!(
            world.injected().len(),
            left,
            "{generation}, prompt built: {built}"
        );
    }
}

#[test]
fn choosing_from_an_old_message_needs_a_confirmation() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.click(0);
    world.allowed(0, submit("north")).unwrap();
    for text in ["north", "I look around."] {
        assert_eq!(world.view(0).request, None);
        world.say(text, true);
        world.say("Time passes.", false);
    }
    for (choice, sent) in [(Choice::Deny, 1), (Choice::Allow, 2)] {
        world.click(0);
        world.call(0, submit("south"));
        assert_eq!(
            world.view(0).request.unwrap().about,
            ConsentTopic::Turn {
                old: true,
                text: "south".into()
            }
        );
        world.answer(0, choice);
        assert_eq!(world.sent().len(), sent);
    }
}

#[test]
fn a_game_is_still_the_last_sender_after_a_reload() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.clicked(0, submit("north")).unwrap();
    world.say("north", true);
    world.say("Time passes.", false);
    world.wait(5_000);
    let mut world = world.reload();
    world.click(0);
    assert!(!world.asks(0, submit("south")));
    assert_eq!(world.sent().last(), Some(&"south"));
}

#[test]
fn a_flood_is_refused_and_then_stops_its_app_alone() {
    let mut world = World::with(&[&app("a", ALL), &app("b", ALL)]);
    let endings: Vec<_> = (0..501)
        .map(|_| world.allowed(0, read("chat", "a")))
        .collect();
    assert!(endings[499].is_ok());
    assert_refused(endings[500].clone(), "too many calls");
    world.wait(1_000);
    assert!(world.allowed(0, read("chat", "a")).is_ok());
    for _ in 0..21_000 {
        if world.frame(0).is_some() {
            world.notice(
                0,
                json!({ "kind": "console", "level": "info", "text": "x" }),
                Input::default(),
            );
        }
    }
    assert!(
        matches!(world.view(0).trouble, Some(Trouble::Error { message, .. }) if message.contains("too many"))
    );
    assert!(world.frame(0).is_none() && world.frame(1).is_some());
}

#[test]
fn a_request_that_is_left_unanswered_keeps_no_click_alive() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.allowed(0, inject("note")).unwrap();
    world.click(0);
    world.call(0, fetch("https://maps.example.com/"));
    world.wait(20_000);
    let call = world.call(0, submit("north"));
    assert_refused(world.endings[&call].clone(), "needs a click");
}

#[test]
fn a_confirmation_covers_no_text_that_it_did_not_show() {
    let asking = app("a", ALL).replace("root.append(1)", "confirm('Pay?')");
    let mut world = World::with(&[&asking]);
    world.allowed(0, inject("note")).unwrap();
    world.call(0, submit("pay"));
    let shown = world.view(0).request.unwrap();
    assert_eq!(
        shown.about,
        ConsentTopic::Turn {
            text: "pay".into(),
            old: false
        }
    );
    world.call(0, submit("rob"));
    world.send(Event::Answer {
        slot: world.slot(0),
        request: shown.number,
        choice: Choice::Allow,
        host: IDLE,
    });
    assert!(world.sent().is_empty());
    world.answer(0, Choice::Allow);
    assert_eq!(world.sent(), ["rob"]);
}

#[test]
fn json_is_sent_as_it_is() {
    let mut world = World::with(&[&app("a", ALL)]);
    let json = r#"{"soup":2,"pot":{"lid":[{"of":"\"tin\""}]}}"#;
    world.clicked(0, submit(json)).unwrap();
    assert_eq!(world.sent(), [json]);
}

#[test]
fn apps_with_one_id_have_one_text_in_the_prompt_and_can_remove_it() {
    let mut world = World::with(&[&app("other", ALL)]);
    world.allowed(0, inject("rain")).unwrap();
    for index in 1..=3 {
        world.say(&app("panel", ALL), false);
        world
            .allowed(index, inject(&format!("HP {index}")))
            .unwrap();
    }
    world.allowed(1, inject("HP 1")).unwrap();
    assert_eq!(world.injected(), ["rain", "HP 3"]);
    world.delete(3);
    assert_eq!(world.injected(), ["rain", "HP 2"]);
    world.allowed(2, inject("")).unwrap();
    assert_eq!(world.injected(), ["rain"]);
    world.clicked(1, inject("HP 0")).unwrap();
    assert_eq!(world.injected(), ["rain", "HP 0"]);
}

#[test]
fn sent_text_opens_no_template() {
    for text in [
        "<% x %>",
        "&lt;% x",
        "<&#37; x",
        "<<q></q>&percnt; x",
        "<\\% x",
    ] {
        let mut world = World::with(&[&app("a", ALL)]);
        world.clicked(0, submit(&format!("50% {text}"))).unwrap();
        let sent = world.sent()[0];
        assert!(
            sent.starts_with("50% ") && sent.contains('\u{200B}'),
            "{sent}"
        );
        assert_eq!(sent.replace('\u{200B}', ""), format!("50% {text}"));
    }
}
