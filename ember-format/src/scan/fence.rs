//! Where a fence opens and where it closes.
//!
//! CommonMark's rules come first. Beyond them, a marker may be glued to a tag, to prose or to the
//! last line of code, and a marker inside a document's script or text area is that document's
//! text. Each such guess keeps CommonMark's answer to fall back on.

use std::ops::Range;

use super::container::{Container, Cursor};
use super::tag::{Kind, Token, starts_block, token};
use super::text::{
    before_break, line_end, past_end_tag, run_length, starts_with_folded, starts_with_marker,
    starts_with_name,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Javascript,
    Html,
    Ember,
    /// Quotes other fences, often without a longer marker.
    Markdown,
    Unnamed,
    Other,
}

impl Language {
    /// The language that an info string names, and the rest of that string.
    fn split(info: &str) -> (Self, &str) {
        let named = info.trim_start_matches(['{', '.']);
        let length = named
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"+#_-".contains(byte))
            .count();
        let (word, rest) = named.split_at(length);
        let language = match word.to_ascii_lowercase().trim_start_matches("language-") {
            "js" | "javascript" => Self::Javascript,
            "html" | "htm" | "html5" => Self::Html,
            "ember" => Self::Ember,
            "md" | "markdown" => Self::Markdown,
            "" if info.is_empty() || info.starts_with('<') => Self::Unnamed,
            _ => Self::Other,
        };
        (language, rest.trim_start())
    }

    fn runs(self) -> bool {
        matches!(self, Self::Javascript | Self::Html | Self::Ember)
    }
}

pub(super) struct Opener {
    pub start: usize,
    pub length: usize,
    pub language: Language,
    /// Where the content starts: on the next line, unless markup follows the marker at once.
    pub content: usize,
    /// Whether this may be no fence at all, if nothing closes it.
    doubtful: bool,
    /// Whether words stand before the marker.
    in_prose: bool,
}

/// How a fence ends.
#[derive(Clone)]
pub(super) struct Ending {
    pub content_end: usize,
    /// The closing marker, which is empty for a fence that was cut off.
    pub marker: Range<usize>,
}

impl Ending {
    fn cut(at: usize) -> Self {
        Self {
            content_end: at,
            marker: at..at,
        }
    }
}

impl Opener {
    /// Reads the marker at `start`, which is `glued` if something stands before it on its line.
    pub fn at(text: &str, start: usize, glued: bool) -> Option<Self> {
        if !starts_with_marker(&text[start..]) {
            return None;
        }
        let length = run_length(text, start);
        let tildes = text.as_bytes()[start] == b'~';
        let end = line_end(text, start);
        let line = &text[start + length..end];
        let info = line.trim();
        let (language, rest) = Language::split(info);
        let inline_markup = matches!(language, Language::Html | Language::Unnamed)
            && (starts_block(rest) || rest.starts_with("<!--"));
        if !tildes && info.contains(if inline_markup { "```" } else { "`" }) {
            return None;
        }
        let next_line = text.len().min(end + 1);
        let content = if inline_markup {
            start + length + line.trim_end().len() - rest.len()
        } else {
            next_line
        };
        let after_tag = text[..start].trim_end_matches([' ', '\t']).ends_with('>');
        let plausible = match language {
            _ if !glued || inline_markup => true,
            Language::Unnamed => {
                info.is_empty()
                    && (!tildes && after_tag || starts_block(text[next_line..].trim_start()))
            }
            _ if language.runs() => rest.is_empty() || after_tag || rest.contains('='),
            _ => !tildes && rest.is_empty(),
        };
        let divider = tildes && (info.is_empty() || info.ends_with('~')) && !language.runs();
        let doubtful =
            divider || glued && !language.runs() && !starts_block(text[content..].trim_start());
        plausible.then_some(Self {
            start,
            length,
            language,
            content,
            doubtful,
            in_prose: glued && !after_tag,
        })
    }

