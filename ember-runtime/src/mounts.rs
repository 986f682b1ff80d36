//! Which apps have a frame, and starting and stopping them.

use std::cmp::Reverse;

use ember_format::Permission;
use ember_page::{self as page, Options};
use ember_policy::{Need, Verdict};

use crate::Engine;
use crate::asks::Matter;
use crate::breadcrumb::reading;
use crate::limits;
use crate::log::Topic;
use crate::protocol::{Command, Effect, SlotId, Start, Trouble};
use crate::refusal::Refusal;
use crate::session::{Frame, SessionId};

impl Engine {
    /// Unmounts what is far away, and returns the next mount, if one is due.
    ///
    /// Apps start one after another: those in view, then the newest. If one freezes the page as it
    /// starts, we then know which.
    pub(crate) fn settle_frames(&mut self) -> Vec<Effect> {
        let mut touches: Vec<_> = self
            .sessions
            .iter()
            .filter_map(|(&id, it)| Some((it.touched?, id)))
            .collect();
        touches.sort_unstable_by_key(|&touch| Reverse(touch));
        touches.truncate(limits::KEPT_FRAMES);

        let (mut far, mut due) = (Vec::new(), Vec::new());
        for (&id, session) in &self.sessions {
            let slot = self.slots.get(&session.slot);
            let near = slot.is_some_and(|slot| slot.near);
            let can_wait = !session.eager && !slot.is_some_and(|slot| slot.in_view);
            let wanted = self.settings.options.run_apps && (near || session.eager);
            let kept = self.settings.options.run_apps && touches.iter().any(|&(_, it)| it == id);
            match session.frame {
                Some(_) if !wanted && !kept => far.push(id),
                None if wanted && !session.halted => {
                    due.push((can_wait, Reverse(session.index), session.key.ordinal, id))
                }
                _ => {}
            }
        }
        for id in far {
            self.unmount(id);
        }
        if !self.isolated || self.is_starting_an_app() {
            return Vec::new();
        }
        due.sort_unstable();
        let Some((.., id)) = due.into_iter().find(|&(.., id)| self.prepare(id)) else {
            return Vec::new();
        };
        self.mount(id).into_iter().chain(self.avatars(id)).collect()
    }

    /// Apps that may inject run at once, or the prompt would depend on where the user scrolled.
    pub(crate) fn find_eager(&mut self) {
        let Some(chat) = &self.chat else { return };
        let grants = &self.settings.grants;
        let has_grants = grants.rules().iter().any(|rule| rule.chat == chat.key)
            || grants
                .decisions()
                .iter()
                .any(|decision| decision.chat == chat.key);
        for session in self.sessions.values_mut() {
            session.eager = has_grants
                && chat.timeline.is_recent(session.index)
                && grants.allows(session.subject(), Permission::Inject);
        }
    }

    /// Takes the app as far as it can go without a frame. Returns whether it can start.
    fn prepare(&mut self, id: SessionId) -> bool {
        let Some(session) = self.sessions.get_mut(&id) else {
            return false;
        };
        session.card_is_stale |= !std::mem::replace(&mut session.opened, true);
        let found = session.found.clone();
        let parsed = match found.parsed() {
            Ok(parsed) => parsed,
            Err(error) => return self.refuse_to_start(id, error.to_string(), error.line()),
        };
        if self.watch.holds(&parsed.digest) {
            self.halt(id, Trouble::Suspected);
            return false;
        }
        if session.page.is_none() {
            let manifest = parsed.artifact.manifest();
            let options = Options {
                guard_loops: session.guard_loops,
            };
            let build = || {
                page::build(
                    manifest.runtime,
                    &parsed.artifact.page_source(),
                    &manifest.libraries,
                    options,
                )
            };
            match reading(found.fingerprint, build) {
                Ok(page) => session.page = Some(page),
                Err(error) => {
                    let line = error.line.map(|line| line + found.block.source_line());
                    return self.refuse_to_start(id, error.message, line);
                }
            }
        }
        if session.ask.is_some() {
            return false;
        }
        for need in parsed.analysis.needs.iter().filter(|need| need.synchronous) {
            let need = Need::Permission(need.permission);
            if let Verdict::Ask(_, question) =
                self.settings.grants.authorize(session.subject(), need)
            {
                self.ask(id, Matter::BeforeStart(question));
                return false;
            }
        }
        self.has_libraries(id) && (!parsed.analysis.tavern_helper || self.has_snapshot(id))
    }

