//! Works out what surrounds each app, and sends what has changed.

use std::collections::HashMap;

use super::app::{App, Life};
use super::party::Party;
use super::review::Review;
use super::state::State;
use crate::protocol::{AppId, AppView, BlockView, ConsentRequest, Effect, Note, SlotId, Trouble};

/// What the extension has.
#[derive(Default)]
pub(super) struct Views(HashMap<AppId, (SlotId, AppView)>);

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
        for id in changed {
            let shown = match (state.app(id), state.review(id)) {
                (Some(app), _) if !app.is_closing() => (app.slot(), view(state, app)),
                (_, Some(review)) if review.is_asked_first => {
                    (review.slot, review_view(state, review))
                }
                _ => continue,
            };
            if self.0.get(&id) != Some(&shown) {
                let view = BlockView::App {
                    app: Box::new(shown.1.clone()),
                };
                state.effects.push(Effect::Show {
                    slot: shown.0,
                    view,
                });
                self.0.insert(id, shown);
            }
        }
    }

    pub fn forget(&mut self, id: AppId) {
        self.0.remove(&id);
    }
}

fn view(state: &State, app: &App) -> AppView {
    let running = state.options.run_apps;
    let opened =
        !app.is_in_message() || !matches!(app.life, Life::Unread | Life::Halted(Trouble::CutOff));
    let waits_for_card = app.is_in_message()
        && app.frame().is_none()
        && state.review_of(app).is_some_and(|it| it.is_asking());
    let trouble = if running {
        app.trouble()
    } else {
        Some(Trouble::Stopped)
    };
    let asks_first = app.frame().is_none() && (app.is_asking() || waits_for_card);
    let needs_click = app.frame().is_some() && app.touched.is_none() && app.found.uses_arrow_keys();
    AppView {
        opened,
        title: opened.then(|| app.title()).flatten(),
        staged: running && !app.is_halted() && !asks_first,
        drew: app.last_run.height > Some(0) && app.frame().is_some(),
        pinned: app.is_pinned,
        request: request(state, app),
        denied: opened && !app.is_script() && is_denied(state, app, asks_first),
        note: app
            .dialogue
            .note
            .as_ref()
            .map(|(note, _)| note.clone())
            .or(waits_for_card.then_some(Note::CardUnanswered))
            .or(needs_click.then_some(Note::NeedsClick)),
        source: (trouble.as_ref())
            .filter(|it| !matches!(it, Trouble::LibraryMissing { .. }))
            .map(|_| app.found.block.body.clone()),
        trouble,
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
        denied: is_denied(state, review, review.is_asking()),
        note: review.dialogue.note.as_ref().map(|it| it.0.clone()),
        source: None,
        trouble: None,
    }
}

fn request(state: &State, party: &dyn Party) -> Option<ConsentRequest> {
    let request = party.dialogue().request.as_ref()?;
    state.options.run_apps.then(|| request.shown.clone())
}

/// Whether there is a no that the user might want to change.
fn is_denied(state: &State, party: &dyn Party, asks_first: bool) -> bool {
    let mut outside = party.blocks().iter().filter_map(|it| it.outside());
    state.grants.denied(party.subject()).is_some()
        || !asks_first && outside.any(|it| it.is_declined())
}
