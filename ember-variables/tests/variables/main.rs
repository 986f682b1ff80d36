//! The crate's tests, in one program so that they link once.

mod answer;
mod card;
mod conformance;
mod later_values;
mod macros;
mod mvu;
mod patch;
mod path;
mod reading;
mod tracker;
mod zod;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Values from so few parts that two of them have much in common.
fn any_value() -> impl Strategy<Value = Value> {
    let words = || prop::sample::select(vec!["a", "b", "-", "=", "+", "items", "order", "7"]);
    let leaf = prop_oneof![
        Just(Value::Null),
        (0..4).prop_map(Value::from),
        words().prop_map(Value::from),
        (63..67_usize).prop_map(|length| Value::from("é".repeat(length))),
    ];
    leaf.prop_recursive(3, 40, 7, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..8).prop_map(Value::from),
            prop::collection::vec((words(), inner), 0..8).prop_map(Value::from_iter),
        ]
    })
}
