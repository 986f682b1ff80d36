//! Tags and their attributes. Ranges are byte offsets into the source.

use std::borrow::Cow;
use std::ops::Range;

/// A piece of markup. Text is what lies between tokens.
#[derive(Clone, Debug)]
pub enum Token<'s> {
    /// A start tag, with its element's raw text if it has any.
    Start(Tag<'s>),
    /// An end tag.
    End(Tag<'s>),
    /// A doctype.
    Doctype(Range<usize>),
    /// A comment, or something else in brackets that is never shown, such as `<?xml?>`.
    Comment(Range<usize>),
    /// One of the others, which the source ends in the middle of.
    Cut(Range<usize>),
}

impl Token<'_> {
    /// All of it, with any raw text and the end tag after that.
    pub fn range(&self) -> Range<usize> {
        match self {
            Self::Start(tag) | Self::End(tag) => tag.range.start..tag.end,
            Self::Doctype(range) | Self::Comment(range) | Self::Cut(range) => range.clone(),
        }
    }
}

/// A start tag or an end tag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tag<'s> {
    /// In lower case.
    pub name: Cow<'s, str>,
    /// From `<` to `>`.
    pub range: Range<usize>,
    /// In the source's order, with any repeats.
    pub attributes: Vec<Attribute<'s>>,
    /// It ends with `/>`.
    pub self_closing: bool,
    /// For an element that holds raw text, that text.
    pub text: Option<Range<usize>>,
    /// Where the tag ends, or the end tag after its raw text.
    pub end: usize,
}

/// One attribute of a tag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attribute<'s> {
    /// In lower case.
    pub name: Cow<'s, str>,
    /// Where the name stands.
    pub name_range: Range<usize>,
    /// With its character references decoded.
    pub value: Cow<'s, str>,
    /// With its quotes. Empty if there is no value.
    pub value_range: Range<usize>,
}

impl Tag<'_> {
    /// The value of the first attribute of this name, trimmed.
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
    /// Whether its name has the form of an event handler's.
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
