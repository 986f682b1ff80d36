//! The user's answers, and what follows from them.
//!
//! They belong in a file of the user's and never in a chat file, which strangers can write.

use std::collections::BTreeSet;

use ember_format::Permission;

use crate::answers::{Decision, Rule};
use crate::subject::{Answer, Denial, MAX_ORIGINS, Need, Question, Ruling, Subject};

/// Past this many, the oldest decision is dropped, and its app asks again.
pub const MAX_DECISIONS: usize = 2_000;

const NETWORK: Need = Need::Permission(Permission::NetworkFetch);

/// All that the user has answered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grants {
    /// Oldest first.
    pub decisions: Vec<Decision>,
    /// Oldest first.
    pub rules: Vec<Rule>,
}

impl Grants {
    /// An answer about this app outranks a standing rule, and that one shared by a neighbour.
    pub fn ruling(&self, subject: &Subject, need: &Need) -> Ruling {
        if let Need::CardsAddress(origin) = need {
            let need = Need::Origin(origin.clone());
            return match (self.ruling(subject, &need), &subject.made_from) {
                (Ruling::Open | Ruling::Denied(Denial::Undeclared(_)), Some(card)) => {
                    self.ruling(card, &need)
                }
                (own, _) => own,
            };
        }
        let Some(permission) = need.permission() else {
            return Ruling::Allowed;
        };
        if !subject.permissions.contains(&permission) {
            return Ruling::Denied(Denial::Undeclared(permission));
        }
        if subject.is_player {
            return Ruling::Allowed;
        }
        let decision = self.decision(subject);
        if decision.and_then(|it| it.permissions.get(&permission)) == Some(&false) {
            return Ruling::Denied(Denial::Permission(permission));
        }
        let is_outgrown = decision.is_some_and(|it| it.is_outgrown(subject, need));
        match (decision.and_then(|it| it.answer(need)), need) {
            (Some(true), _) if !is_outgrown => Ruling::Allowed,
            (Some(false), Need::Origin(origin)) => Ruling::Denied(Denial::Origin(origin.clone())),
            _ if self.rule(subject, need).is_some() => Ruling::Allowed,
            (_, Need::Origin(origin))
                if let Some(allowed) = self.shared_answer(subject, origin) =>
            {
                match allowed {
                    true => Ruling::Allowed,
                    false => Ruling::Denied(Denial::Origin(origin.clone())),
                }
            }
            (None, Need::Origin(_))
                if decision.is_some_and(|it| it.origins.len() >= MAX_ORIGINS) =>
            {
                Ruling::Denied(Denial::TooManyOrigins)
            }
            _ => Ruling::Open,
        }
    }

    /// Whether the app has the permission without being asked about.
    pub fn allows(&self, subject: &Subject, permission: Permission) -> bool {
        self.ruling(subject, &Need::Permission(permission)) == Ruling::Allowed
    }

    /// A standing rule that covers the need.
    pub fn rule(&self, subject: &Subject, need: &Need) -> Option<&Rule> {
        self.rules.iter().rfind(|rule| rule.allows(subject, need))
    }

    /// The open `need` with everything else that is open about this app, so that one answer covers it.
    pub fn question(&self, subject: &Subject, need: &Need) -> Question {
        if let Need::CardsAddress(origin) = need {
            let asker = subject.made_from.as_deref().unwrap_or(subject);
            return Question {
                is_for_card: subject.made_from.is_some(),
                ..self.question(asker, &Need::Origin(origin.clone()))
            };
        }
        let is_open = |need: Need| self.ruling(subject, &need) == Ruling::Open;
        let permissions = subject.permissions.iter().copied();
        let origins = subject.origins.iter().cloned();
        let mut question = Question {
            permissions: permissions
                .filter(|it| is_open(Need::Permission(*it)))
                .collect(),
            origins: origins
                .filter(|it| is_open(Need::Origin(it.clone())))
                .take(MAX_ORIGINS - 1)
                .collect(),
            is_for_card: false,
        };
        if let Need::Origin(origin) = need {
            question.origins.insert(origin.clone());
            // The network is asked about by origin. It is only named beside other permissions.
            if question.permissions.len() == 1 {
                question.permissions.remove(&Permission::NetworkFetch);
            }
        }
        question
    }

    /// Whether any part of the question still lacks an answer.
    pub fn is_open(&self, subject: &Subject, question: &Question) -> bool {
        needs(question).any(|need| self.ruling(question.subject(subject), &need) == Ruling::Open)
    }

