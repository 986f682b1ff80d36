//! Fills values into markup.
//!
//! An attribute is decoded, filled in as the language that it holds, and written anew. Its quotes
//! and character references therefore make no difference.

use ember_analysis::script::{Content, Form, without_cdata};
use ember_syntax::html::{Attribute, Tag, Token, Tokens};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::attribute::{Language, runs_code};
use super::values::Values;
use super::{escape, script};

/// The attributes that a value may be by itself, as in `<details {{…}}>`.
const STATES: [&str; 8] = [
    "", "checked", "disabled", "hidden", "open", "readonly", "required", "selected",
];
/// As only a value has it.
const BRACE: &str = "&#123;";
const ENCODED_IN_SCRIPT_LINK: &AsciiSet = &CONTROLS.add(b'%');

pub(super) fn fill(source: &str, tokens: &[Token], values: &Values) -> String {
    Filler {
        source,
        values,
        filled: String::new(),
        copied: 0,
        foreign: false,
        in_template: false,
        may_be_compiled: source.contains("Vue") || source.contains("vue"),
    }
    .run(tokens)
}

struct Filler<'a> {
    source: &'a str,
    values: &'a Values,
    filled: String,
    copied: usize,
    /// SVG or MathML has begun, in which a browser may find tags in what we take for raw text.
    foreign: bool,
    in_template: bool,
    /// Vue may take the page for a template, and run what stands between double braces in its text.
    may_be_compiled: bool,
}

impl Filler<'_> {
    fn run(mut self, tokens: &[Token]) -> String {
        for token in tokens {
            let range = token.range();
            self.text(range.start);
            if let Token::Start(tag) = token {
                self.element(tag);
            }
            self.copy(range.end);
        }
        self.text(self.source.len());
        self.filled
    }

    fn copy(&mut self, end: usize) {
        self.filled += &self.source[self.copied..end];
        self.copied = end;
    }

    fn replace(&mut self, range: std::ops::Range<usize>, text: &str) {
        self.copy(range.start);
        self.filled += text;
        self.copied = range.end;
    }

    fn text(&mut self, end: usize) {
        let range = self.copied..end;
        if self.values.are_in(&self.source[range.clone()]) {
            let mut filled = text(&self.source[range.clone()], self.values);
            if self.may_be_compiled {
                // A comment between two braces shows as nothing. Pairs overlap, so they take two rounds.
                for (one, other) in [(BRACE, BRACE), (BRACE, BRACE), ("{", BRACE), (BRACE, "{")] {
                    filled =
                        filled.replace(&[one, other].concat(), &[one, "<!---->", other].concat());
                }
            }
            self.replace(range, &filled);
        }
        self.copy(end);
    }

    fn element(&mut self, tag: &Tag) {
        self.foreign |= matches!(&*tag.name, "svg" | "math");
        for attribute in &tag.attributes {
            self.attribute(tag, attribute);
        }
        if let Some(range) = tag.text.clone()
            && self.values.are_in(&self.source[range.clone()])
            && let Some(content) = self.raw_text(tag, &self.source[range.clone()])
        {
            self.replace(range, &content);
        }
    }

    fn attribute(&mut self, tag: &Tag, attribute: &Attribute) {
        let range = attribute.value_range.clone();
        if range.is_empty() {
            let state = self.values.take(&attribute.name);
            if let Some(state) = state.filter(|it| STATES.contains(&it.trim())) {
                self.replace(attribute.name_range.clone(), state.trim());
            }
        } else if self.values.are_in(&attribute.value)
            && let Some(value) = attribute_value(tag, attribute, self.values)
        {
            let breaks: String = self.source[range.clone()].matches('\n').collect();
            self.replace(range, &format!("\"{}\"{breaks}", escape::html(&value)));
        }
    }

    fn raw_text(&self, tag: &Tag, content: &str) -> Option<String> {
        let values = self.values;
        let data = || values.fill(content, String::push_str);
        let filled = match &*tag.name {
            "style" => return Some(sheet(content, values)),
            "script" => match Content::of(tag) {
                Content::Code(forms) => {
                    let code = without_cdata(content);
                    let filled = script::fill(&content[code.clone()], forms, values);
                    [&content[..code.start], &filled, &content[code.end..]].concat()
                }
                Content::Json => script::fill_json(content, values).unwrap_or_else(data),
                Content::Text if is_template(tag) && !self.in_template => template(content, values),
                Content::Text if !is_template(tag) => data(),
                _ => return None,
            },
            "xmp" if !self.foreign => data(),
            "textarea" | "title" | "xmp" => return Some(text(content, values)),
            _ => return None,
        };
        Some(escape::raw_text(&filled, &tag.name))
    }
}

/// Text has no tags, so no `<` in it may start one with what follows.
fn text(text: &str, values: &Values) -> String {
    values.fill(&text.replace('<', "&lt;"), |filled, value| {
        filled.push_str(&escape::html(value));
    })
}

fn attribute_value(tag: &Tag, attribute: &Attribute, values: &Values) -> Option<String> {
    let value = &*attribute.value;
    let plain = || values.fill(value, String::push_str);
    Some(match Language::of(tag, attribute) {
        Language::Text => plain(),
        Language::Css => values.fill_escaped(value, escape::css),
        Language::Script => script::fill_attribute(value, values),
        Language::Link => Some(plain()).filter(|address| !runs_code(address))?,
        Language::ScriptLink(code) => {
            let code = script::fill(&code, &[Form::Classic], values);
            // A browser shows a string that the code ends with as a page.
            let code = utf8_percent_encode(&code, ENCODED_IN_SCRIPT_LINK);
            format!("javascript:{code}%0A;void 0")
        }
        Language::Closed => return None,
    })
}

/// In SVG a sheet is not raw text, so nothing in it may look like a tag.
fn sheet(css: &str, values: &Values) -> String {
    let filled = values.fill_escaped(css, escape::css);
    let mut pieces = filled.split('<');
    let mut sheet = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag = piece.starts_with(|it: char| it.is_ascii_alphabetic() || "/?".contains(it));
        sheet.extend([if is_tag { "\\3c " } else { "<" }, piece]);
    }
    sheet
}

/// Whether a script holds markup that the app will put in its page.
pub(super) fn is_template(script: &Tag) -> bool {
    let kind = script.get("type").unwrap_or_default().to_ascii_lowercase();
    kind.contains("html") || kind.contains("template")
}

fn template(source: &str, values: &Values) -> String {
    Filler {
        source,
        values,
        filled: String::new(),
        copied: 0,
        foreign: false,
        in_template: true,
        may_be_compiled: false,
    }
    .run(&Tokens::new(source).collect::<Vec<_>>())
}
