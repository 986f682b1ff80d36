//! Knows what each message's table was made from, and so which message is due.
//!
//! The tables that a chat opens with are trusted, whoever made them.

use std::collections::HashMap;

use ember_variables::mvu::{Scripts, table};
use serde_json::Value;

use super::protocol::{StoryMessage, Tag};

/// A reply further back than this gets no table and no placeholder that it did not have.
const KEPT_MESSAGES: usize = table::KEPT_MESSAGES;

#[derive(Default)]
pub struct Ledger {
    messages: Vec<StoryMessage>,
    greetings: Vec<StoryMessage>,
    origins: HashMap<Tag, Origin>,
    /// The table of an old message that was worked out on the way to a later one, and not stored.
    carried: Option<(Tag, Value)>,
}

/// What a table was made from.
#[derive(Clone, Default)]
pub struct Origin {
    pub text: u32,
    /// The message before it.
    pub after: Option<Tag>,
    /// The table before it, if that has changed since.
    pub old_base: Option<Value>,
    /// What had been registered, if the table was made in this page.
    pub made_with: Option<Scripts>,
}

/// One message to update.
pub struct Due {
    pub index: usize,
    pub message: StoryMessage,
    pub after: Option<Tag>,
    pub origin: Origin,
    /// The table before it, unless that is stored.
    pub carried: Option<Value>,
    /// Whatever table it has says nothing about it.
    pub is_new: bool,
    pub is_recent: bool,
    pub is_last: bool,
}

impl Ledger {
    pub fn read(&mut self, messages: Vec<StoryMessage>, greetings: Vec<StoryMessage>) {
        let tags = messages.iter().map(|it| Some(it.tag));
        let befores = [None].into_iter().chain(tags);
        for (message, after) in messages
            .iter()
            .zip(befores)
            .chain(greetings.iter().map(|it| (it, None)))
        {
            self.origins.entry(message.tag).or_insert(Origin {
                text: message.text,
                after,
                ..Origin::default()
            });
        }
        (self.messages, self.greetings) = (messages, greetings);
    }

    /// The position of the first message that is out of date.
    pub fn first_outdated(&self, scripts: &Scripts) -> Option<usize> {
        if self.outdated_greeting(scripts).is_some() {
            return Some(0);
        }
        let needed_from = self
            .messages
            .len()
            .saturating_sub(table::NEEDED_MESSAGES + 1);
        self.messages
            .iter()
            .enumerate()
            .position(|(index, message)| {
                let origin = &self.origins[&message.tag];
                !message.has_table && (index == 0 || index >= needed_from)
                    || message.arrived && origin.made_with.is_none()
                    || (origin.text, origin.after) != (message.text, self.before(index))
                    || origin.old_base.is_some()
            })
    }

    /// The next message to update on the way to the one at `outdated`.
    pub fn next(&mut self, outdated: usize, scripts: &Scripts) -> Due {
        let carried = self.carried.take();
        let has_base = |it: &StoryMessage| {
            it.has_table || carried.as_ref().is_some_and(|(tag, _)| *tag == it.tag)
        };
        let index = self.messages[..outdated]
            .iter()
            .rposition(has_base)
            .map_or(0, |it| it + 1);
        let greeting = self.outdated_greeting(scripts);
        let (message, after) = (
            greeting.unwrap_or(&self.messages[index]).clone(),
            self.before(index),
        );
        let origin = self.origins[&message.tag].clone();
        Due {
            index,
            after,
            carried: carried.filter(|it| Some(it.0) == after).map(|it| it.1),
            is_new: message.arrived && origin.made_with.is_none() || greeting.is_some(),
            is_recent: index == 0 || index + KEPT_MESSAGES >= self.messages.len(),
            is_last: index + 1 == self.messages.len(),
            message,
            origin,
        }
    }

    /// `replaced` is the table that later messages were made from, if the new one differs.
    pub fn record(&mut self, due: &Due, text: u32, scripts: Scripts, replaced: Option<Value>) {
        let tag = due.message.tag;
        self.origins.insert(
            tag,
            Origin {
                text,
                after: due.after,
                old_base: None,
                made_with: Some(scripts),
            },
        );
        // Every swipe of the next message, since the player can go back to any.
        for origin in self
            .origins
            .values_mut()
            .filter(|it| it.after == Some(tag) && it.old_base.is_none())
        {
            origin.old_base.clone_from(&replaced);
        }
    }

    pub fn carry(&mut self, tag: Tag, table: Value) {
        self.carried = Some((tag, table));
    }

    /// The old messages whose tables are to go, now that a reply has come.
    pub fn due_for_cleaning(&self) -> Vec<usize> {
        table::due_for_cleaning(self.messages.len())
            .filter(|it| self.messages[*it].has_table)
            .collect()
    }

    fn before(&self, index: usize) -> Option<Tag> {
        Some(self.messages[index.checked_sub(1)?].tag)
    }

    /// Until the story begins, a schema or a listener that registers late still gets its say.
    fn outdated_greeting(&self, scripts: &Scripts) -> Option<&StoryMessage> {
        let [selected] = &self.messages[..] else {
            return None;
        };
        let initialized = ember_variables::mvu::Event::Initialized;
        let lacks = |then: &Scripts| {
            scripts.schema && !then.schema
                || scripts.events.contains(&initialized) && !then.events.contains(&initialized)
        };
        let mut all = [selected].into_iter().chain(&self.greetings);
        all.find(|it| !it.has_table || self.origins[&it.tag].made_with.as_ref().is_some_and(lacks))
    }
}
