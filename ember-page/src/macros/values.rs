//! The values of a source's macros, and the words that stand for them until they are filled in.

use std::cell::Cell;
use std::ops::Range;

use ember_variables::macros::{Macro, find};
use serde_json::Value;

/// With a number and `_` after it, this is a name in JavaScript, CSS and HTML, but starts no tag.
const WORD: &str = "_macro_value_";
/// A value is escaped at most twice before it is filled in, unless a source repeats its word.
const MAX_CHANGES: usize = 2;

/// Each value is given out once, so a source that spells the words itself gains nothing.
pub(super) struct Values(Vec<Pending>);

struct Pending {
    text: Cell<String>,
    changes: Cell<usize>,
}

impl Values {
    /// `source` with a word for each macro, and their values.
    pub fn mark(source: &str, value_of: &mut dyn FnMut(&Macro) -> Value) -> (String, Self) {
        let (mut marked, mut values, mut copied) = (String::new(), Vec::new(), 0);
        for found in find(source) {
            let before = &source[copied..found.span.start];
            // Not the macro's column, as in a prompt: the tags before it take no room on the page.
            let line = before.rsplit('\n').next().unwrap_or(before);
            let margin = line.len() - line.trim_start_matches(' ').len();
            marked.extend([before, WORD, &values.len().to_string(), "_"]);
            values.push(Pending {
                text: found.text(&value_of(&found), margin).into(),
                changes: 0.into(),
            });
            copied = found.span.end;
        }
        (marked + &source[copied..], Self(values))
    }

    /// Whether any word stands in `text`.
    pub fn are_in(&self, text: &str) -> bool {
        self.words(text).next().is_some()
    }

    /// The value, if `text` is one word and no more.
    pub fn take(&self, text: &str) -> Option<String> {
        let (range, value) = self.words(text).next()?;
        (range.len() == text.len()).then(|| value.text.take())
    }

    /// `text` without its words. For each, `write` adds the value to all that came before.
    pub fn fill(&self, text: &str, mut write: impl FnMut(&mut String, &str)) -> String {
        let (mut filled, mut copied) = (String::new(), 0);
        for (range, value) in self.words(text) {
            filled.push_str(&text[copied..range.start]);
            write(&mut filled, &value.text.take());
            copied = range.end;
        }
        filled + &text[copied..]
    }

    /// Like [`fill`](Self::fill), where a backslash before a word would take the value's first mark.
    pub fn fill_escaped(&self, text: &str, escape: impl Fn(&str) -> String) -> String {
        let mut written = 0;
        self.fill(text, |filled, value| {
            let before = &filled[written..];
            if (before.len() - before.trim_end_matches('\\').len()) % 2 == 1 {
                filled.pop();
            }
            filled.push_str(&escape(value));
            written = filled.len();
        })
    }

    /// Changes the values of the words in `text`, which are filled in later.
    pub fn change(&self, text: &str, change: impl Fn(&str) -> String) {
        for (_, value) in self.words(text) {
            if value.changes.replace(value.changes.get() + 1) < MAX_CHANGES {
                value.text.set(change(&value.text.take()));
            } else {
                value.text.take();
            }
        }
    }

    fn words(&self, text: &str) -> impl Iterator<Item = (Range<usize>, &Pending)> {
        let mut end = 0;
        text.match_indices(WORD).filter_map(move |(start, _)| {
            let rest = &text[start + WORD.len()..];
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let value = self.0.get(rest[..digits].parse::<usize>().ok()?)?;
            if start < end || !rest[digits..].starts_with('_') {
                return None;
            }
            end = start + WORD.len() + digits + 1;
            Some((start..end, value))
        })
    }
}