    fn refuse_to_start(&mut self, id: SessionId, message: String, line: Option<usize>) -> bool {
        self.record(id, Topic::Error, &message);
        self.halt(id, Trouble::Error { message, line });
        false
    }

    fn mount(&mut self, id: SessionId) -> Option<Effect> {
        let number = self.fresh_number();
        let (snapshot, expanded) = self.first_snapshot(id, number).unzip();
        let (chat, session) = self.chat.as_ref().zip(self.sessions.get_mut(&id))?;
        let parsed = session.found.parsed().ok()?;
        if let Some(source) = expanded.flatten() {
            let (manifest, guard_loops) = (parsed.artifact.manifest(), session.guard_loops);
            let build = || {
                page::build(
                    manifest.runtime,
                    &source,
                    &manifest.libraries,
                    Options { guard_loops },
                )
            };
            match reading(session.found.fingerprint, build) {
                Ok(page) => session.page = Some(page),
                Err(error) => {
                    self.fail(id, error.message);
                    return None;
                }
            }
        }
        let start = Box::new(Start {
            page: session.page.take()?,
            buttons: parsed.analysis.buttons && self.settings.options.plain_buttons,
            storage: parsed.analysis.storage.then(|| chat.storage.snapshot()),
            snapshot,
        });
        let mut frame = Frame::new(number, self.now);
        let denied = |permission| !self.settings.grants.allows(session.subject(), permission);
        frame.missed_a_call = parsed
            .analysis
            .needs
            .iter()
            .any(|it| it.synchronous && denied(it.permission));
        session.frame = Some(frame);
        let slot = session.slot;
        self.record(id, Topic::Frame, "started");
        Some(Effect::Mount {
            slot,
            frame: number,
            start,
            max_message: limits::MESSAGE,
        })
    }

    pub(crate) fn unmount(&mut self, id: SessionId) {
        let Some(session) = self.sessions.get_mut(&id) else {
            return;
        };
        let Some(mut frame) = session.frame.take() else {
            return;
        };
        session.ask = None;
        session.card_is_stale = true;
        self.running.retain(|_, running| running.session != id);
        self.effects.extend(
            frame
                .queue
                .drain()
                .into_iter()
                .map(|call| Effect::AbortFetch { call }),
        );
        self.effects.push(Effect::Unmount { frame: frame.id });
        self.record(id, Topic::Frame, "stopped");
    }

    /// Stops the app until the user starts it again.
    pub(crate) fn halt(&mut self, id: SessionId, trouble: Trouble) {
        self.reset(id, Some(trouble));
    }

    pub(crate) fn fail(&mut self, id: SessionId, message: String) {
        self.refuse_to_start(id, message, None);
    }

    /// Starts the app from nothing, as after a reload of the page. A cut-off block stays down.
    pub(crate) fn restart(&mut self, id: SessionId) {
        if self
            .sessions
            .get(&id)
            .is_some_and(|session| session.found.block.closed)
        {
            self.reset(id, None);
        }
    }

    fn reset(&mut self, id: SessionId, trouble: Option<Trouble>) {
        self.unmount(id);
        let Some(session) = self.sessions.get_mut(&id) else {
            return;
        };
        session.halted = trouble.is_some();
        session.trouble = trouble;
        session.height = None;
        session.page = None;
        session.ask = None;
        session.reloads = 0;
        session.injections.clear();
        session.card_is_stale = true;
    }

    pub(crate) fn command(&mut self, slot: SlotId, command: Command) {
        let Some(id) = self.session_of_slot(slot) else {
            return;
        };
        let Some(session) = self.sessions.get_mut(&id) else {
            return;
        };
        match command {
            Command::Review => {
                if let Some(question) = self.settings.grants.denied(session.subject()) {
                    self.ask(id, Matter::Review(question));
                }
            }
            Command::Restart | Command::RestartUnguarded => {
                session.guard_loops = command == Command::Restart;
                self.watch.release(&session.subject().digest);
                self.files.forget_failures();
                self.restart(id);
            }
        }
    }

    pub(crate) fn frame_mut(&mut self, id: SessionId) -> Result<&mut Frame, Refusal> {
        self.sessions
            .get_mut(&id)
            .and_then(|session| session.frame.as_mut())
            .ok_or(Refusal::Ended)
    }
}
