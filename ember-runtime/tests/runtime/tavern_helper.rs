use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

const EVERYTHING: &str =
    "host.submit, host.generate, host.draft, host.variables.write, host.greeting";

/// The names of the values that the frame in this message has been given.
fn given(world: &World, index: usize) -> Vec<String> {
    let names = snapshots(world, index)
        .into_iter()
        .flat_map(|it| it.values)
        .map(|it| format!("{:?}{}", it.name.of, it.name.index));
    Vec::from_iter(std::collections::BTreeSet::from_iter(names))
}

fn snapshots(world: &World, index: usize) -> Vec<Snapshot> {
    let own = world.frame(index).unwrap();
    let snapshots = world.effects.iter().filter_map(|effect| match effect {
        Effect::Mount { frame, start, .. } if *frame == own => start.snapshot.clone(),
        Effect::Tell {
            frame,
            event: GuestEvent::Snapshot { snapshot },
        } if *frame == own => Some(*snapshot.clone()),
        _ => None,
    });
    snapshots.collect()
}

/// The markup that the frame in this message started with.
fn markup(world: &World, index: usize) -> &str {
    let own = world.frame(index).unwrap();
    let mut mounts = world.effects.iter().filter_map(|it| {
        if let Effect::Mount { frame, start, .. } = it {
            Some((*frame, start))
        } else {
            None
        }
    });
    &mounts.find(|it| it.0 == own).unwrap().1.page.html
}

fn draft(text: &str) -> Value {
    json!({ "kind": "draft", "text": text })
}

#[test]
fn unasked_an_app_gets_its_own_message_and_the_latest_variables_however_long_the_chat() {
    let app = bar("");
    let mut messages = vec!["prose"; 300];
    messages[5] = &app;
    let world = World::with(&messages).reload();
    assert_eq!(
        given(&world, 5),
        ["Message299", "Message5", "Swipes5", "Text5"]
    );
    assert_eq!(world.host.following["names"].as_array().unwrap().len(), 4);
}

#[test]
fn what_one_app_may_read_does_not_reach_its_neighbour() {
    let reader = "```js\ngetChatMessages(0); getVariables();\n```";
    let mut world = World::with(&["secret", reader, &bar("")]);
    assert_eq!(world.frame(1), None, "it asks before it starts");
    world.answer(1, Choice::Allow);
    for fact in ["Text0", "Message0", "Chat0", "Character0", "Global0"] {
        assert!(given(&world, 1).contains(&fact.to_owned()), "{fact}");
    }
    assert_eq!(given(&world, 2), ["Message2", "Swipes2", "Text2"]);
}

#[test]
fn an_app_is_told_nothing_while_another_message_stands_in_its_place() {
    let mut world = World::with(&["gone", &bar(""), "secret"]);
    world.messages().remove(0);
    let before = world.effects.len();
    world.report_values();
    assert!(
        !world.effects[before..]
            .iter()
            .any(|it| matches!(it, Effect::Tell { .. }))
    );
    world.show();
    assert!(given(&world, 0).contains(&"Text0".to_owned()));
}

#[test]
fn nothing_is_followed_once_the_last_app_has_gone() {
    let mut world = World::with(&[&bar("")]);
    world.rewrite(0, "prose");
    assert_eq!(world.host.following["names"], json!([]));
}

#[test]
fn a_write_that_changes_nothing_needs_no_permission_in_any_order_of_keys() {
    let mut world = World::with(&[&bar("")]);
    let before = json!({ "a": 1, "b": { "c": [1], "d": null } });
    let same = json!({ "b": { "d": null, "c": [1] }, "a": 1 });
    assert_eq!(
        world.allowed(0, change("message", 0, before.clone(), same)),
        Ok(Value::Null)
    );
    assert_refused(
        world.allowed(0, change("message", 0, before, json!({}))),
        "does not declare",
    );
}

