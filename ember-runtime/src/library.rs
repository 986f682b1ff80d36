//! The user's saved apps: a list of `{ savedAt, package }` in the settings.
//!
//! A package is stored as the text of its file, because JSON values lose the half emoji that a
//! title may end in, and with it the digest. An entry is written back as it was read, so one
//! that this version cannot use is still there for the version that can.

use std::cell::OnceCell;

use ember_format::Package;
use serde_json::{Value, json};

use crate::Engine;
use crate::errands::Refused;
use crate::limits;
use crate::protocol::{Millis, Obstacle, Report, Saved};

/// Entries keep their numbers until the page is reloaded, removed ones too.
#[derive(Default)]
pub(crate) struct Library(Vec<Entry>);

struct Entry {
    stored: Value,
    package: OnceCell<Result<Package, ember_format::Error>>,
    removed: bool,
}

impl Entry {
    fn text(&self) -> &str {
        self.stored["package"].as_str().unwrap_or_default()
    }

    fn package(&self) -> Result<&Package, &ember_format::Error> {
        let parse = || Package::parse(self.text().as_bytes());
        self.package.get_or_init(parse).as_ref()
    }

    fn describe(&self, number: usize) -> Saved {
        let mut saved = Saved {
            number,
            title: self.stored["title"].as_str().unwrap_or_default().into(),
            saved_at: self.stored["savedAt"].as_u64(),
            permissions: Vec::new(),
            libraries: Vec::new(),
            problem: None,
            removed: self.removed,
        };
        match self.package().map(|it| it.artifact().manifest()) {
            Err(error) => saved.problem = Some(error.cause().into()),
            Ok(manifest) => {
                saved.title = manifest.title.to_string();
                saved.permissions =
                    (manifest.permissions.iter().map(|it| it.name().into())).collect();
                saved.libraries.clone_from(&manifest.libraries);
            }
        }
        saved
    }
}

impl Library {
    pub fn load(stored: Vec<Value>) -> Self {
        let entries = stored.into_iter().map(|stored| Entry {
            stored,
            package: OnceCell::new(),
            removed: false,
        });
        Self(entries.collect())
    }

    pub fn stored(&self) -> Value {
        Value::Array(self.kept().map(|it| it.stored.clone()).collect())
    }

    /// Newest first. Each word must be in the title, the id, a permission or a library.
    pub fn search(&self, words: &str) -> Report {
        let words = words.to_lowercase();
        let mut entries = Vec::new();
        for (number, entry) in self.0.iter().enumerate().rev() {
            let saved = entry.describe(number);
            let id = entry
                .package()
                .ok()
                .and_then(|it| it.artifact().manifest().id.clone());
            let names = [
                saved.title.clone(),
                id.unwrap_or_default(),
                saved.permissions.join(" "),
                saved.libraries.join(" "),
            ];
            let names = names.join(" ").to_lowercase();
            if words.split_whitespace().all(|word| names.contains(word)) {
                entries.push(saved);
            }
        }
        Report::Library {
            entries,
            max_file: Package::MAX_BYTES,
        }
    }

    pub fn export(&self, number: u64) -> Result<Report, Refused> {
        let entry = self.entry(number)?;
        Ok(match entry.package() {
            Ok(package) => file(package),
            Err(_) => Report::File {
                name: "unreadable.ember.json".into(),
                text: match entry.text() {
                    "" => entry.stored.to_string(),
                    text => text.into(),
                },
            },
        })
    }

    pub fn package(&self, number: u64) -> Result<&Package, Refused> {
        Ok(self.entry(number)?.package()?)
    }

    /// Removed ones too, since they may still be in the composer.
    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.0.iter().filter_map(|entry| entry.package().ok())
    }

    fn entry(&self, number: u64) -> Result<&Entry, Refused> {
        let gone = || Refused(Obstacle::Invalid, "the library has no such entry".into());
        self.0.get(number as usize).ok_or_else(gone)
    }

    fn kept(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(|entry| !entry.removed)
    }
}

impl Engine {
    /// A file over the limit comes without its text.
    pub(crate) fn import(&mut self, bytes: u64, text: &str) -> Result<Report, Refused> {
        if bytes > Package::MAX_BYTES as u64 {
            let cause = format!(
                "the file is too large for a package: {bytes} bytes, where a source may have 1 MB"
            );
            return Err(Refused(Obstacle::Invalid, cause));
        }
        let package = Package::parse(text.as_bytes()).map_err(|error| Refused::from(&error))?;
        self.add_to_library(package)
    }

    pub(crate) fn add_to_library(&mut self, package: Package) -> Result<Report, Refused> {
        if self.settings.is_unreadable() {
            return Err(Obstacle::SettingsUnreadable.into());
        }
        let library = &mut self.settings.library;
        let title = package.artifact().manifest().title.to_string();
        if library.kept().any(|it| it.package() == Ok(&package)) {
            return Ok(Report::Added { title, new: false });
        }
        let text = package.to_json();
        let bytes: usize = library.kept().map(|it| it.text().len()).sum();
        if library.kept().count() >= limits::LIBRARY_ENTRIES
            || bytes + text.len() > limits::LIBRARY_BYTES
        {
            let (entries, megabytes) = (limits::LIBRARY_ENTRIES, limits::LIBRARY_BYTES / 1_000_000);
            let limit = format!("{entries} apps, {megabytes} MB");
            return Err(Refused(Obstacle::LibraryFull, limit));
        }
        match library.0.iter_mut().find(|it| it.package() == Ok(&package)) {
            Some(removed) => removed.removed = false,
            None => library.0.push(Entry {
                stored: stored_entry(&title, self.now, &text),
                package: OnceCell::from(Ok(package)),
                removed: false,
            }),
        }
        self.save_library();
        Ok(Report::Added { title, new: true })
    }

    pub(crate) fn set_removed(&mut self, number: u64, removed: bool) -> Result<Report, Refused> {
        self.settings.library.entry(number)?;
        self.settings.library.0[number as usize].removed = removed;
        self.save_library();
        Ok(Report::Done)
    }
}

/// The title is for listing an entry whose package cannot be read.
pub(crate) fn stored_entry(title: &str, saved_at: Millis, package: &str) -> Value {
    json!({ "title": title, "savedAt": saved_at, "package": package })
}

pub(crate) fn file(package: &Package) -> Report {
    Report::File {
        name: package.file_name(),
        text: package.to_json(),
    }
}
