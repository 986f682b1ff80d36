//! Requests put to the user in an app's card, and the calls that wait for the answer.
//!
//! A request does not change while it is on show. An app therefore cannot slip another origin
//! into it just before the user's finger lands.

use ember_format::Permission;
use ember_policy::{Answer, Question};

use crate::Engine;
use crate::action::Action;
use crate::limits;
use crate::log::Topic;
use crate::protocol::{CallId, Choice, HostState, SlotId};
use crate::refusal::Refusal;
use crate::session::SessionId;

pub(crate) struct Asking {
    pub number: u32,
    pub after_click: bool,
    pub matter: Matter,
}

pub(crate) enum Matter {
    Permissions(Question),
    /// The same, for calls that cannot wait: the app starts after the answer.
    BeforeStart(Question),
    /// The user wants to change an earlier no.
    Review(Question),
    OldMessage {
        text: String,
    },
    Download,
}

pub(crate) struct Waiting {
    call: CallId,
    action: Action,
}

impl Engine {
    /// Puts a request on the card, unless one is there already.
    pub(crate) fn ask(&mut self, id: SessionId, matter: Matter) {
        let number = self.fresh_number();
        let Some(session) = self.sessions.get_mut(&id) else {
            return;
        };
        if session.ask.is_none() {
            let after_click = session
                .frame
                .as_ref()
                .is_some_and(|it| it.clicks.is_live(self.now));
            session.ask = Some(Asking {
                number,
                after_click,
                matter,
            });
            session.card_is_stale = true;
        }
    }

    pub(crate) fn wait_for_permission(
        &mut self,
        id: SessionId,
        call: CallId,
        action: Action,
        question: Question,
    ) -> Result<(), Refusal> {
        self.wait(id, Waiting { call, action }, Matter::Permissions(question))
    }

    pub(crate) fn wait_for_confirmation(
        &mut self,
        id: SessionId,
        call: CallId,
        action: Action,
    ) -> Result<(), Refusal> {
        let text = match &action {
            Action::Submit { text, .. } => text.clone(),
            _ => String::new(),
        };
        self.wait(id, Waiting { call, action }, Matter::OldMessage { text })
    }

    fn wait(&mut self, id: SessionId, waiting: Waiting, matter: Matter) -> Result<(), Refusal> {
        let now = self.now;
        let frame = self.frame_mut(id)?;
        if frame.waiting.len() >= limits::WAITING_CALLS {
            return Err(Refusal::TooManyWaiting);
        }
        frame.clicks.pause(now);
        // Of several choices made while the request is on show, the user means the last.
        let same_kind = |it: &Waiting| {
            waiting.action.takes_a_turn()
                && std::mem::discriminant(&it.action) == std::mem::discriminant(&waiting.action)
        };
        let replaced = frame
            .waiting
            .iter()
            .position(same_kind)
            .map(|at| frame.waiting.remove(at));
        frame.waiting.push(waiting);
        if let Some(Waiting { call, .. }) = replaced {
            self.reject(Some(id), call, &Refusal::Replaced);
            self.withdraw_ask(id, |matter| matches!(matter, Matter::OldMessage { .. }));
        }
        self.ask(id, matter);
        Ok(())
    }

    /// Returns whether the call was waiting.
    pub(crate) fn stop_waiting(&mut self, call: CallId) -> bool {
        let mut frames = self
            .sessions
            .values_mut()
            .filter_map(|session| session.frame.as_mut());
        frames.any(|frame| frame.waiting.extract_if(.., |it| it.call == call).count() > 0)
    }

    pub(crate) fn withdraw_ask(&mut self, id: SessionId, matches: impl Fn(&Matter) -> bool) {
        if let Some(session) = self.sessions.get_mut(&id) {
            session.card_is_stale |= session.ask.take_if(|ask| matches(&ask.matter)).is_some();
        }
    }

