//! Fills values into JavaScript and JSON, by the nodes of the syntax tree.

use std::ops::Range;

use ember_analysis::script::Form;
use ember_analysis::tree::{Node, Tree};
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::PropertyKey;
use oxc_span::Span;
use serde::de::IgnoredAny;

use super::values::Values;
use super::{escape, quoted};

/// Code that does not parse keeps its words, and fails in the frame with its own error.
pub(super) fn fill(code: &str, forms: &[Form], values: &Values) -> String {
    fill_as(code, forms, values, parsed_json).unwrap_or_else(|| code.into())
}

/// An event handler's statements, or a directive's expression.
pub(super) fn fill_attribute(code: &str, values: &Values) -> String {
    fill_as(code, &[Form::Handler], values, parsed_json)
        .or_else(|| fill_expression(code, values, parsed_json))
        .unwrap_or_else(|| code.into())
}

/// `None` if it is not even a JavaScript expression.
pub(super) fn fill_json(json: &str, values: &Values) -> Option<String> {
    fill_expression(json, values, |value| {
        let json = as_json(value).replace('<', "\\u003c");
        json.replace('&', "\\u0026")
    })
}

fn fill_expression(code: &str, values: &Values, bare: fn(&str) -> String) -> Option<String> {
    let filled = fill_as(&format!("({code}\n)"), &[Form::Classic], values, bare)?;
    Some(filled[1..filled.len() - 2].into())
}

/// `bare` spells a value that stands for a whole expression.
fn fill_as(
    code: &str,
    forms: &[Form],
    values: &Values,
    bare: fn(&str) -> String,
) -> Option<String> {
    let arena = Allocator::default();
    let tree = Tree::parse(&arena, code, forms)?;
    quoted::protect(&tree, values);
    let shift = tree.units[0].shift;
    let range = |span: Span| span.start as usize - shift..span.end as usize - shift;
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    let mut edit = |span: Span, fill: &dyn Fn(&str) -> Option<String>| {
        let text = &code[range(span)];
        if values.are_in(text) {
            edits.extend(fill(text).map(|filled| (range(span), filled)));
        }
    };
    for node in &tree.nodes {
        match node.kind {
            AstKind::TemplateLiteral(template) => {
                // As a substitution, it is exact in `String.raw` too.
                let substitution = |value: &str| format!("${{{}}}", string(value));
                for quasi in &template.quasis {
                    edit(quasi.span, &|text| {
                        Some(values.fill_escaped(text, substitution))
                    });
                }
            }
            AstKind::ObjectProperty(property) if !property.shorthand => {
                if let PropertyKey::StaticIdentifier(key) = &property.key {
                    edit(key.span, &|text| Some(string(&values.take(text)?)));
                }
            }
            _ if node.expression.is_none() || is_shorthand(&tree, node) => {}
            AstKind::StringLiteral(literal) => edit(literal.span, &|text| {
                Some(values.fill_escaped(text, escape::string))
            }),
            AstKind::RegExpLiteral(literal) => edit(literal.span, &|text| {
                let (pattern, flags) = text.rsplit_once('/')?;
                let pattern = values.fill_escaped(pattern, regex_part);
                Some(format!("{pattern}/{flags}"))
            }),
            AstKind::IdentifierReference(name) => {
                edit(name.span, &|text| Some(bare(&values.take(text)?)));
            }
            _ => {}
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    let (mut filled, mut copied) = (String::new(), 0);
    for (range, text) in edits {
        filled.extend([&code[copied..range.start], &text]);
        copied = range.end;
    }
    Some(filled + &code[copied..])
}

fn is_shorthand<'a>(tree: &Tree<'a>, node: &Node<'a>) -> bool {
    let parent = tree.parent(node).map(|parent| parent.kind);
    matches!(parent, Some(AstKind::ObjectProperty(property)) if property.shorthand)
}

/// A call fits wherever the word did. A literal would not: think of `a -{{…}}` and `() => {{…}}`.
fn parsed_json(value: &str) -> String {
    format!("JSON.parse('{}')", escape::string(&as_json(value)))
}

/// Text that is JSON already is that JSON, as it would be if it were pasted in.
fn as_json(value: &str) -> String {
    match serde_json::from_str::<IgnoredAny>(value) {
        Ok(_) => value.into(),
        Err(_) => serde_json::Value::from(value).to_string(),
    }
}

fn string(value: &str) -> String {
    format!("\"{}\"", escape::string(value))
}

/// Nothing at all would make a comment of `/{{…}}/`.
fn regex_part(value: &str) -> String {
    match value {
        "" => "(?:)".into(),
        _ => escape::word(value),
    }
}
