//! Reads one argument of a command as a value or as a path.

use serde_json::Value;

use super::json::{self, Words};
use super::{math, yaml};
use crate::Path;
use crate::mvu::reason::Reason;
use crate::mvu::{js, limits};

const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn trim_quotes(text: &str) -> &str {
    text.trim_matches(['\\', '"', '\'', '`', ' '])
}

/// A literal, or else the text itself.
pub fn value(text: &str) -> Result<Value, Reason> {
    let text = text.trim();
    let is_literal = text.starts_with(QUOTES) || text.starts_with(['[', '{']);
    let value = match text {
        "undefined" => return Err(Reason::NoValue),
        _ if is_literal => match json::read_one(text, Words::Calculate) {
            Err(json::TooDeep) => return Err(Reason::TooDeep),
            Ok(value) => value,
        },
        _ => (js::parse_number(text).and_then(js::number)).or_else(|| yaml::read_short(text)),
    };
    Ok(value.unwrap_or_else(|| trim_quotes(text).into()))
}

/// Like [`value`], but arithmetic gives its result.
pub fn calculated(text: &str) -> Result<Value, Reason> {
    match math::evaluate(text) {
        Some(result) if js::parse_number(text.trim()).is_none() => {
            js::rounded(result).ok_or_else(|| Reason::not_a_number(&text.into()))
        }
        _ => value(text),
    }
}

/// An argument for the same value, without the blanks and comments that make no difference.
pub fn tidied(text: &str) -> String {
    if text.starts_with(['[', '{'])
        && let Ok(Some(value)) = json::read_one(text, Words::Calculate)
    {
        return value.to_string();
    }
    let squeezed = text.replace(' ', "");
    let is_same = |result| calculated(&squeezed).ok() == js::rounded(result);
    match math::evaluate(text).is_some_and(is_same) {
        true => squeezed,
        false => text.into(),
    }
}

/// Also takes `a."b c"` and `a[ 'b' ]`, which Lodash does not.
pub fn path(text: &str) -> Result<Path, Reason> {
    let text = text.trim();
    let quoted = QUOTES.iter().find_map(|&it| {
        let inside = text.strip_prefix(it)?.strip_suffix(it)?;
        (!inside.contains('\\')).then_some(inside.trim())
    });
    let mut rest = quoted.unwrap_or_else(|| trim_quotes(text));
    let mut out = String::new();
    for _ in 0..=limits::DEPTH {
        rest = push_key(rest, &mut out);
    }
    let path = Path::parse(&(out + rest));
    if path.keys().len() > limits::DEPTH {
        return Err(Reason::TooDeep);
    }
    Ok(path)
}

/// Copies the first key of `text`, in quotes only if it needs them. Returns the rest.
fn push_key<'a>(text: &'a str, out: &mut String) -> &'a str {
    let is_bracketed = text.starts_with('[');
    let inside = text.strip_prefix(['.', '[']).unwrap_or(text);
    let lead = &text[..text.len() - inside.len()];
    let quoted = ['"', '\''].into_iter().find_map(|quote| {
        let (key, rest) = inside.trim_start().strip_prefix(quote)?.split_once(quote)?;
        let rest = if is_bracketed {
            rest.trim_start().strip_prefix(']')?
        } else {
            rest
        };
        (rest.is_empty() || rest.starts_with(['.', '['])).then_some((key, rest))
    });
    let bare = || {
        inside
            .split_once(']')
            .filter(|_| is_bracketed)
            .map(|it| (it.0.trim(), it.1))
    };
    match (quoted, quoted.or_else(bare)) {
        (Some((key, rest)), _) if key.contains(['.', '[', ']', ' ']) => {
            out.extend(["[\"", &key.replace('"', "\\\""), "\"]"]);
            rest
        }
        (_, Some((key, rest))) => {
            out.extend([lead, key, if is_bracketed { "]" } else { "" }]);
            rest
        }
        _ => {
            let (key, rest) = inside.split_at(inside.find(['.', '[']).unwrap_or(inside.len()));
            out.extend([lead, key]);
            rest
        }
    }
}