    pub(crate) fn answer(&mut self, slot: SlotId, number: u32, choice: Choice, host: HostState) {
        let now = self.now;
        let Some(id) = self.session_of_slot(slot) else {
            return;
        };
        let Some(session) = self.sessions.get_mut(&id) else {
            return;
        };
        let Some(ask) = session.ask.take_if(|ask| ask.number == number) else {
            return;
        };
        session.card_is_stale = true;
        let allowed = choice != Choice::Deny;
        match ask.matter {
            Matter::Download => return self.answer_download(id, allowed),
            Matter::OldMessage { .. } if allowed => self.give_the_floor(id),
            Matter::OldMessage { .. } => {
                let Ok(frame) = self.frame_mut(id) else {
                    return;
                };
                let turns: Vec<_> = frame
                    .waiting
                    .extract_if(.., |it| it.action.takes_a_turn())
                    .collect();
                for Waiting { call, .. } in turns {
                    self.reject(Some(id), call, &Refusal::NotConfirmed);
                }
            }
            Matter::Permissions(question) | Matter::BeforeStart(question) => {
                self.decide(id, &question, choice, host);
            }
            Matter::Review(question) => {
                let missed = session
                    .frame
                    .as_ref()
                    .is_some_and(|frame| frame.missed_a_call);
                self.decide(id, &question, choice, host);
                if allowed && missed {
                    self.restart(id);
                }
            }
        }
        // Refusals are recorded first, while the click that led to them still counts as live.
        let waiting = self
            .frame_mut(id)
            .map(|frame| std::mem::take(&mut frame.waiting));
        if allowed && let Ok(frame) = self.frame_mut(id) {
            frame.clicks.resume(true, now);
        }
        self.retry(id, waiting.unwrap_or_default(), host);
        if !allowed && let Ok(frame) = self.frame_mut(id) {
            frame.clicks.resume(false, now);
        }
    }

    fn decide(&mut self, id: SessionId, question: &Question, choice: Choice, host: HostState) {
        let (answer, word) = match choice {
            Choice::Allow => (Answer::Allow, "allowed"),
            Choice::Deny => (Answer::Deny, "denied"),
            Choice::Always => (Answer::Always, "allowed always in this chat"),
        };
        self.settings
            .grants
            .record(self.sessions[&id].subject(), question, answer, self.now);
        let names = question
            .permissions
            .iter()
            .map(|permission| permission.name());
        let names: Vec<_> = names
            .chain(question.origins.iter().map(String::as_str))
            .collect();
        self.record(
            id,
            Topic::Permission,
            &format!("{word}: {}", names.join(", ")),
        );
        self.grants_changed(host);
    }

    /// Stores the grants, and brings every app in line with them.
    pub(crate) fn grants_changed(&mut self, host: HostState) {
        self.save_grants();
        let now = self.now;
        let opened = self.sessions.iter().filter(|(_, session)| session.opened);
        for id in opened.map(|(&id, _)| id).collect::<Vec<_>>() {
            let Some(session) = self.sessions.get_mut(&id) else {
                continue;
            };
            let grants = &self.settings.grants;
            session.card_is_stale = true;
            if !grants.allows(session.subject(), Permission::Inject) {
                session.injections.clear();
            }
            // A standing rule, or an answer about an identical block, can settle this request.
            let settled = session.ask.as_ref().is_some_and(|ask| match &ask.matter {
                Matter::Permissions(it) | Matter::BeforeStart(it) => {
                    !grants.is_open(session.subject(), it)
                }
                _ => false,
            });
            if !settled {
                continue;
            }
            session.ask = None;
            let Some(frame) = &mut session.frame else {
                continue;
            };
            // The user answered elsewhere, so a choice made here earlier must not go out now.
            frame.clicks.resume(false, now);
            let (turns, rest): (Vec<_>, _) = frame
                .waiting
                .drain(..)
                .partition(|it| it.action.takes_a_turn());
            for Waiting { call, .. } in turns {
                self.reject(Some(id), call, &Refusal::Replaced);
            }
            self.retry(id, rest, host);
        }
        self.find_eager();
    }

    fn retry(&mut self, id: SessionId, waiting: Vec<Waiting>, host: HostState) {
        for Waiting { call, action } in waiting {
            let verdict = self
                .settings
                .grants
                .authorize(self.sessions[&id].subject(), action);
            if let Err(refusal) = self.proceed(id, call, verdict, host) {
                self.reject(Some(id), call, &refusal);
            }
        }
    }
}
