//! Reads a whole source once, for both inference and the loader.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::CodeError;
use super::findings::{Findings, is_web};
use super::imports::outside;
use super::lines::Lines;
use super::markup::{Tag, Token, Tokens};
use super::script::{self, Content, Failure, Form, Parsed};
use super::tree::Tree;
use super::uses::Loose;
use crate::{Permission, Runtime};

const MAX_SOURCE_BYTES: usize = 1_000_000;
const MAX_SCRIPTS: usize = 1000;
const MAX_OPEN_ELEMENTS: usize = 2000;
/// How deep code inside strings inside code is followed.
const MAX_QUOTED: u8 = 3;
/// Elements that would hold a document of their own, out of the frame's guards' reach.
pub(crate) const NESTED: [&str; 7] = [
    "iframe",
    "frame",
    "frameset",
    "fencedframe",
    "portal",
    "object",
    "embed",
];
/// Elements that need no end tag.
const UNCLOSED: &str = "area base br col dd dt embed hr img input li link meta option p rp rt source \
    td th tr track wbr";

pub(crate) struct Reader<'a> {
    arena: &'a Allocator,
    pub tree: Tree<'a>,
    pub findings: Findings,
    pub tokens: Vec<Token<'a>>,
    pub scripts: Vec<Script>,
    /// The unit of each inline handler, by the offset of its attribute.
    pub handlers: HashMap<usize, usize>,
    /// The source is a whole document, not a fragment.
    pub document: bool,
    /// Why it cannot run at all.
    pub refusal: Option<CodeError>,
    pub(super) loose: Loose,
    pub(super) import_map: IndexMap<String, String>,
    /// How many more bytes may be parsed in search of a script's real end.
    retries: usize,
}

/// An inline script.
pub(crate) struct Script {
    /// Where its start tag begins.
    pub tag: usize,
    pub code: Range<usize>,
    pub line: usize,
    pub declared_module: bool,
    /// `None` if it does not parse.
    pub unit: Option<usize>,
}

#[derive(Deserialize)]
struct ImportMap {
    imports: IndexMap<String, String>,
}

impl<'a> Reader<'a> {
    /// `source` must be normalized.
    pub fn read(arena: &'a Allocator, runtime: Runtime, source: &'a str) -> Self {
        let mut reader = Self {
            arena,
            tree: Tree::new(),
            findings: Findings::default(),
            tokens: Vec::new(),
            scripts: Vec::new(),
            handlers: HashMap::new(),
            document: false,
            refusal: None,
            loose: Loose::default(),
            import_map: IndexMap::new(),
            retries: 4 * source.len() + 1_000_000,
        };
        if source.len() > MAX_SOURCE_BYTES {
            reader.over_limit(
                format!("The source is larger than {MAX_SOURCE_BYTES} bytes."),
                None,
            );
        } else if runtime == Runtime::Javascript {
            let parsed = script::parse(arena, source, Form::UNDECLARED);
            let unit = reader.add(source, parsed, 1, true);
            let code = 0..source.len();
            reader.scripts.push(Script {
                tag: 0,
                code,
                line: 1,
                declared_module: false,
                unit,
            });
        } else {
            reader.markup(source);
        }
        let mut next = 0;
        // Reading a string may add the code that it holds.
        while next < reader.tree.nodes.len() {
            reader.tree.link();
            let end = reader.tree.nodes.len();
            (next..end).for_each(|index| reader.read_node(index));
            next = end;
        }
        reader.settle_loose_ends();
        reader.findings.analysis.avatars.see_macros(source);
        reader.findings.finish();
        if reader.handlers.is_empty() && reader.scripts.iter().all(|script| script.unit.is_none()) {
            reader.refusal = reader.refusal.take().or(reader
                .findings
                .analysis
                .syntax_error
                .clone());
        }
        reader
    }

