//! Has a reply's commands count once if a script runs them itself and takes them out of the text.
//!
//! Such a script means to keep them from MVU, but here they have run before it hears of the reply.
//! Either sign alone is ordinary, so it takes both, in any order.

use ember_variables::Patch;
use serde_json::{Value, json};

use super::fold;
use super::lines::{Repeats, Story};
use super::step::{Author, Change, Part, Step};
use crate::protocol::Millis;

/// The script's write is among this many of a step's first changes.
const EARLY: usize = 8;

impl Story {
    /// An app is about to leave this message without commands.
    pub fn note_stripped(&mut self, index: usize, now: Millis) {
        let stamp = self.mirror.messages().get(index).and_then(|it| it.stamp());
        if let Some(stamp) = stamp.filter(|it| !self.is_past(it)) {
            self.repeats.stripped = Some(stamp.into());
            self.take_back_repeat(now);
        }
    }

    /// `before` is what the step starts from.
    pub(super) fn look_for_repeat(
        &mut self,
        stamp: &str,
        step: &Step,
        before: &Value,
        now: Millis,
    ) {
        let changes = || self.record.changes(stamp);
        let is_early = changes().nth(EARLY).is_none() && !self.is_past(stamp);
        let last = changes().rfind(|it| it.1.by == Author::App && !it.1.is_paired);
        let Some((id, change)) = last.filter(|_| is_early) else {
            return;
        };
        if change.takes_back.is_some() {
            return;
        }
        let (mut table, mut last_run) = (before.clone(), None);
        for part in self.record.parts(stamp, step) {
            match part {
                Part::Change(it) if std::ptr::eq(it, change) => break,
                Part::Run(_, run) => last_run = Some(run),
                Part::Change(_) => {}
            }
            fold::apply(part, &mut table);
        }
        let Some(run) = last_run else { return };
        let again = fold::unchecked(run, table.clone());
        let mut written = table.clone();
        change.patch.apply(&mut written);
        let [table, again, written] = [table, again, written].map(values_of);
        let mut mended = written.clone();
        if table != again && undo(&table, &again, &mut mended) {
            let mending = Change {
                patch: Patch::relative(&written, &mended),
                takes_back: Some(id.clone()),
                ..change.clone()
            };
            self.repeats.found = Some((stamp.into(), mending));
            self.take_back_repeat(now);
        }
    }

    fn take_back_repeat(&mut self, now: Millis) {
        let Repeats { stripped, found } = &mut self.repeats;
        if let Some((stamp, mending)) = found.take_if(|it| stripped.as_ref() == Some(&it.0)) {
            *stripped = None;
            self.keep_change(&stamp, mending, now);
        }
    }
}

fn values_of(mut table: Value) -> Value {
    json!({ "stat_data": table["stat_data"].take() })
}

/// Puts back what differs between `once` and `twice`. Says whether `written` had all of it from `twice`.
fn undo(once: &Value, twice: &Value, written: &mut Value) -> bool {
    match (once, twice) {
        _ if once == twice => true,
        _ if written == twice => {
            written.clone_from(once);
            true
        }
        (Value::Object(once), Value::Object(twice)) => {
            once.iter()
                .all(|(key, once)| match (twice.get(key), written.get_mut(key)) {
                    (Some(twice), Some(written)) => undo(once, twice, written),
                    (twice, _) => twice == Some(once),
                })
        }
        _ => false,
    }
}
