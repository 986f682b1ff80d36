//! Picking a greeting, which is all that `setChatMessages` may do.

use serde_json::Value;

use crate::Engine;
use crate::engine::Job;
use crate::protocol::{CallId, Effect, HelperTask};
use crate::refusal::Refusal;
use crate::session::SessionId;

/// The swipe that `[{ message_id: 0, swipe_id }]` names.
pub(crate) fn wanted_greeting(changes: &Value) -> Result<u32, Refusal> {
    let number = |value: &Value| {
        value
            .as_i64()
            .or_else(|| value.as_str()?.trim().parse().ok())
    };
    let change = &changes[0];
    let picks = changes[1].is_null()
        && change.as_object().is_some_and(|fields| fields.len() == 2)
        && number(&change["message_id"]) == Some(0);
    match number(&change["swipe_id"]).filter(|_| picks) {
        Some(swipe) => Ok(swipe.clamp(0, u16::MAX.into()) as u32),
        None => Err(Refusal::Unsupported(
            "setChatMessages only picks a greeting in Ember, as in setChatMessages([{ message_id: 0, swipe_id: 1 }])".into(),
        )),
    }
}

impl Engine {
    pub(crate) fn check_greeting(&self, id: SessionId) -> Result<(), Refusal> {
        if self.sessions[&id].index != 0 {
            return Err(Refusal::Unsupported(
                "setChatMessages picks a greeting only from an app in the first message".into(),
            ));
        }
        Ok(())
    }

    pub(crate) fn pick_greeting(&mut self, id: SessionId, call: CallId, swipe: u32) {
        let task = HelperTask::PickGreeting { call, swipe };
        self.start(
            id,
            call,
            Job::Plain { result: "null" },
            Effect::Helper { task },
        );
    }
}
