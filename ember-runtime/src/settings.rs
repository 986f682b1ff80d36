//! What Ember keeps in the user's settings: `{ version, options, grants, library }`.

use ember_policy::Grants;
use indexmap::IndexSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Engine;
use crate::legacy;
use crate::library::Library;
use crate::prompts::GUIDE;
use crate::protocol::{Effect, Report, Warning, from_value, wire};

const VERSION: u32 = 1;

#[derive(Default)]
pub(crate) struct Settings {
    pub options: Options,
    pub grants: Grants,
    pub library: Library,
    earlier_guide: Option<String>,
    unreadable: bool,
}

wire! {
    #[derive(Serialize, Deserialize)]
    #[serde(default)]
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
        /// The avatars of the characters whose front ends Tavern Helper runs, without a sandbox.
        pub left_to_helper: IndexSet<String>,
    }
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
            left_to_helper: IndexSet::new(),
        }
    }
}

impl Options {
    pub(crate) fn shows_static(&self, is_user: bool) -> bool {
        self.static_html && (!is_user || self.static_html_in_user_messages)
    }
}

impl Settings {
    /// What we have not stored yet is taken over from earlier versions.
    pub fn load(stored: &Value, earlier: &str, effects: &mut Vec<Effect>) -> Self {
        let read = || {
            (stored.is_null() || stored["version"] == VERSION).then_some(())?;
            Some(Self {
                options: section(stored, "options")?,
                grants: section(stored, "grants")?,
                library: Library::load(match &stored["library"] {
                    Value::Null => Vec::new(),
                    library => library.as_array()?.clone(),
                }),
                ..Self::default()
            })
        };
        let mut warn = |warning| effects.push(Effect::Warn { warning });
        let Some(mut settings) = read() else {
            warn(Warning::SettingsUnreadable);
            return Self {
                unreadable: true,
                ..Self::default()
            };
        };
        let earlier = legacy::settings::read(earlier);
        let is_missing = |section| stored.get(section).is_none();
        if earlier.library_is_newer && is_missing("library") {
            warn(Warning::EarlierDataUnreadable);
        }
        if let Some(options) = earlier.options.filter(|_| is_missing("options")) {
            effects.extend(settings.save("options", &options));
            settings.options = options;
        }
        if let Some(entries) = earlier.library.filter(|_| is_missing("library")) {
            settings.library = Library::load(entries);
            effects.extend(settings.store("library", settings.library.stored()));
        }
        settings.earlier_guide = earlier.guide;
        settings
    }

    pub fn report(&self) -> Report {
        Report::Options {
            options: self.options.clone(),
            guide: GUIDE.trim().into(),
            earlier_guide: self.earlier_guide.clone(),
        }
    }

    /// Written by a newer Ember, or damaged. Ember then runs on defaults and stores nothing.
    pub fn is_unreadable(&self) -> bool {
        self.unreadable
    }

    fn save(&self, section: &str, value: &impl Serialize) -> Option<Effect> {
        self.store(section, serde_json::to_value(value).ok()?)
    }

    fn store(&self, section: &str, value: Value) -> Option<Effect> {
        (!self.unreadable).then(|| Effect::SaveSettings {
            version: VERSION,
            section: section.into(),
            value,
        })
    }
}

impl Engine {
    pub(crate) fn set_options(&mut self, mut options: Options) -> Report {
        (options.guide_text).take_if(|it| it.trim().is_empty() || it.trim() == GUIDE.trim());
        self.effects.extend(self.settings.save("options", &options));
        let before = std::mem::replace(&mut self.settings.options, options.clone());
        let but_for_the_guide = Options {
            guide: before.guide,
            guide_text: before.guide_text.clone(),
            guide_off_for: before.guide_off_for.clone(),
            ..options
        };
        match but_for_the_guide == before {
            true => Report::Done,
            false => Report::StartOver,
        }
    }

    pub(crate) fn save_library(&mut self) {
        let stored = self.settings.library.stored();
        self.effects.extend(self.settings.store("library", stored));
    }

    pub(crate) fn save_grants(&mut self) {
        self.effects
            .extend(self.settings.save("grants", &self.settings.grants));
    }
}

fn section<T: DeserializeOwned + Default>(stored: &Value, name: &str) -> Option<T> {
    stored
        .get(name)
        .map_or_else(|| Some(T::default()), |value| from_value(value).ok())
}
