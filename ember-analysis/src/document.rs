//! Reads the markup of an HTML source, and parses its scripts and handlers.

use ember_syntax::Permission;
use ember_syntax::html::{self, Tag, Token, Tokens};
use ember_text::text;
use indexmap::IndexMap;
use oxc_allocator::Allocator;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::analysis::OutsideKind;
use crate::findings::is_web;
use crate::lines::Lines;
use crate::reader::{InlineScript, Reader};
use crate::script::{self, Content, Form, without_cdata};

const MAX_SCRIPTS: usize = 1000;
const MAX_OPEN_ELEMENTS: usize = 2000;

#[derive(Deserialize)]
struct ImportMap {
    imports: IndexMap<String, String>,
}

impl<'a> Reader<'a> {
    pub(super) fn document(&mut self, source: &'a str) {
        let lines = Lines::new(source, 1);
        let mut tokens = Tokens::new(source);
        let (mut open, mut has_code) = (0_usize, false);
        let (mut button, mut injects) = (None, None);
        while let Some(mut token) = tokens.next() {
            match &mut token {
                Token::Doctype(_) => self.document = true,
                Token::End(tag) => {
                    open = open.saturating_sub(usize::from(needs_end_tag(&tag.name)))
                }
                Token::Comment(_) | Token::Cut(_) => {}
                Token::Start(tag) => {
                    let line = lines.at(tag.range.start);
                    let closed = tag.text.is_some() || source[tag.range.clone()].ends_with("/>");
                    open += usize::from(!closed && needs_end_tag(&tag.name));
                    if open > MAX_OPEN_ELEMENTS {
                        let message = text!(
                            "The markup nests more than {} elements deep.",
                            MAX_OPEN_ELEMENTS
                        );
                        return self.over_limit(message, Some(line));
                    }
                    if self.scripts.len() > MAX_SCRIPTS {
                        return self.over_limit(
                            text!("There are more than {} scripts.", MAX_SCRIPTS),
                            Some(line),
                        );
                    }
                    match &*tag.name {
                        "html" | "head" | "body" => self.document = true,
                        "button" => button = button.or(Some(line)),
                        "script" => self.script(source, &lines, &mut tokens, tag),
                        "link" if let Some(address) = tag.stylesheet() => {
                            self.stylesheet_tag(tag, address, line);
                        }
                        _ => {}
                    }
                    injects = injects.or(tag.get("data-inject-content").map(|_| line));
                    for handler in tag.attributes.iter().filter(|each| each.is_handler()) {
                        // A picture's fallback does nothing for the buttons beside it.
                        has_code |= tag.name != "img" || handler.name != "onerror";
                        let parsed = script::parse(self.arena, &handler.value, &[Form::Handler]);
                        let line = lines.at(handler.value_range.start);
                        let unit = self.add(&handler.value, parsed, line, false);
                        self.handlers
                            .extend(unit.map(|unit| (handler.name_range.start, unit)));
                    }
                    self.element(source, &lines, tag, 0);
                }
            }
            self.tokens.push(token);
        }
        has_code |= (self.findings.analysis.outside.iter()).any(|it| !it.is_dispensable());
        if let Some(line) = button.filter(|_| !has_code && self.scripts.is_empty()) {
            self.findings.analysis.buttons = true;
            self.findings.need(
                Permission::Submit,
                line,
                &text!("has buttons that send their text"),
            );
            for (permission, line) in [Permission::Inject, Permission::Generate]
                .into_iter()
                .zip(injects.into_iter().cycle())
            {
                self.findings.need(
                    permission,
                    line,
                    &text!("has a button with data-inject-content"),
                );
            }
        }
    }

