//! What Ember keeps in a chat's metadata: one flat map from keys to JSON text.
//!
//! The host saves a chat late and whole, so each change also goes into a journal in the
//! browser. Opening the chat replays what the server never got.

use std::collections::BTreeMap;
use std::ops::Bound;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::protocol::{CallId, Effect, Entry, Millis, from_value};

const VERSION: u32 = 1;

#[derive(Default)]
pub(crate) struct Store {
    entries: BTreeMap<String, Entry>,
    unreadable: bool,
}

#[derive(Deserialize)]
struct Stored {
    version: u32,
    entries: BTreeMap<String, Entry>,
}

impl Store {
    pub fn load(stored: &Value) -> Self {
        match from_value(stored) {
            Ok(Stored {
                version: VERSION,
                entries,
            }) => Self {
                entries,
                unreadable: false,
            },
            _ => Self {
                entries: BTreeMap::new(),
                unreadable: !stored.is_null(),
            },
        }
    }

    /// Written by a newer Ember, or damaged. Such data is left as it is.
    pub fn is_unreadable(&self) -> bool {
        self.unreadable
    }

    pub fn replay(
        &mut self,
        journal: IndexMap<String, Entry>,
        from_server: bool,
        effects: &mut Vec<Effect>,
    ) {
        let mut arrived = Vec::new();
        for (key, entry) in journal {
            if self
                .entries
                .get(&key)
                .is_some_and(|held| held.at >= entry.at)
            {
                arrived.push(key);
            } else {
                self.entries.insert(key.clone(), entry.clone());
                effects.push(Effect::Store {
                    call: None,
                    version: VERSION,
                    key,
                    entry,
                });
            }
        }
        if from_server && !arrived.is_empty() {
            effects.push(Effect::TrimJournal { keys: arrived });
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.entries.get(key).map(|entry| entry.json.as_str())
    }

    /// The rest of each key that starts with `prefix`, and its value.
    pub fn under<'a>(&'a self, prefix: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let from = self
            .entries
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        from.map_while(move |(key, entry)| Some((key.strip_prefix(prefix)?, entry.json.as_str())))
    }

    pub fn put(&mut self, key: String, json: String, call: Option<CallId>, now: Millis) -> Effect {
        // Another device's clock may be ahead of ours.
        let at = self
            .entries
            .get(&key)
            .map_or(now, |held| now.max(held.at.saturating_add(1)));
        let entry = Entry { json, at };
        self.entries.insert(key.clone(), entry.clone());
        Effect::Store {
            call,
            version: VERSION,
            key,
            entry,
        }
    }
}
