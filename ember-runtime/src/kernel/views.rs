//! Works out what surrounds each app, and sends what has changed.

use std::collections::HashMap;

use super::app::{App, Life};
use super::state::State;
use crate::protocol::{AppId, AppView, BlockView, Effect, Note, SlotId, Trouble};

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
                    .filter(|it| it.owner.card.is_some())
                    .map(|it| it.id),
            );
        }
        for id in changed {
            let is_shown =
                |it: &&App| !it.is_closing() && (!it.is_review() || state.is_asked_first(it));
            let Some(app) = state.app(id).filter(is_shown) else {
                continue;
            };
            let shown = (app.slot(), view(state, app));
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
        && state.review_of(app).is_some_and(|it| it.consent.is_some());
    let trouble = if running {
        app.trouble()
    } else {
        Some(Trouble::Stopped)
    };
    let asks_first = app.frame().is_none() && (app.consent.is_some() || waits_for_card);
    let mut outside = app.blocks().filter_map(|it| it.outside());
    let lacks_declined_code = !asks_first && outside.any(|it| it.is_declined());
    let needs_click = app.frame().is_some() && app.touched.is_none() && app.found.uses_arrow_keys();
    AppView {
        opened,
        title: opened.then(|| app.title()).flatten(),
        staged: running && !app.is_halted() && !asks_first && !app.is_review(),
        drew: app.last_run.height > Some(0) && app.frame().is_some(),
        pinned: app.is_pinned,
        request: app
            .consent
            .as_ref()
            .filter(|_| running)
            .map(|it| it.shown.clone()),
        denied: opened
            && !app.is_script()
            && (state.grants.denied(app.subject()).is_some() || lacks_declined_code),
        note: app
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
