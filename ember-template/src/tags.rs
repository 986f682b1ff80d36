//! Cuts a template into text and tags.

use std::collections::HashMap;

use ember_text::text;

use crate::Error;

const ESCAPE: &str = "<#escape-ejs>";
const ESCAPE_END: &str = "<#/escape-ejs>";

#[derive(Debug, PartialEq)]
pub(crate) enum Piece<'a> {
    Text(&'a str),
    /// With the line on which it starts.
    Code(&'a str, usize),
    Print(&'a str, usize),
}

/// Whether a text is a template. One that never closes a tag, as in "under <%5", is only prose.
pub fn has_tags(text: &str) -> bool {
    text.split_once("<%").is_some_and(|it| it.1.contains("%>"))
}

/// `source` must have only `\n` as its line ending.
pub(crate) fn pieces(source: &str) -> Result<Vec<Piece<'_>>, Error> {
    if !has_tags(source) {
        return Ok(vec![Piece::Text(source)]);
    }
    let partners = partners(source);
    let last_escape_end = source.rfind(ESCAPE_END);
    let mut pieces = Vec::new();
    let (mut from, mut at) = (0, 0);
    let (mut line, mut counted) = (1, 0);
    while let Some(found) = source[at..].find(['<', '%']) {
        at += found;
        let (before, rest) = (&source[from..at], &source[at..]);
        if rest.starts_with("<%%") || rest.starts_with("%%>") {
            let plain = if rest.starts_with('<') { "<%" } else { "%>" };
            pieces.extend([Piece::Text(before), Piece::Text(plain)]);
            at += 3;
        } else if last_escape_end > Some(at)
            && let Some((inner, _)) =
                (rest.strip_prefix(ESCAPE)).and_then(|it| it.split_once(ESCAPE_END))
        {
            pieces.extend([Piece::Text(before), Piece::Text(inner)]);
            at += ESCAPE.len() + inner.len() + ESCAPE_END.len();
        } else if let Some(inside) = rest.strip_prefix("<%") {
            line += source[counted..at].matches('\n').count();
            counted = at;
            let first = || Some(at + 2 + inside.find("%>")?);
            let close = (partners.get(&at).copied().or_else(first))
                .ok_or_else(|| Error::at(line, text!("this <% is never closed by %>")))?;
            let tag = Tag::read(&source[at + 2..close], line);
            pieces.push(Piece::Text(match tag.eats_before {
                true => before.trim_end_matches([' ', '\t']),
                false => before,
            }));
            at = source.len() - tag.trim(&source[close + 2..]).len();
            pieces.extend(tag.piece);
        } else {
            at += 1;
            continue;
        }
        from = at;
    }
    pieces.push(Piece::Text(&source[from..]));
    pieces.retain(|it| *it != Piece::Text(""));
    Ok(pieces)
}

/// Where each `<%` is closed, if tags nest. So code can hold a whole template in a string.
fn partners(source: &str) -> HashMap<usize, usize> {
    let (mut open, mut partners) = (Vec::new(), HashMap::new());
    let mut at = 0;
    while at < source.len() {
        at += match source.as_bytes()[at..] {
            [b'<', b'%', b'%', ..] | [b'%', b'%', b'>', ..] => 3,
            [b'<', b'%', ..] => {
                open.push(at);
                2
            }
            [b'%', b'>', ..] => {
                partners.extend(open.pop().map(|start| (start, at)));
                2
            }
            _ => 1,
        };
    }
    partners
}

struct Tag<'a> {
    /// None for a comment.
    piece: Option<Piece<'a>>,
    eats_before: bool,
    eats_blanks: bool,
    eats_break: bool,
}

impl<'a> Tag<'a> {
    fn read(inside: &'a str, line: usize) -> Self {
        let body = inside.strip_prefix(['_', '=', '-', '#']).unwrap_or(inside);
        let code = body.strip_suffix(['_', '-']).unwrap_or(body);
        Self {
            piece: match inside.bytes().next() {
                Some(b'#') => None,
                Some(b'=' | b'-') => Some(Piece::Print(code, line)),
                _ => Some(Piece::Code(code, line)),
            },
            eats_before: inside.starts_with('_'),
            eats_blanks: body.ends_with('_'),
            eats_break: code.len() < body.len(),
        }
    }

    fn trim(&self, mut after: &'a str) -> &'a str {
        if self.eats_blanks {
            after = after.trim_start_matches([' ', '\t']);
        }
        (after.strip_prefix('\n').filter(|_| self.eats_break)).unwrap_or(after)
    }
}
