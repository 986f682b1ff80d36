//! What a frame reports about itself.

use crate::Engine;
use crate::limits;
use crate::log::Topic;
use crate::protocol::{self, Effect, FrameId, Input, Notice, Trouble};
use crate::session::SessionId;
use crate::text::clipped;

impl Engine {
    /// The session that a message from this frame speaks for, if it still has one.
    pub(crate) fn hear(&mut self, frame: FrameId, input: Input) -> Option<SessionId> {
        let id = self.session_of_frame(frame)?;
        let session = self.sessions.get_mut(&id)?;
        let frame = session.frame.as_mut()?;
        if frame.clicks.observe(input.gesture, input.active, self.now) {
            session.touched = Some(self.now);
            session.reloads = 0;
        }
        if frame.messages.take(self.now) {
            return Some(id);
        }
        let (burst, rate) = limits::MESSAGES;
        self.fail(id, format!(
            "this app sent too many calls and log lines; the limit is {burst} at once, then {rate} a second"
        ));
        None
    }

    pub(crate) fn receive_notice(&mut self, frame: FrameId, json: &str, input: Input) {
        let Some(id) = self.hear(frame, input) else {
            return;
        };
        let Ok(notice) = protocol::from_json(json) else {
            return self.record(
                id,
                Topic::Refusal,
                "a report from the app was malformed or too long",
            );
        };
        let Some(session) = self.sessions.get_mut(&id) else {
            return;
        };
        let Some(frame) = &mut session.frame else {
            return;
        };
        match notice {
            Notice::Touched => {}
            Notice::Started => frame.starting_since = None,
            Notice::Size { height } => {
                let before = session.height.replace(height);
                session.card_is_stale |= before.is_none_or(|it| (it == 0) != (height == 0));
                let height = height.min(limits::HEIGHT);
                self.effects.push(Effect::Resize {
                    slot: session.slot,
                    height,
                });
            }
            Notice::Console { level, text } => self.record(id, Topic::Console { level }, &text),
            Notice::Error { message, line } => {
                // The first error is the cause; later ones tend to follow from it.
                let denied = frame.denials.iter().any(|it| message.contains(it));
                if session.trouble.is_none() && !denied {
                    let skipped = session.found.block.source_line();
                    let line = line.map(|line| (line as usize).saturating_add(skipped));
                    session.trouble = Some(Trouble::Error {
                        message: clipped(&message),
                        line,
                    });
                    session.card_is_stale = true;
                }
                self.record(id, Topic::Error, &message);
            }
            Notice::Stuck => {
                self.record(
                    id,
                    Topic::Error,
                    "a loop did not end, and the app was stopped",
                );
                self.halt(id, Trouble::Stuck);
            }
            Notice::Storage { area, key, value } => self.change_storage(id, area, key, value),
        }
    }

    pub(crate) fn lose_frame(&mut self, frame: FrameId, navigated: bool) {
        let Some(id) = self.session_of_frame(frame) else {
            return;
        };
        let Some(session) = self.sessions.get_mut(&id) else {
            return;
        };
        session.reloads += 1;
        if navigated {
            self.fail(
                id,
                "this app tried to leave its frame for another address".into(),
            );
        } else if session.reloads > limits::RELOADS {
            self.fail(id, "this app keeps reloading itself".into());
        } else {
            self.unmount(id);
        }
    }
}
