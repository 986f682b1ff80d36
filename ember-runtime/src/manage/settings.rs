//! The user's options, under `options` in one of Ember's own files.
//!
//! Formats 1 and 2 kept them in the user's settings, as `{ version, options }`, where any other tab
//! could erase them. They are taken from there while there is no file, and a copy goes on riding
//! there. Format 1 kept `grants` and `library` there too, which are handed on to their own files.

use ember_policy::Grants;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::kernel::State;
use crate::migrate::{ember4_settings, format1};
use crate::protocol::{Effect, Options, SettingsView, Warning};
use crate::services::{GUIDE, declines_guide};
use crate::store::files::{Files, Kind, apply_patch, patch_at};

pub const OPTIONS_FILE: &str = "ember-options.json";
const VERSION: u32 = 1;

#[derive(Default)]
pub struct Settings {
    earlier_guide: Option<String>,
    /// Written by a newer Ember. It is left as it is.
    is_newer: bool,
    /// What the file held at `revision`, with this tab's changes.
    stored: Options,
    revision: u32,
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
                    is_newer: true,
                    ..Self::default()
                },
                loaded,
            );
        }
        let earlier = ember4_settings::read(earlier);
        if let Some(options) = earlier.options.filter(|_| stored.get("options").is_none()) {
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
                ..Self::default()
            },
            loaded,
        )
    }

    /// `earlier` are the options that the settings held.
    pub fn open(&mut self, files: &mut Files, earlier: &Options) {
        let content = json!({ "options": earlier });
        let is_inherited = *earlier != Options::default() && !self.is_newer;
        let kind = Kind {
            apply,
            inherited: is_inherited.then(|| content.clone()),
            unread: content,
            unreadable: Warning::SettingsUnreadable,
            rest: 0,
        };
        files.open_as(OPTIONS_FILE, kind);
        self.stored = earlier.clone();
    }

    /// The change to the file, if this tab's options are not what it holds.
    pub fn change_for(&mut self, options: &Options) -> Option<Value> {
        (*options != self.stored && !self.is_newer).then(|| {
            let before = std::mem::replace(&mut self.stored, options.clone());
            patch_at(&json!({ "options": before }), &["options"], &json!(options))
        })
    }

    /// The options, if the file has others by now.
    pub fn follow(&mut self, files: &Files) -> Option<Options> {
        let file = files.get(OPTIONS_FILE).filter(|_| !self.is_newer)?;
        if std::mem::replace(&mut self.revision, file.revision()) == file.revision() {
            return None;
        }
        let stored = options(&file.content()["options"]);
        (std::mem::replace(&mut self.stored, stored.clone()) != stored).then_some(stored)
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
            effects.push(Effect::CopyOptions {
                version: VERSION,
                options: Box::new(options.clone()),
            });
        }
        let before = std::mem::replace(current, options.clone());
        let as_drawn = Options {
            guide: before.guide,
            guide_text: before.guide_text.clone(),
            guide_off_for: before.guide_off_for.clone(),
            guide_on_for: before.guide_on_for.clone(),
            pins: before.pins.clone(),
            show_changes: before.show_changes,
            second_model: before.second_model.clone(),
            ..options
        };
        as_drawn != before
    }
}

/// A patch adds to a list only if that is there. A switch of a later version stays.
fn apply(change: &Value, content: &mut Value) {
    let mut all = content["options"].as_object().cloned().unwrap_or_default();
    if let Value::Object(known) = json!(options(&content["options"])) {
        all.extend(known);
    }
    content["options"] = all.into();
    apply_patch(change, content);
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
