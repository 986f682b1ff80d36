//! Which templates run for a prompt, whose they are, and in which order.
//!
//! They run twice. Before the host's scan, all that may be triggered run, so that the scan and its
//! budget see what they print and not their source. After it, only those that were triggered run,
//! and only that run counts.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

use ember_template::{Role, Side, join};
use indexmap::{IndexMap, IndexSet};

use super::protocol::{RunPiece, SourceKind};
use super::sources::{Compiled, Source, SourceEntry, Sources};
use crate::prompt::protocol::{Activation, EntryAddress};
use crate::protocol::Holder;

/// The host's number for a place among the chat's messages.
const AT_DEPTH: u32 = 4;
/// Its numbers for all places, from the top of a prompt to the bottom.
const POSITIONS: [u32; 7] = [0, 1, 5, 6, 2, 3, AT_DEPTH];

/// When templates run, in the making of a prompt.
#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    /// The host reads a card's fields before it looks at any lorebook.
    CardFields,
    BeforeScan,
    /// With the entries that are triggered, in the order in which they were.
    AfterScan(Vec<EntryAddress>),
}

/// The templates of one holder.
#[derive(Clone)]
pub struct Batch {
    pub holder: Holder,
    pub pieces: Vec<Piece>,
}

#[derive(Clone)]
pub struct Piece {
    pub run: RunPiece,
    pub compiled: Compiled,
    pub purpose: Purpose,
    /// The later entries that are part of this template.
    pub joined: Vec<EntryAddress>,
}

/// What becomes of a piece's output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// It stands in the place of its entry.
    Text,
    /// It says whether the entry may be used.
    Condition,
    Edge(Side, Option<usize>),
    Nothing,
}

/// The presets' batch comes first, as their first prompts do.
pub fn plan(
    active: &[Rc<Source>],
    phase: &Phase,
    activated: &[Activation],
    sources: &Sources,
) -> Vec<Batch> {
    let mut by_holder = IndexMap::<_, Vec<_>>::new();
    for source in active {
        by_holder.entry(&source.holder).or_default().push(&**source);
    }
    by_holder.sort_by_key(|holder, _| !matches!(holder, Holder::Preset { .. }));
    let batches = by_holder.into_iter().map(|(holder, own)| {
        let mut planner = Planner {
            own,
            phase,
            activated,
            sources,
            pieces: Vec::new(),
            places: 0,
        };
        planner.add_all();
        Batch {
            holder: holder.clone(),
            pieces: planner.pieces,
        }
    });
    let does_something =
        |batch: &Batch| batch.pieces.iter().any(|it| it.purpose != Purpose::Nothing);
    batches.filter(does_something).collect()
}

struct Planner<'a> {
    own: Vec<&'a Source>,
    phase: &'a Phase,
    activated: &'a [Activation],
    sources: &'a Sources,
    pieces: Vec<Piece>,
    places: usize,
}

impl<'a> Planner<'a> {
    fn add_all(&mut self) {
        let lore = self.entries(Source::is_lorebook);
        let mut special = lore.clone();
        special.retain(|it| it.role != Role::Lore && it.is_in_force());
        special.sort_by(|a, b| a.data.order.total_cmp(&b.data.order));
        self.add_special(&special, |it| it == Role::InitialVariables);
        self.add_special(&special, |it| it == Role::Setup);
        if *self.phase == Phase::CardFields {
            for field in self.entries(|it| it.kind == SourceKind::CardFields) {
                self.add_place(&[field]);
            }
            return;
        }
        self.add_special(&special, |it| matches!(it, Role::Edge(Side::Before, _)));
        let mut prompts = self.entries(|it| it.kind == SourceKind::Preset);
        prompts.retain(|it| it.data.enabled);
        self.add_place(&prompts);
        let in_prompt = self.in_prompt(lore);
        if *self.phase == Phase::BeforeScan {
            in_prompt.iter().for_each(|it| self.add_condition(it));
        }
        for place in in_prompt.chunk_by(|a, b| place_of(a) == place_of(b)) {
            self.add_place(place);
        }
        self.add_special(&special, |it| matches!(it, Role::Edge(Side::After, _)));
    }

