//! What a piece of markup holds, and from that, who should show it.

use std::ops::BitOr;

use ember_syntax::html::onload;

use super::tag::{Kind, Tag, Token, token};
use super::text::starts_with_folded;
use crate::Form;

/// A set of things seen in markup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Traits(u32);

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Traits {
    pub const SCRIPT: Self = Self(1);
    pub const HANDLER: Self = Self(1 << 1);
    pub const BUTTON: Self = Self(1 << 2);
    pub const FIELD: Self = Self(1 << 3);
    pub const DOCUMENT: Self = Self(1 << 4);
    pub const SHEET: Self = Self(1 << 5);
    pub const SVG: Self = Self(1 << 6);
    /// A picture with an `onerror` handler, or an `onload` that only changes looks.
    pub const FALLBACK: Self = Self(1 << 7);
    /// A `style` attribute.
    pub const STYLED: Self = Self(1 << 8);
    pub const LINK: Self = Self(1 << 9);
    /// An HTML element that belongs in a page's body.
    pub const ELEMENT: Self = Self(1 << 10);
    /// One that starts a line of its own.
    pub const BLOCK: Self = Self(1 << 11);
    /// Text or a picture.
    pub const CONTENT: Self = Self(1 << 12);
    /// An ellipsis that stands for an element's content.
    pub const ELLIPSIS: Self = Self(1 << 13);
    pub const BLANK_LINE: Self = Self(1 << 14);
    /// A tag that is indented as far as Markdown's code.
    pub const DEEP_INDENT: Self = Self(1 << 15);
    /// Emphasis, lists or other Markdown syntax.
    pub const MARKDOWN: Self = Self(1 << 16);
    /// Text set off by a blank line, as Markdown's paragraphs are.
    pub const PARAGRAPH: Self = Self(1 << 17);
    /// An `id` or `class` attribute, by which a script or sheet elsewhere could find it.
    pub const NAMED: Self = Self(1 << 18);
    /// A fence of plain text.
    pub const FENCE: Self = Self(1 << 19);
    /// A script without its end tag.
    pub const OPEN_SCRIPT: Self = Self(1 << 20);
    /// A variable macro in the outermost element's own lines, and not in a box inside it.
    pub const OWN_MACRO: Self = Self(1 << 21);

    /// Whether any of `these` was seen.
    pub fn any(self, these: Self) -> bool {
        self.0 & these.0 != 0
    }

    pub fn add(&mut self, these: Self) {
        self.0 |= these.0;
    }

    pub fn needs_frame(self) -> bool {
        self.any(Self::SCRIPT | Self::HANDLER | Self::BUTTON | Self::FIELD)
    }

    pub fn see_tag(&mut self, tag: &Tag) {
        // Controls count by their end tag or attributes: prose also says "<button>" and "<input>".
        if tag.closing {
            match tag.kind {
                Kind::Button => self.add(Self::BUTTON),
                Kind::Select if self.any(Self::ELEMENT) => self.add(Self::FIELD),
                _ => {}
            }
            return;
        }
        self.add(match tag.kind {
            Kind::Document => Self::DOCUMENT,
            Kind::Script => Self::SCRIPT,
            Kind::Style => Self::SHEET,
            Kind::Svg => Self::SVG | Self::ELEMENT | Self::BLOCK | Self::CONTENT,
            Kind::Box | Kind::Details | Kind::Paragraph => Self::ELEMENT | Self::BLOCK,
            Kind::Inline | Kind::Button => Self::ELEMENT,
            Kind::Void => Self::ELEMENT | Self::CONTENT,
            Kind::Textarea => Self::ELEMENT | Self::FIELD,
            Kind::Input if tag.inside.contains('=') => Self::ELEMENT | Self::FIELD,
            Kind::Custom if tag.is("option") => Self::ELEMENT,
            _ => Self::default(),
        });
        for attribute in tag.attributes.iter().filter(|it| !it.value.is_empty()) {
            let (name, value) = (&*attribute.name, &*attribute.value);
            let is = |known: &str| name == known;
            let restyles = || is("onload") && onload::restylings(value).is_some();
            if tag.is("img") && (is("onerror") || restyles()) {
                self.add(Self::FALLBACK);
            } else if is_handler(name)
                || is("href") && starts_with_folded(value.trim_start(), "javascript:")
            {
                self.add(Self::HANDLER);
            } else if is("href") && tag.is("a") {
                self.add(Self::LINK);
            } else if is("style") {
                self.add(Self::STYLED);
            } else if is("id") || is("class") {
                self.add(Self::NAMED);
            }
        }
    }

    /// Takes note of the text between two tags.
    pub fn see_text(&mut self, text: &str) {
        let mut lines = text.split('\n').enumerate().peekable();
        let mut after_blank = false;
        while let Some((index, line)) = lines.next() {
            let words = line.trim_start_matches([' ', '\t', '>']);
            let deep = index > 0
                && (line.ends_with("    ") && words.is_empty()
                    || line.starts_with("    ")
                    || line.starts_with('\t'));
            let words = words.trim_ascii_end();
            if words.is_empty() {
                if lines.peek().is_none() && deep {
                    self.add(Self::DEEP_INDENT);
                } else if lines.peek().is_some() && index > 0 {
                    self.add(Self::BLANK_LINE);
                    after_blank = true;
                }
                continue;
            }
            self.add(Self::CONTENT);
            if matches!(words, "..." | "…") {
                self.add(Self::ELLIPSIS);
            }
            if after_blank && !deep {
                self.add(Self::PARAGRAPH);
            }
            if has_emphasis(words) || index > 0 && !deep && starts_markdown_block(words) {
                self.add(Self::MARKDOWN);
            }
        }
    }

    pub fn of(markup: &str) -> Self {
        let mut traits = Self::default();
        let mut at = 0;
        while let Some(found) = markup[at..].find('<') {
            traits.see_text(&markup[at..at + found]);
            at = match token(markup, at + found) {
                Token::Tag(tag) => {
                    traits.see_tag(&tag);
                    if tag.kind.is_raw() && !tag.closing {
                        let end = tag.past_end_tag(markup);
                        if end.is_none() && tag.kind == Kind::Script && !tag.inside.ends_with('/') {
                            traits.add(Self::OPEN_SCRIPT);
                        }
                        end.unwrap_or(markup.len())
                    } else {
                        tag.end
                    }
                }
                Token::Comment(end) => end.unwrap_or(markup.len()),
                Token::Cut(_) => markup.len(),
                Token::Text(end) => end,
            };
        }
        traits.see_text(&markup[at..]);
        traits
    }
}

