//! What the updater and the extension say to each other.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::protocol::Translatable;

/// Names one swipe of one message for as long as the chat is open, even after its deletion.
pub type Tag = u32;

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StoryMessage {
    pub tag: u32,
    pub swipe: usize,
    /// Names its text. The extension keeps earlier texts too.
    pub text: u32,
    /// A character wrote it.
    pub is_reply: bool,
    pub has_table: bool,
    /// The host has announced it as new, so any table that it has is another's copy.
    pub arrived: bool,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum StoryReport {
    /// The finished messages. While there is only one, `greetings` has its other swipes.
    Story {
        number: u32,
        messages: Vec<StoryMessage>,
        greetings: Vec<StoryMessage>,
        /// MVU itself is running in the page.
        has_other_updater: bool,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum StoryQuery {
    /// Answered with a report at once, and whenever that would differ. A message has a table if
    /// its variables have all of `table_keys`. Without any, reports end.
    FollowStory { table_keys: Vec<String> },
    /// Nothing more is going to happen for the report with this number, so the host may go on.
    StorySettled { number: u32 },
    /// Gives [`UpdateInputs`], with the lorebook entries whose titles hold `marker` in any case.
    ReadUpdateInputs {
        tag: u32,
        text: u32,
        old_text: u32,
        base: Option<u32>,
        old_base: Option<u32>,
        marker: String,
    },
    /// Gives the tag of each swipe of these messages, with its message and its variables, in which
    /// all but `true` is null.
    ReadTableKeys { messages: Vec<usize> },
    /// Replaces what the reader is told about the latest update.
    ShowUpdateFaults {
        message: usize,
        skipped: Vec<Translatable>,
        problems: Vec<Translatable>,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum StoryTask {
    /// Fails unless the swipe still has `text`. Gives the number of its text afterwards.
    StoreUpdate {
        table: TableEdit,
        text: u32,
        new_text: Option<String>,
    },
    EditTables {
        tables: Vec<TableEdit>,
    },
}

/// A change to the top level of one swipe's variables.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TableEdit {
    pub tag: u32,
    pub remove: Vec<String>,
    /// The members to set, as JSON text.
    pub set: String,
}

impl TableEdit {
    pub fn between(tag: Tag, old: &Value, new: &Value) -> Self {
        fn members(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
            table.as_object().into_iter().flatten()
        }
        let set: Map<_, _> = members(new)
            .filter(|(key, value)| old.get(key) != Some(value))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        Self {
            tag,
            remove: members(old)
                .map(|it| it.0)
                .filter(|it| new.get(it).is_none())
                .cloned()
                .collect(),
            set: Value::from(set).to_string(),
        }
    }
}

/// Tables are JSON text.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct UpdateInputs {
    pub text: MessageText,
    pub old_text: MessageText,
    pub table: String,
    pub base: String,
    pub old_base: String,
    /// When the swipe was sent.
    pub sent_at: String,
    pub books: Vec<BookData>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "UpdateText")]
pub struct MessageText {
    pub stored: String,
    /// With the host's macros expanded.
    pub expanded: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BookData {
    pub name: String,
    pub primary: bool,
    /// Titles and contents.
    pub entries: Vec<(String, String)>,
}
