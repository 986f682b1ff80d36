//! What the user does in the Inspector and the settings. The extension calls these directly.

mod answers_file;
pub mod card_answers;
mod composer;
mod decisions;
mod diagnostics;
mod inspector;
mod repair;
mod saved_apps;
mod settings;

pub(crate) use answers_file::{ANSWERS_FILE, AnswersFile};
pub(crate) use decisions::Undo;
pub use decisions::{Decisions, permission_words};
pub use inspector::Inspector;
pub use repair::Repair;
pub use saved_apps::SavedApps;
pub(crate) use settings::{OPTIONS_FILE, Settings};
