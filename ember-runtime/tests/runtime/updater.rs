//! Which messages the updater takes up, and what it makes of them.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::world::*;

const MVU: &str =
    "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';";
const ENDED: &str = "mag_variable_update_ended";

fn gains(gold: i32) -> String {
    format!("Time passes. _.add('gold', {gold});")
}

fn playing(messages: &[&str], events: &[&str]) -> World {
    let mut world = World::with_card(card(&[&format!("{MVU} listen();")]), messages);
    world.answer_review(Choice::Allow);
    let listen = json!({ "kind": "mvuListen", "events": events, "schema": false });
    world.call_from(world.script_frame(0).unwrap(), &listen.to_string());
    world
}

fn is_settled(world: &mut World) -> bool {
    world.await_story();
    world.host.story.settled == world.host.story.awaited
}

fn gold(world: &World) -> Vec<Option<i64>> {
    let messages = world.host.chat.messages.iter();
    messages
        .map(|it| it.variables.as_ref()?["stat_data"]["gold"].as_i64())
        .collect()
}

#[test]
fn tables_that_a_chat_opens_with_are_trusted() {
    let mut world = World::with(&["Hello.", &gains(1), &gains(2)]);
    for message in &mut world.messages()[..2] {
        message.variables = Some(
            json!({ "stat_data": { "gold": 70 }, "schema": {}, "initialized_lorebooks": { "Book": [] } }),
        );
    }
    world.host.cards = vec![card(&[MVU, "eventOn('never', () => {});"])];
    world.open();
    world.answer_review(Choice::Allow);
    // The script never says that it has started.
    world.wait(10_000);
    assert_eq!(gold(&world), [70, 70, 72].map(Some));
}

#[test]
fn a_script_that_only_imports_mvu_turns_the_updater_on_without_a_frame() {
    let mut world = World::with_card(card(&[MVU]), &["Hello.", &gains(1)]);
    world.answer_review(Choice::Allow);
    assert_eq!(gold(&world), [100, 101].map(Some));
    assert!(world.script_frame(0).is_none());
}

#[test]
fn the_prompt_waits_for_a_listener_but_not_for_ever() {
    let mut world = playing(&["Hello."], &[ENDED]);
    let question = world.effects.iter().find_map(|it| match it {
        Effect::Tell {
            event: GuestEvent::MvuQuestion { number, json },
            ..
        } => Some((*number, json.replace("\"gold\":100", "\"gold\":50"))),
        _ => None,
    });
    let (number, json) = question.unwrap();
    let emitted = json!({ "emitted": serde_json::from_str::<Value>(&json).unwrap()["args"] });
    world.call_from(
        world.script_frame(0).unwrap(),
        &json!({ "kind": "mvuAnswer", "number": number, "json": emitted.to_string() }).to_string(),
    );
    world.say(&gains(1), false);
    assert_eq!(
        (gold(&world), is_settled(&mut world)),
        (vec![Some(50), None], false)
    );
    world.wait(10_000);
    assert_eq!(
        (gold(&world), is_settled(&mut world)),
        (vec![Some(50), Some(51)], true)
    );
}

#[test]
fn nothing_is_stored_and_nothing_waits_without_an_allow() {
    let mut world = World::with_card(card(&[MVU]), &["Hello.", &gains(1)]);
    assert!(is_settled(&mut world));
    world.answer_review(Choice::Deny);
    world.wait(60_000);
    assert_eq!(
        (gold(&world), is_settled(&mut world)),
        (vec![None, None], true)
    );
}