    /// Takes the user's answer. `now` is in milliseconds since the epoch.
    pub fn record(&mut self, subject: &Subject, question: &Question, answer: Answer, now: u64) {
        let subject = question.subject(subject);
        let scope = match answer {
            Answer::Always => Some((&subject.chat, subject.chat_identity.clone())),
            Answer::AlwaysForCharacter => subject.character.as_ref().map(|it| (it, None)),
            Answer::Allow | Answer::Deny => None,
        };
        if let Some((key, identity)) = scope.filter(|_| subject.from_character) {
            // With no decision beside them, taking the rules back takes back all of this answer.
            let network = question.permissions.get(&Permission::NetworkFetch);
            for need in needs(question).chain(network.map(|_| NETWORK)) {
                let is_no = |it: &Decision| need != NETWORK || it.answer(&need) == Some(false);
                self.remove_answers(&need, |it| it.is_about(subject) && is_no(it));
            }
            return needs(question)
                .for_each(|need| self.add_rule(subject, need, key, identity.clone()));
        }
        let allowed = answer != Answer::Deny;
        let mut decision = self.decision(subject).cloned().unwrap_or_else(|| Decision {
            source: subject.source.clone(),
            chat: subject.chat.clone(),
            message: subject.message.clone(),
            title: subject.title.clone(),
            ..Decision::default()
        });
        (decision.card, decision.is_beyond_rules) = (subject.card, !subject.from_character);
        if question.permissions.iter().any(|it| it.reaches_lorebooks()) {
            // What was allowed for other books does not pass to these.
            if (decision.lorebooks.as_ref()).is_some_and(|it| !subject.lorebooks.is_subset(it)) {
                (decision.permissions).retain(|it, allowed| !it.reaches_lorebooks() || !*allowed);
            }
            decision.lorebooks = Some(subject.lorebooks.clone());
        }
        (decision.without_story).retain(|it| !question.origins.contains(it));
        if allowed && !subject.reads_story {
            (decision.without_story).extend(question.origins.iter().cloned());
        }
        decision
            .permissions
            .extend(question.permissions.iter().map(|it| (*it, allowed)));
        decision
            .origins
            .extend(question.origins.iter().map(|it| (it.clone(), allowed)));
        decision.at = now;
        self.put(decision);
    }

    /// Lets the app's answers about origins hold for the other apps of its message, so that ten
    /// pictures from one site ask once. It follows [`record`](Self::record) of the same question.
    pub fn share(&mut self, subject: &Subject, question: &Question, mut sources: BTreeSet<String>) {
        sources.remove(&subject.source);
        let own = self.decisions.iter_mut().rfind(|it| it.is_about(subject));
        let Some(own) = own.filter(|_| {
            !question.origins.is_empty() && !question.is_for_card && !sources.is_empty()
        }) else {
            return;
        };
        (own.shared_with, own.with_story) = (sources.clone(), subject.reads_story);
        let mut allowed = question.origins.clone();
        allowed.retain(|it| own.origins.get(it) == Some(&true));
        // The user has changed their mind about these.
        for need in allowed.into_iter().map(Need::Origin) {
            self.remove_answers(&need, |it| {
                it.is_shared_with(subject)
                    && sources.contains(&it.source)
                    && it.answer(&need) == Some(false)
                    && (subject.reads_story || !it.with_story)
            });
        }
    }

    /// For an app that is known to see nothing of the story: no answer so far lets it send any.
    pub fn note_without_story(&mut self, subject: &Subject) {
        if let Some(decision) = self.decisions.iter_mut().rfind(|it| it.is_about(subject)) {
            let allowed = decision.origins.iter().filter(|it| *it.1);
            decision.without_story = allowed.map(|it| it.0.clone()).collect();
        }
    }

    /// Gives a new branch the standing rules of the chat that it was made from.
    pub fn copy_rules(&mut self, from: &str, to: &str, chat_identity: Option<&str>) {
        self.rules.retain(|it| it.chat != to);
        let copy = |it: &Rule| Rule {
            chat: to.into(),
            chat_identity: chat_identity.map(Into::into),
            ..it.clone()
        };
        let copies: Vec<_> = self
            .rules
            .iter()
            .filter(|it| it.chat == from)
            .map(copy)
            .collect();
        self.rules.extend(copies);
    }

    /// The answers that were given about this very app.
    pub fn decision(&self, subject: &Subject) -> Option<&Decision> {
        self.decisions
            .iter()
            .rfind(|decision| decision.is_about(subject))
    }

    /// What the user has denied this app, as the question to put again.
    pub fn denied(&self, subject: &Subject) -> Option<Question> {
        let own = self.decision(subject);
        let shared = self
            .decisions
            .iter()
            .filter(|it| it.is_shared_with(subject));
        let is_denied = |origin: &&String| {
            let ruling = self.ruling(subject, &Need::Origin((*origin).clone()));
            subject.origins.contains(*origin) && matches!(ruling, Ruling::Denied(Denial::Origin(_)))
        };
        let own_origins = own.iter().flat_map(|it| &it.origins).filter(|it| !it.1);
        let shared_origins = shared.flat_map(|it| it.origins.keys()).filter(is_denied);
        let question = Question {
            permissions: (own.iter().flat_map(|it| &it.permissions))
                .filter(|it| !it.1)
                .map(|it| *it.0)
                .collect(),
            origins: own_origins
                .map(|it| it.0)
                .chain(shared_origins)
                .cloned()
                .collect(),
            is_for_card: false,
        };
        (question != Question::default()).then_some(question)
    }

