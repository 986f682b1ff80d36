//! What the files of a card's folder are called, and how text is kept in them.
//!
//! A file's line ends never count, since editors and git change them. A text that has CRLF in the
//! card says so in its tag.

use serde_yaml::{Mapping, Value};

pub const CARD: &str = "card.yaml";
pub const AVATAR: &str = "avatar.png";
pub const CHUNKS: &str = "chunks.yaml";
/// The folder of a CHARX card's other files.
pub const ASSETS: &str = "charx";

pub const TEXT_TAG: &str = "text";
pub const CRLF_TAG: &str = "text-crlf";
pub const DATA_TAG: &str = "data";
pub const JOIN_TAG: &str = "join";
pub const LOREBOOK_TAG: &str = "lorebook";
pub const FRONT_END_TAG: &str = "front-end";

/// What an entry of a `!lorebook` has unless its file says otherwise.
pub fn entry_defaults() -> [(&'static str, Value); 4] {
    [
        ("keys", Value::Sequence(Vec::new())),
        ("enabled", true.into()),
        ("insertion_order", 100.into()),
        ("extensions", Mapping::new().into()),
    ]
}

/// The line break that ends a file is not part of its text.
pub fn text_in(file: &str, tag: &str) -> String {
    let text = file.strip_suffix('\n').unwrap_or(file);
    if tag == CRLF_TAG {
        text.replace('\n', "\r\n")
    } else {
        text.into()
    }
}

/// The tag and the file that give this text back. There are none for mixed line ends.
pub fn file_for(text: &str) -> Option<(&'static str, String)> {
    let tag = if text.contains('\r') {
        CRLF_TAG
    } else {
        TEXT_TAG
    };
    let file = text.replace("\r\n", "\n") + "\n";
    let is_safe = !file.contains('\r') && !file.starts_with('\u{feff}');
    (is_safe && text_in(&file, tag) == text).then_some((tag, file))
}

/// A file's name for the item at `index` of `count`, whatever the card calls it.
///
/// The number keeps the order, and rules out clashes and reserved names on every system.
pub fn numbered(index: usize, count: usize, name: &str) -> String {
    const LONGEST: usize = 40;
    let words = name
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty());
    let words = Vec::from_iter(words).join("-").to_lowercase();
    let width = count.to_string().len().max(2);
    let name = format!("{:0width$}-{words:.LONGEST$}", index + 1);
    name.trim_end_matches('-').into()
}

/// What editors and file managers leave in a folder.
pub fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || ["thumbs.db", "desktop.ini"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
}
