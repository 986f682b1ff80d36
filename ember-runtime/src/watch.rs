//! Keeps an app that froze the page from freezing it again.
//!
//! A frozen page cannot write anything down, so the suspects are on record beforehand. A page
//! that closes in good order takes the record back.

use indexmap::IndexSet;

use crate::Engine;
use crate::protocol::{Effect, Millis};
use crate::session::Frame;

/// How long the next app waits for one that is starting.
const TURN_MS: Millis = 400;
/// An app that has not started after this long hangs, even if the page does not.
const OVERDUE_MS: Millis = 5_000;

pub(crate) struct Watch {
    held: IndexSet<String>,
    on_record: Option<(Vec<String>, Vec<String>)>,
}

impl Watch {
    pub fn new(suspects: Vec<String>) -> Self {
        Self {
            held: suspects.into_iter().collect(),
            on_record: None,
        }
    }

    pub fn holds(&self, digest: &str) -> bool {
        self.held.contains(digest)
    }

    pub fn release(&mut self, digest: &str) {
        self.held.shift_remove(digest);
    }
}

impl Frame {
    /// When this frame's failure to start next changes anything.
    pub fn start_deadline(&self, now: Millis) -> Option<Millis> {
        let since = self.starting_since?;
        [since + TURN_MS, since + OVERDUE_MS]
            .into_iter()
            .find(|&at| at > now)
    }

    fn has_been_starting_for(&self, now: Millis) -> Option<Millis> {
        self.starting_since.map(|since| now.saturating_sub(since))
    }
}

impl Engine {
    pub(crate) fn is_starting_an_app(&self) -> bool {
        let frames = self
            .sessions
            .values()
            .filter_map(|session| session.frame.as_ref());
        frames
            .filter_map(|frame| frame.has_been_starting_for(self.now))
            .any(|time| time < TURN_MS)
    }

    pub(crate) fn settle_watch(&mut self) {
        let live: Vec<_> = (self.sessions.values())
            .filter_map(|session| {
                let starting = session.frame.as_ref()?.has_been_starting_for(self.now);
                Some((&session.subject().digest, starting))
            })
            .collect();
        let starting = live.iter().any(|(_, time)| time.is_some());
        let suspects = live.iter().filter(|(_, time)| time.is_some() || !starting);
        // Where apps share a process, those after the first are only queued behind it.
        let overdue = live
            .iter()
            .filter(|(_, time)| *time >= Some(OVERDUE_MS))
            .max_by_key(|(_, time)| *time);
        let record = (
            suspects.map(|(digest, _)| digest.to_string()).collect(),
            self.watch
                .held
                .iter()
                .chain(overdue.map(|(digest, _)| *digest))
                .cloned()
                .collect(),
        );
        if self.watch.on_record.as_ref() != Some(&record) {
            let (suspects, held) = self.watch.on_record.insert(record).clone();
            self.effects.push(Effect::Watch { suspects, held });
        }
    }
}
