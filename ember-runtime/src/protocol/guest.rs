//! What an app's frame reports and is told. Nothing that it says is trusted.

use ember_analysis::Avatars;
use ember_format::Permission;
use ember_page::Page;
use ember_page::macros::MarkupChange;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::card::{CardStart, ScriptStart};
use super::translatable::Translatable;

/// A report that gets no answer.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Notice {
    /// The document is parsed, and its scripts have had their first turn.
    Started,
    /// The user clicked, tapped or pressed a key.
    Touched,
    /// A mouse is moving over the app, or a finger has tapped it. The page around it cannot tell.
    PointedAt,
    /// The content's height in CSS pixels. Zero means that the app drew nothing.
    Size {
        height: u32,
    },
    Console {
        level: Level,
        text: Translatable,
    },
    /// Ember lacks something that the app has tried, which the app may have caught.
    Refused {
        message: Translatable,
    },
    /// An uncaught error. `line` counts from 1 in the app's source.
    Error {
        message: Translatable,
        line: Option<u32>,
        /// It came of something that Ember lacks.
        #[serde(default)]
        is_lack: bool,
    },
    /// A getter could not answer without this permission.
    Lacks {
        #[ts(type = "Permission")]
        permission: Permission,
    },
    /// A guarded loop ran for too long.
    Stuck,
}

/// The level of a line of console output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

/// News for a running app.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum GuestEvent {
    /// Another app of this chat changed the storage.
    Storage {
        area: Area,
        changes: Vec<StorageChange>,
    },
    Snapshot {
        snapshot: Box<Snapshot>,
    },
    /// The variable macros have new values, and the app is not started again for them. Unless
    /// `is_all`, its code has some too. It may reload if it cannot show them otherwise.
    MacroValues {
        changes: Vec<MarkupChange>,
        is_all: bool,
        may_reload: bool,
    },
    /// An `MvuQuestion` as JSON text, for a card's script.
    MvuQuestion {
        number: u32,
        json: String,
    },
    /// Another part of the app's card has emitted this, with a list of arguments as JSON text.
    CardEvent {
        number: u32,
        name: String,
        json: String,
    },
    /// Another part of the app's card has set or deleted this value on `parent`.
    Shared {
        name: String,
        json: Option<String>,
    },
    /// The user pressed one of the script's buttons.
    Pressed {
        button: String,
    },
    /// More of the answer to the side request with this number.
    AnswerPiece {
        stream: u32,
        text: String,
    },
    /// A prompt waits until the frame has dealt with this topic, and said so under this number.
    /// For an event, `json` is the list of its arguments.
    PromptWaits {
        number: u32,
        topic: String,
        json: String,
    },
    /// One of the host's events. The snapshot already shows its outcome.
    HostEvent {
        name: String,
        argument: Option<u32>,
    },
}

/// What a frame knows before the author's code runs.
#[derive(Clone, Debug, PartialEq, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    pub page: Page,
    /// The fetched pages that have macros, by address, for building `page` with their values.
    #[serde(skip)]
    pub filled_pages: Vec<(String, String)>,
    /// The markup has buttons and no code, so they act as Ember 3's did.
    pub buttons: bool,
    /// Which avatars will be sent.
    pub avatars: Avatars<bool>,
    /// What the frame's policy lets it load pictures and recordings from.
    pub media_sources: Vec<String>,
    /// Given only to an app whose source mentions storage.
    pub storage: Option<StorageItems>,
    /// Given only to an app that uses Tavern Helper's interface.
    pub snapshot: Option<Snapshot>,
    /// Given only to a card's script.
    pub script: Option<ScriptStart>,
    /// Given with the snapshot. In a group, only the parts of a card have one.
    pub card: Option<CardStart>,
    /// Empty unless the app declares a permission for lorebooks.
    pub lorebooks: LorebookNames,
    /// Given with the snapshot, unless the chat is temporary.
    pub chat_name: Option<String>,
    /// What the app's card has on `parent`: names with JSON text.
    pub shared: Vec<(String, String)>,
    /// The methods of what it shares whose results are to go along.
    pub getters: Vec<String>,
}

/// The lorebooks of an app's character and chat.
#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LorebookNames {
    pub primary: Option<String>,
    pub additional: Vec<String>,
    pub chat: Option<String>,
}

/// The chat's `localStorage` and `sessionStorage`.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StorageItems {
    pub local: IndexMap<String, String>,
    pub session: IndexMap<String, String>,
    /// UTF-16 units of keys and values, for each area.
    pub quota: usize,
}

/// One of the two kinds of web storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Area {
    Local,
    Session,
}

/// No `value` removes the key, and no `key` clears the area.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StorageChange {
    pub key: Option<String>,
    pub value: Option<String>,
}

/// All that one app may read of the chat.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// The position of the app's message.
    pub own: usize,
    /// The message whose variables hold there.
    pub nearest: usize,
    pub length: usize,
    /// The message whose variables are the present.
    pub latest: usize,
    /// The last message that is not a swipe in the making.
    pub last: usize,
    pub values: Vec<ChatValue>,
    /// The user has denied writes, or the app's manifest does not list them.
    pub read_only: bool,
    pub changed_by: Writer,
    /// The host's macros that the app may expand, by their names in lower case.
    pub macros: Vec<(String, String)>,
}

/// Who brought a snapshot about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Writer {
    Host,
    ThisApp,
    AnotherApp,
}

/// A message's text or a table of variables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChatValue {
    pub name: ValueName,
    /// For a text, the message's revision. For variables, a number that stays with their
    /// message and swipe wherever those move.
    pub tag: u32,
    /// Absent when it is the same as in the previous list.
    pub json: Option<String>,
}

/// Names one [`ChatValue`]. `index` is a message's position, and 0 for the other kinds.
#[derive(Clone, Debug, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ValueName {
    pub of: ValueKind,
    pub index: usize,
}

/// What a [`ChatValue`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ValueKind {
    /// A message's speaker, text and swipes.
    Text,
    /// The variables of a message's selected swipe.
    Message,
    /// Those of its other swipes.
    Swipes,
    Chat,
    Character,
    Global,
}
