//! Why a template cannot be compiled.

use std::fmt;

use ember_text::Text;

/// A fault in a template's source.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong.
    pub message: Text,
    /// A block is still open at the end, so a later entry may close it.
    pub is_unfinished: bool,
}

impl Error {
    pub(crate) fn at(line: usize, message: Text) -> Self {
        Self {
            line,
            message,
            is_unfinished: false,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Error {}
