use ember_runtime::protocol::*;
use ember_runtime::{restored_copy, restored_lorebook};
use serde_json::{Value, json};

use crate::world::*;

const BOTH: &str = "host.lorebook.read, host.lorebook.write";

fn harbour() -> Value {
    json!({ "name": "kept", "entries": {
        "0": { "uid": 0, "comment": "Tide", "content": "{{roll:d6}} feet", "key": ["tide"], "position": 4, "role": 1, "group": "sea" },
        "1": { "uid": 1, "comment": "Gulls", "content": "Loud.", "constant": true, "disable": true },
    } })
}

fn world(permissions: &str) -> World {
    let mut world = World::with(&[&app("a", permissions)]);
    world.host.lorebooks.insert("Harbour".into(), harbour());
    world
}

fn restored(file: &Value) -> Value {
    serde_json::from_str(&restored_lorebook(&file.to_string()).unwrap()).unwrap()
}

fn read_book(name: &str, shape: &str) -> Value {
    json!({ "kind": "readLorebook", "name": name, "shape": shape })
}

fn write_book(shape: &str, entries: Value, replace: bool) -> Value {
    json!({ "kind": "writeLorebook", "name": "Harbour", "shape": shape, "entries": entries, "remove": [], "replace": replace })
}

#[test]
fn a_book_that_is_written_back_as_it_was_read_is_not_saved() {
    let mut world = world(BOTH);
    for (shape, pointer, position) in [
        ("nested", "/0/position/role", "user"),
        ("flat", "/0/position", "at_depth_as_user"),
    ] {
        let entries = world.allowed(0, read_book("Harbour", shape)).unwrap()["entries"].take();
        assert_eq!(entries.pointer(pointer).unwrap(), position);
        assert_eq!(entries[1]["enabled"], false);
        world.allowed(0, write_book(shape, entries, true)).unwrap();
    }
    assert!(world.acts("saveLorebook").is_empty());
}

#[test]
fn a_change_keeps_what_it_does_not_name_and_adds_no_macro() {
    let mut world = world(BOTH);
    let entries = json!([{ "uid": 0, "content": "{{roll:d6}} <% x %>", "position": "at_depth_as_system", "type": "constant" }]);
    world
        .allowed(0, write_book("flat", entries, false))
        .unwrap();
    let mut expected = harbour()["entries"]["0"].take();
    expected["emberOriginal"] = expected.clone();
    (expected["content"], expected["role"]) = (json!("{{roll:d6}} <\u{200B}% x %>"), json!(0));
    (expected["constant"], expected["vectorized"]) = (json!(true), json!(false));
    expected["emberLeft"] = json!({
        "content": expected["content"], "role": 0, "constant": true, "vectorized": false,
    });
    assert_eq!(world.host.lorebooks["Harbour"]["entries"]["0"], expected);
}

#[test]
fn an_entry_that_is_given_whole_is_constant_at_depth_4_unless_it_says_otherwise() {
    let mut world = world(BOTH);
    let entries = json!([{ "uid": 0, "name": "Tide" }, { "name": "Fog", "content": "Thick.", "position": { "depth": 1 } }]);
    let mut request = write_book("nested", entries, true);
    request["whole"] = json!(true);
    world.allowed(0, request).unwrap();
    let stored = |uid: &str| {
        let entry = &world.host.lorebooks["Harbour"]["entries"][uid];
        json!(["content", "constant", "position", "role", "key"].map(|it| &entry[it]))
    };
    assert_eq!(
        [stored("0"), stored("2")],
        [
            json!(["", true, 4, 0, []]),
            json!(["Thick.", true, 4, 0, []])
        ]
    );
    assert_eq!(world.host.lorebooks["Harbour"]["entries"]["2"]["depth"], 1);
}

#[test]
fn restoring_takes_back_what_apps_did_and_nothing_of_the_users() {
    let mut world = world(BOTH);
    for content in ["High.", "Low."] {
        let entries = json!([{ "uid": 0, "content": content }, { "name": "Fog" }]);
        world
            .allowed(0, write_book("nested", entries, true))
            .unwrap();
    }
    let mut file = world.host.lorebooks["Harbour"].clone();
    assert_eq!(restored(&file), harbour());

    file["entries"]["1"] = json!({ "uid": 1, "comment": "The user's" });
    let entries = restored(&file)["entries"].take();
    assert_eq!(
        [0, 1, 2].map(|it| entries[it.to_string()]["comment"].clone()),
        ["Tide", "The user's", "Gulls"]
    );
}

