//! Turns a template into one function body.

use ember_analysis::normalize;
use ember_analysis::tree::Tree;
use ember_format::Permission;
use ember_text::text;
use oxc_allocator::Allocator;

use crate::macros::Reach;
use crate::outline::Outline;
use crate::rewrite::Rewriter;
use crate::tags::pieces;
use crate::{Error, Template};

/// The longest template, in bytes.
pub const MAX_SOURCE: usize = 2 << 20;

/// Compiles a text. One without tags gives a template that prints it.
pub fn compile(source: &str) -> Result<Template, Error> {
    if source.len() > MAX_SOURCE {
        let message = text!("a template may have at most {} bytes", MAX_SOURCE);
        return Err(Error::at(1, message));
    }
    let mut template = Template::default();
    template.code = body_of(&normalize(source), 0, &mut template)?;
    if (template.macros.iter()).any(|it| Reach::of(it) == Reach::Shared) {
        template.permissions.insert(Permission::VariablesRead);
    }
    let Template { uses, declares, .. } = &mut template;
    uses.retain(|name, _| !declares.contains(name));
    Ok(template)
}

/// Gives the code, and adds the rest to `template`. `depth` counts the strings that `source` lies in.
fn body_of(source: &str, depth: u8, template: &mut Template) -> Result<String, Error> {
    let mut outline = Outline::default();
    for piece in pieces(source)? {
        outline.add(piece, &mut template.macros);
    }
    if !outline.has_code() && depth == 0 {
        return Ok(outline.code);
    }
    let arena = Allocator::default();
    let tree = Tree::of_function_body(&arena, &outline.code).map_err(|(message, offset)| {
        match offset >= outline.code.trim_end().len() {
            true => Error {
                line: outline.line_at(offset),
                message: text!("a block or bracket is never closed"),
                is_unfinished: true,
            },
            false => Error::at(outline.line_at(offset), message),
        }
    })?;
    Ok(Rewriter::new(&tree, &outline, depth, template, body_of).finish())
}
