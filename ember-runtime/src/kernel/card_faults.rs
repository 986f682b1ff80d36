//! Which of a card's stopped parts tells the reader so, for all of them.
//!
//! A card that cannot work fails in each of its scripts and in each copy of its front end.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::app::{App, Life};
use super::state::State;
use crate::protocol::{AppId, CardFault, Trouble};

/// By the card's avatar, its parts that have an error. The one that tells is the first.
#[derive(Default, PartialEq)]
pub(super) struct CardFaults(BTreeMap<String, Vec<AppId>>);

impl CardFaults {
    pub fn find(state: &State) -> Self {
        let mut stopped = Vec::from_iter(state.apps().filter(|it| has_error(it)));
        // The reader looks at what they have just pressed. Otherwise a script is the likely cause.
        stopped.sort_by_key(|it| {
            let pressed = it
                .touched
                .filter(|_| it.is_script() || state.in_view.contains(&it.slot()));
            let is_fault = !matches!(it.last_run.error, Some(Trouble::Lacking { .. }));
            Reverse((is_fault, pressed, it.is_script(), it.owner.index()))
        });
        let mut cards = BTreeMap::<_, Vec<_>>::new();
        for app in stopped {
            if let Some(card) = app.owner.card() {
                cards.entry(card.to_owned()).or_default().push(app.id);
            }
        }
        Self(cards)
    }

    pub fn parts(&self) -> impl Iterator<Item = AppId> {
        self.0.values().flatten().copied()
    }

    /// Whether the app has an error that another tells of.
    pub fn is_told_elsewhere(&self, app: &App) -> bool {
        self.of(app).iter().skip(1).any(|it| *it == app.id)
    }

    pub fn told_by(&self, app: &App, state: &State) -> Option<CardFault> {
        let (_, others) = self.of(app).split_first().filter(|it| *it.0 == app.id)?;
        let scripts = others
            .iter()
            .filter_map(|it| state.app(*it))
            .filter(|it| it.is_script());
        Some(CardFault {
            card: app.owner.card_name()?.name.clone(),
            others: scripts.filter_map(App::title).collect(),
        })
    }

    /// The stopped parts of the app's card.
    pub fn of(&self, app: &App) -> &[AppId] {
        (app.owner.card().and_then(|it| self.0.get(it))).map_or(&[], Vec::as_slice)
    }
}

fn has_error(app: &App) -> bool {
    match &app.life {
        Life::Halted(trouble) => matches!(
            trouble,
            Trouble::Error { .. } | Trouble::LibraryMissing { .. }
        ),
        _ => app.last_run.error.is_some(),
    }
}
