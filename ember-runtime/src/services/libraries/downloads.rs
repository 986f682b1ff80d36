//! Downloads library files from whichever mirror has them.
//!
//! A mirror that makes no headway is not given up at once, since the reader's own connection may
//! be the slow one. The next is asked as well, and the first good answer ends the others.

use ember_page::{LibraryUse, verify_library_file};
use ember_text::{Text, text};

use super::combined;
use super::mirrors::{Mirror, Mirrors};
use super::tasks::{FileOutcome, VendorFileQuery};
use crate::kernel::{Context, Finished};
use crate::protocol::{Millis, TaskId};

/// The time without headway after which the next mirror is asked too.
const PATIENCE_MS: Millis = 2_500;
/// The time without a byte after which a mirror is given up.
const SILENCE_MS: Millis = ember_broker::limits::SILENCE_MS;
const DOWNLOADS_AT_ONCE: usize = 12;
const FILES_IN_A_REQUEST: usize = 30;
/// Room in a response for what the mirror adds.
const SPARE_BYTES: usize = 64_000;

/// How a mirror has failed.
#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Silent,
    Error,
    Altered,
}

#[derive(Default)]
pub struct Downloads {
    mirrors: Mirrors,
    memory: Memory,
    /// The first few are running.
    queue: Vec<Download>,
    /// Since the queue was last empty.
    bytes: u64,
}

/// What is known of the mirror that worked last, on an earlier visit too.
#[derive(Default, PartialEq)]
enum Memory {
    #[default]
    Unread,
    Reading(TaskId),
    Read(Option<String>),
}

/// What one request brings: a file, or several of one library.
struct Download {
    files: Vec<LibraryUse>,
    attempts: Vec<Attempt>,
    /// Each mirror that is out, and why.
    failures: Vec<(&'static str, Failure)>,
}

struct Attempt {
    task: TaskId,
    origin: &'static str,
    url: String,
    started: Millis,
    bytes: u64,
}

/// What has become of a file.
pub enum Arrival {
    Ready,
    /// Its text came with others, and the extension does not have it yet.
    Text(String),
    Failed(Text),
}

impl Downloads {
    /// The sites that a download may contact, in the order of trying.
    pub fn origins(&self) -> Vec<String> {
        self.mirrors.iter().map(|it| it.origin.into()).collect()
    }

    pub fn kilobytes(&self) -> usize {
        (self.bytes / 1000) as usize
    }

    pub fn add(&mut self, files: &[LibraryUse], cx: &mut Context) {
        if self.memory == Memory::Unread {
            self.memory = Memory::Reading(cx.query(VendorFileQuery::RecallMirror));
        }
        if self.queue.is_empty() {
            self.bytes = 0;
        }
        let libraries = files.chunk_by(|a, b| a.title == b.title);
        let requests = libraries.flat_map(|it| it.chunks(FILES_IN_A_REQUEST));
        self.queue.extend(requests.map(Download::of));
    }

    pub fn received(&mut self, url: &str, bytes: u64, cx: &mut Context) {
        let Some((at, nth)) = self.find(|it| it.url == url) else {
            return;
        };
        let download = &mut self.queue[at];
        let attempt = &mut download.attempts[nth];
        attempt.bytes += bytes;
        self.bytes += bytes;
        self.mirrors.hear(attempt.origin, bytes, cx.now());
        let expected: usize = download.files.iter().map(|it| it.bytes).sum();
        if attempt.bytes > (expected + SPARE_BYTES) as u64 {
            attempt.abort(cx);
            self.give_up(at, nth, Failure::Altered);
        }
    }

