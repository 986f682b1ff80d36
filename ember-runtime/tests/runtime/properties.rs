use std::collections::{BTreeMap, BTreeSet};

use ember_runtime::protocol::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::world::*;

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

fn deeds() -> impl Strategy<Value = Vec<(u8, usize)>> {
    prop::collection::vec((0..22u8, 0..200usize), 1..120)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), cases: 128, failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_app_has_one_frame_and_nothing_outlives_its_message(deeds in deeds()) {
        let mut world = World::with(&[&app("a", ALL)]);
        let mut clicks = 0;
        for (deed, pick) in deeds {
            clicks += usize::from(matches!(deed, 9 | 10));
            act(&mut world, deed, pick, [Choice::Allow, Choice::Always, Choice::Deny][pick % 3]);

            let framed: BTreeSet<_> = world.frames.values().copied().collect();
            prop_assert_eq!(framed, BTreeSet::from_iter(world.slots()));
            for text in world.injected() {
                let spoken = world.messages.iter().any(|it| !it.hidden && text == format!("revision {}", it.revision));
                prop_assert!(spoken, "{} is still in the prompt", text);
            }
            prop_assert!(world.sent().len() <= clicks);
            prop_assert_eq!(world.reconcile(), [], "reconciling twice changed something");
        }
        world.send(Event::ChatClosed);
        prop_assert!(world.frames.is_empty() && world.injected().is_empty());
    }

    #[test]
    fn nothing_reaches_the_host_without_an_allow(deeds in deeds()) {
        let mut world = World::with(&[&app("a", ALL)]);
        for (deed, pick) in deeds {
            act(&mut world, deed, pick, Choice::Deny);
            prop_assert!(world.injected().is_empty());
        }
        let acts = |it: &&Effect| matches!(it, Effect::SendMessage { .. } | Effect::Store { .. } | Effect::Fetch { .. } | Effect::Resolve { .. });
        prop_assert_eq!(world.effects.iter().find(acts), None);
    }
}
