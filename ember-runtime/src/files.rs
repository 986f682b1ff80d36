//! Gets the library files that an app needs: installed, cached, or downloaded after asking.

use ember_page::LibraryUse;
use indexmap::IndexMap;

use crate::Engine;
use crate::asks::Matter;
use crate::protocol::{Effect, FileOutcome};
use crate::session::{Session, SessionId};

/// What is known of each file. `None` while it loads.
#[derive(Default)]
pub(crate) struct Files(IndexMap<String, Option<FileOutcome>>);

impl Files {
    pub fn loaded(&mut self, file: String, outcome: FileOutcome) {
        self.0.insert(file, Some(outcome));
    }

    pub fn forget_failures(&mut self) {
        self.0
            .retain(|_, outcome| matches!(outcome, None | Some(FileOutcome::Ready)));
    }

    /// The app's files that can only be had by a download.
    pub fn to_download<'a>(&self, session: &'a Session) -> impl Iterator<Item = &'a LibraryUse> {
        session
            .page
            .iter()
            .flat_map(|page| &page.libraries)
            .filter(|library| {
                library.cdn.is_some()
                    && self.0.get(&library.file) == Some(&Some(FileOutcome::Missing))
            })
    }

    fn load(&mut self, library: &LibraryUse, download: Option<String>) -> Effect {
        self.0.insert(library.file.clone(), None);
        Effect::LoadFile {
            file: library.file.clone(),
            binary: library.binary,
            pinned: library.integrity.is_some(),
            download,
        }
    }
}

impl Engine {
    /// Starts whatever loading is left to do, and returns whether all the files are there.
    pub(crate) fn has_libraries(&mut self, id: SessionId) -> bool {
        let Some(page) = self.sessions.get(&id).and_then(|it| it.page.as_ref()) else {
            return false;
        };
        let (mut loading, mut missing, mut failure) = (false, false, None);
        for library in &page.libraries {
            if !self.files.0.contains_key(&library.file) {
                self.effects.push(self.files.load(library, None));
            }
            let reason = match &self.files.0[&library.file] {
                Some(FileOutcome::Ready) => continue,
                None => {
                    loading = true;
                    continue;
                }
                Some(FileOutcome::Missing) if library.cdn.is_some() => {
                    missing = true;
                    continue;
                }
                Some(FileOutcome::Missing) => "it is not installed",
                Some(FileOutcome::Altered) => "its file does not match the pinned hash",
                Some(FileOutcome::Failed { message }) => message,
            };
            failure = Some(format!("{} could not be loaded: {reason}", library.title));
        }
        if let Some(message) = failure {
            self.fail(id, message);
            return false;
        }
        if missing && !loading {
            self.ask(id, Matter::Download);
        }
        !missing && !loading
    }

    pub(crate) fn answer_download(&mut self, id: SessionId, allowed: bool) {
        let wanted: Vec<_> = self
            .files
            .to_download(&self.sessions[&id])
            .cloned()
            .collect();
        if let Some(library) = wanted.first().filter(|_| !allowed) {
            let title = &library.title;
            return self.fail(
                id,
                format!("{title} is not installed, and its download was declined"),
            );
        }
        for library in wanted {
            self.effects
                .push(self.files.load(&library, library.cdn.clone()));
        }
        // Other apps may have been asking for the same files.
        for id in self.sessions.keys().copied().collect::<Vec<_>>() {
            self.withdraw_ask(id, |matter| matches!(matter, Matter::Download));
        }
    }
}
