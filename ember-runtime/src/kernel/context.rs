//! All that a capability can see and do.
//!
//! Whatever changes the host or the chat takes a [`Permit`], which only the policy makes.

use ember_broker::Rules;
use ember_format::Permission;
use ember_page::Outside;
use ember_policy::{Attempt, Grants, Need, Permit, Privilege, Requirement, Verdict, authorize};
use ember_text::{Text, text};
use serde::Serialize;

use super::app::{App, ConsentKind};
use super::block::FoundBlock;
use super::happening::Happening;
use super::state::{OpenTask, State};
use crate::chat::Chat;
use crate::chat::store::{StoreChange, UnsavedPatch};
use crate::protocol::{
    AppId, CallId, ConsentTopic, Effect, FrameId, GuestEvent, HostState, JournalLine, LogTopic,
    Millis, Note, Options, TaskId, Trouble, Warning,
};
use crate::refusal::Refusal;

/// Work for the extension that changes something for an app.
pub trait Act: Serialize {}

/// Work for the extension that is Ember's own: a look at the host, or tidying up.
pub trait Query: Serialize {}

/// Proof that an [`Act`] was authorized: just now, or when it went into the journal.
pub trait Warrant {}
impl Warrant for Permit {}
impl Warrant for UnsavedPatch {}

pub struct Context<'a> {
    state: &'a mut State,
    capability: usize,
}

impl<'a> Context<'a> {
    pub(super) fn new(state: &'a mut State, capability: usize) -> Self {
        Self { state, capability }
    }

    pub fn now(&self) -> Millis {
        self.state.now
    }

    pub fn host(&self) -> HostState {
        self.state.host
    }

    pub fn options(&self) -> &Options {
        &self.state.options
    }

    pub fn allows_external_media(&self) -> bool {
        self.state.external_media
    }

    pub fn grants(&self) -> &Grants {
        &self.state.grants
    }

    pub fn network_rules(&self) -> &Rules {
        &self.state.rules
    }

    pub fn apps(&self) -> impl DoubleEndedIterator<Item = &App> {
        self.state.apps()
    }

    pub fn app(&self, id: AppId) -> Result<&App, Refusal> {
        self.state.app(id).ok_or(Refusal::CLOSED)
    }

    pub fn open_chat(&self) -> Option<&Chat> {
        self.state.chats.open.as_ref()
    }

    /// The app with its chat, which may have just closed.
    pub fn app_in_chat(&self, id: AppId) -> Result<(&App, &Chat), Refusal> {
        let app = self.app(id)?;
        Ok((
            app,
            self.state
                .chats
                .get(&app.owner.chat)
                .ok_or(Refusal::CLOSED)?,
        ))
    }

    /// Whether the user has answered anything in the open chat. If not, no code need be read to
    /// find out what its apps may do.
    pub fn chat_has_answers(&self) -> bool {
        let Grants { decisions, rules } = self.grants();
        let keys = self.state.answer_keys();
        rules.iter().any(|it| keys.contains(&it.chat))
            || decisions.iter().any(|it| keys.contains(&it.chat))
    }

    /// The cards' reviews and scripts.
    pub fn card_apps(&self) -> impl Iterator<Item = &App> {
        self.state.card_apps()
    }

    /// The review of the card that the app is part of.
    pub fn review_of(&self, app: &App) -> Option<&App> {
        self.state.review_of(app)
    }

    pub fn is_asked_first(&self, review: &App) -> bool {
        self.state.is_asked_first(review)
    }

    /// The cards' scripts that run, or are about to.
    pub fn scripts(&self) -> impl Iterator<Item = &App> {
        self.card_apps()
            .filter(|it| it.is_script() && self.is_wanted(it) && !self.state.is_held_by_review(it))
    }

    /// Whether the app has a frame or is about to get one.
    pub fn is_wanted(&self, app: &App) -> bool {
        app.frame().is_some() || self.state.is_wanted(app) && !app.is_halted()
    }

    /// Whether the frame can still make calls.
    pub fn hears(&self, frame: FrameId) -> bool {
        self.state.app_with_frame(frame).is_some()
    }

    pub fn has_open_calls(&self, app: AppId) -> bool {
        self.state.open_calls.values().any(|it| *it == app)
    }

