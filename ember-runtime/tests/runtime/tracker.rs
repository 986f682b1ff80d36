//! A plain chat that the player tracks.

use ember_runtime::protocol::*;
use ember_runtime::tracker::{self, StorySource};
use serde_json::{Value, json};

use crate::game::Game;
use crate::world::*;

fn fields() -> Value {
    json!([
        { "name": "Health", "kind": "meter", "rule": "Falls with wounds" },
        { "name": "Gold", "kind": "number", "start": 100 },
        { "name": "Pack", "kind": "list" },
    ])
}

fn lines(lines: &str) -> String {
    format!("Time passes.\n<TrackerUpdate>\n{lines}\n</TrackerUpdate>")
}

/// A chat of so many messages, in which tracking has just begun.
fn tracked(length: usize) -> Game {
    let mut world = World::with(&[]);
    (0..length).for_each(|it| world.say("So it was.", it % 2 == 1));
    world.host.save();
    let mut game = Game::of(world, None);
    game.save_fields(fields());
    game
}

impl Game {
    fn tell(&mut self, report: Value) {
        self.world.send(Event::Report { report });
        self.settle();
    }

    fn save_fields(&mut self, fields: Value) {
        let setup = json!({ "fields": fields, "choices": true });
        self.tell(json!({ "kind": "saveTracker", "setup": setup, "isKept": false }));
    }

    fn change_fields(&mut self, change: impl FnOnce(&mut Vec<Value>)) {
        let mut fields = self.panel()["setup"]["fields"].take();
        change(fields.as_array_mut().unwrap());
        self.save_fields(fields);
    }

    fn panel(&mut self) -> Value {
        self.settle();
        self.world.queries("showTracker").last().unwrap()["view"].clone()
    }

    /// In the panel, and in the last message's variables.
    #[track_caller]
    fn has(&mut self, values: Value) {
        assert_eq!(self.panel()["values"], values);
        assert_eq!(self.values(), values);
    }

    fn cut_to(&mut self, length: usize) {
        (length..self.length())
            .rev()
            .for_each(|it| self.world.delete(it));
        self.settle();
    }
}

#[test]
fn it_starts_without_a_question_and_follows_swipes_edits_and_deletions() {
    let mut game = tracked(1);
    game.has(json!({ "Health": 100, "Gold": 100, "Pack": [] }));
    let reply = lines("Gold: -37\nPack: +rope\nChoices: Run | {{setvar::a::1}}");
    game.turn(&reply);
    game.has(json!({ "Health": 100, "Gold": 63, "Pack": ["rope"] }));
    assert_eq!(game.last().text, reply, "no tag is added for a status bar");
    assert_eq!(
        game.panel()["choices"][1],
        json!(["Run", "{\u{200b}{setvar::a::1}}"])
    );

    game.swipe(&lines("Health: -10"));
    game.has(json!({ "Health": 90, "Gold": 100, "Pack": [] }));
    assert_eq!(game.panel()["choices"][1], json!([]));
    game.swipe_to(0);
    game.turn(&lines("Gold: +2"));
    game.edit(2, "-37", "-30");
    game.has(json!({ "Health": 100, "Gold": 72, "Pack": ["rope"] }));
    game.cut_to(1);
    game.has(json!({ "Health": 100, "Gold": 100, "Pack": [] }));
}

#[test]
fn a_chat_without_messages_can_be_tracked() {
    let mut game = tracked(0);
    assert_eq!(game.panel()["values"]["Gold"], 100);
    game.turn(&lines("Gold: -1"));
    game.has(json!({ "Health": 100, "Gold": 99, "Pack": [] }));
}

