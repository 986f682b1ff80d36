#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

pub mod macros;
pub mod mvu;
mod patch;
mod path;

pub use patch::Patch;
pub use path::{Path, PathError};
