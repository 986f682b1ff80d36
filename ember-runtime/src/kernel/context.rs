//! All that a capability can see and do.
//!
//! Whatever changes the host or the chat takes a [`Permit`], which only the policy makes, and
//! which is checked again each time that it is used. `work.rs` lists the exceptions.

use std::collections::BTreeSet;

use ember_broker::Rules;
use ember_format::Permission;
use ember_page::Outside;
use ember_policy::{Attempt, Grants, Need, Permit, Requirement, Verdict, authorize};
use ember_text::{Text, text};
use serde::Serialize;
use serde_json::Value;

use super::app::App;
use super::block::FoundBlock;
use super::happening::Happening;
use super::party::{Party, RequestKind};
use super::review::Review;
use super::senders;
use super::state::{OpenTask, State};
use crate::chat::Chat;
use crate::chat::store::{StoreChange, UnsavedPatch};
use crate::protocol::{
    AppId, CallId, CardData, ConsentTopic, Effect, FrameId, GuestEvent, Holder, HostState,
    JournalLine, LogTopic, Millis, Note, Options, SlotId, TaskId, Trouble, Warning,
};
use crate::refusal::Refusal;
use crate::store::chat_saves::is_play;
use crate::store::files::Files;
use crate::story::Story;
use crate::work::{Takes, takes};

/// Proof that a task was authorized.
pub trait Warrant {
    /// `None` for a change that was authorized when it went into the journal, and is owed.
    fn permit(&self) -> Option<&Permit> {
        None
    }
}

