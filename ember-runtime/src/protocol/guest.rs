//! What an app's frame says and is told. Nothing that it says is trusted.

use ember_page::Page;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::{PartKind, Snapshot};

wire! {
    /// A call that gets an answer. `args` is whatever the author passed.
    pub incoming Request {
        Submit { args: Value },
        Generate,
        Inject { args: Value },
        StateRead { args: Value },
        /// `json` is the value as JSON text, and absent when JSON cannot hold it.
        StateWrite { args: Value, json: Option<String> },
        /// The body travels beside the request. A `font` request never asks the user.
        Fetch { url: String, method: String, headers: Vec<(String, String)>, font: bool },
        Copy { text: String },
        /// The file's bytes travel beside the request.
        SaveFile { name: String },
        /// Gives the [`Step`](super::Step)s of a script for `triggerSlash`, and runs none.
        Slash { script: String },
        /// `messages` and `options` are the arguments of `createChatMessages`.
        CreateMessages { messages: Value, options: Value },
        /// `changes` is the argument of `setChatMessages`.
        SetMessages { changes: Value },
        /// An empty `text` takes the app's earlier text out of the message box.
        Draft { text: String },
        /// The table with this tag as the app saw it and as it wants it, both as JSON text.
        Variables { of: PartKind, tag: u32, before: String, after: String },
    }

    /// A report that gets no answer.
    pub incoming Notice {
        /// The document is parsed, and its scripts have had their first turn.
        Started,
        /// The user clicked, tapped or pressed a key.
        Touched,
        /// The content's height in CSS pixels. Zero means that the app drew nothing.
        Size { height: u32 },
        Console { level: Level, text: String },
        /// An uncaught error. `line` counts from 1 in the app's source.
        Error { message: String, line: Option<u32> },
        /// A guarded loop ran for too long.
        Stuck,
        /// No `value` removes the key, and no `key` clears the area.
        Storage { area: Area, key: Option<String>, value: Option<String> },
    }

    /// News for a running app.
    #[derive(Serialize)]
    pub enum News {
        /// Another app of this chat changed the storage, as in [`Notice::Storage`].
        Storage { area: Area, key: Option<String>, value: Option<String> },
        Snapshot { snapshot: Box<Snapshot> },
        /// One of the host's events. The snapshot already shows its outcome.
        Heard { name: String, argument: Option<u32> },
    }

    /// What a frame knows before the author's code runs.
    #[derive(Serialize)]
    pub struct Start {
        pub page: Page,
        /// The markup has buttons and no code, so they act as Ember 3's did.
        pub buttons: bool,
        /// Given only to an app whose source mentions storage.
        pub storage: Option<Storage>,
        /// Given only to an app that uses Tavern Helper's interface.
        pub snapshot: Option<Snapshot>,
    }

    #[derive(Serialize)]
    pub struct Storage {
        pub local: IndexMap<String, String>,
        pub session: IndexMap<String, String>,
        /// UTF-16 units of keys and values, for each area.
        pub quota: usize,
    }

    pub words Area { Local, Session }

    pub words Level { Debug, Info, Warn, Error }
}
