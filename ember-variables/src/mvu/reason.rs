//! What went wrong in an update, in parts that can be translated. `Display` gives English.

use serde::Serialize;

use super::limits;

/// A command that had no effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "MvuSkipped"))]
#[error("{command}: {reason}")]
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
}

/// Why a command was skipped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "MvuReason"))]
#[serde(tag = "kind", rename_all = "camelCase")]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Reason {
    #[error("it is cut off, or a quote or closing tag is missing")]
    Unclosed,
    #[error("a semicolon must follow the closing bracket")]
    NoSemicolon,
    #[error("it has the wrong number of arguments")]
    WrongArguments,
    #[error("it is not a list of operations that each have an op and a path")]
    NotAPatch,
    #[error("there is no operation named {name}")]
    UnknownOperation { name: String },
    #[error("this card cannot move variables")]
    CannotMove,
    #[error("it has no value")]
    NoValue,
    #[error("{path} does not exist")]
    NotFound { path: String },
    #[error("{path} has no item {item}")]
    NoSuchItem { path: String, item: String },
    #[error("{value} is not a number")]
    NotANumber { value: String },
    #[error("{path} holds no number to add to")]
    CannotAdd { path: String },
    #[error("{path} is not a list or a group of variables")]
    NotAContainer { path: String },
    #[error("{path} takes named values, such as {{\"name\": 1}}")]
    NeedsObject { path: String },
    #[error("the card lets nothing be added to or removed from {path}")]
    Closed { path: String },
    #[error("the card does not let {key} be removed")]
    Required { key: String },
    #[error("{path} is read-only")]
    ReadOnly { path: String },
    #[error("the card's schema refused it: {message}")]
    Refused { message: String },
    #[error("the card's schema did not answer")]
    SchemaSilent,
    #[error("its path or value is over {} levels deep", limits::DEPTH)]
    TooDeep,
    #[error("the message adds over {} MB to the variables", limits::GROWTH_BYTES >> 20)]
    TooLarge,
    #[error("the message has too many commands; from here on none was read")]
    TooMany,
    #[error("the message is over {} MB", limits::TEXT_BYTES >> 20)]
    TooLong,
}

/// A fault of the card rather than of a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "MvuProblem"))]
#[serde(tag = "kind", rename_all = "camelCase")]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Problem {
    #[error("the initial values in {entry} of the lorebook {book} cannot be read: {cause}")]
    UnreadableEntry {
        book: String,
        entry: String,
        cause: String,
    },
    #[error("the greeting's initial values cannot be read: {cause}")]
    UnreadableGreeting { cause: String },
    #[error("the card's schema refused the initial values: {message}")]
    InitialValuesRefused { message: String },
    #[error("the card's schema did not answer")]
    SchemaSilent,
    #[error("the card's listeners for {event} gave no usable answer")]
    ListenerSilent { event: String },
}

/// As much of a text as a note to the reader can show.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(300) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

impl Reason {
    pub(super) fn not_a_number(value: &serde_json::Value) -> Self {
        let value = excerpt(&value.to_string());
        Self::NotANumber { value }
    }
}

/// A path as a reason names it.
pub(super) fn named(path: &crate::Path) -> String {
    if path.keys().is_empty() {
        "stat_data".into()
    } else {
        excerpt(&path.to_string())
    }
}
