//! What Ember keeps in the user's settings: `{ version, options, grants }`.

use std::collections::BTreeSet;

use ember_policy::Grants;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Engine;
use crate::protocol::Effect;

const VERSION: u32 = 1;

#[derive(Default)]
pub(crate) struct Settings {
    pub options: Options,
    pub grants: Grants,
    unreadable: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Options {
    pub run_apps: bool,
    pub static_html: bool,
    pub static_html_in_user_messages: bool,
    pub guide: bool,
    /// `None` follows the built-in text as it improves.
    pub guide_text: Option<String>,
    /// The avatars of the characters whose prompts go without the guide.
    pub guide_off_for: BTreeSet<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            run_apps: true,
            static_html: true,
            static_html_in_user_messages: false,
            guide: true,
            guide_text: None,
            guide_off_for: BTreeSet::new(),
        }
    }
}

impl Options {
    pub fn shows_static(&self, is_user: bool) -> bool {
        self.static_html && (!is_user || self.static_html_in_user_messages)
    }
}

impl Settings {
    pub fn load(stored: &Value) -> Self {
        if stored.is_null() {
            return Self::default();
        }
        let read = || {
            (stored["version"] == VERSION).then_some(())?;
            Some(Self {
                options: section(stored, "options")?,
                grants: section(stored, "grants")?,
                unreadable: false,
            })
        };
        read().unwrap_or(Self {
            unreadable: true,
            ..Self::default()
        })
    }

    /// Written by a newer Ember, or damaged. Ember then runs on defaults and stores nothing.
    pub fn is_unreadable(&self) -> bool {
        self.unreadable
    }

    fn save(&self, section: &str, value: &impl Serialize) -> Option<Effect> {
        let value = serde_json::to_value(value)
            .ok()
            .filter(|_| !self.unreadable)?;
        Some(Effect::SaveSettings {
            version: VERSION,
            section: section.into(),
            value,
        })
    }
}

impl Engine {
    pub(crate) fn save_grants(&mut self) {
        self.effects
            .extend(self.settings.save("grants", &self.settings.grants));
    }
}

fn section<T: DeserializeOwned + Default>(stored: &Value, name: &str) -> Option<T> {
    stored
        .get(name)
        .map_or_else(|| Some(T::default()), |value| T::deserialize(value).ok())
}
