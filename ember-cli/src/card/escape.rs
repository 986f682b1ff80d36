//! Respells a front end so that a regex script delivers it unchanged.
//!
//! The host takes `$1` and `$<name>` in a replacement for captures, `{{…}}` and `<user>` for macros,
//! and drops the backslash of `\{`. Its own escapes differ between its two macro engines, and would
//! make the shown code differ from the card's. So each such spot is written in another way that
//! means the same in HTML, CSS or JavaScript, and the host finds nothing to change.

use std::fmt::Write;
use std::ops::Range;

use ember_analysis::analyze;
use ember_analysis::script::{Content, without_cdata};
use ember_format::Runtime;
use ember_format::html::{Token, Tokens};
use oxc_allocator::Allocator;
use oxc_ast::ast::{RegExpLiteral, StringLiteral, TaggedTemplateExpression, TemplateElement};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{SourceType, Span};

use crate::report::{Lines, Problem};

const NAME_MACROS: [&str; 2] = ["{{user}}", "{{char}}"];
const NAME_TAGS: [&str; 5] = ["<user>", "<char>", "<bot>", "<group>", "<charifnotgroup>"];

/// Where a byte of the source stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Text or an attribute's value.
    Text,
    /// The rest of a tag.
    Tag,
    Style,
    /// JavaScript outside its literals.
    Code,
    /// A string, template or regular expression.
    Literal,
    /// Text that knows no escapes.
    Raw,
    /// A name or variable that is meant to be filled in.
    Macro,
}

pub fn for_replacement(runtime: Runtime, source: &str) -> Result<String, Problem> {
    let macros = macros_in(source);
    let mut masked = source.to_owned();
    for range in &macros {
        masked.replace_range(range.clone(), &"_".repeat(range.len()));
    }
    if !(source.char_indices())
        .any(|(at, _)| is_special(&source[at..]) && is_special(&masked[at..]))
    {
        return Ok(source.into());
    }
    // This also refuses what nests too deeply for the parser below.
    if let Some(error) = analyze(runtime, &masked).syntax_error {
        let lines = Lines::new(source);
        let line = lines.words(error.line.unwrap_or(1).saturating_sub(1));
        return Err(Problem::new(error.message, "correct the source").at(&lines, line));
    }
    let mut places = vec![Place::Text; source.len()];
    match runtime {
        Runtime::Html => mark_markup(&masked, &mut places),
        Runtime::Javascript => mark_script(&masked, &mut places),
    }
    for range in macros {
        places[range].fill(Place::Macro);
    }
    respell(source, &places)
}

fn macros_in(source: &str) -> Vec<Range<usize>> {
    let names = source.match_indices('{').filter_map(|(at, _)| {
        let name = NAME_MACROS
            .iter()
            .find(|it| starts_with(&source[at..], it))?;
        Some(at..at + name.len())
    });
    (ember_page::macros::find(source).map(|it| it.span))
        .chain(names)
        .collect()
}

fn starts_with(text: &str, word: &str) -> bool {
    (text.get(..word.len())).is_some_and(|it| it.eq_ignore_ascii_case(word))
}

/// Whether the host would change what `text` starts with.
fn is_special(text: &str) -> bool {
    match text.as_bytes() {
        [b'$', b'0'..=b'9' | b'<', ..] | [b'{', b'{', ..] | [b'\\', b'{' | b'}', ..] => true,
        [b'<', ..] => NAME_TAGS.iter().any(|it| starts_with(text, it)),
        _ => false,
    }
}

