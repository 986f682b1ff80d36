//! A lorebook's file, with the way back from what apps have done to it.
//!
//! An entry that an app changes carries its original, and the file keeps the originals of removed
//! ones. The way back is thus saved with the change, follows a rename, and leaves alone
//! whatever the user has written.

use std::collections::{BTreeMap, BTreeSet};

use ember_text::text;
use serde_json::{Value, json};

use super::entry::{self, EntryShape};
use super::original;
use crate::limits;
use crate::refusal::Refusal;

/// In the file: `{ version, removed }`, for as long as there is anything to restore.
const CHANGES: &str = "ember";
const VERSION: u64 = 1;
/// The fields of an entry that hold words, with their names in a card's copy of the book.
const COPIED: [(&str, &str); 4] = [
    ("content", "content"),
    ("comment", "comment"),
    ("key", "keys"),
    ("keysecondary", "secondary_keys"),
];

/// What an app wants done to a book.
pub struct BookChange {
    /// One whose `uid` is in the book changes that entry. Any other is added.
    pub entries: Vec<Value>,
    pub remove: Vec<u64>,
    /// Whatever `entries` does not name is removed too.
    pub replace: bool,
    /// What an entry leaves out is reset.
    pub whole: bool,
}

pub struct Book {
    file: Value,
    entries: BTreeMap<u64, Value>,
    removed: Vec<Value>,
}

/// The file of a lorebook without what apps have done to it, or `None` if it cannot be read.
pub fn restored_lorebook(file: &str) -> Option<String> {
    let mut book = Book::read(serde_json::from_str(file).ok()?).ok()?;
    let entries = book.entries.iter();
    book.entries =
        (entries.filter_map(|(uid, it)| Some((*uid, original::restored(it)?)))).collect();
    for entry in std::mem::take(&mut book.removed) {
        let uid = entry["uid"]
            .as_u64()
            .filter(|it| !book.entries.contains_key(it));
        book.entries.insert(uid.unwrap_or(book.next_uid()), entry);
    }
    // The host's editor copies what is typed into the card's book that this one was imported from.
    let imported = book.file.pointer_mut("/originalData/entries");
    for copy in imported.and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(entry) = copy["uid"].as_u64().and_then(|it| book.entries.get(&it)) {
            copy_words(entry, copy);
        }
    }
    Some(book.into_file().to_string())
}

/// The entries of a card's `character_book`, as they are in the restored lorebook `file`. The host
/// copies a lorebook there whenever it saves the card. `None` if they need no change.
pub fn restored_copy(file: &str, entries: &str) -> Option<String> {
    let book = Book::read(serde_json::from_str(file).ok()?).ok()?;
    let copies: Vec<Value> = serde_json::from_str(entries).ok()?;
    let restore = |copy: &Value| {
        let mut copy = copy.clone();
        if let Some(uid) = copy["id"].as_u64() {
            copy_words(book.entries.get(&uid)?, &mut copy);
        }
        Some(copy)
    };
    let restored = Vec::from_iter(copies.iter().filter_map(restore));
    (restored != copies).then(|| Value::from(restored).to_string())
}

fn copy_words(entry: &Value, copy: &mut Value) {
    for (own, copied) in COPIED {
        if let Some((value, place)) = entry.get(own).zip(copy.get_mut(copied)) {
            place.clone_from(value);
        }
    }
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
            match change.whole {
                true => entry::change(&mut after, &entry::completed(given), shape)?,
                false => entry::change(&mut after, given, shape)?,
            }
            if before != Some(&after) {
                changed = true;
                self.entries
                    .insert(uid, original::remembering(before, &after));
            }
            uids.push(uid);
            named.insert(uid);
        }
        let remove = BTreeSet::from_iter(&change.remove);
        let goes = |uid: &u64, _: &mut Value| {
            remove.contains(uid) || change.replace && !named.contains(uid)
        };
        for (_, entry) in self.entries.extract_if(.., goes) {
            changed = true;
            self.removed.extend(original::restored(&entry));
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
        if !removed.is_empty() || entries.values().any(original::is_changed) {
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
        let fields = self.entries.values().flat_map(original::fields);
        fields.map(|(_, it)| it.to_string().len()).sum()
    }
}
