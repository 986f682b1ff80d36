//! `mvu.json` holds inputs with the results that MVU, its zod helper and Tavern Helper gave.

use ember_variables::mvu::{Book, Entry, Event, Source};
use ember_variables::{Path, macros};
use serde_json::{Value, json};

use crate::card::{Card, message};

/// For each case with a `quirk`, and each in which MVU overlooks a command or counts a draft: the
/// `stat_data`, or the `output`, that its author meant.
fn meant() -> Value {
    json!({
        "patch/fence and array on one line": { "lamps": 7 },
        "patch/comment before the array": { "gold": 7 },
        "patch/prose before the array": { "gold": 16 },
        "patch/opening and closing spellings differ": { "steps": 10 },
        "patch/draft inside reasoning counts too": { "gold": 15 },
        "patch/array without the patch tag": { "gold": 0 },
        "patch/keys with spaces and tilde escapes": { "Old Mill": { "open days": 4 }, "in/out": 2 },
        "patch/a word on a number": { "gold": 10 },
        "patch/replace without a value": { "gold": 10, "rope": 2 },
        "patch/replace a list of two strings": { "friends": ["Wren", "Tam", "Odo"] },
        "call/bracketed key with a dot": { "书架": { "卷.一": 4 } },
        "call/escaped apostrophe in single quotes": { "inn": "The Heron's Rest" },
        "call/literal with arithmetic inside": { "purse": { "gold": 12, "tag": "ab" } },
        "call/unquoted date": { "day": "1203-04-05" },
        "call/unquoted time": { "bell": "8:12" },
        "pair/a whole pair set on a numeric pair": { "trust": [15, "from 0 to 100"] },
        "meta/extensible false under a recursive parent": { "城": { "库房": { "米": 1 } } },
        "init/meta in a greeting block": { "bag": { "cup": 1 }, "songs": [] },
        "init/YAML with a syntax error": { "gold": 4, "motto": "rule one: be kind", "rope": 2 },
        "zod/a record as the root": { "苹果": 2 },
        "zod/insert overwrites an underscore key": { "world": { "_age": 1 } },
        "zod/move parses a string again": { "notes": { "b": "12" } },
        "zod/move inside an array overwrites": { "queue": ["Odo", "Wren", "Tam"] },
        "macro/scope word in capitals": "3",
    })
}

/// The `listener` of the case called `name`, translated.
fn listen(name: &str, args: &mut [Value]) {
    let [now, before] = args else {
        panic!("{args:?}")
    };
    let (now, before) = (&mut now["stat_data"], &before["stat_data"]);
    let read = |state: &Value, path| Path::parse(path).get(state).unwrap().as_i64().unwrap();
    match name {
        "call/end listener without zod" => {
            now["falls"] =
                json!(read(now, "falls") + i64::from(read(now, "hp") < read(before, "hp")));
            now["hp"] = json!(read(now, "hp").max(0));
        }
        "zod/listener limits the change of a reply" => {
            let old = read(before, "信任");
            now["信任"] = json!(read(now, "信任").clamp(old - 5, old + 5));
        }
        "zod/listener runs for the greeting and for plain replies" => {
            now["_turn"] = json!(read(now, "_turn") + 1)
        }
        "zod/listener changes are not validated" => {
            if now["hp"] == 10 {
                now["hp"] = json!(99);
            }
        }
        "zod/an invalid listener change blocks later commands" => {
            if read(now, "体力") <= 0 {
                now["状态"] = json!("熟睡");
            }
        }
        "zod/async listener levels up" => {
            let (xp, level) = (read(now, "hero.xp"), read(now, "hero.level"));
            now["hero"] = json!({ "xp": xp % 10, "level": level + xp / 10 });
        }
        _ => panic!("no translation of the listener of {name}"),
    }
}

fn play(case: &Value) -> Value {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let entries = case["entries"].as_array().unwrap().iter();
    let entries = entries
        .map(|it| Entry {
            title: text(&it["comment"]),
            content: text(&it["content"]),
        })
        .collect();
    let mut card = Card {
        schema: case["schema"].as_str(),
        ..Card::default()
    };
    if case["listener"].is_string() {
        card.on(Event::UpdateEnded, |args| {
            listen(&text(&case["name"]), args)
        });
    }
    let book = Book {
        name: "own".into(),
        primary: true,
        entries,
    };
    let mut table = card.greet(&[book], &text(&case["greeting"])).table;
    for reply in case["replies"].as_array().unwrap() {
        table = card
            .update(table, message(&text(reply), Source::Reply))
            .table;
    }
    table["output"] = json!(macros::expand(&text(&case["template"]), &mut |it| it.look_up(&table)));
    table
}

#[test]
fn every_case_gives_what_mvu_gave_or_what_its_author_meant() {
    let mut cases: Vec<Value> = serde_json::from_str(include_str!("mvu.json")).unwrap();
    assert_eq!(cases.len(), 168);
    let mut failures = Vec::new();
    for case in &mut cases {
        let name = case["name"].as_str().unwrap().to_owned();
        if case["quirk"].is_string() || meant().get(&name).is_some() {
            let key = if case["kind"] == "macro" {
                "output"
            } else {
                "stat_data"
            };
            case[key] = meant()[&name].clone();
        }
        let table = play(case);
        for key in ["stat_data", "display_data", "delta_data", "output"] {
            // As text, so that the order of keys counts.
            let (expected, actual) = (case[key].to_string(), table[key].to_string());
            if case.get(key).is_some() && expected != actual {
                failures.push(format!("{name}: {key} is {actual}, not {expected}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