    /// A permit for something that the app has been allowed and need not call for, such as reading.
    pub fn permit(&self, app: &App, permission: Permission) -> Option<Permit> {
        self.permit_for(app, Need::Permission(permission))
    }

    /// A permit for moving the app's own data, which nobody is asked about.
    pub fn permit_for_upkeep(&self, app: &App) -> Option<Permit> {
        self.permit_for(app, Need::Nothing)
    }

    fn permit_for(&self, app: &App, need: Need) -> Option<Permit> {
        let requirement = Requirement {
            need,
            click: None,
            takes_turn: false,
            saves: false,
        };
        match authorize(
            self.grants(),
            self.state.caller(app),
            Attempt::new((), requirement),
        ) {
            Verdict::Allowed(authorized) => Some(authorized.open().0),
            _ => None,
        }
    }

    /// Has the extension do something. Its result comes to `finished`, with `call`.
    pub fn act(&mut self, _: &dyn Warrant, call: Option<CallId>, work: impl Act) -> TaskId {
        let task = self.open_task(call, false);
        self.state.effects.push(Effect::Act {
            task,
            work: serde_json::json!(work),
        });
        task
    }

    /// Like [`act`](Self::act), for work that no app is behind.
    pub fn query(&mut self, work: impl Query) -> TaskId {
        let task = self.open_task(None, false);
        self.state.effects.push(Effect::Query {
            task,
            work: serde_json::json!(work),
        });
        task
    }

    /// Changes the store of the app's chat. It comes to `finished` when the journal has the lines,
    /// and without a `call` it stays in the chat even if the journal fails.
    pub fn write(
        &mut self,
        permit: &Permit,
        call: Option<CallId>,
        changes: Vec<StoreChange>,
    ) -> Result<TaskId, Refusal> {
        let (app, chat) = self.app_in_chat(permit.app())?;
        if chat.store.is_unreadable() {
            return Err(Refusal::Unavailable(text!(
                "this chat's app data is from a newer Ember, or damaged, and is left untouched"
            )));
        }
        let key = app.owner.chat.clone();
        let task = self.open_task(call, call.is_none());
        let State {
            chats,
            page,
            now,
            effects,
            ..
        } = &mut *self.state;
        let chat = chats.get_mut(&key).ok_or(Refusal::CLOSED)?;
        let mut lines = chat.store.begin(task, changes, page, *now);
        if !chat.has_file {
            lines.clear();
        }
        effects.push(Effect::Journal {
            task,
            chat: key,
            lines,
        });
        Ok(task)
    }

    /// Has the chat saved soon, if a click in the app pays for that.
    pub fn save_after_click(&mut self, permit: &Permit) {
        let now = self.now();
        let frame = (self.state.app_mut(permit.app()))
            .filter(|it| !it.is_closing())
            .and_then(App::frame_mut);
        if frame.is_some_and(|it| it.clicks.spend(&[Privilege::SaveChat], now).is_ok())
            && let Some(chat) = self.state.chats.open.as_mut().filter(|it| it.has_file)
        {
            chat.saver.request(now);
        }
    }

    /// Lets the app's click count for this much longer, after slow work that the click has paid for.
    pub fn extend_click(&mut self, permit: &Permit, time: Millis) {
        let now = self.now();
        if let Some(frame) = self.state.app_mut(permit.app()).and_then(App::frame_mut) {
            frame.clicks.extend_to(now + time);
        }
    }

    /// Has the chat saved at once, after a change that took a click and that no journal holds.
    pub fn save_now(&mut self, _: &Permit) {
        if let Some(chat) = self.state.chats.open.as_mut().filter(|it| it.has_file) {
            chat.saver.request_now(self.state.now);
        }
    }

    /// Has the chat saved soon, after a change in its memory that no journal holds.
    #[allow(dead_code, reason = "the story is about to use it")]
    pub fn save_soon(&mut self) {
        if let Some(chat) = self.state.chats.open.as_mut().filter(|it| it.has_file) {
            chat.saver.request_unjournaled(self.state.now);
        }
    }

    /// Removes entries whose messages are gone.
    pub fn discard_entries(&mut self, matches: impl Fn(&str) -> bool) {
        let chat = self.state.chats.open.as_mut();
        self.state
            .effects
            .extend(chat.and_then(|it| it.store.discard(matches)));
    }

