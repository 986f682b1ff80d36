//! Gets the library files that an app needs: installed, cached, or downloaded after asking.
//!
//! A card's review asks for those of all its parts at once.

mod combined;
mod downloads;
mod mirrors;
mod tasks;

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;

use ember_analysis::OutsideKind;
use ember_page::{LibraryUse, Outside};
use ember_text::{Text, text};
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TypeVisitor;

use self::downloads::{Arrival, Downloads};
use self::tasks::{FileOutcome, VendorFileQuery, VendorFileReport};
use crate::kernel::{App, Capability, Context, Declarations, Finished, Happening, Party};
use crate::protocol::{AppId, Command, ConsentTopic, LogTopic, Millis, Note, TaskId, Trouble};

#[derive(Default)]
pub struct Libraries {
    files: HashMap<String, File>,
    downloads: Downloads,
    /// The files that the user has agreed to download, so that trying again does not ask again.
    agreed: HashSet<String>,
    /// The reviews of cards whose download was declined. Their parts ask for themselves.
    declined: HashSet<AppId>,
}

#[derive(PartialEq)]
enum File {
    Loading(TaskId),
    Loaded(FileOutcome),
    Unreadable(Text),
    Downloading,
    DownloadFailed(Text),
}

impl Capability for Libraries {
    type Request = ();
    type Action = Infallible;
    const REPORTS: &[&str] = &["fileReceived"];

    fn declare(types: &mut Declarations) {
        types.task::<VendorFileQuery>();
        types.report::<VendorFileReport>();
        types.visit::<FileOutcome>();
    }

    fn prepare(&mut self, app: AppId, cx: &mut Context) -> bool {
        let is_review = cx.app(app).is_err();
        let (mut loading, mut downloading, mut missing) = (false, 0, Vec::new());
        for library in libraries(app, cx) {
            let file = self.files.entry(library.file.clone());
            match file.or_insert_with(|| load(&library, cx)) {
                File::Loading(_) => loading = true,
                File::Downloading => downloading += 1,
                File::Loaded(FileOutcome::Missing) if library.integrity.is_some() => {
                    missing.push(library)
                }
                // Of a card, only the parts that need it fail.
                file if !is_review && let Some(message) = file.failure(&library.title) => {
                    self.show_progress(app, 0, cx);
                    fail(app, message, cx);
                    return false;
                }
                _ => {}
            }
        }
        if self.declined.contains(&app) {
            return true;
        }
        if !loading && !missing.is_empty() {
            if has_outside_code(app, cx) || missing.iter().all(|it| self.agreed.contains(&it.file))
            {
                downloading += missing.len();
                self.download(&missing, cx);
            } else {
                self.ask(app, &missing, cx);
            }
        }
        self.show_progress(app, downloading, cx);
        missing.is_empty() && !loading && downloading == 0
    }

    fn prepare_review(&mut self, review: AppId, cx: &mut Context) -> bool {
        self.prepare(review, cx)
    }

    fn answered(&mut self, party: AppId, allowed: bool, cx: &mut Context) {
        let mut missing = libraries(party, cx);
        missing.retain(|it| {
            self.files.get(&it.file) == Some(&File::Loaded(FileOutcome::Missing))
                && it.integrity.is_some()
        });
        if allowed {
            self.download(&missing, cx);
            // Other apps may have been asking for the same files.
            cx.withdraw_requests();
        } else if cx.app(party).is_err() {
            self.declined.insert(party);
        } else if let Some(LibraryUse { title, .. }) = missing.first() {
            let message = text!("{} is not installed, and its download was declined", title);
            fail(party, message, cx);
        }
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        let loading = File::Loading(finished.task);
        if let Some(file) = self.files.values_mut().find(|it| **it == loading) {
            let outcome = finished
                .result
                .and_then(|it| serde_json::from_value(it).map_err(Text::verbatim));
            *file = outcome.map_or_else(File::Unreadable, File::Loaded);
        } else {
            let arrivals = self.downloads.finished(finished, cx);
            self.take(arrivals, cx);
        }
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        if let Ok(VendorFileReport::FileReceived { url, bytes }) =
            VendorFileReport::deserialize(report)
        {
            self.downloads.received(&url, bytes, cx);
        }
    }

