//! Writes YAML in the style of JavaScript's `yaml` package, which cards' prompts were tuned on.
//!
//! serde_yaml indents lists and quotes differently, and its emitter would add to the download.

use serde_json::Value;

const LINE_WIDTH: usize = 80;
const MIN_TEXT_WIDTH: usize = 20;

pub(super) fn write(value: &Value) -> String {
    let mut out = String::new();
    write_value(value, 0, 0, &mut out);
    out.truncate(out.trim_end().len());
    out
}

fn new_line(margin: usize, out: &mut String) {
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', margin));
}

/// Later lines start at `margin`. The first counts as starting at `column`.
fn write_value(value: &Value, margin: usize, column: usize, out: &mut String) {
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (at, item) in items.iter().enumerate() {
                if at > 0 {
                    new_line(margin, out);
                }
                out.push_str("- ");
                write_value(item, margin + 2, margin + 2, out);
            }
        }
        Value::Object(members) if !members.is_empty() => {
            for (at, (key, member)) in members.iter().enumerate() {
                if at > 0 {
                    new_line(margin, out);
                }
                let key = one_line(key);
                out.extend([&key, ":"]);
                match member {
                    Value::Array(it) if !it.is_empty() => new_line(margin + 2, out),
                    Value::Object(it) if !it.is_empty() => new_line(margin + 2, out),
                    _ => out.push(' '),
                }
                write_value(member, margin + 2, key.encode_utf16().count() + 2, out);
            }
        }
        Value::String(text) if suits_a_block(text) => write_block(text, margin, out),
        Value::String(text) => write_folded(&one_line(text), margin, column, out),
        _ => out.push_str(&value.to_string()),
    }
}

fn suits_a_block(text: &str) -> bool {
    let last_line = text.rsplit_once('\n').map(|it| it.1);
    last_line.is_some_and(|it| it.is_empty() || !it.trim().is_empty())
        && !text.trim().is_empty()
        && !text.contains(|it: char| it.is_control() && it != '\n' && it != '\t')
}

fn write_block(text: &str, margin: usize, out: &mut String) {
    out.push('|');
    if text.trim_start_matches('\n').starts_with([' ', '\t']) {
        out.push('2');
    }
    let body = text.strip_suffix('\n');
    out.push_str(body.map_or("-", |it| if it.ends_with('\n') { "+" } else { "" }));
    for line in body.unwrap_or(text).split('\n') {
        new_line(if line.is_empty() { 0 } else { margin }, out);
        out.push_str(line);
    }
}

/// Breaks a long line at single spaces.
fn write_folded(text: &str, margin: usize, column: usize, out: &mut String) {
    let width = 1 + LINE_WIDTH.saturating_sub(margin).max(MIN_TEXT_WIDTH);
    if text.encode_utf16().count() <= width {
        return out.push_str(text);
    }
    let is_word = |it: Option<char>| it.is_some_and(|it| it != ' ');
    let mut end = LINE_WIDTH.saturating_sub(column).max(MIN_TEXT_WIDTH);
    let (mut copied, mut units, mut space) = (0, 0, None);
    for (at, character) in text.char_indices() {
        if character == ' '
            && is_word(text[..at].chars().next_back())
            && is_word(text[at + 1..].chars().next())
        {
            space = Some((at, units));
        }
        if let Some((at, units)) = space.take_if(|_| units >= end) {
            out.push_str(&text[copied..at]);
            new_line(margin, out);
            (copied, end) = (at + 1, units + width);
        }
        units += character.len_utf16();
    }
    out.push_str(&text[copied..]);
}

/// Quoted only if YAML would read something else.
fn one_line(text: &str) -> String {
    let has_controls = text.contains(char::is_control);
    let needs_quotes = has_controls
        || text.starts_with(|it| " ,[]{}#&*!|>'\"%@`".contains(it))
        || ["- ", "? ", "---", "..."]
            .iter()
            .any(|it| text.starts_with(it))
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || is_other_type(text);
    if !needs_quotes {
        text.into()
    } else if text.contains('"') && !text.contains('\'') && !has_controls {
        format!("'{text}'")
    } else {
        Value::from(text).to_string()
    }
}

fn is_other_type(text: &str) -> bool {
    const WORDS: &str = "- ? ~ null Null NULL true True TRUE false False FALSE .nan .NaN .NAN";
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let in_base = |prefix, base| {
        let digits = text.strip_prefix(prefix).filter(|it| !it.is_empty());
        digits.is_some_and(|it| it.chars().all(|it| it.is_digit(base)))
    };
    text.is_empty()
        || WORDS.split(' ').any(|it| it == text)
        || [".inf", ".Inf", ".INF"].contains(&unsigned)
        || (!unsigned.starts_with(char::is_alphabetic) && text.parse::<f64>().is_ok())
        || in_base("0x", 16)
        || in_base("0o", 8)
}
