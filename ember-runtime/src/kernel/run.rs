//! The kernel's entries.
//!
//! An entry only changes facts. What follows from the facts (frames, prompt text, views, the
//! timer) is worked out afterwards in [`Kernel::settle`], in one place, so no order of events
//! can leave a frame or a piece of prompt behind.

use ember_policy::Grants;
use ember_text::Text;
use serde_json::Value;

use super::capability::{Call, Finished};
use super::card_faults::CardFaults;
use super::freeze_guard::{self, FreezeGuard};
use super::happening::Happening;
use super::party::RequestKind;
use super::registry::Registry;
use super::state::State;
use super::views::Views;
use super::{calls, consent, launch, notices, reviewing};
use crate::chat::Chat;
use crate::chat::identity::chat_key;
use crate::protocol::{
    AppId, CallId, Choice, Command, Effect, FrameId, Input, Inspection, JournalLine, Millis,
    OpenedChat, SlotId, TaskId, Warning,
};
use crate::refusal::Refusal;
use crate::store::chat_saves;

pub struct Kernel {
    pub state: State,
    /// No app runs before the sandbox is known to work.
    pub isolated: bool,
    registry: Registry,
    guard: FreezeGuard,
    views: Views,
    wake_at: Option<Millis>,
}

impl Kernel {
    pub fn new(
        state: State,
        registry: Registry,
        suspected: Vec<String>,
        unguarded: Vec<String>,
    ) -> Self {
        Self {
            state,
            isolated: false,
            registry,
            guard: FreezeGuard::new(suspected, unguarded),
            views: Views::default(),
            wake_at: None,
        }
    }

    pub fn set_time(&mut self, now: Millis) {
        self.state.now = now;
        self.state.expire();
        self.wake_at.take_if(|at| *at <= now);
    }

    pub fn open_chat(&mut self, opened: OpenedChat) {
        self.close_chat();
        let parent = opened.branch_of.as_ref().and_then(chat_key);
        let (key, identity) = (chat_key(&opened.address), opened.integrity.clone());
        let state = &mut self.state;
        state.chats.open(opened, state.now, &mut state.effects);
        self.state.announce(Happening::ChatOpened);
        if let Some((from, to)) = parent.zip(key) {
            self.change_grants(|grants| grants.copy_rules(&from, &to, identity.as_deref()));
        }
    }

    pub fn close_chat(&mut self) {
        self.state.end_all();
        self.state.chats.close(self.state.now);
    }

    pub fn receive_call(
        &mut self,
        frame: FrameId,
        input: Input,
        call: CallId,
        request: &str,
        body_bytes: u64,
    ) {
        match notices::authenticate(&mut self.state, frame, input) {
            Some(app) => calls::receive(
                &mut self.state,
                &mut self.registry,
                Call {
                    id: call,
                    app,
                    body_bytes,
                },
                request,
            ),
            None => self.state.effects.push(Effect::Reject {
                call,
                name: Refusal::CLOSED.name().into(),
                message: Refusal::CLOSED.to_string(),
            }),
        }
    }

    /// A message may have been finished, and its apps' calls need wait no longer.
    pub fn receive_early_calls(&mut self) {
        calls::receive_early_calls(&mut self.state, &mut self.registry);
    }

    pub fn receive_notice(&mut self, frame: FrameId, input: Input, notice: &str) {
        if let Some(app) = notices::authenticate(&mut self.state, frame, input) {
            notices::receive(&mut self.state, app, notice);
        }
    }

    pub fn cancel(&mut self, call: CallId) {
        calls::cancel(&mut self.state, call);
    }

    pub fn lose_frame(&mut self, frame: FrameId, navigated: bool) {
        notices::lose_frame(&mut self.state, &mut self.guard, frame, navigated);
    }

    pub fn answer(&mut self, slot: SlotId, request: u32, choice: Choice) {
        if let Some(app) = self.state.party_in_slot(slot) {
            consent::answer(&mut self.state, &mut self.registry, app, request, choice);
        }
    }

    pub fn change_grants(&mut self, change: impl FnOnce(&mut Grants)) {
        let mut grants = self.state.grants.clone();
        change(&mut grants);
        consent::replace_grants(&mut self.state, &mut self.registry, grants);
    }

    pub fn command(&mut self, id: AppId, command: Command) {
        let state = &mut self.state;
        let Some(party) = state.party(id) else { return };
        match command {
            Command::RetryReply | Command::TogglePin => {}
            Command::Review => {
                if let Some(question) = state.grants.denied(party.subject()) {
                    state.ask_permissions(id, question, RequestKind::SecondThoughts);
                }
            }
            Command::Restart | Command::RestartUnguarded => {
                if let Some(app) = state.app_mut(id) {
                    app.reloads = 0;
                    let unguarded = command == Command::RestartUnguarded;
                    let record = self.guard.release(app.found.digest(), unguarded);
                    state.effects.extend(record);
                }
                let faults = CardFaults::find(state);
                let stopped = state.app(id).map(|it| faults.of(it)).unwrap_or_default();
                // They have one box, and so one button.
                for &other in stopped
                    .iter()
                    .filter(|it| **it != id && stopped.contains(&id))
                {
                    state.restart(other);
                }
                state.restart(id);
            }
        }
        state.announce(Happening::Command(id, command));
    }

