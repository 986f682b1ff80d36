//! Tells a fence that holds an app's source from one that a model has put around its commands.

use std::ops::Range;

use super::calls::{self, Call};
use super::tags::{Kind, Tag};

const CODE: [&str; 8] = [
    "js",
    "javascript",
    "mjs",
    "jsx",
    "ts",
    "typescript",
    "tsx",
    "ember",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Code,
    /// Marked as code, but it starts with a call that only makes sense as a command.
    CallsAsCode,
    Page,
    Text,
}

pub(super) struct Fence<'a> {
    language: &'a str,
    pub body: Range<usize>,
    /// After the closing marks, if it has them.
    pub end: Option<usize>,
}

impl<'a> Fence<'a> {
    /// The fence whose marks start at `start`. Models also open and close one in mid-line.
    pub fn at(text: &'a str, start: usize) -> Option<Self> {
        let mark = char::from(text.as_bytes()[start]);
        let info = text[start..].trim_start_matches(mark);
        let marks = &text[start..text.len() - info.len()];
        let length = info
            .find(['\n', mark])
            .filter(|it| info[*it..].starts_with('\n'))?;
        let language = info[..length].split_whitespace().next().unwrap_or_default();
        let before = text[..start].trim_end_matches([' ', '\t', '>']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let is_name = !language.is_empty() && language.bytes().all(|it| it.is_ascii_alphabetic());
        if !(starts_line || (mark == '`' && is_name)) || language.contains(['(', '[', '{', '<']) {
            return None;
        }
        let first = text.len() - info.len() + length + 1;
        let (mut at, mut closer) = (first, None);
        for line in text[first..].split_inclusive('\n') {
            if line.trim_end().ends_with(marks) {
                closer = Some((
                    at + line.trim_end().trim_end_matches(mark).len(),
                    at + line.len(),
                ));
                break;
            }
            at += line.len();
        }
        Some(Self {
            language,
            body: first..closer.map_or(text.len(), |it| it.0),
            end: closer.map(|it| it.1),
        })
    }

    pub fn content(&self, text: &str) -> Content {
        let body = super::json::skip_blanks(&text[self.body.clone()]);
        let is = |name: &&str| self.language.eq_ignore_ascii_case(name);
        let tag = body.starts_with('<').then(|| Tag::at(body, 0)).flatten();
        if tag.is_some_and(|it| it.kind != Kind::Script) {
            Content::Text
        } else if CODE.iter().any(is) {
            let call = body.starts_with("_.").then(|| calls::read(body, false));
            match call.flatten() {
                Some(Call::Whole(Ok(it), _)) if it.args[0].starts_with(['\'', '"']) => {
                    Content::CallsAsCode
                }
                _ => Content::Code,
            }
        } else if is(&"html") || (self.language.is_empty() && is_document(body)) {
            Content::Page
        } else {
            Content::Text
        }
    }
}

fn is_document(body: &str) -> bool {
    let start = body[..body.floor_char_boundary(9)].to_ascii_lowercase();
    let tags = ["<!doctype", "<html", "<head", "<body", "<script", "<style"];
    tags.iter().any(|it| start.starts_with(it))
}
