//! Lists what the user has allowed and denied, and takes it back.

use ember_format::Permission;
use ember_format::is_stand_in_title;
use ember_policy::{Decision, Grants, Need, Rule, Ruling, Subject};
use ember_text::{Text, text};
use indexmap::IndexSet;

use crate::chat::identity::{address_of, avatar_of, character_of, holder_of};
use crate::kernel::{App, Kernel, State};
use crate::protocol::{
    AppId, ChatAddress, GrantRow, LogTopic, PermissionRow, Records, Standing, Translatable,
    UiError, Wanted,
};

/// The answers before the latest revocation, and after it.
pub type Undo = Option<(Grants, Grants)>;

/// The user's answers, and the record of what apps have done.
pub struct Decisions<'a> {
    pub(crate) kernel: &'a mut Kernel,
    pub(crate) undo: &'a mut Undo,
}

impl Decisions<'_> {
    /// All of it, for the settings.
    pub fn records(&self) -> Records {
        let state = &self.kernel.state;
        let Grants { decisions, rules } = &state.grants;
        let mut answers = Vec::from_iter(rules.iter().rev().map(|it| rule_row(it, state)));
        answers.extend(decisions.iter().rev().map(|it| decision_row(it, rules)));
        let (mut owners, mut chats) = (IndexSet::new(), IndexSet::new());
        let mut place = |ChatAddress {
                             character,
                             group,
                             name,
                         }| {
            let owner = owners.insert_full((character, group)).0;
            (owner, name.map(|it| chats.insert_full((owner, it)).0))
        };
        // The latest answer decides the order of characters and of chats.
        for decision in decisions.iter().rev() {
            place(chat_of(&decision.chat));
        }
        answers.sort_by_cached_key(|it| place(it.chat.clone()));
        Records {
            answers,
            can_undo: self.undo.is_some(),
            events: state.log.entries.iter().rev().cloned().collect(),
        }
    }

    /// Takes back the [`GrantRow`] with this key, and nothing else.
    pub fn revoke_row(&mut self, key: &str) {
        self.revoke(|grants| {
            grants.decisions.retain(|it| decision_key(it) != key);
            grants.rules.retain(|it| rule_key(it) != key);
        });
    }

    /// Takes back whatever answers this need of this app.
    pub fn revoke_for_app(&mut self, app: AppId, wanted: Wanted) -> Result<(), UiError> {
        let subject = self
            .kernel
            .state
            .app(app)
            .ok_or(UiError::MessageChanged)?
            .subject()
            .clone();
        let (name, need) = match wanted {
            Wanted::Permission { permission } => {
                (permission.name().into(), Need::Permission(permission))
            }
            Wanted::Origin { origin } => (origin.clone(), Need::Origin(origin)),
        };
        self.kernel
            .state
            .record(app, LogTopic::Permission, text!("revoked: {}", name));
        self.revoke(|grants| grants.revoke(&subject, &need));
        Ok(())
    }

    /// Takes back every decision and rule.
    pub fn revoke_all(&mut self) {
        self.revoke(|grants| *grants = Grants::default());
    }

    /// Brings back what was revoked last.
    pub fn undo(&mut self) {
        if let Some((before, after)) = self.undo.take() {
            self.kernel
                .change_grants(|grants| grants.merge(&after, &before));
        }
    }

    /// Empties the record of events.
    pub fn clear_events(&mut self) {
        self.kernel.state.clear_logs();
    }

    fn revoke(&mut self, change: impl FnOnce(&mut Grants)) {
        let before = self.kernel.state.grants.clone();
        self.kernel.change_grants(change);
        if before != self.kernel.state.grants {
            *self.undo = Some((before, self.kernel.state.grants.clone()));
        }
    }
}

/// What the reader is told of the permission with this name.
pub fn permission_words(name: &str) -> Translatable {
    Translatable(Permission::named(name).map_or_else(|| Text::verbatim(name), Permission::words))
}

