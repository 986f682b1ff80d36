//! An answer for a card holds for that card, and for what its request said.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::world::*;

const CONTACTS: &str = "fetch('https://maps.example.com/a')";
const READS: &str = "getChatMessages(getCurrentMessageId())";
const SITE: &str = "https://maps.example.com";

fn imported(created: Millis, scripts: &[&str]) -> CardData {
    CardData {
        created,
        ..card(scripts)
    }
}

fn naming(lorebook: &str) -> CardData {
    CardData {
        lorebook: Some(lorebook.into()),
        other_lorebooks: vec!["Chat Book".into()],
        ..card(&["getWorldbook('x')"])
    }
}

fn allowed(card: CardData) -> World {
    let mut world = World::with_card(card, &["Hello."]);
    world.answer_review(Choice::Allow);
    assert_eq!(world.review(), None);
    world
}

fn asked(world: &World) -> Value {
    json!(world.review().map(|it| it.about))
}

/// As an Ember would have stored them that kept no card, no lorebooks and no word on the story.
fn with_earlier_answers(mut world: World) -> World {
    let mut file: Value = serde_json::from_str(world.host.answers.as_ref().unwrap()).unwrap();
    for list in ["decisions", "rules"] {
        for row in file[list].as_array_mut().unwrap() {
            let later = ["card", "lorebooks", "withoutStory", "isBeyondRules"];
            (row.as_object_mut().unwrap()).retain(|key, _| !later.contains(&key.as_str()));
        }
    }
    world.host.answers = Some(file.to_string());
    world.reload()
}

#[test]
fn a_site_is_asked_about_again_when_the_card_could_newly_send_the_story_there() {
    let both = format!("{READS}; {CONTACTS}");
    for next in [vec![both.as_str()], vec![CONTACTS, READS]] {
        for is_earlier in [false, true] {
            let mut world = allowed(card(&[CONTACTS]));
            if is_earlier {
                world = with_earlier_answers(world);
                world.change_card(card(&[CONTACTS]));
                assert_eq!(world.review(), None);
            }
            world.change_card(card(&next));
            let about = asked(&world);
            assert_eq!(
                (&about["origins"], &about["leak"]),
                (&json!([SITE]), &json!("alone"))
            );
            world.answer_review(Choice::Deny);
            if let Some(frame) = world.script_frame(0) {
                world.call_from(frame, &fetch(SITE).to_string());
            }
            assert!(world.acts("fetch").is_empty());
        }
    }
}

#[test]
fn so_is_a_site_that_came_up_as_the_card_ran() {
    let mut world = allowed(card(&["fetch(address)"]));
    let call = |world: &mut World| {
        let frame = world.script_frame(0).unwrap();
        world.call_from(frame, &fetch(SITE).to_string());
        let slot = world.card_view().scripts[0];
        let BlockView::App { app } = &world.views[&slot] else {
            panic!("not an app")
        };
        let (choice, host) = (Choice::Allow, world.state);
        let answer = app.request.as_ref().map(|it| Event::Answer {
            slot,
            request: it.number,
            choice,
            host,
        });
        answer.map(|it| world.send(it)).is_some()
    };
    assert_eq!([call(&mut world), call(&mut world)], [true, false]);
    world.change_card(card(&["fetch(address)", READS]));
    if world.review().is_some() {
        world.answer_review(Choice::Allow);
    }
    assert_eq!([call(&mut world), call(&mut world)], [true, false]);
}

#[test]
fn a_card_that_was_known_to_read_the_story_keeps_its_site() {
    let mut world = with_earlier_answers(allowed(card(&[CONTACTS, READS])));
    for change in ["", "; draw()"] {
        world.change_card(card(&[CONTACTS, &format!("{READS}{change}")]));
        assert_eq!(world.review(), None);
    }
}

