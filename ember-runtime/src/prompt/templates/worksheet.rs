//! What is known of one prompt's templates while it is being made.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use ember_template::Side;
use ember_template::macros::seal;
use ember_text::Text;
use indexmap::IndexSet;

use super::plan::{Piece, Purpose};
use super::protocol::{OutletText, TemplateInputs};
use super::sources::Source;
use super::tables::Tables;
use crate::prompt::protocol::{Activation, EntryAddress, Passage, PromptEdge};
use crate::protocol::Holder;

/// Stands on both sides of a key, for the texts that all templates have added under it.
const OUTLET: char = '\u{FDD2}';

#[derive(Default)]
pub struct Worksheet {
    /// The sources that the host reads for it.
    pub active: Vec<Rc<Source>>,
    /// The chat counts as this long. A reply that is being replaced is no part of it.
    pub length: usize,
    /// The message that the reply starts from.
    pub message: Option<usize>,
    pub inputs: TemplateInputs,
    /// The variables without what templates did for an earlier try at this reply.
    pub base: Tables,
    /// The values of each template's macros.
    pub macros: HashMap<u32, Vec<String>>,
    pub activated: Vec<Activation>,
    /// The templates that have not ended for this prompt.
    pub stuck: HashSet<u32>,
    pub fields: Results,
    pub lore: Results,
    /// The entries' `@@if`, which are settled before the scan.
    pub conditions: Vec<(Piece, Result<String, Text>)>,
}

/// What has come of one phase.
#[derive(Clone, Default)]
pub struct Results {
    pub ends: Vec<(Piece, Result<String, Text>)>,
    pub before: Tables,
    pub after: Tables,
    /// Who changed each scope last.
    pub writers: [Option<Holder>; 3],
    pub injected: Vec<OutletText>,
}

impl Worksheet {
    /// The variables as the host has them.
    pub fn stored(&self) -> Tables {
        let inputs = &self.inputs;
        Tables([&inputs.message, &inputs.chat, &inputs.global].map(|it| it.as_str().into()))
    }
}

impl Results {
    pub fn starting_from(tables: Tables) -> Self {
        Self {
            before: tables.clone(),
            after: tables,
            ..Self::default()
        }
    }

    /// An entry whose template has failed prints nothing, and one whose condition has stays.
    pub fn add_to(&self, passage: &mut Passage) {
        for (piece, end) in &self.ends {
            let (entry, text) = (&piece.run.entry, end.as_deref().unwrap_or_default());
            match piece.purpose {
                Purpose::Text => {
                    passage.outputs.push((entry.clone(), self.finished(text)));
                    let emptied = piece.joined.iter().map(|it| (it.clone(), String::new()));
                    passage.outputs.extend(emptied);
                }
                Purpose::Condition if text == "false" => passage.dropped.push(entry.clone()),
                Purpose::Edge(side, message) if !text.trim().is_empty() => {
                    passage.edges.push(PromptEdge {
                        is_before: side == Side::Before,
                        message,
                        text: self.finished(text),
                    });
                }
                _ => {}
            }
        }
    }

    /// A template's output as the host gets it.
    pub fn finished(&self, output: &str) -> String {
        let parts = output.split(OUTLET).enumerate();
        let filled = parts.map(|(at, part)| {
            if at % 2 == 0 {
                part.into()
            } else {
                self.outlet(part)
            }
        });
        seal(&String::from_iter(filled))
    }

    pub fn of<'a>(
        &'a self,
        entry: &'a EntryAddress,
    ) -> impl Iterator<Item = &'a (Piece, Result<String, Text>)> {
        (self.ends.iter()).filter(move |it| it.0.run.entry == *entry || it.0.joined.contains(entry))
    }

    fn outlet(&self, key: &str) -> String {
        let mut added = Vec::from_iter(self.injected.iter().filter(|it| it.key == key));
        added.sort_by(|a, b| a.order.total_cmp(&b.order));
        let distinct = IndexSet::<_>::from_iter(added.into_iter().map(|it| &*it.text));
        Vec::from_iter(distinct).join("\n")
    }
}