fn respell(source: &str, places: &[Place]) -> Result<String, Problem> {
    let mut out = String::with_capacity(source.len());
    let mut at = 0;
    while let Some(first) = source[at..].chars().next() {
        let (place, rest) = (places[at], &source[at..]);
        let second = rest[first.len_utf8()..].chars().next().unwrap_or_default();
        let escape = |out: &mut String, character: char| {
            _ = match place {
                Place::Text => write!(out, "&#{};", u32::from(character)),
                Place::Style => write!(out, "\\{:x} ", u32::from(character)),
                _ => write!(out, "\\u{:04x}", u32::from(character)),
            }
        };
        let is_pair = first == '\\' && matches!(place, Place::Literal | Place::Style);
        at += match (place, first) {
            // A backslash and what it escapes stand for one character.
            _ if is_pair && (is_special(rest) || is_special(&rest[1..])) => {
                escape(&mut out, second);
                2
            }
            _ if is_pair && second == '\\' => {
                out += "\\\\";
                2
            }
            _ if place == Place::Macro || !is_special(rest) => {
                out.push(first);
                first.len_utf8()
            }
            (Place::Text | Place::Style, _) | (Place::Literal, '{') => {
                escape(&mut out, first);
                1
            }
            // `$` may be an anchor, and `<` may open a group's name. A digit may be part of a name.
            (Place::Literal | Place::Code, _)
                if place == Place::Literal || second.is_ascii_digit() =>
            {
                out.push(first);
                escape(&mut out, second);
                2
            }
            (Place::Code, _) => {
                out.extend([first, ' ']);
                1
            }
            (Place::Tag, '<') => {
                let name = rest.split('>').next().unwrap_or_default();
                out.extend([name, " "]);
                name.len()
            }
            _ => {
                return Err(Problem::new(
                    format!("SillyTavern would change `{first}{second}`, which has no other spelling here"),
                    "move this text into the markup or an ordinary string; for a capture, write an ordinary regex script",
                )
                .at(&Lines::new(source), at..at + 2));
            }
        };
    }
    Ok(out)
}

fn mark_markup(source: &str, places: &mut [Place]) {
    for token in Tokens::new(source) {
        let Token::Start(tag) = token else { continue };
        places[tag.range.clone()].fill(Place::Tag);
        for attribute in &tag.attributes {
            places[attribute.value_range.clone()].fill(Place::Text);
        }
        let Some(range) = tag.text.clone() else {
            continue;
        };
        let (text, places) = (&source[range.clone()], &mut places[range]);
        match (&*tag.name, Content::of(&tag)) {
            ("script", Content::Code(_)) => {
                let code = without_cdata(text);
                mark_script(&text[code.clone()], &mut places[code]);
            }
            ("script", Content::Json | Content::ImportMap) => places.fill(Place::Literal),
            ("script", Content::Text) | ("xmp", _) => places.fill(Place::Raw),
            ("style", _) => places.fill(Place::Style),
            _ => {}
        }
    }
}

fn mark_script(code: &str, places: &mut [Place]) {
    let arena = Allocator::default();
    let options = ParseOptions {
        allow_return_outside_function: true,
        ..ParseOptions::default()
    };
    let parsed = [SourceType::mjs(), SourceType::script()]
        .map(|kind| {
            Parser::new(&arena, code, kind)
                .with_options(options)
                .parse()
        })
        .into_iter()
        .min_by_key(|it| (it.program.body.is_empty(), it.diagnostics.errors().count()));
    places.fill(Place::Code);
    if let Some(parsed) = parsed {
        Literals(places).visit_program(&parsed.program);
    }
}

struct Literals<'a>(&'a mut [Place]);

impl Literals<'_> {
    fn mark(&mut self, span: Span, place: Place) {
        self.0[span.start as usize..span.end as usize].fill(place);
    }
}

impl<'a> Visit<'a> for Literals<'_> {
    fn visit_string_literal(&mut self, it: &StringLiteral<'a>) {
        self.mark(it.span, Place::Literal);
    }

    fn visit_reg_exp_literal(&mut self, it: &RegExpLiteral<'a>) {
        self.mark(it.span, Place::Literal);
    }

    fn visit_template_element(&mut self, it: &TemplateElement<'a>) {
        self.mark(it.span, Place::Literal);
    }

    fn visit_tagged_template_expression(&mut self, it: &TaggedTemplateExpression<'a>) {
        walk::walk_tagged_template_expression(self, it);
        if it.tag.is_specific_member_access("String", "raw") {
            for text in &it.quasi.quasis {
                self.mark(text.span, Place::Raw);
            }
        }
    }
}
