//! Reads YAML with bounds, since aliases multiply a text and the parser is quadratic in brackets.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;

use ember_text::{Text, text};
use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

use crate::mvu::{js, limits};

/// The most brackets in YAML from a message, which may hold many pieces of it.
const MAX_BRACKETS: usize = 256;
/// The most brackets times tokens in initial values, over all attempts.
const MAX_WORK: u64 = 200_000_000;
/// How many times larger than its text a value may get through aliases.
const MAX_GROWTH: usize = 32;
const MAX_MENDED_LINES: usize = 20;

/// A patch or a value in a message.
pub(super) fn read_short(text: &str) -> Option<Value> {
    (text.matches(['[', '{']).count() <= MAX_BRACKETS).then(|| parse(text).ok())?
}

/// Initial values. MVU overlooks syntax errors, so published cards have them; a value that breaks
/// the syntax, as in `motto: rule one: be kind`, is taken as text.
pub(super) fn read_mending(text: &str) -> Result<Value, Text> {
    let brackets = text.matches(['[', '{']).count() as u64;
    let work = brackets * text.matches(['[', '{', ',', ':', '\n', '"', '\'']).count() as u64;
    let attempts = MAX_WORK / work.max(1);
    if attempts == 0 {
        return Err(text!(
            "they have too many brackets for YAML; write them as JSON"
        ));
    }
    let mut error = match parse(text) {
        Ok(value) => return Ok(value),
        Err(error) => error.to_string(),
    };
    let cause = Text::verbatim(&error);
    let text = with_ascii_anchors(text);
    let mut lines: Vec<String> = text.lines().map(with_spaces_for_indentation).collect();
    for attempt in (1..attempts).take(MAX_MENDED_LINES + 1) {
        // The first attempt only tries the new anchors and indentation.
        if attempt > 1 && quote_faulty_line(&error, &mut lines).is_none() {
            break;
        }
        match parse(&lines.join("\n")) {
            Ok(value) => return Ok(value),
            Err(next) => error = next.to_string(),
        }
    }
    Err(cause)
}

/// The parser takes only ASCII in the names of `&anchor` and `*alias`.
fn with_ascii_anchors(text: &str) -> String {
    let mut numbers = BTreeMap::new();
    let (mut out, mut starts_value) = (String::new(), false);
    for piece in text.split_inclusive([' ', '\r', '\n', ',', '[', ']', '{', '}']) {
        let word = piece.trim_end_matches([' ', '\r', '\n', ',', '[', ']', '{', '}']);
        let next = numbers.len();
        let number = match word
            .split_at_checked(1)
            .filter(|_| starts_value && !word.is_ascii())
        {
            Some(("&", name)) => Some(*numbers.entry(name).or_insert(next)),
            Some(("*", name)) => numbers.get(name).copied(),
            _ => None,
        };
        match number {
            Some(number) => {
                out += &format!("{}anchor-{number}{}", &word[..1], &piece[word.len()..])
            }
            None => out += piece,
        }
        if !piece.trim().is_empty() {
            starts_value = piece.trim_end().ends_with([':', '-', ',', '[']);
        }
    }
    out
}

fn with_spaces_for_indentation(line: &str) -> String {
    let (margin, rest) = line.split_at(line.len() - line.trim_start().len());
    margin
        .replace(['\t', '\u{3000}'], "  ")
        .replace('\u{a0}', " ")
        + rest
}

fn quote_faulty_line(error: &str, lines: &mut [String]) -> Option<()> {
    // Only the syntax is mended. Each message about a bound has this word.
    if error.contains("limit") {
        return None;
    }
    // An unclosed bracket or quote is noticed later, and the message then also says where it opened.
    let mut places = error.split(" at line ").skip(1);
    let is_unclosed = error.contains("parsing a flow") || error.contains("quoted scalar");
    let place = if is_unclosed {
        places.last()
    } else {
        places.next()
    }?;
    let number: usize = place.split(' ').next()?.parse().ok()?;
    let line = lines.get_mut(number.checked_sub(1)?)?;
    let (start, value) = line.split_at(line.find(": ").or_else(|| line.find("- "))? + 2);
    // A value that is fine alone is not the fault.
    if parse(&format!("key: {value}")).is_ok() {
        return None;
    }
    *line = format!("{start}{}", Value::from(value.trim()));
    Some(())
}

fn parse(text: &str) -> Result<Value, serde_yaml::Error> {
    let room = &Cell::new(1000 + MAX_GROWTH * text.len());
    Builder { room, depth: 0 }.deserialize(serde_yaml::Deserializer::from_str(text))
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    /// The bytes that may still be built.
    room: &'a Cell<usize>,
    depth: usize,
}

impl Builder<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let room = self.room.get().checked_sub(bytes);
        self.room
            .set(room.ok_or_else(|| E::custom("aliases repeat past the limit"))?);
        Ok(())
    }

    fn inner<E: de::Error>(self) -> Result<Self, E> {
        let depth = self.depth + 1;
        if depth > limits::DEPTH {
            return Err(E::custom(format_args!(
                "past the limit of {} levels",
                limits::DEPTH
            )));
        }
        Ok(Self { depth, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        self.spend(4)?;
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(js::number(value).unwrap_or_default())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len()).map(|()| text.into())
    }

    /// A tag such as `!note` is dropped.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        tagged.variant::<String>()?.1.newtype_variant_seed(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let (inner, mut items) = (self.inner()?, Vec::new());
        while let Some(item) = source.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let (inner, mut members) = (self.inner()?, Map::new());
        while let Some(key) = source.next_key::<String>()? {
            self.spend(key.len())?;
            let bases = match source.next_value_seed(inner)? {
                Value::Array(bases) if key == "<<" => bases,
                base if key == "<<" => vec![base],
                member => {
                    members.insert(key, member);
                    continue;
                }
            };
            for mut base in bases {
                for (key, member) in std::mem::take(js::object(&mut base)) {
                    members.entry(key).or_insert(member);
                }
            }
        }
        Ok(members.into())
    }
}
