//! A tracker's lines as models write them, and its fields as players change them.

use ember_variables::Patch;
use ember_variables::mvu::tracker::{self, Field};
use ember_variables::mvu::{self, Message, Outcome, Progress, Scripts, Source, table};
use proptest::prelude::*;
use serde_json::{Value, json};

fn fields_from(fields: Value) -> Vec<Field> {
    tracker::checked(serde_json::from_value(fields).unwrap()).unwrap()
}

fn fields() -> Vec<Field> {
    fields_from(json!([
        { "name": "Health", "kind": "meter", "start": 80 },
        { "name": "Gold", "kind": "number", "min": 0, "start": 20 },
        { "name": "Heat", "kind": "number" },
        { "name": "Place", "start": "Inn" },
        { "name": "Time", "kind": "choice", "options": ["morning", "noon", "afternoon", "night"] },
        { "name": "Pack", "kind": "list", "start": ["old rope", "torch"] },
        { "name": "金钱", "kind": "number", "start": 5 },
        { "name": "People", "kind": "people", "start": { "Mira Vane": {} }, "parts": [
            { "name": "Trust", "kind": "meter", "start": 30 },
            { "name": "Mood" },
            { "name": "好感", "kind": "number" },
        ] },
    ]))
}

fn start() -> Value {
    tracker::with_fields(table::empty(), &fields())
}

/// By way of the list of commands, as the record does it.
fn update(table: Value, text: &str) -> Outcome {
    let message = Message {
        text,
        expanded: text,
        source: Source::Other,
    };
    match mvu::start_with(table, message, &mvu::commands_in(text), &Scripts::default()) {
        Progress::Done(outcome) => outcome,
        Progress::Waiting(_) => panic!("there is nobody to ask"),
    }
}

fn block(lines: &str) -> String {
    format!("Prose: it goes on.\n<TrackerUpdate>\n{lines}\n</TrackerUpdate>")
}

fn assert_changes(text: &str, changes: Value, skipped: usize) {
    let (outcome, mut expected) = (update(start(), text), start()["stat_data"].take());
    for (pointer, value) in changes.as_object().unwrap() {
        let path = ember_variables::Path::from_keys(pointer.split('/'));
        path.set(&mut expected, value.clone()).unwrap();
    }
    assert_eq!(outcome.table["stat_data"], expected, "{text}");
    assert_eq!(
        outcome.skipped.len(),
        skipped,
        "{text}: {:?}",
        outcome.skipped
    );
}

