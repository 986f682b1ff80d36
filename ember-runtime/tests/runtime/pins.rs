//! Apps that the player has pinned to the panel.

use ember_runtime::protocol::*;
use serde_json::json;

use crate::world::*;

fn status(hp: u32) -> String {
    format!(
        "```html\n<style>p {{ margin: 0; color: red; font: 1em serif }}</style>\n<p>HP <b id='hp'>{hp}</b></p><p>Gold <i>3</i></p>\n<script>hp.title = 'Health';</script>\n```"
    )
}

fn pinned(world: &World) -> Vec<usize> {
    let all = 0..world.host.chat.messages.len();
    all.filter(|it| world.view(*it).pinned).collect()
}

#[test]
fn a_pin_follows_the_newest_message_that_has_its_app() {
    let mut world = World::with(&[&status(9), &app("music", "")]);
    world.command(0, Command::TogglePin);
    world.command(1, Command::TogglePin);
    assert_eq!(pinned(&world), [0, 1]);
    let music = world.frame(1).unwrap();

    world.say(&status(4), false);
    world.say("```html\n<h1>Map</h1><script>draw()</script>\n```", false);
    world.send(Event::Viewport {
        near: Vec::new(),
        far: world.slots(),
    });
    assert_eq!(pinned(&world), [1, 2]);
    assert_eq!([0, 1].map(|it| world.frame(it)), [None, Some(music)]);

    world.delete(2);
    assert_eq!(pinned(&world), [0, 1]);
    world.command(1, Command::TogglePin);
    assert_eq!(pinned(&world), [0]);
}

#[test]
fn a_pin_outlasts_a_reload_and_holds_only_for_its_character() {
    let mut world = World::with(&[&status(9)]);
    world.command(0, Command::TogglePin);
    let options = world.engine.settings().options;
    let mut world = world.reload_with(json!({ "version": 1, "options": options }));
    assert_eq!(pinned(&world), [0]);
    world.opened.address = address("oren.png", "Main");
    world.open();
    assert!(pinned(&world).is_empty());
}
