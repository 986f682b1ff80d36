//! Begins reviews, finds them, and takes them to their answers.

use std::cell::OnceCell;
use std::rc::Rc;

use ember_policy::Need;

use super::app::App;
use super::block::FoundBlock;
use super::owner::CardName;
use super::party::{Dialogue, Party, RequestKind};
use super::registry::Registry;
use super::review::{Declared, Review};
use super::state::State;
use crate::protocol::{AppId, Holder, SlotId};

/// Takes each review as far as it can go without the user.
pub(super) fn advance(state: &mut State, registry: &mut Registry) {
    let open = state
        .reviews()
        .filter(|it| !it.is_done() && !it.is_asking() && state.options.run_apps);
    for id in open.map(|it| it.id).collect::<Vec<_>>() {
        let mut is_ready = true;
        registry.each(state, |it, cx| {
            is_ready = is_ready && it.prepare_review(id, cx)
        });
        let Some(subject) = state.review(id).filter(|_| is_ready).map(Party::subject) else {
            continue;
        };
        let question = state.grants.question(subject, &Need::Nothing);
        if state.grants.is_open(subject, &question) {
            state.ask_permissions(id, question, RequestKind::Permissions);
        } else if let Some(review) = state.review_mut(id) {
            review.is_answered = true;
        }
    }
}

/// The answers have changed, so a card may have a question again.
pub(super) fn reopen(state: &mut State) {
    for review in &mut state.reviews {
        review.is_answered = false;
        state.changed.insert(review.id);
    }
}

impl State {
    pub fn begin_review(
        &mut self,
        chat: String,
        card: CardName,
        slot: SlotId,
        parts: Vec<Rc<FoundBlock>>,
        declared: Declared,
        scripts: Vec<AppId>,
    ) -> &Review {
        let id = self.fresh_number();
        self.changed.insert(id);
        let parts = Rc::<[_]>::from(parts);
        for script in &scripts {
            if let Some(app) = self.app_mut(*script) {
                app.card_parts = parts.clone();
                app.subject.take();
            }
        }
        self.reviews.push(Review {
            id,
            slot,
            holder: Holder::Card {
                avatar: card.avatar.clone(),
            },
            card,
            is_asked_first: !scripts.is_empty() || !declared.permissions.is_empty(),
            declared,
            scripts,
            dialogue: Dialogue::default(),
            is_answered: false,
            chat,
            parts,
            rules: self.rules.clone(),
            subject: OnceCell::new(),
        });
        &self.reviews[self.reviews.len() - 1]
    }

    pub fn reviews(&self) -> impl Iterator<Item = &Review> {
        self.reviews.iter()
    }

    pub fn review(&self, id: AppId) -> Option<&Review> {
        self.reviews().find(|it| it.id == id)
    }

    pub(super) fn review_mut(&mut self, id: AppId) -> Option<&mut Review> {
        self.changed.insert(id);
        self.reviews.iter_mut().find(|it| it.id == id)
    }

    /// The cards' scripts, found without a look at the apps of any message.
    pub fn card_scripts(&self) -> impl Iterator<Item = &App> {
        let ids = self.reviews().flat_map(|it| &it.scripts);
        ids.filter_map(|it| self.app(*it))
    }

    /// The review of the card that the party is, or is a part of.
    pub fn review_of(&self, party: &dyn Party) -> Option<&Review> {
        let card = party.card()?;
        self.reviews().find(|it| it.card.avatar == card.avatar)
    }

    /// The review of the card that the app was made from, without being a part of it.
    pub(super) fn review_of_origin(&self, app: &App) -> Option<&Review> {
        let (card, _) = app.owner.made_from()?;
        self.reviews().find(|it| it.card.avatar == card.avatar)
    }

    /// A card's parts start after its review. A script that was denied what it needs does not.
    pub fn is_held_by_review(&self, app: &App) -> bool {
        let is_denied = || {
            let denied = self.grants.denied(app.subject());
            let needed = app
                .found
                .code()
                .map(|it| it.permissions())
                .unwrap_or_default();
            denied.is_some_and(|it| needed.iter().any(|need| it.permissions.contains(need)))
        };
        !app.is_preview() && self.review_of(app).is_some_and(|it| !it.is_done())
            || app.is_script() && is_denied()
    }
}
