//! Paths, patches, MVU's commands and prompt macros for a story's variables.

#![warn(missing_docs)]

pub mod macros;
mod patch;
mod path;

pub use patch::Patch;
pub use path::{Path, PathError};
