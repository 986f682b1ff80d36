//! Which lore is for the story's model, and which for the second one that keeps the variables.
//!
//! Cards say so as they do to MVU, with `[mvu_update]` and `[mvu_plot]` in the titles of entries.

use super::protocol::{Prompt, PromptMaker};

/// What the title of an entry says.
#[derive(Clone, Copy, Default)]
pub struct Audience {
    is_for_update: bool,
    is_for_plot: bool,
}

impl Audience {
    pub fn of(title: &str) -> Self {
        let title = title.to_ascii_lowercase();
        Self {
            is_for_update: title.contains("[mvu_update]"),
            is_for_plot: title.contains("[mvu_plot]"),
        }
    }

    pub fn is_named(self) -> bool {
        self.is_for_update || self.is_for_plot
    }

    /// Whether this prompt goes without the entry while there is a second model. An app's side
    /// request has it all, since the app reads the answer by itself.
    pub fn is_left_out_of(self, prompt: &Prompt) -> bool {
        match prompt.maker {
            PromptMaker::Bookkeeper => self.is_for_plot && !self.is_for_update,
            PromptMaker::App => false,
            _ => self.is_for_update && !self.is_for_plot,
        }
    }
}
