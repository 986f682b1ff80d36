//! Whether a fence marker is the code's own text, and so closes nothing.
//!
//! Regex scripts paste parts of a reply, fences and all, into their documents. A marker counts as
//! text only if what holds it is seen to end later, and that end cannot be another block's.

use std::ops::Range;

use ember_syntax::html::starts_with_tag_name;

use super::language::starts_app;
use super::tag::{Kind, Tag, Token, token};
use super::text::run_length;

/// Follows one fence's content. Markers must be asked about in order.
pub(super) struct Literals {
    markup: bool,
    read: usize,
    inside: Range<usize>,
    /// The farthest offset that was looked at.
    pub lookahead: usize,
}

impl Literals {
    pub fn new(content: usize, markup: bool) -> Self {
        Self {
            markup,
            read: content,
            inside: 0..0,
            lookahead: 0,
        }
    }

    pub fn cover(&mut self, text: &str, marker: usize) -> bool {
        if self.read < marker {
            if self.markup {
                self.follow_markup(text, marker)
            } else {
                self.follow_script(text, marker)
            }
            self.read = self.read.max(marker);
        }
        self.inside.contains(&marker)
    }

    fn enter(&mut self, literal: Range<usize>) {
        self.read = literal.end;
        self.inside = literal;
    }

    fn follow_markup(&mut self, text: &str, marker: usize) {
        while let Some(found) = text
            .get(self.read..marker)
            .and_then(|unread| unread.find('<'))
        {
            let start = self.read + found;
            let (end, name) = match token(text, start) {
                Token::Tag(tag)
                    if !tag.closing
                        && (tag.kind.is_raw()
                            || ["pre", "template", "body"].iter().any(|name| tag.is(name))) =>
                {
                    (tag.past_end_tag(text), tag.name)
                }
                Token::Tag(tag) if holds_data(&tag, text, marker) => {
                    let end = tag.past_end_tag(text);
                    self.lookahead = self.lookahead.max(end.unwrap_or(text.len()));
                    // An end tag after a lone marker belongs to something around the fence.
                    if end.is_some_and(|end| text[start..end].matches("```").count() % 2 == 1) {
                        return;
                    }
                    (end, tag.name)
                }
                Token::Comment(end) => (end, "!--"),
                Token::Tag(Tag { end, .. }) | Token::Text(end) => {
                    self.lookahead = self.lookahead.max(end);
                    self.read = end.min(marker);
                    continue;
                }
                Token::Cut(_) => (None, ""),
            };
            self.lookahead = self.lookahead.max(end.unwrap_or(text.len()));
            let Some(end) = end else { return };
            let later = &text[marker.min(end)..end];
            let reopened = later
                .match_indices('<')
                .any(|(at, _)| starts_with_tag_name(&later[at + 1..], name));
            let mut markers = text[start..end].split("```").skip(1);
            let between_fences = markers
                .next()
                .is_some_and(|first| !first.starts_with(|c: char| c.is_ascii_alphabetic()))
                && markers.next().is_some_and(starts_app);
            if end > marker && (reopened || between_fences) {
                return;
            }
            self.enter(start..end);
        }
    }

    /// Counts backticks and comment marks without lexing, so the literal's end must look like one.
    fn follow_script(&mut self, text: &str, marker: usize) {
        let code = &text[self.read..marker];
        let in_comment = code.rfind("/*") > code.rfind("*/");
        let ticks = code.match_indices('`').filter(|(at, _)| {
            !code[..*at].ends_with(['\\', '`']) && !code[at + 1..].starts_with('`')
        });
        if !in_comment && ticks.count() % 2 == 0 {
            return;
        }
        let mut at = marker + run_length(text, marker);
        while let Some(found) = text[at..].find(['`', '*']) {
            let run = run_length(text, at + found);
            let is_tick = text.as_bytes()[at + found] == b'`';
            at += found + run;
            self.lookahead = self.lookahead.max(at);
            let after = &text[at..];
            if is_tick && run >= 3 && starts_app(after) {
                return;
            }
            if in_comment && !is_tick && after.starts_with('/') {
                return self.enter(marker..at);
            }
            if !in_comment && is_tick && run == 1 {
                if after.starts_with([';', ')', ',', '\r', '\n']) || after.starts_with(".trim") {
                    self.enter(marker..at);
                }
                return;
            }
        }
        self.lookahead = text.len();
    }
}

/// Whether the marker is in the plain text of an element that a script can find or that is hidden.
fn holds_data(tag: &Tag, text: &str, marker: usize) -> bool {
    !tag.closing
        && matches!(tag.kind, Kind::Box | Kind::Inline | Kind::Custom)
        && text
            .get(tag.end..marker)
            .is_some_and(|data| !data.contains('<'))
        && (tag.attributes.iter())
            .any(|it| matches!(&*it.name, "id" | "hidden") || it.value.contains("none"))
}
