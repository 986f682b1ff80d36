//! The parsed document: nodes in one vector, linked by index.
//!
//! A reference-counted tree costs an allocation for each node and recurses when it is dropped.
//! This one also meters the parser, which can only work by calling it.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};

use ember_syntax::html::onload::Relative;
use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, LocalName, QualName, local_name, ns};

use crate::limits;

pub(crate) struct Tree {
    nodes: Vec<Node>,
    /// The source had a doctype or an `<html>`, `<head>` or `<body>` tag.
    pub is_page: bool,
}

/// An element, or a run of text if `name` is empty.
pub(crate) struct Node {
    pub name: QualName,
    pub attributes: Vec<Attribute>,
    pub text: StrTendril,
    holds_html: bool,
    parent: Id,
    previous: Id,
    next: Id,
    first: Id,
    last: Id,
}

pub(crate) type Id = usize;

/// Ends every list. It also stands for all comments, which are never attached.
const NONE: Id = 0;
const DOCUMENT: Id = 1;

impl Tree {
    pub fn document(&self) -> &Node {
        &self.nodes[DOCUMENT]
    }

    pub fn children<'a>(&'a self, parent: &Node) -> impl Iterator<Item = &'a Node> + use<'a> {
        let get = |id| (id != NONE).then(|| &self.nodes[id]);
        std::iter::successors(get(parent.first), move |node| get(node.next))
    }

    pub fn ids(&self) -> std::ops::Range<Id> {
        DOCUMENT..self.nodes.len()
    }

    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[id]
    }

    pub fn node_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id]
    }

    /// The element that one step leads to.
    pub fn relative(&self, id: Id, step: Relative) -> Option<Id> {
        let next = |id: &Id| {
            let node = &self.nodes[*id];
            let next = match step {
                Relative::Parent => node.parent,
                Relative::Previous => node.previous,
                Relative::Next => node.next,
            };
            (next > DOCUMENT).then_some(next)
        };
        std::iter::successors(next(&id), next).find(|id| !self.nodes[*id].is_text())
    }

    /// The text directly inside `parent`.
    pub fn text<'a>(&'a self, parent: &Node) -> Cow<'a, str> {
        if parent.first == parent.last {
            return Cow::Borrowed(&self.nodes[parent.first].text);
        }
        self.children(parent).map(|child| &*child.text).collect()
    }
}

impl Node {
    pub fn is_text(&self) -> bool {
        self.name.local == local_name!("")
    }

    pub fn tag(&self) -> &str {
        &self.name.local
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self
            .attributes
            .iter()
            .find(|attribute| &*attribute.name.local == name);
        found.map(|attribute| &*attribute.value)
    }

    /// Adds to an attribute's value, or makes the attribute.
    pub fn append_to(&mut self, name: &str, text: &str) {
        let mut all = self.attributes.iter_mut();
        match all.find(|attribute| &*attribute.name.local == name) {
            Some(attribute) => attribute.value.push_slice(text),
            None => self.attributes.push(Attribute {
                name: QualName::new(None, ns!(), name.into()),
                value: text.into(),
            }),
        }
    }

    pub fn remove_attribute(&mut self, name: &str) {
        (self.attributes).retain(|attribute| &*attribute.name.local != name);
    }

    /// The addresses that a picture or a video's poster may come from, the best first.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        let single = self.attribute(if self.tag() == "video" {
            "poster"
        } else {
            "src"
        });
        let set = self
            .attribute("srcset")
            .unwrap_or_default()
            .split_ascii_whitespace();
        single
            .into_iter()
            .chain(set.take(32).map(|word| word.trim_matches(',')))
    }

    /// In SVG, the plain `href` wins over `xlink:href`.
    pub fn href(&self) -> Option<&str> {
        let all = self
            .attributes
            .iter()
            .filter(|attribute| attribute.name.local == local_name!("href"));
        all.min_by_key(|attribute| attribute.name.ns != ns!())
            .map(|attribute| &*attribute.value)
    }

    fn new(name: QualName, attributes: Vec<Attribute>, text: StrTendril) -> Self {
        let (parent, previous, next, first, last) = (NONE, NONE, NONE, NONE, NONE);
        Self {
            name,
            attributes,
            text,
            holds_html: false,
            parent,
            previous,
            next,
            first,
            last,
        }
    }

    fn of_text(text: StrTendril) -> Self {
        Self::new(
            QualName::new(None, ns!(), LocalName::default()),
            Vec::new(),
            text,
        )
    }
}

/// Builds a [`Tree`] and counts what that costs.
pub(crate) struct Sink {
    nodes: RefCell<Vec<Node>>,
    pub elements: Cell<usize>,
    /// Roughly, how many times the parser has looked at a node or a byte of an attribute.
    pub steps: Cell<usize>,
    pub overfull_element: Cell<bool>,
}

