//! A chat: who it is, the order of its messages, what Ember stores in it, and saving it.

pub mod identity;
mod open;
pub mod saving;
pub mod store;
pub mod timeline;

pub use open::{Chat, Chats};
