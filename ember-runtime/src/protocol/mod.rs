//! The values that cross between the runtime, the extension and an app's frame, as JSON.
//!
//! The TypeScript types are generated from these, so a new variant fails type-checking there
//! until somebody handles it. Each capability declares its own requests, tasks and reports.

#![allow(
    missing_docs,
    reason = "a field is documented where its name and type do not say it all"
)]

mod card;
mod chat;
mod chat_file;
mod effect;
mod event;
mod guest;
mod ids;
mod macros;
mod mirror;
mod options;
mod outside;
mod translatable;
mod ui;
mod undo;
mod view;

pub use card::*;
pub use chat::*;
pub use chat_file::*;
pub use effect::*;
pub use event::*;
pub use guest::*;
pub use ids::*;
pub use macros::*;
pub use mirror::*;
pub use options::*;
pub use outside::*;
pub use translatable::*;
pub use ui::*;
pub use undo::*;
pub use view::*;
