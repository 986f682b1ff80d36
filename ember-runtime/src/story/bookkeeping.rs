//! Which replies a second model reads.
//!
//! The prompt decides: a reply is read if that went without the rules for changing the variables.
//! So choosing a second model, or none, while a reply is written changes nothing twice.

use ember_variables::mvu::table;
use serde_json::Value;

use crate::protocol::MessageKey;
use crate::text::parse_json;

/// What the prompt's gate and the updater know of each other.
#[derive(Default)]
pub struct Bookkeeping {
    /// The second model is at work, or its changes have yet to reach the tables.
    pub is_busy: bool,
    /// A prompt waits for that.
    pub is_awaited: bool,
    /// The latest prompt of the story went without the rules.
    pub lacks_rules: bool,
    /// It asked for more of a reply, and that has yet to come.
    is_continuing: bool,
    /// The message that it has led to. The host may make several swipes of it at once.
    reply: Option<MessageKey>,
    /// The position of the reply that is being read, and the table that it starts from.
    pub(super) reading: Option<(usize, Value)>,
}

impl Bookkeeping {
    /// A prompt for the story is being put together.
    pub fn begin_prompt(&mut self, lacks_rules: bool, is_continuing: bool) {
        (self.lacks_rules, self.is_continuing, self.reply) = (lacks_rules, is_continuing, None);
    }

    /// For the same chat when it is loaded again, to which the reply under way is carried over.
    pub fn carried_over(&self) -> Self {
        Self {
            lacks_rules: self.lacks_rules,
            ..Self::default()
        }
    }

    /// Whether the second model is to read this new reply.
    pub(super) fn takes_reply(&mut self, message: MessageKey) -> bool {
        self.lacks_rules && *self.reply.get_or_insert(message) == message
    }

    /// Whether it is to read a reply again that has grown. Once for each prompt, so that a script
    /// which answers every update with a new text cannot have it asked without end.
    pub(super) fn takes_continuation(&mut self) -> bool {
        std::mem::take(&mut self.is_continuing) && self.lacks_rules
    }

    /// The position of the reply that the second model is reading.
    pub fn position(&self) -> Option<usize> {
        self.reading.as_ref().map(|it| it.0)
    }

    /// The JSON text of a message's variables, with the story's part as it was before that reply.
    pub fn before_reply(&self, variables: &str) -> String {
        let mut variables = parse_json(variables).unwrap_or_default();
        if let Some((_, before)) = &self.reading {
            table::store(before, &mut variables);
        }
        variables.to_string()
    }
}
