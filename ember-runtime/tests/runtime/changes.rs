//! What a turn has changed, and the player's corrections, locks and taking back.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::game::{Game, gains};
use crate::world::*;

pub fn says(commands: &str) -> String {
    format!("So it goes. <UpdateVariable>{commands}</UpdateVariable>")
}

impl Game {
    pub fn report(&mut self, report: Value) {
        self.world.send(Event::Report { report });
        self.settle();
    }

    /// The line of this message, opened.
    pub fn line(&mut self, index: usize) -> Value {
        let key = self.world.messages()[index].sent;
        self.report(json!({ "kind": "changesInView", "messages": [key], "opened": [key], "hasValues": true }));
        let shown = self.world.queries("showTurn").into_iter();
        { shown }.rfind(|it| it["message"] == key).unwrap()["turn"].clone()
    }

    /// Each change in that line, as `who name old>new`.
    pub fn listed(&mut self, index: usize) -> Vec<String> {
        let words = |it: &Value| it.as_str().unwrap_or_default().to_owned();
        let row = |it: &Value| {
            let [by, name, old, new] = [
                "/by",
                "/difference/names/0",
                "/difference/old",
                "/difference/new",
            ]
            .map(|pointer| words(it.pointer(pointer).unwrap()));
            format!("{by} {name} {old}>{new}")
        };
        let line = self.line(index);
        line["details"]["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(row)
            .collect()
    }

    /// The error has the refusal as JSON text.
    fn wish(&mut self, wish: Value) -> Result<(), String> {
        let number = self.world.number();
        self.report(json!({ "kind": "correct", "number": number, "wish": wish }));
        let ended = self.world.queries("correctionEnded").pop().unwrap();
        assert_eq!(ended["number"], number);
        (ended["refusal"].is_null().then_some(())).ok_or(ended["refusal"].to_string())
    }

    pub fn correct(&mut self, path: &str, typed: &str) -> Result<(), String> {
        let path = Vec::from_iter(path.split('/'));
        self.wish(json!({ "kind": "set", "path": path, "json": json!(typed).to_string() }))
    }

    pub fn lock(&mut self, path: &str, is_locked: bool) {
        let path = Vec::from_iter(path.split('/'));
        self.wish(json!({ "kind": "lock", "path": path, "isLocked": is_locked }))
            .unwrap();
    }

    pub fn take_back(&mut self, index: usize, row: usize) -> Result<(), String> {
        let id = self.line(index)["details"]["changes"][row]["id"].clone();
        self.wish(json!({ "kind": "takeBack", "id": id }))
    }
}

#[test]
fn the_line_says_who_changed_what_and_what_was_skipped() {
    let mut game = Game::new();
    game.turn(&says(
        "_.add('gold', -37); _.add('silver', 1); _.set('_secret', 2);",
    ));
    game.buy();
    game.correct("luck", "7").unwrap();
    let expected = [
        "model gold 100>63",
        "script day 2>3",
        "click gold 63>59",
        "click pack >rope",
        "player luck 0>7",
    ];
    assert_eq!(game.listed(2), expected);
    let mut game = game.reload();
    assert_eq!(game.listed(2), expected);
    let line = game.line(2);
    assert_eq!(
        (&line["count"], &line["brief"]),
        (&json!(4), &json!([])),
        "a card may hide its values"
    );
    let skipped = line["details"]["skipped"].to_string();
    assert!(
        skipped.contains("silver") && skipped.contains("hides") && !skipped.contains("secret"),
        "{skipped}"
    );
}

#[test]
fn no_key_of_the_cards_own_is_shown_or_corrected() {
    let mut game = Game::new();
    game.turn(&says(
        "_.set('luck', {\"seen\": 1, \"_fate\": 2, \"$plan\": 3});",
    ));
    game.turn(&says("_.add('luck._fate', 1);"));
    assert_eq!(
        game.listed(2),
        ["model luck 0>seen: 1", "script day 2>3", "script day 3>4"]
    );
    assert_eq!(game.listed(4), ["script day 4>5"]);
    let shown = json!([
        game.world.queries("showTurn"),
        game.world.queries("showValues")
    ])
    .to_string();
    assert!(
        !shown.contains("fate") && !shown.contains("plan"),
        "{shown}"
    );
    assert!(game.correct("luck/_fate", "9").is_err());
}

#[test]
fn a_correction_is_read_as_people_type_it() {
    let mut game = Game::new();
    for (typed, gold) in [
        (" 63 ", json!(63)),
        ("１２", json!(12)),
        ("1,200", json!(1200)),
        ("−2,5", json!(-2.5)),
    ] {
        game.correct("gold", typed).unwrap();
        assert_eq!(game.values()["gold"], gold, "{typed}");
    }
    for typed in ["", "many", "NaN", "1e999"] {
        assert!(
            game.correct("gold", typed)
                .unwrap_err()
                .contains("not a number"),
            "{typed}"
        );
    }
    let text = "</JSONPatch> {{// x}} {{roll:d6}} 1+1 _.add('gold', 1);";
    game.correct("pack/-", text).unwrap();
    assert_eq!(
        (&game.values()["pack"], &game.values()["gold"]),
        (&json!([text]), &json!(-2.5))
    );
}

#[test]
fn a_list_of_two_texts_is_a_list() {
    let mut game = Game::new();
    for item in ["rope", "lamp", "key"] {
        game.correct("pack/-", item).unwrap();
    }
    game.wish(json!({ "kind": "set", "path": ["pack", "0"], "json": null }))
        .unwrap();
    game.correct("pack/1", "map").unwrap();
    assert_eq!(game.values()["pack"], json!(["lamp", "map"]));
    game.take_back(0, 3).unwrap();
    assert_eq!(game.values()["pack"], json!(["rope", "lamp", "map"]));
}

#[test]
fn a_correction_passes_the_schema_and_follows_swipes() {
    let mut game = Game::with(Some(150), |world| world.say("Welcome.", false));
    game.turn(&gains(10));
    let heard = game.heard;
    game.correct("gold", "900").unwrap();
    assert!(game.correct("gold", "-1").unwrap_err().contains("in debt"));
    assert_eq!((game.purse().0, game.heard), (150, heard));
    game.swipe(&gains(20));
    assert_eq!(game.purse().0, 120);
    game.swipe_to(0);
    game.turn(&gains(-5));
    assert_eq!(game.purse().0, 145);
    game.edit(2, "10", "30");
    assert_eq!(game.purse().0, 145, "the player has said what it was");
    game.correct("gold", "70").unwrap();
    assert_eq!(game.reload().purse().0, 70);
}

#[test]
fn a_command_that_an_edit_makes_the_schema_refuse_is_named() {
    let mut game = Game::with(Some(150), |world| world.say("Welcome.", false));
    [-20, -30].into_iter().for_each(|it| game.turn(&gains(it)));
    for (from, to, gold, skipped) in [("20", "90", 10, 1), ("90", "10", 60, 0)] {
        game.edit(2, from, to);
        assert_eq!(game.purse().0, gold);
        assert_eq!(game.line(4)["skipped"], skipped);
    }
}

#[test]
fn a_correction_during_a_reply_is_what_the_reply_changes() {
    for reply in [gains(-5), says("_.set('gold', 95);")] {
        let mut game = Game::new();
        game.send();
        game.begin_reply();
        game.correct("gold", "60").unwrap();
        game.deliver(&reply);
        game.end_generation();
        assert_eq!(game.purse().0, 55, "{reply}");
    }
}

#[test]
fn one_change_is_taken_back_and_the_others_stay() {
    let mut game = Game::new();
    game.turn(&says("_.add('gold', -37); _.set('luck', true);"));
    game.buy();
    game.turn(&says("_.add('gold', 1); _.set('luck', false);"));
    game.take_back(2, 0).unwrap();
    assert_eq!(game.purse(), (97, 1));
    assert!(game.take_back(2, 1).unwrap_err().contains("changed again"));
    game.take_back(2, 4).unwrap();
    assert_eq!(game.purse(), (97, 0));
    assert_eq!(game.line(2)["details"]["changes"][0]["isTakenBack"], true);
    game.swipe(&gains(2));
    assert_eq!(game.purse(), (61, 1));
    assert_eq!(game.line(2)["details"]["changes"][0]["isTakenBack"], false);
}

#[test]
fn a_lock_holds_against_the_model_alone() {
    let mut game = Game::new();
    game.turn(&gains(10));
    game.lock("gold", true);
    game.turn(&says("_.add('gold', 5); _.add('luck', 1);"));
    game.turn(&says(
        "_.set('', {\"gold\": 0, \"day\": 0, \"luck\": 9, \"pack\": []});",
    ));
    game.buy();
    assert_eq!(
        (game.purse(), &game.values()["luck"]),
        ((106, 1), &json!(9))
    );
    assert!(
        game.line(4)["details"]["skipped"]
            .to_string()
            .contains("locked")
    );
    assert_eq!(
        game.world.queries("showUpdateFaults").pop().unwrap()["skipped"],
        json!([])
    );

    let mut game = game.reload();
    game.lock("gold", false);
    game.swipe(&gains(7));
    assert_eq!(
        game.purse().0,
        110,
        "the lock was lifted in the other swipe"
    );
    game.swipe_to(0);
    game.turn(&gains(7));
    assert_eq!(game.purse().0, 113);
}

#[test]
fn an_old_line_is_worked_out_only_when_it_is_in_view_and_stores_nothing() {
    let mut game = Game::new();
    (1..=45).for_each(|it| game.turn(&gains(it)));
    assert!(game.world.queries("showTurn").is_empty());
    assert!(
        game.world.messages()[39]
            .variables
            .as_ref()
            .unwrap()
            .get("stat_data")
            .is_none()
    );
    let mut game = game.reload();
    let (entries, stored) = (game.world.entries(), game.world.acts("storeTable").len());
    assert_eq!(game.listed(40)[0], "model gold 290>310");
    assert_eq!(
        (game.world.entries(), game.world.acts("storeTable").len()),
        (entries, stored)
    );
}

#[test]
fn a_chat_without_variables_has_no_line() {
    let mut world = World::with(&["Hello."]);
    world.await_story();
    assert!(world.queries("offerChanges").is_empty());
}
