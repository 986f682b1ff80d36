//! The state machine's one entry, and the state that its parts share.
//!
//! An event only changes facts. What follows from the facts (frames, prompt text, cards, the
//! timer) is worked out afterwards in [`Engine::settle`], in one place, so no order of events
//! can leave a frame or a piece of prompt behind.

use std::collections::HashMap;
use std::rc::Rc;

use ember_broker::Rules;
use indexmap::IndexMap;

use crate::blocks::Blocks;
use crate::chat::Chat;
use crate::files::Files;
use crate::helper::Helper;
use crate::log::Log;
use crate::prompts::Prompts;
use crate::protocol::{CallId, Effect, Event, FrameId, Millis, Setup, SlotId};
use crate::reconcile::Slot;
use crate::session::{Session, SessionId};
use crate::settings::Settings;
use crate::turns::Turn;
use crate::watch::Watch;

pub struct Engine {
    pub(crate) now: Millis,
    pub(crate) effects: Vec<Effect>,
    pub(crate) settings: Settings,
    pub(crate) rules: Rc<Rules>,
    pub(crate) own_host: String,
    pub(crate) blocks: Blocks,
    pub(crate) chat: Option<Chat>,
    pub(crate) slots: HashMap<SlotId, Slot>,
    pub(crate) sessions: IndexMap<SessionId, Session>,
    /// The calls that end when the extension reports `Done`, and whose they are.
    pub(crate) running: IndexMap<CallId, Running>,
    pub(crate) turn: Option<Turn>,
    pub(crate) prompts: Prompts,
    pub(crate) files: Files,
    pub(crate) helper: Helper,
    pub(crate) watch: Watch,
    /// What all apps did, but for their console output.
    pub(crate) log: Log,
    pub(crate) isolated: bool,
    last_number: u32,
    wake_at: Option<Millis>,
}

pub(crate) struct Running {
    pub session: SessionId,
    pub job: Job,
}

pub(crate) enum Job {
    Fetch {
        url: String,
        font: bool,
    },
    /// Resolves to this JSON if all goes well.
    Plain {
        result: &'static str,
    },
}

impl Engine {
    pub fn new(setup: Setup) -> Self {
        let mut effects = Vec::new();
        let settings = Settings::load(&setup.settings, &setup.earlier_settings, &mut effects);
        Self {
            now: 0,
            effects,
            settings,
            rules: Rc::new(Rules::new(&setup.own_host)),
            own_host: setup.own_host,
            blocks: Blocks::new(setup.secret, setup.crashed_on),
            chat: None,
            slots: HashMap::new(),
            sessions: IndexMap::new(),
            running: IndexMap::new(),
            turn: None,
            prompts: Prompts::default(),
            files: Files::default(),
            helper: Helper::default(),
            watch: Watch::new(setup.suspects),
            log: Log::default(),
            isolated: false,
            last_number: 0,
            wake_at: None,
        }
    }

    pub fn step(&mut self, event: Event, now: Millis) -> Vec<Effect> {
        self.now = now;
        match event {
            Event::ChatOpened { chat } => self.open_chat(chat),
            Event::ChatClosed => self.close_chat(),
            Event::Page { page } => self.reconcile(page),
            Event::Viewport { near, far } => self.flag_slots(&near, &far, |slot| &mut slot.near),
            Event::InView { entered, left } => {
                self.flag_slots(&entered, &left, |slot| &mut slot.in_view);
            }
            Event::Call {
                frame,
                call,
                request,
                body_bytes,
                input,
                host,
            } => {
                self.receive_call(frame, call, &request, body_bytes, input, host);
            }
            Event::Notice {
                frame,
                notice,
                input,
            } => self.receive_notice(frame, &notice, input),
            Event::Cancel { call } => self.cancel(call),
            Event::Received { call, bytes } => self.count_bytes(call, bytes),
            Event::Done {
                call,
                outcome,
                host,
            } => self.finish(call, outcome, host),
            Event::FrameLost { frame, navigated } => self.lose_frame(frame, navigated),
            Event::Answer {
                slot,
                ask,
                choice,
                host,
            } => self.answer(slot, ask, choice, host),
            Event::Command { slot, command } => self.command(slot, command),
            Event::FileLoaded { file, outcome } => self.files.loaded(file, outcome),
            Event::GenerationStarted {
                generation,
                dry_run,
                character,
            } => {
                self.prompts
                    .start_generation(&generation, dry_run, character);
            }
            Event::PromptBuilt => self.use_ephemerals(),
            Event::GenerationEnded => self.drop_ephemerals(),
            Event::Errand { errand } => self.run_errand(errand),
            Event::IsolationConfirmed => self.isolated = true,
            Event::Helper { event } => self.hear_helper(event),
            Event::Timer => {
                self.wake_at = None;
                self.expire_requests();
            }
        }
        self.settle();
        std::mem::take(&mut self.effects)
    }

    /// A number that no session, frame or request has had.
    pub(crate) fn fresh_number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    pub(crate) fn session_of_frame(&self, frame: FrameId) -> Option<SessionId> {
        let mut sessions = self.sessions.iter();
        let owner = sessions.find(|(_, it)| it.frame.as_ref().is_some_and(|it| it.id == frame));
        owner.map(|(&id, _)| id)
    }

    fn settle(&mut self) {
        self.tell_viewers();
        let mounts = self.settle_frames();
        self.follow_story();
        self.settle_storage(false);
        self.settle_prompts();
        self.settle_cards();
        // Last, so that a frame has its card, and is on record before it can freeze the page.
        self.settle_watch();
        self.effects.extend(mounts);

        let frames = self
            .sessions
            .values()
            .filter_map(|session| session.frame.as_ref());
        let due = frames
            .flat_map(|frame| [frame.queue.deadline(), frame.start_deadline(self.now)])
            .chain([self.chat.as_ref().and_then(|chat| chat.storage.deadline())])
            .flatten()
            .min();
        if let Some(at) = due.filter(|_| due != self.wake_at) {
            self.wake_at = due;
            self.effects.push(Effect::WakeAt { at });
        }
    }
}
