//! Answers "what is this app, and what has it done?".

use ember_format::Permission;
use ember_policy::Need;

use crate::Engine;
use crate::errands::Refused;
use crate::protocol::{
    Injected, Inspection, Obstacle, Opened, Remark, Report, SlotId, Topic, Trouble, Wish, Written,
};
use crate::session::Session;
use crate::state::Scope;

/// Errors and refusals among the diagnostics. The events have the rest.
const LOGGED_DIAGNOSTICS: usize = 20;

impl Engine {
    pub(crate) fn open_inspector(
        &self,
        slot: SlotId,
        message: &Written,
    ) -> Result<Report, Refused> {
        let app = self.session_of_slot(slot).ok_or(Obstacle::MessageChanged)?;
        let session = self.unchanged(app)?;
        let parsed = session.found.parsed().ok();
        let artifact = parsed.map(|it| &it.artifact);
        let opened = Opened {
            app,
            title: session.found.title(),
            source: session.found.block.body.clone(),
            chat: session.chat.clone(),
            id: session.found.id().map(str::to_owned),
            digest: parsed.map(|it| it.digest.clone()),
            libraries: artifact.map_or_else(Vec::new, |it| it.manifest().libraries.clone()),
            declared: artifact.is_some_and(|it| !it.inferred()),
            unrepairable: self.locate(session, message).err(),
            repaired: crate::repair::stands(session, message),
        };
        Ok(Report::Opened { opened })
    }

    pub(crate) fn inspect(&self, session: &Session) -> Inspection {
        let state = |scope| {
            let values = self.chat.iter().flat_map(|it| it.state_of(session, scope));
            values
                .map(|(key, json)| (key.into(), json.into()))
                .collect()
        };
        let injections = session.injections.iter();
        let trouble = match session.trouble.clone() {
            _ if !self.settings.options.run_apps => Some(Trouble::Stopped),
            None if session.height == Some(0) && session.ask.is_none() => {
                Some(Trouble::DrewNothing)
            }
            // An error is the first of the diagnostics.
            trouble => trouble.filter(|it| !matches!(it, Trouble::Error { .. })),
        };
        Inspection {
            message: session.index,
            trouble,
            failing_line: failure(session).and_then(|it| it.line),
            diagnostics: diagnostics(session),
            wishes: self.wishes(session),
            events: session.log.entries.iter().cloned().collect(),
            state: state(Scope::Chat),
            story: state(Scope::Story),
            injected: (injections.map(|(id, it)| Injected {
                id: id.clone(),
                text: it.text.clone(),
                depth: it.depth,
                ephemeral: it.ephemeral,
            }))
            .collect(),
        }
    }

    fn wishes(&self, session: &Session) -> Vec<Wish> {
        let Ok(parsed) = session.found.parsed() else {
            return Vec::new();
        };
        let (subject, block) = (session.subject(), &session.found.block);
        let (grants, skipped) = (&self.settings.grants, block.source_line());
        let mut wishes = Vec::new();
        for &permission in &subject.permissions {
            let needs = parsed.analysis.needs.iter();
            let reasons = needs.filter(|it| it.permission == permission);
            wishes.push(Wish {
                key: permission.name().into(),
                is_origin: false,
                standing: self.standing(subject, Need::Permission(permission)),
                reasons: (reasons.map(|it| remark(Some(it.line + skipped), it.because.clone())))
                    .collect(),
            });
        }
        if !subject.permissions.contains(&Permission::NetworkFetch) {
            return wishes;
        }
        let mut origins = subject.origins.clone();
        if let Some(decision) = grants.decision(subject) {
            origins.extend(decision.origins.keys().cloned());
        }
        for rule in grants.rules() {
            if subject.from_character && rule.chat == subject.chat {
                origins.extend(rule.origin.clone());
            }
        }
        for origin in origins.into_iter().take(2 * ember_policy::MAX_ORIGINS) {
            let at = (block.body.find(&origin)).filter(|_| subject.origins.contains(&origin));
            let line = at.map(|at| block.body[..at].matches('\n').count() + 1);
            wishes.push(Wish {
                key: origin.clone(),
                is_origin: true,
                standing: self.standing(subject, Need::Origin(origin)),
                reasons: Vec::from_iter(line.map(|_| remark(line, "names this address".into()))),
            });
        }
        wishes
    }
}

/// What is wrong with an app: why it failed, what its source shows, and what happened since.
pub(crate) fn diagnostics(session: &Session) -> Vec<Remark> {
    let mut found = Vec::from_iter(failure(session));
    if let Ok(parsed) = session.found.parsed() {
        let skipped = session.found.block.source_line();
        for it in &parsed.analysis.unsupported {
            let text = format!("{} is not available in Ember", it.name);
            found.push(remark(Some(it.line + skipped), text));
        }
        let declared = &parsed.artifact.manifest().permissions;
        for it in &parsed.analysis.needs {
            if !declared.contains(&it.permission) {
                let (because, name) = (&it.because, it.permission.name());
                let text = format!("it {because}, but its manifest does not list {name}");
                found.push(remark(Some(it.line + skipped), text));
            }
        }
    }
    let most = found.len() + LOGGED_DIAGNOSTICS;
    for entry in &session.log.entries {
        if matches!(entry.topic, Topic::Error | Topic::Refusal)
            && found.len() < most
            && !found.iter().any(|it| it.text.contains(&entry.text))
        {
            found.push(remark(None, entry.text.clone()));
        }
    }
    found
}

/// Known also for an app that has not run.
fn failure(session: &Session) -> Option<Remark> {
    if let Some(Trouble::Error { message, line }) = &session.trouble {
        return Some(remark(*line, message.clone()));
    }
    match session.found.parsed() {
        Err(error) => Some(remark(error.line(), error.to_string())),
        Ok(parsed) => parsed.analysis.syntax_error.as_ref().map(|error| {
            let skipped = session.found.block.source_line();
            remark(error.line.map(|it| it + skipped), error.message.clone())
        }),
    }
}

fn remark(line: Option<usize>, text: String) -> Remark {
    Remark { line, text }
}
