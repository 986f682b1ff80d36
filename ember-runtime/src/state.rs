//! `ember.state`: where an app's values live in the store, and how much it may keep.
//!
//! | Scope | Key in the store |
//! | --- | --- |
//! | chat | `chat/<owner>/<key>` |
//! | story | `story/<owner>/<key>/<stamp of the message that changed it>` |
//!
//! The owner is the app's id, or `<stamp>#<place in its message>` when it has none.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use crate::Engine;
use crate::chat::Chat;
use crate::engine::Job;
use crate::limits;
use crate::protocol::CallId;
use crate::refusal::Refusal;
use crate::session::{Session, SessionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Chat,
    Story,
}

const SAVED: &str = r#"{"saved":true}"#;

impl Chat {
    /// The values that this app sees, as JSON text.
    pub fn state_of(&self, session: &Session, scope: Scope) -> IndexMap<&str, &str> {
        let prefix = prefix(session, scope);
        if scope == Scope::Chat {
            let own: IndexMap<_, _> = self.store.under(&prefix).collect();
            return match own.is_empty() {
                true => self.earlier_values(session),
                false => own,
            };
        }
        let mut changes: Vec<_> = (self.store.under(&prefix))
            .filter_map(|(rest, json)| {
                let (key, stamp) = rest.split_once('/')?;
                let at = self
                    .timeline
                    .position(stamp)
                    .filter(|&at| at <= session.index)?;
                Some((at, key, json))
            })
            .collect();
        changes.sort_unstable_by_key(|&(at, ..)| at);
        changes
            .into_iter()
            .map(|(_, key, json)| (key, json))
            .collect()
    }
}

impl Engine {
    pub(crate) fn read_state(
        &mut self,
        id: SessionId,
        call: CallId,
        scope: Scope,
        key: &str,
    ) -> Result<(), Refusal> {
        // Ember 4 kept state for each version of an app, and the latest is the one to carry on.
        if scope == Scope::Chat && !self.is_superseded(self.readable(id)?.1) {
            self.adopt_earlier_state(id);
        }
        let (chat, session) = self.readable(id)?;
        let json = chat.state_of(session, scope).get(key).copied();
        // The chat file is a stranger's text until it has been parsed.
        let json = json.filter(|json| serde_json::from_str::<&RawValue>(json).is_ok());
        let result = format!(r#"{{"key":"{key}","value":{}}}"#, json.unwrap_or("null"));
        self.resolve(call, result);
        Ok(())
    }

    pub(crate) fn write_state(
        &mut self,
        id: SessionId,
        call: CallId,
        scope: Scope,
        key: &str,
        json: String,
    ) -> Result<(), Refusal> {
        if scope == Scope::Chat {
            self.adopt_earlier_state(id);
        }
        let (chat, session) = self.readable(id)?;
        let prefix = prefix(session, scope);
        let mut values = chat.state_of(session, scope);
        let unchanged = values.insert(key, &json) == Some(&json);
        if values.len() > limits::STATE_KEYS {
            return Err(Refusal::TooManyKeys);
        }
        if values.values().map(|json| json.len()).sum::<usize>() > limits::STATE_TOTAL {
            return Err(Refusal::StateFull);
        }
        let place = match scope {
            Scope::Chat => key.to_owned(),
            Scope::Story => format!("{key}/{}", session.key.stamp),
        };
        if scope == Scope::Story {
            if unchanged && chat.store.get(&format!("{prefix}{place}")).is_none() {
                self.resolve(call, SAVED.into());
                return Ok(());
            }
            let others = chat.store.under(&prefix).filter(|(rest, _)| *rest != place);
            if others.map(|(_, it)| it.len()).sum::<usize>() + json.len() > limits::STORY_HISTORY {
                return Err(Refusal::HistoryFull);
            }
        }
        let chat = self.chat.as_mut().ok_or(Refusal::Ended)?;
        let effect = chat.store.put(prefix + &place, json, Some(call), self.now);
        self.start(id, call, Job::Plain { result: SAVED }, effect);
        Ok(())
    }

    /// Whether a later message has an app with this one's id, which then speaks for the state.
    pub(crate) fn is_superseded(&self, session: &Session) -> bool {
        session.found.id().is_some_and(|id| {
            (self.sessions.values()).any(|it| it.index > session.index && it.found.id() == Some(id))
        })
    }

    fn readable(&self, id: SessionId) -> Result<(&Chat, &Session), Refusal> {
        let (chat, session) = self
            .chat
            .as_ref()
            .zip(self.sessions.get(&id))
            .ok_or(Refusal::Ended)?;
        if chat.store.is_unreadable() {
            Err(Refusal::StateUnreadable)
        } else {
            Ok((chat, session))
        }
    }
}

pub(crate) fn prefix(session: &Session, scope: Scope) -> String {
    let scope = match scope {
        Scope::Chat => "chat",
        Scope::Story => "story",
    };
    match session.found.id() {
        Some(id) => format!("{scope}/{id}/"),
        None => format!("{scope}/{}#{}/", session.key.stamp, session.key.ordinal),
    }
}
