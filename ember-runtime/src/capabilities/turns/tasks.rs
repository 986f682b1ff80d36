//! What the extension does for a turn, and what it gives back.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::capabilities::chat_view::ChatView;
use crate::chat::Chat;
use crate::kernel::Context;
use crate::protocol::{FileComparison, Note, Translatable};
use crate::refusal::Refusal;
use crate::store::chat_file::is_file_newer;

/// What kind of reply is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ReplyWay {
    #[default]
    Next,
    /// In the place of the last one, to which the way back is kept.
    Regenerate,
    Continue,
    /// The last reply's next swipe, which may have to be written.
    Swipe,
    SwipeBack,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum TurnQuery {
    /// Gives a [`PreparedTurn`].
    PrepareTurn {
        text: Option<String>,
        compare_file: bool,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PreparedTurn {
    /// The text after the regex scripts for what the user types.
    pub text: Option<String>,
    /// That of the last message, if it is the user's.
    pub unanswered: Option<String>,
    file: Option<FileComparison>,
}

impl PreparedTurn {
    /// Refuses work that would be saved over a newer chat, or in the middle of a reply.
    pub fn check(&self, chat: &Chat, cx: &Context) -> Result<(), Refusal> {
        if (self.file.as_ref()).is_some_and(|it| is_file_newer(it, &chat.store)) {
            return Err(Refusal::Noted(Note::ChatChangedElsewhere));
        }
        match cx.host().busy {
            true => Err(Refusal::Noted(Note::Busy)),
            false => Ok(()),
        }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum TurnTask {
    /// Gives the reason if the message is in the chat but could not be saved.
    SendMessage { text: String, view: ChatView },
    /// Gives a [`BrokenReply`] if it fails.
    Generate {
        way: ReplyWay,
        /// The new reply takes the place of the piece that a failed one left.
        replace: bool,
        member: Option<String>,
        view: ChatView,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BrokenReply {
    pub cause: Translatable,
    /// The chat's length when that reply began.
    pub from: usize,
    /// In a group where others had spoken by then, the number of the member who failed.
    pub member: Option<String>,
}