    /// Takes the end of a task, which need not be one of ours.
    pub fn finished(&mut self, finished: Finished, cx: &mut Context) -> Vec<(String, Arrival)> {
        if self.memory == Memory::Reading(finished.task) {
            let origin = (finished.result.ok()).and_then(|it| it.as_str().map(String::from));
            origin.iter().for_each(|it| self.mirrors.put_first(it));
            self.memory = Memory::Read(origin);
            return Vec::new();
        }
        let Some((at, nth)) = self.find(|it| it.task == finished.task) else {
            return Vec::new();
        };
        let arrivals = match self.queue[at].read(finished) {
            Ok(arrivals) => arrivals,
            Err(reason) => {
                self.give_up(at, nth, reason);
                return Vec::new();
            }
        };
        let mut download = self.queue.remove(at);
        self.remember(download.attempts.remove(nth).origin, cx);
        download.abort(cx);
        let rest = download.files.split_off(arrivals.len());
        self.queue.extend(rest.chunks(1).map(Download::of));
        let names = download.files.into_iter().map(|it| it.file);
        names.zip(arrivals).collect()
    }

    /// Starts and stops the requests whose time has come, and gives the files that cannot be had.
    pub fn advance(&mut self, cx: &mut Context) -> Vec<(String, Arrival)> {
        let (mut failed, mut at) = (Vec::new(), 0);
        while at < self.running().len() {
            let is_silent = |it: &Attempt| self.heard_at(it) + SILENCE_MS <= cx.now();
            if let Some(nth) = self.queue[at].attempts.iter().position(is_silent) {
                self.queue[at].attempts[nth].abort(cx);
                self.give_up(at, nth, Failure::Silent);
            } else if self
                .next_step(&self.queue[at])
                .is_none_or(|it| it > cx.now())
            {
                at += 1;
            } else if let Some(&mirror) = self.untried_mirror(&self.queue[at]) {
                let download = &mut self.queue[at];
                (download.attempts.iter()).for_each(|it| self.mirrors.put_last(it.origin));
                download.start(&mirror, cx);
            } else if self.queue[at].files.len() > 1 {
                let download = self.queue.remove(at);
                download.abort(cx);
                (self.queue).extend(download.files.chunks(1).map(Download::of));
            } else {
                failed.extend(self.fail_library(at, cx));
                at = 0;
            }
        }
        failed
    }

    /// When `advance` next has something to do.
    pub fn deadline(&self) -> Option<Millis> {
        let attempts = self.running().iter().flat_map(|it| &it.attempts);
        let silences = attempts.map(|it| self.heard_at(it) + SILENCE_MS);
        let steps = self.running().iter().filter_map(|it| self.next_step(it));
        silences.chain(steps).min()
    }

    fn running(&self) -> &[Download] {
        match self.memory {
            Memory::Read(_) => &self.queue[..self.queue.len().min(DOWNLOADS_AT_ONCE)],
            _ => &[],
        }
    }

    /// When to ask another mirror or, with none left, to ask for the files one by one or to fail.
    fn next_step(&self, download: &Download) -> Option<Millis> {
        let attempts = download.attempts.iter();
        let latest = if self.untried_mirror(download).is_some() {
            attempts.map(|it| self.latest(it, |it| it.headway_at)).max()
        } else if download.files.len() > 1 {
            attempts.map(|it| self.heard_at(it)).max()
        } else {
            return download.attempts.is_empty().then_some(0);
        };
        Some(latest.map_or(0, |it| it + PATIENCE_MS))
    }

    fn heard_at(&self, attempt: &Attempt) -> Millis {
        self.latest(attempt, |it| it.heard_at)
    }

    /// Requests to one mirror share a connection, so news of any of them counts for all.
    fn latest(&self, attempt: &Attempt, time: fn(&Mirror) -> Millis) -> Millis {
        let mirror = self.mirrors.iter().find(|it| it.origin == attempt.origin);
        mirror.map_or(0, time).max(attempt.started)
    }

    fn untried_mirror(&self, download: &Download) -> Option<&Mirror> {
        self.mirrors.serving(download.files.len()).find(|mirror| {
            download
                .attempts
                .iter()
                .all(|it| it.origin != mirror.origin)
                && download.failures.iter().all(|it| it.0 != mirror.origin)
        })
    }