#[test]
fn changed_fields_hold_wherever_the_player_goes() {
    let mut game = tracked(1);
    game.turn(&lines("Gold: -10\nHealth: -1"));
    game.turn(&lines("Gold: -20\nHealth: -2"));
    game.change_fields(|fields| {
        fields[1]["name"] = "金币".into();
        fields[0] = json!({ "name": "Mana", "kind": "number", "start": 7 });
    });
    game.has(json!({ "Mana": 7, "金币": 70, "Pack": [] }));

    game.edit(2, "-10", "-11");
    game.has(json!({ "Mana": 7, "金币": 69, "Pack": [] }));
    game.swipe(&lines("Gold: -1\n金币: -1\nMana: +1"));
    game.has(json!({ "Mana": 8, "金币": 87, "Pack": [] }));
    game.swipe_to(0);
    game.has(json!({ "Mana": 7, "金币": 69, "Pack": [] }));
    game.cut_to(3);
    game.has(json!({ "Mana": 7, "金币": 89, "Pack": [] }));

    game.change_fields(|it| it[0] = json!({ "name": "health", "kind": "meter" }));
    game.has(json!({ "health": 99, "金币": 89, "Pack": [] }));
    game.world.host.save();
    game = Game::of(game.world.reload(), None);
    game.has(json!({ "health": 99, "金币": 89, "Pack": [] }));
    game.cut_to(1);
    game.has(json!({ "health": 100, "金币": 100, "Pack": [] }));
}

#[test]
fn a_rename_reaches_what_another_device_has_played_meanwhile() {
    let mut here = tracked(1);
    here.turn(&lines("Gold: -10"));
    let mut world = World::with(&[]);
    (world.now, world.host.file) = (here.world.now + 7_777, here.world.host.file.clone());
    let mut there = Game::of(world.reload(), None);
    there.turn(&lines("Gold: -5"));

    here.world.host.file = there.world.host.file.clone();
    here.change_fields(|it| it[1]["name"] = "Coins".into());
    let mut here = Game::of(here.world.reload(), None);
    here.has(json!({ "Health": 100, "Coins": 85, "Pack": [] }));
}

#[test]
fn a_lock_holds_through_a_rename_a_swipe_and_filling_in() {
    let mut game = tracked(1);
    game.lock("Gold", true);
    game.turn(&lines("Gold: -10"));
    game.change_fields(|it| it[1]["name"] = "Coins".into());
    game.swipe(&lines("Coins: -10\nHealth: -1"));
    game.tell(json!({ "kind": "fillTracker", "values": { "Coins": 1, "Pack": ["map"] } }));
    game.has(json!({ "Health": 99, "Coins": 100, "Pack": ["map"] }));
    assert_eq!(game.panel()["locks"], json!([["Coins"]]));
}

#[test]
fn a_change_from_before_a_rename_can_be_taken_back() {
    let mut game = tracked(1);
    game.turn(&lines("Gold: +20"));
    game.turn(&lines("Gold: +5"));
    game.change_fields(|it| it[1]["name"] = "Coins".into());
    game.take_back(2, 0).unwrap();
    assert_eq!(game.values()["Coins"], 105);
}

#[test]
fn what_is_filled_in_outlasts_a_swipe_and_going_back() {
    let mut game = tracked(41);
    assert!(game.world.entries().len() < 20, "the past takes no steps");
    assert_eq!(game.panel()["unfilled"], json!(["Health", "Gold", "Pack"]));
    game.tell(json!({ "kind": "fillTracker", "values": { "Gold": 12, "Pack": ["map"] } }));
    game.has(json!({ "Health": 100, "Gold": 12, "Pack": ["map"] }));
    assert_eq!(game.panel()["unfilled"], json!([]));
    game.swipe(&lines("Gold: +1"));
    game.has(json!({ "Health": 100, "Gold": 13, "Pack": ["map"] }));
    game.cut_to(9);
    game.has(json!({ "Health": 100, "Gold": 12, "Pack": ["map"] }));
}

#[test]
fn a_stopped_tracker_leaves_the_prompt_and_goes_on_where_it_was() {
    let mut game = tracked(1);
    game.turn(&lines("Gold: -10"));
    let guide = game.world.host.variables_guide.clone().unwrap();
    assert!(
        guide.contains("- Health (0 to 100): Falls with wounds"),
        "{guide}"
    );
    game.tell(json!({ "kind": "stopTracker" }));
    assert_eq!(game.world.host.variables_guide, None);
    game.turn("Nothing is counted.");
    game.change_fields(|_| ());
    game.has(json!({ "Health": 100, "Gold": 90, "Pack": [] }));
}

