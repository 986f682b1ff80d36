//! What a field is, and which values fit it.

use ember_text::{Text, text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::words::{folded, items_in, numbers_in};
use crate::mvu::js;
use crate::mvu::reason::{Reason, excerpt};

/// The names of the line that offers the player's next moves. No field can have them.
pub const CHOICES: [&str; 3] = ["Choices", "选项", "選項"];

const MOST_FIELDS: usize = 40;
/// In a list, a choice or a group of people.
const MOST_ITEMS: usize = 100;
const NAME_CHARS: usize = 40;
const TEXT_CHARS: usize = 500;
/// These separate names and values in a line, or start a tag or a macro.
const NOT_IN_NAMES: &str = "/:：=|;；<>{}";

/// One thing that a tracker keeps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "TrackerField"))]
#[serde(default, rename_all = "camelCase")]
pub struct Field {
    /// The key of its variable.
    pub name: String,
    /// What its value is.
    pub kind: Kind,
    /// Tells the model when it changes.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[cfg_attr(feature = "ts", ts(as = "Option<String>", optional))]
    pub rule: String,
    /// For a number or a meter.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "ts", ts(optional))]
    pub min: Option<f64>,
    /// The same.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "ts", ts(optional))]
    pub max: Option<f64>,
    /// What a choice can be.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "ts", ts(as = "Option<Vec<String>>", optional))]
    pub options: Vec<String>,
    /// What a group keeps for each person.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "ts", ts(as = "Option<Vec<Field>>", optional))]
    pub parts: Vec<Field>,
    /// Its first value. Without one, a meter is full, a choice is its first and the rest are empty.
    #[serde(skip_serializing_if = "Value::is_null")]
    #[cfg_attr(feature = "ts", ts(as = "Option<Value>", optional))]
    pub start: Value,
    /// What the story so far gave for a field that began in the middle of it. It replaces `start`.
    #[serde(skip_serializing_if = "Value::is_null")]
    #[cfg_attr(feature = "ts", ts(as = "Option<Value>", optional))]
    pub filled: Value,
    /// Stays when it is renamed. It is the first name that it had, unless another field has that.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[cfg_attr(feature = "ts", ts(as = "Option<String>", optional))]
    pub id: String,
    /// Its earlier names, which the model still sees in the chat.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "ts", ts(as = "Option<Vec<String>>", optional))]
    pub former: Vec<String>,
}

/// What a field's value is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "TrackerKind"))]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    /// With or without limits.
    Number,
    /// A number with both limits, shown as a bar.
    Meter,
    /// One line.
    #[default]
    Text,
    /// One of its options.
    Choice,
    /// Of texts.
    List,
    /// Its parts, for each name.
    People,
}

/// The fields as they are to be kept: trimmed, each with an id, and with only what its kind uses.
/// The error says what the player has to change.
pub fn checked(mut fields: Vec<Field>) -> Result<Vec<Field>, Text> {
    if fields.is_empty() {
        return Err(text!("a tracker needs at least one field"));
    }
    let count = fields.iter().map(|it| 1 + it.parts.len()).sum::<usize>();
    if count > MOST_FIELDS {
        return Err(text!("a tracker has at most {} fields", MOST_FIELDS));
    }
    check_all(&mut fields)?;
    Ok(fields)
}

fn check_all(fields: &mut [Field]) -> Result<(), Text> {
    for at in 0..fields.len() {
        fields[at].check()?;
        let name = fields[at].name.clone();
        if fields[..at].iter().any(|it| it.is_named(&name)) {
            return Err(text!("two fields are named {}", name));
        }
        let own = std::mem::take(&mut fields[at].id);
        let is_free = |id: &String| !id.is_empty() && fields.iter().all(|it| it.id != *id);
        let numbered = (2..).map(|it| format!("{name} {it}"));
        let id = [own, name.clone()]
            .into_iter()
            .chain(numbered)
            .find(is_free);
        fields[at].id = id.unwrap_or_default();
    }
    Ok(())
}

impl Field {
    /// Whatever the letter case, blanks and punctuation.
    pub fn is_named(&self, name: &str) -> bool {
        folded(&self.name) == folded(name)
    }

    /// The value that it has until something changes it.
    pub fn first_value(&self) -> Value {
        let given = [&self.filled, &self.start].map(|it| self.fit(it).ok());
        (given.into_iter().flatten().next()).unwrap_or_else(|| match self.kind {
            Kind::Number => self.within_limits(0.0),
            Kind::Meter if self.min < Some(0.0) => self.within_limits(0.0),
            Kind::Meter => self.within_limits(self.max.unwrap_or_default()),
            Kind::Text => "".into(),
            Kind::Choice => self.options.first().cloned().unwrap_or_default().into(),
            Kind::List => json!([]),
            Kind::People => json!({}),
        })
    }

    /// The nearest value that it can have.
    pub(super) fn fit(&self, value: &Value) -> Result<Value, Reason> {
        if value.is_null() {
            return Err(Reason::NoValue);
        }
        match (self.kind, value) {
            (Kind::Number | Kind::Meter, _) => {
                let written = || numbers_in(value.as_str()?).first().copied();
                let number = value.as_f64().or_else(written);
                let number = number.ok_or_else(|| Reason::not_a_number(value))?;
                Ok(self.within_limits(number))
            }
            (Kind::Text, _) => self.line_of(value).map(Into::into),
            (Kind::Choice, _) => self.option(&self.line_of(value)?).map(Into::into),
            (Kind::List, Value::Array(items)) if items.len() > MOST_ITEMS => Err(self.full()),
            (Kind::List, Value::Array(items)) => (items.iter().map(|it| self.line_of(it)))
                .filter(|it| !it.as_ref().is_ok_and(String::is_empty))
                .collect(),
            (Kind::List, _) => self.fit(&items_in(&js::to_text(value)).into()),
            (Kind::People, Value::Object(people)) if people.len() > MOST_ITEMS => Err(self.full()),
            (Kind::People, Value::Object(people)) => Ok((people.iter())
                .map(|(name, given)| (name.clone(), self.person(given)))
                .collect()),
            (Kind::People, _) => Err(Reason::NeedsObject {
                path: self.name.clone(),
            }),
        }
    }

