//! A card's scripts and the stand-in for the page, and what its parts share on `parent`.

use ember_format::Permission;
use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::world::*;

const HIDER: &str = "$('#chat > .mes').not('.last_mes').remove();";
const READER: &str = "$('.mes_text').addClass('old');";

fn allowed(scripts: &[&str], messages: &[&str]) -> World {
    let mut world = World::with_card(card(scripts), messages);
    world.answer_review(Choice::Allow);
    world
}

fn share(name: &str, before: Option<Value>, value: Value) -> Value {
    let before = before.map(|it| it.to_string());
    json!({ "kind": "share", "name": name, "before": before, "json": value.to_string() })
}

#[test]
fn a_script_needs_the_page_and_the_text_only_for_what_it_does() {
    use ember_analysis::PageUse::{Arranges, None, Reads};
    for (source, wanted) in [
        (HIDER, Arranges),
        (
            "$('<b style=\"position:fixed\">').appendTo('body')",
            Arranges,
        ),
        (
            "const d = () => window.parent?.document; d().body.append(x)",
            Arranges,
        ),
        (
            "top.document.getElementById('extensionsMenu').append(x)",
            Arranges,
        ),
        (READER, Reads),
        ("retrieveDisplayedMessage(0).append('x')", Reads),
        ("$('body').off('click').on('click', '.way', go)", Reads),
        (
            "parent.document.addEventListener('click', (e) => e.target.closest('.way'))",
            Reads,
        ),
        (
            "parent.document.querySelector('#send_textarea').value = 'x'",
            None,
        ),
        (
            "getVariables({ type: 'chat' }); $('.message, #chatter')",
            None,
        ),
        ("$('body').append('<p>In the panel</p>')", None),
    ] {
        let analysis = ember_analysis::analyze(ember_format::Runtime::Javascript, source);
        assert_eq!(analysis.page_use, wanted, "{source}");
        assert!(
            !analysis.permissions().contains(&Permission::Page),
            "{source}"
        );
    }
}

#[test]
fn only_a_script_that_may_read_the_chat_has_its_text_in_the_stand_in() {
    let world = allowed(&[HIDER, READER, "console.log(1)"], &["Hello"]);
    let opened = world.acts("openStandIn");
    let reads = Vec::from_iter(opened.iter().map(|it| it["readsText"].clone()));
    assert_eq!(reads, [false, true]);
}

#[test]
fn a_card_that_is_denied_gets_no_stand_in_until_it_is_allowed() {
    let mut world = World::with_card(card(&[HIDER]), &["Hello"]);
    world.answer_review(Choice::Deny);
    assert!(world.acts("openStandIn").is_empty());
    world.send(Event::Command {
        slot: world.card_view().slot,
        command: Command::Review,
        host: world.state,
    });
    world.answer_review(Choice::Allow);
    assert_eq!(world.acts("openStandIn").len(), 1);
}

#[test]
fn nothing_that_runs_or_connects_reaches_a_piece() {
    let mut world = allowed(&[HIDER], &["Hello"]);
    let node = |tag: &str, is_svg: bool, attributes: Value| json!({ "id": 1, "parent": 0, "tag": tag, "isSvg": is_svg, "text": "", "attributes": attributes, "edition": 0, "isMoved": false, "isChanged": false });
    let far = "https://far.example";
    let nodes = [
        node("link", false, json!([["rel", "preconnect"], ["href", far]])),
        node("IFRAME", false, json!([["srcdoc", "x"], ["src", far]])),
        node("script", true, json!([["href", far]])),
        node("meta", false, json!([["http-equiv", "refresh"]])),
        node(
            "a",
            false,
            json!([
                ["href", far],
                ["ping", far],
                ["ONCLICK", "x"],
                ["class", "go"]
            ]),
        ),
        node("a", true, json!([["xlink:href", far]])),
        node(
            "input",
            false,
            json!([["type", "password"], ["autofocus", ""]]),
        ),
    ];
    let piece = json!({ "nodes": nodes, "removed": [], "text": "stays", "version": 0 });
    let wish = json!({ "kind": "piece", "place": "dock", "piece": piece });
    (world.script_calls(0, json!({ "kind": "pageWish", "wish": wish }))).unwrap();
    let shown = &world.acts("showWish")[0]["wish"]["piece"]["nodes"];
    let column =
        |name| Value::from_iter(shown.as_array().unwrap().iter().map(|it| it[name].clone()));
    assert_eq!(
        column("tag"),
        json!(["template", "span", "desc", "template", "a", "g", "input"])
    );
    assert_eq!(
        column("attributes"),
        json!([[], [], [], [], [["class", "go"]], [], []])
    );
}

#[test]
fn an_app_in_a_message_cannot_wish_or_see_what_a_card_shares() {
    let mut world = allowed(&["parent.game = {}; $('#chat')"], &[&bar("host.page")]);
    (world.script_calls(0, share("game", None, json!({ "gold": 1 })))).unwrap();
    let wish = json!({ "kind": "pageWish", "wish": { "kind": "hide", "rows": [1] } });
    let call = world.call(0, wish);
    assert_refused(world.endings[&call].clone(), "only a card's script");
    let is_told = |it: &Effect| {
        matches!(
            it,
            Effect::Tell {
                event: GuestEvent::Shared { .. },
                ..
            }
        )
    };
    assert!(!world.effects.iter().any(is_told));
}

#[test]
fn two_parts_that_change_one_shared_object_both_count() {
    let mut world = allowed(
        &["parent.game = {}; $('#chat')", "parent.game.day++"],
        &["Hello"],
    );
    let first = json!({ "gold": 1, "day": 1 });
    (world.script_calls(0, share("game", None, first.clone()))).unwrap();
    let earned = share("game", Some(first.clone()), json!({ "gold": 2, "day": 1 }));
    world.script_calls(0, earned).unwrap();
    let slept = world.script_calls(
        1,
        share("game", Some(first), json!({ "gold": 1, "day": 2 })),
    );
    assert_eq!(slept.unwrap(), r#"{"gold":2,"day":2}"#);
}
