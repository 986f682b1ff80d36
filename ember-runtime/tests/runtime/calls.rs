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
    world.host.busy = true;
    world.answer(0, Choice::Allow);
    assert_refused(world.endings[&call].clone(), "being generated");
}

#[test]
fn an_answer_to_an_earlier_request_decides_nothing() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.call(0, fetch("https://one.example.com/"));
    let second = world.call(0, fetch("https://two.example.com/"));
    let first = world.card(0).ask.unwrap();
    for _ in 0..2 {
        world.send(Event::Answer {
            slot: world.slot(0),
            ask: first.number,
            choice: Choice::Allow,
            host: IDLE,
        });
    }
    assert!(
        !world
            .effects
            .iter()
            .any(|it| matches!(it, Effect::Fetch { call, .. } if *call == second))
    );
    let About::Permissions { origins, .. } = world.card(0).ask.unwrap().about else {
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
    assert_eq!(world.card(0).ask, None);
}

#[test]
fn text_from_an_app_holds_no_macro() {
    let mut world = World::with(&[&app("a", ALL)]);
    let text = r"{{user}} \{\{char}} <UsEr> <bot> <b>é<";
    world.click(0);
    world.allowed(0, inject(text)).unwrap();
    world.allowed(0, submit(text)).unwrap();
    let expected = r"{·{·user}} \·{·\·{·char}} <·UsEr> <·bot> <b>é<".replace('·', "\u{200B}");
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
        world.send(Event::GenerationStarted {
            generation: generation.into(),
            dry_run: false,
            character: None,
        });
        if built {
            world.send(Event::PromptBuilt);
        }
        world.send(Event::GenerationEnded);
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
        assert_eq!(world.card(0).ask, None);
        world.say(text, true);
        world.say("Time passes.", false);
    }
    for (choice, sent) in [(Choice::Deny, 1), (Choice::Allow, 2)] {
        world.click(0);
        world.call(0, submit("south"));
        assert_eq!(
            world.card(0).ask.unwrap().about,
            About::OldMessage {
                text: "south".into()
            }
        );
        world.answer(0, choice);
        assert_eq!(world.sent().len(), sent);
    }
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
        matches!(world.card(0).trouble, Some(Trouble::Error { message, .. }) if message.contains("too many"))
    );
    assert!(world.frame(0).is_none() && world.frame(1).is_some());
}
