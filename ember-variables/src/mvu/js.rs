//! How JavaScript and Lodash treat values, where that shows in what is stored.

use serde_json::{Map, Value};

use crate::path::index;

/// `value` as an object. Anything else becomes an empty one.
pub(super) fn object(value: &mut Value) -> &mut Map<String, Value> {
    if !value.is_object() {
        *value = Map::new().into();
    }
    value.as_object_mut().expect("it has just become an object")
}

/// A whole number has no fraction. Infinity and NaN have no JSON.
pub(super) fn number(number: f64) -> Option<Value> {
    let is_whole = number.fract() == 0.0 && number.abs() < 9e18;
    let whole = is_whole.then(|| Value::from(number as i64));
    whole.or_else(|| number.is_finite().then(|| number.into()))
}

/// To twelve significant digits, which hides the error in `0.1 + 0.2`.
pub(super) fn rounded(value: f64) -> Option<Value> {
    number(format!("{value:.11e}").parse().ok()?)
}

/// A decimal or hexadecimal literal.
pub(super) fn parse_number(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let Some(digits) = unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")) else {
        return text.parse().ok().filter(|it: &f64| it.is_finite());
    };
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    Some(sign * u64::from_str_radix(digits, 16).ok()? as f64)
}

/// `Number(value)`, unless that is NaN.
pub(super) fn to_number(value: &Value) -> Option<f64> {
    match value {
        Value::Null => Some(0.0),
        Value::Bool(it) => Some(u8::from(*it).into()),
        Value::String(text) if text.trim().is_empty() => Some(0.0),
        Value::String(text) => parse_number(text.trim()),
        Value::Array(items) if items.len() == 1 => to_number(&items[0]),
        _ => value.as_f64(),
    }
}

/// A string as it is, and anything else as JSON.
pub(super) fn to_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// Where `splice` starts in a list of `length` items.
pub(super) fn splice_start(at: f64, length: usize) -> usize {
    let at = at.trunc();
    ((if at < 0.0 { at + length as f64 } else { at }) as usize).min(length)
}

/// Puts numeric keys first, in rising order, at every depth.
pub(super) fn order_keys(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(order_keys),
        Value::Object(members) => {
            members.values_mut().for_each(order_keys);
            let rank = |key: &str| {
                index(key)
                    .and_then(|it| it.try_into().ok())
                    .unwrap_or(u32::MAX)
            };
            if !members.keys().is_sorted_by_key(|it| rank(it)) {
                let mut sorted = std::collections::BTreeMap::new();
                for (at, member) in std::mem::take(members).into_iter().enumerate() {
                    sorted.insert((rank(&member.0), at), member);
                }
                members.extend(sorted.into_values());
            }
        }
        _ => {}
    }
}

/// What a deep merge does with two lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lists {
    Replace,
    MergeByIndex,
}

pub(super) fn merge(target: &mut Value, source: Value, lists: Lists) {
    match (target, source) {
        (Value::Object(target), Value::Object(source)) => {
            for (key, member) in source {
                merge(target.entry(key).or_insert(Value::Null), member, lists);
            }
        }
        (Value::Array(target), Value::Array(source)) if lists == Lists::MergeByIndex => {
            target.resize(target.len().max(source.len()), Value::Null);
            for (item, new) in target.iter_mut().zip(source) {
                merge(item, new, lists);
            }
        }
        (target, source) => *target = source,
    }
}

/// How many lists and objects lie inside each other.
pub(super) fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Roughly the bytes of `value` as JSON.
pub(super) fn size(value: &Value) -> usize {
    4 + match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(members) => members.iter().map(|it| it.0.len() + size(it.1)).sum(),
        _ => 0,
    }
}
