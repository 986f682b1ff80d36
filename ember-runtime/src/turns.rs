//! `submit` and `generate`: the calls that move the story on, one at a time.

use crate::Engine;
use crate::action::Action;
use crate::log::Topic;
use crate::protocol::{CallId, Effect, HostState, Outcome};
use crate::refusal::Refusal;
use crate::session::SessionId;
use crate::text::without_macros;

/// Outlives its session, because sending a message can redraw the app that sent it.
pub(crate) struct Turn {
    pub call: CallId,
    session: SessionId,
    stage: Stage,
}

enum Stage {
    Sending { then_generate: bool },
    Generating { result: &'static str },
}

impl Turn {
    /// The chat has closed, and the reply must not be generated in the next one.
    pub fn abandon(&mut self) {
        if let Stage::Sending { then_generate } = &mut self.stage {
            *then_generate = false;
        }
    }
}

impl Engine {
    pub(crate) fn check_turn(&self, action: &Action, host: HostState) -> Result<(), Refusal> {
        if action.takes_a_turn() && (host.busy || self.turn.is_some()) {
            return Err(Refusal::Busy);
        }
        if matches!(action, Action::Generate) && !host.can_generate {
            return Err(Refusal::NoModel);
        }
        Ok(())
    }

    /// Whether acting from this app would answer a question that the story has left behind.
    /// An app that sent the user's last message is still part of the conversation.
    pub(crate) fn is_old(&self, id: SessionId) -> bool {
        self.chat
            .as_ref()
            .zip(self.sessions.get(&id))
            .is_some_and(|(chat, session)| {
                chat.timeline.has_moved_on_from(session.index)
                    && session.spoke_at < chat.timeline.last_user_message()
            })
    }

    /// Counts the app as the sender of the next message.
    pub(crate) fn give_the_floor(&mut self, id: SessionId) {
        if let Some((chat, session)) = self.chat.as_ref().zip(self.sessions.get_mut(&id)) {
            session.spoke_at = Some(chat.timeline.length());
        }
    }

    pub(crate) fn submit(&mut self, session: SessionId, call: CallId, text: &str, generate: bool) {
        self.give_the_floor(session);
        self.turn = Some(Turn {
            call,
            session,
            stage: Stage::Sending {
                then_generate: generate,
            },
        });
        self.effects.push(Effect::SendMessage {
            call,
            text: without_macros(text),
        });
    }

    pub(crate) fn generate(&mut self, session: SessionId, call: CallId) {
        self.start_generating(session, call, r#"{"generated":true}"#);
    }

    pub(crate) fn advance_turn(&mut self, turn: Turn, outcome: Outcome, host: HostState) {
        let Turn {
            call,
            session,
            stage,
        } = turn;
        if let Outcome::Failed { message } = outcome {
            return self.reject(Some(session), call, &Refusal::Failed(message));
        }
        match stage {
            Stage::Generating { result } => return self.resolve(call, result.into()),
            Stage::Sending {
                then_generate: false,
            } => {}
            Stage::Sending {
                then_generate: true,
            } => match self.check_turn(&Action::Generate, host) {
                Ok(()) => {
                    let result = r#"{"submitted":true,"generated":true}"#;
                    return self.start_generating(session, call, result);
                }
                Err(refusal) => self.record(session, Topic::Refusal, &refusal.to_string()),
            },
        }
        self.resolve(call, r#"{"submitted":true,"generated":false}"#.into());
    }

    fn start_generating(&mut self, session: SessionId, call: CallId, result: &'static str) {
        self.turn = Some(Turn {
            call,
            session,
            stage: Stage::Generating { result },
        });
        self.effects.push(Effect::Generate { call });
    }
}
