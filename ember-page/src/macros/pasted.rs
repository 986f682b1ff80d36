//! Judges values that the host has already pasted into a source, with no escaping.
//!
//! Each has to lie wholly inside one place that holds data, in the source as it now parses. A value
//! that ends its string or its attribute does not, whatever it goes on with. None may hold a `<`,
//! so the tags are the author's even where a browser would parse them otherwise than we do.

use std::ops::Range;

use ember_analysis::ParsedSource;
use ember_analysis::script::{Content, Form};
use ember_analysis::tree::Tree;
use ember_syntax::Runtime;
use ember_syntax::html::{Attribute, Tag, Token};
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_span::{GetSpan, Span};
use serde::de::IgnoredAny;

use super::attribute::{Language, runs_code};
use super::find;
use super::markup::is_template;

type Values<'a> = &'a [Range<usize>];

/// Whether none of `values` can run. They are in order, and `source` is normalized.
pub(crate) fn are_data(runtime: Runtime, source: &str, values: Values) -> bool {
    if runs_text(source) || !values.iter().all(|it| is_plain(source, it)) {
        return false;
    }
    // Tavern Helper's macros do not parse, and the offsets have to stay.
    let mut plain = source.to_owned();
    for found in find(source) {
        plain.replace_range(found.span.clone(), &"x".repeat(found.span.len()));
    }
    let judge = Judge {
        source: &plain,
        may_be_compiled: source.contains("Vue") || source.contains("vue"),
    };
    if runtime == Runtime::Javascript {
        return judge.code(0..plain.len(), Form::UNDECLARED, values);
    }
    let arena = Allocator::default();
    let parsed = ParsedSource::read(&arena, runtime, &plain);
    let is_data = |token: &Token| {
        let touching = touching(values, &token.range());
        match token {
            _ if touching.is_empty() => true,
            Token::Start(tag) => judge.element(tag, touching),
            Token::Comment(range) => are_within(touching, range),
            _ => false,
        }
    };
    parsed.refusal.is_none() && parsed.tokens.iter().all(is_data)
}

/// It opens no tag, and nothing that a template engine or an address would run.
fn is_plain(source: &str, value: &Range<usize>) -> bool {
    let text = source[value.clone()].to_ascii_lowercase();
    let start = source.floor_char_boundary(value.start.saturating_sub(1));
    let with_edges = &source[start..source.ceil_char_boundary(value.end + 1)];
    let is_reference = |rest: &str| {
        let after_name = rest.trim_start_matches(|it: char| it.is_ascii_alphabetic());
        rest.starts_with('#') || after_name.starts_with(';')
    };
    !text.contains('<')
        && !text.contains("javascript")
        && !text.contains("ecmascript")
        && !["{{", "${"].iter().any(|it| with_edges.contains(it))
        && !text.split('&').skip(1).any(is_reference)
}

/// Whether the source may run text on purpose, which the frame's guard does not stop.
fn runs_text(source: &str) -> bool {
    let is_given_text = |timer: &str| {
        let mut calls = source.split(timer).skip(1);
        calls.any(|it| it.trim_start().starts_with(['\'', '"', '`']))
    };
    let makes_script = |rest: &str| rest.get(1..).is_some_and(|it| it.starts_with("script"));
    source.contains("eval(")
        || source.contains("Function(")
        || source.split("createElement(").skip(1).any(makes_script)
        || is_given_text("setTimeout(")
        || is_given_text("setInterval(")
}

struct Judge<'a> {
    source: &'a str,
    /// Vue may take a string with markup for a template.
    may_be_compiled: bool,
}

impl Judge<'_> {
    fn element(&self, tag: &Tag, values: Values) -> bool {
        let mut placed = 0;
        for attribute in &tag.attributes {
            let inside = touching(values, &attribute.value_range);
            if !inside.is_empty() && !self.attribute(tag, attribute, inside) {
                return false;
            }
            placed += inside.len();
        }
        if let Some(range) = &tag.text {
            let inside = touching(values, range);
            if !inside.is_empty() && !self.raw_text(tag, range, inside) {
                return false;
            }
            placed += inside.len();
        }
        placed == values.len()
    }

    fn attribute(&self, tag: &Tag, attribute: &Attribute, values: Values) -> bool {
        let Range { start, end } = attribute.value_range;
        let quote = usize::from(self.source[start..].starts_with(['"', '\'']));
        let inside = start + quote..end - quote;
        are_within(values, &inside)
            && match Language::of(tag, attribute) {
                // Those are Alpine's.
                Language::Text => !attribute.name.starts_with("x-"),
                Language::Css => true,
                Language::Link => !runs_code(&attribute.value),
                Language::Script => {
                    self.source[inside.clone()] == *attribute.value
                        && self.code(inside, &[Form::Handler], values)
                }
                Language::ScriptLink(_) | Language::Closed => false,
            }
    }

    fn raw_text(&self, tag: &Tag, range: &Range<usize>, values: Values) -> bool {
        are_within(values, range)
            && match &*tag.name {
                "style" | "textarea" | "title" | "xmp" => true,
                "script" => match Content::of(tag) {
                    Content::Code(forms) => self.code(range.clone(), forms, values),
                    Content::Json => true,
                    Content::Text => !is_template(tag),
                    Content::ImportMap | Content::Dropped => false,
                },
                _ => false,
            }
    }

    /// Each value is inside a string, or is JSON where an expression goes.
    fn code(&self, range: Range<usize>, forms: &[Form], values: Values) -> bool {
        let arena = Allocator::default();
        let Some(tree) = Tree::parse(&arena, &self.source[range.clone()], forms) else {
            return false;
        };
        let shift = tree.units[0].shift;
        let offset = |at: u32| (range.start + at as usize).saturating_sub(shift);
        let place = |span: Span| offset(span.start)..offset(span.end);
        let (mut strings, mut expressions) = (Vec::new(), Vec::new());
        for node in &tree.nodes {
            match node.kind {
                AstKind::StringLiteral(literal) => strings.push(place(literal.span.shrink(1))),
                AstKind::TemplateLiteral(template) => {
                    strings.extend(template.quasis.iter().map(|it| place(it.span)));
                }
                _ => {}
            }
            expressions.extend(node.expression.map(|it| place(it.span())));
        }
        let has_markup = |it: &Range<usize>| self.source[it.clone()].contains('<');
        if self.may_be_compiled && strings.iter().any(has_markup) {
            return false;
        }
        values.iter().all(|value| {
            let text = &self.source[value.clone()];
            let start = value.end - text.trim_start().len();
            (strings.iter()).any(|it| it.start <= value.start && value.end <= it.end)
                || expressions.contains(&(start..start + text.trim().len()))
                    && serde_json::from_str::<IgnoredAny>(text).is_ok()
        })
    }
}

/// Those that have a part in `range`.
fn touching<'a>(values: Values<'a>, range: &Range<usize>) -> Values<'a> {
    let from = values.partition_point(|it| it.end <= range.start);
    let count = values[from..].partition_point(|it| it.start < range.end);
    &values[from..from + if range.is_empty() { 0 } else { count }]
}

fn are_within(values: Values, range: &Range<usize>) -> bool {
    (values.iter()).all(|it| range.start <= it.start && it.end <= range.end)
}
