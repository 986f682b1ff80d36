//! The state that apps kept under Ember 4.
//!
//! Its keys are `<owner>:<digest>`, where the owner is an id or `<message>:<block>`. The digest
//! of an app without a manifest depends on inference, and ours differs. So the owner finds the
//! candidates, and among them a matching digest wins, and then the newest.
//!
//! An app's first call copies what was found into the store, and it is the app's own from then on.

use ember_format::{Artifact, Manifest};
use indexmap::IndexMap;

use super::Object;
use crate::Engine;
use crate::chat::Chat;
use crate::session::{Session, SessionId};
use crate::state::{Scope, prefix};

/// The owner that a canonical fence without an id got, whichever app it was.
const NULL: &str = "null";

#[derive(Default)]
pub(crate) struct EarlierState {
    records: Vec<Record>,
    /// The message and the token of each app in the page.
    places: Vec<(u64, String)>,
    pub is_newer: bool,
}

struct Record {
    owner: String,
    digest: String,
    message: Option<u64>,
    updated: Option<u64>,
    values: IndexMap<String, String>,
}

impl Record {
    /// The key in the store that says that an app has taken this.
    fn claim(&self) -> String {
        format!("ember4/{}:{}", self.owner, self.digest)
    }
}

impl EarlierState {
    pub fn load(json: &str) -> Self {
        let stored = Object::parse(json);
        let mut earlier = Self {
            is_newer: stored.is_newer(),
            ..Self::default()
        };
        let artifacts = stored.object("artifacts");
        for key in artifacts.0.keys().filter(|_| !earlier.is_newer) {
            let record = artifacts.object(key);
            // The first test versions left the digest out.
            let (owner, digest) = key.split_once(":sha256:").unwrap_or((key, ""));
            let mut values = IndexMap::new();
            for (key, value) in record.object("state").0 {
                values.insert(key, value.get().into());
            }
            earlier.records.push(Record {
                owner: owner.into(),
                digest: format!("sha256:{digest}"),
                message: record.number("messageId"),
                updated: record.number("updatedAt"),
                values,
            });
        }
        earlier
    }
}

impl Chat {
    /// What an app that has no state of its own would take over.
    pub fn earlier_values(&self, session: &Session) -> IndexMap<&str, &str> {
        let values = self
            .earlier_record(session)
            .into_iter()
            .flat_map(|it| &it.values);
        values
            .map(|(key, json)| (key.as_str(), json.as_str()))
            .collect()
    }

    fn earlier_record(&self, session: &Session) -> Option<&Record> {
        let records = &self.earlier.records;
        records.first()?;
        let parsed = session.found.parsed().ok()?;
        let id = session.found.id().filter(|id| *id != NULL);
        let place = format!("{}:{}", session.index, session.key.ordinal);
        let named_null = Manifest {
            id: Some(NULL.into()),
            ..parsed.artifact.manifest().clone()
        };
        let as_null = Artifact::new(named_null, parsed.artifact.source())
            .ok()?
            .digest();
        let rank = |record: &Record| {
            let same = record.digest == parsed.digest || id.is_none() && record.digest == as_null;
            let here = record.message == Some(session.index as u64);
            // A place can be another app's by now, after a swipe or a deletion.
            let free = self.store.get(&record.claim()).is_none();
            // A deletion has moved this app up, unless its twin is where the record says.
            let shifted = || {
                let is_twin = |(at, token): &(u64, String)| {
                    record.message == Some(*at) && *token == session.key.token
                };
                record.owner.contains(':')
                    && record.message > Some(session.index as u64)
                    && !self.earlier.places.iter().any(is_twin)
            };
            let fits = match id {
                Some(id) => record.owner == id,
                None if record.owner == NULL => same || here && free && !parsed.artifact.inferred(),
                // Ember 4 knew fewer kinds of block, and so may have counted differently.
                None => free && (record.owner == place || same && (here || shifted())),
            };
            fits.then_some((same, id.is_none() && here, record.updated))
        };
        let ranked = records.iter().filter_map(|it| Some((rank(it)?, it)));
        ranked.max_by_key(|&(rank, _)| rank).map(|(_, it)| it)
    }
}

impl Engine {
    pub(crate) fn note_places_for_earlier_state(&mut self) {
        if let Some(chat) = self
            .chat
            .as_mut()
            .filter(|it| !it.earlier.records.is_empty())
        {
            let place = |it: &Session| (it.index as u64, it.key.token.clone());
            chat.earlier.places = self.sessions.values().map(place).collect();
        }
    }

    pub(crate) fn adopt_earlier_state(&mut self, id: SessionId) {
        let Some((chat, session)) = self.chat.as_mut().zip(self.sessions.get(&id)) else {
            return;
        };
        let prefix = prefix(session, Scope::Chat);
        if chat.store.is_unreadable() || chat.store.under(&prefix).next().is_some() {
            return;
        }
        let Some(record) = chat.earlier_record(session) else {
            return;
        };
        let (values, claim) = (record.values.clone(), record.claim());
        let entries = values
            .into_iter()
            .map(|(key, json)| (format!("{prefix}{key}"), json));
        for (key, json) in entries.chain([(claim, "true".into())]) {
            self.effects.push(chat.store.put(key, json, None, self.now));
        }
    }
}
