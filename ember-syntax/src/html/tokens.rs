//! All the tokens of a source in order, and where raw text ends.

use std::ops::Range;

use super::token::{Tag, Token};
use super::tokenizer::{Context, token_at};

const RAW_TEXT: [&str; 9] = [
    "iframe", "noembed", "noframes", "noscript", "script", "style", "textarea", "title", "xmp",
];

/// The tokens of a source.
pub struct Tokens<'s> {
    source: &'s str,
    at: usize,
    /// How many `svg` and `math` elements are open.
    foreign: usize,
}

impl<'s> Tokens<'s> {
    /// Starts at the beginning of `source`.
    pub fn new(source: &'s str) -> Self {
        Self {
            source,
            at: 0,
            foreign: 0,
        }
    }

    /// Makes the raw text of the tag just read run up to `end_tag`.
    pub fn extend(&mut self, tag: &mut Tag, end_tag: Range<usize>) {
        tag.text = Some(tag.range.end..end_tag.start);
        tag.end = end_tag.end;
        self.at = end_tag.end;
    }

    fn open(&mut self, tag: &mut Tag<'s>) {
        self.foreign += usize::from(is_foreign(tag) && !tag.self_closing);
        let ordinary = self.foreign > 0 && (tag.self_closing || tag.name == "title");
        if RAW_TEXT.contains(&&*tag.name) && !ordinary {
            let end = self.source.len();
            let end_tag = end_tag(self.source, self.at, &tag.name);
            self.extend(tag, end_tag.unwrap_or(end..end));
        }
    }
}

impl<'s> Iterator for Tokens<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        let mut token = loop {
            let start = self.at + self.source[self.at..].find('<')?;
            match token_at(self.source, start, Context::Markup) {
                Ok(token) => break token,
                Err(text_end) => self.at = text_end,
            }
        };
        self.at = token.range().end;
        match &mut token {
            Token::Start(tag) => self.open(tag),
            Token::End(tag) if is_foreign(tag) => self.foreign = self.foreign.saturating_sub(1),
            _ => {}
        }
        Some(token)
    }
}

/// The first end tag called `name` at or after `from`, with all before it taken for raw text.
pub fn end_tag(source: &str, from: usize, name: &str) -> Option<Range<usize>> {
    let mut starts = source[from..].match_indices('<').map(|(at, _)| from + at);
    let start = starts.find(|start| {
        let rest = source[start + 1..].strip_prefix('/');
        rest.is_some_and(|rest| starts_with_tag_name(rest, name))
    })?;
    match token_at(source, start, Context::Markup) {
        Ok(Token::End(tag)) => Some(tag.range),
        _ => None,
    }
}

/// Whether `text` starts with the tag name `name` and no longer one, in any letter case.
pub fn starts_with_tag_name(text: &str, name: &str) -> bool {
    let ends_name = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>');
    (text.as_bytes().split_at_checked(name.len())).is_some_and(|(head, rest)| {
        head.eq_ignore_ascii_case(name.as_bytes()) && rest.first().is_none_or(ends_name)
    })
}

fn is_foreign(tag: &Tag) -> bool {
    matches!(&*tag.name, "svg" | "math")
}
