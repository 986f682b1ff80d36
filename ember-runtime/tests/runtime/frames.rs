use ember_runtime::protocol::*;
use serde_json::json;

use crate::world::*;

#[test]
fn far_apps_lose_their_frames_but_for_the_twenty_touched_last() {
    let block = app("a", "");
    let mut world = World::with(&[block.as_str(); 25]);
    for index in 0..22 {
        world.wait(1);
        world.click(index);
    }
    world.send(Event::Viewport {
        near: Vec::new(),
        far: world.slots(),
    });
    let live: Vec<_> = (0..25)
        .filter(|&index| world.frame(index).is_some())
        .collect();
    assert_eq!(live, Vec::from_iter(2..22));
}

#[test]
fn only_the_last_app_of_an_opening_chat_starts_before_the_page_is_laid_out() {
    let block = app("a", "");
    let live_on_opening = |texts: &[&str]| {
        let mut world = World::with(texts);
        world.load();
        world.reconcile();
        (world.frames.len(), world.frame(1).is_some())
    };
    assert_eq!(live_on_opening(&[&block, &block]), (1, true));
    assert_eq!(live_on_opening(&[&block, &block, "Prose."]), (0, false));
}

#[test]
fn a_recent_app_that_may_inject_runs_wherever_the_user_has_scrolled() {
    let mut world = World::with(&[&app("a", ALL), &app("b", ALL)]);
    world.allowed(0, inject("note")).unwrap();
    world.send(Event::Viewport {
        near: Vec::new(),
        far: world.slots(),
    });
    assert!(world.frame(0).is_some() && world.frame(1).is_none());
}

#[test]
fn a_move_asks_again_and_a_deletion_elsewhere_does_not() {
    let mut world = World::with(&["One.", "Two.", &app("a", ALL)]);
    world.allowed(2, inject("note")).unwrap();
    let frame = world.frame(2);
    world.messages().remove(0);
    world.show();
    assert_eq!((world.frame(1), world.injected()), (frame, vec!["note"]));
    world.messages().swap(0, 1);
    world.show();
    world.call(0, inject("note"));
    assert!(world.view(0).request.is_some() && world.injected().is_empty());
}

#[test]
fn text_that_changes_under_its_element_ends_the_session_and_is_drawn_again() {
    let mut world = World::with(&[&app("a", ALL)]);
    let frame = world.frame(0).unwrap();
    world.messages()[0].revision += 100;
    assert!(world.reconcile().contains(&Effect::Redraw { message: 0 }));
    let call = world.call_from(frame, &read("chat", "a").to_string());
    assert_refused(world.endings[&call].clone(), "has changed");
}

#[test]
fn a_block_that_the_host_closed_after_a_stream_error_never_runs() {
    let mut world = World::with(&["…"]);
    let received = "```js\nroot.append(1);\n```\nThen:\n```js\nroot.append(2)";
    let text = format!("{received}\n```");
    let formatting = Formatting {
        received: Some(received.into()),
        ..Formatting::default()
    };
    world.messages()[0].mark = world.engine.format(&text, &formatting, 0).unwrap().mark;
    world.rewrite(0, &text);
    assert_eq!(
        Vec::from_iter(world.frames.values().copied()),
        [world.slot(0)]
    );
    world.rewrite(0, &text.replace("(2)", "(2);"));
    assert_eq!(world.frames.len(), 2, "an edit mends it");
}

#[test]
fn a_token_from_another_page_stands_for_nothing() {
    let mut other = World::set_up(Setup {
        secret: "other".into(),
        ..Setup::default()
    });
    other.say(&app("a", ""), false);
    let mut world = World::with(&[&app("a", ""), "Prose."]);
    world.messages()[1].slots = vec![SlotView {
        id: 999,
        ..other.messages()[0].slots[0].clone()
    }];
    assert_eq!(world.reconcile(), []);
}

