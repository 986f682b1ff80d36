//! A chat: who it is, and what Ember stores in it.

pub mod identity;
mod open;
pub mod store;

pub use open::{Chat, Chats};
