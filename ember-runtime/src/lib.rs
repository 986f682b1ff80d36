//! App sessions, state and prompt text as a state machine without I/O.
//!
//! The extension reports what happened as an [`Event`](protocol::Event), with the time, and
//! performs the [`Effect`](protocol::Effect)s that come back. Any bug therefore replays from a
//! list of events.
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

mod action;
mod asks;
mod blocks;
mod breadcrumb;
mod budget;
mod calls;
mod cards;
mod chat;
mod composer;
mod decisions;
mod engine;
mod errands;
mod files;
mod helper;
mod inspector;
mod legacy;
mod library;
mod log;
mod mounts;
mod network;
mod notices;
mod prompts;
mod reconcile;
mod refusal;
mod repair;
mod session;
mod settings;
mod state;
mod storage;
mod store;
mod text;
mod timeline;
mod turns;
mod watch;

pub use breadcrumb::block_being_read;
pub use ember_page::verify_library_file;
pub use engine::Engine;
