//! Where a fence opens and where it closes.
//!
//! CommonMark's rules come first. Beyond them, a marker may be glued to a tag, to prose or to the
//! last line of code, and a marker inside a document's script or text area is that document's
//! text. Each such guess keeps CommonMark's answer to fall back on.

use std::ops::Range;

use super::container::{Container, Cursor};
use super::language::{Language, starts_app};
use super::literal::Literals;
use super::tag::starts_block;
use super::text::{before_break, line_end, run_length, starts_with_folded, starts_with_marker};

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
        if !plausible {
            return None;
        }
        let divider = tildes && (info.is_empty() || info.ends_with('~')) && !language.runs();
        let doubtful =
            divider || glued && !language.runs() && !starts_block(text[content..].trim_start());
        Some(Self {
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
        let mut literals = Literals::new(self.content, markup);
        let has_literals =
            markup || self.language == Language::Javascript && mark == '`' && self.length == 3;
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
            let mut first = cursor.at;
            if markup || self.language.runs() {
                first = end - text[first..end].trim_start_matches(is_invisible).len();
            }
            let mut from = first;
            let mut markers = 0;
            while let Some(found) = text[from..end].find(mark) {
                let at = from + found;
                let run = run_length(text, at);
                from = at + run;
                if run < self.length {
                    continue;
                }
                let leading = at == first;
                markers += 1;
                let Some(length) = self.closer_length(text, at..from, end, markup) else {
                    if leading && text[from..].starts_with(|c: char| c.is_ascii_alphabetic()) {
                        if self.language == Language::Markdown {
                            quoted_fences += 1;
                        } else if (dedented || self.in_prose)
                            && !(has_literals && literals.cover(text, at))
                        {
                            return (fallback, end);
                        }
                    }
                    continue;
                };
                let alone = text[from..end].trim_start().is_empty();
                let accepted = if leading {
                    depth < indent + 4
                        || markup
                        || self.language.runs()
                            && self.length == 3
                            && is_last_marker(text, end, mark)
                } else if mark != '`' || markers > 1 {
                    false
                } else if markup || self.language.runs() {
                    let code = text[first..at].trim_end();
                    let after_end_tag = code.ends_with('>')
                        && code
                            .rsplit('<')
                            .next()
                            .is_some_and(|tag| tag.starts_with('/'));
                    ends_code(code, markup) && (alone || after_end_tag)
                } else {
                    alone
                        && self.language != Language::Markdown
                        && !text[..at].ends_with([' ', '\t', '>'])
                        && is_last_marker(text, end, mark)
                };
                if !accepted {
                    continue;
                }
                let ending = Ending {
                    content_end: if leading { content_end } else { at },
                    marker: at..at + length,
                };
                let inside = quoted_fences > 0 || has_literals && literals.cover(text, at);
                if !inside {
                    return (Some(ending), end.max(literals.lookahead));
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
            && (starts_app(after) || markup && starts_document(text[marker.end..].trim_start()));
        if doubled {
            return Some(self.length);
        }
        let spaced = after.len() < end - marker.end;
        let prose = (markup || self.language.runs()) && !after.starts_with(['`', '~']) && {
            let (language, rest) = Language::split(after);
            let word = after.starts_with(|c: char| c.is_ascii_alphanumeric());
            let sentence =
                !rest.is_empty() && (spaced || after.starts_with(|c: char| c.is_ascii_uppercase()));
            // A regex script's fence can replace a few words in the middle of a sentence.
            let sentence_goes_on = markup
                && (after.starts_with(|c| ".,;:!?\"'()[]_-".contains(c))
                    || word && spaced && is_last_marker(text, end, '`'));
            !language.runs()
                && (word && sentence
                    || sentence_goes_on
                    || after.starts_with(|c: char| !c.is_ascii() || c == '*'))
        };
        let next_app = after.strip_prefix("```").is_some_and(starts_app);
        (after.is_empty() || after.starts_with('<') || prose || next_app).then_some(marker.len())
    }
}

/// Such as the wide space that indents a Chinese or Japanese paragraph.
fn is_invisible(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

/// Whether a marker after `code`, on the same line, is likely to be the closer.
fn ends_code(code: &str, markup: bool) -> bool {
    if markup {
        return code.ends_with('>') || !code.contains('<') && code.ends_with([';', '}']);
    }
    let comment = code.starts_with(['*', '/']) && !code.ends_with("*/") || code.contains(" // ");
    !comment && code.ends_with(|c: char| c.is_ascii_alphanumeric() || ";})]>'\"/".contains(c))
}

/// Whether no bare marker comes after `from`, so that a misplaced one before it is the closer.
fn is_last_marker(text: &str, from: usize, mark: char) -> bool {
    let rest = &text[from..];
    rest.find(if mark == '`' { "```" } else { "~~~" })
        .is_none_or(|at| rest[at + 3..].starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn starts_document(text: &str) -> bool {
    ["<!doctype", "<html", "<head", "<body"]
        .iter()
        .any(|tag| starts_with_folded(text, tag))
}
