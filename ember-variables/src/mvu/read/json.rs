//! Reads JSON as models write it: JSON5, JavaScript literals, and either with mistakes.
//!
//! The `json5` and `jsonrepair` crates recurse without a limit, so that one reply could overflow
//! the stack, and neither reads the arithmetic in `{gold: 3 * 4}`.

use serde_json::{Map, Value};

use super::{host_macros, math};
use crate::mvu::{js, limits};

/// How many bytes ahead a key is looked for, to tell whether a string has ended.
const LOOK_AHEAD: usize = 200;

/// What becomes of unquoted arithmetic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Words {
    Calculate,
    Keep,
}

pub(super) struct TooDeep;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Alone,
    Key,
    Member,
    Item,
}

pub(super) fn starts_with_bracket(text: &str) -> bool {
    skip_blanks(text).starts_with(['[', '{'])
}

pub(super) struct Start<'a> {
    pub value: Value,
    pub rest: &'a str,
    /// It is a list, and the text did not end inside it.
    pub is_whole: bool,
}

/// The list or object that `text` starts with. Several in a row give a list of them.
pub(super) fn read_start(text: &str, words: Words) -> Option<Start<'_>> {
    let mut reader = Reader::new(text, words);
    let (mut values, mut rest) = (Vec::new(), text);
    while starts_with_bracket(reader.rest) {
        values.push(reader.value(Place::Alone, 0).ok()?);
        rest = reader.rest;
        while reader.take(&[',', '}', ']']) {}
    }
    Some(Start {
        is_whole: !reader.has_run_out && values.last().is_some_and(Value::is_array),
        value: match values.len() {
            1 => values.pop()?,
            _ => values.into(),
        },
        rest,
    })
}

/// The literal that is all of `text`.
pub(super) fn read_one(text: &str, words: Words) -> Result<Option<Value>, TooDeep> {
    let mut reader = Reader::new(text, words);
    let value = reader.value(Place::Alone, 0)?;
    Ok(skip_blanks(reader.rest).is_empty().then_some(value))
}

/// Comments count as blanks.
pub(super) fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text
            .trim_start_matches(|it: char| it.is_whitespace() || "\u{feff}\u{200b}".contains(it));
        let end = match text.as_bytes() {
            [b'/', b'/', ..] | [b'#', b' ', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |it| it.1);
    }
}

fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' | '`' => Some(opening),
        '“' | '”' => Some('”'),
        '‘' => Some('’'),
        _ => None,
    }
}

fn starts_with_quote(text: &str) -> bool {
    text.starts_with(|it| closing_quote(it).is_some())
}

fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(LOOK_AHEAD)]
}

fn starts_with_key(text: &str) -> bool {
    let mut characters = near(text).chars();
    let rest = match characters.next().and_then(closing_quote) {
        Some(quote) => characters.as_str().split_once(quote).map_or("", |it| it.1),
        None => near(text).trim_start_matches(|it: char| it.is_alphanumeric() || "_$".contains(it)),
    };
    rest.trim_start().starts_with([':', '：'])
}

/// Whether a quote that `following` comes after ends its string, or was left unescaped in it.
fn ends_string(following: &str, place: Place) -> bool {
    let next = following.trim_start_matches([' ', '\t']);
    let mut characters = next.chars();
    let first = characters.next();
    let second = characters.as_str().trim_start();
    match (first, place) {
        (None, _) | (_, Place::Key) => true,
        (Some('+'), _) => starts_with_quote(second),
        (Some('/'), _) => next.starts_with("//") || next.starts_with("/*"),
        (_, Place::Alone) => false,
        (Some('}' | ']' | '\r' | '\n'), _) | (Some(','), Place::Item) => true,
        (Some(','), _) => {
            second.is_empty()
                || second.starts_with(['}', ']', '{', '/', '#', ','])
                || starts_with_quote(second)
                || starts_with_key(second)
                || near(characters.as_str())
                    .trim_start_matches(' ')
                    .starts_with(['\r', '\n'])
        }
        (Some('，'), Place::Item) => starts_with_quote(second),
        (Some('，'), _) => starts_with_quote(second) && starts_with_key(second),
        (Some('#'), _) => next.starts_with("# "),
        (_, Place::Item) => starts_with_quote(next) && next.len() < following.len(),
        _ => starts_with_quote(next) && starts_with_key(next),
    }
}

struct Reader<'a> {
    rest: &'a str,
    words: Words,
    /// The text has ended inside a list or a string.
    has_run_out: bool,
}

impl<'a> Reader<'a> {
    fn new(rest: &'a str, words: Words) -> Self {
        Self {
            rest,
            words,
            has_run_out: false,
        }
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = skip_blanks(self.rest);
        self.rest.chars().next()
    }

    fn take(&mut self, any_of: &[char]) -> bool {
        let next = self.peek().filter(|it| any_of.contains(it));
        self.rest = &self.rest[next.map_or(0, char::len_utf8)..];
        next.is_some()
    }

    fn value(&mut self, place: Place, depth: usize) -> Result<Value, TooDeep> {
        if matches!(self.peek(), Some('[' | '{')) && depth == limits::DEPTH {
            return Err(TooDeep);
        }
        if self.take(&['{']) {
            self.object(depth + 1)
        } else if self.take(&['[']) {
            self.list(depth + 1)
        } else if starts_with_quote(self.rest) {
            let mut text = self.string(place);
            while self.take(&['+']) {
                text += &self.string(place);
            }
            Ok(text.into())
        } else {
            let word = self.word(place);
            Ok(self.meaning(word))
        }
    }

    fn object(&mut self, depth: usize) -> Result<Value, TooDeep> {
        let mut members = Map::new();
        loop {
            while self.take(&[',', '，', ':', '：']) {}
            // After a missing brace comes the next item, or the end of the list.
            if self.take(&['}']) || matches!(self.peek(), None | Some('{' | '[' | ']')) {
                return Ok(members.into());
            }
            let key = match starts_with_quote(self.rest) {
                true => self.string(Place::Key),
                false => self.word(Place::Key).into(),
            };
            let has_colon = self.take(&[':', '：']);
            if has_colon || !matches!(self.peek(), None | Some(',' | '}' | ']')) {
                members.insert(key, self.value(Place::Member, depth)?);
            }
        }
    }

    fn list(&mut self, depth: usize) -> Result<Value, TooDeep> {
        let mut items = Vec::new();
        loop {
            while self.take(&[',', '，', '}']) {}
            self.has_run_out |= self.peek().is_none();
            if self.take(&[']']) || self.rest.is_empty() {
                return Ok(items.into());
            }
            match self.rest.strip_prefix("...") {
                Some(rest) => self.rest = rest,
                None => items.push(self.value(Place::Item, depth)?),
            }
        }
    }

    fn string(&mut self, place: Place) -> String {
        let mut out = String::new();
        let Some((opening, quote)) = self.peek().and_then(|it| Some((it, closing_quote(it)?)))
        else {
            return out;
        };
        let start = &self.rest[opening.len_utf8()..];
        let mut characters = start.chars();
        let mut end = start.len();
        while let Some(character) = characters.next() {
            let following = characters.as_str();
            if character == '\\' {
                unescape(&mut characters, &mut out);
                continue;
            }
            if character == quote && ends_string(following, place) {
                self.rest = following;
                return out;
            }
            let at = start.len() - following.len() - character.len_utf8();
            if character == quote
                && place == Place::Member
                && out.trim_end().ends_with([',', '{'])
                && starts_with_key(&start[at..])
            {
                end = at;
                break;
            }
            out.push(character);
        }
        self.has_run_out |= end == start.len();
        // The closing quote is missing, so the brackets and commas at the end are not text.
        let is_structure = |it: char| place != Place::Alone && ",{}] \r\n".contains(it);
        self.rest = &start[start[..end].trim_end_matches(is_structure).len()..];
        out.trim_end_matches(is_structure).into()
    }

    fn word(&mut self, place: Place) -> &'a str {
        let (text, mut round) = (self.rest, 0_usize);
        // Where a leading number ends. Only after one does a quote start the next key.
        let number = text.find(|it: char| !it.is_ascii_digit() && !"-. ，".contains(it));
        let ends = |(at, character): &(usize, char)| {
            let is_spaced = text[..*at].ends_with([' ', '\t']);
            match character {
                '(' => round += 1,
                ')' => round = round.saturating_sub(1),
                _ => {}
            }
            match character {
                '}' | ']' | '\r' | '\n' => true,
                ',' => round == 0,
                ':' | '：' => place == Place::Key,
                '/' => {
                    (is_spaced || number == Some(*at))
                        && (text[*at..].starts_with("//") || text[*at..].starts_with("/*"))
                }
                '#' => is_spaced && text[*at..].starts_with("# "),
                '"' | '\'' => {
                    *at > 0 && (is_spaced || number == Some(*at)) && starts_with_key(&text[*at..])
                }
                _ => false,
            }
        };
        let end = text.char_indices().find(ends).map_or(text.len(), |it| it.0);
        self.rest = &text[end..];
        text[..end].trim().trim_end_matches(['"', '，'])
    }

    fn meaning(&self, word: &str) -> Value {
        match word {
            "true" | "True" => true.into(),
            "false" | "False" => false.into(),
            "" | "null" | "None" | "undefined" | "NaN" | "Infinity" | "-Infinity" => Value::Null,
            _ if host_macros::is_bare_value(word) => {
                format!("{}{word}", host_macros::UNQUOTED).into()
            }
            _ => {
                let calculated = || {
                    (self.words == Words::Calculate).then(|| js::rounded(math::evaluate(word)?))?
                };
                let number = js::parse_number(word).and_then(js::number);
                number.or_else(calculated).unwrap_or_else(|| word.into())
            }
        }
    }
}

/// Reads what follows a backslash. One that escapes nothing stays, as in `C:\Users`.
fn unescape(characters: &mut std::str::Chars, out: &mut String) {
    let text = characters.as_str();
    let hex = |range| u16::from_str_radix(text.get(range)?, 16).ok();
    let (units, length) = match text.as_bytes() {
        [b'u', ..] => match (hex(1..5), text.get(5..7), hex(7..11)) {
            (Some(high @ 0xd800..0xdc00), Some("\\u"), Some(low)) => (vec![high, low], 11),
            (Some(unit), ..) => (vec![unit], 5),
            _ => return out.push('\\'),
        },
        [b'x', ..] if hex(1..3).is_some() => (Vec::from_iter(hex(1..3)), 3),
        [b'\r', b'\n', ..] => (vec![], 2),
        [b'\n', ..] => (vec![], 1),
        [it @ (b'"' | b'\'' | b'`' | b'\\' | b'/'), ..] => (vec![u16::from(*it)], 1),
        [b'b', ..] => (vec![0x8], 1),
        [b't', ..] => (vec![0x9], 1),
        [b'n', ..] => (vec![0xa], 1),
        [b'f', ..] => (vec![0xc], 1),
        [b'r', ..] => (vec![0xd], 1),
        _ => return out.push('\\'),
    };
    out.push_str(&String::from_utf16_lossy(&units));
    *characters = text[length..].chars();
}
