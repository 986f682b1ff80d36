//! The table of apps with all that they share, and the steps of an app's life.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use ember_broker::Rules;
use ember_policy::{Caller, Freshness, Grants};
use ember_text::{Text, text};
use indexmap::{IndexMap, IndexSet};

use super::app::{App, LastRun, Life, Placement};
use super::block::FoundBlock;
use super::happening::Happening;
use super::log::Log;
use super::owner::{InMessage, Owner};
use super::party::{Dialogue, OpenRequest, Party, RequestKind};
use super::player::Player;
use super::review::Review;
use super::senders::is_last_sender;
use crate::chat::Chats;
use crate::limits;
use crate::protocol::{
    AppId, CallId, CardData, ConsentRequest, ConsentTopic, Effect, FrameId, HostState, LogEntry,
    LogTopic, Millis, Note, Options, SlotId, TaskId, Trouble,
};
use crate::refusal::Refusal;
use crate::store::files::Files;

const NOTE_MS: Millis = 6_000;

pub struct State {
    pub now: Millis,
    pub host: HostState,
    pub options: Options,
    /// SillyTavern's own setting, for the open chat.
    pub external_media: bool,
    /// Those of the open chat, by avatar.
    pub cards: HashMap<String, CardData>,
    pub grants: Grants,
    pub rules: Rc<Rules>,
    /// Names this page load in the journal.
    pub page: String,
    pub chats: Chats,
    pub files: Files,
    pub effects: Vec<Effect>,
    /// What all apps did, but for their console output.
    pub log: Log,
    /// The slots that are near the viewport, and in it.
    pub near: HashSet<SlotId>,
    pub in_view: HashSet<SlotId>,
    apps: IndexMap<AppId, App>,
    closing: IndexMap<AppId, App>,
    pub(super) reviews: Vec<Review>,
    /// The apps and reviews whose view may have changed.
    pub(super) changed: IndexSet<AppId>,
    /// The apps that each capability needs to run, wherever the user has scrolled.
    pub(super) kept_running: HashMap<usize, Vec<AppId>>,
    pub(super) happenings: VecDeque<Happening>,
    pub(super) open_calls: HashMap<CallId, AppId>,
    pub(super) tasks: HashMap<TaskId, OpenTask>,
    /// Tasks that the extension was not given, and why.
    pub(super) refused_tasks: VecDeque<(TaskId, Text)>,
    last_number: u32,
}

/// Work that the extension is doing for a capability.
pub(super) struct OpenTask {
    pub capability: usize,
    pub call: Option<CallId>,
    /// For a write to the journal: nobody is told if it fails, so it stays in the chat anyway.
    pub keep_on_failure: bool,
}

impl State {
    pub fn new(own_host: &str, page: String, options: Options) -> Self {
        Self {
            now: 0,
            host: HostState::default(),
            options,
            external_media: false,
            cards: HashMap::new(),
            grants: Grants::default(),
            rules: Rc::new(Rules::new(own_host)),
            page,
            chats: Chats::default(),
            files: Files::default(),
            effects: Vec::new(),
            log: Log::default(),
            near: HashSet::new(),
            in_view: HashSet::new(),
            apps: IndexMap::new(),
            closing: IndexMap::new(),
            reviews: Vec::new(),
            refused_tasks: VecDeque::new(),
            changed: IndexSet::new(),
            kept_running: HashMap::new(),
            happenings: VecDeque::new(),
            open_calls: HashMap::new(),
            tasks: HashMap::new(),
            last_number: 0,
        }
    }

    /// A number that no app, frame, request or task has had.
    pub fn fresh_number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    /// Changes one of Ember's own files.
    pub fn change_file(&mut self, name: &str, change: &serde_json::Value) {
        let task = self.fresh_number();
        (self.effects).push(self.files.change(name, change, task, self.now));
    }

    /// Starts the reads and writes of Ember's own files that are due, and gives the time of the next.
    pub fn settle_files(&mut self) -> Option<Millis> {
        let effects = self.files.settle(self.now, || {
            self.last_number += 1;
            self.last_number
        });
        self.effects.extend(effects);
        self.files.deadline()
    }

    pub fn announce(&mut self, happening: Happening) {
        self.happenings.push_back(happening);
    }

    /// The apps that have not ended, oldest first.
    pub fn apps(&self) -> impl DoubleEndedIterator<Item = &App> {
        self.apps.values()
    }

