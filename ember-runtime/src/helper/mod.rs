//! Tavern Helper's interface, over the same permission checks as Ember's own.
//!
//! Its getters are synchronous, so each frame holds a snapshot, and [`story`] keeps that current.
//! Everything that changes the chat is an ordinary call.

mod draft;
mod greeting;
mod slash;
mod story;
mod variables;

use crate::Engine;
use crate::protocol::{Effect, HelperEvent, HelperTask};

pub(crate) use greeting::wanted_greeting;
pub(crate) use slash::steps;
pub(crate) use variables::Change;

#[derive(Default)]
pub(crate) struct Helper {
    story: story::Story,
    drafts: draft::Drafts,
}

impl Engine {
    pub(crate) fn hear_helper(&mut self, event: HelperEvent) {
        match event {
            HelperEvent::Seen {
                number,
                outline,
                facts,
                written,
            } => self.helper.story.see(number, outline, facts, written),
            HelperEvent::Heard { name, argument } => self.helper.story.hear(name, argument),
            HelperEvent::Composer { text } => self.merge_drafts(&text),
        }
    }

    fn helper_task(&mut self, task: HelperTask) {
        self.effects.push(Effect::Helper { task });
    }
}