#[test]
fn the_app_that_was_starting_when_the_page_froze_waits_for_the_user() {
    let (calm, hanging) = (app("calm", ""), app("hanging", ""));
    let mut frozen = World::with(&[&calm]);
    frozen.frames_start = false;
    frozen.say(&hanging, false);
    let Some(Effect::RecordRunningApps { running, .. }) = frozen
        .effects
        .iter()
        .rfind(|it| matches!(it, Effect::RecordRunningApps { .. }))
    else {
        panic!("nothing is on record");
    };
    let mut world = World::set_up(Setup {
        suspected_apps: running.clone(),
        ..Setup::default()
    });
    world.say(&calm, false);
    world.say(&hanging, false);
    assert!(world.frame(0).is_some() && world.frame(1).is_none());
    assert_eq!(world.view(1).trouble, Some(Trouble::Suspected));
    world.command(1, Command::Restart);
    assert!(world.frame(1).is_some());
}

#[test]
fn an_error_names_its_line_in_the_whole_block() {
    let mut world = World::with(&[&app("a", "")]);
    world.notice(
        0,
        json!({ "kind": "error", "message": "boom", "line": 1 }),
        Input::default(),
    );
    let AppView {
        trouble: Some(Trouble::Error {
            line: Some(line), ..
        }),
        source: Some(source),
        ..
    } = world.view(0)
    else {
        panic!("no error on the card");
    };
    assert_eq!(source.lines().nth(line - 1), Some("root.append(1);"));
}

#[test]
fn a_refusal_is_english_for_the_app_and_has_its_code_when_it_comes_back_as_an_error() {
    let mut world = World::with(&[&app("a", "")]);
    world.call(0, inject("rain"));
    let refusal = world.effects.iter().find_map(|it| match it {
        Effect::Reject { message, .. } => Some(message.clone()),
        _ => None,
    });
    let message = format!("Error: {}!", refusal.unwrap());
    assert!(
        message.contains("does not declare host.inject"),
        "{message}"
    );
    let error = json!({ "kind": "error", "message": message, "line": null });
    world.notice(0, error, Input::default());
    let code = "this app does not declare {}; its author, or Repair, can add that to its manifest";
    assert_eq!(
        json!(world.view(0).trouble)["message"],
        json!({ "code": "{}{}{}", "args": ["Error: ", { "code": code, "args": ["host.inject"] }, "!"] })
    );
}

#[test]
fn an_error_that_an_app_sends_in_parts_is_clipped_as_a_string_is() {
    let mut world = World::with(&[&app("a", "")]);
    let long = json!({ "code": "{}: {}", "args": ["x".repeat(9000), "y".repeat(9000)] });
    let message = json!({ "code": "{} is not available in Ember", "args": [long] });
    let error = json!({ "kind": "error", "message": message, "line": null });
    world.notice(0, error, Input::default());
    let shown = &json!(world.view(0).trouble)["message"];
    assert_eq!(shown["code"], message["code"]);
    assert!(shown.to_string().len() < 2200);
}

#[test]
fn a_choice_to_run_unguarded_is_remembered_until_the_app_freezes_the_page() {
    let looping = "```js\nwhile (more()) dig();\n```";
    let page = |world: &World| {
        world.effects.iter().rev().find_map(|it| {
            if let Effect::Mount { start, .. } = it {
                Some(start.page.clone())
            } else {
                None
            }
        })
    };
    let mut world = World::with(&[looping]);
    let guarded = page(&world);
    world.command(0, Command::RestartUnguarded);
    let unguarded = page(&world);
    assert_ne!(guarded, unguarded);
    let Some(Effect::RecordUnguardedApps { digests }) = world
        .effects
        .iter()
        .find(|it| matches!(it, Effect::RecordUnguardedApps { .. }))
    else {
        panic!("nothing is on record");
    };
    for (suspected_apps, expected) in [(Vec::new(), unguarded), (digests.clone(), guarded)] {
        let mut later = World::set_up(Setup {
            unguarded_apps: digests.clone(),
            suspected_apps,
            ..Setup::default()
        });
        later.say(looping, false);
        later.command(0, Command::Restart);
        assert_eq!(page(&later), expected);
    }
}