impl Warrant for Permit {
    fn permit(&self) -> Option<&Permit> {
        Some(self)
    }
}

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

    /// A card of the open chat.
    pub fn card(&self, avatar: &str) -> Option<&CardData> {
        self.state.cards.get(avatar)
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

    /// The reviews, and the apps that have not ended.
    pub fn parties(&self) -> impl Iterator<Item = &dyn Party> {
        self.state.parties()
    }

    /// The app or review with this id.
    pub fn party(&self, id: AppId) -> Result<&dyn Party, Refusal> {
        self.state.party(id).ok_or(Refusal::CLOSED)
    }

    pub fn open_chat(&self) -> Option<&Chat> {
        self.state.chats.open.as_ref()
    }

    /// The chat with this key, unless it has closed.
    pub fn chat_if_open(&self, key: &str) -> Result<&Chat, Refusal> {
        (self.open_chat().filter(|it| it.key == key)).ok_or(Refusal::CLOSED)
    }

    /// That of the open chat.
    pub fn story(&mut self) -> Option<&mut Story> {
        Some(&mut self.state.chats.open.as_mut()?.story)
    }

    /// That of a chat which may have just closed.
    pub fn story_of(&mut self, chat: &str) -> Option<&mut Story> {
        Some(&mut self.state.chats.get_mut(chat)?.story)
    }

    /// The app with its chat, which may have just closed.
    pub fn app_in_chat(&self, id: AppId) -> Result<(&App, &Chat), Refusal> {
        let app = self.app(id)?;
        Ok((
            app,
            self.state
                .chats
                .get(app.owner.chat())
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

    /// One for each card of the open chat, and for each lorebook or preset that needs one.
    pub fn reviews(&self) -> impl Iterator<Item = &Review> {
        self.state.reviews()
    }

    /// The review of the card that the app is part of.
    pub fn review_of(&self, party: &dyn Party) -> Option<&Review> {
        self.state.review_of(party)
    }

    pub fn review_for(&self, holder: &Holder) -> Option<&Review> {
        self.state.review_for(holder)
    }

    /// Has the holder's review ask about these too. Gives its slot if that has yet to be placed.
    pub fn widen_review(
        &mut self,
        holder: &Holder,
        needs: &BTreeSet<Permission>,
    ) -> Option<SlotId> {
        self.state.widen_review(holder, needs)
    }

    /// All the cards' scripts, also those that are halted or denied.
    pub fn card_scripts(&self) -> impl Iterator<Item = &App> {
        self.state.card_scripts()
    }

    /// The cards' scripts that run, or are about to.
    pub fn scripts(&self) -> impl Iterator<Item = &App> {
        self.card_scripts()
            .filter(|it| self.is_wanted(it) && !self.state.is_held_by_review(it))
    }

    /// Whether the app has a frame or is about to get one.
    pub fn is_wanted(&self, app: &App) -> bool {
        app.frame().is_some() || self.state.is_wanted(app) && !app.is_halted()
    }

    /// Whether the frame can still make calls.
    pub fn hears(&self, frame: FrameId) -> bool {
        self.state.app_with_frame(frame).is_some()
    }

    /// Whether the frame is in the page.
    pub fn is_running(&self, frame: FrameId) -> bool {
        self.apps().filter_map(App::frame).any(|it| it.id == frame)
    }

    pub(super) fn fresh_number(&mut self) -> u32 {
        self.state.fresh_number()
    }

    /// The app that has made a call which is still open.
    pub fn caller(&self, call: CallId) -> Option<&App> {
        self.state.app(*self.state.open_calls.get(&call)?)
    }

    pub fn has_open_calls(&self, app: AppId) -> bool {
        self.state.open_calls.values().any(|it| *it == app)
    }

    /// A permit for something that the app has been allowed and need not call for, such as reading.
    pub fn permit(&self, party: &dyn Party, permission: Permission) -> Option<Permit> {
        self.permit_for(party, Need::Permission(permission))
    }

    /// A permit for moving the app's own data, which nobody is asked about.
    pub fn permit_for_upkeep(&self, app: &App) -> Option<Permit> {
        self.permit_for(app, Need::Nothing)
    }

    fn permit_for(&self, party: &dyn Party, need: Need) -> Option<Permit> {
        let requirement = Requirement {
            need,
            click: None,
            takes_turn: false,
            saves: false,
        };
        match authorize(
            self.grants(),
            self.state.caller(party),
            Attempt::new((), requirement),
        ) {
            Verdict::Allowed(authorized) => Some(authorized.open().0),
            _ => None,
        }
    }

    /// Refuses once the user has taken the permission back, or has stopped all apps.
    pub fn check(&self, permit: &Permit) -> Result<(), Refusal> {
        if !permit.holds(self.grants()) {
            Err(Refusal::REVOKED)
        } else if !self.options().run_apps && !permit.only_saves() {
            Err(Refusal::STOPPED)
        } else {
            Ok(())
        }
    }

    /// Has the extension do something for an app. Its result comes to `finished`, with `call`.
    ///
    /// If the permit no longer holds, `call` is rejected at once and the task fails undone.
    pub fn act(
        &mut self,
        warrant: &dyn Warrant,
        call: Option<CallId>,
        work: impl Serialize,
    ) -> TaskId {
        let (task, work) = (self.open_task(call, false), serde_json::json!(work));
        let permission = warrant.permit().map(|it| it.need().permission());
        let allowed = listed(&work, |takes| match (takes, permission) {
            (Takes::Permit(_), None) | (Takes::NoPermission, Some(None)) => true,
            (Takes::Permit(any), Some(Some(permission))) => any.contains(&permission),
            _ => false,
        });
        match allowed.and_then(|()| warrant.permit().map_or(Ok(()), |it| self.check(it))) {
            Ok(()) => self.state.effects.push(Effect::Act { task, work }),
            Err(refusal) => {
                call.into_iter().for_each(|it| self.reject(it, &refusal));
                self.state.refused_tasks.push_back((task, refusal.text()));
            }
        }
        task
    }

    /// Like [`act`](Self::act), for the work that is listed as needing no permit.
    pub fn query(&mut self, work: impl Serialize) -> TaskId {
        let (task, work) = (self.open_task(None, false), serde_json::json!(work));
        match listed(&work, |takes| matches!(takes, Takes::NoPermit(_))) {
            Ok(()) => self.state.effects.push(Effect::Query { task, work }),
            Err(refusal) => self.state.refused_tasks.push_back((task, refusal.text())),
        }
        task
    }

    /// Changes the store of the app's chat. It comes to `finished` when the journal has the lines,
    /// and without a `call` it stays in the chat even if the journal fails. The chat is then saved
    /// soon, unless the write only comes of opening it or of scrolling.
    pub fn write(
        &mut self,
        permit: &Permit,
        call: Option<CallId>,
        changes: Vec<StoreChange>,
    ) -> Result<TaskId, Refusal> {
        self.check(permit)?;
        let key = self.party(permit.app())?.chat().to_owned();
        let chat = self.state.chats.get(&key).ok_or(Refusal::CLOSED)?;
        if chat.store.is_unreadable() {
            return Err(Refusal::Unavailable(text!(
                "this chat's app data is from a newer Ember, or damaged, and is left untouched"
            )));
        }
        let (app, now) = (self.state.app(permit.app()), self.now());
        let is_play = chat.has_file && app.is_some_and(|it| is_play(it, chat, &changes, now));
        let is_clicked = (app.and_then(App::frame)).is_some_and(|it| it.clicks.is_live(now));
        let task = self.open_task(call, call.is_none());
        let State {
            chats,
            page,
            now,
            effects,
            ..
        } = &mut *self.state;
        let chat = chats.get_mut(&key).ok_or(Refusal::CLOSED)?;
        if is_clicked {
            chat.saver.attend();
        }
        let mut lines = chat.store.begin(task, changes, is_play, page, *now);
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
            chat.saver.force(self.state.now);
            chat.saver.hurry();
        }
    }

    /// Has the chat saved soon, after a change in its memory that no journal holds, unless a save
    /// of the host's takes that along.
    pub fn save_soon(&mut self) {
        let state = &mut *self.state;
        if let Some(chat) = state.chats.open.as_mut().filter(|it| it.has_file) {
            (state.effects).extend(chat.store.tick(&state.page, state.now));
            chat.saver.request(state.now);
        }
    }

    /// Changes entries of the open chat at once, with no line in the journal. They ride on the next save.
    pub fn keep(&mut self, changes: Vec<StoreChange>) {
        let chat = self.state.chats.open.as_mut();
        (self.state.effects).extend(chat.and_then(|it| it.store.keep(changes)));
    }

    pub fn take_unsaved_patches(&mut self) -> Vec<UnsavedPatch> {
        let chat = self.state.chats.open.as_mut();
        chat.map(|it| std::mem::take(&mut it.unsaved_patches))
            .unwrap_or_default()
    }

    pub fn files(&self) -> &Files {
        &self.state.files
    }

    /// For opening one.
    pub fn files_mut(&mut self) -> &mut Files {
        &mut self.state.files
    }

    /// Changes one of Ember's own files by a patch. It comes to `finished` when the journal has that.
    pub fn change_file(&mut self, name: &str, patch: &serde_json::Value) -> TaskId {
        let task = self.open_task(None, true);
        let state = &mut *self.state;
        (state.effects).push(state.files.change(name, patch, task, state.now));
        task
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

    /// Resolves or rejects.
    pub fn end_call(&mut self, call: CallId, outcome: Result<Value, Refusal>) {
        match outcome {
            Ok(result) => self.resolve(call, result),
            Err(refusal) => self.reject(call, &refusal),
        }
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

    /// The app no longer keeps its frame for having been touched.
    pub fn forget_touch(&mut self, app: AppId) {
        if let Some(app) = self.state.app_mut(app) {
            app.touched = None;
        }
    }

    /// Stops the app until the user starts it again.
    pub fn halt(&mut self, app: AppId, trouble: Trouble) {
        self.state.halt(app, trouble);
    }

    /// Counts the app as the sender of the next message.
    pub fn mark_last_sender(&mut self, permit: &Permit) {
        if let Ok((app, chat)) = self.app_in_chat(permit.app()) {
            self.keep(senders::with_sender(&app.owner, chat));
        }
    }

    /// While an app holds its message, a change to that does not end the app and is not drawn.
    pub fn hold_message(&mut self, permit: &Permit, holds: bool) {
        if let Some(app) = self.state.app_mut(permit.app()) {
            app.holds_message = holds;
        }
    }

    /// No app's reply is asked for while a message awaits its deletion.
    pub fn await_deletion(&mut self, permit: &Permit, awaits: bool) {
        if let Some(app) = self.state.app_mut(permit.app()) {
            app.awaits_deletion = awaits;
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
            self.state.forget_subjects();
        }
    }

    /// Puts a request of the capability's own to the user, unless the party has one on show. The
    /// answer comes to `answered`.
    pub fn request(&mut self, party: AppId, about: ConsentTopic) {
        (self.state).ask(party, RequestKind::Own(self.capability), about);
    }

    /// Takes back all the capability's own requests.
    pub fn withdraw_requests(&mut self) {
        let is_own =
            |kind: &RequestKind| matches!(kind, RequestKind::Own(it) if *it == self.capability);
        for id in Vec::from_iter(self.state.parties().map(Party::id)) {
            self.state.withdraw_request(id, is_own);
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

/// A task that `work.rs` does not list in this way is a fault of Ember's, and is not done.
fn listed(work: &Value, fits: impl FnOnce(Takes) -> bool) -> Result<(), Refusal> {
    let kind = work["kind"].as_str().unwrap_or_default();
    if takes(kind).is_some_and(fits) {
        return Ok(());
    }
    let fault = format!("work.rs does not list the task {kind:?} for this permit, or for none");
    debug_assert!(false, "{fault}");
    Err(Refusal::Failed(Text::verbatim(fault)))
}
