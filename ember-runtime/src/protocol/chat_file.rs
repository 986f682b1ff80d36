//! A chat's file on the server, as far as it can be seen without loading it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// Tells one state of a message from another.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MessagePrint {
    pub sent_at: Option<String>,
    /// A hash.
    #[ts(type = "number")]
    pub text: i64,
}

/// Tells one state of a chat's file from another.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileSummary {
    /// Names the last save from a page with Ember.
    pub mark: Option<String>,
    pub messages: usize,
    pub last: MessagePrint,
}

/// A chat's file beside what this tab knows of it.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileComparison {
    /// `None` if there is no such file.
    pub file: Option<FileSummary>,
    /// What this tab has loaded, and has sent since.
    pub known: Vec<FileSummary>,
    /// What the file's metadata holds for Ember under `pages`.
    pub pages: Value,
}

/// What a look at a chat's file shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FileVerdict {
    Known,
    Newer,
    /// It is newer, unless the server has counted lines that are no messages. The whole file tells.
    EndsDifferently,
}

/// A message that has been written or edited in this tab since its last save.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct OwnChange {
    pub was: Option<MessagePrint>,
    pub now: MessagePrint,
}

/// Where an [`OwnChange`] goes in a file that has moved on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum OwnChangePlace {
    Arrived,
    Instead { index: usize },
    End,
}

/// Work on a chat's file. For the open chat it waits until the host is idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ChatFileTask {
    /// Gives a [`FileComparison`], or null if the chat has closed.
    Look,
    /// Gives whether it saved the chat. It does not while the host is at work, or starts to save.
    Save,
    /// Loads the file in the place of what this tab holds. The chat then opens anew.
    CatchUp,
}

/// News about the open chat's file.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ChatFileEvent {
    /// The extension has looked at it of its own accord.
    Seen {
        file: FileComparison,
    },
    HostSaving,
    /// The server lacks messages that this tab has, and that no line of the journal holds.
    Unsaved,
    /// The page is out of sight, and may never run again.
    Hidden,
    /// The page is back in sight, or back on the network.
    Reachable,
}
