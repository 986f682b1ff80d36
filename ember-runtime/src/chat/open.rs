//! The open chat, and those that have just closed and still have something to save.

use super::identity::{chat_key, temporary_key};
use super::store::{Store, UnsavedPatch};
use crate::kernel::Player;
use crate::limits;
use crate::migrate::ember4_state::Ember4State;
use crate::protocol::{Effect, Millis, OpenedChat, Warning};
use crate::store::saver::Saver;
use crate::story::Story;

pub struct Chat {
    pub key: String,
    /// As the host calls it.
    pub name: Option<String>,
    pub identity: Option<String>,
    /// The extension's number for the messages that it holds.
    pub instance: u32,
    /// A temporary chat has no file, and so no journal.
    pub has_file: bool,
    pub store: Store,
    pub ember4: Ember4State,
    pub story: Story,
    pub player: Player,
    pub saver: Saver,
    /// What the journal held for variables when the chat opened.
    pub unsaved_patches: Vec<UnsavedPatch>,
    /// It has been closed and opened again, and saving is the new one's matter.
    is_superseded: bool,
}

impl Chat {
    fn open(opened: OpenedChat, now: Millis, effects: &mut Vec<Effect>) -> Self {
        let file_key = chat_key(&opened.address);
        let key = (file_key.clone()).unwrap_or_else(|| temporary_key(opened.instance));
        let mut chat = Self {
            has_file: file_key.is_some(),
            player: Player::in_chat(&key),
            key,
            name: opened.address.name,
            identity: opened.integrity,
            instance: opened.instance,
            store: Store::load(&opened.stored),
            ember4: Ember4State::load(&opened.earlier),
            story: Story::default(),
            saver: Saver::new(now),
            unsaved_patches: Vec::new(),
            is_superseded: false,
        };
        if chat.ember4.is_newer {
            effects.push(Effect::Warn {
                warning: Warning::EarlierDataUnreadable,
            });
        }
        if chat.store.is_unreadable() {
            effects.push(Effect::Warn {
                warning: Warning::ChatDataUnreadable,
            });
            return chat;
        }
        let replay = chat.store.replay(opened.journal);
        effects.extend(replay.metadata);
        chat.story = Story::load(&chat.store);
        if opened.from_server && !replay.arrived.is_empty() {
            effects.push(Effect::TrimJournal {
                chat: chat.key.clone(),
                lines: replay.arrived,
            });
        }
        if replay.has_play {
            chat.saver.request(now);
        }
        chat.unsaved_patches = replay.patches;
        chat
    }

    /// Adds the story's new marks and entries to the effects. They come first, so that whatever the
    /// other effects make the host do finds them there.
    pub fn hand_over_story(&mut self, effects: &mut Vec<Effect>) {
        let entries = self.store.keep(self.story.take_unstored());
        let marks = self.story.mirror.take_marks();
        let after_opening = effects
            .iter()
            .rposition(|it| matches!(it, Effect::StoreInChat { .. }));
        let at = after_opening.map_or(0, |it| it + 1);
        effects.splice(at..at, entries);
        effects.splice(..0, marks);
    }

    /// A closed chat whose file has moved on gets its lines from the journal when it opens again.
    pub fn can_be_saved_closed(&self) -> bool {
        self.has_file && !self.is_superseded && !self.saver.is_behind()
    }
}

#[derive(Default)]
pub struct Chats {
    pub open: Option<Chat>,
    /// Each with the time until which its apps may still write.
    closed: Vec<(Chat, Millis)>,
}

impl Chats {
    /// The chat before it must have been closed.
    pub fn open(&mut self, opened: OpenedChat, now: Millis, effects: &mut Vec<Effect>) {
        let mut chat = Chat::open(opened, now, effects);
        let earlier = self.closed.iter_mut().map(|it| &mut it.0);
        for earlier in earlier.filter(|it| it.key == chat.key && !it.is_superseded) {
            earlier.is_superseded = true;
            chat.story.bookkeeping = earlier.story.bookkeeping.carried_over();
            if earlier.instance == chat.instance {
                chat.saver
                    .take_over(std::mem::take(&mut earlier.saver), now);
            } else if earlier.saver.may_have_saved(now) {
                // The host may have read the file just before that.
                chat.saver.glance();
            }
        }
        self.open = Some(chat);
    }

    pub fn close(&mut self, now: Millis) {
        if let Some(mut chat) = self.open.take() {
            chat.saver.leave();
            self.closed.push((chat, now + limits::CLOSING_MS));
        }
    }

    /// Lets go of the closed chats that have nothing more to write or to save.
    pub fn drop_closed(&mut self, now: Millis, effects: &mut Vec<Effect>) {
        let is_done = |(chat, until): &mut (Chat, Millis)| {
            let is_saving = chat.can_be_saved_closed() && chat.saver.has_work();
            now >= *until && !chat.store.has_pending() && !is_saving
        };
        let dropped = self.closed.extract_if(.., is_done);
        for instance in Vec::from_iter(dropped.map(|it| it.0.instance)) {
            if self.all().all(|it| it.0.instance != instance) {
                effects.push(Effect::ForgetChat { instance });
            }
        }
    }

    /// Each chat, and whether it is the open one.
    pub fn all(&mut self) -> impl Iterator<Item = (&mut Chat, bool)> {
        let closed = self.closed.iter_mut().map(|it| (&mut it.0, false));
        self.open.iter_mut().map(|it| (it, true)).chain(closed)
    }

    pub fn get(&self, key: &str) -> Option<&Chat> {
        let closed = self.closed.iter().rev().map(|it| &it.0);
        self.open.iter().chain(closed).find(|chat| chat.key == key)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Chat> {
        let closed = self.closed.iter_mut().rev().map(|it| &mut it.0);
        self.open
            .iter_mut()
            .chain(closed)
            .find(|chat| chat.key == key)
    }
}
