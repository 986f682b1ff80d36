//! Why a call fails, in words for the app's author.

use ember_policy::Denial;

use crate::protocol::Note;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(transparent)]
    Policy(#[from] Denial),
    /// The call's arguments are wrong, or its request failed as `fetch` does.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    OverLimit(String),
    /// What the call works on is not there.
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Failed(String),
    /// It follows from something that the user did, and is no fault of the app's.
    #[error("{0}")]
    Declined(&'static str),
    #[error("a preview has no permissions; this call can work once the repair is applied")]
    Preview,
    /// It is part of normal play, and the reader is told.
    #[error("{}", explain(.0))]
    Noted(Note),
}

impl From<ember_broker::Refusal> for Refusal {
    fn from(refusal: ember_broker::Refusal) -> Self {
        Self::Invalid(refusal.to_string())
    }
}

impl Refusal {
    pub const CLOSED: Self = Self::Policy(Denial::Closed);
    pub const REVOKED: Self = Self::Declined("the user took back the permission for this request");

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

    /// Whether the user said no.
    pub fn is_denial(&self) -> bool {
        matches!(
            self,
            Self::Policy(Denial::Permission(_) | Denial::Origin(_))
        )
    }
}

fn explain(note: &Note) -> &'static str {
    match note {
        Note::CardUnanswered => "the user has yet to answer about this card",
        Note::Busy => "a reply is being generated; try again when it has finished",
        Note::NeedsClick => "keys reach this app only after a click in it",
        Note::StoryMovedOn => "the story has moved on since this app's message",
        Note::NoModel => "no reply can be generated: no model is connected",
        Note::NoSpeaker => "no reply can be generated: every member of the group is muted",
        Note::ChatChangedElsewhere => {
            "this chat has changed in another tab, and the page must be reloaded"
        }
        Note::ServerUnreachable => "SillyTavern's server did not answer",
        Note::ReplyFailed { .. } => "the model did not reply",
        Note::MediaFailed { .. } => "a picture or a recording did not load",
        Note::Downloading { .. } => "the app's code is still being downloaded",
    }
}
