//! How the extension keeps the runtime's mirror of the chat up to date.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Stands for one of the host's message objects, for as long as the page lives.
pub type MessageKey = u32;

/// What has changed in the chat since the last delta. The first one of a chat adds all of it.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChatDelta {
    /// From this position on, `removed` messages have given way to those that are `added`.
    pub start: usize,
    pub removed: usize,
    pub added: Vec<u32>,
    /// An app has done that, or an Undo. Those have their own way back.
    pub is_by_app: bool,
    /// The messages that are new or have changed.
    pub messages: Vec<MessageFacts>,
    pub rewrites: Vec<TextChange>,
    /// MVU itself is running in the page.
    pub has_other_updater: bool,
}

/// One message, without its texts and variables.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MessageFacts {
    pub key: u32,
    /// Changes whenever its text or its swipe does.
    pub revision: u32,
    /// Changes whenever anybody but the updater replaces the selected swipe's variables.
    pub table_revision: u32,
    pub is_user: bool,
    /// The narrator or the host wrote it.
    pub is_notice: bool,
    pub hidden: bool,
    /// The model is writing it, or is about to.
    pub is_unfinished: bool,
    /// The host has announced it as new, so any table that it has is another's copy.
    pub has_arrived: bool,
    /// The speaker's name and the time of sending.
    pub origin: String,
    pub swipe: usize,
    /// At least as many as `swipe` needs.
    pub swipes: Vec<SwipeFacts>,
}

/// One swipe of a message.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct SwipeFacts {
    #[ts(optional)]
    pub mark: Option<Mark>,
    /// The top-level keys of its variables.
    #[ts(optional)]
    pub keys: Option<Vec<String>>,
}

/// A change of a message's text that can change its commands. An app's edit is none.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TextChange {
    pub key: u32,
    pub old: String,
    pub new: String,
    /// The model has continued it. Otherwise the player has edited it.
    pub is_continued: bool,
}

/// What Ember keeps in a swipe's `extra`.
#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Mark {
    /// Names this swipe of this message, whatever its position.
    pub stamp: Option<String>,
    /// The hash of a block that a stream error cut off, though it looks closed.
    pub cut_off: Option<String>,
    /// Says which steps its table was made from, and what that table was.
    pub seal: Option<String>,
}
