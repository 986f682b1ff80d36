//! Decides what an Ember app may do.
//!
//! A manifest is a wish list; only the user grants. [`Grants`] holds the user's answers, and
//! [`Grants::authorize`] is the only source of an [`Authorized`] action.
//!
//! ```
//! use ember_format::Permission;
//! use ember_policy::{Answer, Grants, Need, Subject, Verdict};
//!
//! let app = Subject {
//!     digest: "sha256:4961…".into(),
//!     chat: "Mira/first meeting".into(),
//!     message: "5f0c".into(),
//!     permissions: [Permission::Submit].into(),
//!     ..Subject::default()
//! };
//! let send = Need::Permission(Permission::Submit);
//! let mut grants = Grants::default();
//!
//! let Verdict::Ask(_, question) = grants.authorize(&app, send.clone()) else { panic!() };
//! grants.record(&app, &question, Answer::Allow, 0);
//! assert!(matches!(grants.authorize(&app, send.clone()), Verdict::Allowed(_)));
//!
//! let edited = Subject { digest: "sha256:8784…".into(), ..app };
//! assert!(matches!(grants.authorize(&edited, send), Verdict::Ask(..)));
//! ```

mod click;
mod grants;

use std::collections::BTreeSet;

use ember_format::Permission;
use indexmap::IndexSet;

pub use click::{CLICK_LIFETIME_MS, Clicks, Privilege};
pub use grants::{Decision, Grants, MAX_DECISIONS, MAX_ORIGINS, Rule};

/// One app in one place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    pub digest: String,
    pub chat: String,
    /// Names one swipe of one message for as long as it exists.
    pub message: String,
    /// Declared or inferred. Nothing outside this set can be granted.
    pub permissions: BTreeSet<Permission>,
    /// The origins that the source names.
    pub origins: IndexSet<String>,
    /// Standing rules cover only what a character wrote.
    pub from_character: bool,
    /// Whether the app sees any of the story, which it could then send out.
    pub reads_story: bool,
    /// For listing the decision. It plays no part in matching.
    pub title: String,
}

/// What an action takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    Nothing,
    Permission(Permission),
    /// `network.fetch`, for this serialized origin.
    Origin(String),
}

/// Something that an app wants done.
pub trait Action {
    fn need(&self) -> Need;
}

impl Action for Need {
    fn need(&self) -> Need {
        self.clone()
    }
}

/// An action that passed policy. It owns the action, so the thing checked is the thing done.
#[must_use]
#[derive(Debug)]
pub struct Authorized<A>(A);

impl<A> Authorized<A> {
    pub fn action(&self) -> &A {
        &self.0
    }

    /// Uses up the proof.
    pub fn into_action(self) -> A {
        self.0
    }
}

#[must_use]
#[derive(Debug)]
pub enum Verdict<A> {
    Allowed(Authorized<A>),
    /// The user has not said. The action comes back, to be tried again after the answer.
    Ask(A, Question),
    Denied(Denial),
}

/// What the user is asked. An answer covers this and no more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Question {
    /// The app's whole set, or nothing when only an origin is new.
    pub permissions: BTreeSet<Permission>,
    pub origins: IndexSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Allow,
    Deny,
    /// Allow, and the same for whatever characters write in this chat.
    Always,
}

/// Why an action is refused, in words for the app's author.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    #[error("this app does not declare {0}; list it under `permissions` in an ember block")]
    Undeclared(Permission),
    #[error("the user denied {0}")]
    Permission(Permission),
    #[error("the user denied contact with {0}")]
    Origin(String),
    #[error("an app may contact at most {MAX_ORIGINS} origins")]
    TooManyOrigins,
    #[error("this needs a click or key press inside the app")]
    NoClick,
    #[error("this needs another click or key press inside the app; each one counts once")]
    ClickSpent,
}
