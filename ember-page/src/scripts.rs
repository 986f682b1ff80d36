//! Rewrites code for the frame, and decides how each script runs.
//!
//! Code is edited in place and never printed from the tree, so every line keeps its number.

use std::collections::HashSet;
use std::ops::Range;

use ember_format::catalog::Library;
use ember_format::code::ParsedSource;
use ember_format::code::script::Form;
use ember_format::code::tree::{Node, Tree};
use oxc_ast::AstKind;
use oxc_ast::ast::Expression;
use oxc_span::{GetSpan, Span};
use serde::Serialize;

use crate::loop_guard::{self, guarded_span};
use crate::options::Options;

/// The real `top` cannot be replaced, as `parent` is.
const PARENT: &str = "globalThis.parent";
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
    options: Options,
) -> Vec<PageScript> {
    let tree = &parsed.tree;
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
        let code = rewrite(tree, index, code, options).unwrap_or_else(|| code.into());
        planned.push(PageScript {
            code,
            line: script.line,
            module: unit.form == Form::Module,
            deferred,
            wrap,
        });
    }
    planned
}

/// The code of a unit with its loops guarded and `top` replaced, unless it has neither.
pub(super) fn rewrite(tree: &Tree, unit: usize, code: &str, options: Options) -> Option<String> {
    let unit = &tree.units[unit];
    let mut edits: Vec<(Range<usize>, &str)> = Vec::new();
    let mut edit = |start: u32, end: u32, text| {
        edits.push((start as usize - unit.shift..end as usize - unit.shift, text));
    };
    for node in &tree.nodes[unit.nodes.clone()] {
        if let Some(body) = guarded_span(node.kind).filter(|_| options.guard_loops) {
            edit(body.start, body.start, loop_guard::OPENING);
            edit(body.end, body.end, loop_guard::CLOSING);
        } else if let Some((span, text)) = use_of_top(tree, node) {
            edit(span.start, span.end, text);
        }
    }
    // A loop that ends here closes before whatever starts here.
    edits.sort_by_key(|(range, text)| (range.start, range.end, *text != loop_guard::CLOSING));
    let mut rewritten = String::new();
    let mut copied = 0;
    for (range, text) in &edits {
        rewritten.push_str(&code[copied..range.start]);
        rewritten.push_str(text);
        copied = range.end;
    }
    (!edits.is_empty()).then(|| rewritten + &code[copied..])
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
