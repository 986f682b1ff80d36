//! The host's macros that may be expanded in commands and initial values.
//!
//! They only give a value, and one that any app may read: the result ends up in a message's
//! variables. So `getglobalvar` is not among them.

use std::ops::Range;

const NAMES: [&str; 13] = [
    "user", "char", "group", "newline", "random", "pick", "roll", "time", "date", "weekday",
    "isotime", "isodate", "getvar",
];
const TAGS: [&str; 2] = ["<user>", "<char>"];

/// Each such macro in the text, in order.
pub fn find(text: &str) -> impl Iterator<Item = &str> {
    ranges(text).map(|it| &text[it])
}

/// The text with the `values` of its macros, which are in the order that [`find`] gives.
pub fn fill<'a>(text: &str, values: impl IntoIterator<Item = &'a (String, String)>) -> String {
    let (mut filled, mut copied) = (String::new(), 0);
    for (range, (_, value)) in ranges(text).zip(values) {
        filled.extend([&text[copied..range.start], value]);
        copied = range.end;
    }
    filled + &text[copied..]
}

fn ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = text.match_indices(['{', '<']);
    starts.filter_map(|(at, _)| Some(at..at + length(&text[at..])?))
}

/// That of the macro which the text starts with. None can hold another, so they never overlap.
fn length(text: &str) -> Option<usize> {
    let Some(rest) = text.strip_prefix("{{") else {
        let is_here =
            |tag: &&str| (text.get(..tag.len())).is_some_and(|it| it.eq_ignore_ascii_case(tag));
        return TAGS.into_iter().find(is_here).map(str::len);
    };
    let end = rest
        .find(['{', '}', '<'])
        .filter(|it| rest[*it..].starts_with("}}"))?;
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let name = rest[..end].trim_start().split(|it| !is_word(it)).next()?;
    (NAMES.iter().any(|it| it.eq_ignore_ascii_case(name))).then_some(end + 4)
}
