//! Plays any list of moves, and checks that frames and prompt text follow the page.

use std::collections::BTreeSet;

use ember_runtime::descriptors;
use ember_runtime::protocol::*;
use serde_json::json;

use crate::requests::{example, greedy};
use crate::world::*;

pub const KINDS: u8 = 26;

pub fn check_frames_and_prompt(moves: &[(u8, usize)]) {
    let mut world = World::with(&[&greedy("a")]);
    let mut clicks = 0;
    for &(kind, pick) in moves {
        clicks += usize::from(matches!(kind, 9 | 10));
        play(
            &mut world,
            kind,
            pick,
            [Choice::Allow, Choice::Always, Choice::Deny][pick % 3],
        );

        let framed: BTreeSet<_> = world.frames.values().copied().collect();
        assert_eq!(framed, BTreeSet::from_iter(world.slots()));
        for text in world
            .injected()
            .into_iter()
            .filter(|it| it.starts_with("revision"))
        {
            // A greeting that is picked gets a thousand more.
            let is_from =
                |it: &Message| !it.hidden && text == format!("revision {}", it.revision % 1_000);
            assert!(
                world.host.chat.messages.iter().any(is_from),
                "{text} is still in the prompt"
            );
        }
        assert!(world.sent().len() <= clicks);
        world.reconcile();
        assert_eq!(world.reconcile(), [], "reconciling twice changed something");
    }
    world.send(Event::ChatClosed);
    assert!(world.frames.is_empty() && world.injected().is_empty());
}

/// Does one thing that a user, the host or an app might, to the message that `pick` selects.
fn play(world: &mut World, kind: u8, pick: usize, choice: Choice) {
    let index = pick % world.messages().len();
    let text = [greedy("a"), greedy("b"), "Prose.".into()][pick % 3].clone();
    let has_app = !world.messages()[index].slots.is_empty();
    let running = has_app && world.frame(index).is_some();
    let mine = format!("revision {}", world.messages()[index].revision % 1_000);
    let calls = descriptors();
    match kind {
        0 => world.say(&text, pick.is_multiple_of(2)),
        1 => world.rewrite(index, &text),
        2 => drop(world.swipe(index, &text)),
        3 if world.messages().len() > 1 => world.delete(index),
        4 => world.messages().swap(index, index.saturating_sub(1)),
        5 => world.messages()[index].hidden ^= true,
        6 => world.draw(index),
        7 => {
            world.opened.address = address("mira.png", &format!("chat {}", pick % 2));
            world.open();
        }
        8 => world.wait(pick as u64 * 100),
        9 | 10 if running => world.click(index),
        11 | 12 if running => drop(world.call(index, inject(&mine))),
        13 if running => drop(world.call(index, write("story", "gold", json!(pick)))),
        14..20 if running => drop(world.call(
            index,
            example(calls[(pick / 7 + kind as usize) % calls.len()]),
        )),
        20.. if has_app && world.view(index).request.is_some() => world.answer(index, choice),
        _ => {}
    }
    // The extension draws a message again when it is told to.
    let stale = |it: &Effect| {
        if let Effect::Redraw { message } = it {
            Some(*message)
        } else {
            None
        }
    };
    for message in Vec::from_iter(world.reconcile().iter().filter_map(stale)) {
        world.draw(message);
    }
    world.show();
}
