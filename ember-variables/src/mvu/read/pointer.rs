//! The paths of a JSON Patch, such as `/bag/St. Anne medal`.
//!
//! MVU turns each slash into a dot, so models have learnt that `/hero.hp` and `/party[0]/hp` work
//! too. Only the variables can tell which of the two a dot means.

use serde_json::Value;

use crate::Path;
use crate::path::child;

/// Keys that models put before a path. They are not in the variables.
pub const PREFIXES: [&str; 2] = ["stat_data", "status_current_variables"];

/// The place in `state` that `pointer` means.
pub fn resolve(pointer: &str, state: &Value) -> Path {
    let (mut keys, mut place) = (Vec::new(), state);
    for segment in segments(pointer) {
        for key in keys_of(segment, place, keys.is_empty()) {
            let is_prefix = keys.is_empty() && PREFIXES.contains(&key.as_str());
            place = child(place, &key).unwrap_or(if is_prefix { place } else { &Value::Null });
            keys.push(key);
        }
    }
    Path::from_keys(keys)
}

/// What listeners are shown, before the variables at that command are known.
pub(super) fn dotted(pointer: &str) -> Path {
    let keys = segments(pointer).flat_map(|it| parts(it).unwrap_or_else(|| vec![unescaped(it)]));
    Path::from_keys(keys)
}

/// The last key of an insertion's pointer, as a call would have it.
pub fn key_as_argument(key: &str) -> String {
    match crate::path::index(key) {
        Some(_) if key.len() < 16 => key.into(),
        _ => format!("'{}'", key.replace('\\', "\\\\").replace('\'', "\\'")),
    }
}

fn segments(pointer: &str) -> impl Iterator<Item = &str> {
    let pointer = pointer.trim();
    let pointer = pointer.strip_prefix('/').unwrap_or(pointer);
    pointer.split('/').filter(move |_| !pointer.is_empty())
}

fn keys_of(segment: &str, place: &Value, is_first: bool) -> Vec<String> {
    let key = unescaped(segment);
    let unquoted = segment.trim_matches(['"', '\'', '`', ' ']);
    let spellings = [&key, segment, unquoted];
    if let Some(existing) = spellings.iter().find(|it| child(place, it).is_some()) {
        return vec![(*existing).into()];
    }
    let leads_somewhere = |parts: &Vec<String>| match child(place, &parts[0]) {
        Some(first) => parts.len() == 1 || first.is_object() || first.is_array() || first.is_null(),
        None => is_first && PREFIXES.contains(&parts[0].as_str()),
    };
    parts(segment).filter(leads_somewhere).unwrap_or(vec![key])
}

/// The keys of a segment that can be read as a Lodash path. A dot before a blank is punctuation.
fn parts(segment: &str) -> Option<Vec<String>> {
    let path = Path::parse(segment);
    let is_key = |it: &String| !it.is_empty() && !it.starts_with(' ');
    let keys = path.keys();
    (!keys.is_empty() && keys.iter().all(is_key))
        .then(|| keys.iter().map(|it| unescaped(it)).collect())
}

/// A `~` before anything but 0 or 1 shows that its writer escaped nothing, as in `5~10 or 2~3`.
fn unescaped(segment: &str) -> String {
    let mut escapes = segment.split('~').skip(1);
    match escapes.all(|it| it.starts_with(['0', '1'])) {
        true => segment.replace("~1", "/").replace("~0", "~"),
        false => segment.into(),
    }
}