#[test]
fn a_line_is_read_however_a_small_model_writes_it() {
    let newcomer = |trust: i32, mood: &str| json!({ "Trust": trust, "Mood": mood, "好感": 0 });
    #[rustfmt::skip]
    let rows = [
        ("Health: -5", json!({ "Health": 75 })),
        ("Health: 5", json!({ "Health": 5 })),
        ("- **health**: −5 (a cut)\r\n2. GOLD = +$1,200", json!({ "Health": 75, "Gold": 1220 })),
        ("Health: 70/100", json!({ "Health": 70 })),
        ("Health: 80 -> 65", json!({ "Health": 65 })),
        ("Health -5", json!({ "Health": 75 })),
        ("Health: +500\nGold: -99", json!({ "Health": 100, "Gold": 0 })),
        ("Health: -5, Gold: +3; Place: Mill, upstairs", json!({ "Health": 75, "Gold": 23, "Place": "Mill, upstairs" })),
        ("Heat: 9\nHeat: =-5", json!({ "Heat": -5 })),
        ("Health: no change\nPlace: Inn (unchanged)\nNothing else happened.", json!({})),
        ("Place: \"Gate 4: the <b>old</b> one\"", json!({ "Place": "Gate 4: the <b>old</b> one" })),
        ("Time: Late afternoon.", json!({ "Time": "afternoon" })),
        ("Pack: +key, -Rope", json!({ "Pack": ["torch", "key"] })),
        ("Pack: +key, map", json!({ "Pack": ["old rope", "torch", "key", "map"] })),
        ("Pack: +a letter from the miller, still sealed", json!({ "Pack": ["old rope", "torch", "a letter from the miller, still sealed"] })),
        ("Changes:\n- Pack: + key, - torch\n- Place:\n  The mill", json!({ "Pack": ["old rope", "key"], "Place": "The mill" })),
        ("Pack: key", json!({ "Pack": ["old rope", "torch", "key"] })),
        ("Pack: torch; key", json!({ "Pack": ["torch", "key"] })),
        ("Pack:\n- torch\n- key\nGold: +1", json!({ "Pack": ["torch", "key"], "Gold": 21 })),
        ("Pack:\n+key\n-torch", json!({ "Pack": ["old rope", "key"] })),
        ("Pack: none", json!({ "Pack": [] })),
        ("金钱：－３", json!({ "金钱": 2 })),
        ("Mira/Trust: +5", json!({ "People/Mira Vane/Trust": 35 })),
        ("People.Mira Vane.trust: +5", json!({ "People/Mira Vane/Trust": 35 })),
        ("Mira's trust: +5\nMood (Mira): glad", json!({ "People/Mira Vane/Trust": 35, "People/Mira Vane/Mood": "glad" })),
        ("People:\n- Mira Vane: Trust 40/100; Mood glad, a little", json!({ "People/Mira Vane/Trust": 40, "People/Mira Vane/Mood": "glad, a little" })),
        ("People:\n  Dr. Oak:\n    Trust: -10\n    Mood: curt", json!({ "People/Dr. Oak": newcomer(20, "curt") })),
        ("People: +Tom, -Mira", json!({ "People": { "Tom": newcomer(30, "") } })),
        ("小雨的好感: +2", json!({ "People/小雨": { "Trust": 30, "Mood": "", "好感": 2 } })),
        ("__proto__/Mood: odd", json!({ "People/proto__": newcomer(30, "odd") })),
        ("```json\n{\"Health\": -5, \"Pack\": [\"+key\"]}\n```", json!({ "Health": 75, "Pack": ["old rope", "torch", "key"] })),
        ("_.add('health', -5);", json!({ "Health": 75 })),
        ("Choices: Run | Hide", json!({})),
    ];
    for (lines, changes) in rows {
        assert_changes(&block(lines), changes, 0);
    }
}

#[test]
fn what_fits_no_field_is_skipped_alone_and_said() {
    for line in [
        "Mana: 5",
        "Health: badly hurt",
        "Time: teatime",
        "Pack: -sword",
        "Tom/Trust: high",
        "Tom/Luck: 1",
        "Goblin/Health: -5",
    ] {
        assert_changes(
            &block(&format!("{line}\nGold: +1")),
            json!({ "Gold": 21 }),
            1,
        );
    }
}

#[test]
fn mvus_commands_pass_the_same_limits() {
    let patch = r#"<UpdateVariable><JSONPatch>[
        {"op":"delta","path":"/Health","value":50}, {"op":"replace","path":"/Heat","value":-4},
        {"op":"insert","path":"/Pack/-","value":"key"}, {"op":"remove","path":"/Pack/0"},
        {"op":"replace","path":"/People/Mira Vane/Trust","value":"55"}, {"op":"remove","path":"/Gold"}
    ]</JSONPatch></UpdateVariable>"#;
    let changes = json!({ "Health": 100, "Heat": -4, "Pack": ["torch", "key"], "People/Mira Vane/Trust": 55 });
    assert_changes(patch, changes, 1);

    let renaming = r#"<JSONPatch>[{"op":"insert","path":"/People/Mira","value":{"Trust":7}},
        {"op":"remove","path":"/People/Mira Vane"}]</JSONPatch>"#;
    let people = json!({ "Mira": { "Trust": 7, "Mood": "", "好感": 0 } });
    assert_changes(renaming, json!({ "People": people }), 0);
}

#[test]
fn a_block_counts_and_is_hidden_however_it_is_wrapped() {
    for (text, gold, skipped) in [
        ("Go. <tracker_update>Gold: +1</Tracker_Update>", 21, 0),
        (
            "Go.\n```xml\n<TrackerUpdate>\nGold: +1\n</TrackerUpdate>\n```",
            21,
            0,
        ),
        ("Go.\n<TrackerUpdate>\nGold: +1\n<TrackerUpdate>", 21, 0),
        ("Go.\n<TrackerUpdate>\nGold: +1\nGold: +1", 21, 1),
    ] {
        assert_changes(text, json!({ "Gold": gold }), skipped);
        assert_eq!(mvu::for_readers(text, Vec::new).trim(), "Go.");
    }
    let drafted = format!("<think>{}</think>{}", block("Gold: +9"), block("Gold: +1"));
    assert_changes(&drafted, json!({ "Gold": 21 }), 0);
    let mention = "I write a <TrackerUpdate> block later.\nGold: 5\n";
    assert_changes(mention, json!({}), 0);
    assert_eq!(mvu::for_readers(mention, Vec::new), mention);
}

