//! Writes the attributes of one element.
//!
//! Whatever is added or merged goes where a second run would put it too: addresses first,
//! and additions last.

use std::borrow::Cow;

use html5ever::{local_name, ns};

use super::{Writer, escape};
use crate::css::Subject;
use crate::tree::Node;
use crate::{address, allow};

impl Writer<'_> {
    /// `name` is the element as it is written.
    pub(super) fn attributes(&mut self, node: &Node, name: &str, subject: Subject) {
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
                local_name!("class") => put(&mut self.out, key, value),
                local_name!("style") if subject == Subject::Body => {}
                local_name!("style") => self.style(value, subject),
                local_name!("id") if !value.is_empty() => {
                    put(&mut self.out, key, &allow::prefixed(value))
                }
                // Details that share a name close each other.
                local_name!("name") if name == "details" && !value.is_empty() => {
                    put(&mut self.out, key, &allow::prefixed(value));
                }
                _ if allow::annotation(key) => put(&mut self.out, key, value),
                _ if is_svg => self.svg_attribute(node, key, value),
                local_name!("bgcolor") if subject == Subject::Body => {}
                local_name!("background") if matches!(name, "table" | "td" | "th") => {
                    if let Some(address) = address::picture(value, self.options) {
                        put(&mut self.out, key, &address);
                    }
                }
                _ if allow::html_attribute(key) => put(&mut self.out, key, value),
                _ => {}
            }
        }
        if subject == Subject::Body {
            self.body_style(node);
        }
        // The handler was there to hide a broken picture. With an empty `alt`, the base
        // stylesheet pushes the browser's icon out of sight.
        if name == "img" && node.attribute("onerror").is_some() && node.attribute("alt").is_none() {
            put(&mut self.out, "alt", "");
        }
    }

    fn style(&mut self, source: &str, subject: Subject) {
        let style = self.css.attribute(source, subject);
        if !style.is_empty() {
            put(&mut self.out, "style", style);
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
        let single = node.attribute(if node.tag() == "video" {
            "poster"
        } else {
            "src"
        });
        let set = node
            .attribute("srcset")
            .unwrap_or_default()
            .split_ascii_whitespace();
        let mut sources = single
            .into_iter()
            .chain(set.take(32).map(|word| word.trim_matches(',')));
        if let Some(address) = sources.find_map(|source| address::picture(source, self.options)) {
            put(&mut self.out, "src", &address);
            if address.starts_with("http") {
                put(&mut self.out, "referrerpolicy", "no-referrer");
            }
        }
    }

    fn svg_address(&mut self, node: &Node, name: &str) {
        let Some(text) = href(node) else { return };
        let address = match (name, address::reference(text)) {
            ("image", _) | ("feImage", None) => address::picture(text, self.options),
            ("g" | "tspan", _) => None,
            (_, id) => id.map(|id| ["#", &id].concat().into()),
        };
        if let Some(address) = address {
            put(&mut self.out, "href", &address);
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
            put(&mut self.out, key, &value);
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

/// The `href` of an SVG element. The plain one wins over `xlink:href`.
pub(super) fn href(node: &Node) -> Option<&str> {
    let all = node
        .attributes
        .iter()
        .filter(|attribute| attribute.name.local == local_name!("href"));
    all.min_by_key(|attribute| attribute.name.ns != ns!())
        .map(|attribute| &*attribute.value)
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
