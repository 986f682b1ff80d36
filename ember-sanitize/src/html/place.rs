//! Keeps the output in a shape that parses back to itself.
//!
//! Some trees have no markup: `<p><button><div>` parses as written, but once the button is a
//! stand-in the `<div>` would close the `<p>`. An element that the parser would move or close
//! something for gets a stand-in too, which the parser leaves wherever it is.

use html5ever::{Namespace, ns};

/// Where an element is about to be written, in terms of the output.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub parent: &'a str,
    pub content: Content,
    pub depth: usize,
    in_paragraph: bool,
    in_list_item: bool,
    in_definition: bool,
}

/// Which elements the parent can hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Html,
    Table,
    Svg,
    Math,
    Text,
}

impl Place<'_> {
    pub const BODY: Self = Self {
        parent: "",
        content: Content::Html,
        depth: 0,
        in_paragraph: false,
        in_list_item: false,
        in_definition: false,
    };

    /// Whether this HTML element would stay here when parsed.
    pub fn keeps(&self, name: &str) -> bool {
        match name {
            "td" | "th" => self.parent == "tr",
            "tr" => matches!(self.parent, "tbody" | "thead" | "tfoot"),
            "tbody" | "thead" | "tfoot" | "caption" | "colgroup" => self.parent == "table",
            "col" => self.parent == "colgroup",
            _ if self.content == Content::Table => false,
            _ if self.in_paragraph && is_block(name) => false,
            "li" => !self.in_list_item,
            "dd" | "dt" => !self.in_definition,
            "rt" | "rp" => self.parent == "ruby",
            _ => !(is_heading(name) && is_heading(self.parent)),
        }
    }

    pub fn inside<'a>(&self, name: &'a str, namespace: &Namespace) -> Place<'a> {
        let content = match (namespace, name) {
            (&ns!(html), "table" | "tbody" | "thead" | "tfoot" | "tr" | "colgroup") => {
                Content::Table
            }
            (&ns!(html), _) | (_, "foreignObject") => Content::Html,
            (_, "title" | "desc" | "mi" | "mn" | "mo" | "ms" | "mtext") => Content::Text,
            (&ns!(svg), _) => Content::Svg,
            _ => Content::Math,
        };
        let shields_items = || is_block(name) && !matches!(name, "div" | "p" | "address");
        Place {
            parent: name,
            content,
            depth: self.depth + 1,
            in_paragraph: name == "p"
                || (self.in_paragraph && !matches!(name, "marquee" | "foreignObject")),
            in_list_item: name == "li" || (self.in_list_item && !shields_items()),
            in_definition: matches!(name, "dd" | "dt") || (self.in_definition && !shields_items()),
        }
    }
}

fn is_heading(name: &str) -> bool {
    matches!(name.as_bytes(), [b'h', b'1'..=b'6'])
}

/// The allowed elements whose start tag closes an open `<p>`.
#[rustfmt::skip]
fn is_block(name: &str) -> bool {
    is_heading(name) || matches!(
        name,
        "div" | "p" | "ul" | "ol" | "li" | "dl" | "dd" | "dt" | "table" | "hr" | "pre" | "address"
        | "article" | "aside" | "blockquote" | "center" | "details" | "summary" | "fieldset"
        | "figcaption" | "figure" | "footer" | "header" | "hgroup" | "main" | "menu" | "nav"
        | "section"
    )
}
