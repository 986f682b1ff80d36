//! Chooses between JSON and YAML for a whole set of initial values.

use ember_text::{Text, text};
use serde_json::Value;

use super::json::{self, Words};
use super::yaml;
use crate::mvu::{js, limits};

/// An object, or the cause.
pub fn initial_values(text: &str) -> Result<Value, Text> {
    if text.len() > limits::TEXT_BYTES {
        return Err(text!("they are over {} MB", limits::TEXT_BYTES >> 20));
    }
    let text = text.trim_start_matches('\u{feff}');
    let json = json::starts_with_bracket(text).then(|| json::read_start(text, Words::Keep));
    let mut values =
        (json.flatten().map(|it| it.value)).map_or_else(|| yaml::read_mending(text), Ok)?;
    if !values.is_object() && !values.is_null() {
        return Err(text!("they are not of the form `name: value`"));
    }
    js::object(&mut values);
    Ok(values)
}