    /// The places of a download in the queue and of one of its attempts.
    fn find(&self, matches: impl Fn(&Attempt) -> bool) -> Option<(usize, usize)> {
        (self.queue.iter().enumerate())
            .find_map(|(at, it)| Some((at, it.attempts.iter().position(&matches)?)))
    }

    fn give_up(&mut self, at: usize, nth: usize, reason: Failure) {
        let download = &mut self.queue[at];
        let origin = download.attempts.remove(nth).origin;
        download.failures.push((origin, reason));
        // A mirror that will not join files may still serve them well one by one.
        if download.files.len() == 1 || reason == Failure::Silent {
            self.mirrors.put_last(origin);
        }
    }

    fn remember(&mut self, origin: &str, cx: &mut Context) {
        self.mirrors.put_first(origin);
        let memory = Memory::Read(Some(origin.into()));
        if self.memory != memory {
            self.memory = memory;
            let origin = origin.into();
            cx.query(VendorFileQuery::RememberMirror { origin });
        }
    }

    /// The rest of a library is of no use without this file.
    fn fail_library(&mut self, at: usize, cx: &mut Context) -> Vec<(String, Arrival)> {
        let (title, reason) = (
            self.queue[at].files[0].title.clone(),
            self.queue[at].reason(),
        );
        let ended = self.queue.extract_if(.., |it| it.files[0].title == title);
        (ended.inspect(|it| it.abort(cx)).flat_map(|it| it.files))
            .map(|it| (it.file, Arrival::Failed(reason.clone())))
            .collect()
    }
}

impl Download {
    fn of(files: &[LibraryUse]) -> Self {
        Self {
            files: files.to_vec(),
            attempts: Vec::new(),
            failures: Vec::new(),
        }
    }

    fn start(&mut self, mirror: &Mirror, cx: &mut Context) {
        let url = mirror.address(&self.files);
        let task = cx.query(match &self.files[..] {
            [only] => VendorFileQuery::LoadFile {
                file: only.file.clone(),
                binary: only.binary,
                has_checksum: true,
                download: Some(url.clone()),
            },
            _ => VendorFileQuery::FetchCombined { url: url.clone() },
        });
        self.attempts.push(Attempt {
            task,
            origin: mirror.origin,
            url,
            started: cx.now(),
            bytes: 0,
        });
    }

    /// What an attempt has brought of the files, from the first on.
    fn read(&self, finished: Finished) -> Result<Vec<Arrival>, Failure> {
        let value = finished.result.map_err(|_| Failure::Silent)?;
        if self.files.len() == 1 {
            return match serde_json::from_value(value) {
                Ok(FileOutcome::Ready) => Ok(vec![Arrival::Ready]),
                Ok(FileOutcome::Altered) => Err(Failure::Altered),
                _ => Err(Failure::Error),
            };
        }
        let response = value.as_str().ok_or(Failure::Error)?;
        let texts = combined::split(response, &self.files, verify_library_file);
        match texts.is_empty() {
            true => Err(Failure::Altered),
            false => Ok(texts.into_iter().map(Arrival::Text).collect()),
        }
    }

    fn abort(&self, cx: &mut Context) {
        self.attempts.iter().for_each(|it| it.abort(cx));
    }

    fn reason(&self) -> Text {
        let clause = |reason: Failure| {
            let origins = self.failures.iter().filter(|it| it.1 == reason);
            let sites = Vec::from_iter(origins.map(|it| it.0.trim_start_matches("https://")));
            let sites = sites.join(", ");
            (!sites.is_empty()).then(|| match reason {
                Failure::Silent => text!("{} did not answer", sites),
                Failure::Error => text!("{} answered with an error", sites),
                Failure::Altered => text!("{} sent something else", sites),
            })
        };
        let clauses = [Failure::Silent, Failure::Error, Failure::Altered]
            .into_iter()
            .filter_map(clause);
        clauses
            .reduce(|all, it| text!("{}; {}", all, it))
            .unwrap_or_default()
    }
}

impl Attempt {
    fn abort(&self, cx: &mut Context) {
        let url = self.url.clone();
        cx.query(VendorFileQuery::AbortFile { url });
    }
}
