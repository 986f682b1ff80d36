//! SillyTavern's macros, such as `{{roll:d6}}`, in text that is read before they are expanded.

use std::borrow::Cow;

/// Unicode keeps these three out of text. The first two enclose a macro's number.
const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';
/// Starts a string that stood in JSON without quotes, and has a macro in it.
pub(super) const UNQUOTED: char = '\u{fdd2}';

/// The bytes in a macro, and the macros in a text, that are masked.
const LONGEST: usize = 2000;
const MOST: usize = 20_000;

/// `text` without the macros that expand to nothing: `{{// a note}}`, `{{noop}}` and `{{trim}}`.
pub fn without_notes(text: &str) -> Cow<'_, str> {
    let (mut out, mut copied) = (String::new(), 0);
    let mut has_scoped_end = true;
    for (at, _) in text.match_indices("{{") {
        if at < copied {
            continue;
        }
        let rest = &text[at..];
        let inside = rest[2..].trim_start_matches(' ');
        let is = |name: &str| (inside.get(..6)).is_some_and(|it| it.eq_ignore_ascii_case(name));
        if !inside.starts_with("//") && !is("noop}}") && !is("trim}}") {
            continue;
        }
        let scoped = (has_scoped_end && rest.starts_with("{{//}}")).then(|| {
            let end = rest.find("{{///}}");
            has_scoped_end = end.is_some();
            Some(end? + "{{///}}".len())
        });
        let nested = || length(&rest[..rest.floor_char_boundary(LONGEST)]);
        let Some(length) =
            (scoped.flatten().or_else(nested)).or_else(|| Some(rest.find("}}")? + 2))
        else {
            break;
        };
        out.push_str(&text[copied..at]);
        copied = at + length;
    }
    match copied {
        0 => text.into(),
        _ => (out + &text[copied..]).into(),
    }
}

/// Of the macro at the start of `text`, with those inside it.
fn length(text: &str) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 2, 1);
    while depth > 0 {
        (depth, at) = match bytes.get(at..at + 2)? {
            b"{{" => (depth + 1, at + 2),
            b"}}" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

/// A text in which each macro is one plain word, whatever brackets, commas and quotes it has.
pub struct Masked<'a> {
    pub text: String,
    macros: Vec<&'a str>,
}

impl<'a> Masked<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut out, mut macros, mut copied) = (String::new(), Vec::new(), 0);
        for (at, _) in text.match_indices("{{").take(MOST) {
            let rest = &text[at..];
            let is_named = rest[2..]
                .trim_start_matches(' ')
                .starts_with(char::is_alphabetic);
            if at < copied || !is_named {
                continue;
            }
            let found = length(&rest[..rest.floor_char_boundary(LONGEST)]).map(|it| &rest[..it]);
            // With an odd quote, these braces start in a string and end two objects of JSON.
            let is_macro =
                |it: &&str| !it.contains('\n') && it.matches('"').count().is_multiple_of(2);
            if let Some(found) = found.filter(is_macro) {
                out += &format!("{}{OPEN}{}{CLOSE}", &text[copied..at], macros.len());
                macros.push(found);
                copied = at + found.len();
            }
        }
        let text = out + &text[copied..];
        Self { text, macros }
    }

    /// A command that was read from [`text`](Self::text), with its macros as they were written.
    pub fn restore(&self, command: &str) -> String {
        let unquoted = format!("\"{UNQUOTED}");
        let mut pieces = command.split(&unquoted);
        let mut bare = pieces.next().unwrap_or_default().to_owned();
        bare.extend(pieces.map(|it| it.replacen('"', "", 1)));

        let mut pieces = bare.split(OPEN);
        let mut out = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let found = piece.split_once(CLOSE).and_then(|(number, rest)| {
                Some([*self.macros.get(number.parse::<usize>().ok()?)?, rest])
            });
            out.extend(found.unwrap_or(["", piece]));
        }
        out
    }
}

/// Whether a masked text can stand in JSON without quotes, and may yet become a number there.
pub(super) fn is_bare_value(text: &str) -> bool {
    text.contains(OPEN) && !text.contains(['"', '\\', '\n'])
}

/// Whether a masked text is nothing but macros and arithmetic.
pub(super) fn is_arithmetic(text: &str) -> bool {
    let is_part =
        |it: char| it.is_ascii_digit() || [OPEN, CLOSE].contains(&it) || "+-*/.() ".contains(it);
    text.contains(OPEN) && text.chars().all(is_part)
}
