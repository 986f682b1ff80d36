//! Editing, adding and deleting messages, and the user's way to undo that.

mod calls;
mod change;
mod holds;

pub use calls::ChatEdits;
