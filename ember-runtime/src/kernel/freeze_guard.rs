//! Keeps an app that froze the page, or tried to leave its frame, from doing so again unasked.
//!
//! A frozen page cannot write anything down, so the running apps are on record beforehand. A page
//! that closes in good order takes the record back.

use indexmap::IndexSet;

use super::app::{App, Frame};
use super::state::State;
use crate::limits;
use crate::protocol::{Effect, Millis, Trouble};

/// How long the next app waits for one that is starting.
const TURN_MS: Millis = 400;
/// The most apps that are remembered as running without the loop guard.
const UNGUARDED: usize = 100;

/// Apps are named by their digests.
pub struct FreezeGuard {
    suspected: IndexSet<String>,
    unguarded: IndexSet<String>,
    on_record: Option<(Vec<String>, Vec<String>)>,
}

impl FreezeGuard {
    pub fn new(suspected: Vec<String>, unguarded: Vec<String>) -> Self {
        Self {
            suspected: suspected.into_iter().collect(),
            unguarded: unguarded.into_iter().collect(),
            on_record: None,
        }
    }

    /// Why the app must wait for the user, if it must.
    pub fn objection(&self, digest: &str) -> Option<Trouble> {
        let has_navigated = self.suspected.contains(&navigator(digest));
        (self
            .suspected
            .contains(digest)
            .then_some(Trouble::Suspected))
        .or(has_navigated.then_some(Trouble::Navigated))
    }

    /// Each try may tell a site something, where the browser connects before it refuses.
    pub fn blame_for_navigating(&mut self, digest: &str) {
        self.suspected.insert(navigator(digest));
    }

    pub fn guards_loops(&self, digest: &str) -> bool {
        !self.unguarded.contains(digest)
    }

    /// The user runs the app again. One that has frozen the page gets its loop guard back.
    pub fn release(&mut self, digest: &str, unguarded: bool) -> Option<Effect> {
        self.suspected.shift_remove(&navigator(digest));
        let froze = self.suspected.shift_remove(digest);
        let changed = match unguarded {
            true => self.unguarded.insert(digest.into()),
            false => froze && self.unguarded.shift_remove(digest),
        };
        self.unguarded
            .drain(..self.unguarded.len().saturating_sub(UNGUARDED));
        changed.then(|| Effect::RecordUnguardedApps {
            digests: self.unguarded.iter().cloned().collect(),
        })
    }

    /// The new record, if it differs.
    pub fn record(&mut self, state: &State) -> Option<Effect> {
        let live: Vec<_> = (state.apps())
            .filter_map(|app| Some((app.frame()?, app)))
            .map(|(frame, app)| (app.found.digest(), starting_for(frame, state.now)))
            .collect();
        let starting = live.iter().any(|(_, time)| time.is_some());
        let running = live.iter().filter(|(_, time)| time.is_some() || !starting);
        // Where apps share a process, those after the first are only queued behind it.
        let overdue = live
            .iter()
            .filter(|(_, time)| *time >= Some(limits::START_MS))
            .max_by_key(|(_, time)| *time);
        let record = (
            running.map(|(digest, _)| digest.to_string()).collect(),
            (self.suspected.iter().cloned())
                .chain(overdue.map(|(digest, _)| digest.to_string()))
                .collect(),
        );
        if self.on_record.as_ref() == Some(&record) {
            return None;
        }
        let (running, suspected) = self.on_record.insert(record).clone();
        Some(Effect::RecordRunningApps { running, suspected })
    }
}

/// The apps that others wait for. Messages take turns, so that a freeze is blamed on only one.
pub fn starting_apps(state: &State) -> impl Iterator<Item = &App> {
    let time = |app: &App| starting_for(app.frame()?, state.now);
    (state.apps()).filter(move |app| time(app).is_some_and(|it| it < TURN_MS))
}

/// How an app that has navigated stands among the suspected.
fn navigator(digest: &str) -> String {
    format!("navigated {digest}")
}

/// When a frame's failure to start next changes anything.
pub fn deadline(state: &State) -> Option<Millis> {
    let starting = state
        .apps()
        .filter_map(App::frame)
        .filter(|it| it.started.is_none());
    starting
        .flat_map(|it| [it.mounted + TURN_MS, it.mounted + limits::START_MS])
        .filter(|&at| at > state.now)
        .min()
}

fn starting_for(frame: &Frame, now: Millis) -> Option<Millis> {
    frame
        .started
        .is_none()
        .then(|| now.saturating_sub(frame.mounted))
}