    /// The story's own lines that the file of the chat that has just opened lacks, in order.
    #[allow(dead_code, reason = "the story is about to use it")]
    pub fn take_story_patches(&mut self) -> Vec<UnsavedPatch> {
        let chat = self.state.chats.open.iter_mut();
        chat.flat_map(|it| it.unsaved_patches.extract_if(.., |it| it.is_for_story()))
            .collect()
    }

    /// All such lines that nobody has taken.
    pub fn take_unsaved_patches(&mut self) -> Vec<UnsavedPatch> {
        let chat = self.state.chats.open.as_mut();
        chat.map(|it| std::mem::take(&mut it.unsaved_patches))
            .unwrap_or_default()
    }

    /// Drops lines whose changes are known to have reached the server.
    pub fn trim_journal(&mut self, chat: String, lines: &[JournalLine]) {
        let lines = lines.iter().map(|it| (it.key.clone(), it.at)).collect();
        self.state.effects.push(Effect::TrimJournal { chat, lines });
    }

    pub fn resolve(&mut self, call: CallId, result: impl Serialize) {
        self.state
            .resolve(call, serde_json::to_string(&result).unwrap_or_default());
    }

    pub fn reject(&mut self, call: CallId, refusal: &Refusal) {
        self.state.reject(call, refusal);
    }

    pub fn tell(&mut self, frame: FrameId, event: GuestEvent) {
        self.state.effects.push(Effect::Tell { frame, event });
    }

    pub fn announce(&mut self, happening: Happening) {
        self.state.announce(happening);
    }

    pub fn record(&mut self, app: AppId, topic: LogTopic, text: Text) {
        self.state.record(app, topic, text);
    }

    pub fn note(&mut self, app: AppId, note: Option<Note>) {
        self.state.note(app, note);
    }

    pub fn warn(&mut self, warning: Warning) {
        self.state.effects.push(Effect::Warn { warning });
    }

    /// Replaces the apps that this capability needs to run, wherever the user has scrolled.
    pub fn keep_running(&mut self, apps: Vec<AppId>) {
        self.state.kept_running.insert(self.capability, apps);
    }

    pub fn restart(&mut self, app: AppId) {
        self.state.restart(app);
    }

    pub fn fail_for_library(&mut self, app: AppId, message: Text) {
        self.state.record(app, LogTopic::Error, message.clone());
        let message = message.into();
        self.state.halt(app, Trouble::LibraryMissing { message });
    }

    /// Counts the app as the sender of the next message.
    pub fn mark_last_sender(&mut self, permit: &Permit) {
        let length = self.open_chat().map(|it| it.timeline.length());
        if let Some(app) = self.state.app_mut(permit.app()) {
            app.spoke_at = length;
        }
    }

    /// While an app holds its message, a change to that does not end the app and is not drawn.
    pub fn hold_message(&mut self, permit: &Permit, holds: bool) {
        if let Some(app) = self.state.app_mut(permit.app()) {
            app.holds_message = holds;
        }
    }

    /// For an app that is about to start: whether the user has answered about this permission.
    /// If not, they are asked.
    pub fn ask_first(&mut self, app: AppId, permission: Permission) -> bool {
        self.state
            .ask_unless_answered(app, &Need::Permission(permission))
    }

    /// Asks about an open need that no call waits for, unless a request is on show.
    pub fn ask_for(&mut self, app: AppId, need: &Need) {
        self.state.ask_unless_answered(app, need);
    }

    /// Gives a block its outside files. The apps that it is part of may then need more.
    pub fn link_outside_code(&mut self, block: &FoundBlock, outside: Outside) {
        if block.link(outside) {
            for id in self.state.app_ids() {
                self.state.app_mut(id).map(App::forget_subject);
            }
        }
    }

    /// The answer comes as [`Happening::DownloadAnswered`].
    pub fn ask_for_download(&mut self, app: AppId, about: ConsentTopic) {
        self.state.ask(app, ConsentKind::Download, about);
    }

    pub fn withdraw_download_requests(&mut self) {
        for id in self.state.app_ids() {
            self.state
                .withdraw_request(id, |kind| matches!(kind, ConsentKind::Download));
        }
    }

    fn open_task(&mut self, call: Option<CallId>, keep_on_failure: bool) -> TaskId {
        let task = self.state.fresh_number();
        self.state.tasks.insert(
            task,
            OpenTask {
                capability: self.capability,
                call,
                keep_on_failure,
            },
        );
        task
    }
}
