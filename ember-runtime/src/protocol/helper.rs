//! What crosses for Tavern Helper's interface.
//!
//! The story travels as facts. The runtime names the ones that it wants, the extension keeps it
//! supplied, and each frame is told those that its app may read.

use serde::{Deserialize, Serialize};

use super::{CallId, FrameId};

wire! {
    /// Names one fact. `index` is a message's position, and 0 for the other kinds.
    #[derive(Serialize, Deserialize, Copy, Eq, Hash)]
    pub struct Part {
        pub of: PartKind,
        pub index: usize,
    }

    #[derive(Hash)]
    pub words PartKind {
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

    #[derive(Serialize, Deserialize)]
    pub struct Fact {
        pub part: Part,
        /// For a text, the message's revision. For variables, a number that stays with their
        /// message and swipe wherever those move.
        pub tag: u32,
        /// Absent when it is the same as in the previous list.
        pub json: Option<String>,
    }

    /// What every app that uses the interface may know.
    #[derive(Serialize, Deserialize, Default)]
    pub struct Outline {
        pub length: usize,
        /// The last message that is not hidden.
        pub latest: usize,
        /// The last message that is not a swipe in the making.
        pub last: usize,
        pub user: String,
        pub character: String,
    }

    /// All that one app may read.
    #[derive(Serialize)]
    pub struct Snapshot {
        pub own: usize,
        pub outline: Outline,
        pub facts: Vec<Fact>,
        /// The user has denied writes, or the app does not declare them.
        pub read_only: bool,
        /// An app's write brought this about.
        pub written: bool,
        /// The host's macros that the app may expand, by their names in lower case.
        pub macros: Vec<(String, String)>,
    }

    pub incoming HelperEvent {
        /// The facts that the `Follow` with this number asked for, as they are now.
        Seen { number: u32, outline: Outline, facts: Vec<Fact>, written: bool },
        /// One of the host's events, with the message id or count that it carries.
        Heard { name: String, argument: Option<u32> },
        Composer { text: String },
    }

    #[derive(Serialize)]
    pub enum HelperTask {
        /// Answered with `Seen` at once, and again whenever that would differ. `often` lists
        /// the messages whose variables are also watched for changes made in place.
        Follow { number: u32, parts: Vec<Part>, often: Vec<usize> },
        /// Copies the members at the paths in `set` from `source`, a JSON object, to a table.
        Store { call: CallId, of: PartKind, tag: u32, source: String, set: Vec<Vec<String>>, remove: Vec<Vec<String>> },
        ReadComposer,
        WriteComposer { text: String },
        /// The extension clamps `swipe` to the greetings that there are.
        PickGreeting { call: CallId, swipe: u32 },
        /// Sends the frame the picture of the user, or of the character who wrote `message`.
        Avatar { frame: FrameId, message: usize, user: bool },
    }

    /// One command of a script for `triggerSlash`. The frame makes the matching call.
    #[derive(Serialize)]
    pub enum Step {
        Send { text: String },
        Trigger { wait: bool },
        SetInput { text: String },
        Echo { text: String, title: String },
    }
}
