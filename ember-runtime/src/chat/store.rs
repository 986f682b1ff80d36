//! What Ember keeps in a chat's metadata: one flat map from keys to JSON text.
//!
//! The host saves a chat late and whole, so a change goes into a journal in the browser first,
//! and into the metadata only once it is there. Opening the chat replays what the server never
//! got. The metadata says how far that is: `pages` has the time of the last write that it holds
//! from each page load.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::rc::Rc;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::migrate::format1;
use crate::protocol::{Effect, Entry, JournalLine, Millis, TaskId};

const VERSION: u32 = 2;
/// Starts the key of a line that is no entry, but a change to variables in the chat's file.
pub const PATCH: &str = "patch/";
/// The same for character and global variables, in formats 1 and 2. No save of the chat says that
/// such a line has arrived.
const SHARED_PATCH: &str = "shared-patch/";
/// The key of a line that only says that the lines up to it are play, and so are to be saved soon.
const PLAYED: &str = "played";
/// Page loads whose writes the metadata can tell apart.
const PAGES: usize = 50;

/// A key, and its new JSON or `None` to remove it.
pub type StoreChange = (String, Option<String>);

#[derive(Default)]
pub struct Store {
    /// What apps read: `lasting` with the `pending` writes on top.
    current: BTreeMap<String, (Rc<str>, Millis)>,
    lasting: BTreeMap<String, (Rc<str>, Millis)>,
    /// Writes on their way into the journal.
    pending: IndexMap<TaskId, Vec<JournalLine>>,
    pages: BTreeMap<String, Millis>,
    /// The lines in the journal that the next save of the chat makes needless.
    unsaved: BTreeMap<String, Millis>,
    clock: Millis,
    unreadable: bool,
    /// The chat has been left with a change in the journal alone, so `pages` must not pass that.
    is_sealed: bool,
}

/// A change to variables that was authorized and journaled, and has not reached the server.
pub struct UnsavedPatch(JournalLine);

impl UnsavedPatch {
    pub fn line(&self) -> &JournalLine {
        &self.0
    }
}

/// What is to be done about the journal of a chat that opens.
#[derive(Default)]
pub struct Replay {
    pub metadata: Option<Effect>,
    pub arrived: Vec<(String, Millis)>,
    pub patches: Vec<UnsavedPatch>,
    /// The file lacks something that was play.
    pub has_play: bool,
}

/// A write that the journal has taken.
pub struct Written {
    pub lines: Vec<JournalLine>,
    pub metadata: Effect,
    pub is_play: bool,
}

#[derive(Deserialize)]
struct Stored {
    version: u32,
    entries: BTreeMap<String, Entry>,
    #[serde(default)]
    pages: BTreeMap<String, Millis>,
}

impl Store {
    pub fn load(stored: &Value) -> Self {
        let Ok(Stored {
            version: 1..=VERSION,
            entries,
            pages,
        }) = Stored::deserialize(stored)
        else {
            return Self {
                unreadable: !stored.is_null(),
                ..Self::default()
            };
        };
        let lasting: BTreeMap<_, _> = (entries.into_iter())
            .map(|(key, it)| (key, (it.json.into(), it.at)))
            .collect();
        Self {
            current: lasting.clone(),
            lasting,
            pages,
            ..Self::default()
        }
    }

    /// Written by a newer Ember, or damaged. Such data is left as it is.
    pub fn is_unreadable(&self) -> bool {
        self.unreadable
    }

