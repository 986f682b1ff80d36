//! What the extension says of an app's change to the chat, and what undoing one comes to.
//!
//! A `message` is one of the host's, whole. A `history` is what the chat's metadata keeps.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PlacedMessage {
    pub index: usize,
    pub message: Value,
}

/// Positions are those after the change, except that of a deleted run.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct MadeChange {
    /// Each as it was, and as it is.
    pub edited: Vec<(Value, PlacedMessage)>,
    pub added: Vec<PlacedMessage>,
    pub deleted: Vec<DeletedRun>,
}

/// Messages that followed each other, and their neighbours.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct DeletedRun {
    pub index: usize,
    pub messages: Vec<Value>,
    pub previous: Option<PlacedMessage>,
    pub next: Option<PlacedMessage>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct KeptChange {
    /// Absent if the stored one is a later Ember's.
    pub history: Option<Value>,
    /// For the swipes that had none.
    pub stamps: Vec<SwipeStamp>,
    pub row: UndoRow,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SwipeStamp {
    pub index: usize,
    pub swipe: usize,
    pub stamp: String,
}

/// One step that can be undone, with the numbers that its messages had.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct UndoRow {
    /// Its time, which is also its id.
    #[ts(type = "number")]
    pub step: u64,
    pub edited: Vec<usize>,
    pub added: Vec<usize>,
    pub deleted: Vec<usize>,
    /// Undo has been tried, and these earlier texts had no message to go back to.
    pub left_over: Option<Vec<String>>,
}

/// Positions are those before any of it is done.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Undoing {
    pub history: Value,
    /// The fields to set in each message. Null removes one.
    pub changed: Vec<(usize, Value)>,
    pub removed: Vec<usize>,
    /// Each goes before its position, in this order.
    pub inserted: Vec<PlacedMessage>,
    /// The user had rewritten an app's lines, and now has both theirs and the original ones.
    pub keeps_both: bool,
    /// A message or swipe that the app added has been edited or swiped since, and stays.
    pub keeps_added: bool,
    pub has_left_over: bool,
}
