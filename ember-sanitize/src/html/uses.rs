//! Counts the copies that SVG's `<use>` will make.
//!
//! Ten groups that each use the one before ten times are a few hundred bytes, and ten billion
//! elements once the browser has expanded them on the page's own thread.

use std::collections::HashMap;
use std::ops::Range;

use html5ever::ns;

use crate::tree::Node;
use crate::{Error, address, allow, limits};

#[derive(Default)]
pub(super) struct Uses {
    elements: usize,
    /// The id that each `<use>` names, in document order.
    targets: Vec<String>,
    /// The SVG elements that have an id, in document order.
    groups: Vec<Group>,
}

struct Group {
    id: String,
    elements: Range<usize>,
    targets: Range<usize>,
}

impl Uses {
    /// Gives a mark to pass to [`leave`](Self::leave) after the element's children.
    pub fn enter(&mut self, node: &Node, name: &str) -> Option<usize> {
        self.elements += 1;
        if node.name.ns != ns!(svg) {
            return None;
        }
        let mark = node.attribute("id").map(|id| {
            self.groups.push(Group {
                id: allow::prefixed(id).into_owned(),
                elements: self.elements - 1..self.elements,
                targets: self.targets.len()..self.targets.len(),
            });
            self.groups.len() - 1
        });
        if name == "use" {
            self.targets
                .extend(node.href().and_then(address::reference).map(String::from));
        }
        mark
    }

    pub fn leave(&mut self, mark: Option<usize>) {
        if let Some(mark) = mark {
            self.groups[mark].elements.end = self.elements;
            self.groups[mark].targets.end = self.targets.len();
        }
    }

    /// Expands every use until the limit is passed, which a longer cycle does too.
    pub fn check(&self) -> Result<(), Error> {
        let mut by_id = HashMap::new();
        for group in &self.groups {
            by_id.entry(&group.id).or_insert(group);
        }
        // Browsers ignore a use that is inside what it names.
        let resolve = |(index, id)| {
            by_id
                .get(id)
                .filter(|group| !group.targets.contains(&index))
        };
        let resolved: Vec<_> = self.targets.iter().enumerate().map(resolve).collect();
        let mut elements = self.elements;
        let mut pending: Vec<_> = resolved.iter().flatten().collect();
        while let Some(group) = pending.pop() {
            elements += group.elements.len();
            if elements > limits::ELEMENTS {
                return Err(Error::TooManyElements);
            }
            pending.extend(resolved[group.targets.clone()].iter().flatten());
        }
        Ok(())
    }
}
