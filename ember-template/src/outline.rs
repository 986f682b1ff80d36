//! Joins a template's pieces into JavaScript that can be parsed.

use serde_json::Value;

use crate::macros;
use crate::tags::Piece;

pub(crate) const MACRO: &str = "_ember_macro_";
/// Words that go on with the statement of the tag before.
const CONTINUATIONS: [&str; 5] = ["else", "case", "default", "catch", "finally"];

/// It is valid as an expression, and in a string, a comment and a regular expression.
pub(crate) fn macro_name(number: usize) -> String {
    format!("{MACRO}{number}_")
}

/// The code with a name in the place of each macro.
#[derive(Default)]
pub(crate) struct Outline {
    pub code: String,
    /// Where each line of each tag starts.
    tags: Vec<TagLine>,
}

struct TagLine {
    offset: usize,
    line: usize,
}

impl Outline {
    /// The line of the template for an offset in the code. Text counts to the tag before it.
    pub fn line_at(&self, offset: usize) -> usize {
        let count = self.tags.partition_point(|it| it.offset <= offset);
        self.tags[..count].last().map_or(1, |it| it.line)
    }

    pub fn has_code(&self) -> bool {
        !self.tags.is_empty()
    }

    pub fn add(&mut self, piece: Piece, macros: &mut Vec<String>) {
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
