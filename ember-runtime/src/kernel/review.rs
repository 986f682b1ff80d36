//! A card's review: one question for all its scripts and front ends, before any of them starts.

use ember_policy::Need;

use super::app::{App, ConsentKind, Life};
use super::registry::Registry;
use super::state::State;

/// Takes each review as far as it can go without the user.
pub(super) fn advance(state: &mut State, registry: &mut Registry) {
    let open = state
        .reviews()
        .filter(|it| !it.is_reviewed() && it.consent.is_none() && state.options.run_apps);
    for id in open.map(|it| it.id).collect::<Vec<_>>() {
        let mut is_ready = true;
        registry.each(state, |it, cx| is_ready = is_ready && it.prepare(id, cx));
        let Some(subject) = state.app(id).filter(|_| is_ready).map(App::subject) else {
            continue;
        };
        let question = state.grants.question(subject, &Need::Nothing);
        if state.grants.is_open(subject, &question) {
            state.ask_permissions(id, question, ConsentKind::Permissions);
        } else if let Some(review) = state.app_mut(id) {
            review.life = Life::Reviewed;
        }
    }
}

/// The answers have changed, so a card that is asked about first may have a question again.
pub(super) fn reopen(state: &mut State) {
    let asked_first = state
        .reviews()
        .filter(|it| it.is_reviewed() && state.is_asked_first(it));
    for id in asked_first.map(|it| it.id).collect::<Vec<_>>() {
        if let Some(review) = state.app_mut(id) {
            review.life = Life::Unread;
        }
    }
}

impl State {
    /// The cards' reviews and scripts, found without a look at the apps of any message.
    pub fn card_apps(&self) -> impl Iterator<Item = &App> {
        self.apps().take_while(|it| !it.is_in_message())
    }

    pub fn reviews(&self) -> impl Iterator<Item = &App> {
        self.card_apps().filter(|it| it.is_review())
    }

    /// The review of the card that the app is part of.
    pub fn review_of(&self, app: &App) -> Option<&App> {
        app.owner.card.as_ref()?;
        self.reviews().find(|it| it.owner.card == app.owner.card)
    }

    /// A card with scripts or variables asks as the chat opens. Any other waits for a call.
    pub(super) fn is_asked_first(&self, review: &App) -> bool {
        review.declared.variables.is_some()
            || self
                .card_apps()
                .any(|it| it.is_script() && it.owner.card == review.owner.card)
    }

    /// A card's parts start after its review. A script that was denied what it needs does not.
    pub fn is_held_by_review(&self, app: &App) -> bool {
        let is_denied = || {
            let denied = self.grants.denied(app.subject());
            denied.is_some_and(|it| !it.permissions.is_disjoint(&app.subject().permissions))
        };
        !app.is_preview() && self.review_of(app).is_some_and(|it| !it.is_reviewed())
            || app.is_script() && is_denied()
    }
}
