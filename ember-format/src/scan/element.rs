//! How far unfenced markup reaches.

use std::ops::Range;

use super::code_span::code_span;
use super::fence::Opener;
use super::tag::{Kind, Tag, Token, token};
use super::text::{line_end, run_length};
use super::traits::{Traits, has_macro};

/// A top-level element, or several that stand side by side.
#[derive(Clone, Debug)]
pub(super) struct Markup {
    pub span: Range<usize>,
    pub traits: Traits,
    /// Whether the text ends inside a script, a sheet or a tag.
    pub cut: bool,
}

/// Reads the element that `root` starts, and says how far it had to look.
///
/// There is none if the tag only wraps Markdown or is merely mentioned. The caller then goes on
/// after the tag, and so finds the blocks inside.
pub(super) fn read(text: &str, root: &Tag, in_prose: bool) -> (Option<Markup>, usize) {
    let mut markup = Markup {
        span: root.start..root.end,
        traits: Traits::default(),
        cut: false,
    };
    markup.traits.see_tag(root);
    match root.kind {
        // A made-up tag wraps prose, unless it looks like something that a script would work on.
        Kind::Custom
            if !markup.traits.any(Traits::HANDLER | Traits::NAMED) && !root.name.contains('-') =>
        {
            (None, root.end)
        }
        Kind::Void | Kind::Input | Kind::Metadata => (Some(markup), root.end),
        Kind::Document if root.is("!doctype") => (Some(markup), root.end),
        kind if kind.is_raw() => {
            let end = root.past_end_tag(text);
            markup.span.end = end.unwrap_or(text.len());
            markup.cut = end.is_none();
            let read = markup.span.end;
            (
                Some(markup).filter(|markup| !is_mention(text, root, markup, in_prose)),
                read,
            )
        }
        _ => {
            let (markup, read) = read_children(text, root, markup);
            (
                markup.filter(|markup| !wraps_markdown(root, markup.traits)),
                read,
            )
        }
    }
}

/// Whether this is prose about a tag, as in "put it in a <script> tag", or a made-up `<style>`.
fn is_mention(text: &str, root: &Tag, markup: &Markup, in_prose: bool) -> bool {
    let content = &text[root.end..markup.span.end];
    let line = &content[..line_end(content, 0)];
    let sentence = line.starts_with([' ', ',', '.', '?', ':', ')'])
        && !line.trim().is_empty()
        && !line.contains(['=', '{', ';']);
    let unclosed_on_line = markup.cut || line.len() < content.len();
    let made_up =
        root.kind == Kind::Style && root.inside.is_empty() && !content.contains(['{', '@']);
    in_prose && sentence && unclosed_on_line || made_up
}

fn wraps_markdown(root: &Tag, traits: Traits) -> bool {
    if traits.any(Traits::SCRIPT | Traits::FIELD | Traits::DOCUMENT) {
        return false;
    }
    let prose = traits.any(Traits::MARKDOWN | Traits::PARAGRAPH);
    match root.kind {
        _ if traits.any(Traits::FENCE) => !traits.any(Traits::HANDLER),
        // The host would show the macro itself, and no block inside would hold it.
        Kind::Details | Kind::Box if traits.any(Traits::OWN_MACRO) && !traits.needs_frame() => {
            false
        }
        Kind::Details => prose && !(traits.any(Traits::SHEET) && traits.any(Traits::DEEP_INDENT)),
        Kind::Custom => !traits.any(Traits::HANDLER) && traits.any(Traits::CONTENT),
        Kind::Box => {
            traits.any(Traits::PARAGRAPH)
                && !traits.needs_frame()
                && !traits.any(Traits::SHEET | Traits::DEEP_INDENT)
        }
        _ => false,
    }
}

fn read_children(text: &str, root: &Tag, mut markup: Markup) -> (Option<Markup>, usize) {
    let bytes = text.as_bytes();
    let document = root.kind == Kind::Document;
    let one_paragraph = matches!(root.kind, Kind::Inline | Kind::Paragraph | Kind::Custom);
    // Where the element ends if its end tag never comes: before prose takes up again.
    let mut before_prose = None;
    let mut depth = 1;
    let mut open_boxes = 0_usize;
    let mut at = root.end;
    let mut read = at;
    while let Some(found) = bytes[at..]
        .iter()
        .position(|byte| matches!(byte, b'<' | b'`' | b'~'))
    {
        at += found;
        // Markup this full of stray marks is not worth a search for each.
        if read > text.len().saturating_mul(8) {
            return (None, read);
        }
        if bytes[at] != b'<' {
            let run = run_length(text, at);
            if run >= 3 && !document {
                read += line_end(text, at) - at;
                let glued = !text[..at]
                    .trim_end_matches([' ', '\t', '>'])
                    .ends_with('\n');
                if let Some(opener) = Opener::at(text, at, glued) {
                    let (ending, looked) = opener.close(text, &[], 0);
                    read += looked - at;
                    match ending {
                        Some(ending)
                            if opener.language.runs()
                                || text[at..ending.content_end].contains('<') =>
                        {
                            return (None, read.max(at));
                        }
                        Some(ending) => {
                            markup.traits.add(Traits::FENCE);
                            at = ending.marker.end;
                            continue;
                        }
                        None => {}
                    }
                }
            }
            at = match (bytes[at] == b'`' && !document).then(|| code_span(text, at)) {
                Some(Ok(end)) if !leaves_element(&text[at + run..end]) => end,
                Some(Ok(end) | Err(end)) => {
                    read += end - at;
                    at + run
                }
                None => at + run,
            };

            continue;
        }
        let token = token(text, at);
        if let Token::Text(end) = token {
            read += end - at;
            at += 1;
            continue;
        }
        let mut seen = markup.traits;
        let words = &text[markup.span.end..at];
        seen.see_text(words);
        if open_boxes == 0 && has_macro(words) {
            seen.add(Traits::OWN_MACRO);
        }
        if before_prose.is_none() && seen.any(Traits::PARAGRAPH) {
            if one_paragraph {
                return (None, read.max(at));
            }
            before_prose = Some(markup.clone());
        }
        markup.traits = seen;
        let end = match token {
            Token::Tag(tag) if tag.kind == Kind::Reasoning && !document => {
                return (None, read.max(at));
            }
            Token::Tag(tag) => {
                markup.traits.see_tag(&tag);
                if tag.is(root.name) {
                    depth += if tag.closing { -1 } else { 1 };
                }
                if tag.kind.is_block() {
                    open_boxes = open_boxes.saturating_add_signed(if tag.closing { -1 } else { 1 });
                }
                if tag.kind.is_raw() && !tag.closing {
                    tag.past_end_tag(text)
                } else {
                    Some(tag.end)
                }
            }
            Token::Comment(end) => end,
            Token::Cut(_) | Token::Text(_) => None,
        };
        at = end.unwrap_or(text.len());
        markup.span.end = at;
        markup.cut = end.is_none();
        if depth == 0 {
            return (Some(markup), read.max(at));
        }
    }
    let spans_blocks = matches!(root.kind, Kind::Document | Kind::Box | Kind::Svg);
    let markup = if document {
        markup
    } else {
        before_prose.unwrap_or(markup)
    };
    let has_children = markup.span.end > root.end;
    (
        (markup.cut || spans_blocks && has_children).then_some(markup),
        read.max(text.len()),
    )
}

/// Whether would-be inline code runs out of the element it starts in, as from a kaomoji's backtick.
fn leaves_element(code: &str) -> bool {
    code.find('<')
        .is_some_and(|at| at > 0 && code[at..].starts_with("</"))
}
