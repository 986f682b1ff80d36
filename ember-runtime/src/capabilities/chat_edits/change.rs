//! What an app wants done to the chat, read from the arguments of Tavern Helper's calls.

use std::collections::BTreeSet;

use ember_text::{Text, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::capabilities::injected_prompt::SpeakerRole;
use crate::capabilities::new_macros::without_new_macros;
use crate::limits;
use crate::refusal::Refusal;

/// A swipe with a higher number is not made.
const MOST_SWIPES: u32 = 1_000;

/// The fields of a message that are to change.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MessageFields {
    text: Option<String>,
    variables: Option<Value>,
    name: Option<String>,
    role: Option<SpeakerRole>,
    hidden: Option<bool>,
    /// The extension clamps it to the swipes that there are.
    swipe: Option<u32>,
    swipes: Option<Vec<String>>,
    swipe_variables: Option<Vec<Value>>,
    /// The swipe that gets the text and the variables, if not the selected one. It is made if need be.
    written_swipe: Option<u32>,
}

/// Positions are those before any of it is done.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChatChange {
    pub edits: Vec<(usize, MessageFields)>,
    pub additions: Vec<MessageFields>,
    /// Where the additions go, if not at the end.
    pub insert_before: Option<usize>,
    pub deletions: BTreeSet<usize>,
}

/// A change whose ids are not yet positions. Negative ones count from the end.
#[derive(Default)]
pub struct WantedChange {
    edits: Vec<(Option<i64>, MessageFields)>,
    additions: Vec<MessageFields>,
    insert_before: Option<i64>,
    /// `None` is the app's own message.
    deletions: Vec<Option<i64>>,
}

impl WantedChange {
    pub fn editing(changes: &Value) -> Result<Self, Refusal> {
        let edit = |it: &Value| Ok((id(&it["message_id"])?, MessageFields::read(it)?));
        Ok(Self {
            edits: list(changes)?
                .iter()
                .map(edit)
                .collect::<Result<_, Refusal>>()?,
            ..Self::default()
        })
    }

    pub fn adding(messages: &Value, options: &Value) -> Result<Self, Refusal> {
        if list(messages)?.len() > limits::ADDED_MESSAGES {
            return Err(Refusal::OverLimit(text!(
                "one call adds at most {} messages",
                limits::ADDED_MESSAGES
            )));
        }
        let add = |it: &Value| match MessageFields::read(it)? {
            fields @ MessageFields {
                text: Some(_),
                role: Some(_),
                ..
            } => Ok(fields),
            _ => Err(Refusal::Invalid(text!(
                "a new message needs a `role` and its text"
            ))),
        };
        let mut places = ["insert_before", "insert_at"]
            .into_iter()
            .map(|it| &options[it]);
        let place = places.find(|it| !it.is_null() && *it != "end");
        Ok(Self {
            additions: list(messages)?.iter().map(add).collect::<Result<_, _>>()?,
            insert_before: place.map(id).transpose()?.flatten(),
            ..Self::default()
        })
    }

    pub fn deleting(ids: &Value) -> Result<Self, Refusal> {
        Ok(Self {
            deletions: list(ids)?.iter().map(id).collect::<Result<_, _>>()?,
            ..Self::default()
        })
    }

    pub fn hiding(range: &str, hidden: bool, length: usize) -> Self {
        let fields = MessageFields {
            hidden: Some(hidden),
            ..MessageFields::default()
        };
        Self {
            edits: ids_in(range, length)
                .map(|id| (id, fields.clone()))
                .collect(),
            ..Self::default()
        }
    }

    pub fn cutting(range: &str, length: usize) -> Self {
        Self {
            deletions: ids_in(range, length).collect(),
            ..Self::default()
        }
    }

    pub fn deleting_own() -> Self {
        Self {
            deletions: vec![None],
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.additions.is_empty() && self.deletions.is_empty()
    }

    /// In a chat of this length, for an app in the message `own`.
    pub fn located(&self, length: usize, own: Option<usize>) -> Result<ChatChange, Refusal> {
        let from_start = |id: i64| if id < 0 { id + length as i64 } else { id };
        let position = |id: &Option<i64>| match id {
            None => own.ok_or(Refusal::Invalid(text!(
                "a script has no message of its own, so name one"
            ))),
            Some(id) => (usize::try_from(from_start(*id))
                .ok()
                .filter(|it| *it < length))
            .ok_or_else(|| {
                Refusal::Unavailable(text!("there is no message {} in a chat of {}", id, length))
            }),
        };
        let edits = self
            .edits
            .iter()
            .map(|(id, fields)| Ok((position(id)?, fields.clone())));
        let deletions: Vec<_> = self.deletions.iter().map(position).collect();
        // As in Tavern Helper, the messages that there are go, whatever else is listed.
        let has_any = deletions.iter().any(Result::is_ok);
        Ok(ChatChange {
            edits: edits.collect::<Result<_, Refusal>>()?,
            additions: self.additions.clone(),
            insert_before: (self.insert_before.map(from_start))
                .filter(|it| *it < length as i64)
                .map(|it| it.max(0) as usize),
            deletions: (deletions.into_iter().filter(|it| it.is_ok() || !has_any))
                .collect::<Result<_, _>>()?,
        })
    }
}

impl ChatChange {
    pub fn check_leaves_any(&self, length: usize) -> Result<(), Refusal> {
        match self.deletions.len() < length + self.additions.len() {
            true => Ok(()),
            false => Err(Refusal::Invalid(text!(
                "an app cannot delete every message of a chat"
            ))),
        }
    }

