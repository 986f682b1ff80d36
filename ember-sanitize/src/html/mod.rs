//! Writes the output: the stylesheets first, then the body inside three wrappers.
//!
//! `<inert-view>` plays the window, and the author cannot style it. `<inert-html>` and
//! `<inert-body>` take the rules and attributes of the elements they stand for. Stylesheets
//! move to the top so that no raw text is ever written inside SVG, MathML or a table, where
//! a second parse could read it as markup.

mod attributes;
mod controls;
mod escape;
mod place;
mod uses;

use html5ever::ns;

use crate::css::{Css, Subject};
use crate::tree::{Node, Tree};
use crate::{Error, Options, allow, limits};
use attributes::AttributeWriter;
use escape::escape;
use place::{Content, Place};
use uses::Uses;

/// Makes stand-ins look like what they stand for. It is a layer, so any author's rule wins.
const BASE_CSS: &str = include_str!("base.css");

pub(crate) fn write(tree: &Tree, options: &Options, size_hint: usize) -> Result<String, Error> {
    let mut writer = Writer::new(tree, options, None, size_hint);
    let mut is_page = writer.document()?;
    if let Some(rem) = writer.css.findings.rem {
        writer = Writer::new(tree, options, Some(rem), size_hint);
        is_page = writer.document()?;
    }
    if writer.css.too_deep {
        return Err(Error::CssTooDeep);
    }
    writer.uses.check()?;
    let findings = &writer.css.findings;
    let when = |condition, text| if condition { text } else { "" };
    let output = [
        "<style>",
        BASE_CSS,
        when(!writer.sheets.is_empty(), "</style><style>"),
        &writer.sheets,
        "</style><inert-view",
        when(is_page, " inert-page"),
        when(is_page && findings.has_canvas, " inert-canvas"),
        when(findings.needs_height, " inert-tall"),
        ">",
        &writer.out,
        "</inert-view>",
    ]
    .concat();
    if output.len() > limits::BYTES {
        Err(Error::TooLarge)
    } else {
        Ok(output)
    }
}

struct Writer<'a> {
    tree: &'a Tree,
    options: &'a Options,
    css: Css<'a>,
    uses: Uses,
    sheets: String,
    out: String,
}

impl<'a> Writer<'a> {
    fn new(tree: &'a Tree, options: &'a Options, rem: Option<f32>, size_hint: usize) -> Self {
        let (css, out) = (
            Css::new(options, rem),
            String::with_capacity(size_hint + 256),
        );
        Self {
            tree,
            options,
            css,
            uses: Uses::default(),
            sheets: String::new(),
            out,
        }
    }

    /// Says whether the source is a whole page.
    fn document(&mut self) -> Result<bool, Error> {
        let tree = self.tree;
        let child = |parent, tag| tree.children(parent).find(|node| node.tag() == tag);
        let html = child(tree.document(), "html").unwrap_or(tree.document());
        if let Some(head) = child(html, "head") {
            let nodes = tree.children(head).flat_map(|node| {
                let fallbacks = tree.children(node).filter(|_| node.tag() == "noscript");
                fallbacks.chain([node])
            });
            nodes
                .filter(|node| node.tag() == "style")
                .for_each(|style| self.stylesheet(style));
        }
        let body = child(html, "body");
        let (html, body, is_page) = match body.and_then(|body| self.own_wrappers(body)) {
            Some([view, html, body]) => (html, Some(body), view.attribute("inert-page").is_some()),
            None => (html, body, tree.is_page),
        };
        self.out.push_str("<inert-html inert-root");
        self.attributes(html, "html", Subject::Html);
        self.out.push_str("><inert-body");
        if let Some(body) = body {
            self.attributes(body, "body", Subject::Body);
        }
        self.out.push('>');
        if let Some(body) = body {
            self.children(body, Place::BODY)?;
        }
        self.out.push_str("</inert-body></inert-html>");
        Ok(is_page)
    }

    /// Finds the wrappers of an earlier run, which must not be wrapped again.
    fn own_wrappers(&self, body: &'a Node) -> Option<[&'a Node; 3]> {
        let only_child = |parent, tag| {
            let mut children = self.tree.children(parent);
            children
                .next()
                .filter(|child| child.tag() == tag && children.next().is_none())
        };
        let view = only_child(body, "inert-view")?;
        let html = only_child(view, "inert-html")?;
        Some([view, html, only_child(html, "inert-body")?])
    }

    fn attributes(&mut self, node: &Node, name: &str, subject: Subject) {
        let mut writer = AttributeWriter {
            options: self.options,
            css: &mut self.css,
            out: &mut self.out,
        };
        writer.write(node, name, subject);
    }

    fn stylesheet(&mut self, style: &Node) {
        let source = self.tree.text(style);
        let kind = style.attribute("type").unwrap_or_default().trim();
        if source != BASE_CSS && (kind.is_empty() || kind.eq_ignore_ascii_case("text/css")) {
            self.sheets
                .push_str(self.css.sheet(&source, style.attribute("media")));
        }
    }

    fn children(&mut self, parent: &Node, place: Place<'_>) -> Result<(), Error> {
        for node in self.tree.children(parent) {
            if node.is_text() {
                escape(&mut self.out, &node.text, false);
            } else if place.depth >= limits::DEPTH {
                return Err(Error::TooDeep);
            } else if node.tag() == "style" {
                self.stylesheet(node);
            } else {
                self.element(node, place)?;
            }
            if self.out.len() > limits::BYTES {
                return Err(Error::TooLarge);
            }
        }
        Ok(())
    }

    fn element(&mut self, node: &Node, place: Place<'_>) -> Result<(), Error> {
        let tag = node.tag();
        let stand_in;
        let name = match (&node.name.ns, place.content) {
            (&ns!(html), Content::Html | Content::Table) => match tag {
                _ if allow::html_element(tag) && place.keeps(tag) => tag,
                _ if place.content == Content::Table || allow::is_dropped(tag) => return Ok(()),
                "input" if controls::input_type(node) == "hidden" => return Ok(()),
                "video" if node.attribute("poster").is_some() => "img",
                "video" => return Ok(()),
                _ => {
                    stand_in = allow::stand_in(tag);
                    &stand_in
                }
            },
            (&ns!(svg), Content::Html) if tag == "svg" => tag,
            (&ns!(svg), Content::Svg) => match tag {
                _ if allow::svg_element(tag) => tag,
                "a" if matches!(place.parent, "text" | "tspan" | "textPath") => "tspan",
                "a" => "g",
                _ => return Ok(()),
            },
            (&ns!(mathml), Content::Html) if tag == "math" => tag,
            (&ns!(mathml), Content::Math) if allow::math_element(tag) => tag,
            _ => return Ok(()),
        };
        let mark = self.uses.enter(node, name);
        self.out.push('<');
        self.out.push_str(name);
        self.attributes(node, name, Subject::Other);
        self.out.push('>');
        if !matches!(name, "br" | "img" | "hr" | "col" | "wbr") {
            let start = self.out.len();
            match controls::text(self.tree, node) {
                Some(text) => escape(&mut self.out, &text, false),
                None => self.children(node, place.inside(name, &node.name.ns))?,
            }
            // The parser drops one line break after `<pre>`.
            if name == "pre" && self.out[start..].starts_with('\n') {
                self.out.insert(start, '\n');
            }
            self.out.push_str("</");
            self.out.push_str(name);
            self.out.push('>');
        }
        self.uses.leave(mark);
        Ok(())
    }
}
