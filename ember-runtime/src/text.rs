//! Small things done to text.

use sha2::{Digest, Sha256};

use crate::limits;

const ZERO_WIDTH_SPACE: char = '\u{200B}';
const ANGLE_MACROS: [&str; 5] = ["user>", "bot>", "char>", "group>", "charifnotgroup>"];

/// The same text to a reader, with nothing left that SillyTavern would expand as a macro.
///
/// Every `{` is broken and not just `{{`, because the host turns `\{\{` into `{{`. A backslash
/// is kept apart from its brace, or the host would drop it.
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
        if character == '{' || escapes || (character == '<' && ANGLE_MACROS.iter().any(names)) {
            out.push(ZERO_WIDTH_SPACE);
        }
    }
    out
}

pub(crate) fn utf16_len(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// Cut to the length of a log entry.
pub(crate) fn clipped(text: &str) -> String {
    match text.char_indices().nth(limits::LOG_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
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
