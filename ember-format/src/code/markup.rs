//! Splits HTML into tokens that know their place in the source.
//!
//! html5ever's tokenizer reports no offsets, and the loader has to edit markup in place to keep
//! its lines. Inside a tag this follows the standard's states exactly. Where raw text begins
//! depends on the tree, which is not built here, so nothing may rely on that for safety: see
//! `page::markup`.

use std::borrow::Cow;
use std::ops::Range;

use html5ever::data::{C1_REPLACEMENTS, NAMED_ENTITIES};

const RAW_TEXT: [&str; 9] = [
    "iframe", "noembed", "noframes", "noscript", "script", "style", "textarea", "title", "xmp",
];

pub(crate) enum Token<'s> {
    Start(Tag<'s>),
    End {
        name: String,
        range: Range<usize>,
    },
    Doctype,
    /// A tag that the source ends in the middle of.
    Cut(Range<usize>),
}

pub(crate) struct Tag<'s> {
    /// In lower case.
    pub name: String,
    pub range: Range<usize>,
    pub attributes: Vec<Attribute<'s>>,
    /// For an element that holds raw text, that text.
    pub text: Option<Range<usize>>,
    /// Where the tag ends, or the end tag after its raw text.
    pub end: usize,
}

pub(crate) struct Attribute<'s> {
    /// In lower case.
    pub name: String,
    pub name_range: Range<usize>,
    /// With its quotes.
    pub value_range: Range<usize>,
    /// With its character references decoded.
    pub value: Cow<'s, str>,
}

impl Tag<'_> {
    pub fn get(&self, name: &str) -> Option<&str> {
        let attribute = self.attributes.iter().find(|each| each.name == name)?;
        Some(attribute.value.trim_ascii())
    }

    /// The address of the stylesheet that a `link` loads, directly or by preloading it.
    pub fn stylesheet(&self) -> Option<&str> {
        let mut kinds = self
            .get("rel")?
            .split_ascii_whitespace()
            .chain(self.get("as"));
        let is_style = |kind: &str| matches!(&*kind.to_ascii_lowercase(), "stylesheet" | "style");
        self.get("href").filter(|_| kinds.any(is_style))
    }

    /// The address of an outside script, in HTML or in SVG.
    pub fn script_address(&self) -> Option<&str> {
        let names = ["src", "href", "xlink:href"].into_iter();
        names
            .filter_map(|name| self.get(name))
            .find(|address| !address.is_empty())
    }
}

