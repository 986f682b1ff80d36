//! The state that apps kept under Ember 4.
//!
//! Its keys are `<owner>:<digest>`, where the owner is an id or `<message>:<block>`. The digest
//! of an app without a manifest depends on inference, and ours differs. So the owner finds the
//! candidates, and among them a matching digest wins, and then the newest.
//!
//! An app's first call copies what was found into the store, and it is the app's own from then on.

use ember_format::{Artifact, Manifest};
use indexmap::IndexMap;

use super::raw_object::Object;

/// The owner that a canonical fence without an id got, whichever app it was.
const NULL: &str = "null";

#[derive(Default)]
pub(crate) struct Ember4State {
    records: Vec<Record>,
    pub is_newer: bool,
}

pub(crate) struct Record {
    owner: String,
    digest: String,
    message: Option<u64>,
    updated: Option<u64>,
    pub values: IndexMap<String, String>,
}

/// An app that looks for its state.
pub(crate) struct Heir<'a> {
    pub artifact: &'a Artifact,
    pub message: usize,
    pub ordinal: usize,
    /// The messages that hold the very same block.
    pub twins: Vec<usize>,
}

impl Record {
    /// The key in the store that says that an app has taken this.
    pub fn claim(&self) -> String {
        format!("ember4/{}:{}", self.owner, self.digest)
    }
}

impl Ember4State {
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

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// `is_claimed` says whether the store has that key.
    pub fn find(&self, heir: &Heir, is_claimed: impl Fn(&str) -> bool) -> Option<&Record> {
        let (manifest, digest) = (heir.artifact.manifest(), heir.artifact.digest());
        let id = manifest.id.as_deref().filter(|id| *id != NULL);
        let place = format!("{}:{}", heir.message, heir.ordinal);
        let named_null = Manifest {
            id: Some(NULL.into()),
            ..manifest.clone()
        };
        let as_null = Artifact::new(named_null, heir.artifact.source())
            .ok()?
            .digest();
        let rank = |record: &Record| {
            let same = record.digest == digest || id.is_none() && record.digest == as_null;
            let here = record.message == Some(heir.message as u64);
            // A place can be another app's by now, after a swipe or a deletion.
            let free = !is_claimed(&record.claim());
            // A deletion has moved this app up, unless its twin is where the record says.
            let shifted = record.owner.contains(':')
                && record.message > Some(heir.message as u64)
                && !heir
                    .twins
                    .iter()
                    .any(|&at| record.message == Some(at as u64));
            let fits = match id {
                Some(id) => record.owner == id,
                None if record.owner == NULL => same || here && free && !heir.artifact.inferred(),
                // Ember 4 knew fewer kinds of block, and so may have counted differently.
                None => free && (record.owner == place || same && (here || shifted)),
            };
            fits.then_some((same, id.is_none() && here, record.updated))
        };
        let ranked = self.records.iter().filter_map(|it| Some((rank(it)?, it)));
        ranked.max_by_key(|&(rank, _)| rank).map(|(_, it)| it)
    }
}
