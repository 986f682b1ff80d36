//! The user's answers, and what follows from them.
//!
//! They belong in the user's settings and never in a chat file, which strangers can write.

use std::collections::BTreeSet;

use ember_format::Permission;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::{Action, Answer, Authorized, Denial, Need, Question, Subject, Verdict};

/// Past this many, the oldest decision is dropped, and its app asks again.
pub const MAX_DECISIONS: usize = 2_000;
/// The most origins that one app can have answers for.
pub const MAX_ORIGINS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grants {
    decisions: Vec<Decision>,
    rules: Vec<Rule>,
}

/// The answers for one app in one place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub digest: String,
    pub chat: String,
    pub message: String,
    pub permissions: BTreeSet<Permission>,
    /// The answer for the set. `None` while standing rules have made asking needless.
    pub allowed: Option<bool>,
    pub origins: IndexMap<String, bool>,
    pub title: String,
    /// Milliseconds since the epoch.
    pub at: u64,
}

/// "Always in this chat", for one permission or one origin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub chat: String,
    pub permission: Permission,
    /// Set exactly when the permission is `network.fetch`.
    pub origin: Option<String>,
    /// The user was told that the story could go to this origin. Without this, a rule for
    /// reading and a rule for an origin would add up to a leak that nobody agreed to.
    pub with_story: bool,
}

impl Grants {
    pub fn authorize<A: Action>(&self, subject: &Subject, action: A) -> Verdict<A> {
        let need = action.need();
        match self.decide(subject, &need) {
            Some(Ok(())) => Verdict::Allowed(Authorized(action)),
            Some(Err(denial)) => Verdict::Denied(denial),
            None => {
                let question = self.question(subject, need);
                Verdict::Ask(action, question)
            }
        }
    }

    pub fn allows(&self, subject: &Subject, permission: Permission) -> bool {
        self.decide(subject, &Need::Permission(permission)) == Some(Ok(()))
    }

    /// Whether any part of the question still lacks an answer.
    pub fn is_open(&self, subject: &Subject, question: &Question) -> bool {
        let host = question
            .permissions
            .iter()
            .filter(|it| **it != Permission::NetworkFetch);
        (host.copied().map(Need::Permission))
            .chain(question.origins.iter().cloned().map(Need::Origin))
            .any(|need| self.decide(subject, &need).is_none())
    }

    pub fn record(&mut self, subject: &Subject, question: &Question, answer: Answer, now: u64) {
        let allowed = answer != Answer::Deny;
        let earlier = self
            .decisions
            .iter()
            .position(|decision| decision.is_about(subject));
        let mut decision = match earlier {
            Some(index) => self.decisions.remove(index),
            None => Decision::blank(subject),
        };
        if !question.permissions.is_empty() {
            decision.allowed = Some(allowed);
        }
        decision.origins.extend(
            question
                .origins
                .iter()
                .map(|origin| (origin.clone(), allowed)),
        );
        decision.at = now;
        self.decisions.push(decision);
        if self.decisions.len() > MAX_DECISIONS {
            self.decisions.remove(0);
        }
        if answer == Answer::Always && subject.from_character {
            self.add_rules(subject, question);
        }
    }

    pub fn decision(&self, subject: &Subject) -> Option<&Decision> {
        self.decisions
            .iter()
            .rev()
            .find(|decision| decision.is_about(subject))
    }

    /// What the user has denied this app, as the question to put again.
    pub fn denied(&self, subject: &Subject) -> Option<Question> {
        let decision = self.decision(subject)?;
        let refused = decision.origins.iter().filter(|(_, allowed)| !**allowed);
        let mut question = Question {
            permissions: BTreeSet::new(),
            origins: refused.map(|(origin, _)| origin.clone()).collect(),
        };
        if decision.allowed == Some(false) {
            question.permissions.clone_from(&subject.permissions);
        }
        (question != Question::default()).then_some(question)
    }

    /// Oldest first.
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Drops the matching decisions, so that their apps ask again. Returns whether any matched.
    pub fn forget(&mut self, matches: impl Fn(&Decision) -> bool) -> bool {
        self.decisions
            .extract_if(.., |decision| matches(decision))
            .count()
            > 0
    }

