//! What the Inspector and the settings pass to the runtime's methods, and get back.

use ember_format::Permission;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::chat::ChatAddress;
use super::guest::Level;
use super::ids::{AppId, Millis};
use super::options::Options;
use super::outside::OutsideInspection;
use super::translatable::Translatable;
use super::view::Trouble;

/// Why something that the user asked for is not done.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum UiError {
    /// What is wrong with the block or the package.
    Invalid {
        cause: Translatable,
    },
    MessageChanged,
    /// A regex script or another extension supplied the block.
    NotInMessage,
    /// It is one of a card's scripts.
    CardScript,
    Translated,
    Unchanged,
    NoLongerAnApp,
    /// The app's state is filed under its id, or under its having none.
    IdChanged {
        id: Option<String>,
    },
    NothingToRollBack,
    /// Rolling back would take away what has been written since.
    EditedSinceRepair,
    HistoryUnreadable,
    AnswerCutOff,
    AnswerWithoutCode,
    AnswerIsPart,
    /// The source has a line such as `// … existing code …`.
    CodeLeftOut,
    LibraryFull {
        apps: usize,
        megabytes: usize,
    },
    LibraryUnreadable,
    NotInLibrary,
    ChatChangedElsewhere,
}

impl From<&ember_format::Error> for UiError {
    fn from(error: &ember_format::Error) -> Self {
        Self::Invalid {
            cause: error.text().into(),
        }
    }
}

/// A message as it is stored, before regex scripts.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StoredMessage {
    pub text: String,
    pub swipe: usize,
    /// The page shows other text for it, such as a translation.
    pub translated: bool,
    /// Our history of repairs and Ember 4's, as JSON text.
    pub repairs: Option<String>,
    pub earlier_repairs: Option<String>,
}

/// What stays the same for as long as an app lasts.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AppDetails {
    /// It stands for nothing once the message has changed.
    pub app: AppId,
    pub title: Option<String>,
    /// With any manifest. All line numbers count from 1 in this text.
    pub source: String,
    /// The name of its chat, unless that is temporary.
    pub chat: Option<String>,
    pub id: Option<String>,
    /// Absent when the block cannot be read as an app.
    pub digest: Option<String>,
    pub libraries: Vec<String>,
    /// The permissions are a manifest's, and not inferred.
    pub declared: bool,
    pub unrepairable: Option<UiError>,
    /// The code before the latest repair, if one stands.
    pub earlier_source: Option<String>,
}

/// What an app is doing.
#[derive(Clone, Debug, PartialEq, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    pub message: usize,
    pub trouble: Option<Trouble>,
    pub failing_line: Option<usize>,
    pub diagnostics: Vec<Remark>,
    pub permissions: Vec<PermissionRow>,
    pub events: Vec<LogEntry>,
    /// Keys and their JSON, in each scope.
    pub chat_state: Vec<(String, String)>,
    pub story_state: Vec<(String, String)>,
    pub injected: Vec<InjectedText>,
    pub outside: OutsideInspection,
}

/// A sentence about an app's source.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Remark {
    pub line: Option<usize>,
    pub text: Translatable,
}

/// A permission or an origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Wanted {
    Permission {
        #[ts(type = "Permission")]
        permission: Permission,
    },
    Origin {
        origin: String,
    },
}

/// Something that an app wants, and what the user has said to it.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PermissionRow {
    pub wanted: Wanted,
    pub standing: Standing,
    /// What each of these lines does, as in "calls ember.submit".
    pub reasons: Vec<Remark>,
}

/// What the user has said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Standing {
    NotAsked,
    Allowed,
    Always,
    AlwaysForCharacter,
    Denied,
}

/// Text that an app has in the prompt.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InjectedText {
    pub id: String,
    pub text: String,
    pub depth: u32,
    pub ephemeral: bool,
}

/// A decision about one app, or a standing rule.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GrantRow {
    pub key: String,
    pub title: Option<String>,
    /// Whose it is. It has no name if it holds in all their chats, and nobody's if it is temporary.
    pub chat: ChatAddress,
    /// The stamp of the message that the app is in.
    pub stamp: Option<String>,
    /// A rule has no time.
    pub at: Option<Millis>,
    pub permissions: Vec<PermissionRow>,
    /// The lorebooks that it was given for, of those that a card names.
    pub lorebooks: Vec<String>,
    /// For a decision, what a standing rule would go on allowing without it.
    pub covered: Vec<PermissionRow>,
    /// For a rule, the titles of the open chat's running apps that it covers.
    pub covers: Vec<Option<String>>,
    /// For a rule, how many apps have an Allow of their own for the same thing.
    pub own_answers: usize,
}

/// The user's answers and what apps have done, newest first. Answers of one chat stand together,
/// and so do the chats of one character.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Records {
    pub answers: Vec<GrantRow>,
    /// Something has been revoked, and that can be undone.
    pub can_undo: bool,
    pub events: Vec<LogEntry>,
}

/// One thing that an app did.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    pub at: Millis,
    pub app: String,
    pub topic: LogTopic,
    pub text: Translatable,
}

/// What a [`LogEntry`] is about.
#[derive(Clone, Debug, Copy, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum LogTopic {
    Frame,
    Call,
    Permission,
    Network,
    Refusal,
    Error,
    Console { level: Level },
}

/// The user's switches, with the texts that the guide can be reset to.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SettingsView {
    pub options: Options,
    pub guide: String,
    /// The avatars of the open chat's cards that go without the guide unless the user wants it.
    pub declining_guide: Vec<String>,
    /// The text that Ember 3 stored.
    pub earlier_guide: Option<String>,
}

/// An entry of the library.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SavedApp {
    /// Names the entry in any tab.
    pub key: String,
    pub title: String,
    pub saved_at: Option<Millis>,
    pub permissions: Vec<String>,
    pub libraries: Vec<String>,
    /// Why it cannot be used. It can still be exported.
    pub problem: Option<Translatable>,
    /// Removed since the page was loaded, and can be restored.
    pub removed: bool,
}

/// The library with an app added. It is there once `file` has been stored.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Addition {
    pub title: String,
    /// Absent when the library has the app already.
    pub file: Option<String>,
}

/// A file for the user to download.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TextFile {
    pub name: String,
    pub text: String,
}

/// What to ask the model, and how many tokens its answer may take.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RepairPrompt {
    pub text: String,
    pub tokens: usize,
}

/// Puts `text` in the place of these UTF-16 units of a message, and stores `repairs`.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Rewrite {
    pub start: usize,
    pub end: usize,
    pub text: String,
    pub repairs: Option<String>,
}

/// Lines that follow each other in a diff.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Hunk {
    pub change: LineChange,
    /// The first one's number: in the new text if they were added, and else in the old.
    pub line: usize,
    pub lines: Vec<String>,
}

/// What a diff says of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum LineChange {
    Same,
    Removed,
    Added,
}
