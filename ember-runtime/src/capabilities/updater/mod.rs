//! Keeps the variables of an MVU card in step with the chat's messages.
//!
//! What it stores follows from the messages, so it starts no save. It rides on the host's next
//! one, and what a reload loses is worked out again.

mod calls;
mod ledger;
mod listeners;
mod protocol;
mod step;

pub use calls::{Updater, mvu_review};
