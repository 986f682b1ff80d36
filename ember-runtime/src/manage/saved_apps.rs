//! The library: a file of the user's, `{ version, apps: [{ title, savedAt, package, name? }], imported }`.
//!
//! Each change starts from the file as it is on the server and gives its new text, so a stale
//! tab undoes nothing, and an app is in the library only once that text is stored.
//!
//! A package is stored as the text of its file, because JSON values lose the half emoji that a
//! title may end in, and with it the digest. An entry is written back as it was read, so one
//! that this version cannot use is still there for the version that can.

use std::cell::OnceCell;

use ember_format::Package;
use ember_text::text;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::composer;
use crate::limits;
use crate::protocol::{Addition, Millis, SavedApp, TextFile, UiError};
use crate::text::package_file_name;
use crate::text::short_hash;

const VERSION: u32 = 1;

/// The user's library of apps.
#[derive(Default)]
pub struct SavedApps {
    /// The entries of the file as it was last read, and those removed since the page was loaded.
    entries: IndexMap<String, Entry>,
    /// The keys of the entries that have been taken over from the settings.
    imported: Vec<String>,
    /// What format 1 or Ember 4 kept in the settings.
    earlier: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
struct File {
    version: u32,
    apps: Vec<Value>,
    imported: Vec<String>,
}

struct Entry {
    stored: Value,
    package: OnceCell<Result<Package, ember_format::Error>>,
    removed: bool,
}

impl SavedApps {
    pub(crate) fn new(earlier: Vec<Value>) -> Self {
        Self {
            earlier,
            ..Self::default()
        }
    }