    pub fn app_ids(&self) -> Vec<AppId> {
        self.apps.keys().copied().collect()
    }

    pub fn app(&self, id: AppId) -> Option<&App> {
        self.apps.get(&id).or_else(|| self.closing.get(&id))
    }

    pub fn app_mut(&mut self, id: AppId) -> Option<&mut App> {
        self.changed.insert(id);
        self.apps.get_mut(&id).or_else(|| self.closing.get_mut(&id))
    }

    /// The reviews, and the apps that have not ended.
    pub fn parties(&self) -> impl Iterator<Item = &dyn Party> {
        let reviews = self.reviews().map(|it| it as &dyn Party);
        reviews.chain(self.apps().map(|it| it as &dyn Party))
    }

    pub fn party(&self, id: AppId) -> Option<&dyn Party> {
        match self.app(id) {
            Some(app) => Some(app),
            None if id == Player::ID => Some(&self.chats.open.as_ref()?.player),
            None => self.review(id).map(|it| it as &dyn Party),
        }
    }

    pub fn party_in_slot(&self, slot: SlotId) -> Option<AppId> {
        let review = self.reviews().find(|it| it.slot == slot);
        review.map(|it| it.id).or_else(|| self.app_in_slot(slot))
    }

    /// An app that has ended has nothing more to say.
    pub(super) fn dialogue_mut(&mut self, id: AppId) -> Option<&mut Dialogue> {
        let review = self.reviews.iter_mut().find(|it| it.id == id);
        (review.map(|it| &mut it.dialogue)).or(self.apps.get_mut(&id).map(|it| &mut it.dialogue))
    }

    fn dialogues_mut(&mut self) -> impl Iterator<Item = (AppId, &mut Dialogue)> {
        let reviews = self.reviews.iter_mut().map(|it| (it.id, &mut it.dialogue));
        reviews.chain(self.apps.values_mut().map(|it| (it.id, &mut it.dialogue)))
    }

    /// Code has been given outside files, and may need more.
    pub(super) fn forget_subjects(&mut self) {
        let reviews = self.reviews.iter_mut().map(|it| (it.id, &mut it.subject));
        for (id, subject) in
            reviews.chain(self.apps.values_mut().map(|it| (it.id, &mut it.subject)))
        {
            subject.take();
            self.changed.insert(id);
        }
    }

    pub fn app_in_slot(&self, slot: SlotId) -> Option<AppId> {
        self.apps().find(|app| app.slot() == slot).map(|app| app.id)
    }

    pub fn app_with_frame(&self, frame: FrameId) -> Option<AppId> {
        let mut all = self.apps().chain(self.closing.values());
        all.find(|app| app.frame().is_some_and(|it| it.id == frame))
            .map(|app| app.id)
    }