impl Attribute<'_> {
    pub fn is_handler(&self) -> bool {
        let event = self.name.strip_prefix("on").unwrap_or_default();
        event.len() > 2 && event.bytes().all(|byte| byte.is_ascii_alphabetic())
    }

    /// The addresses of the media that it loads.
    pub fn media(&self) -> Vec<&str> {
        match &*self.name {
            "src" | "poster" => vec![self.value.trim_ascii()],
            "srcset" => {
                let candidates = self.value.split(',');
                candidates
                    .filter_map(|each| each.split_ascii_whitespace().next())
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The tags of a source. Text and comments are what lies between them.
pub(crate) struct Tokens<'s> {
    source: &'s str,
    at: usize,
    /// How many `svg` and `math` elements are open.
    foreign: usize,
}

impl<'s> Tokens<'s> {
    pub fn new(source: &'s str) -> Self {
        Self {
            source,
            at: 0,
            foreign: 0,
        }
    }

    /// The next end tag called `name`, starting at `from` or later.
    pub fn end_tag(&self, name: &str, from: usize) -> Option<Range<usize>> {
        let mut starts = self.source[from..]
            .match_indices("</")
            .map(|(at, _)| from + at);
        let start = starts.find(|start| names_tag(&self.source[start + 2..], name))?;
        Some(start..self.past(start, ">"))
    }

    /// Makes the raw text of the tag just read run up to a later end tag.
    pub fn extend(&mut self, tag: &mut Tag, end_tag: Range<usize>) {
        tag.text = Some(tag.range.end..end_tag.start);
        tag.end = end_tag.end;
        self.at = end_tag.end;
    }

    fn past(&self, from: usize, needle: &str) -> usize {
        let found = self.source[from..].find(needle);
        found.map_or(self.source.len(), |at| from + at + needle.len())
    }

    fn skip(&mut self, skipped: impl Fn(u8) -> bool) -> Option<u8> {
        let rest = &self.source.as_bytes()[self.at..];
        let length = rest.iter().take_while(|&&byte| skipped(byte)).count();
        self.at += length;
        rest.get(length).copied()
    }

    fn skip_comment(&mut self, start: usize) {
        let rest = &self.source[start + 2..];
        let closes = |&(at, _): &(usize, &str)| {
            rest[..at].ends_with("--") || (at > 4 && rest[..at].ends_with("--!"))
        };
        let end = rest.match_indices('>').find(closes);
        self.at = end.map_or(self.source.len(), |(at, _)| start + at + 3);
    }

    /// Reads from a tag's name to its `>`, and says whether it closes itself.
    fn tag(&mut self, start: usize) -> Option<(Tag<'s>, bool)> {
        let name_start = self.at;
        self.skip(|byte| !ends_name(byte))?;
        let name = self.source[name_start..self.at].to_ascii_lowercase();
        let mut attributes = Vec::new();
        loop {
            let gap = self.at;
            if self.skip(|byte| byte.is_ascii_whitespace() || byte == b'/')? == b'>' {
                let closed = self.source[gap..self.at].ends_with('/');
                self.at += 1;
                let range = start..self.at;
                return Some((
                    Tag {
                        name,
                        range,
                        attributes,
                        text: None,
                        end: self.at,
                    },
                    closed,
                ));
            }
            attributes.push(self.attribute()?);
        }
    }

    fn attribute(&mut self) -> Option<Attribute<'s>> {
        let start = self.at;
        self.at += 1;
        self.skip(|byte| !ends_name(byte) && byte != b'=')?;
        let name_range = start..self.at;
        let (mut value_range, mut value) = (self.at..self.at, "");
        if self.skip(|byte| byte.is_ascii_whitespace())? == b'=' {
            self.at += 1;
            let first = self.skip(|byte| byte.is_ascii_whitespace())?;
            let start = self.at;
            if matches!(first, b'"' | b'\'') {
                self.at += 1;
                self.skip(|byte| byte != first)?;
                value = &self.source[start + 1..self.at];
                self.at += 1;
            } else {
                self.skip(|byte| !byte.is_ascii_whitespace() && byte != b'>')?;
                value = &self.source[start..self.at];
            }
            value_range = start..self.at;
        }
        let name = self.source[name_range.clone()].to_ascii_lowercase();
        Some(Attribute {
            name,
            name_range,
            value_range,
            value: decode(value),
        })
    }

    fn open(&mut self, mut tag: Tag<'s>, closed: bool) -> Tag<'s> {
        if matches!(&*tag.name, "svg" | "math") && !closed {
            self.foreign += 1;
        }
        let ordinary = self.foreign > 0 && (closed || tag.name == "title");
        if RAW_TEXT.contains(&&*tag.name) && !ordinary {
            let end = self.source.len();
            let end_tag = self.end_tag(&tag.name, self.at).unwrap_or(end..end);
            self.extend(&mut tag, end_tag);
        }
        tag
    }
}

impl<'s> Iterator for Tokens<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        loop {
            self.skip(|byte| byte != b'<')?;
            let start = self.at;
            self.at += 1;
            let is_end = match &self.source.as_bytes()[self.at..] {
                [letter, ..] if letter.is_ascii_alphabetic() => false,
                [b'/', letter, ..] if letter.is_ascii_alphabetic() => true,
                [b'!', b'-', b'-', ..] => {
                    self.skip_comment(start);
                    continue;
                }
                [b'!' | b'?' | b'/', ..] => {
                    self.at = self.past(start, ">");
                    if names_tag(&self.source[start + 1..], "!doctype") {
                        return Some(Token::Doctype);
                    }
                    continue;
                }
                _ => continue,
            };
            self.at += usize::from(is_end);
            return Some(match self.tag(start) {
                None => Token::Cut(start..self.at),
                Some((Tag { name, range, .. }, _)) if is_end => {
                    if matches!(&*name, "svg" | "math") {
                        self.foreign = self.foreign.saturating_sub(1);
                    }
                    Token::End { name, range }
                }
                Some((tag, closed)) => Token::Start(self.open(tag, closed)),
            });
        }
    }
}

/// Whether `text` starts with the whole tag name `name`, in any letter case.
pub(crate) fn names_tag(text: &str, name: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.get(name.len()).is_none_or(|&byte| ends_name(byte))
        && bytes
            .get(..name.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(name.as_bytes()))
}

fn ends_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>')
}

/// Decodes the character references of an attribute's value.
fn decode(value: &str) -> Cow<'_, str> {
    let Some((head, tail)) = value.split_once('&') else {
        return value.into();
    };
    let mut decoded = head.to_owned();
    for piece in tail.split('&') {
        let (characters, length) = reference(piece).unwrap_or((['&' as u32, 0], 0));
        let characters = characters.into_iter().filter(|&code| code != 0);
        decoded.extend(characters.map(|code| char::from_u32(code).unwrap_or('\u{fffd}')));
        decoded.push_str(&piece[length..]);
    }
    decoded.into()
}

/// The code points that the text after an `&` stands for, and how much of it that takes.
fn reference(text: &str) -> Option<([u32; 2], usize)> {
    let run = |from: usize, fits: &dyn Fn(char) -> bool| {
        let end = text[from..]
            .find(|each| !fits(each))
            .map_or(text.len(), |at| from + at);
        (end > from).then(|| (end, end + usize::from(text[end..].starts_with(';'))))
    };
    if let Some(number) = text.strip_prefix('#') {
        let (from, radix) = if number.starts_with(['x', 'X']) {
            (2, 16)
        } else {
            (1, 10)
        };
        let (end, length) = run(from, &|each| each.is_digit(radix))?;
        let code = match u32::from_str_radix(&text[from..end], radix) {
            Ok(0) | Err(_) => 0xfffd,
            Ok(code @ 0x80..=0x9f) => C1_REPLACEMENTS[code as usize - 0x80].map_or(code, u32::from),
            Ok(code) => code,
        };
        return Some(([code, 0], length));
    }
    let (end, length) = run(0, &|each| each.is_ascii_alphanumeric())?;
    let &(first, second) = NAMED_ENTITIES.get(&text[..length])?;
    (first != 0 && !text[end..].starts_with('=')).then_some(([first, second], length))
}
