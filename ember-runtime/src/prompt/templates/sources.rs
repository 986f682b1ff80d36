//! The lorebooks, cards and presets of the open chat, with each template compiled once.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use ember_template::{Entry, Error, Role, Template};
use indexmap::IndexMap;

use super::protocol::{EntryData, SourceData, SourceKind};
use crate::prompt::budget::serves_the_variables;
use crate::prompt::protocol::EntryAddress;
use crate::prompt::second_model::Audience;
use crate::protocol::Holder;

pub struct Source {
    pub key: String,
    pub name: String,
    pub kind: SourceKind,
    pub holder: Holder,
    pub version: u32,
    pub entries: Rc<[SourceEntry]>,
}

pub struct SourceEntry {
    pub address: EntryAddress,
    pub data: EntryData,
    pub role: Role,
    /// Its text has tags, or it is none of the host's business.
    pub is_template: bool,
    pub serves_the_variables: bool,
    pub audience: Audience,
    /// It may run other entries, so its worker needs their texts.
    pub reads_entries: bool,
    is_in_lorebook: bool,
}

/// A text with the number by which workers know its code.
#[derive(Clone)]
pub struct Compiled {
    pub number: u32,
    pub result: Rc<Result<Template, Error>>,
}

impl Compiled {
    /// Those in its code. One that does not compile has none.
    pub fn macros(&self) -> &[String] {
        (*self.result).as_ref().map_or(&[], |it| &it.macros)
    }
}

impl Borrow<Result<Template, Error>> for Compiled {
    fn borrow(&self) -> &Result<Template, Error> {
        &self.result
    }
}

#[derive(Default)]
pub struct Sources {
    /// By key. In a group, those of the members who are not speaking stay.
    all: IndexMap<String, Rc<Source>>,
    compiled: RefCell<HashMap<Box<str>, Compiled>>,
}

impl Source {
    pub fn is_lorebook(&self) -> bool {
        matches!(self.kind, SourceKind::StoryLore | SourceKind::UserLore)
    }

    /// Whether the holder may read it once the user allows that.
    pub fn can_be_lent_to(&self, holder: &Holder) -> bool {
        self.kind == SourceKind::StoryLore && self.holder != *holder
    }

    pub fn can_run(&self) -> bool {
        self.kind != SourceKind::Greetings
    }

    pub fn templates(&self) -> impl Iterator<Item = &SourceEntry> {
        self.entries.iter().filter(|it| it.is_template)
    }
}

impl SourceEntry {
    fn new(source: &SourceData, data: EntryData) -> Self {
        let mut entry = Self {
            address: EntryAddress {
                book: source.key.clone(),
                uid: data.uid,
            },
            role: Role::Lore,
            is_template: false,
            serves_the_variables: serves_the_variables(&data.title, &data.content),
            audience: Audience::of(&data.title),
            reads_entries: ["getwi", "getWorldInfo"]
                .iter()
                .any(|it| data.content.contains(it)),
            is_in_lorebook: matches!(source.kind, SourceKind::StoryLore | SourceKind::UserLore),
            data,
        };
        let read = entry.read();
        (entry.role, entry.is_template) = (read.role, !read.is_plain());
        entry
    }

    /// Only a lorebook's entries have tags in their titles, and decorators.
    pub fn read(&self) -> Entry<'_> {
        match self.is_in_lorebook {
            true => Entry::read(&self.data.title, &self.data.content),
            false => Entry::of_field(&self.data.content),
        }
    }

    pub fn is_in_force(&self) -> bool {
        self.read().is_in_force(self.data.enabled)
    }
}

impl Sources {
    pub fn versions(&self) -> Vec<u32> {
        self.all.values().map(|it| it.version).collect()
    }

    /// Takes these as they are now, and gives them.
    pub fn update(&mut self, given: Vec<SourceData>) -> Vec<Rc<Source>> {
        let read = |mut data: SourceData| {
            let entries = match data.entries.take() {
                Some(all) => all
                    .into_iter()
                    .map(|it| SourceEntry::new(&data, it))
                    .collect(),
                None => self.all.get(&data.key)?.entries.clone(),
            };
            let source = Rc::new(Source {
                key: data.key.clone(),
                name: data.name,
                kind: data.kind,
                holder: data.holder,
                version: data.version,
                entries,
            });
            self.all.insert(data.key, source.clone());
            Some(source)
        };
        given.into_iter().filter_map(read).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Source>> {
        self.all.values()
    }

    pub fn entry(&self, address: &EntryAddress) -> Option<(&Source, &SourceEntry)> {
        let source = self.all.get(&address.book)?;
        Some((
            source,
            source.entries.iter().find(|it| it.address == *address)?,
        ))
    }

    /// What is compiled stays for as long as the chat is open.
    pub fn compile(&self, text: &str) -> Compiled {
        let mut all = self.compiled.borrow_mut();
        if let Some(known) = all.get(text) {
            return known.clone();
        }
        let compiled = Compiled {
            number: all.len() as u32,
            result: Rc::new(ember_template::compile(text)),
        };
        all.insert(text.into(), compiled.clone());
        compiled
    }
}
