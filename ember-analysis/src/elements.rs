//! What elements and their attributes show, in the source itself and in its strings.

use std::ops::Range;

use ember_syntax::Permission;
use ember_syntax::html::{Attribute, FRAME_ELEMENTS, Tag, Token, Tokens};
use ember_text::text;

use crate::lines::Lines;
use crate::reader::Reader;
use crate::styles::is_full_height;

impl Reader<'_> {
    /// Reads markup that a script will put in the page.
    pub(super) fn quoted_markup(&mut self, markup: &str, lines: &Lines, quoted: u8) {
        for token in Tokens::new(markup) {
            let Token::Start(tag) = token else { continue };
            let mut code = |code: &str, at: &Range<usize>| {
                self.quoted_code(
                    code,
                    Lines::between(code, lines.at(at.start), lines.at(at.end)),
                    quoted,
                );
            };
            for handler in tag.attributes.iter().filter(|each| each.is_handler()) {
                code(&handler.value, &handler.value_range);
            }
            if let ("script", Some(text)) = (&*tag.name, &tag.text) {
                code(&markup[text.clone()], text);
                if let Some(address) = tag.script_address() {
                    self.quoted_script_tag(address, lines.at(tag.range.start));
                }
            }
            self.element(markup, lines, &tag, quoted);
        }
    }

    /// What an element shows apart from its code.
    pub(super) fn element(&mut self, source: &str, lines: &Lines, tag: &Tag, quoted: u8) {
        let line = lines.at(tag.range.start);
        match (&*tag.name, &tag.text) {
            ("script", _) => return,
            ("link", _) if let Some(address) = tag.stylesheet() => {
                self.findings.stylesheet(address, line)
            }
            ("style", Some(text)) => {
                let css = &source[text.clone()];
                self.findings.css(
                    css,
                    &Lines::between(css, lines.at(text.start), lines.at(text.end)),
                );
                self.findings
                    .used
                    .extend((tag.get("type") == Some("text/tailwindcss")).then_some("tailwind"));
            }
            ("html" | "body", _) => {
                self.findings.viewport |= tag.get("style").is_some_and(is_full_height)
            }
            (name, _) if FRAME_ELEMENTS.contains(&name) => {
                return self.findings.unsupported(&format!("<{name}>"), line);
            }
            _ => {}
        }
        for attribute in &tag.attributes {
            self.attribute(tag, attribute, lines, quoted);
        }
    }

    fn attribute(&mut self, tag: &Tag, attribute: &Attribute, lines: &Lines, quoted: u8) {
        let (value, line) = (
            attribute.value.trim_ascii(),
            lines.at(attribute.name_range.start),
        );
        let value_lines = || Lines::between(value, line, lines.at(attribute.value_range.end));
        // A path may stand in any attribute, and in a framework's as a string in an expression.
        (value.split(['\'', '`', ','])).for_each(|it| self.findings.possible_host_media(it));
        for address in attribute.media() {
            self.findings
                .media(address, line, &text!("shows remote media"));
        }
        match &*attribute.name {
            "id" => self.findings.own_root |= value == "root",
            "class" => self.findings.classes(value),
            "style" => self.findings.css(value, &value_lines()),
            ":src" | "v-bind:src" => {
                self.findings
                    .need(Permission::NetworkFetch, line, &text!("shows remote media"))
            }
            "href" | "xlink:href" if tag.name == "image" => {
                self.findings
                    .media(value, line, &text!("shows remote media"))
            }
            "href" if let Some(code) = value.strip_prefix("javascript:") => {
                self.quoted_code(code, value_lines(), quoted + 1);
            }
            name if name.starts_with("data-") => {
                self.findings.analysis.avatars.see_path(value);
                if !value.contains(' ') {
                    self.findings.address(value, line);
                }
            }
            _ => {}
        }
    }
}
