//! What play has made of a table that somebody else keeps, in a form that lies over any version of it.
//!
//! An overlay is an object. Each key is the JSON of the path to one changed value, and holds that
//! value's JSON text, or null if it was removed. So two devices' overlays join value by value, and
//! what play has not touched follows the author's next version of a card.

use serde_json::{Map, Value, json};

use crate::text::parse_json;

/// Deeper objects count as one value.
const DEPTH: usize = 8;

/// The overlay that makes `played` of `base`.
pub fn between(base: &Value, played: &Value) -> Value {
    let mut overlay = Map::new();
    if let Some(played) = played.as_object() {
        add_differences(base.as_object(), played, &mut Vec::new(), &mut overlay);
    }
    overlay.into()
}

/// The table as play has left it.
pub fn lay(overlay: &Value, base: &Value) -> Value {
    let mut table = base.as_object().cloned().unwrap_or_default();
    for (path, value) in overlay.as_object().into_iter().flatten() {
        put(&mut table, path, value.as_str());
    }
    table.into()
}

/// The same for JSON text.
///
/// ```
/// let played = ember_runtime::overlaid(r#"{"[\"wins\"]":"5"}"#, r#"{"wins":0,"rank":1}"#);
/// assert_eq!(played, r#"{"wins":5,"rank":1}"#);
/// ```
pub fn overlaid(overlay: &str, base: &str) -> String {
    let [overlay, base] = [overlay, base].map(|it| parse_json(it).unwrap_or_default());
    lay(&overlay, &base).to_string()
}

/// The value that one key of an overlay names.
pub fn value_at<'a>(table: &'a Value, path: &str) -> Option<&'a Value> {
    (keys_of(path).iter()).try_fold(table, |it, key| it.as_object()?.get(key))
}

/// Lays one member of an overlay over the table.
pub fn put(table: &mut Map<String, Value>, path: &str, json: Option<&str>) -> Option<()> {
    let mut keys = keys_of(path);
    let (last, mut holder) = (keys.pop()?, table);
    for key in keys {
        if !holder.get(&key).is_some_and(Value::is_object) {
            json?;
            holder.insert(key.clone(), json!({}));
        }
        holder = holder.get_mut(&key)?.as_object_mut()?;
    }
    match json {
        // It says only that there is an object, which another device may have filled.
        Some("{}") if holder.get(&last).is_some_and(Value::is_object) => None,
        Some(json) => holder.insert(last, parse_json(json).ok()?),
        None => holder.shift_remove(&last),
    };
    Some(())
}

fn keys_of(path: &str) -> Vec<String> {
    serde_json::from_str(path).unwrap_or_default()
}

fn add_differences<'a>(
    base: Option<&'a Map<String, Value>>,
    played: &'a Map<String, Value>,
    path: &mut Vec<&'a str>,
    overlay: &mut Map<String, Value>,
) {
    let removed = base.into_iter().flat_map(Map::keys);
    for key in removed
        .filter(|it| !played.contains_key(*it))
        .chain(played.keys())
    {
        let (old, new) = (base.and_then(|it| it.get(key)), played.get(key));
        path.push(key);
        match (old.and_then(Value::as_object), new) {
            _ if old == new => {}
            (old, Some(Value::Object(new))) if new.is_empty() && old.is_some() => {
                add_differences(old, new, path, overlay)
            }
            (old, Some(Value::Object(new))) if !new.is_empty() && path.len() < DEPTH => {
                add_differences(old, new, path, overlay)
            }
            _ => drop(overlay.insert(json!(path).to_string(), json!(new.map(Value::to_string)))),
        }
        path.pop();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn table() -> impl Strategy<Value = Value> {
        let object =
            |member| prop::collection::vec(("[ab\"]", member), 0..3).prop_map(Value::from_iter);
        let leaf = prop::sample::select(vec![json!(null), json!(1), json!("{}"), json!([{}])]);
        let value = leaf.prop_recursive(10, 40, 2, object);
        object(value.boxed())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_overlay_gives_back_what_was_played(base in table(), played in table()) {
            prop_assert_eq!(lay(&between(&base, &played), &base), played);
        }
    }

    #[test]
    fn what_play_has_not_touched_follows_the_card() {
        let overlay = between(
            &json!({ "bag": { "rope": 1, "lamp": 1 }, "rank": 1 }),
            &json!({ "bag": { "rope": 2 }, "rank": 1 }),
        );
        let updated = json!({ "bag": { "rope": 1, "lamp": 1, "map": 1 }, "rank": 9 });
        assert_eq!(
            lay(&overlay, &updated),
            json!({ "bag": { "rope": 2, "map": 1 }, "rank": 9 })
        );
    }
}
