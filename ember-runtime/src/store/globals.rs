//! Global variables on their way into the host's settings.
//!
//! The host writes its settings whole, so a save for the sake of one variable would erase what
//! another device has set. A change goes into the host's memory, and waits under `global` in the
//! user's file of variables until a tab that has it saves its settings for reasons of its own.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::overlay;
use crate::protocol::Millis;
use crate::text::short_hash;

/// Earlier values by which a change recognises settings that lack it.
const EARLIER: usize = 8;

/// One changed value. It is stored as text, so that no patch mixes two of them.
#[derive(Serialize, Deserialize)]
pub struct Waiting {
    /// As in an overlay.
    path: String,
    json: Option<String>,
    /// Hashes of the values that it replaces, the first and the latest few.
    was: Vec<String>,
    /// The page load that made it, and when.
    pub page: String,
    pub at: Millis,
}

/// By their keys, oldest first.
pub fn waiting(content: &Value) -> Vec<(&str, Waiting)> {
    let stored = content["global"].as_object().into_iter().flatten();
    stored
        .filter_map(|(key, it)| Some((key.as_str(), serde_json::from_str(it.as_str()?).ok()?)))
        .collect()
}

/// The change to the file for a change of the variables. It takes the place of earlier ones to the same values.
pub fn record(content: &Value, before: &Value, after: &Value, page: &str, at: Millis) -> Value {
    let mut earlier = HashMap::<_, Vec<_>>::new();
    for (key, it) in waiting(content) {
        earlier.entry(it.path).or_default().push((key, it.was));
    }
    let (mut members, changed) = (Map::new(), overlay::between(before, after));
    for (path, json) in changed.as_object().into_iter().flatten() {
        let mut was = Vec::new();
        for (key, hashes) in earlier.remove(path).unwrap_or_default() {
            members.insert(key.into(), json!(["-"]));
            was.extend(hashes);
        }
        was.push(hash_at(before, path));
        was.drain(1..was.len().saturating_sub(EARLIER).max(1));
        let change = json!(Waiting {
            path: path.clone(),
            json: json.as_str().map(Into::into),
            was,
            page: page.into(),
            at,
        });
        let change = change.to_string();
        members.insert(short_hash(&[&change]), change.into());
    }
    json!({ "global": members })
}

/// The change to the file once the settings have these.
pub fn forget<'a>(keys: impl Iterator<Item = &'a str>) -> Value {
    json!({ "global": keys.map(|it| (it, json!(["-"]))).collect::<Value>() })
}

/// Makes the changes in the host's table. If that may be newer than they are, a value that somebody
/// has set since stays.
pub fn apply<'a>(
    changes: impl Iterator<Item = &'a Waiting>,
    table: &Value,
    may_be_newer: bool,
) -> Value {
    let mut result = json!(table.as_object().cloned().unwrap_or_default());
    for change in changes {
        let is_replaced = |it| change.was.contains(&hash_at(it, &change.path));
        if (!may_be_newer || is_replaced(table) || is_replaced(&result))
            && let Some(members) = result.as_object_mut()
        {
            overlay::put(members, &change.path, change.json.as_deref());
        }
    }
    result
}

/// All objects count as alike, since their members are changed one by one.
fn hash_at(table: &Value, path: &str) -> String {
    match overlay::value_at(table, path) {
        None => String::new(),
        Some(Value::Object(_)) => "{}".into(),
        Some(value) => short_hash(&[&value.to_string()]),
    }
}
