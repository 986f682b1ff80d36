//! The way back that one entry carries: what it was, and what apps have left of it.

use serde_json::{Map, Value, json};

use crate::store::way_back::text::take_back;

/// The entry as it was, or `false` for one that an app made.
const ORIGINAL: &str = "emberOriginal";
/// The fields that differ from the original, as the last app left them. Earlier versions had none.
const LEFT: &str = "emberLeft";
/// The user who changes one of these in an entry that an app made has made it their own.
const WRITTEN: [&str; 4] = ["content", "comment", "key", "keysecondary"];

pub fn is_changed(entry: &Value) -> bool {
    !entry[ORIGINAL].is_null()
}

/// The entry's own fields.
pub fn fields(entry: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let all = entry.as_object().into_iter().flatten();
    all.filter(|it| it.0 != ORIGINAL && it.0 != LEFT)
}

/// `after` with its way back. An entry that is its original again needs none.
pub fn remembering(before: Option<&Value>, after: &Value) -> Value {
    let mut entry = bare(after);
    let original = before.and_then(restored);
    if original.as_ref() != Some(&entry) {
        let differs = |(name, value): &(&String, &Value)| match &original {
            Some(original) => original[name.as_str()] != **value,
            None => WRITTEN.contains(&name.as_str()),
        };
        entry[LEFT] = (fields(after).filter(differs).map(|it| (it.0, it.1.clone()))).collect();
        entry[ORIGINAL] = original.unwrap_or(json!(false));
    }
    entry
}

/// The entry without what apps have done, and with all that the user has. `None` if nothing is left.
pub fn restored(entry: &Value) -> Option<Value> {
    let mut now = bare(entry);
    match (&entry[ORIGINAL], entry[LEFT].as_object()) {
        (Value::Object(was), Some(left)) => restore_fields(was, left, &mut now),
        (original @ Value::Object(_), None) => return Some(bare(original)),
        (Value::Bool(false), left) => {
            let left = left.filter(|it| it.iter().any(|(name, value)| now[name] != *value))?;
            let [left, content] = [left.get("content"), now.get("content")].map(text);
            now["content"] = take_back("", left, content).text.trim().into();
        }
        _ => {}
    }
    Some(now)
}

fn restore_fields(was: &Map<String, Value>, left: &Map<String, Value>, now: &mut Value) {
    let Some(now) = now.as_object_mut() else {
        return;
    };
    for (name, left) in left {
        let was = was.get(name);
        let restored = match (left, now.get(name)) {
            (_, present) if present == Some(left) => was.cloned(),
            (Value::String(left), Some(Value::String(present)))
                if WRITTEN.contains(&name.as_str()) =>
            {
                Some(take_back(text(was), left, present).text.into())
            }
            (Value::Array(left), Some(Value::Array(present))) => {
                let was = was.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
                let stays = |it: &&Value| present.contains(it) || !left.contains(it);
                let own = present
                    .iter()
                    .filter(|it| !left.contains(it) && !was.contains(it));
                Some(was.iter().filter(stays).chain(own).cloned().collect())
            }
            (_, present) => present.cloned(),
        };
        match restored {
            Some(value) => now.insert(name.clone(), value),
            None => now.shift_remove(name),
        };
    }
}

fn bare(entry: &Value) -> Value {
    fields(entry).map(|it| (it.0, it.1.clone())).collect()
}

fn text(value: Option<&Value>) -> &str {
    value.and_then(Value::as_str).unwrap_or_default()
}
