//! Supplies the file for an address: its kept copy, or else a download that is then kept.

use std::collections::{HashMap, HashSet};

use ember_analysis::OutsideKind;
use ember_page::{Absence, Supplied, Wanted};
use ember_text::{Text, text};

use super::copies::{Copies, hash_of};
use super::downloads::Downloads;
use super::list::{CodeList, Entry};
use crate::kernel::{Context, Finished};

#[derive(Default)]
pub struct Store {
    pub list: CodeList,
    pub copies: Copies,
    pub downloads: Downloads,
    /// Why each download failed since the page was loaded.
    failures: HashMap<String, Text>,
    /// The addresses that are to be fetched, or fetched again.
    agreed: HashSet<String>,
}

impl Store {
    /// Whether the user has yet to say anything about this address.
    pub fn is_open(&self, address: &str) -> bool {
        self.list.get(address).is_none() && !self.agreed.contains(address)
    }

    /// Lets the address be fetched, also if that has failed before.
    pub fn agree(&mut self, address: &str) {
        self.failures.remove(address);
        self.agreed.insert(address.into());
    }

    pub fn set(&mut self, address: &str, entry: Option<Entry>) {
        self.failures.remove(address);
        self.agreed.remove(address);
        self.list.set(address, entry);
    }

    /// Only for an address that the user has answered about, or that an agreed file names.
    pub fn supply(&mut self, wanted: Wanted, cx: &mut Context) -> Option<Supplied> {
        let (named, address) = (wanted.named, &wanted.named.address);
        // Each page load tries again, unless that would hold up an app that can do without.
        let is_worth_waiting =
            !named.is_dispensable() && (named.at_start || named.kind == OutsideKind::Page);
        let entry = self.list.get(address).cloned();
        let kept_hash = match entry {
            Some(Entry::Declined) => return Some(Err(Absence::Declined)),
            Some(Entry::Kept { hash, .. }) if !self.copies.is_lost(&hash) => {
                return self.copies.file(&hash, wanted, cx);
            }
            Some(Entry::Kept { hash, .. }) => Some(hash),
            Some(Entry::Failed { reason })
                if !is_worth_waiting && !self.agreed.contains(address) =>
            {
                return Some(Err(Absence::Failed(reason.0)));
            }
            _ => None,
        };
        if let Some(reason) = self.failures.get(address) {
            return Some(Err(Absence::Failed(reason.clone())));
        }
        let fetched = self.downloads.take(address, cx)?.and_then(|text| {
            match kept_hash
                .as_ref()
                .is_none_or(|hash| *hash == hash_of(&text))
            {
                true => Ok(self.copies.add(text)),
                false => Err(text!(
                    "the kept copy is gone, and the file on its site has changed. \
                              To take that one, check for updates in the Inspector"
                )),
            }
        });
        // What cannot run is not kept: it may be an error page from somewhere on the way.
        let (file, entry) = match fetched {
            Ok(hash) => match self.copies.file(&hash, wanted, cx)? {
                Err(Absence::Failed(reason)) => self.failed(address, reason),
                file => {
                    self.copies.keep(&hash, cx);
                    let earlier = None;
                    (file, Entry::Kept { hash, earlier })
                }
            },
            Err(reason) => self.failed(address, reason),
        };
        if kept_hash.is_none() {
            self.list.set(address, Some(entry));
        }
        Some(file)
    }

    fn failed(&mut self, address: &str, reason: Text) -> (Supplied, Entry) {
        self.failures.insert(address.into(), reason.clone());
        (
            Err(Absence::Failed(reason.clone())),
            Entry::Failed {
                reason: reason.into(),
            },
        )
    }

    pub fn finished(&mut self, finished: Finished, cx: &mut Context) {
        self.list.finished(&finished, cx);
        self.copies.finished(&finished, cx);
        self.downloads.finished(finished, cx);
    }

    pub fn settle(&mut self, cx: &mut Context) {
        self.list.retry(cx);
        self.copies.retry(cx.now());
        // An entry is written after its copy.
        if self.downloads.is_idle() && !self.copies.is_writing() {
            self.list.save(cx);
        }
    }
}
