//! Which chunks of a PNG hold the card, where that is not the usual.
//!
//! Many tools write an older version of the card beside the newer. Only the differences are kept,
//! so that an edit reaches both.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ember_format::card::Chunk;
use serde_yaml::{Mapping, Value};

use super::tree::{self, tagged};
use crate::input;
use crate::report::Problem;

pub const ABSENT_TAG: &str = "absent";

pub fn usual(card: &Value) -> Value {
    let count = if card["spec"] == "chara_card_v3" {
        2
    } else {
        1
    };
    let keywords = Chunk::KEYWORDS.into_iter().rev().take(count);
    keywords
        .map(|it| Mapping::from_iter([("keyword".into(), it.into())]))
        .collect()
}

pub fn describe(card: &Value, chunks: &[Chunk]) -> Value {
    let describe = |chunk: &Chunk| {
        let mut fields = Mapping::from_iter([("keyword".into(), chunk.keyword.as_str().into())]);
        let read = chunk
            .json()
            .map_err(Problem::from)
            .and_then(input::decode)
            .and_then(|it| tree::from_json(&it));
        match read {
            Ok(other) if other == *card => None,
            Ok(other) => fields.insert("differs".into(), difference(card, &other)),
            Err(_) => fields.insert("damaged".into(), STANDARD.encode(&chunk.text).into()),
        };
        fields
    };
    chunks.iter().map(describe).collect()
}

pub fn make(card: &Value, described: &Value) -> Result<Vec<Chunk>, Problem> {
    let make = |item: &Value| {
        let keyword = item["keyword"]
            .as_str()
            .filter(|it| Chunk::is_keyword(it))?;
        if let Some(damaged) = item.get("damaged") {
            let (keyword, text) = (keyword.into(), STANDARD.decode(damaged.as_str()?).ok()?);
            return Some(Chunk { keyword, text });
        }
        let changed = item.get("differs").map(|it| apply(card, it));
        Some(Chunk::new(
            keyword,
            &tree::to_json(changed.as_ref().unwrap_or(card), false),
        ))
    };
    let items = described.as_sequence().filter(|it| !it.is_empty());
    items
        .and_then(|it| it.iter().map(make).collect())
        .ok_or_else(|| {
            Problem::new(
                "this is not a list of chunks, each with `keyword: chara` or `keyword: ccv3`",
                "delete the file to get the usual chunks",
            )
        })
}

fn difference(from: &Value, to: &Value) -> Value {
    let (Value::Mapping(from), Value::Mapping(to)) = (from, to) else {
        return to.clone();
    };
    let changed = (to.iter().filter(|(key, it)| from.get(key) != Some(it))).map(|(key, it)| {
        (
            key.clone(),
            difference(from.get(key).unwrap_or(&Value::Null), it),
        )
    });
    let absent = (from.keys().filter(|key| !to.contains_key(key)))
        .map(|key| (key.clone(), tagged(ABSENT_TAG, Value::Null)));
    Value::Mapping(changed.chain(absent).collect())
}

fn apply(to: &Value, difference: &Value) -> Value {
    let changes = match difference {
        Value::Mapping(changes) => changes,
        Value::Sequence(items) => return items.iter().map(|it| apply(&Value::Null, it)).collect(),
        _ if is_absent(difference) => return Value::Null,
        _ => return difference.clone(),
    };
    let mut fields = to.as_mapping().cloned().unwrap_or_default();
    for (key, change) in changes {
        if is_absent(change) {
            fields.shift_remove(key);
        } else {
            let changed = apply(fields.get(key).unwrap_or(&Value::Null), change);
            fields.insert(key.clone(), changed);
        }
    }
    fields.into()
}

fn is_absent(value: &Value) -> bool {
    matches!(value, Value::Tagged(it) if it.tag == ABSENT_TAG)
}