    fn entries(&self, is_wanted: impl Fn(&Source) -> bool) -> Vec<&'a SourceEntry> {
        let sources = self.own.iter().copied().filter(|it| is_wanted(it));
        sources.flat_map(|it| &*it.entries).collect()
    }

    /// The lore that is in the prompt or may be, as the host would arrange it.
    fn in_prompt(&self, mut lore: Vec<&'a SourceEntry>) -> Vec<&'a SourceEntry> {
        lore.retain(|it| it.role == Role::Lore);
        if let Phase::AfterScan(triggered) = self.phase {
            let triggered = IndexSet::<_>::from_iter(triggered);
            lore.retain(|it| triggered.contains(&it.address));
            lore.sort_by_cached_key(|it| triggered.get_index_of(&it.address));
        } else {
            let activated = HashSet::<_>::from_iter(self.activated.iter().map(|it| &it.entry));
            lore.retain(|it| it.data.enabled || activated.contains(&it.address));
        }
        // Of two with the same order, the host puts the later one first.
        lore.reverse();
        lore.sort_by(|a, b| {
            (place_of(a).cmp(&place_of(b))).then(a.data.order.total_cmp(&b.data.order))
        });
        lore
    }

    fn add_special(&mut self, entries: &[&SourceEntry], has_role: impl Fn(Role) -> bool) {
        for entry in entries.iter().filter(|it| has_role(it.role)) {
            let purpose = match entry.role {
                Role::Edge(side, message) => Purpose::Edge(side, message),
                _ => Purpose::Nothing,
            };
            let read = entry.read();
            // Such an entry is not the host's to drop, so its condition is part of its text.
            let compiled = match read.guarded_source() {
                Some(source) => self.sources.compile(&source),
                None => self.sources.compile(read.body),
            };
            self.places += 1;
            let piece = self.add(entry, compiled, purpose);
            piece.run.is_trial = entry.role == Role::Setup;
            piece.run.gives_initial_values = entry.role == Role::InitialVariables;
        }
    }

    fn add_condition(&mut self, entry: &SourceEntry) {
        if let Some(source) = entry.read().condition_source() {
            self.places += 1;
            let compiled = self.sources.compile(&source);
            self.add(entry, compiled, Purpose::Condition).run.is_trial = true;
        }
    }

    /// Entries that the host joins into one text.
    fn add_place(&mut self, entries: &[&SourceEntry]) {
        if !entries.iter().any(|it| it.is_template) {
            return;
        }
        self.places += 1;
        let texts = Vec::from_iter(entries.iter().map(|it| it.read().body));
        for found in join(&texts, |it| self.sources.compile(it)) {
            let [first, rest @ ..] = &entries[found.texts] else {
                continue;
            };
            let is_forced =
                || (self.activated.iter()).any(|it| it.force && it.entry == first.address);
            let is_certain =
                first.read().condition.is_none() && (first.data.constant || is_forced());
            let is_trial = *self.phase == Phase::BeforeScan && !is_certain;
            let piece = self.add(first, found.compiled, Purpose::Text);
            piece.run.is_trial = is_trial;
            piece.joined = rest.iter().map(|it| it.address.clone()).collect();
        }
    }

    fn add(&mut self, entry: &SourceEntry, compiled: Compiled, purpose: Purpose) -> &mut Piece {
        self.pieces.push_mut(Piece {
            run: RunPiece {
                template: compiled.number,
                entry: entry.address.clone(),
                place: self.places,
                is_private: entry.read().is_private,
                is_trial: false,
                gives_initial_values: false,
            },
            compiled,
            purpose,
            joined: Vec::new(),
        })
    }
}

fn place_of(entry: &SourceEntry) -> (usize, Reverse<u32>, u32) {
    let data = &entry.data;
    let rank = POSITIONS.iter().position(|it| *it == data.position);
    let (depth, role) = if data.position == AT_DEPTH {
        (data.depth, data.role)
    } else {
        (0, 0)
    };
    (rank.unwrap_or(POSITIONS.len()), Reverse(depth), role)
}
