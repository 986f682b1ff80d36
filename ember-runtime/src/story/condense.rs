//! Keeps a step small when an app changes the variables all the time, as a clock or an autosave does.

use ember_variables::Patch;
use serde_json::Value;

use super::fold;
use super::lines::Story;
use super::record::id_at;
use super::step::{Author, Change, Step};
use crate::protocol::Millis;

/// This many changes in a row by one author become one.
const MANY: usize = 64;
/// A younger one may still be on its way into the journal, and would then come back.
const SETTLED_MS: Millis = 5_000;

impl Story {
    /// `before` is what the step starts from.
    pub(super) fn condense(&mut self, stamp: &str, step: &Step, before: &Value, now: Millis) {
        let (young, since) = (
            id_at(now.saturating_sub(SETTLED_MS)),
            step.runs.last().map(|it| &it.since),
        );
        let changes = self
            .record
            .changes(stamp)
            .filter(|it| !it.1.is_first && Some(it.0) > since);
        let (changes, later): (Vec<_>, Vec<_>) = changes.partition(|it| *it.0 < young);
        let Some(&(_, last)) = changes.last() else {
            return;
        };
        let is_alike = |it: &&(&String, &Change)| {
            (it.1.by, &it.1.app, it.1.is_paired) == (last.by, &last.app, last.is_paired)
        };
        let row = &changes[changes.len() - changes.iter().rev().take_while(is_alike).count()..];
        if row.len() < MANY || last.by == Author::Player || row.iter().any(|it| it.1.has_remark()) {
            return;
        }
        let (parts, mut old) = (self.record.parts(stamp, step), before.clone());
        let earlier = &parts[..parts.len() - later.len() - row.len()];
        earlier.iter().for_each(|it| fold::apply(*it, &mut old));
        let mut new = old.clone();
        row.iter().for_each(|it| it.1.patch.apply(&mut new));
        let mut whole = Some(Change {
            patch: Patch::relative(&old, &new),
            ..last.clone()
        });
        for id in Vec::from_iter(row.iter().map(|it| it.0.clone())) {
            let entry = self.set_change(stamp, &id, whole.take());
            self.keep([entry]);
        }
    }
}
