//! Plays any list of deeds and checks what must always hold. The fuzzer uses this too.

use std::collections::{BTreeMap, BTreeSet};

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

pub const KINDS: u8 = 22;

pub fn check_frames_and_prompt(deeds: &[(u8, usize)]) {
    let mut world = World::with(&[&app("a", ALL)]);
    let mut clicks = 0;
    for &(deed, pick) in deeds {
        clicks += usize::from(matches!(deed, 9 | 10));
        act(
            &mut world,
            deed,
            pick,
            [Choice::Allow, Choice::Always, Choice::Deny][pick % 3],
        );

        let framed: BTreeSet<_> = world.frames.values().copied().collect();
        assert_eq!(framed, BTreeSet::from_iter(world.slots()));
        for text in world.injected() {
            let spoken = world
                .messages
                .iter()
                .any(|it| !it.hidden && text == format!("revision {}", it.revision));
            assert!(spoken, "{text} is still in the prompt");
        }
        assert!(world.sent().len() <= clicks);
        assert_eq!(world.reconcile(), [], "reconciling twice changed something");
    }
    world.send(Event::ChatClosed);
    assert!(world.frames.is_empty() && world.injected().is_empty());
}

/// `requests` are whatever text a frame cares to send between the deeds.
pub fn check_nothing_happens_ungranted(deeds: &[(u8, usize)], requests: &[&str]) {
    let mut world = World::with(&[&app("a", ALL)]);
    for (turn, &(deed, pick)) in deeds.iter().enumerate() {
        act(&mut world, deed, pick, Choice::Deny);
        if let Some((request, frame)) = requests.get(turn).zip(world.frames.keys().next().copied())
        {
            let (call, request) = (world.number(), request.to_string());
            world.send(Event::Call {
                frame,
                call,
                request,
                body_bytes: 0,
                input: Input::default(),
                host: IDLE,
            });
        }
        assert!(world.injected().is_empty());
    }
    let acts = |it: &&Effect| {
        matches!(
            it,
            Effect::SendMessage { .. }
                | Effect::Generate { .. }
                | Effect::Store { .. }
                | Effect::Fetch { .. }
        )
    };
    assert_eq!(world.effects.iter().find(acts), None);
}

/// Does one thing that a user, the host or an app might, to the message that `pick` selects.
fn act(world: &mut World, deed: u8, pick: usize, choice: Choice) {
    let index = pick % world.messages.len();
    let text = [app("a", ALL), app("b", ALL), "Prose.".into()][pick % 3].clone();
    let has_app = !world.messages[index].slots.is_empty();
    let running = has_app && world.frame(index).is_some();
    let mine = format!("revision {}", world.messages[index].revision);
    match deed {
        0 => world.say(&text, pick.is_multiple_of(2)),
        1 => world.rewrite(index, &text),
        2 => drop(world.swipe(index, &text)),
        3 if world.messages.len() > 1 => drop(world.messages.remove(index)),
        4 => world.messages.swap(index, index.saturating_sub(1)),
        5 => world.messages[index].hidden ^= true,
        6 => world.draw(index),
        7 => drop(world.open(&format!("chat {}", pick % 2), Value::Null, BTreeMap::new())),
        8 => world.wait(pick as u64 * 100),
        9 | 10 if running => world.click(index),
        11 | 12 if running => drop(world.call(index, inject(&mine))),
        13 if running => drop(world.call(index, submit("north"))),
        14 if running => drop(world.call(index, write("story", "gold", json!(pick)))),
        15 if running => drop(world.call(index, fetch("https://maps.example.com/"))),
        16.. if has_app && world.card(index).ask.is_some() => world.answer(index, choice),
        _ => {}
    }
    world.show();
}
