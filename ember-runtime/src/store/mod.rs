//! Gets what is in the journal to the server, and keeps this tab in step with the server.

pub mod chat_file;
pub mod chat_saves;
mod retry;
pub mod saver;
pub mod way_back;
