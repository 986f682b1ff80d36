//! What the updater asks a card's scripts, and what they answer.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a card's scripts have registered. The default is nothing, and then nothing is asked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scripts {
    /// The events that have a listener.
    pub events: Vec<Event>,
    /// Whether `registerMvuSchema` was called.
    pub schema: bool,
}

/// An event of MVU, with its arguments. Listeners may change those marked *mutable*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A greeting's table (mutable), and its swipe's number.
    Initialized,
    /// The table (mutable).
    UpdateStarted,
    /// The table and the commands (both mutable), and the message's text.
    CommandsParsed,
    /// The same again, for cards that bundle their own copy of the zod helper.
    CommandsParsedForZod,
    /// And once more, for the same cards.
    CommandsEndedForZod,
    /// `stat_data` (mutable), a path, its old value and its new one. Not with a schema.
    VariableUpdated,
    /// The table (mutable), and the table before the update.
    UpdateEnded,
    /// The same again, for cards that bundle their own copy of the zod helper.
    UpdateEndedForZod,
    /// `{variables, message_content}` (mutable), for a reply that changed something.
    BeforeMessageUpdate,
}

impl Event {
    /// In the order in which they fire.
    pub const ALL: [Self; 9] = [
        Self::Initialized,
        Self::UpdateStarted,
        Self::CommandsParsed,
        Self::CommandsParsedForZod,
        Self::CommandsEndedForZod,
        Self::VariableUpdated,
        Self::UpdateEnded,
        Self::UpdateEndedForZod,
        Self::BeforeMessageUpdate,
    ];

    /// What scripts pass to `eventOn`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Initialized => "mag_variable_initialized",
            Self::UpdateStarted => "mag_variable_update_started",
            Self::CommandsParsed => "mag_command_parsed",
            Self::CommandsParsedForZod => "mag_command_parsed_for_zod",
            Self::CommandsEndedForZod => "mag_command_parsed_ended_for_zod",
            Self::VariableUpdated => "mag_variable_updated",
            Self::UpdateEnded => "mag_variable_update_ended",
            Self::UpdateEndedForZod => "mag_variable_update_ended_for_zod",
            Self::BeforeMessageUpdate => "mag_before_message_update",
        }
    }

    /// The event of this name, if it is one of MVU's.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name() == name)
    }
}

/// Work for a card's frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "MvuQuestion"))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Question {
    /// Await the event's listeners in turn, and answer with [`Answer::Emitted`].
    Emit {
        /// An [`Event::name`].
        event: String,
        /// The listeners' arguments.
        args: Vec<Value>,
    },
    /// For each step, make its edits to a copy of the state and parse that with the schema. If it
    /// passes, the state becomes `{...copy, ...output}`. A complaint that the state had before the
    /// edits need not count against them. Answer with [`Answer::Validated`].
    Validate {
        /// `stat_data` before the first step.
        state: Value,
        /// One for each command.
        steps: Vec<Vec<Edit>>,
    },
}

/// A change to a copy of the state. Paths are lists of keys, as Lodash takes them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "MvuEdit"))]
#[serde(tag = "kind", rename_all = "camelCase")]
#[expect(
    missing_docs,
    reason = "the fields are the arguments of each variant's call"
)]
pub enum Edit {
    /// `_.set(copy, path, value)`. An empty path replaces the copy.
    Set { path: Vec<String>, value: Value },
    /// `_.update(copy, path, (old) => old + amount)`.
    Add { path: Vec<String>, amount: f64 },
    /// `_.unset(copy, path)`.
    Unset { path: Vec<String> },
    /// `_.get(copy, path).splice(start, remove, ...items)`.
    Splice {
        path: Vec<String>,
        start: i32,
        remove: u32,
        items: Vec<Value>,
    },
}

/// What a card's frame says to a [`Question`].
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "MvuAnswer"))]
#[serde(rename_all = "camelCase")]
pub enum Answer {
    /// The arguments as the listeners left them.
    Emitted(Vec<Value>),
    /// One verdict for each step.
    Validated(Vec<Verdict>),
}

/// What the schema made of one state.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "MvuVerdict"))]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// Its output is the state that it was given.
    Unchanged,
    /// Its output, with defaults and transforms.
    Output(Value),
    /// Its error, or what an edit or a transform threw.
    Error(String),
}
