//! Fetches an app's outside files again, and says what taking them would change.

use std::collections::BTreeSet;
use std::rc::Rc;

use ember_analysis::Analysis;
use ember_format::Permission;
use ember_page::{Absence, Outside, Supplied, Wanted, readable_address};
use ember_text::Text;
use indexmap::{IndexMap, IndexSet};

use super::list::Entry;
use super::store::Store;
use crate::kernel::{Context, FoundBlock, reading};
use crate::protocol::UpdateCheck;

/// One check for updates. Nothing that it fetches runs or is stored before `accept`.
pub struct Check {
    blocks: Vec<Rc<FoundBlock>>,
    /// The hash of what each address gives now, or why it gives nothing.
    fresh: IndexMap<String, Result<String, Text>>,
    pub state: UpdateCheck,
}

impl Check {
    pub fn new(blocks: Vec<Rc<FoundBlock>>) -> Self {
        Self {
            blocks,
            fresh: IndexMap::new(),
            state: UpdateCheck::Checking,
        }
    }

    pub fn advance(&mut self, store: &mut Store, cx: &mut Context) {
        if self.state != UpdateCheck::Checking {
            return;
        }
        let mut gathered = Vec::new();
        for block in self.blocks.clone() {
            let Some(own) = block.own_analysis() else {
                continue;
            };
            let gather = || Outside::gather(own, &mut |it| self.supply(it, store, cx));
            let outside = reading(block.fingerprint, gather);
            gathered.push(outside.map(|it| (it.added_to(own), it)));
        }
        if let Some(gathered) = gathered.into_iter().collect::<Option<Vec<_>>>() {
            self.state = self.compare(&gathered, store);
        }
    }

    /// Keeps what was fetched, and gives the addresses whose copies have changed.
    pub fn accept(self, store: &mut Store, cx: &mut Context) -> Vec<String> {
        if !matches!(self.state, UpdateCheck::Changed { .. }) {
            return Vec::new();
        }
        let mut changed = Vec::new();
        for (address, hash) in self.fresh {
            let Ok(hash) = hash else { continue };
            let before = kept_hash(store, &address).cloned();
            if before.as_ref() != Some(&hash) {
                store.copies.keep(&hash, cx);
                changed.push(address.clone());
            }
            let earlier = before.filter(|it| *it != hash);
            store.set(&address, Some(Entry::Kept { hash, earlier }));
        }
        changed
    }

    fn supply(&mut self, wanted: Wanted, store: &mut Store, cx: &mut Context) -> Option<Supplied> {
        let address = &wanted.named.address;
        if store.list.get(address) == Some(&Entry::Declined)
            || wanted.is_direct && store.is_open(address)
        {
            return Some(Err(Absence::Declined));
        }
        if !self.fresh.contains_key(address) {
            let hash = store
                .downloads
                .take(address, cx)?
                .map(|it| store.copies.add(it));
            self.fresh.insert(address.clone(), hash);
        }
        let file = match &self.fresh[address] {
            Ok(hash) => store.copies.file(hash, wanted, cx)?,
            Err(reason) => Err(Absence::Failed(reason.clone())),
        };
        if let Err(Absence::Failed(reason)) = &file {
            self.fresh.insert(address.clone(), Err(reason.clone()));
        }
        Some(file)
    }

    fn compare(&self, gathered: &[(Analysis, Outside)], store: &Store) -> UpdateCheck {
        let codes = || self.blocks.iter().filter_map(|it| it.code().ok());
        let was_absent = |address: &str| {
            let mut parts = codes().flat_map(|it| it.outside.parts());
            parts.any(|(it, part)| it == address && part.file.is_err())
        };
        let is_needed = |address: &str| {
            let files = gathered.iter().flat_map(|it| it.1.files());
            let mut uses = files.flat_map(|it| &it.analysis.outside);
            kept_hash(store, address).is_some()
                || uses.any(|it| it.address == address && it.at_start)
        };
        // Half an update would mix files that do not belong together.
        for (address, part) in gathered.iter().flat_map(|it| it.1.parts()) {
            if let Err(absence) = &part.file
                && is_needed(address)
                && !was_absent(address)
            {
                let message = absence.explain(address).into();
                return UpdateCheck::Failed { message };
            }
        }
        let is_new = |address, hash: &Result<_, _>| {
            (hash.as_ref()).is_ok_and(|it| kept_hash(store, address) != Some(it))
        };
        let changed = self
            .fresh
            .iter()
            .filter(|(address, hash)| is_new(address, hash));
        let files = Vec::from_iter(changed.map(|(address, _)| readable_address(address)));
        if files.is_empty() {
            return UpdateCheck::Current;
        }
        let before = needs(codes().map(|it| &it.analysis));
        let after = needs(gathered.iter().map(|it| &it.0));
        UpdateCheck::Changed {
            files,
            gained: Vec::from_iter(&after.0 - &before.0),
            dropped: Vec::from_iter(&before.0 - &after.0),
            new_origins: Vec::from_iter(&after.1 - &before.1),
        }
    }
}

fn kept_hash<'s>(store: &'s Store, address: &str) -> Option<&'s String> {
    match store.list.get(address)? {
        Entry::Kept { hash, .. } => Some(hash),
        _ => None,
    }
}

fn needs<'a>(all: impl Iterator<Item = &'a Analysis>) -> (BTreeSet<Permission>, IndexSet<String>) {
    let (mut permissions, mut origins) = (BTreeSet::new(), IndexSet::new());
    for analysis in all {
        permissions.extend(analysis.permissions());
        origins.extend(analysis.origins.iter().cloned());
    }
    (permissions, origins)
}
