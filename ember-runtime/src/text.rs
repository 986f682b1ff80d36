//! Small things done to text.

use ember_format::{Form, Package};
use serde_json::Value;
use sha2::{Digest, Sha256};

const ZERO_WIDTH_SPACE: char = '\u{200B}';
const ANGLE_MACROS: [&str; 5] = ["user>", "bot>", "char>", "group>", "charifnotgroup>"];

/// The name to save a package under, for an app that the reader knows by this title.
pub(crate) fn package_file_name(package: &Package, title: &str) -> String {
    let words = title
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty());
    // At three bytes each, these fit any file system.
    let name = String::from_iter(
        Vec::from_iter(words)
            .join("-")
            .to_lowercase()
            .chars()
            .take(60),
    );
    let digest = package.artifact().digest();
    match name.trim_end_matches('-') {
        "" => package.file_name(),
        name => format!(
            "{name}-{:.12}.ember.json",
            digest.trim_start_matches("sha256:")
        ),
    }
}

/// The same text to a reader, with nothing left that SillyTavern would expand as a macro.
///
/// A single `{` stays as it is, so JSON still parses. A backslash is kept apart from its brace,
/// because the host turns `\{\{` into `{{`.
pub(crate) fn without_macros(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        out.push(character);
        let rest = &text[at + character.len_utf8()..];
        let names = |name: &&str| {
            rest.get(..name.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        let escapes = character == '\\' && rest.starts_with(['{', '}']);
        let opens = character == '{' && rest.starts_with('{');
        if opens || escapes || (character == '<' && ANGLE_MACROS.iter().any(names)) {
            out.push(ZERO_WIDTH_SPACE);
        }
    }
    without_templates(&out)
}

/// The same for the `<%` of ST-Prompt-Template, which runs as the page's own code. It is looked
/// for in a message's HTML too, where entities are decoded and unknown tags are gone.
pub(crate) fn without_templates(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_percent = character == '%'
            || ["&#", "&percnt"]
                .iter()
                .any(|it| text[at..].starts_with(it));
        if is_percent && out.trim_end_matches('\\').ends_with(['<', '>', ';']) {
            out.push(ZERO_WIDTH_SPACE);
        }
        out.push(character);
    }
    out
}

/// The language of a fence that makes a block of this form.
pub(crate) fn fence_language(form: Form) -> &'static str {
    match form {
        Form::Javascript => "js",
        Form::Ember => "ember",
        Form::Html | Form::Static => "html",
    }
}

pub(crate) fn utf16_len(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// 96 bits in hex.
pub(crate) fn short_hash(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    format!("{:.24x}", hasher.finalize())
}

/// Parses JSON that JavaScript wrote, in which half an emoji is a lone `\ud83d`.
pub(crate) fn parse_json(json: &str) -> serde_json::Result<Value> {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (kept, length) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (&escape[..12], 12),
            (Some(0xD800..0xE000), _) => ("\u{FFFD}", 6),
            _ => (
                &escape[..escape.floor_char_boundary(2)],
                escape.floor_char_boundary(2),
            ),
        };
        mended.extend([before, kept]);
        rest = &escape[length..];
    }
    serde_json::from_str(&(mended + rest))
}