    fn observe(&mut self, happening: &Happening, _: &mut Context) {
        match *happening {
            Happening::Command(_, Command::Restart | Command::RestartUnguarded) => {
                self.files.retain(|_, it| {
                    matches!(
                        it,
                        File::Loading(_) | File::Downloading | File::Loaded(FileOutcome::Ready)
                    )
                });
            }
            Happening::AppReset(app) => {
                self.declined.remove(&app);
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let failures = self.downloads.advance(cx);
        self.take(failures, cx);
    }

    fn deadline(&self) -> Option<Millis> {
        self.downloads.deadline()
    }
}

impl Libraries {
    fn ask(&self, app: AppId, missing: &[LibraryUse], cx: &mut Context) {
        let titles: IndexSet<_> = missing.iter().map(|it| it.title.clone()).collect();
        cx.request(
            app,
            ConsentTopic::Download {
                libraries: Vec::from_iter(titles),
                origins: self.downloads.origins(),
            },
        );
    }

    fn download(&mut self, missing: &[LibraryUse], cx: &mut Context) {
        for library in missing {
            self.agreed.insert(library.file.clone());
            self.files.insert(library.file.clone(), File::Downloading);
        }
        self.downloads.add(missing, cx);
    }

    fn take(&mut self, arrivals: Vec<(String, Arrival)>, cx: &mut Context) {
        for (file, arrival) in arrivals {
            let state = match arrival {
                Arrival::Ready => File::Loaded(FileOutcome::Ready),
                Arrival::Failed(reason) => File::DownloadFailed(reason),
                Arrival::Text(text) => {
                    let file = file.clone();
                    File::Loading(cx.query(VendorFileQuery::KeepFile { file, text }))
                }
            };
            self.files.insert(file, state);
        }
    }

    fn show_progress(&self, app: AppId, files_left: usize, cx: &mut Context) {
        let note = cx
            .party(app)
            .ok()
            .and_then(|it| it.dialogue().note.as_ref());
        if files_left > 0 {
            let kilobytes = self.downloads.kilobytes();
            let progress = Note::Downloading {
                files_left,
                kilobytes,
            };
            cx.note(app, Some(progress));
        } else if matches!(note, Some((Note::Downloading { .. }, _))) {
            cx.note(app, None);
        }
    }
}

impl File {
    /// Why the library cannot be used, and what the reader can do about that.
    fn failure(&self, title: &str) -> Option<Text> {
        Some(match self {
            Self::Loading(_) | Self::Downloading | Self::Loaded(FileOutcome::Ready) => return None,
            Self::Loaded(FileOutcome::Missing) => text!(
                "{} could not be loaded: SillyTavern does not serve its file. Update SillyTavern.",
                title
            ),
            Self::Loaded(FileOutcome::Altered) => text!(
                "{} could not be loaded: its installed file has been changed. Install Ember again.",
                title
            ),
            Self::Unreadable(reason) => text!(
                "{} could not be loaded: {}. Check that SillyTavern is running, then press Run again.",
                title,
                reason
            ),
            Self::DownloadFailed(reason) => text!(
                "{} could not be downloaded: {}. Check your connection or proxy, then press Run again. \
                 Or install Ember from its release archive, which includes all libraries.",
                title,
                reason
            ),
        })
    }
}

fn fail(app: AppId, message: Text, cx: &mut Context) {
    cx.record(app, LogTopic::Error, message.clone());
    let message = message.into();
    cx.halt(app, Trouble::LibraryMissing { message });
}

fn load(library: &LibraryUse, cx: &mut Context) -> File {
    File::Loading(cx.query(VendorFileQuery::LoadFile {
        file: library.file.clone(),
        binary: library.binary,
        has_checksum: library.integrity.is_some(),
        download: None,
    }))
}

fn libraries(app: AppId, cx: &Context) -> Vec<LibraryUse> {
    if let Some(page) = cx.app(app).ok().and_then(App::page) {
        return page.libraries.clone();
    }
    let blocks = cx.party(app).into_iter().flat_map(Party::blocks);
    let codes = blocks.filter_map(|it| it.code().ok());
    let aliases = codes.flat_map(|it| it.analysis.libraries.iter().cloned());
    ember_page::library_files(&Vec::from_iter(aliases))
}

/// The user has then agreed to a download, with the libraries that it needs.
fn has_outside_code(app: AppId, cx: &Context) -> bool {
    let blocks = cx.party(app).into_iter().flat_map(Party::blocks);
    let mut files = blocks.flat_map(|it| it.outside()).flat_map(Outside::files);
    files.any(|it| it.kind != OutsideKind::Stylesheet)
}
