//! Errors for the author who has to fix the block or file.

use std::ops::Range;

use ember_text::{Text, text};

/// Why a block, a package or a card was refused, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.text())]
pub struct Error {
    kind: ErrorKind,
    cause: Text,
    remedy: Text,
    place: Option<(usize, Range<usize>)>,
}

/// The kinds of [`Error`], for callers that treat them differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The block ends before its closing fence or end tag, or the file before its end.
    CutOff,
    /// The file is not valid UTF-8, JSON or YAML, or is a damaged picture or archive.
    Syntax,
    /// A field is missing or has the wrong type or value.
    Shape,
    /// The format's version is not one that this crate reads.
    Version,
    /// No permission has that name.
    UnknownPermission,
    /// No library has that name.
    UnknownLibrary,
    /// The source is blank.
    Empty,
    /// A size limit was passed.
    TooLarge,
    /// A package's content does not match its digest.
    Digest,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: Text, remedy: Text) -> Self {
        Self {
            kind,
            cause,
            remedy,
            place: None,
        }
    }

    /// For a fault that the extension never shows, and that therefore has no translations.
    #[cfg(feature = "card-files")]
    pub(crate) fn in_english(kind: ErrorKind, cause: impl Into<String>, remedy: &str) -> Self {
        Self::new(kind, Text::verbatim(cause.into()), Text::verbatim(remedy))
    }

    /// Places the error at these bytes of `text`.
    pub(crate) fn at(mut self, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line = text[..start].matches('\n').count() + 1;
        self.place = Some((line, start..text.ceil_char_boundary(span.end).max(start)));
        self
    }

    /// Places an error that was found in a part of `text` starting at `offset`.
    pub(crate) fn within(self, text: &str, offset: usize) -> Self {
        let span = self.span().unwrap_or(0..0);
        self.at(text, span.start + offset..span.end + offset)
    }

    /// Describes a JSON syntax or type error in `text`.
    pub(crate) fn json(error: &serde_json::Error, text: &str, what: Text, remedy: Text) -> Self {
        let line_start: usize = text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1))
            .map(str::len)
            .sum();
        let at = line_start + error.column().saturating_sub(1);
        let kind = if error.is_data() {
            ErrorKind::Shape
        } else {
            ErrorKind::Syntax
        };
        Self::new(
            kind,
            text!("{}: {}", what, without_position(&error.to_string())),
            remedy,
        )
        .at(text, at..at + 1)
    }

    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause and the remedy, in words that can be translated.
    pub fn text(&self) -> Text {
        text!("{}; {}", self.cause, self.remedy)
    }

    /// What is wrong, without the place or the remedy.
    pub fn cause(&self) -> &Text {
        &self.cause
    }

    /// What to do about it.
    pub fn remedy(&self) -> &Text {
        &self.remedy
    }

    /// The line in the block's body or the file, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|(line, _)| *line)
    }

    /// The bytes in the block's body or the file.
    pub fn span(&self) -> Option<Range<usize>> {
        self.place.as_ref().map(|(_, span)| span.clone())
    }
}

/// A parser's message without its position, which counts from the part that it was given.
pub(crate) fn without_position(message: &str) -> String {
    excerpt(message.split(" at line ").next().unwrap_or(message), 160)
}

/// The start of a text that may be of any length, for a message.
pub(crate) fn excerpt(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
