//! Tavern Helper's interface, over the same permission checks as Ember's own.
//!
//! Its getters are synchronous, so each frame holds a snapshot, and [`story`] keeps that current.
//! Everything that changes the chat is an ordinary call.

mod draft;
mod greeting;
mod slash;
mod story;
mod variables;

use ember_format::{Block, Form};

use crate::Engine;
use crate::protocol::{Effect, Formatting, HelperEvent, HelperTask};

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

    /// Takes out the blocks that Tavern Helper would run, if the user has left this speaker to it.
    pub(crate) fn leave_to_helper(&self, message: &Formatting, blocks: &mut Vec<Block>) -> bool {
        let left = &self.settings.options.left_to_helper;
        let is_left =
            !message.is_user && message.speaker.as_ref().is_some_and(|it| left.contains(it));
        let would_run = |block: &Block| {
            block.fenced()
                && matches!(block.form, Form::Html | Form::Static)
                && ["html>", "<head>", "<body"]
                    .iter()
                    .any(|it| block.body.contains(it))
        };
        blocks.retain(|block| !(is_left && would_run(block)));
        is_left
    }

    fn helper_task(&mut self, task: HelperTask) {
        self.effects.push(Effect::Helper { task });
    }
}
