//! What the runtime asks the extension to do, in order.

use serde::Serialize;
use serde_json::Value;

use super::{CallId, Card, Entry, FrameId, Mark, Millis, News, SlotId, Start};

wire! {
    #[derive(Serialize)]
    pub enum Effect {
        Show { slot: SlotId, card: Card },
        /// The frame must drop messages longer than `max_message` UTF-16 units.
        Mount { slot: SlotId, frame: FrameId, start: Box<Start>, max_message: usize },
        /// Also forgets the frame's open calls.
        Unmount { frame: FrameId },
        Resize { slot: SlotId, height: u32 },
        Tell { frame: FrameId, news: News },
        /// Formats this message again.
        Redraw { message: usize },
        Mark { message: usize, mark: Mark },
        /// Ends a call. `json` is its result as JSON text.
        Resolve { call: CallId, json: String },
        Reject { call: CallId, name: String, message: String },
        /// Replaces all of Ember's prompt text.
        Prompts { prompts: Vec<Prompt> },
        SendMessage { call: CallId, text: String },
        Generate { call: CallId },
        Fetch { call: CallId, url: String, method: String, headers: Vec<(String, String)> },
        AbortFetch { call: CallId },
        Copy { call: CallId, text: String },
        SaveFile { call: CallId, name: String },
        /// Puts an entry into the chat's metadata and the journal, and has the chat saved.
        Store { call: Option<CallId>, version: u32, key: String, entry: Entry },
        /// Drops entries of the open chat from the journal.
        TrimJournal { keys: Vec<String> },
        /// Stores one member of Ember's settings object.
        SaveSettings { version: u32, section: String, value: Value },
        /// Gets a library's file from the install or the cache, or else from `download`.
        LoadFile { file: String, binary: bool, pinned: bool, download: Option<String> },
        /// Remembers these digests in a way that outlasts a frozen page. `suspects` count only
        /// if the page ends abruptly; `held` count in any case.
        Watch { suspects: Vec<String>, held: Vec<String> },
        /// Something that the user must be told, outside any one app.
        Warn { warning: Warning },
        Helper { task: super::HelperTask },
        /// Replaces the one timer.
        WakeAt { at: Millis },
        /// How an errand ended.
        Report { report: Box<super::Report> },
    }

    #[derive(Serialize)]
    pub struct Prompt {
        pub key: String,
        pub text: String,
        /// Messages from the end of the chat. `None` puts it after the main prompt.
        pub depth: Option<u32>,
    }

    /// A message's text with a token in the place of each block.
    #[derive(Serialize)]
    pub struct Formatted {
        pub text: String,
        /// Single words, which pass through Markdown unchanged.
        pub tokens: Vec<String>,
        /// A regular expression that any token of this page matches.
        pub pattern: String,
        /// A new mark for the message.
        pub mark: Option<Mark>,
        /// The user has left this message's front ends to Tavern Helper.
        pub left_to_helper: bool,
        /// The whole blocks that hold tags of ST-Prompt-Template.
        pub templates: Vec<BlockTemplate>,
    }

    /// A block with `<% … %>` in it.
    #[derive(Serialize)]
    pub struct BlockTemplate {
        pub token: String,
        pub body: String,
        /// The language of a fence that makes the same kind of block of the body.
        pub language: String,
        pub fenced: bool,
    }

    pub words Warning { SettingsUnreadable, ChatDataUnreadable, EarlierDataUnreadable }
}
