//! What the runtime asks the extension to do, in order.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::card::CardView;
use super::chat::{Entry, JournalLine};
use super::chat_file::ChatFileTask;
use super::guest::{GuestEvent, Start};
use super::ids::{CallId, FrameId, Millis, SlotId, TaskId};
use super::mirror::Mark;
use super::options::Options;
use super::translatable::Translatable;
use super::view::BlockView;

/// One thing to do. One that names a `task` is answered with [`Done`](super::Event::Done).
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Effect {
    Show {
        slot: SlotId,
        view: BlockView,
    },
    /// Replaces the cards on show. It comes before any other effect that names their slots.
    ShowCards {
        cards: Vec<CardView>,
    },
    /// The frame must drop messages longer than `max_message` UTF-16 units.
    Mount {
        slot: SlotId,
        frame: FrameId,
        start: Box<Start>,
        max_message: usize,
    },
    /// Also forgets the frame's open calls. What it says as it goes is still passed on.
    Unmount {
        frame: FrameId,
    },
    Resize {
        slot: SlotId,
        height: u32,
    },
    /// Shows the app's buttons for a moment.
    ShowBar {
        slot: SlotId,
    },
    Tell {
        frame: FrameId,
        event: GuestEvent,
    },
    /// Formats this message again.
    Redraw {
        message: usize,
    },
    /// Replaces the mark of one swipe of the message with this key.
    Mark {
        message: u32,
        swipe: usize,
        mark: Mark,
    },
    /// Ends a call. `json` is its result as JSON text.
    Resolve {
        call: CallId,
        json: String,
    },
    Reject {
        call: CallId,
        name: String,
        message: String,
    },
    /// A capability acts for an app that is authorized.
    Act {
        task: TaskId,
        #[ts(type = "Task")]
        work: Value,
    },
    /// A capability does work of Ember's own, such as a look at the host.
    Query {
        task: TaskId,
        #[ts(type = "Task")]
        work: Value,
    },
    /// Puts lines into the browser's journal.
    Journal {
        task: TaskId,
        chat: String,
        lines: Vec<JournalLine>,
    },
    /// Drops each key's line, unless it is later than the given time.
    TrimJournal {
        chat: String,
        lines: Vec<(String, Millis)>,
    },
    /// Files one chat's lines under another key, or drops them.
    RefileJournal {
        from: String,
        to: Option<String>,
    },
    /// Changes a chat's metadata in memory. An absent entry is removed.
    StoreInChat {
        /// The instance of a chat that has been left, or `None` for the open one.
        left: Option<u32>,
        version: u32,
        entries: Vec<(String, Option<Entry>)>,
        pages: BTreeMap<String, Millis>,
    },
    ChatFile {
        task: TaskId,
        left: Option<u32>,
        work: ChatFileTask,
    },
    /// Nothing more will be saved of this chat that has been left.
    ForgetChat {
        instance: u32,
    },
    /// Work on one of Ember's own files.
    File {
        task: TaskId,
        name: String,
        work: FileTask,
    },
    DeleteFile {
        name: String,
    },
    /// Puts the options into the host's settings in memory, for a start at which their file cannot be read.
    CopyOptions {
        version: u32,
        options: Box<Options>,
    },
    /// Formats every message again, and opens the chat anew.
    StartOver,
    /// Remembers these digests in a way that outlasts a frozen page. `running` count only if the
    /// page ends abruptly; `suspected` count in any case.
    RecordRunningApps {
        running: Vec<String>,
        suspected: Vec<String>,
    },
    RecordUnguardedApps {
        digests: Vec<String>,
    },
    Warn {
        warning: Warning,
    },
    /// Replaces the one timer.
    WakeAt {
        at: Millis,
    },
}

/// Work on one of Ember's own files.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum FileTask {
    /// Gives its text, or null if the server says that there is no such file.
    Read,
    Write {
        text: String,
    },
}

/// Something that the user must be told, outside any one app.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Warning {
    SettingsUnreadable,
    AnswersUnreadable,
    ChatDataUnreadable,
    EarlierDataUnreadable,
    /// The chat's file has changed since this tab loaded it.
    ChatChangedElsewhere,
    /// The journal still has what was to be saved.
    ChatNotSaved {
        cause: Translatable,
    },
    /// The file has moved on, and could not be loaded.
    ChatNotLoaded {
        cause: Translatable,
    },
    /// One of Ember's own files could not be read or written. The journal still has the changes.
    FileNotReached {
        cause: Translatable,
    },
    /// One of them is from a newer Ember, or damaged.
    FileUnreadable,
    OutsideCodeNotKept {
        cause: Translatable,
    },
    /// The server did not give what is kept of outside code. Apps that need it wait.
    OutsideCodeUnread {
        cause: Translatable,
    },
    JournalUnavailable {
        cause: Translatable,
    },
}
