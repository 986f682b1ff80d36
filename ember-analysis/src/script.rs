//! Parses one piece of JavaScript, and finds out how it has to run.

use std::ops::Range;

use ember_syntax::html::Tag;
use ember_text::{Text, text};
use oxc_allocator::Allocator;
use oxc_ast::ast::{Directive, Program, Statement};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use crate::nesting;

/// How a piece of code is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As an ordinary script.
    Classic,
    /// Only as the body of an async function, as every script was in Ember 4.
    Async,
    /// As an ES module.
    Module,
    /// The body of an event handler.
    Handler,
}

impl Form {
    /// The forms to try for a script that does not say what it is.
    pub const UNDECLARED: &[Self] = &[Self::Classic, Self::Async, Self::Module];

    const fn opening(self) -> &'static str {
        match self {
            Self::Classic | Self::Module => "",
            Self::Async => "async function _(){",
            Self::Handler => "function _(){",
        }
    }
}

/// What a `script` element holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// JavaScript, in one of these forms.
    Code(&'static [Form]),
    /// An import map.
    ImportMap,
    /// Data in JSON.
    Json,
    /// A template or other text for a script to read.
    Text,
    /// It is for old browsers, or tells the browser to make requests.
    Dropped,
}

impl Content {
    /// Goes by the element's attributes.
    pub fn of(script: &Tag) -> Self {
        let kind = script.get("type").unwrap_or_default().to_ascii_lowercase();
        let is_classic = ["javascript", "ecmascript"]
            .iter()
            .any(|name| kind.ends_with(name));
        match &*kind {
            "module" => Self::Code(&[Form::Module]),
            "importmap" => Self::ImportMap,
            "speculationrules" | "webbundle" => Self::Dropped,
            _ if kind.ends_with("json") => Self::Json,
            _ if !kind.is_empty() && !is_classic => Self::Text,
            _ if script.get("nomodule").is_some() => Self::Dropped,
            _ => Self::Code(Form::UNDECLARED),
        }
    }
}

/// Where the code lies in a script's text. In SVG it is often wrapped in `<![CDATA[`.
pub fn without_cdata(text: &str) -> Range<usize> {
    let rest = text.trim_start().strip_prefix("<![CDATA[");
    let code = rest.and_then(|rest| {
        let start = text.len() - rest.len();
        Some(start..start + rest.trim_end().strip_suffix("]]>")?.len())
    });
    code.unwrap_or(0..text.len())
}

pub(crate) struct Parsed<'a> {
    pub form: Form,
    pub body: &'a [Statement<'a>],
    pub strict: bool,
    /// What to take from a span to get an offset in the code.
    pub shift: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub message: Text,
    pub offset: usize,
    /// The code passes a limit, so it may well be valid.
    pub limit: bool,
}

impl Failure {
    pub fn too_deep(offset: usize) -> Self {
        let message = text!(
            "The code nests too deeply: the limit is about 200 levels of brackets, or \
                       800 chained operators or branches."
        );
        Self {
            message,
            offset,
            limit: true,
        }
    }
}

/// Parses `code` in the first of `forms` that fits. Failing that, the error is that of the form
/// that got furthest, since it is the one the author meant.
pub(crate) fn parse<'a>(
    arena: &'a Allocator,
    code: &str,
    forms: &[Form],
) -> Result<Parsed<'a>, Failure> {
    if let Some(offset) = nesting::too_deep(code) {
        return Err(Failure::too_deep(offset));
    }
    let mut furthest: Option<Failure> = None;
    for &form in forms {
        match parse_as(arena, code, form) {
            Ok(parsed) => return Ok(parsed),
            Err(failure)
                if furthest
                    .as_ref()
                    .is_some_and(|best| best.offset >= failure.offset) => {}
            Err(failure) => furthest = Some(failure),
        }
    }
    Err(furthest.expect("there is a form to try"))
}

fn parse_as<'a>(arena: &'a Allocator, code: &str, form: Form) -> Result<Parsed<'a>, Failure> {
    let shift = form.opening().len();
    let failure = |message: &str, at: u32| Failure {
        message: text!("SyntaxError: {}", message),
        offset: (at as usize)
            .saturating_sub(shift)
            .min(code.trim_end().len()),
        limit: false,
    };
    let closing = if shift > 0 { "\n}" } else { "" };
    let text = arena.alloc_concat_strs_array([form.opening(), code, closing]);
    let kind = if form == Form::Module {
        SourceType::mjs()
    } else {
        SourceType::script()
    };
    let options = ParseOptions {
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let parsed = Parser::new(arena, text, kind).with_options(options).parse();

    let errors = parsed.diagnostics.errors().map(|error| {
        let at = error.labels.iter().map(|label| label.offset()).max();
        (at.unwrap_or(u32::MAX), &error.message)
    });
    if let Some((at, message)) = errors.min_by_key(|&(at, _)| at) {
        return Err(failure(message, at));
    }
    let program: &Program = arena.alloc(parsed.program);
    let module_syntax = program
        .body
        .iter()
        .find_map(Statement::as_module_declaration);
    let (directives, body) = match (&program.body[..], module_syntax) {
        (_, Some(_)) if form != Form::Module => return Err(failure("Unexpected import", 0)),
        _ if shift == 0 => (&program.directives, &program.body),
        ([Statement::FunctionDeclaration(function)], _) if let Some(body) = &function.body => {
            if body.statements.iter().any(Statement::is_module_declaration) {
                return Err(failure("Unexpected import", 0));
            }
            (&body.directives, &body.statements)
        }
        // A stray brace closed our function, and the code opened another.
        _ => return Err(failure("Unexpected `}`", 0)),
    };
    let strict = directives.iter().any(Directive::is_use_strict);
    Ok(Parsed {
        form,
        body,
        strict,
        shift,
    })
}
