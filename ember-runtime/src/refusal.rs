//! Why a call fails, in words for the app's author.

use ember_policy::Denial;
use ember_text::{Text, text};

use crate::protocol::Note;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.text())]
pub(crate) enum Refusal {
    Policy(#[from] Denial),
    /// The call's arguments are wrong, or its request failed as `fetch` does.
    Invalid(Text),
    Unsupported(Text),
    OverLimit(Text),
    /// What the call works on is not there.
    Unavailable(Text),
    Failed(Text),
    /// It follows from something that the user did, and is no fault of the app's.
    Declined(Text),
    Preview,
    /// It is part of normal play, and the reader is told.
    Noted(Note),
}

impl From<ember_broker::Refusal> for Refusal {
    fn from(refusal: ember_broker::Refusal) -> Self {
        Self::Invalid(refusal.text())
    }
}

impl Refusal {
    pub const CLOSED: Self = Self::Policy(Denial::Closed);
    pub const REVOKED: Self =
        Self::Declined(text!("the user took back the permission for this request"));
    pub const STOPPED: Self = Self::Declined(text!("the app was stopped"));

    pub fn text(&self) -> Text {
        match self {
            Self::Policy(denial) => denial.text(),
            Self::Invalid(text)
            | Self::Unsupported(text)
            | Self::OverLimit(text)
            | Self::Unavailable(text)
            | Self::Failed(text)
            | Self::Declined(text) => text.clone(),
            Self::Preview => {
                text!("a preview has no permissions; this call can work once the repair is applied")
            }
            Self::Noted(note) => explain(note),
        }
    }

    /// The `name` of the JavaScript error.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "TypeError",
            Self::Failed(_) | Self::Noted(Note::ReplyFailed { .. } | Note::ServerUnreachable) => {
                "OperationError"
            }
            Self::Policy(Denial::Closed) | Self::Unavailable(_) | Self::Noted(_) => {
                "InvalidStateError"
            }
            Self::Policy(_) | Self::Declined(_) | Self::Preview => "NotAllowedError",
            Self::Unsupported(_) => "NotSupportedError",
            Self::OverLimit(_) => "QuotaExceededError",
        }
    }

    /// Whether a healthy app can meet it, so that it is no sign of broken code.
    pub fn is_normal_play(&self) -> bool {
        matches!(self, Self::Declined(_) | Self::Noted(_)) || self.is_denial()
    }

    /// Whether a click that ends in it would seem to have done nothing, for no reason that shows.
    pub fn needs_telling(&self) -> bool {
        let is_repeat_or_late = matches!(self, Self::Policy(Denial::ClickSpent | Denial::Closed));
        !(self.is_normal_play() || is_repeat_or_late || matches!(self, Self::Preview))
    }

    /// Whether the user said no.
    pub fn is_denial(&self) -> bool {
        matches!(
            self,
            Self::Policy(Denial::Permission(_) | Denial::Origin(_))
        )
    }
}

fn explain(note: &Note) -> Text {
    match note {
        Note::CardUnanswered => text!("the user has yet to answer about this card"),
        Note::Busy => text!("a reply is being generated; try again when it has finished"),
        Note::NeedsClick => text!("keys reach this app only after a click in it"),
        Note::StoryMovedOn => text!("the story has moved on since this app's message"),
        Note::NoModel => text!("no reply can be generated: no model is connected"),
        Note::NoSpeaker => text!("no reply can be generated: every member of the group is muted"),
        Note::ChatChangedElsewhere => {
            text!("this chat has changed in another tab, and is being brought up to date")
        }
        Note::ServerUnreachable => text!("SillyTavern's server did not answer"),
        Note::ReplyFailed { .. } => text!("the model did not reply"),
        Note::Refused { reason } => reason.0.clone(),
        Note::MediaFailed { .. } => text!("a picture or a recording did not load"),
        Note::Downloading { .. } => text!("the app's code is still being downloaded"),
    }
}
