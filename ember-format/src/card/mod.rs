//! Character cards, and the code that they bring.
//!
//! [`Card`] reads a whole card. The functions take a card's `extensions`, for callers that have
//! the JSON already.

#[cfg(feature = "card-files")]
mod charx;
#[cfg(feature = "card-files")]
mod fields;
#[cfg(feature = "card-files")]
mod file;
#[cfg(feature = "card-files")]
mod png;
mod scripts;

pub use scripts::{Button, Script, front_ends, regex_front_ends, scripts};
#[cfg(feature = "card-files")]
pub use {
    charx::Asset,
    fields::Card,
    file::{CardFile, Container},
    png::{Chunk, Picture},
};
