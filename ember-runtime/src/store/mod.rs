//! Gets what is in the journal to the server, and keeps this tab in step with the server.
//!
//! The journal has a scope for each chat, and one for each of Ember's own files.

pub mod card_values;
pub mod chat_file;
pub mod chat_saves;
pub mod files;
pub mod globals;
pub mod overlay;
pub mod retry;
pub mod saver;
pub mod way_back;