#[test]
fn another_card_under_the_same_file_name_inherits_nothing() {
    for is_earlier in [false, true] {
        let mut world = allowed(imported(10, &["ember.inject({})"]));
        world.say(&app("a", ALL), false);
        world.call(1, inject("x"));
        world.answer(1, Choice::AlwaysForCharacter);
        let mut world = world.reload();
        assert!(world.review().is_none() && !world.asks(1, inject("x")));
        if is_earlier {
            // The page starts once with this Ember, in another character's chat.
            let own = std::mem::replace(&mut world.opened.address, address("ash.png", "Main"));
            world.host.cards.clear();
            world = with_earlier_answers(world);
            let (avatar, created) = ("mira.png".into(), 10);
            let characters = vec![CharacterData {
                avatar,
                created,
                lorebook: None,
            }];
            world.send(Event::Characters { characters });
            world = world.reload();
            world.opened.address = own;
        }
        world.change_card(imported(20, &["ember.inject({})"]));
        assert!(world.review().is_some() && world.asks(1, inject("x")));
        assert_eq!(world.engine.decisions().records().answers, []);
    }
}

#[test]
fn a_card_that_the_user_replaces_with_its_next_version_keeps_its_answers() {
    let mut world = allowed(imported(10, &["ember.inject({})"]));
    let next = imported(20, &["ember.inject({ content: 'v2' })"]);
    world.change_card(CardData {
        replaces: Some(10),
        ..next.clone()
    });
    assert_eq!(world.review(), None);
    let mut world = world.reload();
    world.change_card(next);
    assert_eq!(world.review(), None);
}

#[test]
fn a_tab_that_still_has_the_old_card_leaves_the_new_ones_answers() {
    let mut world = allowed(imported(20, &["ember.inject({})"]));
    world.change_card(imported(10, &["ember.inject({})"]));
    assert!(world.review().is_some());
    world.change_card(imported(20, &["ember.inject({})"]));
    assert_eq!(world.review(), None);
}

#[test]
fn a_request_names_the_lorebooks_and_its_answer_holds_for_no_other() {
    for is_earlier in [false, true] {
        let mut world = World::with_card(naming("Harbour"), &["Hello."]);
        assert_eq!(asked(&world)["lorebooks"], json!(["Harbour", "Chat Book"]));
        world.answer_review(Choice::Allow);
        if is_earlier {
            world = with_earlier_answers(world);
        }
        world.change_card(naming("Harbour"));
        assert_eq!(world.review(), None);
        world.change_card(naming("My diary"));
        assert_eq!(asked(&world)["lorebooks"], json!(["My diary", "Chat Book"]));
    }
}

#[test]
fn nor_does_an_answer_or_a_rule_for_an_app_in_a_message() {
    let read = json!({ "kind": "readLorebook", "name": null, "shape": "nested" });
    for choice in [Choice::Allow, Choice::Always, Choice::AlwaysForCharacter] {
        let mut world = allowed(naming("Harbour"));
        world.say(&app("a", "host.lorebook.read"), false);
        world.call(1, read.clone());
        world.answer(1, choice);
        assert!(!world.asks(1, read.clone()));
        world.change_card(naming("My diary"));
        assert!(world.asks(1, read.clone()), "{choice:?}");
    }
}

#[test]
fn another_card_under_the_same_file_name_is_not_left_to_tavern_helper() {
    let settings = json!({ "version": 1, "options": { "leftToHelper": ["mira.png"] } });
    let mut world = World::set_up(Setup {
        settings,
        ..Setup::default()
    });
    let is_left = [0, 20].map(|speaker_created| {
        let speaker = Some("mira.png".into());
        let message = Formatting {
            speaker,
            speaker_created,
            ..Formatting::default()
        };
        let text = "```html\n<body><script>a()</script></body>\n```";
        world
            .engine
            .format(text, &message, 0)
            .unwrap()
            .left_to_helper
    });
    assert_eq!(is_left, [true, false]);
    world.change_card(imported(20, &[]));
    assert!(world.engine.settings().options.left_to_helper.is_empty());
}
