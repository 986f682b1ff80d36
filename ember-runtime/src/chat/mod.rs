//! A chat: who it is, and what Ember stores in it.

pub mod identity;
mod open;
pub mod store;

pub use crate::store::chat_file as saving;
pub use open::{Chat, Chats};
