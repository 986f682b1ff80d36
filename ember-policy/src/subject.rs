//! Who asks, for what, and what can come of it.

use std::collections::BTreeSet;
use std::rc::Rc;

use ember_format::Permission;
use ember_text::{Text, text};
use indexmap::IndexSet;

/// The most origins that one app can have answers for.
pub const MAX_ORIGINS: usize = 64;

/// One app in one place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    /// A hash of what the author wrote. Nothing inferred is in it, so answers outlast better inference.
    pub source: String,
    /// The chat's key.
    pub chat: String,
    /// Tells the chat from a deleted one of the same name.
    pub chat_identity: Option<String>,
    /// The key of the rules for the chat's one character, which hold in all their chats.
    pub character: Option<String>,
    /// When the card that it comes from was imported or made. That tells the card from an earlier
    /// one with the same file name.
    pub card: Option<u64>,
    /// Names one swipe of one message for as long as it exists.
    pub message: String,
    /// Declared, inferred, or found as it ran. Nothing outside this set can be granted.
    pub permissions: BTreeSet<Permission>,
    /// The origins that the source names.
    pub origins: IndexSet<String>,
    /// The lorebooks that its cards name as their own. A card can name any of the user's.
    pub lorebooks: BTreeSet<String>,
    /// Standing rules cover only what a character wrote.
    pub from_character: bool,
    /// Whether the app, or any part of its card, sees some of the story, which it could then send out.
    pub reads_story: bool,
    /// It is the user themselves, at one of Ember's own controls, so nobody is asked.
    pub is_player: bool,
    /// The card from whose front end it was made, if what was filled in could be code.
    pub made_from: Option<Rc<Subject>>,
    /// For listing the decision. It plays no part in matching.
    pub title: String,
}

/// What a request takes from the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// It is harmless.
    Nothing,
    /// This permission.
    Permission(Permission),
    /// `network.fetch`, for this serialized origin.
    Origin(String),
    /// The same, for an address that the app has from the card that it was made from. The request
    /// holds nothing else, so the card's answer will do.
    CardsAddress(String),
}

impl Need {
    /// Whether it is for an app's own state, which reaches nothing outside the app.
    pub(crate) fn is_own_state(&self) -> bool {
        matches!(
            self,
            Self::Permission(Permission::StateRead | Permission::StateWrite)
        )
    }

    /// The permission that it falls under.
    pub fn permission(&self) -> Option<Permission> {
        match self {
            Self::Nothing => None,
            Self::Permission(permission) => Some(*permission),
            Self::Origin(_) | Self::CardsAddress(_) => Some(Permission::NetworkFetch),
        }
    }
}

/// What the user's answers say about one need.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// By an answer, by a standing rule, or because nothing is needed.
    Allowed,
    /// The user has to be asked.
    Open,
    /// By an answer, or because it cannot be asked for.
    Denied(Denial),
}

/// What the user is asked. An answer covers this and no more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Question {
    /// Those of the app's permissions that have no answer yet.
    pub permissions: BTreeSet<Permission>,
    /// The same for origins.
    pub origins: IndexSet<String>,
    /// It is about the card that the app was made from, and the answer is that card's.
    pub is_for_card: bool,
}

impl Question {
    /// Whose the answer is, when this app asks.
    pub fn subject<'a>(&self, asker: &'a Subject) -> &'a Subject {
        let card = asker.made_from.as_deref();
        card.filter(|_| self.is_for_card).unwrap_or(asker)
    }
}

/// What the user says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Yes, for this app in this message.
    Allow,
    /// No, for this app in this message.
    Deny,
    /// Yes, as a standing rule for whatever characters write in this chat.
    Always,
    /// The same for whatever this chat's character writes in any chat.
    AlwaysForCharacter,
}

/// Why a request is refused, in words for the app's author.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.text())]
pub enum Denial {
    /// The permission is not among the app's.
    Undeclared(Permission),
    /// The user said no to the permission.
    Permission(Permission),
    /// The user said no to the origin.
    Origin(String),
    /// The app has answers for [`MAX_ORIGINS`] origins already.
    TooManyOrigins,
    /// No click is live.
    NoClick,
    /// The live click has paid for this once.
    ClickSpent,
    /// The app's frame is closing, and the request is no last save.
    Closed,
}

impl Denial {
    /// In words that can be translated.
    pub fn text(&self) -> Text {
        match self {
            Self::Undeclared(permission) => text!(
                "this app does not declare {}; its author, or Repair, can add that to its manifest",
                permission.name()
            ),
            Self::Permission(permission) => text!("the user denied {}", permission.name()),
            Self::Origin(origin) => text!("the user denied contact with {}", origin),
            Self::TooManyOrigins => text!("an app may contact at most {} origins", MAX_ORIGINS),
            Self::NoClick => text!("this needs a click or key press inside the app"),
            Self::ClickSpent => {
                text!("this needs another click or key press inside the app; each one counts once")
            }
            Self::Closed => text!("this app's message has changed or its chat has closed"),
        }
    }
}
