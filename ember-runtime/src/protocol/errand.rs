//! What the user does in the Inspector and the settings. Each errand gets exactly one report.

use serde::{Deserialize, Serialize};

use super::{HostState, Millis, SlotId, Trouble};
pub use crate::log::{LogEntry, Topic};
pub use crate::settings::Options;

wire! {
    /// `app` is the number from [`Opened`]. It stands for nothing once the message has changed.
    pub incoming Errand {
        Open { slot: SlotId, message: Written },
        App { app: u32, task: AppTask },
        /// `text` is the block's new content, or for [`RepairTask::ReadAnswer`] the model's answer.
        Repair { app: u32, task: RepairTask, text: String, message: Written },
        /// Runs `text` in this slot in the app's stead, with no permissions. No `slot` ends that.
        Preview { app: u32, slot: Option<SlotId>, text: String },
        /// `key` is that of a [`Wish`] of the app, or without an app that of a [`Given`].
        /// With neither, every decision and rule goes.
        Revoke { app: Option<u32>, key: Option<String>, host: HostState },
        SetOptions { options: Options },
        /// `number` is a [`Saved`] entry's, and for [`Task::Import`] the file's size in bytes.
        Settings { task: Task, number: u64, text: String },
    }

    pub words AppTask { Inspect, Restart, Save, Export, Fence }

    pub words RepairTask { Compare, Ask, ReadAnswer, Apply, RollBack }

    pub words Task {
        Options,
        Records,
        ClearEvents,
        /// Lists the library's entries that match the words in `text`.
        Search,
        Import,
        Export,
        Remove,
        Restore,
        /// Adds an entry to the draft in `text`.
        Compose,
        /// `text` is a message that the user has just sent.
        Sent,
    }

    /// A message as it is stored, before regex scripts.
    #[derive(Deserialize, Default)]
    pub struct Written {
        pub text: String,
        pub swipe: usize,
        /// The page shows other text for it, such as a translation.
        pub translated: bool,
        /// Our history of repairs and Ember 4's, as JSON text.
        pub repairs: Option<String>,
        pub earlier_repairs: Option<String>,
    }

    #[derive(Serialize)]
    pub enum Report {
        Done,
        /// Done, and every message must be drawn again.
        StartOver,
        Refused { obstacle: Obstacle, detail: String },
        Opened { opened: Opened },
        Inspection { inspection: Inspection },
        Text { text: String },
        File { name: String, text: String },
        Added { title: String, new: bool },
        Diff { hunks: Vec<Hunk> },
        /// What to ask the model, and how many tokens its answer may take.
        Question { text: String, tokens: usize },
        /// Puts `text` in the place of these UTF-16 units of the message, and stores `repairs`.
        Rewrite { start: usize, end: usize, text: String, repairs: Option<String> },
        /// `earlier_guide` is the text that Ember 3 stored.
        Options { options: Options, guide: String, earlier_guide: Option<String> },
        /// Newest first.
        Records { decisions: Vec<Given>, rules: Vec<Given>, events: Vec<LogEntry> },
        /// Files of more than `max_file` bytes need not be read.
        Library { entries: Vec<Saved>, max_file: usize },
    }

    pub words Obstacle {
        /// The `detail` says what is wrong with the block or the package.
        Invalid,
        MessageChanged,
        /// A regex script or another extension supplied the block.
        NotInMessage,
        Translated,
        Unchanged,
        NoLongerAnApp,
        /// The app's state is filed under its id, which is the `detail`.
        IdChanged,
        NothingToRollBack,
        LaterRepair,
        HistoryUnreadable,
        AnswerCutOff,
        AnswerWithoutCode,
        LibraryFull,
        SettingsUnreadable,
    }

    /// What stays the same for as long as the app lasts.
    #[derive(Serialize)]
    pub struct Opened {
        pub app: u32,
        pub title: Option<String>,
        /// With any manifest. All line numbers count from 1 in this text.
        pub source: String,
        pub chat: String,
        pub id: Option<String>,
        /// Absent when the block cannot be read as an app.
        pub digest: Option<String>,
        pub libraries: Vec<String>,
        /// The permissions are a manifest's, and not inferred.
        pub declared: bool,
        pub unrepairable: Option<Obstacle>,
        /// A repair of this block stands.
        pub repaired: bool,
    }

    #[derive(Serialize)]
    pub struct Inspection {
        pub message: usize,
        pub trouble: Option<Trouble>,
        pub failing_line: Option<usize>,
        pub diagnostics: Vec<Remark>,
        pub wishes: Vec<Wish>,
        pub events: Vec<LogEntry>,
        /// Keys and their JSON.
        pub state: Vec<(String, String)>,
        pub story: Vec<(String, String)>,
        pub injected: Vec<Injected>,
    }

    #[derive(Serialize)]
    pub struct Remark {
        pub line: Option<usize>,
        pub text: String,
    }

    /// A permission or an origin that an app wants.
    #[derive(Serialize)]
    pub struct Wish {
        /// The permission's name, or the origin.
        pub key: String,
        pub is_origin: bool,
        pub standing: Standing,
        /// Each text completes "it …".
        pub reasons: Vec<Remark>,
    }

    pub words Standing { NotAsked, Allowed, Always, Denied }

    #[derive(Serialize)]
    pub struct Injected {
        pub id: String,
        pub text: String,
        pub depth: u32,
        pub ephemeral: bool,
    }

    /// A decision about one app, or a standing rule.
    #[derive(Serialize)]
    pub struct Given {
        pub key: String,
        pub title: Option<String>,
        pub chat: String,
        pub at: Option<Millis>,
        pub wishes: Vec<Wish>,
    }

    #[derive(Serialize)]
    pub struct Saved {
        pub number: usize,
        pub title: String,
        pub saved_at: Option<Millis>,
        pub permissions: Vec<String>,
        pub libraries: Vec<String>,
        /// Why it cannot be used. It can still be exported.
        pub problem: Option<String>,
        /// Removed since the page was loaded, and can be restored.
        pub removed: bool,
    }

    /// Lines that follow each other in a diff.
    #[derive(Serialize)]
    pub struct Hunk {
        pub change: Change,
        /// The first one's number: in the new text if they were added, and else in the old.
        pub line: usize,
        pub lines: Vec<String>,
    }

    pub words Change { Same, Removed, Added }
}