#[test]
fn a_write_changes_only_what_differs_from_what_the_app_saw() {
    let mut world = World::with(&[&bar(EVERYTHING)]);
    world.messages()[0].variables =
        Some(json!({ "s": { "hp": 1, "mp": 9, "old": 0 }, "other": 0.1 + 0.2 }));
    let before = json!({ "s": { "hp": 1, "mp": 2, "old": 0 } });
    world
        .allowed(
            0,
            change(
                "message",
                0,
                before,
                json!({ "s": { "hp": 5, "mp": 2 }, "__proto__": {} }),
            ),
        )
        .unwrap();
    assert_eq!(
        world.messages()[0].variables,
        Some(json!({ "s": { "hp": 5, "mp": 9 }, "other": 0.1 + 0.2, "__proto__": {} }))
    );
}

#[test]
fn variables_beyond_the_chat_take_a_permission_of_their_own() {
    let mut world = World::with(&[&bar("host.variables.read, host.variables.write")
        .replace("getCurrentMessageId", "getVariables")]);
    world.answer(0, Choice::Allow);
    assert_eq!(
        world.allowed(0, change("chat", 0, json!({}), json!({ "a": 1 }))),
        Ok(Value::Null)
    );
    for of in ["global", "character"] {
        assert_refused(
            world.allowed(0, change(of, 0, json!({}), json!({ "a": 1 }))),
            "host.variables.shared.write",
        );
    }
}

#[test]
fn a_neighbour_hears_of_a_write_and_is_drawn_again_if_it_shows_it_by_macro() {
    let shower = "```html\n<body><p>HP {{get_message_variable::hp}}</p></body>\n```";
    let mut world = World::with(&[&bar(""), shower, &bar(EVERYTHING)]);
    assert!(markup(&world, 1).contains("HP null"));
    for hp in 1..9 {
        world
            .clicked(2, change("message", 2, json!({}), json!({ "hp": hp })))
            .unwrap();
        assert!(markup(&world, 1).contains(&format!("HP {hp}")));
    }
    for (index, writer) in [(0, Writer::AnotherApp), (2, Writer::ThisApp)] {
        assert_eq!(
            snapshots(&world, index)
                .iter()
                .filter(|it| it.changed_by == writer)
                .count(),
            8
        );
    }
}

#[test]
fn a_macro_in_a_message_without_a_table_shows_the_nearest_before_it() {
    let mut world = World::with(&["One.", "Two.", "Three.", "Four."]);
    for index in [0, 1, 3] {
        world.messages()[index].variables = Some(json!({ "hp": index }));
    }
    world.rewrite(
        2,
        "```html\n<body><p>HP {{get_message_variable::hp}}</p></body>\n```",
    );
    assert!(markup(&world, 2).contains("HP 1"));
}

#[test]
fn a_form_picks_a_greeting_writes_and_sends_in_any_order() {
    let pick = json!({ "kind": "setMessages", "changes": [{ "message_id": 0, "swipe_id": 1 }] });
    let steps = [
        pick,
        change("message", 0, json!({}), json!({ "name": "Ash" })),
        submit("Begin"),
    ];
    for order in [
        [0, 1, 2],
        [0, 2, 1],
        [1, 0, 2],
        [1, 2, 0],
        [2, 0, 1],
        [2, 1, 0],
    ] {
        let mut world = World::with(&[&bar(EVERYTHING)]);
        world.click(0);
        for step in order {
            assert!(
                world.allowed(0, steps[step].clone()).is_ok(),
                "{order:?}: step {step}"
            );
            world.wait(500);
        }
        assert_eq!(
            (
                world.sent(),
                world.acts("writeTable").len(),
                world.host.chat.messages[0].swipe
            ),
            (vec!["Begin"], 1, 1)
        );
        assert!(world.queries("showGreeting").is_empty());
        world.wait(2_000);
        assert_eq!(world.queries("showGreeting").len(), 1);
    }
}

