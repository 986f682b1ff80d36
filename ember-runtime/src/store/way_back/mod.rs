//! The way back from what Ember has changed: messages, lorebook entries and repaired blocks.
//!
//! Each of those keeps, beside its target's id, what the target **was** and what the change **left**.
//! Going back compares both with what is there **now**, so that it takes back the change and
//! nothing that has been written since. What has no target any more stays on record.

pub mod history;
mod message;
mod step;
pub mod text;
pub mod undo;
pub mod values;
mod version1;
