//! What shows, and what apps may do, while their message is being written.

use ember_runtime::protocol::*;
use serde_json::json;

use crate::world::*;

/// For each block of a streaming text: `app`, the text of its still picture, or `writing`.
fn shown(text: &str, received: &str) -> Vec<String> {
    let mut world = World::with(&[]);
    let message = Formatting {
        streaming: true,
        received: Some(received.into()),
        ..Formatting::default()
    };
    let formatted = world.engine.format(text, &message, 0).expect(text);
    let describe = |token: &String| match world.engine.still_picture(token, false) {
        _ if !formatted.stills.contains(token) => "app".into(),
        Some(html) => String::from_iter(ember_syntax::html::texts(&html).map(|it| it.1.trim())),
        None => "writing".into(),
    };
    formatted.tokens.iter().map(describe).collect()
}

#[test]
fn a_block_shows_as_soon_as_it_can_and_runs_only_once_it_is_whole() {
    const BUBBLE: &str = "<div><style>p { color: red }</style>Hi</div>";
    const CLICKED: &str = "<div onclick='go()'>Go</div>";
    const BAR: &str = "```html\n<p>HP</p><script>getAllVariables()</script>\n```";
    for (received, made_up, expected) in [
        ("```js\ngo();\n```", "", &["app"][..]),
        ("```js\ngo();", "\n```", &["writing"]),
        (
            "```js\ngo();\n```\n\n```js\nmo",
            "\n```",
            &["app", "writing"],
        ),
        ("```html\n<p>Hi</p>", "\n```", &["writing"]),
        (
            &format!("{BUBBLE}\n\nThen\n\n<div><style>p {{ color: red }}</style>Ho"),
            "",
            &["Hi", "Ho"],
        ),
        (CLICKED, "", &["Go"]),
        ("<div onclick='go()'><b>G</b>o", "", &["Go"]),
        (&format!("{CLICKED}\n\n*And"), "*", &["app"]),
        (&format!("{BAR}\n\nMore"), "", &["HP"]),
        (
            &format!("{}\n\nMore", BAR.replace("HP", "{{ hp }}")),
            "",
            &["writing"],
        ),
    ] {
        assert_eq!(
            shown(&format!("{received}{made_up}"), received),
            expected,
            "{received}"
        );
    }
}

#[test]
fn an_early_app_goes_on_through_the_stream_and_changes_nothing_until_its_end() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.call(0, inject("x"));
    world.answer(0, Choice::Always);
    world.say("…", false);
    world.messages()[1].streaming = true;
    world.rewrite(1, &format!("{}\n\nAnd", app("b", ALL)));
    let frame = world.frame(1).expect("it has started");

    assert!(world.allowed(1, read("chat", "n")).is_ok());
    let calls = [
        write("chat", "n", json!(1)),
        read("chat", "n"),
        inject("early"),
    ];
    let calls = calls.map(|it| world.call(1, it));
    assert_refused(world.clicked(1, submit("Now!")), "being generated");
    for is_streaming in [true, false] {
        assert!(world.entries().is_empty() && world.injected() == ["x"]);
        assert!(calls.iter().all(|it| !world.endings.contains_key(it)));
        let revision = world.number();
        let message = &mut world.messages()[1];
        (message.revision, message.streaming) = (revision, is_streaming);
        world.show();
        assert_eq!(world.frame(1), Some(frame));
    }
    assert_eq!(world.endings[&calls[1]].as_ref().unwrap()["value"], 1);
    assert!(world.injected().contains(&"early") && world.sent().is_empty());

    world.rewrite(1, &format!("{}\n\nEdited", app("b", ALL)));
    assert_ne!(world.frame(1), Some(frame));
}

#[test]
fn the_apps_of_a_message_that_are_in_view_start_together_and_in_order() {
    let bubbles =
        |name: &str| Vec::from_iter((0..3).map(|it| app(&format!("{name}{it}"), ""))).join("\n\n");
    let mut world = World::with(&["…", "…"]);
    world.frames_start = false;
    for (index, name) in ["a", "b"].into_iter().enumerate() {
        world.messages()[index].text = bubbles(name);
        world.draw(index);
    }
    world.reconcile();
    let slots = world.slots();
    world.send(Event::InView {
        entered: slots.clone(),
        left: Vec::new(),
    });
    world.send(Event::Viewport {
        near: slots.clone(),
        far: Vec::new(),
    });
    assert_eq!(Vec::from_iter(world.frames.values().copied()), slots[3..]);
}

#[test]
fn an_app_that_has_navigated_is_not_started_again_unasked() {
    let mut world = World::with(&[&app("a", "")]);
    world.send(Event::FrameLost {
        frame: world.frame(0).unwrap(),
        navigated: true,
    });
    let suspected = world.effects.iter().rev().find_map(|it| match it {
        Effect::RecordRunningApps { suspected, .. } => Some(suspected.clone()),
        _ => None,
    });
    let mut world = World::set_up(Setup {
        suspected_apps: suspected.unwrap(),
        ..Setup::default()
    });
    world.say(&app("a", ""), false);
    assert_eq!(
        (world.frame(0), world.view(0).trouble),
        (None, Some(Trouble::Navigated))
    );
    world.command(0, Command::Restart);
    assert!(world.frame(0).is_some());
}
