//! Makes each turn of a loop report to the frame, which stops an app that holds the thread too long.

use oxc_ast::AstKind;
use oxc_ast::ast::Statement;
use oxc_span::{GetSpan, Span};

/// Starts each turn of a loop. The test lets a function's text also run in a worker.
pub(crate) const OPENING: &str = "{typeof __emberLoop=='function'&&__emberLoop();";
pub(crate) const CLOSING: &str = "}";

/// What goes between the guard's opening and closing, if `node` is a loop.
pub(crate) fn guarded_span(node: AstKind) -> Option<Span> {
    loop_body(node).map(GetSpan::span)
}

fn loop_body<'a>(kind: AstKind<'a>) -> Option<&'a Statement<'a>> {
    match kind {
        AstKind::WhileStatement(it) => Some(&it.body),
        AstKind::DoWhileStatement(it) => Some(&it.body),
        AstKind::ForStatement(it) => Some(&it.body),
        AstKind::ForInStatement(it) => Some(&it.body),
        AstKind::ForOfStatement(it) => Some(&it.body),
        _ => None,
    }
}
