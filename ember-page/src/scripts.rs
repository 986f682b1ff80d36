//! Rewrites code for the frame, and decides how each script runs.
//!
//! Code is edited in place and never printed from the tree, so every line keeps its number.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use ember_analysis::catalog::Library;
use ember_analysis::script::Form;
use ember_analysis::tree::{Node, Tree};
use ember_analysis::{ParsedSource, absolute_import};
use oxc_ast::AstKind;
use oxc_ast::ast::{ExportAllDeclaration, ExportFromDeclaration, Expression, ImportDeclaration};
use oxc_span::{GetSpan, Span};
use serde::Serialize;
use serde_json::json;

use crate::lenient_json;
use crate::loop_guard::{self, guarded_span};
use crate::navigation;
use crate::options::Options;
use crate::own_code::{self, Watched};

/// The real `top` cannot be replaced, as `parent` is.
const PARENT: &str = "globalThis.parent";
/// Opens the argument of an `import()`. The fallback lets a function's text also run in a worker.
const RESOLVE: &str = "(globalThis.__emberResolve??String)(";
/// Is called with a key and a value that goes into code, and gives the value.
const WATCH: &str = "(globalThis.__emberWatch??((_,it)=>it))";
/// Gives code that is only a value, and throws for any other.
const ONLY_VALUE: &str = "(globalThis.__emberOnlyValue??String)";
/// Globals that a script cannot declare, or only with effects that nobody means.
const RESERVED: [&str; 4] = ["top", "window", "document", "location"];

/// One of the source's scripts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct PageScript {
    /// Line for line with the source's.
    pub code: String,
    /// The line of the source on which the code starts.
    pub line: usize,
    /// The outside file that it is, or is part of.
    pub address: Option<String>,
    /// It is an ES module.
    pub module: bool,
    /// It waits until all the markup is there.
    pub deferred: bool,
    /// Present if it is valid only inside an async function of its own.
    pub wrap: Option<ScriptWrap>,
}

/// How the top-level names of a wrapped script reach the rest of the app.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct ScriptWrap {
    /// It starts with `'use strict'`.
    pub strict: bool,
    /// Names that other scripts or handlers use. They become globals.
    pub shared: Vec<String>,
    /// The other names. They can be read as globals, unless that would hide one.
    pub visible: Vec<String>,
}

pub(super) fn plan(
    parsed: &ParsedSource,
    source: &str,
    libraries: &[&Library],
    rewriter: Rewriter,
) -> Vec<PageScript> {
    let (tree, address) = (&parsed.tree, rewriter.base.map(String::from));
    let mut lexical = HashSet::<&str>::new();
    let mut hoisted: HashSet<&str> = libraries
        .iter()
        .filter_map(|library| library.global.as_deref())
        .collect();
    let mut deferred = !parsed.document;
    let mut planned = Vec::new();
    for script in &parsed.scripts {
        let code = &source[script.code.clone()];
        let Some(index) = script.unit else {
            // The browser reports the error when it gets there, and goes on to the next script.
            let module = script.declared_module;
            planned.push(PageScript {
                code: code.into(),
                line: script.line,
                address: address.clone(),
                module,
                deferred,
                wrap: None,
            });
            continue;
        };
        let unit = &tree.units[index];
        let names = || unit.lexical.iter().chain(&unit.hoisted).copied();
        let clashes = names().any(|name| RESERVED.contains(&name) || lexical.contains(name))
            || unit.lexical.iter().any(|name| hoisted.contains(name));
        let wrap = (unit.form == Form::Async || clashes).then(|| {
            let usable = names().filter(|name| !RESERVED.contains(name));
            let (shared, visible): (Vec<_>, Vec<_>) =
                usable.partition(|name| tree.is_borrowed(name));
            let own = |names: Vec<&str>| names.into_iter().map(String::from).collect();
            ScriptWrap {
                strict: unit.strict,
                shared: own(shared),
                visible: own(visible),
            }
        });
        if wrap.is_none() {
            lexical.extend(&unit.lexical);
            hoisted.extend(&unit.hoisted);
        }
        // The parser cannot wait for it, so it and all later scripts wait for the parser.
        deferred |= unit.form == Form::Async;
        let code = rewriter
            .rewrite(tree, index, code)
            .unwrap_or_else(|| code.into());
        planned.push(PageScript {
            code,
            line: script.line,
            address: address.clone(),
            module: unit.form == Form::Module,
            deferred,
            wrap,
        });
    }
    planned
}

/// Edits the code of one source.
#[derive(Clone, Copy)]
pub(super) struct Rewriter<'b> {
    pub options: Options,
    /// The source's address, if it was fetched. Its copy has none for imports to be relative to.
    pub base: Option<&'b str>,
}

