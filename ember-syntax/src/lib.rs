//! The names and small readers that the scanner, the analysis and the page builder share.
//!
//! Other tools use `ember-format`. What that crate re-exports from here is bound by its promise of
//! stability, and the rest may change in any release.

pub mod catalog;
pub mod html;
pub mod macros;
mod permission;
mod runtime;
pub mod slash;

pub use permission::Permission;
pub use runtime::{MAX_SOURCE, Runtime};
