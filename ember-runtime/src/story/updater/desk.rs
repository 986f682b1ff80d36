//! What both lanes of the updater work with.

use ember_policy::Permit;
use serde_json::{Value, json};

use super::listeners::Listeners;
use crate::kernel::Context;
use crate::story::lines::Story;
use crate::text::parse_json;

pub struct Desk<'a, 'b> {
    pub cx: &'a mut Context<'b>,
    pub permit: &'a Permit,
    pub listeners: &'a mut Listeners,
    pub have_scripts_started: bool,
    /// How much more may be done before the page gets a turn.
    pub fuel: &'a mut u32,
}

/// Why a lane cannot go on just now. Whatever ends the wait has it look at the story again.
pub struct Wait;

impl Desk<'_, '_> {
    pub fn story(&mut self) -> &mut Story {
        self.cx.story().expect("a card's permit needs an open chat")
    }

    pub fn spend(&mut self) -> Result<(), Wait> {
        *self.fuel = self.fuel.checked_sub(1).ok_or(Wait)?;
        Ok(())
    }
}

/// A swipe's variables from their JSON text.
pub fn variables_in(json: &str) -> Value {
    parse_json(json)
        .ok()
        .filter(Value::is_object)
        .unwrap_or_else(|| json!({}))
}
