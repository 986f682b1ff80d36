//! The worker of one holder: what it has been given, and what it may have.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use ember_format::Permission;

use super::protocol::{BookEntry, ReadableBook};
use super::sources::{Compiled, Source, Sources};
use crate::kernel::{Context, Party};
use crate::protocol::Holder;

#[derive(Default)]
pub struct Realm {
    /// `None` until a worker is needed, and after one has been ended.
    pub worker: Option<Worker>,
    /// What the user is asked about: what its sources show, and what it has tried since.
    pub needs: BTreeSet<Permission>,
    /// How many of the last messages it reads.
    pub messages: usize,
    /// The lorebooks of others that it has looked for.
    pub other_books: BTreeSet<String>,
}

pub struct Worker {
    pub number: u32,
    /// What it was allowed to read when it began. It must end if that is taken back.
    pub reads: Vec<Permission>,
    codes: HashSet<u32>,
    /// The versions of the lorebooks that it has.
    books: Option<Vec<u32>>,
    /// The entries that `getwi` may run and that have macros.
    pub with_macros: Vec<Compiled>,
}

pub fn allows(holder: &Holder, permission: Permission, cx: &Context) -> bool {
    (cx.review_for(holder)).is_some_and(|it| cx.grants().allows(it.subject(), permission))
}

/// What a holder may read of what is not its own.
pub fn reads(holder: &Holder, cx: &Context) -> Vec<Permission> {
    let all = [Permission::VariablesRead, Permission::LorebookRead].into_iter();
    all.filter(|it| allows(holder, *it, cx)).collect()
}

impl Realm {
    /// Its own lorebooks, and then those of the character and the chat that it may read.
    pub fn books<'a>(
        &self,
        holder: &Holder,
        active: &'a [Rc<Source>],
        cx: &Context,
    ) -> Vec<&'a Source> {
        let lorebooks = || active.iter().map(|it| &**it).filter(|it| it.is_lorebook());
        let is_lent = |it: &&Source| {
            it.can_be_lent_to(holder)
                && self.other_books.contains(&it.key)
                && allows(holder, Permission::LorebookRead, cx)
        };
        let own = lorebooks().filter(|it| it.holder == *holder);
        own.chain(lorebooks().filter(is_lent)).collect()
    }
}

impl Worker {
    pub fn new(number: u32, reads: Vec<Permission>) -> Self {
        Self {
            number,
            reads,
            codes: HashSet::new(),
            books: None,
            with_macros: Vec::new(),
        }
    }

    /// The template's code, the first time.
    pub fn code(&mut self, compiled: &Compiled) -> Option<(u32, String)> {
        let template = (*compiled.result).as_ref().ok()?;
        (self.codes.insert(compiled.number)).then(|| (compiled.number, template.code.clone()))
    }

    /// The lorebooks, if it does not have these. With `texts` their entries' code goes into `codes`.
    pub fn books(
        &mut self,
        books: &[&Source],
        texts: bool,
        sources: &Sources,
        codes: &mut Vec<(u32, String)>,
    ) -> Option<Vec<ReadableBook>> {
        let versions = Vec::from_iter(books.iter().map(|it| it.version).chain([texts.into()]));
        if self.books.replace(versions.clone()) == Some(versions) {
            return None;
        }
        self.with_macros.clear();
        let mut readable = Vec::new();
        for book in books {
            let mut sorted = Vec::from_iter(book.entries.iter());
            sorted.sort_by_key(|it| {
                (
                    Reverse(it.data.depth),
                    it.data.order as i64,
                    Reverse(it.data.uid),
                )
            });
            let entries = sorted.into_iter().map(|entry| {
                let compiled = sources.compile(if texts { entry.read().body } else { "" });
                codes.extend(self.code(&compiled));
                if !compiled.macros().is_empty() {
                    self.with_macros.push(compiled.clone());
                }
                BookEntry {
                    uid: entry.data.uid,
                    title: entry.data.title.clone(),
                    enabled: entry.data.enabled,
                    template: compiled.number,
                }
            });
            readable.push(ReadableBook {
                name: book.key.clone(),
                entries: entries.collect(),
            });
        }
        Some(readable)
    }
}
