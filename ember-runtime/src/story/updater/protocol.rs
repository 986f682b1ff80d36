//! What the updater and the extension say to each other.

use ember_variables::mvu::table;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::protocol::{Mark, MessageFacts, Translatable};

/// One swipe of a message as the mirror has it. A task for it fails if the message has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SwipePlace {
    pub message: u32,
    pub swipe: usize,
    pub revision: u32,
    pub table_revision: u32,
}

impl SwipePlace {
    pub fn of(message: &MessageFacts) -> Self {
        Self {
            message: message.key,
            swipe: message.swipe,
            revision: message.revision,
            table_revision: message.table_revision,
        }
    }
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum StoryReport {
    /// The host waits until the variables show all that it has reported.
    StoryAwaited { number: u32 },
    /// The player wants what the deleted messages did taken back, or after all not.
    TakeBackDeleted { is_taken_back: bool },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum StoryQuery {
    /// The host may go on, if it waits with this number or a lower one.
    StorySettled { number: u32, has_variables: bool },
    /// Gives the JSON text of the swipe's variables.
    ReadSwipeVariables { place: SwipePlace },
    /// Gives [`UpdateInputs`], with the lorebook entries whose titles hold `marker` in any case.
    /// Without a place, there is no text and there are no variables.
    ReadUpdateInputs {
        place: Option<SwipePlace>,
        marker: String,
    },
    /// Replaces what the reader is told about the latest update.
    ShowUpdateFaults {
        message: usize,
        skipped: Vec<Translatable>,
        problems: Vec<Translatable>,
    },
    /// Replaces the note on deleted messages that had changed something. With none, it goes.
    ShowDeleted { count: usize, is_taken_back: bool },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum StoryTask {
    /// Changes the top level of the swipe's variables, and its mark in the same moment.
    StoreTable {
        place: SwipePlace,
        remove: Vec<String>,
        /// The members to set, as JSON text.
        set: String,
        mark: Option<Mark>,
    },
    StoreText {
        place: SwipePlace,
        text: String,
    },
}

impl StoryTask {
    /// Gives the swipe these members in the place of MVU's.
    pub fn store(place: SwipePlace, members: &Value, mark: Option<Mark>) -> Self {
        let absent = table::KEYS
            .into_iter()
            .filter(|it| members.get(it).is_none());
        Self::StoreTable {
            place,
            remove: absent.map(Into::into).collect(),
            set: members.to_string(),
            mark,
        }
    }
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct UpdateInputs {
    pub text: String,
    /// The swipe's variables, as JSON text.
    pub variables: String,
    pub books: Vec<BookData>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BookData {
    pub name: String,
    pub primary: bool,
    /// Titles and contents.
    pub entries: Vec<(String, String)>,
}
