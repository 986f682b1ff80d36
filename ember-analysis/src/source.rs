//! Reads a whole source once, for both inference and its page.

use std::collections::{HashMap, HashSet};

use ember_syntax::html::Token;
use ember_syntax::{MAX_SOURCE, Runtime};
use ember_text::text;
use indexmap::IndexMap;
use oxc_allocator::Allocator;
use oxc_ast::AstKind;

use crate::analysis::{Analysis, CodeError, ImportMap, OutsideKind};
use crate::mvu::Module;
use crate::reader::{InlineScript, OutsideTag, Reader};
use crate::script::Form;
use crate::tree::Tree;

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
    /// The tags that load outside files, in order.
    pub outside_tags: Vec<OutsideTag>,
    /// The address of each outside file, by the way in which the source writes it.
    pub spellings: IndexMap<String, String>,
    /// The aliases of the libraries whose globals or classes it uses.
    pub ambient: HashSet<&'static str>,
    /// It is a whole document, not a fragment.
    pub document: bool,
    /// Some element has the id `root`.
    pub own_root: bool,
    /// It sizes itself by the viewport.
    pub viewport: bool,
}

/// Where a source came from that is not an app's own.
#[derive(Clone, Copy)]
pub struct Fetched<'a> {
    /// Its address.
    pub address: &'a str,
    /// What it is loaded as. A stylesheet is read as markup with one `style` element.
    pub kind: OutsideKind,
    /// The import map of the page that loads it.
    pub import_map: &'a ImportMap,
}

impl<'a> ParsedSource<'a> {
    /// `source` must be [normalized](super::normalize) and [without macros](super::without_macros).
    pub fn read(arena: &'a Allocator, runtime: Runtime, source: &'a str) -> Self {
        let mut reader = Reader::new(arena, source);
        if source.len() > MAX_SOURCE {
            let message = text!("The source is larger than {} bytes.", MAX_SOURCE);
            reader.over_limit(message, None);
        } else if runtime == Runtime::Javascript {
            reader.only_script(source, Form::UNDECLARED);
        } else {
            reader.document(source);
        }
        Self::finish(reader, source)
    }

    /// Like [`read`](Self::read), for an outside file. The caller limits its size.
    pub fn read_fetched(arena: &'a Allocator, source: &'a str, from: Fetched<'a>) -> Self {
        let mut reader = Reader::new(arena, source);
        reader.base = Some(from.address);
        reader.import_map.extend(from.import_map.iter().cloned());
        match from.kind {
            OutsideKind::Module => reader.only_script(source, &[Form::Module]),
            OutsideKind::Script => reader.only_script(source, &[Form::Classic, Form::Module]),
            OutsideKind::Stylesheet | OutsideKind::Page => reader.document(source),
        }
        Self::finish(reader, source)
    }

    fn finish(mut reader: Reader<'a>, source: &str) -> Self {
        let mut next = 0;
        // Reading a string may add the code that it holds.
        while next < reader.tree.nodes.len() {
            reader.tree.link();
            let end = reader.tree.nodes.len();
            (next..end).for_each(|index| reader.read_node(index));
            next = end;
        }
        reader.guess_open_loads();
        reader.judge_deferred();
        let mut findings = reader.findings;
        findings.analysis.avatars.see_macros(source);
        findings.analysis.indexed_db |= source.contains("indexedDB");
        findings.finish();
        findings.analysis.only_mvu =
            findings.analysis.mvu && reader.tokens.is_empty() && is_one_import(&reader.tree);
        findings.analysis.import_map = reader.import_map.into_iter().collect();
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
            outside_tags: reader.outside_tags,
            spellings: findings.spellings,
            ambient: findings.used,
            built_in: findings.built_in,
            document: reader.document,
            own_root: findings.own_root,
            viewport: findings.viewport,
        }
    }
}

fn is_one_import(tree: &Tree) -> bool {
    use AstKind::{EmptyStatement, ImportDeclaration, Program, StringLiteral};
    let kinds = tree.nodes.iter().map(|it| it.kind);
    let mut code =
        kinds.filter(|it| !matches!(it, Program(_) | EmptyStatement(_) | StringLiteral(_)));
    matches!(
        (code.next(), code.next()),
        (Some(ImportDeclaration(_)), None)
    )
}