/// Variables are read under an app's permissions, and only a frame follows their changes.
pub(super) fn has_macro(markup: &str) -> bool {
    ember_syntax::macros::find(markup).next().is_some()
}

/// Made-up tags have attributes such as `online` and `one`, so the event's name has to be real.
fn is_handler(attribute: &str) -> bool {
    const EVENTS: [&str; 32] = [
        "click",
        "dblclick",
        "auxclick",
        "mouse",
        "pointer",
        "touch",
        "key",
        "input",
        "change",
        "submit",
        "reset",
        "load",
        "error",
        "focus",
        "blur",
        "drag",
        "drop",
        "scroll",
        "wheel",
        "toggle",
        "animation",
        "transition",
        "contextmenu",
        "play",
        "pause",
        "ended",
        "timeupdate",
        "select",
        "resize",
        "paste",
        "before",
        "begin",
    ];
    starts_with_folded(attribute, "on")
        && EVENTS
            .iter()
            .any(|event| starts_with_folded(&attribute[2..], event))
}

fn has_emphasis(words: &str) -> bool {
    let mut marks = 0;
    for pair in words.as_bytes().windows(2) {
        match pair {
            b"](" | b"~~" => return true,
            [b'*' | b'`', next] if *next != b' ' => marks += 1,
            [previous, b'*' | b'`'] if *previous != b' ' => marks += 1,
            _ => {}
        }
    }
    marks >= 2
}

fn starts_markdown_block(words: &str) -> bool {
    ["- ", "* ", "+ ", "# ", "##", "|", "1. "]
        .iter()
        .any(|marker| words.starts_with(marker))
}

/// The form of a fence that is labelled as HTML, or none for a snippet that is there to be read.
pub(super) fn labelled_form(body: &str, closed: bool) -> Option<Form> {
    let traits = Traits::of(body);
    if traits.needs_frame() {
        return Some(Form::Html);
    }
    let designed = traits.any(Traits::STYLED | Traits::SVG)
        || traits.any(Traits::SHEET) && traits.any(Traits::ELEMENT | Traits::CONTENT);
    // The sanitizer would leave nothing of a bare link but its words.
    let only_link = traits.any(Traits::LINK) && !traits.any(Traits::BLOCK | Traits::DOCUMENT);
    let draws = traits.any(Traits::CONTENT)
        && !only_link
        && !traits.any(Traits::ELLIPSIS)
        && body.contains('<');
    (designed || draws || !closed).then_some(Form::Static)
}

/// The form of a fence that names no language, or none if it holds plain text.
pub(super) fn bare_form(body: &str, closed: bool) -> Option<Form> {
    let mut markup = body.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if markup.starts_with("<?xml") {
        markup = markup.split_once("?>")?.1.trim_start();
    }
    let first = loop {
        match markup.starts_with('<').then(|| token(markup, 0))? {
            Token::Comment(Some(end)) => markup = markup[end..].trim_start(),
            Token::Tag(tag) => break tag,
            _ => return None,
        }
    };
    let traits = Traits::of(markup);
    let complete = !closed || markup.ends_with('>');
    // Stat blocks have lines such as `<Body> bruised` and `<Style> casual`.
    let paired =
        !closed || markup.contains("</") || first.inside.contains('=') || first.is("!doctype");
    let capitalized = first.name.starts_with(|c: char| c.is_ascii_uppercase())
        && first.name.ends_with(|c: char| c.is_ascii_lowercase());
    let html = first.kind != Kind::Custom && !capitalized;
    let code = traits.any(Traits::SCRIPT | Traits::HANDLER);
    let is_markup = paired
        && (code
            || complete
                && (traits.any(Traits::STYLED)
                    || html
                        && (traits.needs_frame()
                            || traits.any(Traits::BLOCK | Traits::DOCUMENT | Traits::SHEET))));
    is_markup.then(|| labelled_form(body, closed))?
}