#[test]
fn a_greeting_that_is_picked_without_a_refresh_is_saved_and_leaves_the_form_running() {
    let changes = json!([{ "message_id": 0, "swipe_id": 1 }]);
    let mut world = World::with(&[&bar(EVERYTHING)]);
    world
        .clicked(
            0,
            json!({ "kind": "setMessages", "changes": changes, "options": { "refresh": "none" } }),
        )
        .unwrap();
    let frame = world.frame(0);
    world.wait(600_000);
    assert_eq!(
        (world.frame(0), world.host.file.messages[0].swipe),
        (frame, 1)
    );
    assert!(world.queries("showGreeting").is_empty());
    world.command(0, Command::Restart);
    assert_eq!(world.queries("showGreeting").len(), 1);
}

#[test]
fn an_old_app_writes_only_after_a_click_and_only_what_it_may_read() {
    let mut world = World::with(&[&bar(EVERYTHING), "middle", "latest"]);
    let write = |tag| change("message", tag, json!({}), json!({ "a": 1 }));
    assert_refused(world.allowed(0, write(0)), "only after a click");
    assert_eq!(world.clicked(0, write(0)), Ok(Value::Null));
    assert_refused(world.allowed(0, write(1)), "may not read");
    assert_refused(
        world.allowed(0, change("message", 0, json!({}), json!([1]))),
        "must be an object",
    );
}

#[test]
fn a_script_is_read_into_steps_or_refused_whole() {
    let mut world = World::with(&[&bar("")]);
    let mut read = |script: &str| world.allowed(0, json!({ "kind": "slash", "script": script }));
    let send = |text| json!({ "kind": "send", "text": text });
    let trigger = |wait| json!({ "kind": "trigger", "wait": wait, "member": "" });
    let input = |text| json!({ "kind": "setInput", "text": text });
    for (script, steps) in [
        (
            "/send North|/trigger",
            json!([send("North"), trigger(false)]),
        ),
        (
            " /SEND 北\r\n走 |\r\n /Trigger await=true |",
            json!([send("北\r\n走"), trigger(true)]),
        ),
        ("/send Fight | Flee", json!([send("Fight | Flee")])),
        (r"/send a\|/b {{x|/y}}", json!([send("a|/b {{x|/y}}")])),
        (
            "/send {{ open|/trigger",
            json!([send("{{ open"), trigger(false)]),
        ),
        ("/send compact=true x=1", json!([send("x=1")])),
        ("/setinput Go|/send", json!([input("Go"), send("Go")])),
        ("/setinput Go||/setinput", json!([input("Go"), input("")])),
        (
            "/echo title=\"A b\" severity=error c",
            json!([{ "kind": "echo", "title": "A b", "text": "c" }]),
        ),
    ] {
        assert_eq!(read(script), Ok(steps), "{script}");
    }
    for (script, reason) in [
        ("/send a|/go name=x b", "/go"),
        ("hello", "hello"),
        ("/send at=0 a", "at="),
        ("/send", "needs a text"),
        (&"/echo a|".repeat(21), "at most 20"),
    ] {
        assert_refused(read(script), reason);
    }
}

#[test]
fn a_generate_that_did_not_wait_for_its_submit_follows_it() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.click(0);
    world.call(0, submit("north"));
    let reply = world.call(0, json!({ "kind": "generate" }));
    world.answer(0, Choice::Allow);
    assert_eq!(world.sent(), ["north"]);
    assert_eq!(world.endings[&reply], Ok(json!({ "generated": true })));
}

#[test]
fn a_draft_keeps_what_the_user_typed() {
    for (typed, first, second) in [
        ("", "North", "South"),
        ("Hm. \n", "Hm. \n\nNorth", "Hm. \n\nSouth"),
        ("North", "North\nNorth", "North\nSouth"),
        (" /roll 1d6", "North\n /roll 1d6", "South\n /roll 1d6"),
    ] {
        let mut world = World::with(&[&bar(EVERYTHING)]);
        world.host.composer = typed.into();
        for (text, expected) in [("North", first), ("South", second)] {
            assert_eq!(world.clicked(0, draft(text)), Ok(Value::Null));
            assert_eq!(world.host.composer, expected);
        }
        world.clicked(0, submit("South")).unwrap();
        assert_eq!(world.host.composer, typed, "what was sent leaves the box");
    }
}