#[test]
fn restoring_keeps_what_the_user_wrote_between_and_after_an_apps_changes() {
    let mut world = world(BOTH);
    let write = |world: &mut World, entries| {
        world
            .allowed(0, write_book("flat", entries, false))
            .unwrap();
    };
    let append = |world: &mut World, uid: &str, words: &str| {
        let entry = &mut world.host.lorebooks.get_mut("Harbour").unwrap()["entries"][uid];
        entry["content"] = json!(format!("{}{words}", entry["content"].as_str().unwrap()));
        entry["content"].as_str().unwrap().to_owned()
    };
    write(
        &mut world,
        json!([
            { "uid": 1, "content": "Loud.\nsecret 1", "keys": ["secret"], "enabled": true },
            { "comment": "Log", "content": "secret 2" },
            { "comment": "secret 3", "content": "secret 4" },
        ]),
    );
    let content = append(&mut world, "1", "\nMine.");
    write(
        &mut world,
        json!([{ "uid": 1, "content": format!("{content} secret 5") }]),
    );
    append(&mut world, "1", "\nMine too.");
    append(&mut world, "2", " My note.");
    let mut file = world.host.lorebooks["Harbour"].clone();
    file["entries"]["1"]["key"] = json!(["secret", "gull"]);
    file["entries"]["1"]["order"] = json!(7);
    file["entries"]["3"]["displayIndex"] = json!(0);
    file["originalData"] = json!({ "entries": [{ "uid": 1, "content": content }] });

    let after = restored(&file);
    let gulls = json!({
        "uid": 1, "comment": "Gulls", "content": "Loud.\nMine.\nMine too.", "constant": true,
        "disable": true, "key": ["gull"], "order": 7,
    });
    assert_eq!(after["entries"]["1"], gulls);
    assert_eq!(after["entries"]["2"]["content"], "My note.");
    assert!(!after.to_string().contains("secret") && !after.to_string().contains("ember"));

    let copy = json!([{ "id": 1, "content": content, "position": "top" }, { "id": 3, "content": "secret 4" }]);
    let clean = restored_copy(&after.to_string(), &copy.to_string()).unwrap();
    let expected = json!([{ "id": 1, "content": gulls["content"], "position": "top" }]);
    assert_eq!(clean, expected.to_string());
    assert_eq!(restored_copy(&after.to_string(), &clean), None);
}

#[test]
fn the_originals_that_an_earlier_version_kept_are_restored() {
    let mut file = harbour();
    file["ember"] = json!({ "version": 1, "removed": [file["entries"]["1"]] });
    file["entries"] = json!({
        "0": { "uid": 0, "content": "High.", "emberOriginal": file["entries"]["0"] },
        "2": { "uid": 2, "content": "Fog.", "emberOriginal": false },
    });
    assert_eq!(restored(&file), harbour());
}

#[test]
fn other_books_and_bad_entries_are_refused_and_nothing_is_saved() {
    let mut world = world(BOTH);
    assert_refused(
        world.allowed(0, read_book("Diary", "nested")),
        "\"Diary\" is not one",
    );
    assert!(world.acts("loadLorebook").is_empty());
    for (entries, reason) in [
        (json!(null), "a list of objects"),
        (
            json!([{ "name": "Fine" }, { "position": { "type": "top" } }]),
            "`position.type` must be one of",
        ),
        (json!(vec![json!({}); 5_001]), "at most 5000 entries"),
    ] {
        assert_refused(
            world.allowed(0, write_book("nested", entries, true)),
            reason,
        );
    }
    assert_eq!(world.host.lorebooks["Harbour"], harbour());
}

#[test]
fn writing_shows_nothing_of_a_book_and_a_failed_save_rejects() {
    let mut world = world("host.lorebook.write");
    let add = || write_book("nested", json!([{ "name": "Fog" }]), false);
    assert_eq!(world.allowed(0, add()), Ok(json!({ "uids": [2] })));
    world.host.failing.push("saveLorebook");
    assert_refused(world.allowed(0, add()), "saveLorebook failed");
}

#[test]
fn writes_that_wait_together_both_last_but_scrolling_makes_none() {
    let mut world = world(BOTH);
    let add = || write_book("nested", json!([{ "name": "Fog" }]), false);
    let calls = [world.call(0, add()), world.call(0, add())];
    world.answer(0, Choice::Allow);
    assert_eq!(
        calls.map(|it| world.endings[&it].clone().unwrap()["uids"][0].clone()),
        [2, 3]
    );
    world.say("Later.", false);
    assert_refused(world.allowed(0, add()), "only after a click");
    assert!(world.clicked(0, add()).is_ok());
}