    /// Takes in the lines that the metadata lacks, and brings what format 1 wrote up to date.
    pub fn replay(&mut self, mut journal: Vec<JournalLine>) -> Replay {
        let mut replay = Replay::default();
        journal.sort_by_key(|line| line.at);
        let (arrived, lines): (Vec<_>, Vec<_>) =
            journal.into_iter().partition(|line| self.holds(line));
        replay.arrived = arrived.into_iter().map(|it| (it.key, it.at)).collect();
        let mut changed = self.commit(&lines);
        replay.has_play = lines.iter().any(|it| it.key == PLAYED);
        let patches = lines.into_iter().filter(|line| is_patch(&line.key));
        replay.patches = patches.map(UnsavedPatch).collect();

        let entries = self
            .lasting
            .iter()
            .map(|(key, (json, at))| (key.as_str(), &**json, *at));
        for line in format1::upgrade_entries(entries) {
            changed.extend(apply(&mut self.lasting, &line));
        }
        self.current = self.lasting.clone();
        let moves_pages = !self.unsaved.is_empty();
        replay.metadata =
            (!changed.is_empty() || moves_pages).then(|| self.metadata(changed, None));
        replay
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.current.get(key).map(|(json, _)| &**json)
    }

    /// The rest of each key that starts with `prefix`, and its value.
    pub fn under<'a>(&'a self, prefix: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let from = self
            .current
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        let prefix = prefix.to_owned();
        from.map_while(move |(key, (json, _))| Some((key.strip_prefix(&prefix)?, &**json)))
    }

    /// Makes the changes readable, and gives the lines for the journal. A patch's key is completed.
    pub fn begin(
        &mut self,
        task: TaskId,
        changes: Vec<StoreChange>,
        is_play: bool,
        page: &str,
        now: Millis,
    ) -> Vec<JournalLine> {
        // Another device's clock may be ahead of ours.
        let held = changes
            .iter()
            .filter_map(|(key, _)| Some(self.current.get(key)?.1));
        let latest = held
            .chain(self.pages.get(page).copied())
            .fold(self.clock, Millis::max);
        self.clock = now.max(latest.saturating_add(1));
        let at = self.clock;
        let line = |(key, json): StoreChange| JournalLine {
            key: if is_patch(&key) {
                format!("{key}{page}/{at}")
            } else {
                key
            },
            json,
            at,
            page: Some(page.into()),
        };
        let played = is_play.then(|| (PLAYED.into(), None));
        let lines: Vec<_> = changes.into_iter().chain(played).map(line).collect();
        for line in &lines {
            apply(&mut self.current, line);
        }
        self.pending.insert(task, lines.clone());
        lines
    }

    pub fn is_writing(&self, task: TaskId) -> bool {
        self.pending.contains_key(&task)
    }

    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The write is to last. `left` names a chat that is no longer open, whose variables cannot
    /// be changed any more: it gets such a change, and all after it, when it opens again.
    pub fn finish(&mut self, task: TaskId, left: Option<u32>) -> Option<Written> {
        let mut lines = self.pending.shift_remove(&task)?;
        self.is_sealed |= left.is_some() && lines.iter().any(|it| it.key.starts_with(PATCH));
        if self.is_sealed {
            return None;
        }
        let changed = self.commit(&lines);
        Some(Written {
            is_play: lines.pop_if(|it| it.key == PLAYED).is_some(),
            metadata: self.metadata(changed, left),
            lines,
        })
    }

    /// The journal did not take the write, which is forgotten.
    pub fn abandon(&mut self, task: TaskId) {
        self.pending.shift_remove(&task);
        self.current = self.lasting.clone();
        for line in self.pending.values().flatten() {
            apply(&mut self.current, line);
        }
    }

    /// Changes entries without a line in the journal, so that they go with the next save.
    pub fn keep(&mut self, changes: Vec<StoreChange>) -> Option<Effect> {
        if self.unreadable || changes.is_empty() {
            return None;
        }
        let mut keys = Vec::new();
        for (key, json) in changes {
            let json = json.map(Rc::<str>::from);
            for entries in [&mut self.lasting, &mut self.current] {
                let at = entries.remove(&key).map_or(0, |it| it.1);
                entries.extend(json.clone().map(|json| (key.clone(), (json, at))));
            }
            keys.push(key);
        }
        Some(self.metadata(keys, None))
    }

    /// Notes in `pages` a change that has no line, so that a look at the file tells if it has arrived.
    pub fn tick(&mut self, page: &str, now: Millis) -> Option<Effect> {
        if self.unreadable {
            return None;
        }
        // Under the page's own name it would pass for the lines that are still on their way.
        let latest = self.pages.entry(format!("{page}+")).or_default();
        *latest = now.max(*latest + 1);
        self.commit(&[]);
        Some(self.metadata(Vec::new(), None))
    }

    /// The lines that a save which starts now takes to the server.
    pub fn unsaved(&self) -> Vec<(String, Millis)> {
        Vec::from_iter(self.unsaved.clone())
    }

    pub fn mark_saved(&mut self, lines: &[(String, Millis)]) {
        for (key, at) in lines {
            if self.unsaved.get(key) == Some(at) {
                self.unsaved.remove(key);
            }
        }
    }

    /// Whether a file with these `pages` has writes that this store lacks.
    pub fn is_behind(&self, pages: &Value) -> bool {
        let forgotten = self
            .pages
            .values()
            .min()
            .filter(|_| self.pages.len() >= PAGES);
        let mut pages = pages.as_object().into_iter().flatten();
        !self.unreadable
            && pages.any(|(page, at)| at.as_u64() > self.pages.get(page).or(forgotten).copied())
    }

    /// Whether a file with these `pages` has all that this store has.
    pub fn is_contained_in(&self, pages: &Value) -> bool {
        self.pages
            .iter()
            .all(|(page, at)| pages[page].as_u64() >= Some(*at))
    }

    fn holds(&self, line: &JournalLine) -> bool {
        let is_later = self
            .lasting
            .get(&line.key)
            .is_some_and(|(_, at)| *at >= line.at);
        !line.key.starts_with(SHARED_PATCH)
            && (is_later || self.pages.get(page_of(line)) >= Some(&line.at))
    }

    /// Gives the keys that changed.
    fn commit(&mut self, lines: &[JournalLine]) -> Vec<String> {
        let mut changed = Vec::new();
        for line in lines
            .iter()
            .filter(|line| !line.key.starts_with(SHARED_PATCH))
        {
            changed.extend(apply(&mut self.lasting, line));
            self.unsaved.insert(line.key.clone(), line.at);
            let latest = self.pages.entry(page_of(line).into()).or_default();
            *latest = line.at.max(*latest);
        }
        if self.pages.len() > PAGES {
            let mut times: Vec<_> = self.pages.values().copied().collect();
            times.sort_unstable();
            self.pages.retain(|_, at| *at >= times[times.len() - PAGES]);
        }
        changed
    }

    fn metadata(&self, keys: Vec<String>, left: Option<u32>) -> Effect {
        let entry = |key: String| {
            let entry = (self.lasting.get(&key)).map(|(json, at)| Entry {
                json: json.to_string(),
                at: *at,
            });
            (key, entry)
        };
        Effect::StoreInChat {
            left,
            version: VERSION,
            entries: keys.into_iter().map(entry).collect(),
            pages: self.pages.clone(),
        }
    }
}

/// Whether a change under this key is one to variables or to story state.
pub fn is_story_key(key: &str) -> bool {
    [PATCH, "record/", "step/"]
        .iter()
        .any(|it| key.starts_with(it))
}

fn is_patch(key: &str) -> bool {
    key.starts_with(PATCH) || key.starts_with(SHARED_PATCH)
}

fn page_of(line: &JournalLine) -> &str {
    line.page.as_deref().unwrap_or("format1")
}

/// Gives the key, if the line is an entry and nothing later is there.
fn apply(entries: &mut BTreeMap<String, (Rc<str>, Millis)>, line: &JournalLine) -> Option<String> {
    if is_patch(&line.key)
        || line.key == PLAYED
        || entries.get(&line.key).is_some_and(|(_, at)| *at > line.at)
    {
        return None;
    }
    match &line.json {
        Some(json) => entries.insert(line.key.clone(), (json.as_str().into(), line.at)),
        None => entries.remove(&line.key),
    };
    Some(line.key.clone())
}