    /// The party as the policy sees it at this moment.
    pub(super) fn caller<'a>(&self, party: &'a dyn Party) -> Caller<'a> {
        // An app that sent the user's last message is still part of the conversation.
        let is_old = |app: &App| {
            self.chats.open.as_ref().is_some_and(|chat| {
                chat.story.mirror.has_moved_on_from(app.owner.index())
                    && !is_last_sender(&app.owner, chat)
            })
        };
        let freshness = match self.app(party.id()) {
            Some(app) if app.is_closing() => Freshness::Closing,
            Some(app) if is_old(app) => Freshness::Old,
            _ => Freshness::Current,
        };
        Caller {
            app: party.id(),
            subject: party.subject(),
            freshness,
        }
    }

    /// Whether the app should have a frame for any reason but the user's having touched it.
    pub fn is_wanted(&self, app: &App) -> bool {
        // The updater stands in for MVU, and nearly every card has a script that only imports it.
        self.options.run_apps
            && !(app.is_script() && app.found.shows(|it| it.only_mvu))
            && (!app.is_in_message()
                || app.is_pinned
                || self.near.contains(&app.slot())
                || self.is_kept_running(app.id))
    }

    pub(super) fn is_kept_running(&self, id: AppId) -> bool {
        self.kept_running.values().any(|it| it.contains(&id))
    }

    pub fn begin(&mut self, owner: Owner, placement: Placement, found: Rc<FoundBlock>) -> AppId {
        let id = self.fresh_number();
        let mut app = App::new(id, owner, placement, found, self.rules.clone());
        app.card_parts = self
            .review_of(&app)
            .or_else(|| self.review_of_origin(&app))
            .map(|it| it.parts.clone())
            .unwrap_or_default();
        self.apps.insert(id, app);
        self.changed.insert(id);
        id
    }

    /// Brings the app's position up to date. That alone changes nothing that the reader sees.
    pub fn place(&mut self, id: AppId, slot: SlotId, update: impl FnOnce(&mut InMessage)) {
        let Some(app) = self.apps.get_mut(&id) else {
            return;
        };
        if let Some(message) = app.owner.message_mut() {
            update(message);
        }
        // The message was drawn again, and the frame went with the old element.
        if std::mem::replace(&mut app.placement, Placement::Inline(slot)) != Placement::Inline(slot)
        {
            self.changed.insert(id);
            self.unmount(id);
        }
    }

    /// A frame cannot be moved, so the app gets a new one.
    pub fn set_pinned(&mut self, id: AppId, is_pinned: bool) {
        self.unmount(id);
        if let Some(app) = self.app_mut(id) {
            app.is_pinned = is_pinned;
        }
    }

    /// Puts the cards' apps at the chat's last message.
    pub fn place_cards(&mut self, last: usize) {
        for id in self.reviews.iter().flat_map(|it| &it.scripts) {
            if let Some(Owner::Script(script)) = self.apps.get_mut(id).map(|it| &mut it.owner) {
                script.last_message = last;
            }
        }
    }

    /// Ends every app and review.
    pub fn end_all(&mut self) {
        self.end(self.app_ids());
        for review in std::mem::take(&mut self.reviews) {
            self.announce(Happening::AppReset(review.id));
        }
    }

    pub fn end(&mut self, mut ids: Vec<AppId>) {
        ids.sort_unstable();
        for &id in &ids {
            self.unmount(id);
            self.announce(Happening::AppReset(id));
        }
        self.apps.retain(|id, _| ids.binary_search(id).is_err());
    }

    /// Takes the app's frame away, if it has one.
    pub(super) fn unmount(&mut self, id: AppId) {
        if self.apps.get(&id).and_then(App::frame).is_none() {
            return;
        }
        self.record(id, LogTopic::Frame, text!("stopped"));
        let (closing, until) = (self.fresh_number(), self.now + limits::CLOSING_MS);
        let Some(app) = self.apps.get_mut(&id) else {
            return;
        };
        let Life::Running(mut frame) = std::mem::replace(&mut app.life, Life::Waiting(None)) else {
            return;
        };
        app.dialogue.request = None;
        frame.waiting.clear();
        frame.early_calls.clear();
        self.effects.push(Effect::Unmount { frame: frame.id });
        self.happenings.push_back(Happening::FrameClosed(frame.id));
        self.closing
            .insert(closing, app.closing(closing, frame, until));
        self.open_calls.retain(|_, app| *app != id);
        self.changed.insert(id);
    }

    /// Stops the app until the user starts it again.
    pub(super) fn halt(&mut self, id: AppId, trouble: Trouble) {
        self.reset(id, Life::Halted(trouble));
    }

    pub fn fail(&mut self, id: AppId, message: Text, line: Option<usize>) {
        self.record(id, LogTopic::Error, message.clone());
        let message = message.into();
        self.halt(id, Trouble::Error { message, line });
    }

    /// Starts the app from nothing, as after a reload of the page. A cut-off block stays down.
    /// A review looks again at what it has to ask.
    pub fn restart(&mut self, id: AppId) {
        if let Some(review) = self.review_mut(id) {
            (review.is_answered, review.dialogue.request) = (false, None);
            self.announce(Happening::AppReset(id));
        } else if self.apps.get(&id).is_some_and(|app| app.found.block.closed) {
            self.reset(id, Life::Waiting(None));
        }
    }

    fn reset(&mut self, id: AppId, life: Life) {
        self.unmount(id);
        if self.closing.shift_remove(&id).is_some() {
            return;
        }
        let Some(app) = self.app_mut(id) else { return };
        (app.life, app.last_run, app.dialogue.request) = (life, LastRun::default(), None);
        self.announce(Happening::AppReset(id));
    }

    /// Puts a request under the app, unless one is there already. A request never changes, so an
    /// app cannot slip something into it just before the user's finger lands.
    pub(super) fn ask(&mut self, id: AppId, kind: RequestKind, about: ConsentTopic) {
        let (number, now) = (self.fresh_number(), self.now);
        let after_click =
            (self.app(id).and_then(App::frame)).is_some_and(|it| it.clicks.is_live(now));
        self.changed.insert(id);
        let Some(dialogue) = self.dialogue_mut(id) else {
            return;
        };
        dialogue.request.get_or_insert(OpenRequest {
            shown: ConsentRequest {
                number,
                after_click,
                about,
            },
            kind,
        });
    }

    pub(super) fn withdraw_request(&mut self, id: AppId, matches: impl Fn(&RequestKind) -> bool) {
        if self
            .dialogue_mut(id)
            .and_then(|it| it.request.take_if(|it| matches(&it.kind)))
            .is_some()
        {
            self.changed.insert(id);
        }
    }

    /// A note that offers something stays until it is taken away.
    pub(super) fn note(&mut self, id: AppId, note: Option<Note>) {
        let until = match note {
            Some(Note::ReplyFailed { .. }) => None,
            Some(Note::Refused { .. }) => Some(self.now + 2 * NOTE_MS),
            _ => Some(self.now + NOTE_MS),
        };
        self.changed.insert(id);
        if let Some(dialogue) = self.dialogue_mut(id) {
            dialogue.note = note.map(|note| (note, until));
        }
    }

    pub(super) fn resolve(&mut self, call: CallId, json: String) {
        if self.open_calls.remove(&call).is_some() {
            self.effects.push(Effect::Resolve { call, json });
        }
    }

    pub(super) fn reject(&mut self, call: CallId, refusal: &Refusal) {
        let Some(id) = self.open_calls.remove(&call) else {
            return;
        };
        let (text, now) = (refusal.text().clipped(limits::LOG_TEXT), self.now);
        let message = text.to_string();
        self.record(id, LogTopic::Refusal, text.clone());
        self.tell_refusal(id, call, refusal, text);
        if let Some(frame) = self
            .app_mut(id)
            .and_then(App::frame_mut)
            .filter(|_| refusal.is_normal_play())
        {
            frame.missed_a_call |= refusal.is_denial() && !frame.clicks.is_live(now);
            frame.excused.insert(message.clone());
        }
        self.effects.push(Effect::Reject {
            call,
            name: refusal.name().into(),
            message,
        });
    }

    fn tell_refusal(&mut self, id: AppId, call: CallId, refusal: &Refusal, reason: Text) {
        let Some(app) = self.app_mut(id) else { return };
        if let Refusal::Policy(denial) = refusal
            && refusal.is_denial()
            && !app.last_run.denials.contains(denial)
        {
            app.last_run.denials.push(denial.clone());
        }
        let is_pressed = app
            .frame()
            .is_some_and(|it| it.pressed_calls.contains(&call));
        // A script has no place of its own that says what was denied.
        let needs_telling = refusal.needs_telling() || refusal.is_denial() && app.is_script();
        if let Refusal::Noted(note) = refusal {
            self.note(id, Some(note.clone()));
        } else if is_pressed && needs_telling {
            let reason = reason.into();
            self.note(id, Some(Note::Refused { reason }));
        }
    }

    pub fn record(&mut self, id: AppId, topic: LogTopic, text: Text) {
        let name = match (self.apps.get(&id), self.review(id)) {
            (Some(app), _) => (app.owner.script()).map_or(&app.subject().title, |it| &it.name),
            (None, Some(review)) => &review.card.name,
            (None, None) => return,
        };
        let entry = LogEntry {
            at: self.now,
            app: name.clone(),
            topic,
            text: text.clipped(limits::LOG_TEXT).into(),
        };
        if !matches!(topic, LogTopic::Console { .. }) {
            self.log.push(entry.clone());
        }
        if let Some(dialogue) = self.dialogue_mut(id) {
            dialogue.log.push(entry);
        }
    }

    pub fn clear_logs(&mut self) {
        self.log = Log::default();
        self.dialogues_mut()
            .for_each(|it| it.1.log = Log::default());
    }

    /// Drops the notes and the closing frames whose time is up.
    pub(super) fn expire(&mut self) {
        let now = self.now;
        self.closing
            .retain(|_, app| matches!(app.life, Life::Closing(_, until) if now < until));
        let is_over = |note: &mut (Note, Option<Millis>)| note.1.is_some_and(|it| it <= now);
        let expired =
            (self.dialogues_mut()).filter_map(|(id, it)| it.note.take_if(is_over).map(|_| id));
        let expired = Vec::from_iter(expired);
        self.changed.extend(expired);
    }
}
