//! Which copy runs for each address, in a file of the user's. A chat or a card has no say in it.
//!
//! Every tab writes the file whole, so each reads it again first and makes only its own changes.

use std::collections::BTreeSet;

use ember_text::{Text, text};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::kernel::{Context, Finished};
use crate::protocol::{TaskId, Translatable, Warning};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum PinQuery {
    /// Gives the file's text, if there is a file.
    ReadPins,
    /// Writes the file, and then deletes the copies with the `unused` hashes.
    WritePins { text: String, unused: Vec<String> },
    /// Keeps the host's clean-up away from the copies with these hashes.
    ProtectCopies { hashes: Vec<String> },
}

/// What has come of an address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum Pin {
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
    pins: IndexMap<String, Pin>,
}

#[derive(Default)]
pub struct Pins {
    /// The file as it was last read or written. Nothing before the first reading.
    stored: Option<IndexMap<String, Pin>>,
    unsaved: IndexMap<String, Option<Pin>>,
    work: Option<(TaskId, Work)>,
    /// Saving has failed, and is tried again with the next change.
    is_stuck: bool,
}

enum Work {
    Reading,
    Writing(IndexMap<String, Pin>),
}

impl Pins {
    /// Whether the file has been read. If not, that starts.
    pub fn load(&mut self, cx: &mut Context) -> bool {
        if self.stored.is_none() {
            self.read(cx);
        }
        self.stored.is_some()
    }

    pub fn get(&self, address: &str) -> Option<&Pin> {
        match self.unsaved.get(address) {
            Some(change) => change.as_ref(),
            None => self.stored.as_ref()?.get(address),
        }
    }

    pub fn set(&mut self, address: &str, pin: Option<Pin>) {
        if self.get(address) != pin.as_ref() {
            self.unsaved.insert(address.into(), pin);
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
        let pins = (finished.result.clone()).and_then(|text| match work {
            Work::Reading => text.as_str().map_or(Ok(IndexMap::new()), parse),
            Work::Writing(pins) => Ok(pins),
        });
        let pins = match pins {
            Ok(pins) => pins,
            Err(cause) => {
                self.stored.get_or_insert_default();
                self.is_stuck = true;
                return cx.warn(Warning::OutsideCodeNotKept {
                    cause: cause.into(),
                });
            }
        };
        (self.unsaved).retain(|address, change| pins.get(address) != change.as_ref());
        let hashes = Vec::from_iter(hashes(&pins));
        cx.query(PinQuery::ProtectCopies { hashes });
        if is_reading && !self.unsaved.is_empty() {
            self.write(&pins, cx);
        }
        self.stored = Some(pins);
    }

    fn read(&mut self, cx: &mut Context) {
        if self.work.is_none() {
            self.work = Some((cx.query(PinQuery::ReadPins), Work::Reading));
        }
    }

    fn write(&mut self, before: &IndexMap<String, Pin>, cx: &mut Context) {
        let mut pins = before.clone();
        for (address, change) in self.unsaved.clone() {
            match change {
                Some(pin) => pins.insert(address, pin),
                None => pins.shift_remove(&address),
            };
        }
        let unused = Vec::from_iter(&hashes(before) - &hashes(&pins));
        let file = File {
            version: VERSION,
            pins,
        };
        let text = serde_json::json!(file).to_string();
        let task = cx.query(PinQuery::WritePins { text, unused });
        self.work = Some((task, Work::Writing(file.pins)));
    }
}

fn parse(text: &str) -> Result<IndexMap<String, Pin>, Text> {
    // A hash becomes part of a file's name.
    let is_hash = |it: &String| it.len() == 64 && it.bytes().all(|it| it.is_ascii_hexdigit());
    serde_json::from_str::<File>(text.trim_start_matches('\u{feff}'))
        .ok()
        .filter(|file| file.version == VERSION && hashes(&file.pins).iter().all(is_hash))
        .map(|file| file.pins)
        .ok_or(text!(
            "its list is from a newer Ember, or damaged, and is left untouched"
        ))
}

fn hashes(pins: &IndexMap<String, Pin>) -> BTreeSet<String> {
    let of = |pin: &Pin| match pin.clone() {
        Pin::Kept { hash, earlier } => [Some(hash), earlier],
        _ => [None, None],
    };
    pins.values().flat_map(of).flatten().collect()
}
