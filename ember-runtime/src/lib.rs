//! Apps, their calls and all that they keep, as a state machine without I/O.
//!
//! The extension reports what happened as an [`Event`](protocol::Event), with the time, and
//! performs the [`Effect`](protocol::Effect)s that come back.
//!
//! ```
//! use ember_runtime::Engine;
//! use ember_runtime::protocol::{Formatting, Setup};
//!
//! let mut engine = Engine::new(Setup {
//!     secret: "8c1f0e".into(),
//!     own_host: "127.0.0.1".into(),
//!     ..Setup::default()
//! });
//! let message = "Roll!\n\n```js\nroot.textContent = 4;\n```";
//! let formatted = engine.format(message, &Formatting::default(), 0).unwrap();
//! assert!(formatted.text.contains(&formatted.tokens[0]));
//! assert!(!formatted.text.contains("textContent"));
//! ```

pub mod limits;
pub mod protocol;
pub mod tracker;
pub mod work;

mod capabilities;
mod chat;
mod engine;
mod kernel;
mod manage;
mod migrate;
mod prompt;
mod refusal;
mod services;
mod sources;
mod store;
mod story;
mod text;
mod typescript;

pub use capabilities::{restored_copy, restored_lorebook};
pub use chat::identity::{chat_file_name, chat_key};
pub use ember_page::verify_library_file;
pub use engine::{Engine, descriptors};
pub use kernel::{Descriptor, current_block};
pub use manage::{Decisions, Inspector, Repair, SavedApps, permission_words};
pub use store::chat_file::{file_verdict, place_own_changes};
pub use store::overlay::overlaid;
pub use store::way_back::history::{keep_change, undo_rows};
pub use store::way_back::undo::undo_step;
pub use typescript::typescript;
