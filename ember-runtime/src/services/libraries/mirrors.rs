//! The sites that serve the libraries, and which of them to try first.
//!
//! Any of them will do, because every file is checked against its hash.

use ember_page::LibraryUse;

use crate::protocol::Millis;

/// A mirror counts as making headway each time it has sent this much more.
const HEADWAY_BYTES: u64 = 4_000;

/// The first is often blocked in mainland China, and the next three are the usual ways round that.
const MIRRORS: [Mirror; 5] = [
    Mirror::like_jsdelivr("https://cdn.jsdelivr.net"),
    Mirror::like_jsdelivr("https://testingcf.jsdelivr.net"),
    Mirror::like_jsdelivr("https://cdn.jsdmirror.com"),
    Mirror::like_jsdelivr("https://fastly.jsdelivr.net"),
    Mirror {
        is_like_jsdelivr: false,
        ..Mirror::like_jsdelivr("https://unpkg.com")
    },
];

#[derive(Clone, Copy)]
pub struct Mirror {
    pub origin: &'static str,
    /// It has packages under `/npm/`, and joins files under `/combine/`.
    is_like_jsdelivr: bool,
    bytes: u64,
    /// When it last sent anything, for any file.
    pub heard_at: Millis,
    pub headway_at: Millis,
}

/// The most promising first.
pub struct Mirrors([Mirror; MIRRORS.len()]);

impl Mirror {
    const fn like_jsdelivr(origin: &'static str) -> Self {
        Self {
            origin,
            is_like_jsdelivr: true,
            bytes: 0,
            heard_at: 0,
            headway_at: 0,
        }
    }

    /// The address of one file, or of several in one response.
    pub fn address(&self, files: &[LibraryUse]) -> String {
        let folder = if self.is_like_jsdelivr { "npm/" } else { "" };
        let paths = Vec::from_iter(files.iter().map(|it| format!("{folder}{}", it.file)));
        let combine = if files.len() > 1 { "combine/" } else { "" };
        format!("{}/{combine}{}", self.origin, paths.join(","))
    }
}

impl Default for Mirrors {
    fn default() -> Self {
        Self(MIRRORS)
    }
}

impl Mirrors {
    pub fn iter(&self) -> impl Iterator<Item = &Mirror> {
        self.0.iter()
    }

    /// Those worth asking for this many files at once. One that cannot join files is a better bet
    /// than all behind it, which have failed.
    pub fn serving(&self, files: usize) -> impl Iterator<Item = &Mirror> {
        (self.iter()).take_while(move |it| files == 1 || it.is_like_jsdelivr)
    }

    pub fn hear(&mut self, origin: &str, bytes: u64, now: Millis) {
        for mirror in self.0.iter_mut().filter(|it| it.origin == origin) {
            if mirror.bytes % HEADWAY_BYTES + bytes >= HEADWAY_BYTES {
                mirror.headway_at = now;
            }
            (mirror.bytes, mirror.heard_at) = (mirror.bytes + bytes, now);
        }
    }

    pub fn put_first(&mut self, origin: &str) {
        self.0.sort_by_key(|it| it.origin != origin);
    }

    pub fn put_last(&mut self, origin: &str) {
        self.0.sort_by_key(|it| it.origin == origin);
    }
}
