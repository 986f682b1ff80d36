//! A card's fields, in any version of the format.

use ember_text::Text;
use serde_json::Value;

use super::file::CardFile;
use super::scripts::{Script, front_ends, regex_front_ends, scripts};
use crate::Block;
use crate::card_parts::{Parts, PartsError};
use crate::error::{Error, ErrorKind};

const REMEDY: &str = "export one from SillyTavern, as PNG or JSON";

/// A character card of version 1, 2 or 3.
///
/// ```
/// use ember_format::card::Card;
///
/// let file = br#"{ "spec": "chara_card_v2", "data": { "name": "Mira", "first_mes": "Hello." } }"#;
/// let card = Card::read(file)?;
/// assert_eq!((card.name(), card.greetings()), ("Mira", vec!["Hello."]));
/// # Ok::<(), ember_format::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card(Value);

impl Card {
    /// Reads a PNG, JSON or CHARX file. Half an emoji, which Rust cannot hold, becomes U+FFFD.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let json = without_lone_surrogates(CardFile::read(bytes)?.json());
        let card = Self(serde_json::from_str(&json).map_err(|error| {
            let what = Text::verbatim("the card is not valid JSON");
            Error::json(&error, &json, what, Text::verbatim(REMEDY))
        })?);
        // A lorebook or a preset may have a name too.
        let fields = ["first_mes", "description", "personality", "char_name"];
        let has_fields = fields.iter().any(|it| card.data().get(it).is_some())
            && card.0.get("entries").is_none();
        let spec = card.0["spec"].as_str().unwrap_or_default();
        if !has_fields && !spec.starts_with("chara_card") {
            return Err(Error::in_english(
                ErrorKind::Shape,
                "this is not a character card",
                REMEDY,
            ));
        }
        Ok(card)
    }

    /// All of it.
    pub fn json(&self) -> &Value {
        &self.0
    }

    /// The fields that SillyTavern reads: those under `data` if the card has a `spec`.
    pub fn data(&self) -> &Value {
        match self.0.get("spec").and(self.0.get("data")) {
            Some(data) if data.is_object() => data,
            _ => &self.0,
        }
    }

    /// The character's name, which is empty if there is none.
    pub fn name(&self) -> &str {
        let names = [&self.data()["name"], &self.0["name"], &self.0["char_name"]];
        let mut names = names.into_iter().filter_map(Value::as_str);
        names.find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// The first message, the alternate greetings and those for groups.
    pub fn greetings(&self) -> Vec<&str> {
        let data = self.data();
        let first = data
            .get("first_mes")
            .or(self.0.get("first_mes"))
            .or(self.0.get("char_greeting"));
        let others = [
            items(&data["alternate_greetings"]),
            items(&data["group_only_greetings"]),
        ];
        (first.into_iter().chain(others.into_iter().flatten()))
            .filter_map(Value::as_str)
            .collect()
    }

    /// The entries of its own lorebook.
    pub fn lorebook(&self) -> &[Value] {
        items(&self.data()["character_book"]["entries"])
    }

    /// What extensions keep in it, or null.
    pub fn extensions(&self) -> &Value {
        &self.data()["extensions"]
    }

    /// Its enabled Tavern Helper scripts.
    pub fn scripts(&self) -> Vec<Script> {
        scripts(self.extensions())
    }

    /// The apps in its greetings, and then those of its enabled regex scripts.
    pub fn front_ends(&self) -> Vec<Block> {
        let in_greetings = self.greetings().into_iter().flat_map(front_ends);
        in_greetings
            .chain(regex_front_ends(self.extensions()))
            .collect()
    }

    /// Its panel, background apps and variables for Ember, if it has any.
    pub fn parts(&self) -> Result<Option<Parts>, PartsError> {
        Parts::read(self.extensions())
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The result is as long as `json`, so that an error's place holds in both.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut whole, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        whole.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match unit(rest) {
            Some(0xD800..=0xDBFF) if matches!(unit(&rest[6..]), Some(0xDC00..=0xDFFF)) => {
                (12, false)
            }
            Some(0xD800..=0xDFFF) => (6, true),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        whole.push_str(if is_lone { "\\ufffd" } else { &rest[..length] });
        rest = &rest[length..];
    }
    whole + rest
}
