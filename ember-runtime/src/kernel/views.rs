//! Works out what surrounds each app, and sends what has changed.

use std::collections::HashMap;

use super::app::{App, Life};
use super::state::State;
use crate::protocol::{AppId, AppView, BlockView, Effect, SlotId, Trouble};

/// What the extension has.
#[derive(Default)]
pub(super) struct Views(HashMap<AppId, (SlotId, AppView)>);

impl Views {
    pub fn update(&mut self, state: &mut State) {
        for id in std::mem::take(&mut state.changed) {
            let Some(app) = state.app(id).filter(|it| !it.is_closing()) else {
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
    let opened = !matches!(app.life, Life::Unread | Life::Halted(Trouble::CutOff));
    let trouble = if running {
        app.trouble()
    } else {
        Some(Trouble::Stopped)
    };
    let asks_first = app.frame().is_none() && app.consent.is_some();
    AppView {
        opened,
        title: opened.then(|| app.found.title()).flatten(),
        staged: running && !app.is_halted() && !asks_first,
        drew: app.last_run.height > Some(0) && app.frame().is_some(),
        request: app
            .consent
            .as_ref()
            .filter(|_| running)
            .map(|it| it.shown.clone()),
        denied: opened && state.grants.denied(app.subject()).is_some(),
        note: app.note.as_ref().map(|(note, _)| note.clone()),
        source: trouble.is_some().then(|| app.found.block.body.clone()),
        trouble,
    }
}
