//! How text is spelled so that each language reads it back as that text.

use std::fmt::Write;

/// For HTML's text and quoted attributes. It has no line breaks, and spells no macro.
pub(super) fn html(text: &str) -> String {
    references(text, |it| "&<>\"'{\n\r".contains(it))
}

/// For any place in HTML but raw text, attributes without quotes included.
pub(super) fn unquoted_html(text: &str) -> String {
    references(text, |it| {
        it.is_ascii_whitespace() || "&<>\"'`=/".contains(it)
    })
}

/// For the inside of a string in JavaScript or JSON, in any quotes and in any script element.
pub(super) fn string(text: &str) -> String {
    unicode(text, |it| "\\'\"`{<>&/!".contains(it))
}

/// For a regular expression, or for a place in code of which nothing is known.
pub(super) fn word(text: &str) -> String {
    unicode(text, |it| it.is_ascii() && !it.is_ascii_alphanumeric())
}

/// For a value, string or address in CSS. It may be `rgb(0 0 0 / 50%)`, but ends nothing.
pub(super) fn css(text: &str) -> String {
    let depth = text.bytes().try_fold(0_usize, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    let is_plain = |it: char| match it {
        '(' | ')' => depth == Some(0),
        _ => !it.is_ascii() || it.is_ascii_alphanumeric() || " #%+,-./:=?_".contains(it),
    };
    spell(
        text,
        |it| !is_plain(it),
        |out, code| write!(out, "\\{code:x} "),
    )
}

/// `text` with a backslash in each start or end tag of `element`, so that it can be its raw text.
pub(super) fn raw_text(text: &str, element: &str) -> String {
    let mut pieces = text.split('<');
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.strip_prefix('/').unwrap_or(piece);
        let is_own =
            name.len() > element.len() && ember_syntax::html::starts_with_tag_name(name, element);
        escaped.extend([if is_own { "<\\" } else { "<" }, piece]);
    }
    escaped
}

fn references(text: &str, is_special: impl Fn(char) -> bool) -> String {
    spell(text, is_special, |out, code| write!(out, "&#{code};"))
}

fn unicode(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let ends_line = |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}');
    spell(
        text,
        |it| is_special(it) || ends_line(it),
        |out, code| write!(out, "\\u{code:04x}"),
    )
}

fn spell(
    text: &str,
    is_special: impl Fn(char) -> bool,
    escape: impl Fn(&mut String, u32) -> std::fmt::Result,
) -> String {
    let mut spelled = String::with_capacity(text.len());
    for character in text.chars() {
        if is_special(character) {
            escape(&mut spelled, character.into()).expect("a string takes any text");
        } else {
            spelled.push(character);
        }
    }
    spelled
}
