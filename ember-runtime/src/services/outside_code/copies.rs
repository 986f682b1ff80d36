//! The texts of fetched files, each under its hash among the user's files.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use ember_analysis::{Fetched, ImportMap, OutsideKind};
use ember_page::{OutsideFile, Supplied, Wanted};

use serde::Serialize;
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::kernel::{Context, Finished};
use crate::protocol::{Millis, TaskId, Warning};
use crate::store::retry::Retry;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum CopyQuery {
    /// Gives the text, if it is there.
    ReadCopy {
        hash: String,
    },
    WriteCopy {
        hash: String,
        text: String,
    },
}

#[derive(Default)]
pub struct Copies {
    texts: HashMap<String, Text>,
    writing: HashSet<TaskId>,
    retry: Retry,
    /// Each text is parsed once for each way in which it is loaded.
    files: HashMap<(String, String, OutsideKind, ImportMap), Supplied>,
}

#[derive(PartialEq)]
enum Text {
    Reading(TaskId),
    /// The server gave an error, which does not say that it is gone.
    Unread,
    Ready(String),
    /// It is gone from the server, or no longer matches its hash.
    Lost,
}

pub fn hash_of(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

impl Copies {
    /// Holds a text in memory, and gives its hash.
    pub fn add(&mut self, text: String) -> String {
        let hash = hash_of(&text);
        self.texts.insert(hash.clone(), Text::Ready(text));
        hash
    }

    /// Stores a text that has been added. The server takes no empty file, and none is needed.
    pub fn keep(&mut self, hash: &str, cx: &mut Context) {
        if let Some(Text::Ready(text)) = self.texts.get(hash)
            && !text.is_empty()
        {
            let (hash, text) = (hash.into(), text.clone());
            self.writing
                .insert(cx.query(CopyQuery::WriteCopy { hash, text }));
        }
    }

    pub fn is_writing(&self) -> bool {
        !self.writing.is_empty()
    }

    pub fn is_lost(&self, hash: &str) -> bool {
        self.texts.get(hash) == Some(&Text::Lost)
    }

    /// The file with this hash, once its text is there.
    pub fn file(&mut self, hash: &str, wanted: Wanted, cx: &mut Context) -> Option<Supplied> {
        let text = (self.texts.entry(hash.into()))
            .or_insert_with(|| Text::Reading(cx.query(CopyQuery::ReadCopy { hash: hash.into() })));
        let Text::Ready(text) = text else { return None };
        let from = Fetched {
            address: &wanted.named.address,
            kind: wanted.named.kind,
            import_map: wanted.import_map,
        };
        let key = (
            hash.into(),
            from.address.into(),
            from.kind,
            from.import_map.clone(),
        );
        let read = || OutsideFile::read(text, from).map(Rc::new);
        Some(self.files.entry(key).or_insert_with(read).clone())
    }

    pub fn finished(&mut self, finished: &Finished, cx: &mut Context) {
        if self.writing.remove(&finished.task)
            && let Err(cause) = finished.result.clone()
        {
            cx.warn(Warning::OutsideCodeNotKept {
                cause: cause.into(),
            });
        }
        let mut texts = self.texts.iter_mut();
        if let Some((hash, text)) = texts.find(|(_, it)| **it == Text::Reading(finished.task)) {
            *text = match finished
                .result
                .as_ref()
                .map(|it| it.as_str().unwrap_or_default())
            {
                Ok(read) if hash_of(read) == *hash => Text::Ready(read.into()),
                Ok(_) => Text::Lost,
                Err(_) => Text::Unread,
            };
            match finished.result.clone() {
                Ok(_) => self.retry.succeed(),
                // Readings that fail together count once.
                Err(_) if cx.now() < self.retry.not_before() => {}
                Err(cause) if self.retry.fail(cx.now()) => cx.warn(Warning::OutsideCodeUnread {
                    cause: cause.into(),
                }),
                Err(_) => {}
            }
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        (self.texts.values().any(|it| *it == Text::Unread)).then(|| self.retry.not_before())
    }

    /// Forgets the readings that failed, so that the apps that still wait start them again.
    pub fn retry(&mut self, now: Millis) {
        if self.retry.not_before() <= now {
            self.texts.retain(|_, it| *it != Text::Unread);
        }
    }
}
