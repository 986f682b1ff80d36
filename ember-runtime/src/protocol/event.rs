//! What the extension tells the runtime.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CallId, FrameId, Millis, SlotId};

wire! {
    #[derive(Deserialize, Default)]
    #[serde(default)]
    pub struct Setup {
        /// Random, and new at each page load. Tokens derive from it.
        pub secret: String,
        /// The host name under which SillyTavern was reached.
        pub own_host: String,
        /// What the user's settings hold for Ember, or null.
        pub settings: Value,
        /// `{ Ember4, Ember }` from the same settings, as JSON text.
        pub earlier_settings: String,
        /// Digests of the apps that were running when an earlier page froze.
        pub suspects: Vec<String>,
        /// What [`block_being_read`](crate::block_being_read) gave after each trap in this page.
        pub crashed_on: Vec<u32>,
    }

    /// The message whose text is being formatted.
    #[derive(Deserialize, Default)]
    pub struct Formatting {
        pub is_user: bool,
        pub streaming: bool,
        /// For text left by a stream: what had arrived, without the host's made-up closers.
        pub received: Option<String>,
        pub mark: Option<Mark>,
        /// The avatar of the character who wrote it, given only while Tavern Helper is loaded.
        pub speaker: Option<String>,
    }

    /// What Ember keeps in a message's `extra`.
    #[derive(Serialize, Deserialize, Default)]
    #[serde(default)]
    pub struct Mark {
        /// Names this swipe of this message, whatever its position.
        pub stamp: Option<String>,
        /// The hash of a block that a stream error cut off, though it looks closed.
        pub cut_off: Option<String>,
    }

    pub incoming Event {
        ChatOpened { chat: OpenedChat },
        ChatClosed,
        /// The page as it is now. Saying the same again changes nothing.
        Page { page: PageView },
        /// Slots that came near the viewport, or left it.
        Viewport { near: Vec<SlotId>, far: Vec<SlotId> },
        /// Slots that came into the viewport itself, or left it.
        InView { entered: Vec<SlotId>, left: Vec<SlotId> },
        /// `request` is the JSON of a [`Request`](super::Request), as the frame sent it.
        Call { frame: FrameId, call: CallId, request: String, body_bytes: u64, input: Input, host: HostState },
        /// `notice` is the JSON of a [`Notice`](super::Notice), as the frame sent it.
        Notice { frame: FrameId, notice: String, input: Input },
        /// The app no longer wants this call's answer.
        Cancel { call: CallId },
        /// Another part of a response has arrived.
        Received { call: CallId, bytes: u64 },
        /// The effect that was started for this call has ended.
        Done { call: CallId, outcome: Outcome, host: HostState },
        /// The frame's document is gone: it tried to go elsewhere, or it was loaded anew.
        FrameLost { frame: FrameId, navigated: bool },
        /// The user answered the request with this number.
        Answer { slot: SlotId, ask: u32, choice: Choice, host: HostState },
        /// The user pressed one of a card's other buttons.
        Command { slot: SlotId, command: Command },
        FileLoaded { file: String, outcome: FileOutcome },
        /// `character` is the avatar of whoever is about to speak.
        GenerationStarted { generation: String, dry_run: bool, character: Option<String> },
        /// The prompt of a generation that is no dry run has been put together.
        PromptBuilt,
        GenerationEnded,
        /// The start-up check of the sandbox has passed. No app runs before this.
        IsolationConfirmed,
        Helper { event: super::HelperEvent },
        Timer,
        /// The user did something in the Inspector or the settings.
        Errand { errand: super::Errand },
    }

    #[derive(Deserialize)]
    pub struct OpenedChat {
        /// The character or group, and the chat's name.
        pub key: String,
        /// What the chat's metadata holds for Ember, or null.
        pub stored: Value,
        /// Whether `stored` is as the server has it, without changes made in this page.
        pub from_server: bool,
        pub journal: IndexMap<String, Entry>,
        /// What the chat's metadata holds for Ember 4, as JSON text.
        pub earlier: String,
    }

    /// One stored value, in the chat's metadata and in the journal.
    #[derive(Serialize, Deserialize)]
    pub struct Entry {
        pub json: String,
        /// Later writes have higher numbers.
        pub at: Millis,
    }

    #[derive(Deserialize, Default)]
    pub struct PageView {
        /// One letter for each message of the chat: `u` for the user's, `c` for any other.
        pub authors: String,
        /// The messages that have slots or a mark, in order.
        pub messages: Vec<MessageView>,
        /// SillyTavern's external-media setting for this character or group.
        pub external_media: bool,
    }

    #[derive(Deserialize, Default)]
    pub struct MessageView {
        pub index: usize,
        pub swipe: usize,
        /// Changes whenever the message's text or swipe does.
        pub revision: u32,
        /// The speaker's name and the time of sending.
        pub origin: String,
        pub hidden: bool,
        pub streaming: bool,
        pub mark: Option<Mark>,
        /// The stamps of the swipes before this one.
        pub earlier_stamps: Vec<String>,
        pub slots: Vec<SlotView>,
    }

    #[derive(Deserialize)]
    pub struct SlotView {
        pub id: SlotId,
        pub token: String,
    }

    /// The evidence for user input that comes with each message from a frame.
    #[derive(Deserialize, Copy, Default)]
    pub struct Input {
        /// How many clicks and key presses the frame has counted.
        pub gesture: u32,
        /// The wrapper's user activation, which the app cannot alter.
        pub active: bool,
    }

    #[derive(Deserialize, Copy)]
    pub struct HostState {
        /// A reply is being generated, or a swipe is under way.
        pub busy: bool,
        /// A model is connected, and somebody in the chat can speak.
        pub can_generate: bool,
    }

    pub incoming Outcome {
        Ok,
        /// A response that is a stylesheet, with its text.
        Stylesheet { text: String },
        Redirected,
        /// The browser gave no response and, as with CORS, no reason.
        Unreachable,
        Failed { message: String },
    }

    pub incoming FileOutcome {
        Ready,
        /// Neither installed nor cached.
        Missing,
        /// The bytes do not match the catalog's hash.
        Altered,
        Failed { message: String },
    }

    pub words Choice { Allow, Deny, Always }

    pub words Command {
        Restart,
        RestartUnguarded,
        /// Puts a denied request to the user again.
        Review,
    }
}
