//! A lorebook's file, with the way back from what apps have done to it.
//!
//! An entry that an app changes carries its original, and the file keeps the originals of removed
//! ones. The way back is thus saved with the change, follows a rename, and leaves alone the
//! entries that only the user has touched.

use std::collections::{BTreeMap, BTreeSet};

use ember_text::text;
use serde_json::{Value, json};

use super::entry::{self, EntryShape};
use crate::limits;
use crate::refusal::Refusal;

/// In the file: `{ version, removed }`, for as long as there is anything to restore.
const CHANGES: &str = "ember";
const VERSION: u64 = 1;
/// In an entry: the entry as it was, or `false` for one that an app made.
const ORIGINAL: &str = "emberOriginal";

/// What an app wants done to a book.
pub struct BookChange {
    /// One whose `uid` is in the book changes that entry. Any other is added.
    pub entries: Vec<Value>,
    pub remove: Vec<u64>,
    /// Whatever `entries` does not name is removed too.
    pub replace: bool,
}

pub struct Book {
    file: Value,
    entries: BTreeMap<u64, Value>,
    removed: Vec<Value>,
}

/// The file of a lorebook without what apps have done to it, or `None` if it cannot be read.
pub fn restored_lorebook(file: &str) -> Option<String> {
    let mut book = Book::read(serde_json::from_str(file).ok()?).ok()?;
    book.entries.retain(|_, it| it[ORIGINAL] != false);
    for entry in book
        .entries
        .values_mut()
        .filter(|it| it[ORIGINAL].is_object())
    {
        *entry = entry[ORIGINAL].take();
    }
    for entry in std::mem::take(&mut book.removed) {
        let uid = entry["uid"]
            .as_u64()
            .filter(|it| !book.entries.contains_key(it));
        book.entries.insert(uid.unwrap_or(book.next_uid()), entry);
    }
    Some(book.into_file().to_string())
}

impl Book {
    pub fn read(mut file: Value) -> Result<Self, Refusal> {
        let is_known = file[CHANGES].is_null() || file[CHANGES]["version"] == VERSION;
        let stored = file
            .get_mut("entries")
            .filter(|_| is_known)
            .map(Value::take);
        let numbered = |(uid, entry): (String, Value)| {
            let uid: u32 = uid.parse().ok()?;
            entry.is_object().then_some((u64::from(uid), entry))
        };
        let entries = match stored {
            Some(Value::Object(all)) => all.into_iter().map(numbered).collect(),
            _ => None,
        };
        let unreadable =
            text!("this lorebook is damaged or from a newer Ember, and is left untouched");
        let removed = file[CHANGES]["removed"].as_array().into_iter().flatten();
        Ok(Self {
            entries: entries.ok_or(Refusal::Unavailable(unreadable))?,
            removed: removed.filter(|it| it.is_object()).cloned().collect(),
            file,
        })
    }

    /// In the order of the host's editor.
    pub fn shown(&self, shape: EntryShape) -> Vec<Value> {
        let mut all = Vec::from_iter(&self.entries);
        all.sort_by_key(|(uid, it)| it["displayIndex"].as_u64().unwrap_or(**uid));
        (all.into_iter()
            .map(|(uid, it)| entry::shown(*uid, it, shape)))
        .collect()
    }

    /// Gives the uid of each of the change's entries, and whether the book is another now.
    pub fn apply(
        &mut self,
        change: &BookChange,
        shape: EntryShape,
    ) -> Result<(Vec<u64>, bool), Refusal> {
        let (mut uids, mut named, mut changed) = (Vec::new(), BTreeSet::new(), false);
        let (count, size) = (self.entries.len(), self.size());
        let first_new = self.next_uid();
        for given in &change.entries {
            let known = (given["uid"].as_u64()).filter(|it| {
                *it < first_new && self.entries.contains_key(it) && !named.contains(it)
            });
            let uid = known.unwrap_or(self.next_uid());
            let before = self.entries.get(&uid);
            let mut after = before.cloned().unwrap_or_else(|| entry::blank(uid));
            entry::change(&mut after, given, shape)?;
            if before != Some(&after) {
                changed = true;
                self.entries.insert(uid, with_original(after, before));
            }
            uids.push(uid);
            named.insert(uid);
        }
        let remove = BTreeSet::from_iter(&change.remove);
        let goes = |uid: &u64, _: &mut Value| {
            remove.contains(uid) || change.replace && !named.contains(uid)
        };
        for (_, mut entry) in self.entries.extract_if(.., goes) {
            changed = true;
            match entry.get_mut(ORIGINAL).map(Value::take) {
                Some(original) => self.removed.extend(Some(original).filter(Value::is_object)),
                None => self.removed.push(entry),
            }
        }
        if self.entries.len() > count.max(limits::LOREBOOK_ENTRIES)
            || self.size() > size.max(limits::LOREBOOK)
        {
            return Err(Refusal::OverLimit(text!(
                "apps can bring a lorebook to at most {} entries and {} bytes of JSON",
                limits::LOREBOOK_ENTRIES,
                limits::LOREBOOK
            )));
        }
        Ok((uids, changed))
    }

    pub fn into_file(self) -> Value {
        let Self {
            mut file,
            entries,
            removed,
        } = self;
        if !removed.is_empty() || entries.values().any(|it| !it[ORIGINAL].is_null()) {
            file[CHANGES] = json!({ "version": VERSION, "removed": removed });
        } else if let Some(fields) = file.as_object_mut() {
            fields.shift_remove(CHANGES);
        }
        let filed = entries.into_iter().map(|(uid, mut entry)| {
            entry["uid"] = json!(uid);
            (uid.to_string(), entry)
        });
        file["entries"] = filed.collect();
        file
    }

    fn next_uid(&self) -> u64 {
        self.entries.keys().next_back().map_or(0, |it| it + 1)
    }

    /// Without the originals, which are no doing of the app's.
    fn size(&self) -> usize {
        let fields = self.entries.values().filter_map(Value::as_object).flatten();
        (fields
            .filter(|(name, _)| *name != ORIGINAL)
            .map(|(_, it)| it.to_string().len()))
        .sum()
    }
}

/// An entry that is its original again needs no way back.
fn with_original(mut after: Value, before: Option<&Value>) -> Value {
    let kept = after
        .as_object_mut()
        .and_then(|it| it.shift_remove(ORIGINAL));
    let original = kept.or_else(|| before.cloned()).unwrap_or(json!(false));
    if original != after {
        after[ORIGINAL] = original;
    }
    after
}