    fn script(
        &mut self,
        source: &'a str,
        lines: &Lines,
        tokens: &mut Tokens<'a>,
        tag: &mut Tag<'a>,
    ) {
        let (content, line) = (Content::of(tag), lines.at(tag.range.end));
        if let (Some(address), Content::Code(forms)) = (tag.script_address(), content) {
            let kind = match forms {
                [Form::Module] => OutsideKind::Module,
                _ => OutsideKind::Script,
            };
            return self.script_tag(tag, address, kind, lines.at(tag.range.start));
        }
        let Some(text) = tag.text.clone() else { return };
        match content {
            Content::Code(_) if text.end == tag.end => {
                self.refuse(
                    text!("This script is cut off: it has no </script>."),
                    Some(line),
                );
            }
            Content::Code(forms) => {
                let written = &source[text.clone()];
                let mut parsed = script::parse(self.arena, &written[without_cdata(written)], forms);
                let is_valid = |code| script::parse(&Allocator::default(), code, forms).is_ok();
                if parsed.is_err()
                    && let Some(code) = self.later_end(source, tokens, tag, &is_valid)
                {
                    parsed = script::parse(self.arena, code, forms);
                }
                let written = &source[tag.text.clone().unwrap_or(text)];
                let inner = without_cdata(written);
                let (start, code) = (tag.range.end + inner.start, &written[inner]);
                let line = lines.at(start);
                let unit = self.add(code, parsed, line, true);
                let (code, declared_module) = (start..start + code.len(), forms == [Form::Module]);
                self.scripts.push(InlineScript {
                    tag: tag.range.start,
                    code,
                    line,
                    declared_module,
                    unit,
                });
            }
            Content::Json => {
                let is_valid = |json| serde_json::from_str::<IgnoredAny>(json).is_ok();
                if !is_valid(&source[text.clone()]) {
                    self.later_end(source, tokens, tag, &is_valid);
                }
                let strings = source[tag.text.clone().unwrap_or(text)].split('"');
                for address in strings.filter(|text| is_web(text)) {
                    self.findings.address(address, line);
                }
            }
            Content::ImportMap => {
                let map = serde_json::from_str::<ImportMap>(&source[text]);
                for (specifier, address) in map.into_iter().flat_map(|map| map.imports) {
                    let address = self.absolute(&address).into_owned();
                    self.import_map.insert(specifier, address);
                }
            }
            Content::Text => {
                let kind = tag.get("type").unwrap_or_default();
                if ["babel", "jsx", "typescript"]
                    .iter()
                    .any(|name| kind.ends_with(name))
                {
                    self.findings
                        .unsupported_in_words(text!("a script of type {}", kind), line);
                }
                self.quoted_markup(&source[text.clone()], &Lines::new(&source[text], line), 1);
            }
            Content::Dropped => {}
        }
    }

    /// A browser ends a script at the first `</script>`, even inside a string. Where that leaves
    /// it invalid and a later end tag does not, the later one was meant. Gives the longer text.
    fn later_end(
        &mut self,
        source: &'a str,
        tokens: &mut Tokens<'a>,
        tag: &mut Tag<'a>,
        is_valid: &dyn Fn(&'a str) -> bool,
    ) -> Option<&'a str> {
        let mut from = tag.text.as_ref()?.end + 1;
        while self.retries > 0 && from < source.len() {
            let end_tag = html::end_tag(source, from, "script")?;
            let text = &source[tag.range.end..end_tag.start];
            self.retries = self.retries.saturating_sub(text.len());
            if is_valid(text) {
                tokens.extend(tag, end_tag);
                return Some(text);
            }
            from = end_tag.start + 1;
        }
        None
    }
}

/// Whether an element of this lower-case name stays open until its end tag.
fn needs_end_tag(name: &str) -> bool {
    const UNCLOSED: [&str; 23] = [
        "area", "base", "br", "col", "dd", "dt", "embed", "hr", "img", "input", "li", "link",
        "meta", "option", "p", "rp", "rt", "source", "td", "th", "tr", "track", "wbr",
    ];
    !UNCLOSED.contains(&name)
}
