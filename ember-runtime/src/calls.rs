//! A call's way: who sent it, whether it is valid, whether it is allowed, and then doing it.

use ember_policy::{Authorized, Verdict};

use crate::Engine;
use crate::action::Action;
use crate::engine::{Job, Running};
use crate::log::Topic;
use crate::protocol::{CallId, Effect, FrameId, HostState, Input, Outcome};
use crate::refusal::Refusal;
use crate::session::SessionId;

impl Engine {
    pub(crate) fn receive_call(
        &mut self,
        frame: FrameId,
        call: CallId,
        request: &str,
        body_bytes: u64,
        input: Input,
        host: HostState,
    ) {
        let Some(id) = self.hear(frame, input) else {
            return self.reject(None, call, &Refusal::Ended);
        };
        if let Err(refusal) = self.admit(id, call, request, body_bytes, host) {
            self.reject(Some(id), call, &refusal);
        }
    }

    /// What is checked once, on arrival. A call that could not succeed raises no request.
    fn admit(
        &mut self,
        id: SessionId,
        call: CallId,
        request: &str,
        body_bytes: u64,
        host: HostState,
    ) -> Result<(), Refusal> {
        let now = self.now;
        if !self.frame_mut(id)?.calls.take(now) {
            return Err(Refusal::TooManyCalls);
        }
        if self.sessions[&id].preview {
            return Err(Refusal::Preview);
        }
        let action = Action::parse(request, body_bytes, &self.rules)?;
        let session = &self.sessions[&id];
        let verdict = self.settings.grants.authorize(session.subject(), action);
        let action = match &verdict {
            Verdict::Allowed(authorized) => authorized.action(),
            Verdict::Ask(action, _) => action,
            Verdict::Denied(denial) => return Err(denial.clone().into()),
        };
        match action {
            Action::Inject { id: name, .. } if !self.may_inject(session) => {
                // No error, so that an old app goes on to draw what it drew back then.
                self.resolve(call, format!(r#"{{"injected":false,"id":"{name}"}}"#));
                return Ok(());
            }
            Action::StateWrite { .. }
                if session.touched.is_none() && self.is_superseded(session) =>
            {
                return Err(Refusal::Superseded);
            }
            Action::Fetch {
                request,
                font: true,
            } if !self.may_load_font(session, request.url()) => {
                return Err(Refusal::Font);
            }
            Action::Variables { change } if change.is_empty() => {
                // Status bars do this every few seconds, which would fill the log.
                self.resolve(call, "null".into());
                return Ok(());
            }
            Action::Variables { change } => self.check_change(id, change)?,
            Action::Greeting { .. } => self.check_greeting(id)?,
            _ => {}
        }
        self.check_turn(id, action, host)?;
        if let Some(privileges) = action.privileges() {
            self.frame_mut(id)?.clicks.spend(privileges, now)?;
        }
        self.proceed(id, call, verdict, host)
    }

    /// Does the action, or lets it wait for the user.
    pub(crate) fn proceed(
        &mut self,
        id: SessionId,
        call: CallId,
        verdict: Verdict<Action>,
        host: HostState,
    ) -> Result<(), Refusal> {
        match verdict {
            Verdict::Denied(denial) => Err(denial.into()),
            Verdict::Ask(action, question) => self.wait_for_permission(id, call, action, question),
            Verdict::Allowed(it) if it.action().takes_a_turn() && self.is_old(id) => {
                self.wait_for_confirmation(id, call, it.into_action())
            }
            Verdict::Allowed(authorized) => self.perform(id, call, authorized, host),
        }
    }

    fn perform(
        &mut self,
        id: SessionId,
        call: CallId,
        authorized: Authorized<Action>,
        host: HostState,
    ) -> Result<(), Refusal> {
        let action = authorized.into_action();
        self.check_turn(id, &action, host)?;
        let topic = if matches!(action, Action::Fetch { .. }) {
            Topic::Network
        } else {
            Topic::Call
        };
        self.record(id, topic, &action.describe());
        let nothing = Job::Plain { result: "null" };
        match action {
            Action::Submit { text, generate } => self.submit(id, call, &text, generate),
            Action::Generate => self.generate(id, call),
            Action::Inject {
                id: name,
                content,
                depth,
                ephemeral,
            } => {
                self.inject(id, call, name, &content, depth, ephemeral)?;
            }
            Action::StateRead { scope, key } => self.read_state(id, call, scope, &key)?,
            Action::StateWrite { scope, key, json } => {
                self.write_state(id, call, scope, &key, json)?
            }
            Action::Fetch { request, font } => self.fetch(id, call, request, font)?,
            Action::Copy { text } => self.start(id, call, nothing, Effect::Copy { call, text }),
            Action::SaveFile { name } => {
                self.start(id, call, nothing, Effect::SaveFile { call, name })
            }
            Action::Slash { steps } => {
                self.resolve(call, serde_json::to_string(&steps).unwrap_or_default())
            }
            Action::Draft { text } => self.draft(Some(call), text),
            Action::Variables { change } => self.store_variables(id, call, change)?,
            Action::Greeting { swipe } => self.pick_greeting(id, call, swipe),
        }
        Ok(())
    }

    /// Hands an effect to the extension, which reports its end with `Done`.
    pub(crate) fn start(&mut self, session: SessionId, call: CallId, job: Job, effect: Effect) {
        self.running.insert(call, Running { session, job });
        self.effects.push(effect);
    }

    pub(crate) fn finish(&mut self, call: CallId, outcome: Outcome, host: HostState) {
        if let Some(turn) = self.turn.take_if(|turn| turn.call == call) {
            return self.advance_turn(turn, outcome, host);
        }
        let Some(Running { session, job }) = self.running.shift_remove(&call) else {
            return;
        };
        match (job, outcome) {
            (Job::Fetch { url, font }, outcome) => {
                self.finish_fetch(session, call, &url, font, outcome)
            }
            (_, Outcome::Failed { message }) => {
                self.reject(Some(session), call, &Refusal::Failed(message))
            }
            (Job::Plain { result }, _) => self.resolve(call, result.into()),
        }
    }

    /// Only a request can be called off; anything else has either happened or not begun.
    pub(crate) fn cancel(&mut self, call: CallId) {
        let is_fetch = |it: &Running| matches!(it.job, Job::Fetch { .. });
        if let Some(id) = self
            .running
            .get(&call)
            .filter(|it| is_fetch(it))
            .map(|it| it.session)
        {
            self.abort_fetch(id, call);
        } else if !self.stop_waiting(call) {
            return;
        }
        self.reject(
            None,
            call,
            &Refusal::Failed("the app called this off".into()),
        );
    }

    pub(crate) fn resolve(&mut self, call: CallId, json: String) {
        self.effects.push(Effect::Resolve { call, json });
    }

    pub(crate) fn reject(&mut self, session: Option<SessionId>, call: CallId, refusal: &Refusal) {
        let message = refusal.to_string();
        if let Some(id) = session {
            self.record(id, Topic::Refusal, &message);
            let now = self.now;
            if let Ok(frame) = self.frame_mut(id)
                && (refusal.is_the_users_choice() || matches!(refusal, Refusal::Superseded))
            {
                frame.missed_a_call |= !frame.clicks.is_live(now);
                frame.denials.insert(message.clone());
            }
        }
        self.effects.push(Effect::Reject {
            call,
            name: refusal.name().into(),
            message,
        });
    }
}
