//! What went wrong in an update, in parts that can be translated. `Display` gives English.

use ember_text::{Text, text};
use serde::Serialize;

use super::limits;

/// A command that had no effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{}", self.text())]
pub struct Skipped {
    /// How the command starts, as it was written.
    pub command: String,
    /// Why.
    pub reason: Reason,
}

impl Skipped {
    pub(super) fn new(command: &str, reason: Reason) -> Self {
        let command = excerpt(command);
        Self { command, reason }
    }

    /// In words that can be translated.
    pub fn text(&self) -> Text {
        text!("{}: {}", self.command, self.reason.text())
    }
}

/// Why a command was skipped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[expect(missing_docs, reason = "`text` says what each variant means")]
#[error("{}", self.text())]
pub enum Reason {
    Unclosed,
    NoSemicolon,
    WrongArguments,
    NotAPatch,
    Unreadable,
    Untagged,
    Draft,
    InCode,
    UnknownOperation { name: String },
    CannotMove,
    NoValue,
    NotFound { path: String },
    NoSuchItem { path: String, item: String },
    NotANumber { value: String },
    CannotAdd { path: String },
    NotAContainer { path: String },
    NeedsObject { path: String },
    Closed { path: String },
    Required { key: String },
    ReadOnly { path: String },
    Locked { path: String },
    Refused { message: Text },
    NoField { name: String },
    NotAnOption { value: String, options: String },
    Full { path: String },
    SchemaSilent,
    TooDeep,
    TooLarge,
    TooMany,
    TooLong,
}

impl Reason {
    pub(super) fn not_a_number(value: &serde_json::Value) -> Self {
        let value = excerpt(&value.to_string());
        Self::NotANumber { value }
    }

    /// In words that can be translated.
    pub fn text(&self) -> Text {
        match self {
            Self::Unclosed => text!("it is cut off, or a quote or closing tag is missing"),
            Self::NoSemicolon => text!("a semicolon must follow the closing bracket"),
            Self::WrongArguments => text!("it has the wrong number of arguments"),
            Self::NotAPatch => {
                text!("it is not a list of operations that each have an op and a path")
            }
            Self::Unreadable => text!("it is not written as a command"),
            Self::Untagged => text!("it is not inside <JSONPatch> tags"),
            Self::Draft => text!("it is only a draft in the model's reasoning"),
            Self::InCode => text!("it is in a block of code, outside <UpdateVariable> tags"),
            Self::UnknownOperation { name } => text!("there is no operation named {}", name),
            Self::CannotMove => text!("this card cannot move variables"),
            Self::NoValue => text!("it has no value"),
            Self::NotFound { path } => text!("{} does not exist", path),
            Self::NoSuchItem { path, item } => text!("{} has no item {}", path, item),
            Self::NotANumber { value } => text!("{} is not a number", value),
            Self::CannotAdd { path } => text!("{} holds no number to add to", path),
            Self::NotAContainer { path } => text!("{} is not a list or a group of variables", path),
            Self::NeedsObject { path } => {
                text!("{} takes named values, such as {\"name\": 1}", path)
            }
            Self::Closed { path } => {
                text!("the card lets nothing be added to or removed from {}", path)
            }
            Self::Required { key } => text!("the card does not let {} be removed", key),
            Self::ReadOnly { path } => text!("{} is read-only", path),
            Self::Locked { path } => text!("you have locked {}", path),
            Self::Refused { message } => text!("the card's schema refused it: {}", message),
            Self::SchemaSilent => text!("the card's schema did not answer"),
            Self::NoField { name } => text!("the tracker has no field {}", name),
            Self::NotAnOption { value, options } => text!("{} is none of: {}", value, options),
            Self::Full { path } => text!("that is more than {} can hold", path),
            Self::TooDeep => text!("its path or value is over {} levels deep", limits::DEPTH),
            Self::TooLarge => text!(
                "the message adds over {} MB to the variables",
                limits::GROWTH_BYTES >> 20
            ),
            Self::TooMany => text!("the message has too many commands; from here on none was read"),
            Self::TooLong => text!("the message is over {} MB", limits::TEXT_BYTES >> 20),
        }
    }
}

/// A fault of the card rather than of a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[expect(missing_docs, reason = "`text` says what each variant means")]
#[error("{}", self.text())]
pub enum Problem {
    UnreadableEntry {
        book: String,
        entry: String,
        cause: Text,
    },
    UnreadableGreeting {
        cause: Text,
    },
    InitialValuesRefused {
        message: Text,
    },
    SchemaSilent,
    ListenerSilent {
        event: String,
    },
}

impl Problem {
    /// In words that can be translated.
    pub fn text(&self) -> Text {
        match self {
            Self::UnreadableEntry { book, entry, cause } => text!(
                "the initial values in {} of the lorebook {} cannot be read: {}",
                entry,
                book,
                cause
            ),
            Self::UnreadableGreeting { cause } => {
                text!("the greeting's initial values cannot be read: {}", cause)
            }
            Self::InitialValuesRefused { message } => {
                text!("the card's schema refused the initial values: {}", message)
            }
            Self::SchemaSilent => text!("the card's schema did not answer"),
            Self::ListenerSilent { event } => {
                text!("the card's listeners for {} gave no usable answer", event)
            }
        }
    }
}

/// As many characters of a text as a note to the reader can show.
pub(super) const EXCERPT: usize = 300;

pub(super) fn excerpt(text: &str) -> String {
    Text::verbatim(text).clipped(EXCERPT).into()
}

/// A path as a reason names it.
pub(super) fn named(path: &crate::Path) -> String {
    if path.keys().is_empty() {
        "stat_data".into()
    } else {
        excerpt(&path.to_string())
    }
}