    /// A press on a script's button counts as a click in it.
    pub fn press(&mut self, slot: SlotId, button: String) {
        let (now, state) = (self.state.now, &mut self.state);
        let Some(app) = state.app_in_slot(slot).and_then(|it| state.app_mut(it)) else {
            return;
        };
        let id = app.id;
        app.touched = Some(now);
        app.frame_mut()
            .into_iter()
            .for_each(|it| it.clicks.press(now));
        state.announce(Happening::Pressed(id, button));
    }

    pub fn report(&mut self, report: &Value) {
        let kind = report["kind"].as_str().unwrap_or_default();
        self.registry.each(&mut self.state, |it, cx| {
            if it.reports().contains(&kind) {
                it.report(report, cx);
            }
        });
    }

    pub fn finish(&mut self, task: TaskId, result: Result<Value, Text>) {
        let state = &mut self.state;
        if state.files.is_running(task) {
            return state.files.finish(task, result, state.now);
        }
        if chat_saves::is_running(state, task) {
            return chat_saves::finish(state, task, result);
        }
        let Some(open) = state.tasks.remove(&task) else {
            return;
        };
        let lines = self.finish_write(task, result.as_ref().err(), open.keep_on_failure);
        let finished = Finished {
            task,
            call: open.call,
            result,
            lines,
        };
        self.registry
            .one(open.capability, &mut self.state, |it, cx| {
                it.finished(finished, cx)
            });
    }

    /// If the task was a write to the journal, puts it into the chat or forgets it.
    fn finish_write(
        &mut self,
        task: TaskId,
        failure: Option<&Text>,
        keep_on_failure: bool,
    ) -> Vec<JournalLine> {
        let is_writing = |it: &(&mut Chat, bool)| it.0.store.is_writing(task);
        let Some((chat, is_open)) = self.state.chats.all().find(is_writing) else {
            return Vec::new();
        };
        if let Some(cause) = failure.cloned().map(Into::into) {
            self.state.effects.push(Effect::Warn {
                warning: Warning::JournalUnavailable { cause },
            });
            if !keep_on_failure {
                chat.store.abandon(task);
                chat.story.reload(&chat.store);
                return Vec::new();
            }
        }
        let left = (!is_open).then_some(chat.instance);
        let Some(written) = chat.store.finish(task, left) else {
            return Vec::new();
        };
        if is_open || chat.can_be_saved_closed() {
            self.state.effects.push(written.metadata);
        }
        if written.is_play {
            chat.saver.request(self.state.now);
        }
        if is_open { written.lines } else { Vec::new() }
    }

    /// What the capabilities hold for an app.
    pub fn inspect(&mut self, app: AppId) -> Inspection {
        let mut inspection = Inspection::default();
        self.registry.each(&mut self.state, |it, cx| {
            it.inspect(app, &mut inspection, cx)
        });
        inspection
    }

    /// Works out what follows from the facts. Returns whether the user's answers have changed.
    pub fn settle(&mut self) -> bool {
        let mut grants_changed = self.settle_capabilities();
        reviewing::advance(&mut self.state, &mut self.registry);
        launch::unmount_unwanted(&mut self.state);
        let mounts = (self.isolated)
            .then(|| launch::mount_next(&mut self.state, &mut self.registry, &self.guard));
        self.views.update(&mut self.state);
        // A frame has its place, and is on record, before it can freeze the page.
        self.state.effects.extend(self.guard.record(&self.state));
        self.state.effects.extend(mounts.unwrap_or_default());
        let apps_running = self.state.kept_running.clone();
        grants_changed |= self.settle_capabilities();
        let has_more_to_do =
            !self.state.changed.is_empty() || apps_running != self.state.kept_running;
        self.views.update(&mut self.state);

        let files = self.state.settle_files();
        let (save, now) = (chat_saves::settle(&mut self.state), self.state.now);
        let note = self
            .state
            .parties()
            .filter_map(|it| it.dialogue().note.as_ref()?.1)
            .min();
        let deadlines = [
            save,
            files,
            note,
            self.registry.deadline(),
            freeze_guard::deadline(&self.state),
            has_more_to_do.then_some(now),
        ];
        if let Some(at) = deadlines
            .into_iter()
            .flatten()
            .min()
            .filter(|it| Some(*it) != self.wake_at)
        {
            self.wake_at = Some(at);
            self.state.effects.push(Effect::WakeAt { at });
        }
        grants_changed
    }

    fn settle_capabilities(&mut self) -> bool {
        let mut grants_changed = false;
        loop {
            while let Some((task, cause)) = self.state.refused_tasks.pop_front() {
                self.finish(task, Err(cause));
            }
            while let Some(happening) = self.state.happenings.pop_front() {
                match happening {
                    Happening::GrantsChanged => grants_changed = true,
                    Happening::AppReset(app) if self.state.party(app).is_none() => {
                        self.views.forget(app)
                    }
                    _ => {}
                }
                self.registry
                    .each(&mut self.state, |it, cx| it.observe(&happening, cx));
            }
            self.registry.each(&mut self.state, |it, cx| it.settle(cx));
            if self.state.happenings.is_empty() && self.state.refused_tasks.is_empty() {
                return grants_changed;
            }
        }
    }
}
