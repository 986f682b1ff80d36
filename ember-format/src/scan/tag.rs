//! Just enough of an HTML tokenizer to tell where markup ends and what it holds.
//!
//! Nothing here is a security boundary. A script that this misses goes to the sanitizer or to
//! the host's, which both remove it.

use super::text::{past_end_tag, starts_with_folded};

/// What a tag's name means for finding blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The doctype, `html`, `head` and `body`.
    Document,
    Script,
    Style,
    /// `link`, `meta` and the like, which draw nothing.
    Metadata,
    Svg,
    /// Holds other blocks.
    Box,
    Details,
    /// Holds a paragraph's worth, and is often left unclosed.
    Paragraph,
    Inline,
    /// Has no end tag.
    Void,
    Button,
    Input,
    Select,
    Textarea,
    Reasoning,
    /// Not HTML: a tag that a card or a model made up.
    Custom,
}

impl Kind {
    fn of(name: &str) -> Self {
        let mut buffer = [0; 12];
        let Some(folded) = buffer.get_mut(..name.len()) else {
            return Self::Custom;
        };
        folded.copy_from_slice(name.as_bytes());
        folded.make_ascii_lowercase();
        match &*folded {
            b"!doctype" | b"html" | b"head" | b"body" => Self::Document,
            b"script" => Self::Script,
            b"style" => Self::Style,
            b"link" | b"meta" | b"base" => Self::Metadata,
            b"svg" => Self::Svg,
            b"div" | b"section" | b"article" | b"aside" | b"main" | b"header" | b"footer"
            | b"nav" | b"table" | b"ul" | b"ol" | b"dl" | b"figure" | b"form" | b"fieldset"
            | b"center" | b"blockquote" | b"pre" | b"canvas" | b"template" | b"dialog"
            | b"audio" | b"video" | b"noscript" | b"marquee" | b"datalist" => Self::Box,
            b"details" => Self::Details,
            b"p" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" => Self::Paragraph,
            b"a" | b"b" | b"i" | b"u" | b"s" | b"q" | b"em" | b"strong" | b"span" | b"font"
            | b"small" | b"big" | b"sub" | b"sup" | b"mark" | b"code" | b"kbd" | b"label"
            | b"output" | b"ruby" | b"progress" | b"meter" | b"picture" | b"title" | b"del"
            | b"ins" | b"abbr" => Self::Inline,
            b"img" | b"br" | b"hr" => Self::Void,
            b"button" => Self::Button,
            b"input" => Self::Input,
            b"select" => Self::Select,
            b"textarea" => Self::Textarea,
            b"think" | b"thinking" | b"reasoning" => Self::Reasoning,
            _ => Self::Custom,
        }
    }

    /// Whether the element's content is text, whatever it looks like.
    pub fn is_raw(self) -> bool {
        matches!(self, Self::Script | Self::Style | Self::Textarea)
    }

    pub fn is_block(self) -> bool {
        matches!(
            self,
            Self::Document | Self::Box | Self::Details | Self::Paragraph | Self::Svg
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tag<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub closing: bool,
    /// The text between the name and `>`.
    pub inside: &'a str,
    pub start: usize,
    pub end: usize,
}

impl<'a> Tag<'a> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn attributes(&self) -> Attributes<'a> {
        Attributes {
            text: self.inside,
            at: 0,
        }
    }

    /// Where the raw text after this start tag ends, with its end tag.
    pub fn raw_end(&self, text: &str) -> Option<usize> {
        past_end_tag(text, self.end, self.name)
    }
}

/// What stands at a `<`.
pub(super) enum Token<'a> {
    Tag(Tag<'a>),
    /// A comment, and its end if it has one.
    Comment(Option<usize>),
    /// A tag that the text ends in.
    Cut(Kind),
    /// No markup, as was clear at this offset.
    Text(usize),
}

pub(super) fn token(text: &str, start: usize) -> Token<'_> {
    if text[start..].starts_with("<!--") {
        return Token::Comment(text[start + 2..].find("-->").map(|at| start + at + 5));
    }
    let closing = text[start..].starts_with("</");
    let from = start + 1 + usize::from(closing);
    let name = name_at(&text[from..]);
    let after = from + name.len();
    let delimited = text
        .as_bytes()
        .get(after)
        .is_none_or(|next| matches!(next, b'>' | b'/') || next.is_ascii_whitespace());
    if name.is_empty() || !delimited {
        return Token::Text(after);
    }
    let kind = Kind::of(name);
    let mut attributes = Attributes { text, at: after };
    attributes.by_ref().for_each(drop);
    let at = attributes.at;
    match text.as_bytes().get(at) {
        Some(b'>') => Token::Tag(Tag {
            name,
            kind,
            closing,
            inside: &text[after..at],
            start,
            end: at + 1,
        }),
        Some(_) => Token::Text(at),
        None => Token::Cut(kind),
    }
}

fn name_at(text: &str) -> &str {
    if starts_with_folded(text, "!doctype") {
        return &text[.."!doctype".len()];
    }
    if !text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return "";
    }
    let length = text
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
        .count();
    &text[..length]
}

/// Whether a line that starts with `text` ends the paragraph before it.
pub(super) fn starts_block(text: &str) -> bool {
    text.strip_prefix('<').is_some_and(|tag| {
        let kind = Kind::of(name_at(tag));
        kind.is_block() || kind.is_raw() || kind == Kind::Reasoning
    })
}

/// Names and values. Stops at `>`, and at a `<` or fence marker that shows this to be no tag.
pub(super) struct Attributes<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Attributes<'a> {
    fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'a str {
        let from = self.at;
        self.at += self.text.as_bytes()[from..]
            .iter()
            .take_while(|byte| keep(**byte))
            .count();
        &self.text[from..self.at]
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = (&'a str, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        self.take_while(|byte| byte.is_ascii_whitespace() || byte == b'/');
        if matches!(self.text.as_bytes().get(self.at)?, b'>' | b'<' | b'`') {
            return None;
        }
        let name = self.take_while(|byte| {
            !byte.is_ascii_whitespace() && !matches!(byte, b'>' | b'<' | b'=' | b'/' | b'`')
        });
        self.take_while(|byte| byte.is_ascii_whitespace());
        if !self.text[self.at..].starts_with('=') {
            return Some((name, ""));
        }
        self.at += 1;
        self.take_while(|byte| byte.is_ascii_whitespace());
        let value = match self.text.as_bytes().get(self.at) {
            Some(&quote @ (b'"' | b'\'')) => {
                self.at += 1;
                let value = self.take_while(|byte| byte != quote);
                self.at = self.text.len().min(self.at + 1);
                value
            }
            _ => self.take_while(|byte| !byte.is_ascii_whitespace() && byte != b'>'),
        };
        Some((name, value))
    }
}
