//! Which copy runs for each address, in a file of the user's. A chat or a card has no say in it.
//!
//! Every tab writes the file whole, so each reads it again first and makes only its own changes.
//! A reading that fails says nothing about what the user has agreed to, so apps wait for the next.

use std::collections::BTreeSet;

use ember_text::{Text, text};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::kernel::{Context, Finished};
use crate::protocol::{Millis, TaskId, Translatable, Warning};
use crate::store::retry::Retry;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ListQuery {
    /// Gives the file's text, if there is a file.
    ReadCodeList,
    /// Writes the file, and then deletes the copies with the `unused` hashes.
    WriteCodeList { text: String, unused: Vec<String> },
    /// Keeps the host's clean-up away from the copies with these hashes.
    ProtectCopies { hashes: Vec<String> },
}

/// What has come of an address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum Entry {
    Kept {
        hash: String,
        /// The copy that the last update replaced.
        earlier: Option<String>,
    },
    /// The user agreed, but the download failed.
    Failed {
        reason: Translatable,
    },
    Declined,
}

#[derive(Serialize, Deserialize)]
struct File {
    version: u32,
    #[serde(rename = "pins")]
    list: IndexMap<String, Entry>,
}

#[derive(Default)]
pub struct CodeList {
    /// The file as it was last read or written. Nothing before the first reading.
    stored: Option<IndexMap<String, Entry>>,
    unsaved: IndexMap<String, Option<Entry>>,
    work: Option<(TaskId, Work)>,
    /// The file is damaged or from a newer Ember. It is looked at again with the next change.
    is_stuck: bool,
    retry: Retry,
    is_retry_due: bool,
}

enum Work {
    Reading,
    Writing(IndexMap<String, Entry>),
}

impl CodeList {
    /// Whether the file has been read. If not, that starts.
    pub fn load(&mut self, cx: &mut Context) -> bool {
        if self.stored.is_none() {
            self.read(cx);
        }
        self.stored.is_some()
    }

    pub fn get(&self, address: &str) -> Option<&Entry> {
        match self.unsaved.get(address) {
            Some(change) => change.as_ref(),
            None => self.stored.as_ref()?.get(address),
        }
    }

    pub fn set(&mut self, address: &str, entry: Option<Entry>) {
        if self.get(address) != entry.as_ref() {
            self.unsaved.insert(address.into(), entry);
            self.is_stuck = false;
        }
    }

    pub fn save(&mut self, cx: &mut Context) {
        if !self.unsaved.is_empty() && !self.is_stuck {
            self.read(cx);
        }
    }

    pub fn finished(&mut self, finished: &Finished, cx: &mut Context) {
        let Some((_, work)) = self.work.take_if(|(task, _)| *task == finished.task) else {
            return;
        };
        let is_reading = matches!(work, Work::Reading);
        let text = match &finished.result {
            Ok(text) => text,
            Err(cause) => return self.fail(cause.clone(), cx),
        };
        // Until what has just been read is written, the next failure counts with the last.
        if !is_reading || self.unsaved.is_empty() {
            self.retry.succeed();
        }
        let list = match work {
            Work::Reading => text.as_str().map_or(Ok(IndexMap::new()), parse),
            Work::Writing(list) => Ok(list),
        };
        let list = match list {
            Ok(list) => list,
            Err(cause) => {
                self.stored.get_or_insert_default();
                self.is_stuck = true;
                return cx.warn(Warning::OutsideCodeNotKept {
                    cause: cause.into(),
                });
            }
        };
        // A copy that another tab has kept since is not replaced by this tab's first download.
        let is_kept = |list: &IndexMap<String, Entry>, address: &str| {
            matches!(list.get(address), Some(Entry::Kept { .. }))
        };
        let is_news = |address: &str| {
            is_reading
                && is_kept(&list, address)
                && !self.stored.as_ref().is_some_and(|it| is_kept(it, address))
        };
        (self.unsaved)
            .retain(|address, change| list.get(address) != change.as_ref() && !is_news(address));
        let hashes = Vec::from_iter(hashes(&list));
        cx.query(ListQuery::ProtectCopies { hashes });
        if is_reading && !self.unsaved.is_empty() {
            self.write(&list, cx);
        }
        self.stored = Some(list);
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.is_retry_due.then(|| self.retry.not_before())
    }

    /// Reads the file again if the last try failed, and its wait is over.
    pub fn retry(&mut self, cx: &mut Context) {
        if self.is_retry_due {
            self.read(cx);
        }
    }

    fn fail(&mut self, cause: Text, cx: &mut Context) {
        self.is_retry_due = true;
        if self.retry.fail(cx.now()) {
            let cause = cause.into();
            cx.warn(match self.stored {
                Some(_) => Warning::OutsideCodeNotKept { cause },
                None => Warning::OutsideCodeUnread { cause },
            });
        }
    }

    fn read(&mut self, cx: &mut Context) {
        if self.work.is_none() && self.retry.not_before() <= cx.now() {
            self.is_retry_due = false;
            self.work = Some((cx.query(ListQuery::ReadCodeList), Work::Reading));
        }
    }

    fn write(&mut self, before: &IndexMap<String, Entry>, cx: &mut Context) {
        let mut list = before.clone();
        for (address, change) in self.unsaved.clone() {
            match change {
                Some(entry) => list.insert(address, entry),
                None => list.shift_remove(&address),
            };
        }
        let unused = Vec::from_iter(&hashes(before) - &hashes(&list));
        let file = File {
            version: VERSION,
            list,
        };
        let text = serde_json::json!(file).to_string();
        let task = cx.query(ListQuery::WriteCodeList { text, unused });
        self.work = Some((task, Work::Writing(file.list)));
    }
}

fn parse(text: &str) -> Result<IndexMap<String, Entry>, Text> {
    // A hash becomes part of a file's name.
    let is_hash = |it: &String| it.len() == 64 && it.bytes().all(|it| it.is_ascii_hexdigit());
    serde_json::from_str::<File>(text.trim_start_matches('\u{feff}'))
        .ok()
        .filter(|file| file.version == VERSION && hashes(&file.list).iter().all(is_hash))
        .map(|file| file.list)
        .ok_or(text!(
            "its list is from a newer Ember, or damaged, and is left untouched"
        ))
}

fn hashes(list: &IndexMap<String, Entry>) -> BTreeSet<String> {
    let of = |entry: &Entry| match entry.clone() {
        Entry::Kept { hash, earlier } => [Some(hash), earlier],
        _ => [None, None],
    };
    list.values().flat_map(of).flatten().collect()
}
