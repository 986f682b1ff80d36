//! A card's review: one question for all its scripts and front ends, before any of them starts.

use std::cell::OnceCell;
use std::rc::Rc;

use ember_broker::Rules;
use ember_format::Permission;
use ember_format::card_parts::Guide;
use ember_policy::{Need, Subject};
use serde_json::{Map, Value};

use super::app::App;
use super::block::FoundBlock;
use super::owner::CardName;
use super::party::{Dialogue, Party, RequestKind, card_identity, holder_identity, with_needs};
use super::registry::Registry;
use super::state::State;
use crate::protocol::{AppId, Holder, SlotId};

/// A card of the open chat as a whole, or a lorebook or preset with templates. It has no frame and runs no code.
pub struct Review {
    pub id: AppId,
    pub slot: SlotId,
    pub holder: Holder,
    /// Of a lorebook or a preset, only the name.
    pub card: CardName,
    pub declared: Declared,
    /// The apps that it has in the background.
    pub scripts: Vec<AppId>,
    /// A card with scripts or variables asks as the chat opens. Any other waits for a call.
    pub is_asked_first: bool,
    pub dialogue: Dialogue,
    pub(super) is_answered: bool,
    chat: String,
    /// Its scripts and front ends.
    pub(super) parts: Rc<[Rc<FoundBlock>]>,
    rules: Rc<Rules>,
    pub(super) subject: OnceCell<Rc<Subject>>,
}

/// What a card says of itself, beside its code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declared {
    /// The initial values of the variables in its Ember parts.
    pub variables: Option<Map<String, Value>>,
    /// `None` if it has no Ember parts.
    pub guide: Option<Guide>,
    pub has_helper_scripts: bool,
    /// What that takes.
    pub permissions: Vec<Permission>,
}

impl Review {
    /// Whether it has nothing left to ask, so that the card's parts may start.
    pub fn is_done(&self) -> bool {
        self.is_answered || !self.is_asked_first
    }
}

impl Party for Review {
    fn id(&self) -> AppId {
        self.id
    }

    fn chat(&self) -> &str {
        &self.chat
    }

    fn card(&self) -> Option<&CardName> {
        matches!(self.holder, Holder::Card { .. }).then_some(&self.card)
    }

    fn blocks(&self) -> &[Rc<FoundBlock>] {
        &self.parts
    }

    fn subject(&self) -> &Rc<Subject> {
        self.subject.get_or_init(|| {
            let identity = holder_identity(&self.holder, &self.card.name)
                .unwrap_or_else(|| card_identity(&self.card));
            let mut subject = with_needs(identity, &self.parts, &self.rules);
            for code in self.parts.iter().filter_map(|it| it.code().ok()) {
                subject.permissions.extend(code.analysis.card_permissions());
            }
            subject.permissions.extend(&self.declared.permissions);
            Rc::new(subject)
        })
    }

    fn dialogue(&self) -> &Dialogue {
        &self.dialogue
    }
}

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

    /// A card's parts start after its review. A script that was denied what it needs does not.
    pub fn is_held_by_review(&self, app: &App) -> bool {
        let is_denied = || {
            let denied = self.grants.denied(app.subject());
            denied.is_some_and(|it| !it.permissions.is_disjoint(&app.subject().permissions))
        };
        !app.is_preview() && self.review_of(app).is_some_and(|it| !it.is_done())
            || app.is_script() && is_denied()
    }
}
