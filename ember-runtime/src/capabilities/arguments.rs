//! The object that an author passed to a method of `ember`.

use ember_text::{Text, text};
use serde_json::Value;

use crate::limits;
use crate::refusal::Refusal;
use crate::text::utf16_len;

pub struct Arguments<'a> {
    method: &'static str,
    fields: &'a Value,
}

impl<'a> Arguments<'a> {
    /// `shape` shows the author what to pass.
    pub fn of(method: &'static str, shape: &str, fields: &'a Value) -> Result<Self, Refusal> {
        if !fields.is_object() {
            return Err(Refusal::Invalid(text!(
                "pass an object, as in {}({})",
                method,
                shape
            )));
        }
        Ok(Self { method, fields })
    }

    pub fn wrong<T>(&self, field: &str, must: Text) -> Result<T, Refusal> {
        Err(Refusal::Invalid(text!(
            "{}: `{}` must be {}",
            self.method,
            field,
            must
        )))
    }

    pub fn text(&self, field: &str) -> Result<String, Refusal> {
        match self.fields[field].as_str() {
            Some(text) if utf16_len(text) > limits::TEXT => {
                self.wrong(field, text!("at most {} characters long", limits::TEXT))
            }
            Some(text) if !text.trim().is_empty() => Ok(text.to_owned()),
            _ => self.wrong(field, text!("a string that is not blank")),
        }
    }

    /// A name in any script. Of ASCII it has letters and digits, and `signs` after the start.
    pub fn name(&self, field: &str, longest: usize, signs: &str) -> Result<String, Refusal> {
        let is_letter = |it: char| it.is_ascii_alphanumeric() || !it.is_ascii() && !it.is_control();
        let is_valid = |name: &str| {
            name.chars().count() <= longest
                && name.starts_with(is_letter)
                && name.chars().all(|it| is_letter(it) || signs.contains(it))
        };
        match &self.fields[field] {
            Value::Null => Ok("default".into()),
            Value::String(name) if is_valid(name) => Ok(name.clone()),
            _ => self.wrong(
                field,
                text!(
                    "up to {} letters, digits and `{}`, starting with a letter or digit",
                    longest,
                    signs
                ),
            ),
        }
    }
}