    /// Whether the settings hold apps that the file may still lack.
    pub fn has_earlier_apps(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// Takes the file's text, or `None` if there is no file. Gives a new text if apps are to be
    /// taken over from the settings.
    pub fn load(&mut self, text: Option<&str>) -> Result<Option<String>, UiError> {
        let blank = File {
            version: VERSION,
            apps: Vec::new(),
            imported: Vec::new(),
        };
        let file = text
            .map_or(Ok(blank), serde_json::from_str)
            .ok()
            .filter(|it| it.version == VERSION);
        let File {
            mut apps,
            mut imported,
            ..
        } = file.ok_or(UiError::LibraryUnreadable)?;
        let known = imported.len();
        for (key, stored) in self.earlier.iter().map(|it| (key_of(it), it)) {
            if !imported.contains(&key) {
                imported.push(key);
                apps.push(stored.clone());
            }
        }
        self.entries.values_mut().for_each(|it| it.removed = true);
        for stored in apps {
            let entry = || Entry {
                stored: stored.clone(),
                package: OnceCell::new(),
                removed: false,
            };
            let entry = self.entries.entry(key_of(&stored)).or_insert_with(entry);
            (entry.stored, entry.removed) = (stored, false);
        }
        self.imported = imported;
        Ok((self.imported.len() > known).then(|| self.file(self.kept().map(|it| &it.stored))))
    }

    /// Newest first. Each word must be in the title, the id, a permission or a library.
    pub fn search(&self, words: &str) -> Vec<SavedApp> {
        let words = words.to_lowercase();
        let found = self.entries.iter().rev().filter_map(|(key, entry)| {
            let saved = entry.describe(key);
            let id = entry
                .package()
                .ok()
                .and_then(|it| it.artifact().written_manifest().id);
            let names = [
                saved.title.clone(),
                id.unwrap_or_default(),
                saved.permissions.join(" "),
                saved.libraries.join(" "),
            ];
            let names = names.join(" ").to_lowercase();
            words
                .split_whitespace()
                .all(|word| names.contains(word))
                .then_some(saved)
        });
        found.collect()
    }

    /// Adds the package whose file has this text and size. One that is too large needs no text.
    pub fn add(&self, text: &str, bytes: u64, now: Millis) -> Result<Addition, UiError> {
        if bytes > Package::MAX_BYTES as u64 {
            return Err(UiError::Invalid {
                cause: text!(
                    "the file is too large for a package: {} bytes, where a source may have 1 MB",
                    bytes
                )
                .into(),
            });
        }
        let package = Package::parse(text.as_bytes()).map_err(|error| UiError::from(&error))?;
        let title = package.artifact().name().unwrap_or_default();
        if let Some(known) = self.kept().find(|it| it.package() == Ok(&package)) {
            let title = known.name();
            return Ok(Addition { title, file: None });
        }
        // The title is for listing an entry whose package cannot be read.
        let file = self
            .file_with(&json!({ "title": title, "savedAt": now, "package": package.to_json() }))?;
        Ok(Addition {
            title,
            file: Some(file),
        })
    }

    /// The file's text without this entry.
    pub fn remove(&self, key: &str) -> String {
        self.file(
            self.entries
                .iter()
                .filter(|it| it.0 != key && !it.1.removed)
                .map(|it| &it.1.stored),
        )
    }

    /// The file's text with another name for this entry. A blank one gives it back its own.
    /// The package stays as it is, and so does its digest.
    pub fn rename(&self, key: &str, name: &str) -> Result<String, UiError> {
        let old = &self.entry(key)?.stored;
        let mut new = old.as_object().cloned().ok_or(UiError::LibraryUnreadable)?;
        let name = Vec::from_iter(name.split_whitespace()).join(" ");
        let name = String::from_iter(name.chars().take(limits::APP_NAME));
        new.insert("name".into(), Some(name).filter(|it| !it.is_empty()).into());
        let new = Value::from(new);
        let apps = self.kept().map(|it| &it.stored);
        Ok(self.file(apps.map(|it| if it == old { &new } else { it })))
    }

    /// The file's text with a removed entry back in it.
    pub fn restore(&self, key: &str) -> Result<String, UiError> {
        self.file_with(&self.entry(key)?.stored)
    }

    /// The entry as a file, also if it cannot be read.
    pub fn export(&self, key: &str) -> Result<TextFile, UiError> {
        let entry = self.entry(key)?;
        Ok(match (entry.package(), entry.text()) {
            (Ok(package), _) => TextFile {
                name: package_file_name(package, &entry.name()),
                text: package.to_json(),
            },
            (Err(_), "") => TextFile {
                name: "unreadable.ember.json".into(),
                text: entry.stored.to_string(),
            },
            (Err(_), text) => TextFile {
                name: "unreadable.ember.json".into(),
                text: text.into(),
            },
        })
    }

    /// The draft in the message box with the entry's fence added.
    pub fn compose(&self, key: &str, draft: &str) -> Result<String, UiError> {
        Ok(composer::with_fence(draft, self.entry(key)?.package()?))
    }

    /// Whether [`as_packaged`](Self::as_packaged) could change this message.
    pub fn may_hold_fence(sent: &str) -> bool {
        composer::may_hold_fence(sent)
    }

    /// A message that has just been sent, with the library's fences exact again, if that differs.
    pub fn as_packaged(&self, sent: &str) -> Option<String> {
        composer::as_packaged(
            sent,
            self.entries.values().filter_map(|it| it.package().ok()),
        )
    }

    fn entry(&self, key: &str) -> Result<&Entry, UiError> {
        self.entries.get(key).ok_or(UiError::NotInLibrary)
    }

    fn kept(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().filter(|entry| !entry.removed)
    }

    fn file_with(&self, added: &Value) -> Result<String, UiError> {
        let apps: Vec<_> = self
            .kept()
            .map(|it| &it.stored)
            .filter(|it| *it != added)
            .chain([added])
            .collect();
        if apps.len() > limits::LIBRARY_ENTRIES
            || apps.iter().map(|it| package_text(it).len()).sum::<usize>() > limits::LIBRARY_BYTES
        {
            return Err(UiError::LibraryFull {
                apps: limits::LIBRARY_ENTRIES,
                megabytes: limits::LIBRARY_BYTES / 1_000_000,
            });
        }
        Ok(self.file(apps.into_iter()))
    }

    fn file<'a>(&self, apps: impl Iterator<Item = &'a Value>) -> String {
        json!(File {
            version: VERSION,
            apps: apps.cloned().collect(),
            imported: self.imported.clone()
        })
        .to_string()
    }
}

impl Entry {
    fn text(&self) -> &str {
        package_text(&self.stored)
    }

    fn package(&self) -> Result<&Package, &ember_format::Error> {
        self.package
            .get_or_init(|| Package::parse(self.text().as_bytes()))
            .as_ref()
    }

    /// Empty if it has none.
    fn name(&self) -> String {
        let stored = |key: &str| self.stored[key].as_str().map(String::from);
        let own = || {
            self.package()
                .map_or(stored("title"), |it| it.artifact().name())
        };
        stored("name").or_else(own).unwrap_or_default()
    }

    fn describe(&self, key: &str) -> SavedApp {
        let mut saved = SavedApp {
            key: key.into(),
            title: self.name(),
            saved_at: self.stored["savedAt"].as_u64(),
            permissions: Vec::new(),
            libraries: Vec::new(),
            problem: None,
            removed: self.removed,
        };
        match self.package().map(|it| it.artifact().manifest()) {
            Err(error) => saved.problem = Some(error.cause().clone().into()),
            Ok(manifest) => {
                saved.permissions = manifest
                    .permissions
                    .iter()
                    .map(|it| it.name().into())
                    .collect();
                saved.libraries.clone_from(&manifest.libraries);
            }
        }
        saved
    }
}

fn package_text(stored: &Value) -> &str {
    stored["package"].as_str().unwrap_or_default()
}

fn key_of(stored: &Value) -> String {
    match package_text(stored) {
        "" => short_hash(&[&stored.to_string()]),
        text => short_hash(&[text]),
    }
}