#[test]
fn a_model_that_copies_the_example_stores_none_of_its_words() {
    for [text, list, group, part] in [
        ["Place", "Pack", "People", "Mood"],
        ["地点", "背包", "人物", "信任"],
    ] {
        let mut game = tracked(1);
        game.save_fields(json!([
            { "name": text },
            { "name": list, "kind": "list" },
            { "name": group, "kind": "people", "parts": [{ "name": part, "kind": "number" }] },
        ]));
        let guide = game.world.host.variables_guide.clone().unwrap();
        game.turn(&guide[guide.rfind("<TrackerUpdate>").unwrap()..]);
        game.has(json!({ text: "", list: [], group: {} }));
        assert_eq!(game.panel()["choices"][1], json!([]));
    }
}

#[test]
fn it_runs_beside_a_cards_own_variables_and_takes_none_of_them() {
    let mut game = Game::new();
    game.save_fields(json!([{ "name": "Health", "kind": "meter" }]));
    game.turn(&format!("{} _.add('gold', 5);", lines("Health: -3")));
    assert_eq!(
        (game.purse().0, &game.values()["Health"]),
        (105, &json!(97))
    );

    let brief = game.line(2)["brief"].take();
    assert_eq!(brief.as_array().map(Vec::len), Some(1), "{brief}");

    let table = game.last().variables.clone().unwrap();
    let setup = |name| serde_json::from_value(json!({ "fields": [{ "name": name }] })).unwrap();
    assert!(tracker::check(setup("Health"), &table).is_ok());
    assert!(tracker::check(setup("Gold"), &table).is_err());
}

#[test]
fn a_cards_tracker_starts_in_a_new_chat_and_saves_nothing() {
    let card = CardData {
        extensions: json!({ "ember": { "tracker": { "fields": fields() } } }).to_string(),
        ..crate::cards::card(&[])
    };
    for (length, starts) in [(1, true), (3, false)] {
        let mut world = World::with(&[]);
        (0..length).for_each(|it| world.say("So it was.", it % 2 == 1));
        world.change_card(card.clone());
        let mut game = Game::of(world, None);
        game.world.wait(60_000);
        assert_eq!(
            (&game.panel()["isOn"], game.world.host.saves),
            (&json!(starts), 0)
        );
        assert_eq!(game.panel()["setup"]["fields"][1]["name"], "Gold");
    }
}

#[test]
fn a_proposal_is_read_from_a_table_or_a_list_in_either_language() {
    let answer = "Sure!\n| Name | Kind | When |\n|---|---|---|\n| **Air** | Meter (0-10) | Falls |\n\
        2. 警戒 ｜ 选择：绿色、红色 ｜ 随危险变化\n- Fear | each person number | Rises\nAir | text";
    let read = json!(tracker::read_proposal(answer));
    let expected = json!([
        { "name": "Air", "kind": "meter", "rule": "Falls", "min": 0.0, "max": 10.0 },
        { "name": "警戒", "kind": "choice", "rule": "随危险变化", "options": ["绿色", "红色"] },
        { "name": "People", "kind": "people", "parts": [{ "name": "Fear", "kind": "number", "rule": "Rises" }] },
    ]);
    assert_eq!(read, expected);
    assert_eq!(tracker::read_proposal("I cannot help with that."), []);
}

#[test]
fn a_long_story_is_read_in_parts_that_hand_on_their_values() {
    let said = |it| ("Ann".into(), format!("{it} {}", "word ".repeat(200)));
    let source = StorySource {
        user: "Ann".into(),
        about: String::new(),
        messages: (0..30).map(said).collect(),
        tokens: 4_000,
    };
    let parts = tracker::story_parts(&source);
    assert_eq!(parts.join("\n\n").matches("Ann: ").count(), 30);
    assert!(parts[0].starts_with("Ann: 0 ") && parts.iter().all(|it| it.len() < 10_100));

    let setup = serde_json::from_value(json!({ "fields": fields() })).unwrap();
    let fields = tracker::check(setup, &Value::Null).unwrap().fields;
    let first = tracker::read_fill(&fields, None, "Gold: -4\nPack: map, key").unwrap();
    assert!(
        tracker::fill_prompt(&fields, Some(&first), &parts[1], "Ann").contains("Pack: map; key")
    );
    let second = tracker::read_fill(&fields, Some(&first), &lines("Health: 9\nPack: key"));
    assert_eq!(
        second,
        Some(json!({ "Gold": -4, "Pack": ["key"], "Health": 9 }))
    );
    for answer in ["Sorry: no.", "<TrackerUpdate>\nGold: 1\n"] {
        assert_eq!(tracker::read_fill(&fields, None, answer), None);
    }
}
