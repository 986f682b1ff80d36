//! Puts a question about permissions to the user.

use ember_format::Permission;
use ember_policy::{Need, Question, Ruling, Subject};
use indexmap::IndexSet;

use super::app::App;
use super::party::{Party, RequestKind};
use super::state::State;
use crate::chat::identity::character_key;
use crate::protocol::{AppId, ConsentTopic, Leak};

impl State {
    /// The keys of the answers that count in the open chat: its own, and its characters'.
    pub(super) fn answer_keys(&self) -> Vec<String> {
        let avatars = self.reviews().map(|it| it.card.avatar.as_str());
        let chat = self.chats.open.as_ref().map(|it| it.key.clone());
        avatars.map(character_key).chain(chat).collect()
    }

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
            RequestKind::Permissions,
        );
        false
    }

    pub(super) fn ask_permissions(
        &mut self,
        id: AppId,
        mut question: Question,
        kind: fn(Question) -> RequestKind,
    ) {
        let Some(party) = self.party(id).filter(|it| !it.is_asking()) else {
            return;
        };
        // What one part of a card asks, it asks for all of them.
        let review = match question.is_for_card {
            true => self.app(id).and_then(|it| self.review_of_origin(it)),
            false => self.review_of(party),
        };
        if let Some(rest) = review.map(|it| self.grants.question(it.subject(), &Need::Nothing)) {
            question.permissions.extend(rest.permissions);
            question.origins.extend(rest.origins);
        }
        let subject = question.subject(party.subject());
        let mut waiting =
            (self.app(id).and_then(App::frame).into_iter()).flat_map(|it| &it.waiting);
        let turn = waiting
            .rfind(|it| it.requirement().takes_turn && !it.request().text.is_empty())
            .filter(|_| !question.is_for_card);
        let about = ConsentTopic::Permissions {
            permissions: question.permissions.iter().copied().collect(),
            origins: question.origins.iter().cloned().collect(),
            lorebooks: lorebooks(self, review.map_or(party, |it| it), &question),
            leak: leak(self, review.map_or(party, |it| it), subject),
            always: subject.from_character,
            always_for_character: subject.from_character && subject.character.is_some(),
            holder: self.review(id).map(|it| it.holder.clone()),
            card: review.map(|it| it.card.name.clone()),
            text: turn.map(|it| it.request().text.clone()),
        };
        self.ask(id, kind(question), about);
    }
}

fn lorebooks(state: &State, party: &dyn Party, question: &Question) -> Vec<String> {
    if !question.permissions.iter().any(|it| it.reaches_lorebooks()) {
        return Vec::new();
    }
    let cards = (state.reviews()).filter(|it| party.card().is_none_or(|card| *card == it.card));
    let others = cards.filter_map(|it| Some(&state.cards.get(&it.card.avatar)?.other_lorebooks));
    let all = party.subject().lorebooks.iter().chain(others.flatten());
    Vec::from_iter(IndexSet::<_>::from_iter(all.cloned()))
}

/// The apps of a chat share storage and can message each other, so they count together.
fn leak(state: &State, party: &dyn Party, asker: &Subject) -> Option<Leak> {
    let (subject, keys) = (party.subject(), state.answer_keys());
    let decisions = || {
        state
            .grants
            .decisions
            .iter()
            .filter(|it| keys.contains(&it.chat))
    };
    let rules = || {
        state
            .grants
            .rules
            .iter()
            .filter(|it| keys.contains(&it.chat))
    };
    let another_reads = || {
        rules().any(|it| it.permission.reveals_story())
            || decisions()
                .flat_map(|it| &it.permissions)
                .any(|(it, allowed)| *allowed && it.reveals_story())
            || state.parties().any(|it| it.subject().reads_story)
    };
    let another_sends = || {
        rules().any(|it| it.origin.is_some())
            || decisions().any(|it| it.origins.values().any(|it| *it))
    };
    // A part of a card may have met a need that its review knows nothing of.
    let sends = |it: &Subject| it.permissions.contains(&Permission::NetworkFetch);
    match (
        subject.reads_story || asker.reads_story,
        sends(subject) || sends(asker),
    ) {
        (true, true) => Some(Leak::Alone),
        (true, false) => another_sends().then_some(Leak::Together),
        (false, true) => another_reads().then_some(Leak::Together),
        (false, false) => None,
    }
}
