//! Why a block cannot be shown, in words for the person who reads the chat.

use crate::limits;

/// The limit that a block passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the HTML is too large: the size limit is {} MB", limits::BYTES / 1_000_000)]
    TooLarge,
    #[error(
        "the HTML is nested too deeply: the limit is {} levels; look for tags that are never closed",
        limits::DEPTH
    )]
    TooDeep,
    #[error(
        "the CSS is nested too deeply: the limit is {} levels; look for brackets that are never closed",
        limits::CSS_DEPTH
    )]
    CssTooDeep,
    #[error(
        "a tag has too many attributes: the limit is {}; look for a missing > or quote",
        limits::ATTRIBUTES
    )]
    TooManyAttributes,
    #[error("the HTML makes too many elements: the limit is {}", limits::ELEMENTS)]
    TooManyElements,
    #[error(
        "the HTML is too tangled to read quickly; look for tags that are misnested or never closed"
    )]
    TooTangled,
}
