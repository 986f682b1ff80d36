//! The IndexedDB databases that the apps of one chat share.
//!
//! A frame runs transactions on a copy of its own. Before each it gets what others have changed,
//! and one that writes holds the database until it ends, so two apps never hand out one key.
//! Each record is an entry of the chat's store, under `indexeddb/<name as JSON>/<key>`.

use std::collections::{BTreeSet, HashMap, VecDeque};

use ember_policy::Permit;
use ember_text::{Text, text};
use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::{TS, TypeVisitor};

use crate::chat::Chat;
use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed,
};
use crate::limits;
use crate::protocol::{CallId, FrameId, TaskId};
use crate::refusal::Refusal;

const PREFIX: &str = "indexeddb/";
/// What an entry adds to the chat's file, besides its key and its value.
const ENTRY_BYTES: usize = 32;
/// Changes that are remembered. A frame that is further behind gets the whole database.
const HISTORY: usize = 10_000;

const LIST: Descriptor = saving("databaseList", "{}");
const BEGIN: Descriptor = saving("databaseBegin", r#"{"name":"a","seen":null,"write":true}"#);
const WRITE: Descriptor = saving("databaseWrite", r#"{"name":"a","part":"[]","seen":0}"#);
const END: Descriptor = saving("databaseEnd", r#"{"name":"a"}"#);

const fn saving(kind: &'static str, example: &'static str) -> Descriptor {
    Descriptor {
        saves: true,
        ..Descriptor::free(kind, example)
    }
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind")]
pub enum DatabaseRequest {
    /// Gives each database's name with its entry under the empty key, which is its schema.
    #[serde(rename = "databaseList")]
    List {},
    /// Gives the [`DatabaseUpdate`] for a copy at revision `seen`. To `write` it waits its turn.
    #[serde(rename = "databaseBegin")]
    Begin {
        name: String,
        seen: Option<u32>,
        write: bool,
    },
    /// A part of the JSON list of one transaction's changes. The last part comes with the revision
    /// that they were made to, and gives the new one once the journal has them.
    #[serde(rename = "databaseWrite")]
    Write {
        name: String,
        part: String,
        seen: Option<u32>,
    },
    /// Lets the next writer begin.
    #[serde(rename = "databaseEnd")]
    End { name: String },
}

/// What brings a frame's copy of a database up to date.
#[derive(Serialize, TS)]
struct DatabaseUpdate {
    revision: u32,
    /// The entries are all that there is.
    whole: bool,
    /// A key without a value has been removed.
    entries: Vec<(String, Option<String>)>,
}

/// A chat's key, and the start of the keys of a database in its store.
type Place = (String, String);

#[derive(Default)]
pub struct IndexedDb {
    databases: HashMap<Place, Database>,
    /// The parts so far of each frame's write.
    parts: HashMap<FrameId, String>,
    /// The writes that the journal does not have yet, with their keys.
    writes: HashMap<TaskId, (Place, Vec<String>)>,
    /// A chat's key and the size of its databases, once a write has needed that.
    used: Option<(String, usize)>,
}

#[derive(Default)]
struct Database {
    revision: u32,
    /// The keys that changed after `forgotten`, each with its revision.
    history: Vec<(u32, String)>,
    forgotten: u32,
    writer: Option<FrameId>,
    waiting: VecDeque<(FrameId, CallId, Option<u32>)>,
}

impl Capability for IndexedDb {
    type Request = DatabaseRequest;
    type Action = DatabaseRequest;
    const CALLS: &[Descriptor] = &[LIST, BEGIN, WRITE, END];

    fn declare(types: &mut Declarations) {
        types.request::<DatabaseRequest>();
        types.visit::<DatabaseUpdate>();
    }

    fn parse(
        &self,
        _: Call,
        request: DatabaseRequest,
        _: &Context,
    ) -> Result<Parsed<DatabaseRequest>, Refusal> {
        let descriptor = match request {
            DatabaseRequest::List {} => &LIST,
            DatabaseRequest::Begin { .. } => &BEGIN,
            DatabaseRequest::Write { .. } => &WRITE,
            DatabaseRequest::End { .. } => &END,
        };
        Ok(descriptor.plan(request, Text::default()).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        request: DatabaseRequest,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(permit.app())?;
        let frame = app.frame().ok_or(Refusal::CLOSED)?.id;
        let place = |name: &str| (chat.key.clone(), format!("{PREFIX}{}/", json!(name)));
        match request {
            DatabaseRequest::List {} => cx.resolve(call, schemas(chat)),
            // It would never say that it has ended.
            DatabaseRequest::Begin { .. } if app.is_closing() => return Err(Refusal::CLOSED),
            DatabaseRequest::Begin { name, seen, write } => {
                let place = place(&name);
                let database = self.database(&place)?;
                if write && database.writer != Some(frame) {
                    database.waiting.push_back((frame, call, seen));
                } else {
                    cx.resolve(call, database.update(seen, chat, &place.1));
                }
            }
            DatabaseRequest::Write { name, part, seen } => {
                let text = self.parts.remove(&frame).unwrap_or_default() + &part;
                // Values are JSON inside JSON, and what is removed is listed too.
                if text.len() > 4 * limits::INDEXED_DB {
                    return Err(full());
                }
                match seen {
                    Some(seen) => self.write(call, &permit, place(&name), seen, &text, cx)?,
                    None => {
                        self.parts.insert(frame, text);
                        cx.resolve(call, ());
                    }
                }
            }
            DatabaseRequest::End { name } => {
                self.database(&place(&name))?
                    .writer
                    .take_if(|it| *it == frame);
                cx.resolve(call, ());
            }
        }
        Ok(())
    }

    fn finished(&mut self, mut finished: Finished, cx: &mut Context) {
        if let Some((place, keys)) = self.writes.remove(&finished.task)
            && let Some(database) = self.databases.get_mut(&place)
        {
            match &mut finished.result {
                Ok(value) => *value = json!(database.revision),
                // The store has taken the write back, and a reader may have seen it.
                Err(_) => {
                    database.record(&keys);
                    self.used = None;
                }
            }
        }
        finished.end_call(cx);
    }

    fn observe(&mut self, happening: &Happening, _: &mut Context) {
        match *happening {
            Happening::FrameClosed(frame) => {
                self.parts.remove(&frame);
                for database in self.databases.values_mut() {
                    database.writer.take_if(|it| *it == frame);
                    database.waiting.retain(|it| it.0 != frame);
                }
            }
            // Revisions stay, for the last writes of frames that are closing.
            Happening::ChatOpened => {
                self.used = None;
                self.parts.clear();
                self.databases.values_mut().for_each(Database::forget);
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        for ((_, prefix), database) in &mut self.databases {
            if database.writer.is_none()
                && let Some(chat) = cx.open_chat()
                && let Some((frame, call, seen)) = database.waiting.pop_front()
            {
                database.writer = Some(frame);
                cx.resolve(call, database.update(seen, chat, prefix));
            }
        }
    }
}

impl IndexedDb {
    fn database(&mut self, place: &Place) -> Result<&mut Database, Refusal> {
        let in_chat = || self.databases.keys().filter(|it| it.0 == place.0).count();
        if !self.databases.contains_key(place) && in_chat() >= limits::DATABASES {
            return Err(Refusal::OverLimit(text!(
                "the apps of one chat may open at most {} IndexedDB databases",
                limits::DATABASES
            )));
        }
        Ok(self.databases.entry(place.clone()).or_default())
    }

    /// Writes all of a transaction's changes or none.
    fn write(
        &mut self,
        call: CallId,
        permit: &Permit,
        place: Place,
        seen: u32,
        text: &str,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(permit.app())?;
        let (frame, database) = (app.frame().map(|it| it.id), self.database(&place)?);
        if database.revision != seen || database.writer.is_some_and(|it| Some(it) != frame) {
            return Err(Refusal::Failed(text!(
                "another app has changed this database meanwhile"
            )));
        }
        let changes = read_changes(text)?;
        let keys: Vec<_> = changes.keys().cloned().collect();
        let changes: Vec<_> = (changes.into_iter())
            .map(|(key, json)| (format!("{}{key}", place.1), json))
            .collect();

        let before = match &self.used {
            Some((of, used)) if *of == chat.key => *used,
            _ => (chat
                .store
                .under(PREFIX)
                .map(|(key, json)| size(key, Some(json))))
            .sum(),
        };
        let after = changes.iter().fold(before, |used, (key, json)| {
            let (own, old) = (&key[PREFIX.len()..], chat.store.get(key));
            (used + size(own, json.as_deref())).saturating_sub(size(own, old))
        });
        if after > limits::INDEXED_DB.max(before) {
            return Err(full());
        }
        let task = cx.write(permit, Some(call), changes)?;
        self.used = Some((place.0.clone(), after));
        self.database(&place)?.record(&keys);
        self.writes.insert(task, (place, keys));
        Ok(())
    }
}

impl Database {
    fn record(&mut self, keys: &[String]) {
        self.revision += 1;
        self.history
            .extend(keys.iter().map(|key| (self.revision, key.clone())));
        if self.history.len() > HISTORY {
            self.forget();
        }
    }

    fn forget(&mut self) {
        (self.history, self.forgotten) = (Vec::new(), self.revision);
    }

    fn update(&self, seen: Option<u32>, chat: &Chat, prefix: &str) -> DatabaseUpdate {
        let seen = seen.filter(|it| *it >= self.forgotten);
        let entries = match seen {
            None => (chat.store.under(prefix))
                .map(|(key, json)| (key.into(), Some(json.into())))
                .collect(),
            Some(seen) => {
                let unseen = &self.history[self.history.partition_point(|it| it.0 <= seen)..];
                let keys: BTreeSet<_> = unseen.iter().map(|it| &it.1).collect();
                let value = |key| chat.store.get(&format!("{prefix}{key}")).map(String::from);
                keys.into_iter()
                    .map(|key| (key.clone(), value(key)))
                    .collect()
            }
        };
        DatabaseUpdate {
            revision: self.revision,
            whole: seen.is_none(),
            entries,
        }
    }
}

fn read_changes(text: &str) -> Result<IndexMap<String, Option<String>>, Refusal> {
    let is_json = |json: &String| serde_json::from_str::<IgnoredAny>(json).is_ok();
    serde_json::from_str::<Vec<(String, Option<String>)>>(text)
        .ok()
        .filter(|list| list.iter().flat_map(|it| &it.1).all(is_json))
        .map(IndexMap::from_iter)
        .ok_or(Refusal::Invalid(text!(
            "the changes to a database are malformed"
        )))
}

fn schemas(chat: &Chat) -> Vec<(String, String)> {
    let schema = |(key, json): (&str, &str)| {
        Some((
            serde_json::from_str(key.strip_suffix('/')?).ok()?,
            json.into(),
        ))
    };
    chat.store.under(PREFIX).filter_map(schema).collect()
}

fn size(key: &str, json: Option<&str>) -> usize {
    json.map_or(0, |it| key.len() + it.len() + ENTRY_BYTES)
}

fn full() -> Refusal {
    let megabytes = limits::INDEXED_DB / 1_000_000;
    Refusal::OverLimit(text!(
        "the apps of one chat share {} MB of IndexedDB, which is full",
        megabytes
    ))
}
