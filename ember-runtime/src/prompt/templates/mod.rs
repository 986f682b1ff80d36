//! The stage that runs the templates of lorebooks, cards and presets.
//!
//! A template is code of whatever it stands in, its holder. It is evaluated while that is still
//! known, before the host joins everything into one prompt, in a worker that only this holder's
//! templates share. Reading the chat and the holder's own lorebook needs no permission.

mod changes;
mod evaluation;
mod news;
mod plan;
mod protocol;
mod realm;
mod shared;
mod sources;
mod stage;
mod tables;
mod worksheet;

pub use plan::Phase;
pub use stage::Templates;
