//! A running chat gets the values that an author adds to a lorebook.

use ember_variables::mvu::{self, Source};
use serde_json::{Value, json};

use crate::card::{Card, book, message};

const FIRST: &str =
    "gold: 10\nbag: {$meta: {extensible: true}, rope: 1, lamp: {oil: 1}}\nhero: {hp: 3}";
const SECOND: &str = "gold: 99\nluck: 1\nsongs: [$__META_EXTENSIBLE__$]
bag: {$meta: {extensible: true}, rope: 1, lamp: {oil: 1, wick: 1}, map: 1}\nhero: {hp: 9, mp: 2}";

fn played(mut card: Card) -> Value {
    let reply = "_.add('gold', 1); _.remove('bag.rope'); _.remove('bag.lamp');";
    card.play(FIRST, reply).table
}

fn load(table: &mut Value, content: &str) -> Value {
    assert_eq!(mvu::load_books(table, &[book("own", content)]), []);
    table["stat_data"].clone()
}

#[test]
fn new_values_arrive_once_and_what_play_removed_stays_away() {
    for card in [
        Card::default(),
        Card::with_schema("z.object({ gold: z.number() })"),
    ] {
        let mut table = played(card);
        let before = table.clone();
        load(&mut table, FIRST);
        assert_eq!(table, before);

        let expected = json!({
            "gold": 11, "bag": { "map": 1 }, "hero": { "hp": 3, "mp": 2 }, "luck": 1, "songs": [],
        });
        assert_eq!(load(&mut table, SECOND), expected);

        let reply = message(
            "_.remove('bag.map'); _.insert('songs', 'jig');",
            Source::Reply,
        );
        let mut table = Card::default().update(table, reply).table;
        load(&mut table, "gold: 1");
        let state = load(&mut table, SECOND);
        assert_eq!(
            [&state["bag"], &state["songs"]],
            [&json!({}), &json!(["jig"])]
        );
    }
}

#[test]
fn a_table_of_mvus_gets_new_values_at_the_top_and_from_then_on_anywhere() {
    let mut table = played(Card::default());
    table["initialized_lorebooks"] = json!({ "own": [] });
    load(&mut table, "");
    let expected = json!({ "gold": 11, "bag": {}, "hero": { "hp": 3 }, "luck": 1, "songs": [] });
    assert_eq!(load(&mut table, SECOND), expected);
    let state = load(&mut table, &SECOND.replace("mp: 2", "xp: 0"));
    assert_eq!(state["hero"], json!({ "hp": 3, "xp": 0 }));
}

#[test]
fn a_greetings_own_values_are_not_filled_up_from_the_book_that_they_replace() {
    let greeting = "<initvar>hero: {hp: 1}</initvar>";
    let mut table = Card::default().greet(&[book("own", FIRST)], greeting).table;
    let state = load(&mut table, &format!("{FIRST}\nluck: 1"));
    assert_eq!(state, json!({ "hero": { "hp": 1 }, "luck": 1 }));
}
