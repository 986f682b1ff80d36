//! Why a block cannot be shown, in words for the person who reads the chat.

use ember_text::{Text, text};

use crate::limits;

/// The limit that a block passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[error("{}", self.text())]
pub enum Error {
    /// The input or the output passes [`limits::BYTES`].
    TooLarge,
    /// Elements nest past [`limits::DEPTH`].
    TooDeep,
    /// CSS nests past [`limits::CSS_DEPTH`].
    CssTooDeep,
    /// An element passes [`limits::ATTRIBUTES`].
    TooManyAttributes,
    /// The block passes [`limits::ELEMENTS`].
    TooManyElements,
    /// Parsing would take too long.
    TooTangled,
}

impl Error {
    /// In words that can be translated.
    pub fn text(&self) -> Text {
        match self {
            Self::TooLarge => text!(
                "the HTML is too large: the size limit is {} MB",
                limits::BYTES / 1_000_000
            ),
            Self::TooDeep => text!(
                "the HTML is nested too deeply: the limit is {} levels; look for tags that are never closed",
                limits::DEPTH
            ),
            Self::CssTooDeep => text!(
                "the CSS is nested too deeply: the limit is {} levels; look for brackets that are never closed",
                limits::CSS_DEPTH
            ),
            Self::TooManyAttributes => text!(
                "a tag has too many attributes: the limit is {}; look for a missing > or quote",
                limits::ATTRIBUTES
            ),
            Self::TooManyElements => text!(
                "the HTML makes too many elements: the limit is {}",
                limits::ELEMENTS
            ),
            Self::TooTangled => text!(
                "the HTML is too tangled to read quickly; look for tags that are misnested or never closed"
            ),
        }
    }
}
