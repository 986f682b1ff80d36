//! Writes the attributes of one element.
//!
//! Whatever is added or merged goes where a second run would put it too: addresses first,
//! and additions last.

use std::borrow::Cow;

use html5ever::{local_name, ns};

use super::escape::escape;
use crate::css::{Css, Subject};
use crate::tree::Node;
use crate::{Options, address, allow};

pub(super) struct AttributeWriter<'w, 'a> {
    pub options: &'a Options,
    pub css: &'w mut Css<'a>,
    pub out: &'w mut String,
}

impl AttributeWriter<'_, '_> {
    /// `name` is the element as it is written.
    pub fn write(&mut self, node: &Node, name: &str, subject: Subject) {
        let is_svg = node.name.ns == ns!(svg);
        if is_svg {
            self.svg_address(node, name);
        } else if name == "img" {
            self.picture(node);
        }
        for attribute in &node.attributes {
            let (key, value) = (&*attribute.name.local, &*attribute.value);
            match attribute.name.local {
                _ if attribute.name.ns != ns!() => {}
                local_name!("class") => put(self.out, key, value),
                local_name!("style") if subject == Subject::Body => {}
                local_name!("style") => self.style(value, subject),
                local_name!("id") if !value.is_empty() => {
                    put(self.out, key, &allow::prefixed(value))
                }
                // Details that share a name close each other.
                local_name!("name") if name == "details" && !value.is_empty() => {
                    put(self.out, key, &allow::prefixed(value));
                }
                _ if allow::annotation(key) => put(self.out, key, value),
                _ if is_svg => self.svg_attribute(node, key, value),
                local_name!("bgcolor") if subject == Subject::Body => {}
                local_name!("background") if matches!(name, "table" | "td" | "th") => {
                    if let Some(address) = address::picture(value, self.options) {
                        put(self.out, key, &address);
                    }
                }
                _ if allow::html_attribute(key) => put(self.out, key, value),
                _ => {}
            }
        }
        // The handler was there to hide a broken picture. With an empty `alt`, the base
        // stylesheet pushes the browser's icon out of sight.
        if name == "img" && node.attribute("onerror").is_some() && node.attribute("alt").is_none() {
            put(self.out, "alt", "");
        }
        self.interaction(node, is_svg);
        if subject == Subject::Body {
            self.body_style(node);
        }
    }

    /// What tabs and pop-ups without scripts are made of. None of it acts outside the block.
    fn interaction(&mut self, node: &Node, is_svg: bool) {
        let href = match node.tag() {
            "a" => node.href(),
            _ => node.attribute("inert-href"),
        };
        let link = href.and_then(|href| Some((href, address::link_target(href)?)));
        if let Some((href, id)) = &link {
            if node.attribute("role").is_none() {
                put(self.out, "role", "link");
            }
            // This one is for selectors such as `[href="#bag"]`.
            put(self.out, "inert-href", href);
            put(self.out, "inert-link", id);
        }
        // A place ahead of the page's own controls is not the block's to take.
        match node
            .attribute("tabindex")
            .and_then(|index| index.trim().parse::<i64>().ok())
        {
            Some(..0) => put(self.out, "tabindex", "-1"),
            index if index.is_some() || link.is_some() => put(self.out, "tabindex", "0"),
            _ => {}
        }
        let popover = node
            .attribute("popover")
            .or(node.attribute("inert-popover"));
        if popover.is_some() && !is_svg {
            put(self.out, "inert-popover", "");
        }
    }

    fn style(&mut self, source: &str, subject: Subject) {
        let style = self.css.attribute(source, subject);
        if !style.is_empty() {
            put(self.out, "style", style);
        }
    }

    /// Only a real `<body>` understands `bgcolor` and its kin, so they become CSS.
    fn body_style(&mut self, body: &Node) {
        let mut style = String::new();
        for (attribute, before, after) in [
            ("bgcolor", "background-color:", ";"),
            ("text", "color:", ";"),
            ("background", "background-image:url(\"", "\");"),
            ("style", "", ""),
        ] {
            if let Some(value) = body.attribute(attribute) {
                style.extend([before, value, after]);
            }
        }
        self.style(&style, Subject::Body);
    }

    /// Writes the first source that may load.
    fn picture(&mut self, node: &Node) {
        let mut sources = node.sources();
        if let Some(address) = sources.find_map(|source| address::picture(source, self.options)) {
            put(self.out, "src", &address);
            if address.starts_with("http") {
                put(self.out, "referrerpolicy", "no-referrer");
            }
        }
    }

    fn svg_address(&mut self, node: &Node, name: &str) {
        let Some(text) = node.href() else { return };
        let address = match (name, address::reference(text)) {
            ("image", _) | ("feImage", None) => address::picture(text, self.options),
            _ if !allow::svg_refers(name) => None,
            (_, id) => id.map(|id| ["#", &id].concat().into()),
        };
        if let Some(address) = address {
            put(self.out, "href", &address);
        }
    }

    fn svg_attribute(&mut self, node: &Node, key: &str, value: &str) {
        let value = match key {
            _ if allow::takes_reference(key) => self.paint(key, value),
            _ if allow::svg_attribute(key) || allow::svg_fixed_attribute(key) => Some(value.into()),
            "attributeName" => {
                let safe = allow::svg_attribute(value) || allow::takes_reference(value);
                safe.then_some(value.into())
            }
            "values" | "from" | "to" | "by" => {
                let property = node
                    .attribute("attributeName")
                    .filter(|name| allow::takes_reference(name));
                let steps = value
                    .split(';')
                    .map(|step| self.paint(property.unwrap_or("d"), step));
                steps
                    .collect::<Option<Vec<_>>>()
                    .map(|steps| steps.join(";").into())
            }
            "begin" | "end" => Some(
                value
                    .split(';')
                    .map(timing)
                    .collect::<Vec<_>>()
                    .join(";")
                    .into(),
            ),
            _ => None,
        };
        if let Some(value) = value {
            put(self.out, key, &value);
        }
    }

    /// A value that the browser reads as CSS. Without a bracket it can hold no address.
    fn paint<'v>(&mut self, property: &str, value: &'v str) -> Option<Cow<'v, str>> {
        if !value.contains('(') {
            return Some(value.into());
        }
        self.css
            .presentation(property, value)
            .map(|clean| clean.to_owned().into())
    }
}

/// One time of an animation, which may wait for another element, as `fade.end+1s` does.
fn timing(time: &str) -> Cow<'_, str> {
    let time = time.trim();
    let is_word = |text: &str| text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    match time.split_once('.') {
        Some((id, event)) if is_word(id) && is_word(event) => allow::prefixed(time),
        _ => time.into(),
    }
}

fn put(out: &mut String, name: &str, value: &str) {
    out.push(' ');
    out.push_str(name);
    out.push_str("=\"");
    escape(out, value, true);
    out.push('"');
}
