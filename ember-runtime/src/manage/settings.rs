//! What Ember keeps in the user's settings: `{ version, options }`.
//!
//! Format 1 kept `grants` and `library` there too. They are handed on to their own files.

use ember_policy::Grants;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::kernel::State;
use crate::migrate::{ember4_settings, format1};
use crate::protocol::{Effect, Options, SettingsView, Warning};
use crate::services::{GUIDE, declines_guide};

const VERSION: u32 = 1;

#[derive(Default)]
pub struct Settings {
    earlier_guide: Option<String>,
    /// Written by a newer Ember. It is left as it is.
    is_newer: bool,
}

/// What the settings held for other parts.
#[derive(Default)]
pub struct Loaded {
    pub options: Options,
    pub grants: Option<Grants>,
    pub library: Vec<Value>,
}

impl Settings {
    /// What we have not stored yet is taken over from earlier versions.
    pub fn load(stored: &Value, earlier: &str, effects: &mut Vec<Effect>) -> (Self, Loaded) {
        let mut loaded = Loaded {
            options: options(&stored["options"]),
            ..Loaded::default()
        };
        if !stored.is_null() && stored["version"] != VERSION {
            effects.push(Effect::Warn {
                warning: Warning::SettingsUnreadable,
            });
            return (
                Self {
                    earlier_guide: None,
                    is_newer: true,
                },
                loaded,
            );
        }
        let earlier = ember4_settings::read(earlier);
        if let Some(options) = earlier.options.filter(|_| stored.get("options").is_none()) {
            effects.push(Effect::SaveOptions {
                version: VERSION,
                options: options.clone(),
            });
            loaded.options = options;
        }
        loaded.grants = stored.get("grants").map(format1::grants);
        loaded.library = match stored["library"].as_array() {
            Some(library) => library.clone(),
            None if earlier.library_is_newer => {
                effects.push(Effect::Warn {
                    warning: Warning::EarlierDataUnreadable,
                });
                Vec::new()
            }
            None => earlier.library.unwrap_or_default(),
        };
        (
            Self {
                earlier_guide: earlier.guide,
                is_newer: false,
            },
            loaded,
        )
    }

    pub fn view(&self, state: &State) -> SettingsView {
        let declining = state.reviews().filter(|it| declines_guide(it));
        SettingsView {
            options: state.options.clone(),
            declining_guide: declining.map(|it| it.card.avatar.clone()).collect(),
            guide: GUIDE.trim().into(),
            earlier_guide: self.earlier_guide.clone(),
        }
    }

    /// Returns whether every message must be drawn again.
    pub fn change(
        &self,
        current: &mut Options,
        mut options: Options,
        effects: &mut Vec<Effect>,
    ) -> bool {
        options
            .guide_text
            .take_if(|it| it.trim().is_empty() || it.trim() == GUIDE.trim());
        if !self.is_newer {
            effects.push(Effect::SaveOptions {
                version: VERSION,
                options: options.clone(),
            });
        }
        let before = std::mem::replace(current, options.clone());
        let but_for_the_guide = Options {
            guide: before.guide,
            guide_text: before.guide_text.clone(),
            guide_off_for: before.guide_off_for.clone(),
            guide_on_for: before.guide_on_for.clone(),
            pins: before.pins.clone(),
            ..options
        };
        but_for_the_guide != before
    }
}

/// A switch that is damaged costs only itself.
fn options(stored: &Value) -> Options {
    let switches = stored.as_object().into_iter().flatten();
    let readable =
        switches.filter(|(name, value)| Options::deserialize(json!({ *name: value })).is_ok());
    Options::deserialize(
        readable
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect::<Value>(),
    )
    .unwrap_or_default()
}
