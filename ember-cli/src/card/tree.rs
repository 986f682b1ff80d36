//! A card as a tree of YAML values, to and from JSON.
//!
//! What YAML or Rust would change, such as half an emoji or a number of thirty digits, stays in the
//! tree as its JSON text under the tag `!json`.

use indexmap::IndexMap;
use serde::{Serialize, Serializer, ser};
use serde_json::value::RawValue;
use serde_yaml::Value;
use serde_yaml::value::{Tag, TaggedValue};

use crate::report::{Lines, Problem};
use crate::sillytavern;

pub const JSON_TAG: &str = "json";
/// Well within what the YAML parser reads back.
const MAX_DEPTH: usize = 40;

pub fn tagged(tag: &str, value: impl Into<Value>) -> Value {
    let (tag, value) = (Tag::new(tag), value.into());
    Value::Tagged(Box::new(TaggedValue { tag, value }))
}

/// Unlike `as_str`, it does not look through a tag.
pub fn text_of(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => Some(text),
        _ => None,
    }
}

pub fn is_card(value: &Value) -> bool {
    let fields = ["spec", "name", "char_name", "first_mes"];
    fields.iter().any(|it| value.get(it).is_some()) || value["data"].get("name").is_some()
}

pub fn from_json(text: &str) -> Result<Value, Problem> {
    let raw = serde_json::from_str(text);
    let raw = raw.map_err(|error| sillytavern::invalid(&error, &Lines::new(text), 0))?;
    Ok(convert(raw, 0))
}

fn convert(raw: &RawValue, depth: usize) -> Value {
    let json = raw.get();
    let inner = |raw| convert(raw, depth + 1);
    let value = match json.as_bytes()[0] {
        b'{' | b'[' if depth == MAX_DEPTH => None,
        b'{' => (serde_json::from_str::<IndexMap<String, &RawValue>>(json).ok()).map(|fields| {
            Value::Mapping(
                fields
                    .into_iter()
                    .map(|(key, raw)| (key.into(), inner(raw)))
                    .collect(),
            )
        }),
        b'[' => (serde_json::from_str::<Vec<&RawValue>>(json).ok())
            .map(|items| items.into_iter().map(inner).collect()),
        b'"' => serde_json::from_str(json).ok(),
        _ => (serde_json::from_str(json).ok())
            .filter(|it: &Value| serde_json::to_string(it).is_ok_and(|it| it == json)),
    };
    value.unwrap_or_else(|| tagged(JSON_TAG, json))
}

/// The tree's keys are text, and its only tag is `!json`.
pub fn to_json(value: &Value, is_pretty: bool) -> String {
    let json = if is_pretty {
        serde_json::to_string_pretty(&AsJson(value))
    } else {
        serde_json::to_string(&AsJson(value))
    };
    json.expect("the tree holds only what JSON can")
}

pub fn from_yaml(text: &str) -> Result<Value, Problem> {
    serde_yaml::from_str(text).map_err(|error| {
        let problem = Problem::new(
            format!("this is not valid YAML: {error}"),
            "indent with spaces, close each bracket, and put quotes around text that has a colon",
        );
        match error.location().map(|it| it.index().min(text.len())) {
            Some(at) => problem.at(&Lines::new(text), at..at + 1),
            None => problem,
        }
    })
}

pub fn to_yaml(value: &Value) -> String {
    serde_yaml::to_string(value).expect("no tag stands directly on another")
}

struct AsJson<'a>(&'a Value);

impl Serialize for AsJson<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Mapping(fields) => {
                out.collect_map(fields.iter().map(|(key, it)| (key, Self(it))))
            }
            Value::Sequence(items) => out.collect_seq(items.iter().map(Self)),
            Value::Tagged(json) => {
                serde_json::from_str::<&RawValue>(json.value.as_str().unwrap_or_default())
                    .map_err(ser::Error::custom)?
                    .serialize(out)
            }
            plain => plain.serialize(out),
        }
    }
}
