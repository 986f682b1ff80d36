//! Code from elsewhere: asked about, fetched through the broker, and kept under its hash.
//!
//! An address is answered about once for all chats. Running a kept copy contacts nobody, and what the code
//! may do is each app's own question, so a second app with the same address asks nothing here.

mod apps;
mod copies;
mod downloads;
mod list;
mod store;
mod updates;

pub use apps::OutsideCode;
