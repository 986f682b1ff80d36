//! The user's answers, as they are stored.

use std::collections::{BTreeMap, BTreeSet};

use ember_format::Permission;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::subject::{Need, Subject};

/// The answers for one app in one place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    /// As in [`Subject`].
    pub source: String,
    /// As in [`Subject`].
    pub chat: String,
    /// As in [`Subject`].
    pub message: String,
    /// As in [`Subject`]. An answer from before this was kept holds for whichever card is there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub card: Option<u64>,
    /// Whether each is allowed.
    pub permissions: BTreeMap<Permission, bool>,
    /// Whether each is allowed.
    pub origins: IndexMap<String, bool>,
    /// Those that were allowed while the app saw nothing of the story. They are asked about again
    /// once it does.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub without_story: BTreeSet<String>,
    /// The lorebooks that the request named, of those in [`Subject`]. `None` in an answer that is
    /// about no lorebook, or is from before this was kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lorebooks: Option<BTreeSet<String>>,
    /// No standing rule covers this app.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_beyond_rules: bool,
    /// The sources of the message's other apps, for which the answers about origins hold too. An
    /// app that is edited or added later is not among them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub shared_with: BTreeSet<String>,
    /// As in [`Rule`], for those other apps.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub with_story: bool,
    /// The app's title.
    pub title: String,
    /// Milliseconds since the epoch.
    pub at: u64,
    /// In an answer from format 1, `source` is a digest that was made with these permissions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digested_with: Option<BTreeSet<Permission>>,
}

/// "Always in this chat" or "Always for this character", for one permission or one origin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    /// The [`Subject`]'s `chat` or its `character`.
    pub chat: String,
    /// As in [`Subject`]. A rule without one holds for any chat with that key.
    #[serde(default)]
    pub chat_identity: Option<String>,
    /// As in [`Decision`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub card: Option<u64>,
    /// As in [`Decision`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lorebooks: Option<BTreeSet<String>>,
    /// What it allows.
    pub permission: Permission,
    /// Set exactly when the permission is `network.fetch`.
    pub origin: Option<String>,
    /// The user was told that the story could go to this origin. Without this, a rule for
    /// reading and a rule for an origin would add up to a leak that nobody agreed to.
    pub with_story: bool,
    /// The user was told that it also lets apps keep their own state.
    #[serde(default)]
    pub with_state: bool,
}

impl Decision {
    /// Whether these are the answers for that app.
    pub fn is_about(&self, subject: &Subject) -> bool {
        self.message == subject.message
            && self.source == subject.source
            && self.chat == subject.chat
            && is_same_card(self.card, subject)
    }

    /// Whether these answers were given in the same message, and shared with that app.
    pub(crate) fn is_shared_with(&self, subject: &Subject) -> bool {
        self.message == subject.message
            && self.chat == subject.chat
            && is_same_card(self.card, subject)
            && self.shared_with.contains(&subject.source)
    }

    pub(crate) fn is_for_same_app(&self, other: &Self) -> bool {
        self.message == other.message && self.source == other.source && self.chat == other.chat
    }

    /// `None` when it says nothing about the need.
    pub(crate) fn answer(&self, need: &Need) -> Option<bool> {
        match need {
            Need::Nothing | Need::CardsAddress(_) => None,
            Need::Permission(permission) => self.permissions.get(permission).copied(),
            Need::Origin(origin) => self.origins.get(origin).copied(),
        }
    }

    /// Whether the app can now do more with an Allow than the user was told.
    pub(crate) fn is_outgrown(&self, subject: &Subject, need: &Need) -> bool {
        match need {
            Need::Origin(origin) => subject.reads_story && self.without_story.contains(origin),
            _ => is_about_other_lorebooks(self.lorebooks.as_ref(), subject, need),
        }
    }

    pub(crate) fn remove(&mut self, need: &Need) {
        match need {
            Need::Nothing | Need::CardsAddress(_) => {}
            Need::Permission(permission) => {
                self.permissions.remove(permission);
                if *permission == Permission::NetworkFetch {
                    self.origins.clear();
                }
            }
            Need::Origin(origin) => drop(self.origins.shift_remove(origin)),
        }
        (self.without_story).retain(|it| self.origins.contains_key(it));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.permissions.is_empty() && self.origins.is_empty()
    }
}

impl Rule {
    /// What it allows.
    pub fn need(&self) -> Need {
        self.origin
            .clone()
            .map_or(Need::Permission(self.permission), Need::Origin)
    }

    /// Whether the app is among those that the rule is for.
    pub fn applies_to(&self, subject: &Subject) -> bool {
        let is_for_chat = self.chat == subject.chat
            && (self.chat_identity.is_none() || self.chat_identity == subject.chat_identity);
        subject.from_character
            && is_same_card(self.card, subject)
            && (is_for_chat || subject.character.as_ref() == Some(&self.chat))
    }

    /// Whether it answers this need of that app.
    pub fn allows(&self, subject: &Subject, need: &Need) -> bool {
        if self.with_state && need.is_own_state() {
            return self.applies_to(subject);
        }
        self.applies_to(subject)
            && self.need() == *need
            && (self.origin.is_none() || self.with_story || !subject.reads_story)
            && !is_about_other_lorebooks(self.lorebooks.as_ref(), subject, need)
    }
}

fn is_same_card(card: Option<u64>, subject: &Subject) -> bool {
    card.is_none() || card == subject.card
}

fn is_about_other_lorebooks(
    named: Option<&BTreeSet<String>>,
    subject: &Subject,
    need: &Need,
) -> bool {
    need.permission().is_some_and(Permission::reaches_lorebooks)
        && named.is_some_and(|it| !subject.lorebooks.is_subset(it))
}
