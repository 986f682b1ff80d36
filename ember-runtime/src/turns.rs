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
    /// A `generate` that the app called without waiting for its `submit`.
    follower: Option<CallId>,
    abandoned: bool,
}

enum Stage {
    Sending { then_generate: bool },
    Generating { result: &'static str },
}

impl Turn {
    /// The chat has closed, and the reply must not be generated in the next one.
    pub fn abandon(&mut self) {
        self.abandoned = true;
    }

    fn can_be_followed_by(&self, session: SessionId) -> bool {
        let only_sends = matches!(
            self.stage,
            Stage::Sending {
                then_generate: false
            }
        );
        only_sends && self.session == session && self.follower.is_none()
    }
}

impl Engine {
    pub(crate) fn check_turn(
        &self,
        id: SessionId,
        action: &Action,
        host: HostState,
    ) -> Result<(), Refusal> {
        let follows =
            |turn: &Turn| matches!(action, Action::Generate) && turn.can_be_followed_by(id);
        if action.takes_a_turn() && (host.busy || !self.turn.as_ref().is_none_or(follows)) {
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
        self.withdraw_draft(text);
        self.turn = Some(Turn {
            call,
            session,
            stage: Stage::Sending {
                then_generate: generate,
            },
            follower: None,
            abandoned: false,
        });
        self.effects.push(Effect::SendMessage {
            call,
            text: without_macros(text),
        });
    }

    pub(crate) fn generate(&mut self, session: SessionId, call: CallId) {
        match &mut self.turn {
            Some(turn) => turn.follower = Some(call),
            None => self.start_generating(session, call, r#"{"generated":true}"#),
        }
    }

    pub(crate) fn advance_turn(&mut self, turn: Turn, outcome: Outcome, host: HostState) {
        let Turn {
            call,
            session,
            stage,
            follower,
            abandoned,
        } = turn;
        if let Outcome::Failed { message } = outcome {
            for call in [call].into_iter().chain(follower) {
                self.reject(Some(session), call, &Refusal::Failed(message.clone()));
            }
            return;
        }
        let then_generate = match stage {
            Stage::Generating { result } => return self.resolve(call, result.into()),
            Stage::Sending { then_generate } => then_generate,
        };
        let ready = if abandoned {
            Err(Refusal::Ended)
        } else {
            self.check_turn(session, &Action::Generate, host)
        };
        match (ready, follower) {
            (Ok(()), Some(follower)) => self.generate(session, follower),
            (Err(refusal), Some(follower)) => self.reject(Some(session), follower, &refusal),
            _ if !then_generate => {}
            (Ok(()), None) => {
                let result = r#"{"submitted":true,"generated":true}"#;
                return self.start_generating(session, call, result);
            }
            (Err(refusal), None) => self.record(session, Topic::Refusal, &refusal.to_string()),
        }
        self.resolve(call, r#"{"submitted":true,"generated":false}"#.into());
    }

    fn start_generating(&mut self, session: SessionId, call: CallId, result: &'static str) {
        self.turn = Some(Turn {
            call,
            session,
            stage: Stage::Generating { result },
            follower: None,
            abandoned: false,
        });
        self.effects.push(Effect::Generate { call });
    }
}
