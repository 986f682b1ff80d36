//! The files from elsewhere that one source loads, with all that those load in turn.
//!
//! Nothing here fetches. The caller is asked for each file, and says that it has it, that it will
//! not get it, or that it does not know yet.

mod absence;
mod file;
mod needs;
mod stylesheet;

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use ember_analysis::{Analysis, ImportMap, OutsideKind, OutsideUse};
use ember_text::{Text, text};
use indexmap::IndexMap;

pub use absence::{Absence, readable_address};
pub use file::OutsideFile;
pub(crate) use file::Requests;

/// The outside files of one source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outside {
    parts: IndexMap<(String, OutsideKind), Part>,
}

/// One file of an [`Outside`], or its absence.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The line of the app's own source that leads to it.
    pub line: usize,
    /// The file.
    pub file: Supplied,
}

/// A file, or why it is not there.
pub type Supplied = Result<Rc<OutsideFile>, Absence>;

/// A file that [`Outside::gather`] asks for.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// How it is named.
    pub named: &'a OutsideUse,
    /// The app's own source names it, and not another outside file.
    pub is_direct: bool,
    /// The import map to read it with.
    pub import_map: &'a ImportMap,
}

impl Outside {
    /// The most files of one source.
    pub const MAX_FILES: usize = 200;
    /// The most bytes in those files together.
    pub const MAX_BYTES: usize = 20_000_000;

    /// Follows all that a source names. It gives nothing while `supply` does not know about some
    /// file, but asks for as many as it can, so that they can be fetched side by side.
    pub fn gather(
        source: &Analysis,
        supply: &mut dyn FnMut(Wanted) -> Option<Supplied>,
    ) -> Option<Self> {
        let (mut outside, mut seen) = (Self::default(), HashSet::new());
        let (mut bytes, mut is_complete) = (0, true);
        let mut readers = VecDeque::from([None::<(Rc<OutsideFile>, usize)>]);
        while let Some(reader) = readers.pop_front() {
            let analysis = reader.as_ref().map_or(source, |(file, _)| &file.analysis);
            for named in &analysis.outside {
                let key = (named.address.clone(), named.kind);
                if !seen.insert(key.clone()) {
                    continue;
                }
                let line = reader.as_ref().map_or(named.line, |(_, line)| *line);
                let supplied = match passed_limit(seen.len(), bytes) {
                    Some(absence) => Some(Err(absence)),
                    None => supply(Wanted {
                        named,
                        is_direct: reader.is_none(),
                        import_map: &analysis.import_map,
                    }),
                };
                let Some(file) = supplied else {
                    is_complete = false;
                    continue;
                };
                let file = file.and_then(|file| {
                    bytes += file.bytes;
                    passed_limit(0, bytes).map_or(Ok(file), Err)
                });
                readers.extend(file.iter().map(|file| Some((file.clone(), line))));
                outside.parts.insert(key, Part { line, file });
            }
        }
        is_complete.then_some(outside)
    }

    /// Each address with what came of it, nearest first.
    pub fn parts(&self) -> impl Iterator<Item = (&str, &Part)> {
        self.parts
            .iter()
            .map(|((address, _), part)| (&**address, part))
    }

    /// The files that are there.
    pub fn files(&self) -> impl Iterator<Item = &OutsideFile> {
        self.parts.values().filter_map(|it| it.file.as_deref().ok())
    }

    /// Whether the user has said no to any of it.
    pub fn is_declined(&self) -> bool {
        self.parts
            .values()
            .any(|it| it.file == Err(Absence::Declined))
    }

    pub(crate) fn has_declined(&self, address: &str) -> bool {
        (self.parts()).any(|(it, part)| it == address && part.file == Err(Absence::Declined))
    }

    pub(crate) fn file(&self, address: &str, kind: OutsideKind) -> Option<&OutsideFile> {
        self.parts
            .get(&(address.into(), kind))?
            .file
            .as_deref()
            .ok()
    }

    /// Why this file cannot run: it is not there, or nor is something that it loads at its start.
    pub(crate) fn obstacle(&self, first: &OutsideUse) -> Option<Text> {
        let (mut pending, mut seen) = (vec![first], HashSet::new());
        while let Some(named) = pending.pop() {
            let part = self.parts.get(&(named.address.clone(), named.kind));
            match part.map(|it| &it.file) {
                Some(Ok(file)) if seen.insert((&named.address, named.kind)) => {
                    pending.extend(file.analysis.outside.iter().filter(|it| it.at_start));
                }
                Some(Ok(_)) => {}
                _ if named.is_dispensable() => {}
                Some(Err(absence)) => return Some(absence.explain(&named.address)),
                None => {
                    let absence = Absence::Failed(text!("it has not been downloaded"));
                    return Some(absence.explain(&named.address));
                }
            }
        }
        None
    }
}

fn passed_limit(files: usize, bytes: usize) -> Option<Absence> {
    (files > Outside::MAX_FILES || bytes > Outside::MAX_BYTES).then(|| {
        Absence::Failed(text!(
            "an app may load at most {} outside files, of {} MB together",
            Outside::MAX_FILES,
            Outside::MAX_BYTES / 1_000_000
        ))
    })
}
