//! Works out what surrounds each app, and sends what has changed.

use std::collections::HashMap;

use ember_policy::Denial;

use super::app::{App, Life};
use super::card_faults::CardFaults;
use super::party::Party;
use super::review::Review;
use super::state::State;
use crate::protocol::{
    AppId, AppView, BlockView, ConsentRequest, Denied, Effect, Note, SlotId, Trouble,
};

/// What the extension has.
#[derive(Default)]
pub(super) struct Views {
    shown: HashMap<AppId, (SlotId, AppView)>,
    faults: CardFaults,
}

impl Views {
    pub fn update(&mut self, state: &mut State) {
        let mut changed = std::mem::take(&mut state.changed);
        // A card's parts show whether they wait for its review.
        if state.reviews().any(|it| changed.contains(&it.id)) {
            changed.extend(
                state
                    .apps()
                    .filter(|it| it.owner.card().is_some())
                    .map(|it| it.id),
            );
        }
        let faults = CardFaults::find(state);
        if faults != self.faults {
            changed.extend(faults.parts());
            self.faults = faults;
        }
        for id in changed {
            let shown = match (state.app(id), state.review(id)) {
                (Some(app), _) if !app.is_closing() => (app.slot(), view(state, app, &self.faults)),
                (_, Some(review)) if review.is_asked_first => {
                    (review.slot, review_view(state, review))
                }
                _ => continue,
            };
            if self.shown.get(&id) != Some(&shown) {
                let view = BlockView::App {
                    app: Box::new(shown.1.clone()),
                };
                state.effects.push(Effect::Show {
                    slot: shown.0,
                    view,
                });
                self.shown.insert(id, shown);
            }
        }
    }

    pub fn forget(&mut self, id: AppId) {
        self.shown.remove(&id);
    }
}

fn view(state: &State, app: &App, faults: &CardFaults) -> AppView {
    let running = state.options.run_apps;
    let opened =
        !app.is_in_message() || !matches!(app.life, Life::Unread | Life::Halted(Trouble::CutOff));
    let waits_for_card = app.is_in_message()
        && app.frame().is_none()
        && state.review_of(app).is_some_and(|it| it.is_asking());
    let drew = app.last_run.height > Some(0) && app.frame().is_some();
    let trouble = match (running, faults.is_told_elsewhere(app)) {
        (false, _) => Some(Trouble::Stopped),
        (true, true) => (!drew && !app.is_script()).then_some(Trouble::CardStopped),
        (true, false) => app.trouble(),
    };
    let asks_first = app.frame().is_none() && (app.is_asking() || waits_for_card);
    let needs_click = app.frame().is_some() && app.touched.is_none() && app.found.uses_arrow_keys();
    AppView {
        opened,
        title: opened.then(|| app.title()).flatten(),
        staged: running && !app.is_halted() && !asks_first,
        drew,
        pinned: app.is_pinned,
        request: request(state, app),
        denied: (opened && !app.is_script())
            .then(|| denied_to_app(state, app, asks_first))
            .flatten(),
        note: app
            .dialogue
            .note
            .as_ref()
            .map(|(note, _)| note.clone())
            .or(waits_for_card.then_some(Note::CardUnanswered))
            .or(needs_click.then_some(Note::NeedsClick)),
        source: (trouble.as_ref())
            .filter(|it| !matches!(it, Trouble::LibraryMissing { .. } | Trouble::CardStopped))
            .map(|_| app.found.block.body.clone()),
        trouble,
        card_fault: faults.told_by(app, state).filter(|_| running),
    }
}

fn review_view(state: &State, review: &Review) -> AppView {
    AppView {
        opened: true,
        title: Some(review.card.name.clone()),
        staged: false,
        drew: false,
        pinned: false,
        request: request(state, review),
        denied: denied(state, review, review.is_asking(), |_| true),
        note: review.dialogue.note.as_ref().map(|it| it.0.clone()),
        source: None,
        trouble: None,
        card_fault: None,
    }
}

fn request(state: &State, party: &dyn Party) -> Option<ConsentRequest> {
    let request = party.dialogue().request.as_ref()?;
    state.options.run_apps.then(|| request.shown.clone())
}

/// A card has one answer for all its parts, and each shows only what it wanted itself.
fn denied_to_app(state: &State, app: &App, asks_first: bool) -> Option<Denied> {
    denied(state, app, asks_first, |denial| {
        let subject = app.subject();
        let is_declared = match &denial {
            Denial::Permission(it) => subject.permissions.contains(it),
            Denial::Origin(it) => subject.origins.contains(it),
            _ => false,
        };
        app.owner.card().is_none() || is_declared || app.last_run.denials.contains(&denial)
    })
}

/// The noes that the user might want to change.
fn denied(
    state: &State,
    party: &dyn Party,
    asks_first: bool,
    concerns: impl Fn(Denial) -> bool,
) -> Option<Denied> {
    let mut outside = party.blocks().iter().filter_map(|it| it.outside());
    let all = state.grants.denied(party.subject()).unwrap_or_default();
    let denied = Denied {
        permissions: (all
            .permissions
            .into_iter()
            .filter(|it| concerns(Denial::Permission(*it))))
        .collect(),
        origins: (all
            .origins
            .into_iter()
            .filter(|it| concerns(Denial::Origin(it.clone()))))
        .collect(),
        outside_code: !asks_first && outside.any(|it| it.is_declined()),
    };
    (denied != Denied::default()).then_some(denied)
}
