//! What a tracker is to the story. Its set-up belongs to the chat and not to a step, so that it
//! holds wherever the player goes. Each table follows it when that becomes the present.

use std::rc::Rc;

use ember_variables::mvu::tracker;
use serde_json::Value;

use super::lines::Story;
use super::step::{Author, Change, Run};
use crate::tracker::TrackerSetup;

impl Story {
    /// A stopped one too.
    pub fn tracker(&self) -> Option<&Rc<TrackerSetup>> {
        self.tracker.as_ref()
    }

    pub fn is_tracked(&self) -> bool {
        self.tracker().is_some_and(|it| !it.is_stopped)
    }

    /// Its entry in the store is the caller's to write.
    pub fn track(&mut self, setup: TrackerSetup) {
        (self.tracker, self.news.has_any) = (Some(Rc::new(setup)), true);
    }

    /// Those of the last message, whichever model wrote them.
    pub fn last_commands(&self) -> Vec<String> {
        let step = self.step_at(self.mirror.length().saturating_sub(1));
        step.iter()
            .flat_map(|it| &it.runs)
            .flat_map(Run::resolved)
            .collect()
    }

    /// The change that gives the table the tracker's fields, unless it has them. The locks that hold
    /// after the step with this stamp go along to the new names.
    pub(super) fn change_of_fields(&self, stamp: &str, table: &Value) -> Option<Change> {
        let new = self.tracker()?.live_fields();
        let patch = tracker::change_to(new, table)?;
        let old = tracker::fields_of(table);
        let moved = |lock: Vec<String>| {
            let renamed = tracker::renamed(&lock, [&old, new])?;
            Some(((lock, false), (renamed, true)))
        };
        let (unlocked, locked): (Vec<_>, Vec<_>) =
            self.locks_at(stamp).into_iter().filter_map(moved).unzip();
        Some(Change {
            by: Author::Tracker,
            patch,
            locks: [unlocked, locked].concat(),
            ..Change::default()
        })
    }
}
