//! Puts a question about permissions to the user.

use ember_format::Permission;
use ember_policy::{Need, Question, Ruling};

use super::app::{App, ConsentKind};
use super::state::State;
use crate::protocol::{AppId, ConsentTopic, Leak};

impl State {
    /// Returns whether the need has an answer already.
    pub(super) fn ask_unless_answered(&mut self, id: AppId, need: &Need) -> bool {
        let Some(subject) = self.app(id).map(App::subject) else {
            return false;
        };
        if self.grants.ruling(subject, need) != Ruling::Open {
            return true;
        }
        self.ask_permissions(
            id,
            self.grants.question(subject, need),
            ConsentKind::Permissions,
        );
        false
    }

    pub(super) fn ask_permissions(
        &mut self,
        id: AppId,
        question: Question,
        kind: fn(Question) -> ConsentKind,
    ) {
        let Some(app) = self.app(id).filter(|it| it.consent.is_none()) else {
            return;
        };
        let about = ConsentTopic::Permissions {
            permissions: question.permissions.iter().copied().collect(),
            origins: question.origins.iter().cloned().collect(),
            leak: leak(self, app),
            always: app.owner.from_character,
        };
        self.ask(id, kind(question), about);
    }
}

/// The apps of a chat share storage and can message each other, so they count together.
fn leak(state: &State, app: &App) -> Option<Leak> {
    let subject = app.subject();
    let decisions = || {
        state
            .grants
            .decisions
            .iter()
            .filter(|it| it.chat == subject.chat)
    };
    let rules = || {
        state
            .grants
            .rules
            .iter()
            .filter(|it| it.chat == subject.chat)
    };
    let another_reads = || {
        rules().any(|it| it.permission.reveals_story())
            || decisions()
                .flat_map(|it| &it.permissions)
                .any(|(it, allowed)| *allowed && it.reveals_story())
            || state.apps().any(|it| it.subject().reads_story)
    };
    let another_sends = || {
        rules().any(|it| it.origin.is_some())
            || decisions().any(|it| it.origins.values().any(|it| *it))
    };
    match (
        subject.reads_story,
        subject.permissions.contains(&Permission::NetworkFetch),
    ) {
        (true, true) => Some(Leak::Alone),
        (true, false) => another_sends().then_some(Leak::Together),
        (false, true) => another_reads().then_some(Leak::Together),
        (false, false) => None,
    }
}