#[test]
fn a_draft_that_the_user_edited_or_sent_is_no_longer_the_apps_to_replace() {
    let mut world = World::with(&[&bar(EVERYTHING)]);
    world.clicked(0, draft("North")).unwrap();
    world.host.composer.push_str(", quietly");
    world.clicked(0, draft("South")).unwrap();
    assert_eq!(world.host.composer, "North, quietly\nSouth");
    world.say("North, quietly\nSouth", true);
    world.host.composer = "South".into();
    world.clicked(0, draft("West")).unwrap();
    assert_eq!(world.host.composer, "South\nWest");
}

#[test]
fn a_draft_takes_a_click_and_is_never_a_command() {
    let mut world = World::with(&[&bar(EVERYTHING)]);
    assert_refused(world.allowed(0, draft("North")), "needs a click");
    world.clicked(0, draft("\u{FEFF} /del {{a}}")).unwrap();
    assert_eq!(world.host.composer, "\u{200B}\u{FEFF} /del {\u{200B}{a}}");
}

#[test]
fn only_a_click_in_the_first_message_picks_a_greeting() {
    let mut world = World::with(&[&bar(EVERYTHING), &bar(EVERYTHING)]);
    let set = |changes| json!({ "kind": "setMessages", "changes": changes });
    let pick = || set(json!([{ "message_id": 0, "swipe_id": "2" }]));
    assert_refused(world.allowed(0, pick()), "needs a click");
    assert_refused(world.clicked(1, pick()), "in the first message");
    for other in [
        json!([{ "message_id": 1, "swipe_id": 0 }]),
        json!([{ "message_id": 0, "swipe_id": 1, "message": "x" }]),
        json!(7),
    ] {
        assert_refused(world.clicked(0, set(other)), "only picks a greeting");
    }
    assert_eq!(world.clicked(0, pick()), Ok(Value::Null));
}

#[test]
fn only_the_fences_that_tavern_helper_runs_are_left_to_it_and_only_for_that_character() {
    let settings = json!({ "version": 1, "options": { "leftToHelper": ["mira.png"] } });
    let mut world = World::set_up(Setup {
        settings,
        ..Setup::default()
    });
    let text = "```\n<body><script>a()</script></body>\n```\n\n```html\n<script>b()</script>\n```";
    for (speaker, is_user, tokens) in [
        (Some("mira.png"), false, 1),
        (Some("mira.png"), true, 2),
        (Some("ash.png"), false, 2),
        (None, false, 2),
    ] {
        let message = Formatting {
            speaker: speaker.map(Into::into),
            is_user,
            ..Formatting::default()
        };
        let formatted = world.engine.format(text, &message, 0).unwrap();
        assert_eq!(
            (formatted.tokens.len(), formatted.left_to_helper),
            (tokens, tokens == 1),
            "{message:?}"
        );
    }
}

#[test]
fn all_variables_asks_only_where_the_wider_ones_matter() {
    let asks = |source: &str, has_table: bool, chat: Value| {
        let mut world = World::with(&["Hello."]);
        world.host.chat.variables = chat;
        world.messages()[0].variables = has_table.then(|| json!({ "stat_data": {} }));
        world.say(
            &format!("```js\nroot.append(getAllVariables().{source});\n```"),
            false,
        );
        assert_ne!(world.view(1).request.is_some(), world.frame(1).is_some());
        world.view(1).request.is_some()
    };
    assert!(!asks(
        "stat_data",
        true,
        json!({ "gold": 1, "stat_data": {} })
    ));
    assert!(!asks("golden", true, json!({ "gold": 1 })));
    assert!(!asks("stat_data", false, json!({})));
    assert!(asks("gold", true, json!({ "gold": 1 })));
    assert!(asks("size", false, json!({ "gold": 1 })));
}