fn chat_of(key: &str) -> ChatAddress {
    address_of(key).unwrap_or_else(|| ChatAddress {
        character: character_of(key).or_else(|| holder_of(key)),
        ..ChatAddress::default()
    })
}

fn decision_key(it: &Decision) -> String {
    format!("{} {} {}", it.source, it.message, it.chat)
}

fn rule_key(it: &Rule) -> String {
    format!(
        "{} {}",
        it.origin.as_deref().unwrap_or(it.permission.name()),
        it.chat
    )
}

fn decision_row(decision: &Decision, rules: &[Rule]) -> GrantRow {
    let permissions = decision
        .permissions
        .iter()
        .map(|(&permission, allowed)| (Wanted::Permission { permission }, allowed));
    let origins = decision.origins.iter().map(|(origin, allowed)| {
        (
            Wanted::Origin {
                origin: origin.clone(),
            },
            allowed,
        )
    });
    let row = |(wanted, allowed): (_, &bool)| {
        row(
            wanted,
            if *allowed {
                Standing::Allowed
            } else {
                Standing::Denied
            },
        )
    };
    GrantRow {
        key: decision_key(decision),
        title: Some(decision.title.clone()).filter(|it| !it.is_empty() && !is_stand_in_title(it)),
        chat: chat_of(&decision.chat),
        stamp: address_of(&decision.chat).map(|_| decision.message.clone()),
        at: Some(decision.at),
        permissions: permissions.chain(origins).map(row).collect(),
        lorebooks: decision.lorebooks.iter().flatten().cloned().collect(),
        covered: rules
            .iter()
            .filter(|it| backs(it, decision))
            .map(rule_permission)
            .collect(),
        covers: Vec::new(),
        own_answers: 0,
    }
}

fn rule_row(rule: &Rule, state: &State) -> GrantRow {
    let is_covered = |subject: &Subject| {
        subject.permissions.contains(&rule.permission)
            && rule.allows(subject, &rule.need())
            && state.grants.ruling(subject, &rule.need()) == Ruling::Allowed
    };
    let apps = state
        .apps()
        .filter(|it| it.frame().is_some() && is_covered(it.subject()));
    let title = |app: &App| app.title().filter(|it| !is_stand_in_title(it));
    GrantRow {
        key: rule_key(rule),
        title: None,
        chat: chat_of(&rule.chat),
        stamp: None,
        at: None,
        permissions: vec![rule_permission(rule)],
        lorebooks: rule.lorebooks.iter().flatten().cloned().collect(),
        covered: Vec::new(),
        covers: Vec::from_iter(IndexSet::<_>::from_iter(apps.map(title))),
        own_answers: state
            .grants
            .decisions
            .iter()
            .filter(|it| backs(rule, it))
            .count(),
    }
}

fn rule_permission(rule: &Rule) -> PermissionRow {
    let permission = rule.permission;
    let wanted = (rule.origin.clone()).map_or(Wanted::Permission { permission }, |origin| {
        Wanted::Origin { origin }
    });
    row(wanted, standing_of(rule))
}

/// Whether the rule allows that app something that its own answer allows too.
fn backs(rule: &Rule, decision: &Decision) -> bool {
    let is_allowed = match &rule.origin {
        Some(origin) => {
            decision.origins.get(origin) == Some(&true)
                && (rule.with_story || decision.without_story.contains(origin))
        }
        None => decision.permissions.get(&rule.permission) == Some(&true),
    };
    // A card's own answers are filed under its character's key, and no rule covers a card.
    is_allowed
        && !decision.is_beyond_rules
        && character_of(&decision.chat).is_none()
        && (rule.chat == decision.chat
            || character_of(&rule.chat).is_some_and(|it| Some(it) == avatar_of(&decision.chat)))
}

pub(super) fn standing_of(rule: &Rule) -> Standing {
    character_of(&rule.chat).map_or(Standing::Always, |_| Standing::AlwaysForCharacter)
}

fn row(wanted: Wanted, standing: Standing) -> PermissionRow {
    PermissionRow {
        wanted,
        standing,
        reasons: Vec::new(),
    }
}
