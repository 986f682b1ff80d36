//! Reading and changing the lorebooks of an app's character and chat, and no others.

mod book;
mod calls;
mod entry;
mod original;

pub use book::{restored_copy, restored_lorebook};
pub use calls::Lorebooks;
