use ember_variables::Patch;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{any_value, seeded};

fn assert_round_trip(old: &Value, new: &Value) -> usize {
    let stored = serde_json::to_string(&Patch::between(old, new)).unwrap();
    let patch: Patch = serde_json::from_str(&stored).unwrap();
    let mut value = old.clone();
    patch.apply(&mut value);
    let [value, old, new] = [&value, old, new].map(Value::to_string);
    assert_eq!(value, new, "{old} with {stored}");
    assert_eq!(patch.is_empty(), old == new);
    stored.len()
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_patch_gives_exactly_the_new_value(old in any_value(), new in any_value()) {
        assert_round_trip(&old, &new);
    }

    #[test]
    fn lists_of_repeated_items_come_out_exactly(
        old in prop::collection::vec(0..4, 0..24),
        new in prop::collection::vec(0..4, 0..24),
    ) {
        assert_round_trip(&json!(old), &json!(new));
    }

    #[test]
    fn members_that_a_patch_does_not_name_stay(
        old in any_value(), new in any_value(), other in any_value(), junk in any_value(),
    ) {
        let mut value = json!({ "changed": other, "kept": junk });
        let [old, new] = [old, new].map(|it| json!({ "changed": it, "kept": 0 }));
        Patch::between(&old, &new).apply(&mut value);
        serde_json::from_value::<Patch>(json!({ "changed": junk })).unwrap().apply(&mut value);
        prop_assert_eq!(&value["kept"], &junk);
    }
}

#[test]
fn a_small_change_to_a_large_value_costs_tens_of_bytes() {
    let items = |range: std::ops::Range<u32>| range.map(|it| json!({ "id": it, "name": "rope" }));
    let members = || (0..400).map(|it| (format!("field{it}"), json!(it)));
    let one = |key: &str| [(key.to_owned(), json!(-1))];
    let (list, object) = (Value::from_iter(items(0..500)), Value::from_iter(members()));
    let text = json!("word ".repeat(1000));
    for (old, new) in [
        (&object, members().chain(one("field7")).collect()),
        (&object, one("0").into_iter().chain(members()).collect()),
        (&object, members().skip(1).collect()),
        (&list, items(0..501).collect()),
        (&list, items(0..200).chain(items(201..500)).collect()),
        (&list, items(1..501).collect()),
        (&text, json!("word ".repeat(1001))),
    ] {
        let size = assert_round_trip(old, &new);
        assert!(size < 80, "{:?}", Patch::between(old, &new));
    }
}

#[test]
fn a_change_survives_an_edit_of_what_came_before() {
    for row in json!([
        [["a"], ["a", "b"], ["x", "y", "z"], ["x", "y", "z", "b"]],
        [["a", "b"], ["a"], ["x", "a", "b"], ["x", "a"]],
        [["a", "b"], ["a"], ["a", "c"], ["a", "c"]],
        [[0, 0, 0], [0, 1, 0], [0, 2, 5], [0, 1, 5]],
        [[{ "n": 1 }], [{ "n": 2 }], ["x", { "n": 1 }], ["x", { "n": 2 }]],
        [{ "a": { "b": 1, "c": 1 } }, { "a": { "b": 2, "c": 1 } }, {}, { "a": { "b": 2 } }],
        [{ "a": { "b": 1 } }, { "a": {} }, {}, {}],
        [{ "a": "Tom" }, { "a": "Tommy" }, { "a": "Ann" }, { "a": "Tommy" }],
        [[{ "b": 1.0, "1": 2 }], [], [{ "1": 2, "b": 1 }], []],
    ])
    .as_array()
    .unwrap()
    {
        let mut value = row[2].clone();
        Patch::between(&row[0], &row[1]).apply(&mut value);
        assert_eq!(value, row[3], "{row}");
    }
}

#[test]
fn the_stored_form_keeps_its_meaning() {
    let stored = json!(["order", {
        "hp": 7, "gone": ["-"], "log": ["+", "!"], "new": ["=", {}],
        "bag": ["items", 3, ["-", 0, 0xe40c_292c_u32], ["~", 1, 0, { "n": 2 }], ["+", 3, "z"]],
    }, ["new", 0]]);
    let mut value = json!({ "hp": 9, "gone": 1, "log": "hi", "bag": ["a", { "n": 1 }, "c"] });
    serde_json::from_value::<Patch>(stored)
        .unwrap()
        .apply(&mut value);
    let expected = r#"{"new":{},"hp":7,"log":"hi!","bag":[{"n":2},"c","z"]}"#;
    assert_eq!(value.to_string(), expected);
}

#[test]
fn a_patch_of_deep_lists_can_be_read_back() {
    let nested = |leaf| (0..100).fold(json!(leaf), |it, _| json!([it]));
    assert_round_trip(&nested(1), &nested(2));
}

#[test]
fn a_relative_patch_moves_each_number_by_its_own_difference() {
    for (from, to, other, expected) in [
        (json!(110), json!(106), json!(150), json!(146)),
        (json!(0.1), json!(0.3), json!(0.1), json!(0.3)),
        (json!(0.1), json!(0.3), json!(0.8), json!(1)),
        (json!(5), json!(7), json!("many"), json!(7)),
        (
            json!([9, "HP"]),
            json!([7, "HP"]),
            json!([20, "HP"]),
            json!([18, "HP"]),
        ),
    ] {
        let mut value = json!({ "a": other });
        Patch::relative(&json!({ "a": from }), &json!({ "a": to })).apply(&mut value);
        assert_eq!(value["a"], expected, "{from} to {to}");
    }
}
