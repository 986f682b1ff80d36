use serde_json::{Value, json};

use crate::world::*;

fn begin(seen: Option<u32>, write: bool) -> Value {
    json!({ "kind": "databaseBegin", "name": "存档/1", "seen": seen, "write": write })
}

fn put(seen: u32, changes: Value) -> Value {
    json!({ "kind": "databaseWrite", "name": "存档/1", "seen": seen, "part": changes.to_string() })
}

fn entries(world: &mut World, seen: Option<u32>) -> Value {
    world.allowed(0, begin(seen, false)).unwrap()["entries"].take()
}

#[test]
fn records_last_through_a_reload_without_a_save() {
    let mut world = World::with(&[&app("a", "")]);
    let first =
        json!({ "kind": "databaseWrite", "name": "存档/1", "seen": null, "part": r#"[["","1"],"# });
    let last =
        json!({ "kind": "databaseWrite", "name": "存档/1", "seen": 0, "part": r#"["k","2"]]"# });
    world.allowed(0, first).unwrap();
    assert_eq!(world.allowed(0, last), Ok(json!(1)));
    assert_eq!(world.host.saves, 0);
    let mut world = world.reload();
    assert_eq!(entries(&mut world, None), json!([["", "1"], ["k", "2"]]));
    let listed = world.allowed(0, json!({ "kind": "databaseList" }));
    assert_eq!(listed, Ok(json!([["存档/1", "1"]])));
}

#[test]
fn a_writer_waits_until_the_one_before_has_ended_or_gone() {
    for goes_away in [false, true] {
        let mut world = World::with(&[&app("a", ""), &app("b", "")]);
        world.allowed(1, begin(None, true)).unwrap();
        let waiting = world.call(0, begin(Some(0), true));
        assert_refused(world.allowed(0, put(0, json!([["k", "0"]]))), "another app");
        world.allowed(1, put(0, json!([["k", "1"]]))).unwrap();
        assert!(!world.endings.contains_key(&waiting));
        match goes_away {
            true => world.delete(1),
            false => drop(world.call(1, json!({ "kind": "databaseEnd", "name": "存档/1" }))),
        }
        let update = json!({ "revision": 1, "whole": false, "entries": [["k", "1"]] });
        assert_eq!(world.endings[&waiting], Ok(update));
    }
}

#[test]
fn a_transaction_that_cannot_last_changes_nothing() {
    let mut world = World::with(&[&app("a", "")]);
    let large = json!("x".repeat(1_900_000)).to_string();
    world.allowed(0, put(0, json!([["a", large]]))).unwrap();
    world.allowed(0, put(1, json!([["b", large]]))).unwrap();
    assert_refused(
        world.allowed(0, put(2, json!([["k", "1"], ["c", large]]))),
        "5 MB",
    );
    assert_refused(world.allowed(0, put(2, json!([["k", "{"]]))), "malformed");
    world
        .allowed(0, put(2, json!([["c", large], ["a", null]])))
        .unwrap();

    world.host.failing.push("journal");
    assert_refused(
        world.allowed(0, put(3, json!([["k", "1"]]))),
        "journal failed",
    );
    assert_eq!(entries(&mut world, Some(4)), json!([["k", null]]));
}
