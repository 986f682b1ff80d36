//! Changes one block of one swipe.
//!
//! The user edits the block's whole content, because a manifest can be what is broken. The app
//! keeps its state because it keeps its id, its message's stamp and its place among the apps.

mod diff;
mod edit;
mod history;
mod model;
mod parts;

pub use edit::Repair;
pub(crate) use edit::locate;
pub(crate) use history::earlier_source;