    /// Takes back whatever answers this need of this app, standing rules included. The answers
    /// that other apps have of their own stay.
    pub fn revoke(&mut self, subject: &Subject, need: &Need) {
        let matches = |rule: &&Rule| {
            rule.applies_to(subject)
                && (rule.need() == *need || *need == NETWORK && rule.origin.is_some())
        };
        self.rules.retain(|it| !matches(&it));
        for rule in self.rules.iter_mut().filter(|it| it.applies_to(subject)) {
            rule.with_state &= !need.is_own_state();
        }
        self.remove_answers(need, |decision| decision.is_about(subject));
        let shared = self
            .decisions
            .iter()
            .filter(|it| it.is_shared_with(subject));
        let origins = shared.flat_map(|it| it.origins.keys().cloned().map(Need::Origin));
        for origin in Vec::from_iter(origins.filter(|it| it == need || *need == NETWORK)) {
            self.remove_answers(&origin, |it| it.is_shared_with(subject));
        }
    }

    /// Files each answer under the chat that `to` names for its own, or drops it.
    pub fn refile(&mut self, to: impl Fn(&str) -> Option<String>) {
        let refile = |chat: &mut String| to(chat).map(|new| *chat = new).is_some();
        self.decisions.retain_mut(|it| refile(&mut it.chat));
        self.rules.retain_mut(|it| refile(&mut it.chat));
    }

    /// Makes here the changes that turned `before` into `after`, and leaves the rest.
    ///
    /// That is how one tab's answers join another's, and how a revocation is undone.
    pub fn merge(&mut self, before: &Self, after: &Self) {
        let gone = only_in(&before.decisions, &after.decisions);
        let added = only_in(&after.decisions, &before.decisions);
        self.decisions
            .retain(|it| !gone.iter().any(|gone| gone.is_for_same_app(it)));
        added.into_iter().for_each(|it| self.put(it.clone()));

        let gone = only_in(&before.rules, &after.rules);
        let added = only_in(&after.rules, &before.rules);
        self.rules
            .retain(|it| !gone.contains(&it) && !added.contains(&it));
        self.rules.extend(added.into_iter().cloned());
    }

    /// An Allow does not reach an app that reads the story unless the user was warned of that.
    fn shared_answer(&self, subject: &Subject, origin: &str) -> Option<bool> {
        let shared = self
            .decisions
            .iter()
            .filter(|it| it.is_shared_with(subject));
        let answer = |it: &Decision| {
            let allowed = *it.origins.get(origin)?;
            (!allowed || it.with_story || !subject.reads_story).then_some(allowed)
        };
        shared.filter_map(answer).max()
    }

    fn put(&mut self, decision: Decision) {
        self.decisions.retain(|it| !it.is_for_same_app(&decision));
        self.decisions.push(decision);
        if self.decisions.len() > MAX_DECISIONS {
            self.decisions.remove(0);
        }
    }

    fn remove_answers(&mut self, need: &Need, matches: impl Fn(&Decision) -> bool) {
        self.decisions.retain_mut(|decision| {
            if matches(decision) {
                decision.remove(need);
            }
            !decision.is_empty()
        });
    }

    fn add_rule(
        &mut self,
        subject: &Subject,
        need: Need,
        chat: &str,
        chat_identity: Option<String>,
    ) {
        if self
            .rules
            .iter()
            .any(|it| it.chat == chat && it.allows(subject, &need))
        {
            return;
        }
        self.rules
            .retain(|rule| rule.chat != chat || rule.need() != need);
        let (permission, origin) = match need {
            Need::Nothing | Need::CardsAddress(_) => return,
            Need::Permission(permission) => (permission, None),
            Need::Origin(origin) => (Permission::NetworkFetch, Some(origin)),
        };
        self.rules.push(Rule {
            chat: chat.into(),
            chat_identity,
            card: subject.card,
            lorebooks: permission
                .reaches_lorebooks()
                .then(|| subject.lorebooks.clone()),
            with_story: origin.is_some() && subject.reads_story,
            with_state: true,
            permission,
            origin,
        });
    }
}

/// The network counts by its origins.
fn needs(question: &Question) -> impl Iterator<Item = Need> {
    let permissions = question.permissions.iter().copied().map(Need::Permission);
    (permissions.filter(|it| *it != NETWORK))
        .chain(question.origins.iter().cloned().map(Need::Origin))
}

/// Two versions of a list keep their order, so each search starts where the last one ended.
fn only_in<'a, T: PartialEq>(list: &'a [T], other: &[T]) -> Vec<&'a T> {
    let mut next = 0;
    let is_missing = |item: &&T| {
        let found = (next..other.len())
            .chain(0..next)
            .find(|&at| other[at] == **item);
        next = found.map_or(next, |at| at + 1);
        found.is_none()
    };
    list.iter().filter(is_missing).collect()
}
