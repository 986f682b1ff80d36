//! Tags as they stand in a message, where much that looks like one is prose.
//!
//! Nothing here is a security boundary. A script that this misses goes to the sanitizer or to
//! the host's, which both remove it.

use ember_syntax::html::{self, Attribute, Context};

use super::text::starts_with_folded;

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

#[derive(Debug)]
pub(super) struct Tag<'a> {
    /// As it was written.
    pub name: &'a str,
    pub kind: Kind,
    pub closing: bool,
    /// The text between the name and `>`.
    pub inside: &'a str,
    pub attributes: Vec<Attribute<'a>>,
    pub start: usize,
    pub end: usize,
}

impl Tag<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// The offset just past the next end tag of this name, whatever lies between.
    pub fn past_end_tag(&self, text: &str) -> Option<usize> {
        html::end_tag(text, self.end, self.name).map(|tag| tag.end)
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
    let read = || html::token_at(text, start, Context::Markdown);
    if text[start..].starts_with("<!--") {
        return Token::Comment(match read() {
            Ok(html::Token::Comment(range)) => Some(range.end),
            _ => None,
        });
    }
    let closing = text[start..].starts_with("</");
    let from = start + 1 + usize::from(closing);
    let name = name_at(&text[from..]);
    let after = from + name.len();
    // A browser would also take `<a@example.com>` and `<b, c>` for tags.
    if name.is_empty() || !html::starts_with_tag_name(&text[from..], name) {
        return Token::Text(after);
    }
    let kind = Kind::of(name);
    let (end, attributes) = match read() {
        Ok(html::Token::Start(tag) | html::Token::End(tag)) => (tag.end, tag.attributes),
        Ok(html::Token::Doctype(range)) => (range.end, Vec::new()),
        Ok(html::Token::Comment(range)) => return Token::Text(range.end),
        Ok(html::Token::Cut(_)) => return Token::Cut(kind),
        Err(read) => return Token::Text(read),
    };
    Token::Tag(Tag {
        name,
        kind,
        closing,
        inside: &text[after..end - 1],
        attributes,
        start,
        end,
    })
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
