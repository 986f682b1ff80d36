//! Lists what the user has allowed and denied, and takes it back.

use ember_format::Permission;
use ember_policy::{Answer, Decision, Grants, Need, Question, Rule, Subject, Verdict};

use crate::Engine;
use crate::engine::Job;
use crate::errands::Refused;
use crate::protocol::{CallId, Effect, Given, HostState, Report, Standing, Topic, Wish};
use crate::session::{Session, SessionId};

impl Engine {
    pub(crate) fn standing(&self, subject: &Subject, need: Need) -> Standing {
        let grants = &self.settings.grants;
        let has_rule = grants.rules().iter().any(|it| covers(it, subject, &need));
        match grants.authorize(subject, need) {
            Verdict::Allowed(_) if has_rule => Standing::Always,
            Verdict::Allowed(_) => Standing::Allowed,
            Verdict::Ask(..) => Standing::NotAsked,
            Verdict::Denied(_) => Standing::Denied,
        }
    }

    pub(crate) fn records(&self) -> Report {
        let grants = &self.settings.grants;
        Report::Records {
            decisions: grants.decisions().iter().rev().map(decided).collect(),
            rules: grants.rules().iter().rev().map(ruled).collect(),
            events: self.log.entries.iter().rev().cloned().collect(),
        }
    }

    pub(crate) fn revoke(
        &mut self,
        app: Option<SessionId>,
        key: Option<&str>,
        host: HostState,
    ) -> Result<Report, Refused> {
        let before = self.settings.grants.clone();
        match (app, key) {
            (Some(app), key) => {
                let subject = self.unchanged(app)?.subject().clone();
                let key = key.unwrap_or_default();
                let need =
                    Permission::named(key).map_or(Need::Origin(key.into()), Need::Permission);
                revoke_need(&mut self.settings.grants, &subject, &need);
                self.record(app, Topic::Permission, &format!("revoked: {key}"));
            }
            (None, Some(key)) => {
                let grants = &mut self.settings.grants;
                grants.forget(|it| decision_key(it) == key);
                if let Some(rule) = before.rules().iter().find(|it| rule_key(it) == key) {
                    grants.revoke(|it| it == rule);
                }
            }
            (None, None) => self.settings.grants = Grants::default(),
        }
        self.grants_changed(host);

        for id in self.sessions.keys().copied().collect::<Vec<_>>() {
            if must_restart(&self.sessions[&id], &before, &self.settings.grants) {
                self.restart(id);
            }
        }
        // Requests that wait in a queue were authorized under the old answer.
        for call in self.running.keys().copied().collect::<Vec<_>>() {
            if let Some(running) = self.running.get(&call)
                && let Job::Fetch { url, font: false } = &running.job
                && let Ok(origin) = self.rules.origin(url)
                && let Some(session) = self.sessions.get(&running.session)
                && let Standing::NotAsked | Standing::Denied =
                    self.standing(session.subject(), Need::Origin(origin))
            {
                self.call_off(call);
            }
        }
        Ok(Report::Done)
    }

    /// Ending a request lets the next in its queue start, which is about to be ended as well.
    fn call_off(&mut self, call: CallId) {
        self.effects
            .retain(|it| !matches!(it, Effect::Fetch { call: started, .. } if *started == call));
        self.cancel(call);
    }
}

/// One answer covers an app's whole set, so only an origin can be taken back alone.
fn revoke_need(grants: &mut Grants, subject: &Subject, need: &Need) {
    let all_origins = *need == Need::Permission(Permission::NetworkFetch);
    grants.revoke(|rule| match &rule.origin {
        Some(origin) if all_origins => covers(rule, subject, &Need::Origin(origin.clone())),
        _ => covers(rule, subject, need),
    });
    let Some(decision) = grants.decision(subject).cloned() else {
        return;
    };
    grants.forget(|it| it.is_about(subject));
    let Need::Origin(revoked) = need else { return };
    for (allowed, answer) in [(true, Answer::Allow), (false, Answer::Deny)] {
        let mut kept = Question::default();
        if decision.allowed == Some(allowed) {
            kept.permissions.clone_from(&decision.permissions);
        }
        for (origin, _) in decision.origins.iter().filter(|it| *it.1 == allowed) {
            if origin != revoked {
                kept.origins.insert(origin.clone());
            }
        }
        if kept != Question::default() {
            grants.record(subject, &kept, answer, decision.at);
        }
    }
}

/// The frame holds what it may no longer have, or gave up over a denial that is now gone.
fn must_restart(session: &Session, before: &Grants, after: &Grants) -> bool {
    let Some(frame) = &session.frame else {
        return false;
    };
    let subject = session.subject();
    let lost = |it| before.allows(subject, it) && !after.allows(subject, it);
    let mut needs = (session.found.parsed().into_iter()).flat_map(|it| &it.analysis.needs);
    lost(Permission::ChatRead)
        || lost(Permission::VariablesRead)
        || needs.any(|it| it.synchronous && lost(it.permission))
        || frame.missed_a_call && before.denied(subject) != after.denied(subject)
}

fn covers(rule: &Rule, subject: &Subject, need: &Need) -> bool {
    let ruled = match &rule.origin {
        Some(origin) => Need::Origin(origin.clone()),
        None => Need::Permission(rule.permission),
    };
    subject.from_character && rule.chat == subject.chat && ruled == *need
}

fn decision_key(it: &Decision) -> String {
    format!("{} {} {}", it.digest, it.message, it.chat)
}

fn rule_key(it: &Rule) -> String {
    let what = it.origin.as_deref().unwrap_or(it.permission.name());
    format!("{what} {}", it.chat)
}

fn decided(decision: &Decision) -> Given {
    let standing = |allowed| match allowed {
        true => Standing::Allowed,
        false => Standing::Denied,
    };
    let mut wishes = Vec::new();
    if let Some(allowed) = decision.allowed {
        for permission in &decision.permissions {
            wishes.push(wish(permission.name(), false, standing(allowed)));
        }
    }
    for (origin, &allowed) in &decision.origins {
        wishes.push(wish(origin, true, standing(allowed)));
    }
    Given {
        key: decision_key(decision),
        title: Some(decision.title.clone()).filter(|it| !crate::blocks::is_stand_in(it)),
        chat: decision.chat.clone(),
        at: Some(decision.at),
        wishes,
    }
}

fn ruled(rule: &Rule) -> Given {
    let what = rule.origin.as_deref().unwrap_or(rule.permission.name());
    Given {
        key: rule_key(rule),
        title: None,
        chat: rule.chat.clone(),
        at: None,
        wishes: vec![wish(what, rule.origin.is_some(), Standing::Always)],
    }
}

fn wish(key: &str, is_origin: bool, standing: Standing) -> Wish {
    Wish {
        key: key.into(),
        is_origin,
        standing,
        reasons: Vec::new(),
    }
}
