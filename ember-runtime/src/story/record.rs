//! The steps of a chat, as entries of its store.
//!
//! | Key | Value |
//! | --- | --- |
//! | `record/<stamp>` | A [`Step`] |
//! | `record/<stamp>/<id>` | One of its [`Change`]s. Ids sort in the order of time. |
//! | `step/<owner>/<stamp>/<number>` | Its change to an app's story state |

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::json;

use super::seal::fingerprint;
use super::step::{Change, Part, Step, parts};
use crate::chat::store::{Store, StoreChange};
use crate::protocol::Millis;

const PREFIX: &str = "record/";
/// Starts the key of what one app has done to its story state in one step.
pub const STATE_PREFIX: &str = "step/";

#[derive(Default)]
pub struct Record {
    steps: HashMap<String, Step>,
    changes: HashMap<String, BTreeMap<String, Change>>,
    /// The steps that have an [`Edit`](super::step::Edit) waiting.
    edited: BTreeSet<String>,
    /// Some change has locked a value or has taken one back, if only one that is gone.
    has_remarks: bool,
}

impl Record {
    /// The chat file is a stranger's text, so an entry that cannot be read counts as absent.
    pub fn load(store: &Store) -> Self {
        let mut record = Self::default();
        for (key, json) in store.under(PREFIX) {
            match key.split_once('/') {
                Some((stamp, id)) => record.put_change(stamp, id, serde_json::from_str(json).ok()),
                None => record.put_step(key, serde_json::from_str(json).unwrap_or_default()),
            }
        }
        record
    }

    /// The stamp and the id of the change that a key of the store holds.
    pub fn change_in(key: &str) -> Option<(&str, &str)> {
        key.strip_prefix(PREFIX)?.split_once('/')
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.changes.is_empty()
    }

    pub fn size(&self) -> usize {
        self.steps.len()
    }

    pub fn step(&self, stamp: &str) -> Option<&Step> {
        self.steps.get(stamp)
    }

    pub fn changes(&self, stamp: &str) -> impl DoubleEndedIterator<Item = (&String, &Change)> {
        self.changes.get(stamp).into_iter().flatten()
    }

    pub fn has_remarks(&self) -> bool {
        self.has_remarks
    }

    pub fn edited(&self) -> impl Iterator<Item = &String> {
        self.edited.iter()
    }

    pub fn parts<'a>(&'a self, stamp: &str, step: &'a Step) -> Vec<Part<'a>> {
        parts(step, self.changes.get(stamp).into_iter().flatten())
    }

    /// Differs if the step would give other variables from the same ones.
    pub fn fingerprint(&self, stamp: &str, step: &Step) -> u64 {
        let part = |it| match it {
            Part::Run(_, run) if run.locked.is_empty() => {
                json!([run.commands, run.dice, run.heard])
            }
            Part::Run(_, run) => json!([run.commands, run.dice, run.heard, run.locked]),
            Part::Change(change) => json!(change.patch),
        };
        let own = fingerprint(&self.parts(stamp, step).into_iter().map(part).collect());
        own ^ step.checkpoint.as_ref().map_or(0, fingerprint)
    }

    /// An id after those of the step's other changes, whatever another device's clock said.
    pub fn new_id(&self, stamp: &str, now: Millis) -> String {
        let last = self.changes(stamp).next_back();
        let last = last.and_then(|it| Millis::from_str_radix(it.0, 16).ok());
        id_at(now.max(last.unwrap_or(0).saturating_add(1)))
    }

    /// Gives what to tell the store.
    pub fn set_step(&mut self, stamp: &str, step: Step) -> StoreChange {
        let json = (step != Step::default()).then(|| json!(step).to_string());
        self.put_step(stamp, step);
        (format!("{PREFIX}{stamp}"), json)
    }

    /// Gives what to tell the store.
    pub fn set_change(&mut self, stamp: &str, id: &str, change: Option<Change>) -> StoreChange {
        let json = change.as_ref().map(|it| json!(it).to_string());
        self.put_change(stamp, id, change);
        (format!("{PREFIX}{stamp}/{id}"), json)
    }

    fn put_step(&mut self, stamp: &str, step: Step) {
        match step.edit {
            Some(_) => self.edited.insert(stamp.into()),
            None => self.edited.remove(stamp),
        };
        match step == Step::default() {
            true => self.steps.remove(stamp),
            false => self.steps.insert(stamp.into(), step),
        };
    }

    fn put_change(&mut self, stamp: &str, id: &str, change: Option<Change>) {
        self.has_remarks |= change.as_ref().is_some_and(Change::has_remark);
        let changes = self.changes.entry(stamp.into()).or_default();
        match change {
            Some(change) => changes.insert(id.into(), change),
            None => changes.remove(id),
        };
    }
}

/// The id of a change that is made at this time.
pub fn id_at(time: Millis) -> String {
    format!("{time:011x}")
}
