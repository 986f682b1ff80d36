//! Which apps may read pictures and sound from SillyTavern's own media folders.
//!
//! An app can read the bytes of what it shows, and a gallery is as private as the story. So only
//! an app that counts as reading the story gets any: the user is then warned before it may contact
//! a site. Naming one of the folders in its source makes an app count as that.

use std::collections::{HashMap, HashSet};

use ember_broker::{HostFile, Request};
use ember_text::text;

use crate::kernel::App;
use crate::refusal::Refusal;

/// No folder can be listed, and past this many missing files an app is taken to be guessing names.
const MAX_MISSES: usize = 1_000;

#[derive(Default)]
pub struct HostMedia {
    /// For each folder, the paths that the apps of the open chat have asked for in vain.
    misses: HashMap<&'static str, HashSet<String>>,
}

impl HostMedia {
    pub fn request(&self, app: &App, file: &HostFile, method: &str) -> Result<Request, Refusal> {
        let (request, folder) = (Request::for_host_file(file, method)?, file.folder());
        if file.is_private() && !app.subject().reads_story {
            return Err(Refusal::Invalid(text!(
                "an app gets SillyTavern's media only if its source names a folder; write a path that starts with {}",
                folder
            )));
        }
        if (self.misses.get(folder)).is_some_and(|it| it.len() >= MAX_MISSES) {
            return Err(Refusal::OverLimit(text!(
                "this chat's apps have asked for {} files that are not in {}, so it is closed until the chat is opened again",
                MAX_MISSES,
                folder
            )));
        }
        Ok(request)
    }

    pub fn count_miss(&mut self, file: &HostFile) {
        let misses = self.misses.entry(file.folder()).or_default();
        misses.insert(file.path());
    }
}
