//! Reads a whole source once, for both inference and its page.

use std::collections::HashMap;

use ember_variables::mvu::Module;
use indexmap::IndexMap;
use oxc_allocator::Allocator;

use super::analysis::{Analysis, CodeError};
use super::reader::{InlineScript, Reader};
use super::script::{self, Form};
use super::tree::Tree;
use crate::html::Token;
use crate::runtime::{MAX_SOURCE, Runtime};

/// A source's syntax, and all that it shows.
pub struct ParsedSource<'a> {
    /// What it needs, apart from its macros.
    pub analysis: Analysis,
    /// Why it cannot run at all. The other fields may then be incomplete.
    pub refusal: Option<CodeError>,
    /// Its markup. A script reaches to the end tag that its author meant.
    pub tokens: Vec<Token<'a>>,
    /// The code of its scripts and handlers, and of those in its strings.
    pub tree: Tree<'a>,
    /// Its scripts, in order. A JavaScript source is one.
    pub scripts: Vec<InlineScript>,
    /// The unit of each inline handler, by the offset of its attribute.
    pub handlers: HashMap<usize, usize>,
    /// Addresses and import specifiers that the catalog stands in for, with the alias for each.
    pub served: IndexMap<String, &'static str>,
    /// The import specifiers that stand for MVU's modules.
    pub built_in: IndexMap<String, Module>,
    /// It is a whole document, not a fragment.
    pub document: bool,
    /// Some element has the id `root`.
    pub own_root: bool,
    /// It sizes itself by the viewport.
    pub viewport: bool,
}

impl<'a> ParsedSource<'a> {
    /// `source` must be [normalized](super::normalize) and [without macros](super::without_macros).
    pub fn read(arena: &'a Allocator, runtime: Runtime, source: &'a str) -> Self {
        let mut reader = Reader::new(arena, source);
        if source.len() > MAX_SOURCE {
            let message = format!("The source is larger than {MAX_SOURCE} bytes.");
            reader.over_limit(message, None);
        } else if runtime == Runtime::Javascript {
            let parsed = script::parse(arena, source, Form::UNDECLARED);
            let unit = reader.add(source, parsed, 1, true);
            reader.scripts.push(InlineScript {
                tag: 0,
                code: 0..source.len(),
                line: 1,
                declared_module: false,
                unit,
            });
        } else {
            reader.document(source);
        }
        let mut next = 0;
        // Reading a string may add the code that it holds.
        while next < reader.tree.nodes.len() {
            reader.tree.link();
            let end = reader.tree.nodes.len();
            (next..end).for_each(|index| reader.read_node(index));
            next = end;
        }
        reader.judge_deferred();
        let mut findings = reader.findings;
        findings.analysis.avatars.see_macros(source);
        findings.finish();
        let has_no_code =
            reader.handlers.is_empty() && reader.scripts.iter().all(|script| script.unit.is_none());
        let syntax_error = findings.analysis.syntax_error.clone();
        Self {
            analysis: findings.analysis,
            refusal: reader.refusal.or(syntax_error.filter(|_| has_no_code)),
            tokens: reader.tokens,
            tree: reader.tree,
            scripts: reader.scripts,
            handlers: reader.handlers,
            served: findings.served,
            built_in: findings.built_in,
            document: reader.document,
            own_root: findings.own_root,
            viewport: findings.viewport,
        }
    }
}
