//! Turns an app's source into the document that its frame loads.

pub use ember_format::catalog::verify as verify_library_file;
pub use ember_format::macros;
pub use ember_format::page::*;
