//! A chat: who it is, the order of its messages, and what Ember stores in it.

pub mod identity;
mod open;
pub mod store;
pub mod timeline;

pub use crate::store::chat_file as saving;
pub use open::{Chat, Chats};