impl Sink {
    pub fn new(source_bytes: usize) -> Self {
        let mut nodes = Vec::with_capacity((source_bytes / 32).min(4096) + 8);
        nodes.extend([NONE, DOCUMENT].map(|_| Node::of_text(StrTendril::new())));
        Self {
            nodes: RefCell::new(nodes),
            elements: Cell::new(0),
            steps: Cell::new(0),
            overfull_element: Cell::new(false),
        }
    }

    pub fn node(&self, id: Id) -> Ref<'_, Node> {
        Ref::map(self.nodes.borrow(), |nodes| &nodes[id])
    }

    pub fn charge(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps));
    }

    /// Puts `child` into `parent` before `next`, or last if that is `NONE`.
    fn insert(&self, parent: Id, next: Id, child: NodeOrText<Id>) {
        let nodes = &mut *self.nodes.borrow_mut();
        if let NodeOrText::AppendNode(id) = child {
            detach(nodes, id);
        }
        let previous = if next == NONE {
            nodes[parent].last
        } else {
            nodes[next].previous
        };
        let id = match child {
            _ if parent == NONE => return,
            NodeOrText::AppendNode(NONE) => return,
            NodeOrText::AppendNode(id) => id,
            NodeOrText::AppendText(text) if previous != NONE && nodes[previous].is_text() => {
                return nodes[previous].text.push_tendril(&text);
            }
            NodeOrText::AppendText(text) => {
                nodes.push(Node::of_text(text));
                nodes.len() - 1
            }
        };
        (nodes[id].parent, nodes[id].previous, nodes[id].next) = (parent, previous, next);
        link(nodes, parent, previous, id);
        link(nodes, parent, id, next);
    }
}

fn detach(nodes: &mut [Node], id: Id) {
    let parent = std::mem::replace(&mut nodes[id].parent, NONE);
    if parent != NONE {
        link(nodes, parent, nodes[id].previous, nodes[id].next);
    }
}

/// Makes `left` and `right` neighbours. `NONE` is the start or the end of the list.
fn link(nodes: &mut [Node], parent: Id, left: Id, right: Id) {
    match left {
        NONE => nodes[parent].first = right,
        _ => nodes[left].next = right,
    }
    match right {
        NONE => nodes[parent].last = left,
        _ => nodes[right].previous = left,
    }
}

impl TreeSink for Sink {
    type Handle = Id;
    type Output = Tree;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Tree {
        Tree {
            nodes: self.nodes.into_inner(),
            is_page: false,
        }
    }

    fn get_document(&self) -> Id {
        DOCUMENT
    }

    fn elem_name<'a>(&'a self, target: &'a Id) -> Ref<'a, QualName> {
        self.charge(1);
        Ref::map(self.nodes.borrow(), |nodes| &nodes[*target].name)
    }

    fn same_node(&self, x: &Id, y: &Id) -> bool {
        self.charge(1);
        x == y
    }

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        flags: ElementFlags,
    ) -> Id {
        self.elements.set(self.elements.get() + 1);
        self.charge(
            attributes
                .iter()
                .map(|attribute| 16 + attribute.value.len())
                .sum(),
        );
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(Node {
            holds_html: flags.mathml_annotation_xml_integration_point,
            ..Node::new(name, attributes, StrTendril::new())
        });
        nodes.len() - 1
    }

    fn create_comment(&self, _: StrTendril) -> Id {
        NONE
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Id {
        NONE
    }

    fn append(&self, parent: &Id, child: NodeOrText<Id>) {
        self.insert(*parent, NONE, child);
    }

    fn append_before_sibling(&self, sibling: &Id, child: NodeOrText<Id>) {
        let parent = self.node(*sibling).parent;
        self.insert(parent, *sibling, child);
    }

    fn append_based_on_parent_node(&self, element: &Id, fallback: &Id, child: NodeOrText<Id>) {
        if self.node(*element).parent == NONE {
            self.append(fallback, child);
        } else {
            self.append_before_sibling(element, child);
        }
    }

    fn add_attrs_if_missing(&self, target: &Id, added: Vec<Attribute>) {
        let attributes = &mut self.nodes.borrow_mut()[*target].attributes;
        for attribute in added {
            self.charge(attributes.len());
            if attributes.iter().all(|known| known.name != attribute.name) {
                attributes.push(attribute);
            }
        }
        if attributes.len() > limits::ATTRIBUTES {
            self.overfull_element.set(true);
        }
    }

    fn remove_from_parent(&self, target: &Id) {
        detach(&mut self.nodes.borrow_mut(), *target);
    }

    fn reparent_children(&self, from: &Id, to: &Id) {
        let first = || Some(self.node(*from).first).filter(|&id| id != NONE);
        while let Some(child) = first() {
            self.charge(4);
            self.insert(*to, NONE, NodeOrText::AppendNode(child));
        }
    }

    /// Templates are dropped whole, so their contents need no fragment of their own.
    fn get_template_contents(&self, target: &Id) -> Id {
        *target
    }

    fn is_mathml_annotation_xml_integration_point(&self, id: &Id) -> bool {
        self.node(*id).holds_html
    }

    fn allow_declarative_shadow_roots(&self, _: &Id) -> bool {
        false
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}
}