    /// The messages that it depends on: first those that it edits, in that order.
    pub fn positions(&self) -> Vec<usize> {
        let edited = self.edits.iter().map(|it| it.0);
        (edited
            .chain(self.insert_before)
            .chain(self.deletions.iter().copied()))
        .collect()
    }

    /// Whether what this message shows would be out of date.
    pub fn rewrites(&self, index: usize) -> bool {
        let shows =
            |it: &MessageFields| it.text.is_some() || it.swipe.is_some() || it.swipes.is_some();
        self.edits
            .iter()
            .any(|(at, fields)| *at == index && shows(fields))
    }

    /// `before` has the texts of each edited message.
    pub fn break_new_macros(&mut self, before: &[String]) {
        let before = before
            .iter()
            .map(String::as_str)
            .chain(std::iter::repeat(""));
        let all = self
            .edits
            .iter_mut()
            .map(|it| &mut it.1)
            .chain(&mut self.additions);
        for (fields, before) in all.zip(before) {
            for text in fields
                .text
                .iter_mut()
                .chain(fields.swipes.iter_mut().flatten())
            {
                *text = without_new_macros(text, before);
            }
            fields.name = fields.name.take().map(|it| without_new_macros(&it, ""));
        }
    }

    /// The messages that lose all their commands. `before` has the texts of those that are edited.
    pub fn stripped(&self, before: &[String]) -> Vec<usize> {
        let has_commands = |text: &str| !ember_variables::mvu::commands_in(text).is_empty();
        let strips = |fields: &MessageFields, before: &str| {
            fields.text.as_ref().is_some_and(|it| !has_commands(it)) && has_commands(before)
        };
        let edits = self.edits.iter().zip(before);
        (edits.filter_map(|((index, fields), before)| strips(fields, before).then_some(*index)))
            .collect()
    }
}

impl MessageFields {
    fn read(given: &Value) -> Result<Self, Refusal> {
        let is_blank = |it: &Value| it.is_null() || it.as_object().is_some_and(|it| it.is_empty());
        let mut extras = given["swipes_info"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([&given["extra"]]);
        if !extras.all(is_blank) {
            return Err(Refusal::Unsupported(text!(
                "a message's `extra` and `swipes_info` are not available in Ember; keep data in `data`"
            )));
        }
        let variables =
            field::<serde_json::Map<_, _>>(given, "data", text!("an object"))?.map(Value::Object);
        let mut fields = Self {
            text: field(given, "message", text!("a string"))?,
            variables,
            name: field(given, "name", text!("a string"))?,
            role: SpeakerRole::read(&given["role"])?,
            hidden: field(given, "is_hidden", text!("true or false"))?,
            ..Self::default()
        };
        // The older `setChatMessage` writes to any swipe, and selects it unless it wants no refresh.
        if !given["written_swipe"].is_null() {
            let swipe = number(&given["written_swipe"]).and_then(|it| u32::try_from(it).ok());
            let swipe = swipe
                .filter(|it| *it < MOST_SWIPES)
                .ok_or_else(|| wrong("swipe_id", text!("a whole number below {}", MOST_SWIPES)))?;
            fields.written_swipe = Some(swipe);
            fields.swipe = (given["selects"] == true).then_some(swipe);
        } else if fields.text.is_none() && fields.variables.is_none() {
            // As in Tavern Helper, which lets a message that was read be written back with a new text.
            let swipe = Some(&given["swipe_id"]).filter(|it| !it.is_null());
            let swipe = swipe
                .map(|it| number(it).ok_or_else(|| wrong("swipe_id", text!("a whole number"))));
            fields.swipe = swipe
                .transpose()?
                .map(|it| it.clamp(0, u16::MAX.into()) as u32);
            fields.swipes = field(given, "swipes", text!("a list of strings"))?;
            let tables: Option<Vec<serde_json::Map<_, _>>> =
                field(given, "swipes_data", text!("a list of objects"))?;
            fields.swipe_variables = tables.map(|it| it.into_iter().map(Value::Object).collect());
        }
        match fields.swipes.as_ref().is_some_and(Vec::is_empty) {
            true => Err(wrong("swipes", text!("a list with at least one text"))),
            false => Ok(fields),
        }
    }
}

fn field<'a, T: Deserialize<'a>>(
    given: &'a Value,
    name: &str,
    must: Text,
) -> Result<Option<T>, Refusal> {
    Option::deserialize(&given[name]).map_err(|_| wrong(name, must))
}

/// Those of `3` or `2-5`. As in SillyTavern, a range that is not all in the chat has none.
fn ids_in(range: &str, length: usize) -> impl Iterator<Item = Option<i64>> + use<> {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let ends = (first.trim().parse::<usize>().ok()).zip(last.trim().parse::<usize>().ok());
    (ends.filter(|it| it.1 < length).into_iter())
        .flat_map(|(first, last)| first..=last)
        .map(|it| Some(it as i64))
}

/// `None` for `"own"`.
fn id(given: &Value) -> Result<Option<i64>, Refusal> {
    match number(given) {
        None if given != "own" => Err(wrong("message_id", text!("a whole number"))),
        id => Ok(id),
    }
}

fn number(given: &Value) -> Option<i64> {
    given
        .as_i64()
        .or_else(|| given.as_str()?.trim().parse().ok())
}

fn list(given: &Value) -> Result<&Vec<Value>, Refusal> {
    let hint = text!(
        "pass a list, as in setChatMessages([{ message_id, message }]) or deleteChatMessages([3])"
    );
    given.as_array().ok_or(Refusal::Invalid(hint))
}

fn wrong(name: &str, must: Text) -> Refusal {
    Refusal::Invalid(text!("a message's `{}` must be {}", name, must))
}
