//! Rewrites markup for the frame, line for line.
//!
//! Some elements must never reach the browser's parser: a nested frame starts with fresh globals,
//! and a connection hint is a request that no policy stops. Removing the ones that we see is not
//! enough. SVG, `noscript` and `document.write` can each make a browser read as a tag what we
//! read as a comment, an attribute or raw text. So wherever such a tag's opening stands, outside
//! a tag that we have checked, its `<` is escaped in the way that keeps its meaning there.

use std::collections::HashMap;
use std::ops::Range;

use ember_analysis::catalog;
use ember_analysis::script::Content;
use ember_analysis::{ParsedSource, is_web, web_address};
use ember_syntax::html::{Attribute, FRAME_ELEMENTS, Tag, Token, starts_with_tag_name};

use crate::own_code::holds_code;
use crate::scripts::{PageScript, Rewriter};

/// Elements that are safe only once their attributes have been checked.
const CHECKED: [&str; 5] = ["base", "link", "meta", "script", "template"];
const HTML_ESCAPE: &str = "&lt;";
const CSS_ESCAPE: &str = "\\3c ";

pub(super) struct Writer<'r, 'a> {
    pub html: String,
    /// The texts of data scripts that cannot stand in markup as they are.
    pub texts: Vec<String>,
    /// Its attributes that hold code, each as `name=value`.
    pub code_attributes: Vec<String>,
    parsed: &'r ParsedSource<'a>,
    source: &'r str,
    rewriter: Rewriter<'r>,
    /// How much of the source has been dealt with.
    copied: usize,
}

impl<'r, 'a> Writer<'r, 'a> {
    pub fn new(parsed: &'r ParsedSource<'a>, source: &'r str, rewriter: Rewriter<'r>) -> Self {
        // A fetched page goes where its app puts it.
        let html = match (parsed.document || rewriter.base.is_some(), parsed.own_root) {
            (true, _) => "",
            (false, true) => "<body><div data-ember-root>",
            (false, false) => "<body><div data-ember-root id=\"root\">",
        };
        Self {
            html: html.into(),
            texts: Vec::new(),
            code_attributes: Vec::new(),
            parsed,
            source,
            rewriter,
            copied: 0,
        }
    }

    /// Writes the page of a source that is all one script.
    pub fn javascript(&mut self, script: &PageScript) {
        self.html.push_str(if script.module {
            "</div><script type=\"module\">"
        } else {
            "</div><script>"
        });
        self.stub(0, script, 0..self.source.len());
    }

    /// By the start of a tag, `indices` has its place among `scripts`, and `sheets` the stylesheet
    /// that it links to, if that was fetched.
    pub fn markup(
        &mut self,
        scripts: &[PageScript],
        indices: &HashMap<usize, usize>,
        sheets: &HashMap<usize, Option<&str>>,
    ) {
        let parsed = self.parsed;
        let mut divs = 0_usize;
        for token in &parsed.tokens {
            match token {
                Token::Doctype(_) | Token::Comment(_) => {}
                Token::Cut(range) => self.remove(range.clone()),
                // It would close `root`.
                Token::End(Tag { name, range, .. })
                    if name == "div" && divs == 0 && !parsed.document =>
                {
                    self.remove(range.clone());
                }
                Token::End(Tag { name, .. }) => {
                    divs = divs.saturating_sub(usize::from(name == "div"))
                }
                Token::Start(tag) if let Some(&index) = indices.get(&tag.range.start) => {
                    let script = &scripts[index];
                    self.copy(tag.range.start, HTML_ESCAPE);
                    self.replace(
                        self.copied..self.copied + "<script".len(),
                        if script.module {
                            "<script type=\"module\""
                        } else {
                            "<script"
                        },
                    );
                    // The frame adds a nonce, which counts only if no attribute is there twice.
                    let ours: &[&str] = match script.module {
                        true => &["nonce", "type"],
                        false => &["nonce"],
                    };
                    self.attributes(tag, ours);
                    self.stub(index, script, tag.range.end..tag.end);
                }
                Token::Start(tag) if let Some(css) = sheets.get(&tag.range.start) => {
                    self.stylesheet(tag, *css);
                }
                Token::Start(tag) if is_removed(tag) => self.remove(tag.range.start..tag.end),
                Token::Start(tag) => {
                    divs += usize::from(tag.name == "div");
                    self.element(tag);
                }
            }
        }
        self.copy(self.source.len(), HTML_ESCAPE);
    }

    /// Puts a fetched stylesheet in the place of its link. It holds no `<`.
    fn stylesheet(&mut self, link: &Tag, css: Option<&str>) {
        let Some(css) = css else {
            return self.remove(link.range.start..link.end);
        };
        self.replace(link.range.start..link.range.start + "<link".len(), "<style");
        self.attributes(link, &[]);
        self.html.extend([css, "</style>"]);
    }

