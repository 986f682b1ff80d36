//! Why a call fails, in words for the app's author.

use ember_policy::Denial;

use crate::limits;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Policy(#[from] Denial),
    #[error(transparent)]
    Network(#[from] ember_broker::Refusal),
    #[error("{0}")]
    Failed(String),
    #[error("{0} gave no response: it is unreachable, or CORS does not let other sites read it")]
    Unreachable(String),
    #[error("this font is not loaded: its address is not in the source, or external media is off")]
    Font,
    #[error("this app's message has changed or its chat has closed")]
    Ended,
    #[error("a preview has no permissions; this call can work once the repair is applied")]
    Preview,
    #[error("a reply is being generated; try again when it has finished")]
    Busy,
    #[error("no reply can be generated: no model is connected, or nobody in the group can speak")]
    NoModel,
    #[error("the user chose not to act from this earlier message")]
    NotConfirmed,
    #[error("the user made another choice while this one was waiting")]
    Replaced,
    #[error("a later message has an app with this id, so this one saves only after a click in it")]
    Superseded,
    #[error("too many calls; the limit is {} at once, then {} a second", limits::CALLS.0, limits::CALLS.1)]
    TooManyCalls,
    #[error(
        "at most {} calls can wait for the user's answer",
        limits::WAITING_CALLS
    )]
    TooManyWaiting,
    #[error(
        "an app holds at most {} injections; use an id again to replace one",
        limits::INJECTIONS
    )]
    TooManyInjections,
    #[error("an app keeps at most {} keys", limits::STATE_KEYS)]
    TooManyKeys,
    #[error("an app keeps at most {} bytes of JSON", limits::STATE_TOTAL)]
    StateFull,
    #[error(
        "an app keeps at most {} bytes of changes to the story",
        limits::STORY_HISTORY
    )]
    HistoryFull,
    #[error("this chat's app data is from a newer Ember, or damaged, and is left untouched")]
    StateUnreadable,
    #[error("{0}")]
    Unsupported(String),
    #[error("the story has moved on, so this app changes variables only after a click in it")]
    OldWrite,
    #[error("these variables are gone, or this app may not read them")]
    NoSuchVariables,
    #[error(
        "one table of variables holds at most {} bytes of JSON",
        limits::VARIABLES
    )]
    VariablesFull,
}

impl Refusal {
    /// The `name` of the JavaScript error. A failed `fetch` is a `TypeError`, as in any page.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Invalid(_) | Self::Network(_) | Self::Unreachable(_) | Self::Font => "TypeError",
            Self::Policy(_)
            | Self::Preview
            | Self::NotConfirmed
            | Self::Replaced
            | Self::Superseded
            | Self::OldWrite => "NotAllowedError",
            Self::Ended
            | Self::Busy
            | Self::NoModel
            | Self::StateUnreadable
            | Self::NoSuchVariables => "InvalidStateError",
            Self::Unsupported(_) => "NotSupportedError",
            Self::Failed(_) => "OperationError",
            Self::TooManyCalls
            | Self::TooManyWaiting
            | Self::TooManyInjections
            | Self::TooManyKeys
            | Self::StateFull
            | Self::VariablesFull
            | Self::HistoryFull => "QuotaExceededError",
        }
    }

    /// The user said no, which is no fault of the app's.
    pub fn is_the_users_choice(&self) -> bool {
        matches!(
            self,
            Self::NotConfirmed
                | Self::Replaced
                | Self::Policy(Denial::Permission(_) | Denial::Origin(_))
        )
    }
}
