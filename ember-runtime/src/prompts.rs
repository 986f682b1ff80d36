//! Ember's part of the prompt: the model's guide and what apps inject.
//!
//! The text is derived from the live sessions after each event, so none can outlast its app.

use crate::Engine;
use crate::limits;
use crate::protocol::{CallId, Effect, Prompt};
use crate::refusal::Refusal;
use crate::session::{Session, SessionId};
use crate::text::without_macros;

pub(crate) const GUIDE: &str = include_str!("guide.txt");

#[derive(Default)]
pub(crate) struct Prompts {
    /// The key and the version of each piece that the extension holds.
    sent: Option<Vec<(String, u32)>>,
    guide: Option<String>,
    speaker: Option<String>,
    /// The latest generation writes no part of the story: it is a summary, say, or a suggestion.
    aside: bool,
}

pub(crate) struct Injection {
    pub text: String,
    pub depth: u32,
    pub ephemeral: bool,
    version: u32,
    /// It is in the prompt of the generation that is running.
    used: bool,
}

impl Prompts {
    pub fn start_generation(&mut self, generation: &str, dry_run: bool, speaker: Option<String>) {
        self.speaker = speaker;
        if !dry_run {
            self.aside = matches!(generation, "quiet" | "impersonate");
        }
    }
}

impl Engine {
    /// Scrolling through old messages must not change the story.
    pub(crate) fn may_inject(&self, session: &Session) -> bool {
        session.touched.is_some()
            || self
                .chat
                .as_ref()
                .is_some_and(|chat| chat.timeline.is_recent(session.index))
    }

    pub(crate) fn inject(
        &mut self,
        id: SessionId,
        call: CallId,
        name: String,
        content: &str,
        depth: u32,
        ephemeral: bool,
    ) -> Result<(), Refusal> {
        let version = self.fresh_number();
        let injections = &mut self.sessions.get_mut(&id).ok_or(Refusal::Ended)?.injections;
        if injections.len() >= limits::INJECTIONS && !injections.contains_key(&name) {
            return Err(Refusal::TooManyInjections);
        }
        let result = format!(r#"{{"injected":true,"id":"{name}"}}"#);
        let text = without_macros(content);
        injections.insert(
            name,
            Injection {
                text,
                depth,
                ephemeral,
                version,
                used: false,
            },
        );
        self.resolve(call, result);
        Ok(())
    }

    pub(crate) fn use_ephemerals(&mut self) {
        let shown = self
            .sessions
            .values_mut()
            .filter(|it| !it.hidden && !self.prompts.aside);
        for injection in shown.flat_map(|session| session.injections.values_mut()) {
            injection.used = true;
        }
    }

    pub(crate) fn drop_ephemerals(&mut self) {
        self.prompts.aside = false;
        for session in self.sessions.values_mut() {
            session
                .injections
                .retain(|_, injection| !(injection.ephemeral && injection.used));
        }
    }

    pub(crate) fn settle_prompts(&mut self) {
        let options = &self.settings.options;
        let left_out = self
            .prompts
            .speaker
            .as_ref()
            .is_some_and(|it| options.guide_off_for.contains(it));
        let guide = (options.guide && options.run_apps && !left_out && !self.prompts.aside)
            .then(|| options.guide_text.as_deref().unwrap_or(GUIDE).trim());

        // A hidden message is kept from the model, and so is what its apps say. The host joins
        // pieces in the order of their keys, which is therefore the order of the chat.
        let speaking = self
            .sessions
            .values()
            .filter(|it| !it.hidden && self.may_inject(it));
        let injections: Vec<_> = speaking
            .flat_map(|session| {
                session.injections.iter().map(|(name, injection)| {
                    let (index, ordinal) = (session.index, session.key.ordinal);
                    (
                        format!("ember.app.{index:07}.{ordinal:03}.{name}"),
                        injection,
                    )
                })
            })
            .collect();
        let versions: Vec<_> = injections
            .iter()
            .map(|(key, it)| (key.clone(), it.version))
            .collect();
        if self.prompts.sent.as_ref() == Some(&versions) && self.prompts.guide.as_deref() == guide {
            return;
        }
        let prompts = (guide.iter())
            .map(|text| Prompt {
                key: "ember.guide".into(),
                text: text.to_string(),
                depth: None,
            })
            .chain(injections.into_iter().map(|(key, injection)| Prompt {
                key,
                text: injection.text.clone(),
                depth: Some(injection.depth),
            }))
            .collect();
        self.prompts.guide = guide.map(str::to_owned);
        self.prompts.sent = Some(versions);
        self.effects.push(Effect::Prompts { prompts });
    }
}
