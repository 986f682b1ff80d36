//! MVU's part of a message's variables: storing it, and clearing old ones.

use std::ops::Range;

use serde_json::{Value, json};

use super::js;

/// The keys that MVU owns. Other keys of a table belong to others.
pub const KEYS: [&str; 5] = [
    "initialized_lorebooks",
    "stat_data",
    "schema",
    "display_data",
    "delta_data",
];

/// An update can start only from a table that has these.
pub const NEEDED_KEYS: [&str; 2] = ["stat_data", "schema"];
/// This many last messages keep their tables.
pub const KEPT_MESSAGES: usize = 20;
/// This many get theirs back when a deletion has made them recent again.
pub const NEEDED_MESSAGES: usize = 10;
const CLEAN_EVERY: usize = 5;
const SNAPSHOT_EVERY: usize = 50;

/// The table before any initial values.
pub fn empty() -> Value {
    json!({
        "display_data": {},
        "initialized_lorebooks": {},
        "stat_data": {},
        "delta_data": {},
        "schema": { "type": "object", "properties": {} },
    })
}

/// Whether an update can start from `table`.
pub fn is_valid(table: &Value) -> bool {
    table["stat_data"].is_object() && table.get("schema").is_some()
}

/// Makes the [`KEYS`] of a message's `variables` those of `table`, and leaves its other keys.
pub fn store(table: &Value, variables: &mut Value) {
    let variables = js::object(variables);
    for key in KEYS {
        match table.get(key) {
            Some(value) => variables.insert(key.into(), value.clone()),
            None => variables.shift_remove(key),
        };
    }
}

/// The messages to [`clean`] after a reply has made the chat `length` messages long.
pub fn due_for_cleaning(length: usize) -> Range<usize> {
    if !length.is_multiple_of(CLEAN_EVERY) {
        return 0..0;
    }
    let end = length.saturating_sub(KEPT_MESSAGES).max(1);
    end.saturating_sub(2 * KEPT_MESSAGES + 3).max(1)..end
}

/// Takes the [`KEYS`] out of one swipe's variables, or marks them as a snapshot that stays.
///
/// Returns whether anything changed.
pub fn clean(message: usize, variables: &mut Value) -> bool {
    let has_table = KEYS.iter().any(|key| variables.get(key).is_some());
    if message == 0 || !has_table || variables["snapshot"] == true {
        return false;
    }
    if message.is_multiple_of(SNAPSHOT_EVERY) {
        variables["snapshot"] = true.into();
    } else {
        store(&Value::Null, variables);
    }
    true
}