    /// One person of this group, with each part that `given` lacks at its first value.
    pub(super) fn person(&self, given: &Value) -> Value {
        let value = |part: &Field| (part.fit(&given[&part.name])).unwrap_or(part.first_value());
        let parts = self.parts.iter();
        parts.map(|it| (it.name.clone(), value(it))).collect()
    }

    pub(super) fn has_room(&self, count: usize) -> Result<(), Reason> {
        (count < MOST_ITEMS).then_some(()).ok_or(self.full())
    }

    fn full(&self) -> Reason {
        let path = self.name.clone();
        Reason::Full { path }
    }

    fn within_limits(&self, number: f64) -> Value {
        let number = number.min(self.max.unwrap_or(f64::MAX));
        js::rounded(number.max(self.min.unwrap_or(f64::MIN))).unwrap_or(0.into())
    }

    fn line_of(&self, value: &Value) -> Result<String, Reason> {
        let joined = |parts: Vec<&Value>| {
            let lines = parts.into_iter().map(|it| self.line_of(it));
            Ok(lines.collect::<Result<Vec<_>, _>>()?.join(", "))
        };
        let line = match value {
            Value::Null => String::new(),
            Value::Array(items) => joined(items.iter().collect())?,
            Value::Object(members) => joined(members.values().collect())?,
            _ => one_line(&js::to_text(value)),
        };
        let is_short = line.chars().nth(TEXT_CHARS).is_none();
        is_short.then_some(line).ok_or(self.full())
    }

    /// The option that is meant, as by "Very wary." for "wary".
    fn option(&self, written: &str) -> Result<&str, Reason> {
        let has = |option: &&String| super::words::mentions(written, option);
        let exact = self.options.iter().find(|it| folded(it) == folded(written));
        let mentioned = Vec::from_iter(self.options.iter().filter(has));
        let covers = |it: &&String| (mentioned.iter()).all(|other| it.contains(other.as_str()));
        let found = exact.or_else(|| mentioned.iter().copied().find(covers));
        found
            .map(String::as_str)
            .ok_or_else(|| Reason::NotAnOption {
                value: excerpt(written),
                options: excerpt(&self.options.join(", ")),
            })
    }

    fn check(&mut self) -> Result<(), Text> {
        (self.name, self.rule) = (one_line(&self.name), one_line(&self.rule));
        let name = self.name.clone();
        if name.is_empty() {
            return Err(text!("every field needs a name"));
        } else if name.chars().count() > NAME_CHARS {
            return Err(text!("a name has at most {} characters", NAME_CHARS));
        } else if let Some(sign) = name.chars().find(|it| NOT_IN_NAMES.contains(*it)) {
            return Err(text!("the name {} cannot hold {}", name, sign.to_string()));
        } else if name.starts_with(['$', '_', '+', '-']) {
            return Err(text!("the name {} cannot start with $, _, + or -", name));
        } else if CHOICES.iter().any(|it| self.is_named(it)) {
            return Err(text!("the name {} belongs to the row of choices", name));
        } else if self.rule.chars().count() > TEXT_CHARS {
            return Err(text!(
                "the line for {} has over {} characters",
                name,
                TEXT_CHARS
            ));
        }
        let (min, max) = (self.min.take(), self.max.take());
        let (options, parts) = (
            std::mem::take(&mut self.options),
            std::mem::take(&mut self.parts),
        );
        match self.kind {
            Kind::Number => (self.min, self.max) = (min, max),
            Kind::Meter => (self.min, self.max) = (min.or(Some(0.0)), max.or(Some(100.0))),
            Kind::Choice => self.take_options(&options)?,
            Kind::People if parts.is_empty() => {
                return Err(text!("{} needs something to keep for each person", name));
            }
            Kind::People if parts.iter().any(|it| it.kind == Kind::People) => {
                return Err(text!(
                    "{} cannot have a group for each person inside it",
                    name
                ));
            }
            Kind::People => self.parts = parts,
            Kind::Text | Kind::List => {}
        }
        if self.min.zip(self.max).is_some_and(|(min, max)| min >= max) {
            return Err(text!(
                "the lowest value of {} must be below its highest",
                name
            ));
        }
        check_all(&mut self.parts)?;
        self.filled = self.fit(&self.filled).unwrap_or_default();
        self.start = match self.fit(&self.start) {
            Ok(start) => start,
            Err(_) if self.start.is_null() || self.start == "" => Value::Null,
            Err(reason) => return Err(text!("the first value of {}: {}", name, reason.text())),
        };
        Ok(())
    }

    fn take_options(&mut self, options: &[String]) -> Result<(), Text> {
        let name = self.name.clone();
        if options.len() > MOST_ITEMS || options.iter().any(|it| it.chars().count() > TEXT_CHARS) {
            return Err(self.full().text());
        }
        for option in options.iter().map(|it| one_line(it)) {
            if !option.is_empty() && self.options.iter().all(|it| folded(it) != folded(&option)) {
                self.options.push(option);
            }
        }
        match self.options.len() {
            0 | 1 => Err(text!("{} needs at least two options", name)),
            _ => Ok(()),
        }
    }
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.trim_start_matches('\u{feff}').split_whitespace()).join(" ")
}
