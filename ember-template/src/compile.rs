//! Turns a template's pieces into one function body.

use ember_analysis::normalize;
use ember_analysis::tree::Tree;
use ember_format::Permission;
use ember_text::text;
use oxc_allocator::Allocator;
use serde_json::Value;

use crate::macros::{self, Reach};
use crate::rewrite::{Rewriter, macro_name};
use crate::tags::{Piece, pieces};
use crate::{Error, Template};

/// The longest template, in bytes.
pub const MAX_SOURCE: usize = 2 << 20;

/// Words that go on with the statement of the tag before.
const CONTINUATIONS: [&str; 5] = ["else", "case", "default", "catch", "finally"];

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
pub(crate) fn body_of(source: &str, depth: u8, template: &mut Template) -> Result<String, Error> {
    let mut draft = Draft::default();
    for piece in pieces(source)? {
        draft.add(piece, &mut template.macros);
    }
    if draft.tags.is_empty() && depth == 0 {
        return Ok(draft.code);
    }
    let arena = Allocator::default();
    let tree =
        Tree::of_function_body(&arena, &draft.code).map_err(|(message, offset)| {
            match offset >= draft.code.trim_end().len() {
                true => Error {
                    line: draft.tags.last().map_or(1, |it| it.line),
                    message: text!("a block or bracket is never closed"),
                    is_unfinished: true,
                },
                false => Error::at(draft.line_at(offset), message),
            }
        })?;
    Ok(Rewriter::new(&tree, &draft, depth, template).finish())
}

/// The code with a name in the place of each macro.
#[derive(Default)]
pub(crate) struct Draft {
    pub code: String,
    /// Where each line of each tag starts.
    tags: Vec<TagLine>,
}

struct TagLine {
    offset: usize,
    line: usize,
}

impl Draft {
    /// The line of the template for an offset in the code. Text counts to the tag before it.
    pub fn line_at(&self, offset: usize) -> usize {
        let count = self.tags.partition_point(|it| it.offset <= offset);
        self.tags[..count].last().map_or(1, |it| it.line)
    }

    fn add(&mut self, piece: Piece, macros: &mut Vec<String>) {
        match piece {
            Piece::Text(text) => {
                self.code += &format!(";$ember.print({})\n", Value::from(macros::mark(text)));
            }
            Piece::Print(code, line) => {
                let code = code.trim_end().trim_end_matches(';');
                self.add_tag(";$ember.print(", code, line, macros);
                self.code += ")\n";
            }
            Piece::Code(code, line) => {
                let mut words = code
                    .trim_start()
                    .split(|it: char| !it.is_alphanumeric() && it != '_');
                let goes_on = words.next().is_some_and(|it| CONTINUATIONS.contains(&it));
                self.add_tag(if goes_on { "" } else { ";" }, code, line, macros);
            }
        }
    }

    /// Each line is ended, since the last may be a comment.
    fn add_tag(&mut self, opening: &str, code: &str, first: usize, macros: &mut Vec<String>) {
        for (line, code) in (first..).zip(code.split('\n')) {
            let offset = self.code.len();
            self.tags.push(TagLine { offset, line });
            if line == first {
                self.code += opening;
            }
            let mut copied = 0;
            for span in macros::in_code(code) {
                self.code += &code[copied..span.start];
                self.code += &macro_name(macros.len());
                copied = span.end;
                macros.push(code[span].into());
            }
            self.code.extend([&code[copied..], "\n"]);
        }
    }
}
