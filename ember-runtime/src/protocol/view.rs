//! What the reader sees in the place of a block. The extension words it in their language.

use ember_format::Permission;
use serde::Serialize;
use ts_rs::TS;

use super::card::Holder;
use super::translatable::Translatable;

/// What stands in a block's place.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum BlockView {
    /// The message is changing.
    Pending,
    /// Sanitized markup.
    Static {
        html: String,
        /// It has pictures from other sites, which SillyTavern is set to forbid.
        lacks_pictures: bool,
    },
    /// Static HTML that shows as code.
    Code {
        reason: Translatable,
        source: String,
    },
    App {
        app: Box<AppView>,
    },
}

/// What surrounds an app's frame.
#[derive(Clone, Debug, PartialEq, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AppView {
    /// Whether the code has been read, which waits until the app comes near the viewport.
    pub opened: bool,
    pub title: Option<String>,
    /// Whether room is kept for a frame.
    pub staged: bool,
    /// Whether a frame shows something.
    pub drew: bool,
    /// It shows in the panel, and its message only says so.
    pub pinned: bool,
    pub request: Option<ConsentRequest>,
    /// What the user has denied it, and can change.
    pub denied: Option<Denied>,
    pub note: Option<Note>,
    pub trouble: Option<Trouble>,
    /// Comes with any trouble that may lie in it.
    pub source: Option<String>,
    /// Comes with the one trouble that is shown for a whole card.
    pub card_fault: Option<CardFault>,
}

/// What an app or a card has asked for in vain.
#[derive(Clone, Debug, PartialEq, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Denied {
    #[ts(type = "Permission[]")]
    pub permissions: Vec<Permission>,
    pub origins: Vec<String>,
    pub outside_code: bool,
}

/// A card of which some parts have stopped.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CardFault {
    pub card: String,
    /// The names of the other scripts that have stopped.
    pub others: Vec<String>,
}

/// A question to the reader. It does not change while it is on show.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConsentRequest {
    /// An answer counts only with the number of the request that was on show.
    pub number: u32,
    /// A click in the app led to this request, so the user is looking for it.
    pub after_click: bool,
    pub about: ConsentTopic,
}

/// What a [`ConsentRequest`] is about.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum ConsentTopic {
    Permissions {
        #[ts(type = "Permission[]")]
        permissions: Vec<Permission>,
        origins: Vec<String>,
        /// Those that the permissions for lorebooks would reach.
        lorebooks: Vec<String>,
        leak: Option<Leak>,
        /// "Always in this chat" is on offer.
        always: bool,
        /// So is "Always for this character".
        always_for_character: bool,
        /// Whose review asks, if one does.
        holder: Option<Holder>,
        /// The question is about all of the card of this name.
        card: Option<String>,
        /// The message that goes out if the answer is yes.
        text: Option<String>,
    },
    /// One turn: a message with this `text`, or else a reply or a greeting. `old` says that the
    /// story has moved on since the app's message. Otherwise the app had no click to show for it.
    Turn { text: String, old: bool },
    /// Outside files that an app starts from, and their sites.
    OutsideCode {
        addresses: Vec<String>,
        origins: Vec<String>,
    },
    /// Libraries that are not installed, and where they would come from.
    Download {
        libraries: Vec<String>,
        origins: Vec<String>,
    },
}

/// How the story could reach the internet if a request is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Leak {
    /// The app reads the story and wants the network.
    Alone,
    /// It has one of the two, and another app of the chat has the other.
    Together,
}

/// Why something did not happen, where that is part of normal play.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Note {
    /// The app is part of a card whose review has no answer yet.
    CardUnanswered,
    /// A reply is being written.
    Busy,
    /// The app's outside code is on its way.
    Downloading {
        files_left: usize,
        kilobytes: usize,
    },
    /// The app is played with the arrow keys, which reach it only after a click.
    NeedsClick,
    /// The app wanted to change the story's variables from an earlier message.
    StoryMovedOn,
    NoModel,
    NoSpeaker,
    ChatChangedElsewhere,
    /// SillyTavern's server did not answer, so nothing was sent.
    ServerUnreachable,
    /// The model gave an error. `sent` says that the app's message is in the chat.
    ReplyFailed {
        sent: bool,
    },
    /// What a click asked for was not done, whether or not the app says so itself.
    Refused {
        reason: Translatable,
    },
    /// A picture or a recording from this origin did not load.
    MediaFailed {
        origin: String,
        cause: MediaFailure,
    },
}

/// Why a picture or a recording did not load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum MediaFailure {
    /// The server is not there, or fell silent.
    Unreachable,
    TooLarge,
    /// The server answered with an error.
    Status {
        status: u16,
    },
    /// The frame tried by itself, and a browser gives no reason for that.
    NotServed,
    /// The broker cannot read it, and the app already has its one such site.
    SecondSite,
}

/// Why an app is not running as it should.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Trouble {
    /// `line` counts from 1 in the view's `source`.
    Error {
        message: Translatable,
        line: Option<usize>,
    },
    /// A library did not arrive, which is no fault of the app's code.
    LibraryMissing {
        message: Translatable,
    },
    /// A card's script has tried something that Ember lacks, which is no fault of its code either.
    Lacking {
        message: Translatable,
    },
    /// It has an error, and another part of its card tells of that for all of them.
    CardStopped,
    CutOff,
    DrewNothing,
    Stuck,
    /// The app was running when the page froze.
    Suspected,
    /// The app has tried to take its frame to another address, now or before.
    Navigated,
    /// The user has switched all apps off.
    Stopped,
}
