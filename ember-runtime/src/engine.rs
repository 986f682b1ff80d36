//! The runtime's one entry. It hands each event to the part whose job that is.

use crate::chat::identity;
use crate::kernel::{Descriptor, Kernel, Registry, State};
use crate::manage::card_answers;
use crate::manage::{
    ANSWERS_FILE, AnswersFile, Decisions, Inspector, OPTIONS_FILE, Repair, SavedApps, Settings,
    Undo,
};
use crate::protocol::{
    AppId, ChatAddress, ChatFileChange, Command, Effect, Event, Formatted, Formatting, Millis,
    Options, Outcome, SettingsView, Setup, SlotId,
};
use crate::sources::{self, Cards, Messages, Tokens, pins};
use crate::store::files::Files;
use crate::store::{card_values, chat_saves};
use crate::text::short_hash;
use crate::{capabilities, services};

/// All of Ember's decisions for one page.
///
/// Methods other than [`handle`](Self::handle) may leave effects, which its next call gives.
pub struct Engine {
    kernel: Kernel,
    tokens: Tokens,
    messages: Messages,
    cards: Cards,
    settings: Settings,
    answers: AnswersFile,
    undo: Undo,
    saved_apps: SavedApps,
}

impl Engine {
    /// No app runs until [`Event::IsolationConfirmed`].
    pub fn new(setup: Setup) -> Self {
        let mut effects = Vec::new();
        let (mut settings, loaded) =
            Settings::load(&setup.settings, &setup.earlier_settings, &mut effects);
        let page = short_hash(&["page", &setup.secret])[..10].into();
        let mut state = State::new(&setup.own_host, page, loaded.options);
        state.effects = effects;
        state.files = Files::new(state.page.clone(), setup.files, setup.file_journal);
        settings.open(&mut state.files, &state.options);
        let answers = AnswersFile::open(&mut state.files, loaded.grants);
        let mut engine = Self {
            kernel: Kernel::new(
                state,
                registry(),
                setup.suspected_apps,
                setup.unguarded_apps,
            ),
            tokens: Tokens::new(setup.secret, setup.crashed_on),
            messages: Messages::new(setup.own_host),
            cards: Cards::default(),
            settings,
            answers,
            undo: None,
            saved_apps: SavedApps::new(loaded.library),
        };
        engine.follow_files();
        engine.refile_journal(setup.journal_chats, |key| Some(identity::current_key(key)));
        engine
    }

    /// Takes what has happened, and gives what is to be done.
    pub fn handle(&mut self, event: Event, now: Millis) -> Vec<Effect> {
        let kernel = &mut self.kernel;
        kernel.set_time(now);
        if let Event::Call { host, .. }
        | Event::Done { host, .. }
        | Event::Press { host, .. }
        | Event::Answer { host, .. }
        | Event::Command { host, .. } = event
        {
            kernel.state.host = host;
        }
        match event {
            Event::ChatOpened { chat } => {
                self.messages.forget_chat();
                self.cards = Cards::default();
                kernel.open_chat(chat);
            }
            Event::ChatClosed => kernel.close_chat(),
            Event::ChatFile { event } => chat_saves::receive(&mut kernel.state, event),
            Event::FilesChanged { name } => kernel.state.files.read_again(name.as_deref()),
            Event::ChatFilesChanged {
                change,
                journal_chats,
            } => self.follow_chat_files(&change, journal_chats),
            Event::Page { page } => {
                self.messages
                    .reconcile(page, kernel, &mut self.tokens, &self.cards);
                pins::arrange(&mut kernel.state);
                kernel.receive_early_calls();
            }
            Event::Cards { cards, user } => {
                card_answers::follow_open_cards(kernel, &self.settings, &cards);
                (self.cards).update(cards, user, &mut kernel.state, &mut self.tokens);
                card_answers::note_cards_without_story(kernel);
            }
            Event::Characters { characters } => {
                card_answers::follow_characters(kernel, &self.settings, characters)
            }
            Event::Press { slot, button, .. } => kernel.press(slot, button),
            Event::Viewport { near, far } => {
                kernel.state.near.retain(|it| !far.contains(it));
                kernel.state.near.extend(near);
            }
            Event::InView { entered, left } => {
                kernel.state.in_view.retain(|it| !left.contains(it));
                kernel.state.in_view.extend(entered);
            }
            Event::Call {
                frame,
                call,
                request,
                body_bytes,
                input,
                ..
            } => kernel.receive_call(frame, input, call, &request, body_bytes),
            Event::Notice {
                frame,
                notice,
                input,
            } => kernel.receive_notice(frame, input, &notice),
            Event::Cancel { call } => kernel.cancel(call),
            Event::Done {
                task,
                outcome: Outcome::Ok { value },
                ..
            } => kernel.finish(task, Ok(value)),
            Event::Done {
                task,
                outcome: Outcome::Failed { message },
                ..
            } => kernel.finish(task, Err(message.0)),
            Event::Report { report } => kernel.report(&report),
            Event::FrameLost { frame, navigated } => kernel.lose_frame(frame, navigated),
            Event::Answer {
                slot,
                request,
                choice,
                ..
            } => kernel.answer(slot, request, choice),
            Event::Command {
                slot,
                command: Command::TogglePin,
                ..
            } => self.toggle_pin(slot),
            Event::Command { slot, command, .. } => kernel
                .state
                .party_in_slot(slot)
                .into_iter()
                .for_each(|app| kernel.command(app, command)),
            Event::IsolationConfirmed => kernel.isolated = true,
            Event::Timer => {}
        }
        self.store_options();
        if self.follow_files() {
            self.kernel.state.effects.push(Effect::StartOver);
        }
        if self.kernel.settle()
            && let Some(change) = self.answers.change_for(&self.kernel.state.grants)
        {
            self.kernel.state.change_file(ANSWERS_FILE, &change);
            self.kernel.settle();
        }
        let State { chats, effects, .. } = &mut self.kernel.state;
        chats
            .open
            .iter_mut()
            .for_each(|it| it.hand_over_story(effects));
        std::mem::take(effects)
    }

