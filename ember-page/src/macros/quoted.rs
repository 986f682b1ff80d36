//! Escapes the values in strings that a script gives to a parser, as in `innerHTML = '<b>{{…}}</b>'`.
//!
//! Such a value is read twice: by JavaScript, and then as markup or code. This is the escaping for
//! the second reading. A string that takes a longer way there is the app's to escape.

use std::collections::HashSet;

use ember_analysis::spell;
use ember_analysis::tree::Tree;
use ember_syntax::html::{Token, Tokens};
use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, Expression};
use oxc_span::GetSpan;

use super::attribute::{Language, runs_code};
use super::escape;
use super::values::Values;

#[derive(Clone, Copy, PartialEq)]
enum Parser {
    Html,
    Javascript,
}

pub(super) fn protect(tree: &Tree, values: &Values) {
    let mut seen = HashSet::new();
    for node in &tree.nodes {
        let Some((parser, given)) = parsed_by(tree, node.kind) else {
            continue;
        };
        for origin in tree.origins(given).into_iter().flatten() {
            if !seen.insert(origin.span()) {
                continue;
            }
            let text = spell(origin, &|_| None);
            // A variable that holds the value alone has other uses, which need it as it is.
            let is_built = text.contains(['<', '(']);
            match parser {
                _ if !is_built && !given.span().contains_inclusive(origin.span()) => {}
                Parser::Html => protect_markup(&text, values),
                Parser::Javascript => values.change(&text, escape::word),
            }
        }
    }
}

/// The expression that a node gives to a parser.
fn parsed_by<'a>(tree: &Tree<'a>, node: AstKind<'a>) -> Option<(Parser, &'a Expression<'a>)> {
    let (callee, arguments) = match node {
        AstKind::AssignmentExpression(it) => {
            let name = it.left.as_member_expression()?.static_property_name()?;
            return matches!(name, "innerHTML" | "outerHTML").then_some((Parser::Html, &it.right));
        }
        AstKind::ImportExpression(it) => return Some((Parser::Javascript, &it.source)),
        AstKind::CallExpression(it) => (&it.callee, &it.arguments),
        AstKind::NewExpression(it) => (&it.callee, &it.arguments),
        _ => return None,
    };
    let method = callee.as_member_expression();
    let method = method.and_then(|it| it.static_property_name());
    let (parser, argument) = match (method, tree.path(callee).as_deref()) {
        (Some("html" | "insertAdjacentHTML"), _)
        | (_, Some("document.write" | "document.writeln")) => (Parser::Html, arguments.last()),
        (_, Some("eval" | "setTimeout" | "setInterval")) => (Parser::Javascript, arguments.first()),
        (_, Some("Function")) => (Parser::Javascript, arguments.last()),
        _ => return None,
    };
    Some((parser, argument.and_then(Argument::as_expression)?))
}

fn protect_markup(markup: &str, values: &Values) {
    let omit = |_: &str| String::new();
    let mut done = 0;
    for token in Tokens::new(markup) {
        let Token::Start(tag) = token else { continue };
        values.change(&tag.name, omit);
        for attribute in &tag.attributes {
            values.change(&attribute.name, omit);
            let escape: fn(&str) -> String = match Language::of(&tag, attribute) {
                Language::Text => str::to_owned,
                Language::Css => escape::css,
                Language::Script | Language::ScriptLink(_) => escape::word,
                Language::Link => |it| if runs_code(it) { "" } else { it }.into(),
                Language::Closed => omit,
            };
            let is_quoted = markup[attribute.value_range.clone()].starts_with(['"', '\'']);
            values.change(&attribute.value, |value| match escape(value) {
                // With nothing after its `=`, the next attribute would be its value.
                value if value.is_empty() && !is_quoted => " ".into(),
                value => value,
            });
        }
        let escape = match &*tag.name {
            "script" => escape::word,
            "style" => escape::css,
            _ => continue,
        };
        if let Some(text) = tag.text {
            values.change(&markup[done..text.start], escape::unquoted_html);
            values.change(&markup[text.clone()], escape);
            done = text.end;
        }
    }
    values.change(&markup[done..], escape::unquoted_html);
}
