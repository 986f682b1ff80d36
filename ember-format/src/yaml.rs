//! Reads a manifest or front matter. The only user of serde_yaml, which is no longer maintained.

use ember_text::{Text, text};
use serde_json::Value;

use crate::error::{Error, ErrorKind, without_position};
use crate::manifest::{Fields, Written};

/// The most bytes of YAML in one block.
const MAX_BYTES: usize = 16_384;
/// The parser is quadratic in open brackets, and aliases multiply what it builds.
const MAX_BRACKETS: usize = 256;
const MAX_ALIASES: usize = 8;

pub(crate) fn read(text: &str) -> Result<Written<'_>, Error> {
    let too_large = |cause: Text| {
        Err(Error::new(
            ErrorKind::TooLarge,
            cause,
            text!("keep data in the source, below the `---` line"),
        ))
    };
    if text.len() > MAX_BYTES {
        return too_large(text!("the manifest is over {} bytes", MAX_BYTES));
    }
    // JSON is nearly YAML, but only a JSON parser reads every title of a canonical fence.
    if text.trim_start().starts_with('{')
        && let Ok(fields) = serde_json::from_str(text)
    {
        return Ok(Written { fields, text });
    }
    if text.matches(['[', '{']).count() > MAX_BRACKETS {
        return too_large(text!("the manifest has over {} brackets", MAX_BRACKETS));
    }
    if text.contains('&') && text.matches('*').count() > MAX_ALIASES {
        return too_large(text!("the manifest has over {} aliases", MAX_ALIASES));
    }
    let mut map = match serde_yaml::from_str(text).map_err(|error| invalid(&error, text))? {
        Value::Object(map) => map,
        Value::Null => serde_json::Map::new(),
        _ => {
            return Err(Error::new(
                ErrorKind::Shape,
                text!("the manifest is not a set of fields"),
                text!("write one `name: value` on each line"),
            ));
        }
    };
    let mut take = |key: &str| {
        map.iter_mut()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))
            .map_or(Value::Null, |(_, value)| value.take())
    };
    let fields = Fields {
        version: take("version"),
        id: take("id"),
        title: Some(take("title"))
            .filter(|title| !title.is_null())
            .and_then(|title| serde_json::value::to_raw_value(&title).ok()),
        runtime: take("runtime"),
        permissions: take("permissions"),
        libraries: take("libraries"),
        libs: take("libs"),
    };
    Ok(Written { fields, text })
}

fn invalid(error: &serde_yaml::Error, text: &str) -> Error {
    let at = error
        .location()
        .map_or(0, |location| location.index())
        .min(text.trim_end().len().saturating_sub(1));
    let cause = text!(
        "the manifest is not valid YAML: {}",
        without_position(&error.to_string())
    );
    Error::new(
        ErrorKind::Syntax,
        cause,
        text!(
            "indent with spaces, close each bracket, and put quotes around text that has a colon"
        ),
    )
    .at(text, at..at + 1)
}