impl Rewriter<'_> {
    /// The code of a unit with its loops guarded, `top` and `location` replaced, its imports made
    /// absolute and the values that it makes code of checked, unless it has none of these.
    pub fn rewrite(self, tree: &Tree, unit: usize, code: &str) -> Option<String> {
        let unit = &tree.units[unit];
        let mut edits: Vec<(Range<usize>, Cow<str>)> = Vec::new();
        let mut edit = |start: u32, end: u32, text| {
            edits.push((start as usize - unit.shift..end as usize - unit.shift, text));
        };
        for node in &tree.nodes[unit.nodes.clone()] {
            for Watched { span, key } in own_code::watched(tree, node) {
                edit(span.start, span.start, format!("{WATCH}('{key}',(").into());
                edit(span.end, span.end, "))".into());
            }
            if let Some(span) = lenient_json::evaluated(tree, node) {
                edit(span.start, span.start, format!("{ONLY_VALUE}(").into());
                edit(span.end, span.end, ")".into());
            }
            if let Some(body) = guarded_span(node.kind).filter(|_| self.options.guard_loops) {
                edit(body.start, body.start, loop_guard::OPENING.into());
                edit(body.end, body.end, loop_guard::CLOSING.into());
            } else if let Some((span, text)) = use_of_top(tree, node) {
                edit(span.start, span.end, text.into());
            } else if let Some((span, address)) = self.known_address(node) {
                edit(span.start, span.end, json!(address).to_string().into());
            } else if let AstKind::ImportExpression(import) = node.kind
                && !matches!(import.source, Expression::StringLiteral(_))
            {
                // A sequence's brackets lie outside its span.
                let Span { start, end, .. } = import.source.span();
                edit(start, start, format!("{RESOLVE}(").into());
                edit(end, end, format!("),{})", json!(self.base)).into());
            } else {
                for (span, text) in navigation::edits(tree, node) {
                    edit(span.start, span.end, text.into());
                }
            }
        }
        // In one place an expression ends first, then a loop, and only then may anything start.
        edits.sort_by_key(|(range, text)| {
            let order = (!navigation::is_closing(text), *text != loop_guard::CLOSING);
            (range.start, range.end, order)
        });
        let mut rewritten = String::new();
        let mut copied = 0;
        for (range, text) in &edits {
            rewritten.push_str(&code[copied..range.start]);
            // As after the keyword of `return[a].location`.
            if rewritten.ends_with(char::is_alphabetic) && text.starts_with(char::is_alphabetic) {
                rewritten.push(' ');
            }
            rewritten.push_str(text);
            rewritten.extend(code[range.clone()].matches('\n'));
            copied = range.end;
        }
        (!edits.is_empty()).then(|| rewritten + &code[copied..])
    }

    /// Where a node has a relative import or `import.meta.url`, and the address that it means.
    fn known_address(self, node: &Node) -> Option<(Span, String)> {
        let base = self.base?;
        let specifier = match node.kind {
            AstKind::ImportDeclaration(ImportDeclaration { source, .. })
            | AstKind::ExportAllDeclaration(ExportAllDeclaration { source, .. })
            | AstKind::ExportFromDeclaration(ExportFromDeclaration { source, .. }) => source,
            AstKind::ImportExpression(it) if let Expression::StringLiteral(source) = &it.source => {
                &**source
            }
            AstKind::StaticMemberExpression(it)
                if node.expression.is_some()
                    && it.property.name == "url"
                    && matches!(it.object, Expression::ImportMeta(_)) =>
            {
                return Some((it.span, base.into()));
            }
            _ => return None,
        };
        Some((specifier.span, absolute_import(base, &specifier.value)?))
    }
}

/// Where a node reads the global `top`, and what to put there.
fn use_of_top<'a>(tree: &Tree<'a>, node: &Node<'a>) -> Option<(Span, &'static str)> {
    let is_window = |object: &'a Expression<'a>| {
        matches!(
            tree.path(object).as_deref(),
            Some("window" | "self" | "globalThis")
        )
    };
    let parent = tree.parent(node).map(|parent| parent.kind);
    let is_read = node.expression.is_some() || matches!(parent, Some(AstKind::ChainExpression(_)));
    match node.kind {
        _ if !is_read => None,
        AstKind::IdentifierReference(name)
            if name.name == "top" && Tree::binding_of(name).is_none() =>
        {
            let shorthand = matches!(parent, Some(AstKind::ObjectProperty(it)) if it.shorthand);
            Some((
                name.span,
                if shorthand {
                    "top:globalThis.parent"
                } else {
                    PARENT
                },
            ))
        }
        AstKind::StaticMemberExpression(it)
            if it.property.name == "top" && is_window(&it.object) =>
        {
            Some((it.property.span, "parent"))
        }
        AstKind::ComputedMemberExpression(it)
            if it.expression.is_specific_string_literal("top")
                && it.expression.span().size() == 5
                && is_window(&it.object) =>
        {
            Some((it.expression.span(), "'parent'"))
        }
        _ => None,
    }
}