    /// The text with its blocks swapped for tokens, or `None` when there is nothing to swap.
    pub fn format(&mut self, text: &str, message: &Formatting, now: Millis) -> Option<Formatted> {
        sources::format(
            text,
            message,
            &self.kernel.state.options,
            &mut self.tokens,
            now,
        )
    }

    /// Inert markup for one of a streaming message's stills, if it has anything to show.
    pub fn still_picture(&self, token: &str, external_media: bool) -> Option<String> {
        let options = self.messages.sanitizer_options(external_media);
        sources::still_picture(self.tokens.get(token)?, &options)
    }

    /// The chats of this name that Ember holds anything for. The host does not say whose it deleted.
    pub fn chats_named(&self, name: &str, journal_chats: &[String]) -> Vec<ChatAddress> {
        let grants = &self.kernel.state.grants;
        let answered = (grants.decisions.iter().map(|it| &it.chat))
            .chain(grants.rules.iter().map(|it| &it.chat));
        let name = identity::chat_file_name(name);
        let keys = std::collections::BTreeSet::from_iter(answered.chain(journal_chats));
        keys.into_iter()
            .filter_map(|it| identity::address_of(it))
            .filter(|it| it.name.as_ref() == Some(&name))
            .collect()
    }

    /// The message of the open chat whose variables hold at this one, if any does.
    pub fn table_at(&self, index: usize) -> Option<usize> {
        self.kernel
            .state
            .chats
            .open
            .as_ref()?
            .story
            .mirror
            .table_at(index)
    }

    /// The user's switches.
    pub fn settings(&self) -> SettingsView {
        self.settings.view(&self.kernel.state)
    }

    /// Changes the switches, and returns whether every message must be drawn again.
    pub fn set_options(&mut self, options: Options) -> bool {
        let state = &mut self.kernel.state;
        self.settings
            .change(&mut state.options, options, &mut state.effects)
    }

    /// For the Inspector.
    pub fn inspector(&mut self) -> Inspector<'_> {
        Inspector {
            kernel: &mut self.kernel,
        }
    }

    /// For the repair dialog of this app.
    pub fn repair(&mut self, app: AppId) -> Repair<'_> {
        Repair {
            kernel: &mut self.kernel,
            tokens: &mut self.tokens,
            app,
        }
    }

    /// For the list of answers and events.
    pub fn decisions(&mut self) -> Decisions<'_> {
        Decisions {
            kernel: &mut self.kernel,
            undo: &mut self.undo,
        }
    }

    /// For the library.
    pub fn saved_apps(&mut self) -> &mut SavedApps {
        &mut self.saved_apps
    }

    fn toggle_pin(&mut self, slot: SlotId) {
        let state = &self.kernel.state;
        if let Some(pins) = state
            .app_in_slot(slot)
            .and_then(|it| pins::toggled(state, it))
        {
            self.set_options(Options {
                pins,
                ..state.options.clone()
            });
            pins::arrange(&mut self.kernel.state);
        }
    }

    fn follow_chat_files(&mut self, change: &ChatFileChange, journal_chats: Vec<String>) {
        self.kernel
            .change_grants(|grants| grants.refile(|chat| identity::after(change, chat)));
        let state = &mut self.kernel.state;
        if let Some(change) = card_values::follow(&mut state.files, change) {
            state.change_file(card_values::VARIABLES_FILE, &change);
        }
        self.refile_journal(journal_chats, |key| identity::after(change, key));
    }

    fn store_options(&mut self) {
        if let Some(change) = self.settings.change_for(&self.kernel.state.options) {
            self.kernel.state.change_file(OPTIONS_FILE, &change);
        }
    }

    /// Takes in the answers and options of other tabs. Returns whether every message must be drawn again.
    fn follow_files(&mut self) -> bool {
        let state = &self.kernel.state;
        if let Some(new) = self.answers.follow(&state.files, &state.grants) {
            self.kernel.change_grants(|grants| *grants = new);
        }
        let Some(options) = self.settings.follow(&self.kernel.state.files) else {
            return false;
        };
        let must_redraw = self.set_options(options);
        pins::arrange(&mut self.kernel.state);
        must_redraw
    }

    fn refile_journal(&mut self, chats: Vec<String>, to: impl Fn(&str) -> Option<String>) {
        let moves = chats.into_iter().map(|from| (to(&from), from));
        let moves = moves.filter(|(to, from)| to.as_ref() != Some(from));
        self.kernel
            .state
            .effects
            .extend(moves.map(|(to, from)| Effect::RefileJournal { from, to }));
    }
}

/// What each kind of call takes.
pub fn descriptors() -> Vec<&'static Descriptor> {
    registry().descriptors().collect()
}

fn registry() -> Registry {
    let mut registry = Registry::default();
    services::register(&mut registry);
    capabilities::register(&mut registry);
    crate::prompt::register(&mut registry);
    crate::tracker::register(&mut registry);
    registry
}
