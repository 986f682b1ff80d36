//! The user's switches.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::ids::Millis;

/// What the settings section shows, and the user's settings hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    pub run_apps: bool,
    pub static_html: bool,
    pub static_html_in_user_messages: bool,
    /// Buttons without code send their text, as in Ember 3.
    pub plain_buttons: bool,
    pub guide: bool,
    /// `None` follows the built-in text as it improves.
    pub guide_text: Option<String>,
    /// The avatars of the characters whose prompts go without the guide.
    pub guide_off_for: IndexSet<String>,
    /// Those whose prompts have it although their cards do not ask for it.
    pub guide_on_for: IndexSet<String>,
    /// Oldest first.
    pub pins: Vec<Pin>,
    /// The avatars of the characters whose front ends Tavern Helper runs, without a sandbox.
    pub left_to_helper: IndexSet<String>,
    /// When each of those cards was created. A later card of the same avatar is not left to it.
    pub helper_cards: BTreeMap<String, Millis>,
    /// The line under each reply that says what it changed.
    pub show_changes: bool,
    /// Who keeps the variables: the id of a connection profile, or an empty one for the present
    /// connection. With `None` the story's own model does.
    pub second_model: Option<String>,
}

/// An app that shows in the panel, and not in its message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Pin {
    /// The id of a group, or the avatar of a character.
    pub owner: String,
    /// A hash of the app's id, or of its digest if it is a card's own.
    pub exact: Option<String>,
    /// Hashes of some pieces of its source.
    pub sketch: Vec<u32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            run_apps: true,
            static_html: true,
            static_html_in_user_messages: false,
            plain_buttons: true,
            guide: true,
            guide_text: None,
            guide_off_for: IndexSet::new(),
            guide_on_for: IndexSet::new(),
            pins: Vec::new(),
            left_to_helper: IndexSet::new(),
            helper_cards: BTreeMap::new(),
            show_changes: true,
            second_model: None,
        }
    }
}