    fn element(&mut self, tag: &Tag) {
        self.replace(tag.range.start..tag.range.start + 1, "<");
        self.attributes(tag, &[]);
        let Some(text) = tag.text.clone() else { return };
        let content = &self.source[text.clone()];
        if tag.name == "style" {
            self.copy(text.end, CSS_ESCAPE);
        } else if tag.name == "script" && content.contains('<') {
            // A data script knows no escapes, so the frame puts its text back.
            self.skip(text.start..tag.end);
            self.html += &format!(
                "</script><script>__ember.text({})</script>",
                self.texts.len()
            );
            self.texts.push(content.into());
        }
    }

    /// Writes the rest of a start tag. Attributes are renamed and never cut out, which could
    /// join their neighbours. `ours` names those that the author's must make way for.
    fn attributes(&mut self, tag: &Tag, ours: &[&str]) {
        for attribute in &tag.attributes {
            let name = attribute.name_range.clone();
            let is_remote = match &*tag.name {
                "link" => attribute.name == "href",
                "script" => matches!(&*attribute.name, "src" | "href" | "xlink:href"),
                _ => attribute.media().into_iter().any(is_web),
            };
            if is_remote || ours.contains(&&*attribute.name) {
                self.replace(name, &format!("data-ember-{}", attribute.name));
            } else if matches!(
                &*attribute.name,
                "autofocus" | "shadowrootmode" | "shadowroot"
            ) {
                self.replace(name, "data-ember-removed");
            } else if tag.name == "link"
                && attribute.name == "rel"
                && !attribute.value_range.is_empty()
            {
                self.value(attribute, "stylesheet");
            } else if let Some(&unit) = self.parsed.handlers.get(&name.start)
                && let Some(code) = self
                    .rewriter
                    .rewrite(&self.parsed.tree, unit, &attribute.value)
            {
                self.value(attribute, &code);
                self.code_attributes
                    .push(format!("{}={code}", attribute.name));
            } else if holds_code(attribute) {
                self.code_attributes
                    .push(format!("{}={}", attribute.name, attribute.value));
            }
        }
        self.copy(tag.range.end, HTML_ESCAPE);
    }

    fn value(&mut self, attribute: &Attribute, value: &str) {
        let range = attribute.value_range.clone();
        let breaks = self.breaks(range.clone());
        let escaped = value
            .replace('&', "&amp;")
            .replace('"', "&quot;")
            .replace('<', HTML_ESCAPE)
            .replace('\r', "&#13;");
        let written = match value.matches('\n').count() == breaks.len() {
            true => format!("\"{escaped}\""),
            false => format!("\"{}\"{breaks}", escaped.replace('\n', "&#10;")),
        };
        self.replace(range, &written);
    }

    /// Takes the place of a script's code, which travels beside the markup and so needs no escapes.
    fn stub(&mut self, index: usize, script: &PageScript, replaced: Range<usize>) {
        self.html += &match script.module {
            true => format!("import'ember-script-{index}'"),
            false => format!("__ember.script({index})"),
        };
        self.skip(replaced);
        self.html += "</script>";
    }

    /// Leaves a comment, so that the text on either side cannot join into a tag.
    fn remove(&mut self, range: Range<usize>) {
        self.replace(range.clone(), &format!("<!--{}-->", self.breaks(range)));
    }

    fn skip(&mut self, range: Range<usize>) {
        self.replace(range.clone(), &self.breaks(range));
    }

    fn breaks(&self, range: Range<usize>) -> String {
        self.source[range].matches('\n').collect()
    }

    fn replace(&mut self, range: Range<usize>, text: &str) {
        self.copy(range.start, HTML_ESCAPE);
        self.html += text;
        self.copied = range.end;
    }

    /// Copies the source up to `end`, with `escape` for each `<` that could open a risky tag.
    fn copy(&mut self, end: usize, escape: &str) {
        let start = self.copied;
        for (at, _) in self.source[start..end].match_indices('<') {
            let name = &self.source[start + at + 1..];
            if FRAME_ELEMENTS
                .iter()
                .chain(&CHECKED)
                .any(|risky| starts_with_tag_name(name, risky))
            {
                self.html += &self.source[self.copied..start + at];
                self.html += escape;
                self.copied = start + at + 1;
            }
        }
        self.html += &self.source[self.copied..end];
        self.copied = end;
    }
}

fn is_removed(tag: &Tag) -> bool {
    match &*tag.name {
        "base" => true,
        "meta" => tag.get("http-equiv").is_some(),
        "link" => tag
            .stylesheet()
            .and_then(web_address)
            .is_none_or(|url| catalog::at_address(&url).is_some()),
        "script" => !matches!(Content::of(tag), Content::Json | Content::Text),
        name => FRAME_ELEMENTS.contains(&name),
    }
}
