//! Why a block cannot be shown, in words for the person who reads the chat.

use crate::limits;

/// The limit that a block passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input or the output passes [`limits::BYTES`].
    #[error("the HTML is too large: the size limit is {} MB", limits::BYTES / 1_000_000)]
    TooLarge,
    /// Elements nest past [`limits::DEPTH`].
    #[error(
        "the HTML is nested too deeply: the limit is {} levels; look for tags that are never closed",
        limits::DEPTH
    )]
    TooDeep,
    /// CSS nests past [`limits::CSS_DEPTH`].
    #[error(
        "the CSS is nested too deeply: the limit is {} levels; look for brackets that are never closed",
        limits::CSS_DEPTH
    )]
    CssTooDeep,
    /// An element passes [`limits::ATTRIBUTES`].
    #[error(
        "a tag has too many attributes: the limit is {}; look for a missing > or quote",
        limits::ATTRIBUTES
    )]
    TooManyAttributes,
    /// The block passes [`limits::ELEMENTS`].
    #[error("the HTML makes too many elements: the limit is {}", limits::ELEMENTS)]
    TooManyElements,
    /// Parsing would take too long.
    #[error(
        "the HTML is too tangled to read quickly; look for tags that are misnested or never closed"
    )]
    TooTangled,
}
