//! MVU's part of a message's variables: storing it, clearing old ones and rebuilding them.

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

const KEPT_MESSAGES: usize = 20;
const NEEDED_MESSAGES: usize = 10;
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

/// How to get back cleaned tables that a deletion has made recent again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rebuild {
    /// The messages to update in turn, starting from the table of the one before them.
    pub replay: Range<usize>,
    /// Results from this message on are stored, where there is no valid table.
    pub store_from: usize,
}

/// What to rebuild in a chat of `length` messages, given which of them have a valid table.
pub fn to_rebuild(length: usize, has_table: &dyn Fn(usize) -> bool) -> Option<Rebuild> {
    let recent = |count: usize| length.saturating_sub(count + 1).max(1);
    let last_gap = (recent(NEEDED_MESSAGES)..length).rfind(|&it| !has_table(it))?;
    let store_from = recent(KEPT_MESSAGES);
    let first_gap = (store_from..length).find(|&it| !has_table(it))?;
    let base = (0..first_gap).rfind(|&it| has_table(it))?;
    let replay = base + 1..last_gap + 1;
    Some(Rebuild { replay, store_from })
}