    fn markup(&mut self, source: &'a str) {
        let lines = Lines::new(source, 1);
        let mut tokens = Tokens::new(source);
        let (mut open, mut has_code) = (0_usize, false);
        let (mut button, mut injects) = (None, None);
        while let Some(mut token) = tokens.next() {
            match &mut token {
                Token::Doctype => self.document = true,
                Token::End { name, .. } => {
                    open = open.saturating_sub(usize::from(needs_end_tag(name)))
                }
                Token::Cut(_) => {}
                Token::Start(tag) => {
                    let line = lines.at(tag.range.start);
                    let closed = tag.text.is_some() || source[tag.range.clone()].ends_with("/>");
                    open += usize::from(!closed && needs_end_tag(&tag.name));
                    if open > MAX_OPEN_ELEMENTS {
                        let message = format!(
                            "The markup nests more than {MAX_OPEN_ELEMENTS} elements deep."
                        );
                        return self.over_limit(message, Some(line));
                    }
                    if self.scripts.len() > MAX_SCRIPTS {
                        return self.over_limit(
                            format!("There are more than {MAX_SCRIPTS} scripts."),
                            Some(line),
                        );
                    }
                    match &*tag.name {
                        "html" | "head" | "body" => self.document = true,
                        "button" => button = button.or(Some(line)),
                        "script" => self.script(source, &lines, &mut tokens, tag),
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
        if let Some(line) = button.filter(|_| !has_code && self.scripts.is_empty()) {
            self.findings.analysis.buttons = true;
            self.findings
                .need(Permission::Submit, line, "has buttons that send their text");
            for (permission, line) in [Permission::Inject, Permission::Generate]
                .into_iter()
                .zip(injects.into_iter().cycle())
            {
                self.findings
                    .need(permission, line, "has a button with data-inject-content");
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
        if let (Some(address), Content::Code(_)) = (tag.script_address(), content) {
            if !self.outside_script(address, lines.at(tag.range.start)) {
                self.refuse(outside("script", address), Some(lines.at(tag.range.start)));
            }
            return;
        }
        let Some(text) = tag.text.clone() else { return };
        match content {
            Content::Code(_) if text.end == tag.end => {
                self.refuse(
                    "This script is cut off: it has no </script>.".into(),
                    Some(line),
                );
            }
            Content::Code(forms) => {
                let mut parsed =
                    script::parse(self.arena, without_cdata(&source[text.clone()]), forms);
                let is_valid = |code| script::parse(&Allocator::default(), code, forms).is_ok();
                if parsed.is_err()
                    && let Some(code) = self.later_end(source, tokens, tag, &is_valid)
                {
                    parsed = script::parse(self.arena, code, forms);
                }
                let written = &source[tag.text.clone().unwrap_or(text)];
                let code = without_cdata(written);
                let start = tag.range.end + (code.as_ptr().addr() - written.as_ptr().addr());
                let line = lines.at(start);
                let unit = self.add(code, parsed, line, true);
                let (code, declared_module) = (start..start + code.len(), forms == [Form::Module]);
                self.scripts.push(Script {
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
                self.import_map
                    .extend(map.into_iter().flat_map(|map| map.imports));
            }
            Content::Text => {
                let kind = tag.get("type").unwrap_or_default();
                if ["babel", "jsx", "typescript"]
                    .iter()
                    .any(|name| kind.ends_with(name))
                {
                    self.findings
                        .unsupported(&format!("a script of type {kind}"), line);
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
            let end_tag = tokens.end_tag("script", from)?;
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

    /// Adds code to the tree. A script's syntax error is the app's; a handler's shows on use.
    fn add(
        &mut self,
        code: &str,
        parsed: Result<Parsed<'a>, Failure>,
        line: usize,
        is_script: bool,
    ) -> Option<usize> {
        let mut added = parsed.and_then(|parsed| self.tree.add(&parsed, Lines::new(code, line), 0));
        // `await (x)` and `await [x]` are also valid as uses of a variable called `await`.
        if let Ok(unit) = added
            && self.tree.units[unit].form == Form::Classic
            && self.tree.nodes[self.tree.units[unit].nodes.clone()].iter().any(|node| {
                matches!(node.kind, AstKind::IdentifierReference(name) if name.name == "await")
            })
            && let Ok(parsed) = script::parse(self.arena, code, &[Form::Async])
        {
            self.tree.nodes.truncate(self.tree.units[unit].nodes.start);
            added = self.tree.add(&parsed, Lines::new(code, line), 0);
        }
        let failure = match added {
            Ok(unit) => return Some(unit),
            Err(failure) => failure,
        };
        let line = Some(Lines::new(code, line).at(failure.offset));
        if failure.limit {
            self.over_limit(failure.message, line);
        } else if is_script {
            self.findings
                .analysis
                .syntax_error
                .get_or_insert(CodeError {
                    message: failure.message,
                    line,
                });
        }
        None
    }

    pub(super) fn quoted_code(&mut self, code: &str, lines: Lines, quoted: u8) {
        if quoted <= MAX_QUOTED
            && let Ok(parsed) = script::parse(self.arena, code, &[Form::Async, Form::Module])
        {
            // Code that is too deep to read is only a string to us.
            self.tree.add(&parsed, lines, quoted).ok();
        }
    }

    pub(super) fn refuse(&mut self, message: String, line: Option<usize>) {
        self.refusal.get_or_insert(CodeError { message, line });
    }

    fn over_limit(&mut self, message: String, line: Option<usize>) {
        self.findings.analysis.syntax_error = Some(CodeError {
            message: message.clone(),
            line,
        });
        self.refuse(message, line);
    }
}

fn needs_end_tag(name: &str) -> bool {
    !UNCLOSED.split_ascii_whitespace().any(|each| each == name)
}

/// Scripts in SVG are often wrapped like this.
fn without_cdata(code: &str) -> &str {
    let inner = code
        .trim()
        .strip_prefix("<![CDATA[")
        .and_then(|rest| rest.strip_suffix("]]>"));
    inner.unwrap_or(code)
}
