//! Gets the library files that an app needs: installed, cached, or downloaded after asking.
//!
//! A card's review asks for those of all its parts at once.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;

use ember_format::code::OutsideKind;
use ember_page::{LibraryUse, Outside};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use ts_rs::{TS, TypeVisitor};

use crate::kernel::{App, Capability, Context, Declarations, Finished, Happening, Query};
use crate::protocol::{AppId, Command, ConsentTopic, TaskId};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum VendorFileQuery {
    /// Gets a file from the install or the cache, or else from `download`. Gives a [`FileOutcome`].
    LoadFile {
        file: String,
        binary: bool,
        pinned: bool,
        download: Option<String>,
    },
}

impl Query for VendorFileQuery {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
enum FileOutcome {
    Ready,
    /// Neither installed nor cached.
    Missing,
    /// The bytes do not match the catalog's hash.
    Altered,
}

#[derive(Default)]
pub struct VendorFiles {
    files: HashMap<String, File>,
    /// The apps that show a request of ours.
    asking: HashSet<AppId>,
    /// The reviews of cards whose download was declined. Their parts ask for themselves.
    declined: HashSet<AppId>,
}

#[derive(PartialEq)]
enum File {
    Loading(TaskId),
    Loaded(FileOutcome),
    Failed(String),
}

impl Capability for VendorFiles {
    type Request = ();
    type Action = Infallible;

    fn declare(types: &mut Declarations) {
        types.task::<VendorFileQuery>();
        types.visit::<FileOutcome>();
    }

    fn prepare(&mut self, app: AppId, cx: &mut Context) -> bool {
        self.asking.remove(&app);
        let is_review = cx.app(app).is_ok_and(App::is_review);
        let (mut loading, mut missing) = (false, Vec::new());
        for library in libraries(app, cx) {
            let reason = match self.files.get(&library.file) {
                Some(File::Loaded(FileOutcome::Ready)) => continue,
                Some(File::Loaded(FileOutcome::Missing)) if library.cdn.is_some() => {
                    missing.push(library);
                    continue;
                }
                Some(File::Loaded(FileOutcome::Missing)) => "it is not installed",
                Some(File::Loaded(FileOutcome::Altered)) => {
                    "its file does not match the pinned hash"
                }
                Some(File::Failed(message)) => message,
                known => {
                    if known.is_none() {
                        self.load(&library, None, cx);
                    }
                    loading = true;
                    continue;
                }
            };
            // Only the parts of the card that need it fail.
            if is_review {
                continue;
            }
            cx.fail(
                app,
                format!("{} could not be loaded: {reason}", library.title),
            );
            return false;
        }
        if self.declined.contains(&app) {
            return true;
        }
        if has_outside_code(app, cx) {
            missing
                .iter()
                .for_each(|it| self.load(it, it.cdn.clone(), cx));
        } else if !missing.is_empty() && !loading {
            self.asking.insert(app);
            let source = |it: &LibraryUse| {
                Some((
                    it.title.clone(),
                    cx.network_rules().origin(it.cdn.as_ref()?).ok()?,
                ))
            };
            let (libraries, origins): (IndexSet<_>, IndexSet<_>) =
                missing.iter().filter_map(source).unzip();
            cx.ask_for_download(
                app,
                ConsentTopic::Download {
                    libraries: Vec::from_iter(libraries),
                    origins: Vec::from_iter(origins),
                },
            );
        }
        missing.is_empty() && !loading
    }

    fn finished(&mut self, finished: Finished, _: &mut Context) {
        if let Some(file) = self
            .files
            .values_mut()
            .find(|it| **it == File::Loading(finished.task))
        {
            let outcome = finished
                .result
                .and_then(|it| serde_json::from_value(it).map_err(|it| it.to_string()));
            *file = outcome.map_or_else(File::Failed, File::Loaded);
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match *happening {
            Happening::Command(_, Command::Restart | Command::RestartUnguarded) => {
                self.files.retain(|_, it| {
                    matches!(it, File::Loading(_) | File::Loaded(FileOutcome::Ready))
                });
            }
            Happening::AppReset(app) => {
                self.asking.remove(&app);
                self.declined.remove(&app);
            }
            Happening::DownloadAnswered { app, allowed } if self.asking.remove(&app) => {
                if !allowed && cx.app(app).is_ok_and(App::is_review) {
                    self.declined.insert(app);
                    return;
                }
                let mut missing = libraries(app, cx);
                missing.retain(|it| {
                    self.files.get(&it.file) == Some(&File::Loaded(FileOutcome::Missing))
                });
                if let Some(LibraryUse { title, .. }) = missing.first().filter(|_| !allowed) {
                    return cx.fail(
                        app,
                        format!("{title} is not installed, and its download was declined"),
                    );
                }
                missing
                    .iter()
                    .for_each(|it| self.load(it, it.cdn.clone(), cx));
                // Other apps may have been asking for the same files.
                cx.withdraw_download_requests();
            }
            _ => {}
        }
    }
}

impl VendorFiles {
    fn load(&mut self, library: &LibraryUse, download: Option<String>, cx: &mut Context) {
        let (file, pinned) = (library.file.clone(), library.integrity.is_some());
        let task = cx.query(VendorFileQuery::LoadFile {
            file: file.clone(),
            binary: library.binary,
            pinned,
            download,
        });
        self.files.insert(file, File::Loading(task));
    }
}

fn libraries(app: AppId, cx: &Context) -> Vec<LibraryUse> {
    let Ok(app) = cx.app(app) else {
        return Vec::new();
    };
    if let Some(page) = app.page() {
        return page.libraries.clone();
    }
    let codes = app.blocks().filter_map(|it| it.code().ok());
    let aliases = codes.flat_map(|it| it.analysis.libraries.iter().cloned());
    ember_page::library_files(&Vec::from_iter(aliases))
}

/// The user has then agreed to a download, with the libraries that it needs.
fn has_outside_code(app: AppId, cx: &Context) -> bool {
    let blocks = cx.app(app).into_iter().flat_map(App::blocks);
    let mut files = blocks.flat_map(|it| it.outside()).flat_map(Outside::files);
    files.any(|it| it.kind != OutsideKind::Stylesheet)
}