    /// Drops the matching rules. Returns whether any matched.
    pub fn revoke(&mut self, matches: impl Fn(&Rule) -> bool) -> bool {
        self.rules.extract_if(.., |rule| matches(rule)).count() > 0
    }

    /// `None` when the user has to be asked. An answer about this app outranks a standing rule.
    fn decide(&self, subject: &Subject, need: &Need) -> Option<Result<(), Denial>> {
        let (permission, origin) = match need {
            Need::Nothing => return Some(Ok(())),
            Need::Permission(permission) => (*permission, None),
            Need::Origin(origin) => (Permission::NetworkFetch, Some(origin)),
        };
        if !subject.permissions.contains(&permission) {
            return Some(Err(Denial::Undeclared(permission)));
        }
        let decision = self.decision(subject);
        let set = decision.and_then(|decision| decision.allowed);
        if set == Some(false) {
            return Some(Err(Denial::Permission(permission)));
        }
        let answer = match origin {
            Some(origin) => decision.and_then(|decision| decision.origins.get(origin).copied()),
            None => set,
        };
        match (answer, origin) {
            (Some(true), _) => Some(Ok(())),
            (Some(false), Some(origin)) => Some(Err(Denial::Origin(origin.clone()))),
            _ if self.stands(subject, permission, origin) => Some(Ok(())),
            (_, Some(_)) if decision.is_some_and(|it| it.origins.len() >= MAX_ORIGINS) => {
                Some(Err(Denial::TooManyOrigins))
            }
            _ => None,
        }
    }

    fn stands(&self, subject: &Subject, permission: Permission, origin: Option<&String>) -> bool {
        subject.from_character
            && self.rules.iter().any(|rule| {
                rule.chat == subject.chat
                    && rule.permission == permission
                    && rule.origin.as_ref() == origin
                    && (origin.is_none() || rule.with_story || !subject.reads_story)
            })
    }

    /// Everything still open about this app, so that one answer covers it.
    fn question(&self, subject: &Subject, need: Need) -> Question {
        let open = |need: Need| self.decide(subject, &need).is_none();
        let mut origins: IndexSet<String> = (subject.origins.iter())
            .filter(|origin| open(Need::Origin(origin.to_string())))
            .take(MAX_ORIGINS - 1)
            .cloned()
            .collect();
        let set_is_open = subject.permissions.iter().any(|&permission| {
            let asked = need == Need::Permission(permission);
            (asked || permission != Permission::NetworkFetch) && open(Need::Permission(permission))
        });
        if let Need::Origin(origin) = need {
            origins.insert(origin);
        }
        let permissions = if set_is_open {
            subject.permissions.clone()
        } else {
            BTreeSet::new()
        };
        Question {
            permissions,
            origins,
        }
    }

    fn add_rules(&mut self, subject: &Subject, question: &Question) {
        let host = (question.permissions.iter())
            .filter(|&&permission| permission != Permission::NetworkFetch)
            .map(|&permission| (permission, None));
        let network = question
            .origins
            .iter()
            .map(|it| (Permission::NetworkFetch, Some(it)));
        for (permission, origin) in host.chain(network) {
            if self.stands(subject, permission, origin) {
                continue;
            }
            self.revoke(|rule| {
                rule.chat == subject.chat && origin.is_some() && rule.origin.as_ref() == origin
            });
            self.rules.push(Rule {
                chat: subject.chat.clone(),
                permission,
                origin: origin.cloned(),
                with_story: origin.is_some() && subject.reads_story,
            });
        }
    }
}

impl Decision {
    pub fn is_about(&self, subject: &Subject) -> bool {
        self.message == subject.message
            && self.digest == subject.digest
            && self.chat == subject.chat
            && self.permissions == subject.permissions
    }

    fn blank(subject: &Subject) -> Self {
        Self {
            digest: subject.digest.clone(),
            chat: subject.chat.clone(),
            message: subject.message.clone(),
            permissions: subject.permissions.clone(),
            allowed: None,
            origins: IndexMap::new(),
            title: subject.title.clone(),
            at: 0,
        }
    }
}
