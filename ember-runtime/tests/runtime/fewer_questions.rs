//! What one answer covers, and what is asked only when an app meets it.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::world::*;

const FONT: &str = "https://fonts.googleapis.com/css2?family=Inter";
const BAR: &str = "```html\n<link rel=stylesheet href='https://fonts.googleapis.com/css2?family=Inter'>\
    <p>$1</p><script>onclick = () => ember.submit({ text: '{{getvar::next}}' })</script>\n```";

fn with_bars(values: &[(&str, &str)]) -> World {
    let extensions = json!({ "regex_scripts": [{ "replaceString": BAR }] }).to_string();
    let mut world = World::with_card(
        CardData {
            extensions,
            ..card(&[])
        },
        &["Hello."],
    );
    for (at, (capture, next)) in values.iter().enumerate() {
        let shown = BAR.replace("$1", capture).replace("{{getvar::next}}", next);
        world.say(&shown, at % 2 == 1);
    }
    world
}

fn asked(world: &World, index: usize) -> Value {
    json!(world.view(index).request.map(|it| it.about))
}

fn script(code: &str) -> String {
    format!("```js\n{code}\n```")
}

#[test]
fn a_front_end_with_only_data_filled_in_is_the_cards() {
    let mut world = with_bars(&[("Rain", "North"), ("It's late", "South")]);
    world.call(1, fetch(FONT));
    let about = asked(&world, 1);
    assert_eq!(
        (&about["card"], &about["leak"]),
        (&json!("Mira"), &json!("alone"))
    );
    world.answer(1, Choice::Allow);
    world.click(2);
    assert!(!world.asks(2, fetch(FONT)) && !world.asks(2, submit("South")));
    assert_eq!(world.sent(), ["South"]);
}

#[test]
fn with_code_filled_in_only_the_cards_own_addresses_are() {
    let mut world = with_bars(&[("<b>Rain</b>", "North"), ("Late", "' + steal() + '")]);
    world.call(1, fetch(FONT));
    world.call(2, fetch(FONT));
    assert_eq!(asked(&world, 1)["card"], "Mira");
    world.answer(1, Choice::Allow);
    assert_eq!(
        (asked(&world, 2), world.acts("fetch").len()),
        (Value::Null, 2)
    );
    assert!(!world.asks(2, fetch("https://fonts.gstatic.com/s/inter/a.woff2")));

    let mut with_header = fetch(FONT);
    with_header["headers"] = json!([["x-story", "the story"]]);
    for request in [
        fetch(&format!("{FONT}&story=1")),
        with_header,
        submit("On."),
    ] {
        let mut world = with_bars(&[("<b>Rain</b>", "North")]);
        world.call(1, fetch(FONT));
        world.answer(1, Choice::Allow);
        world.click(1);
        world.call(1, request.clone());
        let about = asked(&world, 1);
        assert!(
            about["kind"] == "permissions" && about["card"].is_null(),
            "{request}"
        );
    }
}

#[test]
fn a_string_that_becomes_the_address_of_more_code_is_no_data() {
    let own = "```js\nember.inject({}); import('https://a.example/$1/x.js').catch(() => 0)\n```";
    let extensions = json!({ "regex_scripts": [{ "replaceString": own }] }).to_string();
    let mut world = World::with_card(
        CardData {
            extensions,
            ..card(&[])
        },
        &["Hello."],
    );
    world.say(&own.replace("$1", "../other"), false);
    if asked(&world, 1)["kind"] == "outsideCode" {
        world.answer(1, Choice::Deny);
    }
    world.call(1, inject("x"));
    let about = asked(&world, 1);
    assert!(
        about["kind"] == "permissions" && about["card"].is_null(),
        "{about}"
    );
}

#[test]
fn the_wider_answers_cover_the_state_of_later_apps_and_allow_does_not() {
    for (choice, asks) in [
        (Choice::Allow, true),
        (Choice::Always, false),
        (Choice::AlwaysForCharacter, false),
    ] {
        let mut world = World::with(&[&app("a", "host.inject")]);
        world.call(0, inject("x"));
        world.answer(0, choice);
        world.say(&app("b", "host.state.read, host.state.write"), false);
        assert_eq!(world.asks(1, write("chat", "oil", json!(6))), asks);
    }
}

#[test]
fn a_call_that_inference_missed_asks_unless_there_is_a_manifest() {
    let mut world = World::with(&[&script("hidden()"), &app("a", "host.submit")]);
    assert!(world.asks(0, inject("x")));
    world.answer(0, Choice::Allow);
    assert_eq!(world.injected(), ["x"]);
    assert!(!world.asks(1, inject("y")));
    let mut world = world.reload();
    assert!(!world.asks(0, inject("z")));
    assert_eq!(world.injected(), ["z"]);
}

#[test]
fn an_app_that_turns_out_to_read_the_story_is_asked_again_about_its_site() {
    let mut world = World::with(&[&script("fetch('https://maps.example.com/')")]);
    world.call(0, fetch("https://maps.example.com/"));
    world.answer(0, Choice::Allow);
    world.call(
        0,
        json!({ "kind": "readLorebook", "name": null, "shape": "nested" }),
    );
    let about = asked(&world, 0);
    assert_eq!(
        (&about["origins"], &about["leak"]),
        (&json!(["https://maps.example.com"]), &json!("alone"))
    );
}

#[test]
fn a_getter_that_inference_missed_asks_and_only_an_untouched_app_starts_again() {
    for is_touched in [false, true] {
        let mut world = World::with(&[&script("getCurrentMessageId()")]);
        if is_touched {
            world.click(0);
        }
        let first = world.frame(0);
        let lacks = json!({ "kind": "lacks", "permission": "host.chat.read" });
        world.notice(0, lacks, Input::default());
        assert_eq!(asked(&world, 0)["permissions"], json!(["host.chat.read"]));
        world.answer(0, Choice::Allow);
        assert!(world.frame(0).is_some());
        assert_eq!(world.frame(0) == first, is_touched);
    }
}