    /// Finds the fence's end, or none if it is no fence after all, and says how far it read.
    pub fn close(
        &self,
        text: &str,
        containers: &[Container],
        indent: usize,
    ) -> (Option<Ending>, usize) {
        let mark = char::from(text.as_bytes()[self.start]);
        let markup = self.language == Language::Html
            || self.language == Language::Unnamed
                && text[self.content..].trim_start().starts_with('<');
        let mut raw = RawText {
            read: self.content,
            inside: 0..0,
            lookahead: 0,
        };
        let mut fallback = None;
        let mut dedented = false;
        let mut quoted_fences = 0;
        let mut line = self.content;
        while line < text.len() {
            let end = line_end(text, line);
            let content_end = before_break(text, line).max(self.content);
            let mut cursor = Cursor::new(text, line);
            let followed = if text[..line].ends_with('\n') {
                cursor.follow(containers)
            } else {
                containers.len()
            };
            if followed < containers.len() {
                let mut probe = cursor;
                let sibling = probe.open(0).is_some();
                if containers[followed..].contains(&Container::Quote)
                    || sibling
                    || !(markup || self.language.runs())
                {
                    return (fallback.or(Some(Ending::cut(content_end))), end);
                }
                // Models and regex scripts often leave a listed fence's content unindented.
                fallback.get_or_insert(Ending::cut(content_end));
                dedented = true;
            }
            let depth = cursor.skip_blanks(usize::MAX);
            let first = cursor.at;
            let mut from = first;
            while let Some(found) = text[from..end].find(mark) {
                let at = from + found;
                let run = run_length(text, at);
                from = at + run;
                if run < self.length {
                    continue;
                }
                let leading = at == first;
                let Some(length) = self.closer_length(text, at..from, end, markup) else {
                    if leading && text[from..].starts_with(|c: char| c.is_ascii_alphabetic()) {
                        if self.language == Language::Markdown {
                            quoted_fences += 1;
                        } else if (dedented || self.in_prose) && !(markup && raw.covers(text, at)) {
                            return (fallback, end);
                        }
                    }
                    continue;
                };
                let alone = text[from..end].trim().is_empty();
                let accepted = if leading {
                    depth < indent + 4
                        || markup
                        || self.language.runs() && self.length == 3 && is_last_marker(text, end)
                } else {
                    let code = text[first..at].trim_end();
                    mark == '`' && self.ends_code(code, markup) && (alone || code.ends_with('>'))
                };
                if !accepted {
                    continue;
                }
                let ending = Ending {
                    content_end: if leading { content_end } else { at },
                    marker: at..at + length,
                };
                let inside = quoted_fences > 0 || markup && raw.covers(text, at);
                if !inside {
                    return (Some(ending), end.max(raw.lookahead));
                }
                if leading && alone {
                    quoted_fences -= usize::from(quoted_fences > 0);
                    fallback.get_or_insert(ending);
                }
            }
            line = end + 1;
        }
        let cut = Ending::cut(before_break(text, text.len()).max(self.content));
        (fallback.or((!self.doubtful).then_some(cut)), text.len())
    }

    /// How much of a long enough marker closes this fence, going by what follows it on its line.
    fn closer_length(
        &self,
        text: &str,
        marker: Range<usize>,
        end: usize,
        markup: bool,
    ) -> Option<usize> {
        let after = text[marker.end..end].trim_start();
        // Two regex scripts' fences, back to back.
        let doubled = marker.len() == self.length * 2
            && (Language::split(after.trim_end()).0.runs()
                || markup && starts_document(text[marker.end..].trim_start()));
        if doubled {
            return Some(self.length);
        }
        let spaced = after.len() < end - marker.end;
        let prose = (markup || self.language.runs()) && !after.starts_with(['`', '~']) && {
            let (language, rest) = Language::split(after);
            let word = after.starts_with(|c: char| c.is_ascii_alphanumeric());
            let sentence =
                !rest.is_empty() && (spaced || after.starts_with(|c: char| c.is_ascii_uppercase()));
            !language.runs()
                && (word && sentence || after.starts_with(|c: char| !c.is_ascii() || c == '*'))
        };
        (after.is_empty() || after.starts_with('<') || prose).then_some(marker.len())
    }

    /// Whether a marker after `code`, on the same line, is likely to be the closer.
    fn ends_code(&self, code: &str, markup: bool) -> bool {
        if code.ends_with('\\') || code.contains("```") {
            return false;
        }
        if markup {
            return code.ends_with('>') || !code.contains('<') && code.ends_with([';', '}']);
        }
        let comment =
            code.starts_with(['*', '/']) && !code.ends_with("*/") || code.contains(" // ");
        self.language.runs()
            && !comment
            && code.ends_with(|c: char| c.is_ascii_alphanumeric() || ";})]>'\"/".contains(c))
    }
}

/// Whether no bare marker comes next, so that an over-indented one before `from` is the closer.
fn is_last_marker(text: &str, from: usize) -> bool {
    text[from..]
        .find("```")
        .is_none_or(|at| text[from + at + 3..].starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn starts_document(text: &str) -> bool {
    ["<!doctype", "<html", "<head", "<body"]
        .iter()
        .any(|tag| starts_with_folded(text, tag))
}

/// Follows a fence's markup to tell whether a marker is the text of a script, comment or the like.
struct RawText {
    read: usize,
    inside: Range<usize>,
    lookahead: usize,
}

impl RawText {
    fn covers(&mut self, text: &str, marker: usize) -> bool {
        while let Some(found) = text
            .get(self.read..marker)
            .and_then(|unread| unread.find('<'))
        {
            let start = self.read + found;
            let (from, end, name) = match token(text, start) {
                Token::Tag(tag)
                    if !tag.closing
                        && (tag.kind.is_raw()
                            || tag.is("pre")
                            || tag.is("template")
                            || tag.kind == Kind::Document && tag.is("body")) =>
                {
                    (tag.end, past_end_tag(text, tag.end, tag.name), tag.name)
                }
                Token::Tag(tag) => {
                    self.read = tag.end.min(marker);
                    continue;
                }
                Token::Comment(end) => (start + 4, end, "!--"),
                Token::Text(end) => {
                    self.read = end.min(marker);
                    continue;
                }
                Token::Cut(_) => (start, None, ""),
            };
            self.lookahead = self.lookahead.max(end.unwrap_or(text.len()));
            // An end tag that follows another start tag may belong to a later block.
            let reopened = |end: usize| {
                let later = &text[marker.min(end)..end];
                later
                    .match_indices('<')
                    .any(|(at, _)| starts_with_name(&later[at + 1..], name))
            };
            match end {
                Some(end) if !reopened(end) => {
                    self.inside = from..end;
                    self.read = end;
                }
                _ => self.read = marker,
            }
        }
        self.read = self.read.max(marker);
        self.inside.contains(&marker)
    }
}
