//! What the extension tells the runtime.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use super::card::{CardData, CharacterData};
use super::chat::{ChatFileChange, JournalLine, OpenedChat, PageView};
use super::chat_file::ChatFileEvent;
use super::ids::{CallId, FrameId, SlotId, TaskId};
use super::translatable::Translatable;

/// What the runtime starts from.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Setup {
    /// Random, and new at each page load. Tokens derive from it.
    pub secret: String,
    /// The host name under which SillyTavern was reached.
    pub own_host: String,
    /// What the user's settings hold for Ember, or null.
    pub settings: Value,
    /// `{ Ember4, Ember }` from the same settings, as JSON text.
    pub earlier_settings: String,
    /// The text of those of Ember's own files that have been read already. `None` for no such file.
    pub files: BTreeMap<String, Option<String>>,
    /// The journal's lines for Ember's own files.
    pub file_journal: BTreeMap<String, Vec<JournalLine>>,
    /// The keys of the chats that have lines in the journal.
    pub journal_chats: Vec<String>,
    /// Digests of the apps that were running when an earlier page froze.
    pub suspected_apps: Vec<String>,
    /// Digests of the apps that the user has chosen to run without the loop guard.
    pub unguarded_apps: Vec<String>,
    /// What [`current_block`](crate::current_block) gave after each trap in this page.
    pub crashed_on: Vec<u32>,
}

/// Something that has happened.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Event {
    ChatOpened {
        chat: OpenedChat,
    },
    ChatClosed,
    ChatFile {
        event: ChatFileEvent,
    },
    /// Another tab has written the file of this name. Without one, another device may have written any.
    FilesChanged {
        name: Option<String>,
    },
    /// The cards of the open chat, and the user's name. A `Page` follows.
    Cards {
        cards: Vec<CardData>,
        user: String,
    },
    /// All the user's cards, once, as the page starts.
    Characters {
        characters: Vec<CharacterData>,
    },
    /// The user pressed a button of the script in this slot.
    Press {
        slot: SlotId,
        button: String,
        host: HostState,
    },
    /// `journal_chats` are the keys of the chats that have lines in the journal.
    ChatFilesChanged {
        change: ChatFileChange,
        journal_chats: Vec<String>,
    },
    /// The page as it is now. Saying the same again changes nothing.
    Page {
        page: PageView,
    },
    /// Slots that came near the viewport, or left it.
    Viewport {
        near: Vec<SlotId>,
        far: Vec<SlotId>,
    },
    /// Slots that came into the viewport itself, or left it.
    InView {
        entered: Vec<SlotId>,
        left: Vec<SlotId>,
    },
    /// `request` is the JSON of a capability's request, as the frame sent it.
    Call {
        frame: FrameId,
        call: CallId,
        request: String,
        body_bytes: u64,
        input: Input,
        host: HostState,
    },
    /// `notice` is the JSON of a [`Notice`](super::Notice), as the frame sent it.
    Notice {
        frame: FrameId,
        notice: String,
        input: Input,
    },
    /// The app no longer wants this call's answer.
    Cancel {
        call: CallId,
    },
    /// The work of an effect that names a task has ended.
    Done {
        task: TaskId,
        outcome: Outcome,
        host: HostState,
    },
    /// News for one capability.
    Report {
        #[ts(type = "Report")]
        report: Value,
    },
    /// The frame's document is gone: it tried to go elsewhere, or it was loaded anew.
    FrameLost {
        frame: FrameId,
        navigated: bool,
    },
    /// The user answered the request with this number.
    Answer {
        slot: SlotId,
        request: u32,
        choice: Choice,
        host: HostState,
    },
    /// The user pressed one of the other buttons under an app.
    Command {
        slot: SlotId,
        command: Command,
        host: HostState,
    },
    /// The start-up check of the sandbox has passed. No app runs before this.
    IsolationConfirmed,
    /// Time has passed. It may be sent at any moment.
    Timer,
}

/// The evidence for user input that comes with each message from a frame.
#[derive(Clone, Debug, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// How many clicks and key presses the frame has counted.
    pub gesture: u32,
    /// The wrapper's user activation, which the app cannot alter.
    pub active: bool,
}

/// Whether the host can take a turn.
#[derive(Clone, Debug, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HostState {
    /// A reply is being generated, or a swipe is under way.
    pub busy: bool,
    pub model_connected: bool,
    /// False in a group whose members are all muted.
    pub has_speaker: bool,
}

/// How a task ended.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Outcome {
    Ok { value: Value },
    Failed { message: Translatable },
}

/// An answer to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Choice {
    Allow,
    Deny,
    /// Always in this chat.
    Always,
    AlwaysForCharacter,
}

/// A button under an app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Command {
    Restart,
    RestartUnguarded,
    /// Puts a denied request to the user again.
    Review,
    /// Asks the model again for the reply that failed.
    RetryReply,
    /// Moves the app to the panel, or back.
    TogglePin,
}