#[test]
fn choices_are_read_from_one_line_or_several() {
    for lines in [
        "Choices: Run, fast | \"Hide\"",
        "选项：Run, fast｜Hide",
        "Choices:\n1. Run, fast\n2. Hide",
        "Choice 1: Run, fast\nChoice 2: Hide",
    ] {
        let commands = mvu::commands_in(&block(lines));
        assert_eq!(
            tracker::choices_in(&commands),
            ["Run, fast", "Hide"],
            "{lines}"
        );
    }
}

#[test]
fn fields_change_and_change_back_without_losing_a_value() {
    let played = update(
        start(),
        &block("Gold: 63\nPlace: Mill\nMira/Trust: 44\nMira/Mood: glad"),
    )
    .table;
    let mut other = fields();
    // Two swap their names, one changes its kind, and one goes, as does a part.
    (other[0].name, other[1].name) = ("Gold".into(), "Health".into());
    other[3].kind = tracker::Kind::Number;
    other[7].parts[0].name = "Faith".into();
    other[7].parts.remove(1);
    other.remove(5);
    let changed = tracker::with_fields(played.clone(), &other);
    let expected = json!({
        "Gold": 80, "Health": 63, "Heat": 0, "Place": 0, "Time": "morning", "金钱": 5,
        "People": { "Mira Vane": { "Faith": 44, "好感": 0 } },
    });
    assert_eq!(changed["stat_data"], expected);
    let stopped = tracker::with_fields(changed, &[]);
    assert_eq!(stopped["stat_data"], json!({}));
    assert_eq!(
        tracker::with_fields(stopped, &fields())["stat_data"],
        played["stat_data"]
    );
}

#[test]
fn an_apps_change_passes_the_limits_too() {
    let mut table = start();
    let wanted = json!({ "stat_data": { "Health": 900, "Time": "never", "own": 1 } });
    tracker::apply_change(
        &Patch::between(&json!({ "stat_data": {} }), &wanted),
        &mut table,
    );
    let values = ["Health", "Time", "own"].map(|it| table["stat_data"][it].clone());
    assert_eq!(values, [json!(100), json!("morning"), json!(1)]);
}

#[test]
fn fields_that_cannot_work_are_refused_with_the_cause() {
    for (fields, cause) in [
        (json!([]), "at least one"),
        (json!([{ "name": " " }]), "needs a name"),
        (
            json!([{ "name": "HP" }, { "name": " hp" }]),
            "two fields are named hp",
        ),
        (json!([{ "name": "a/b" }]), "cannot hold /"),
        (json!([{ "name": "__proto__" }]), "cannot start"),
        (
            json!([{ "name": "HP", "kind": "meter", "min": 100 }]),
            "below its highest",
        ),
        (
            json!([{ "name": "HP", "kind": "meter", "start": "full" }]),
            "not a number",
        ),
        (
            json!([{ "name": "Mood", "kind": "choice", "options": ["a", "A"] }]),
            "two options",
        ),
    ] {
        let error = tracker::checked(serde_json::from_value(fields).unwrap()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(20), ..ProptestConfig::default() })]

    #[test]
    fn no_lines_take_a_value_out_of_its_limits(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "Health", "Pack", "People", "Mira", "Trust", "金钱", "好感", "Time", ": ", "：", "\n", "\n- ", "/", ".",
            "+", "-", "999", ", ", "；", "(", ")", "{", "\"", "->", " ", "é", "```", "<TrackerUpdate>",
        ]), 0..30),
    ) {
        let text = block(&pieces.concat());
        let table = update(start(), &text).table;
        let mut checked = table.clone();
        tracker::apply_change(&Patch::default(), &mut checked);
        prop_assert_eq!(checked, table);
        prop_assert!(mvu::for_readers(&text, Vec::new).starts_with("Prose"));
    }
}
