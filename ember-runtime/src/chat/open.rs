//! The open chat, and those that have just closed and whose apps may still be saving.

use super::identity::{chat_key, temporary_key};
use super::saving::Saver;
use super::store::{Store, UnsavedPatch};
use super::timeline::Timeline;
use crate::limits;
use crate::migrate::ember4_state::Ember4State;
use crate::protocol::{Effect, Millis, OpenedChat, TaskId, Warning};

pub struct Chat {
    pub key: String,
    pub identity: Option<String>,
    /// A temporary chat has no file, and so no journal.
    pub has_file: bool,
    pub store: Store,
    pub ember4: Ember4State,
    pub timeline: Timeline,
    pub saver: Saver,
    /// What the journal held for variables when the chat opened.
    pub unsaved_patches: Vec<UnsavedPatch>,
}

impl Chat {
    pub fn open(opened: OpenedChat, effects: &mut Vec<Effect>) -> Self {
        let file_key = chat_key(&opened.address);
        let mut chat = Self {
            has_file: file_key.is_some(),
            key: file_key.unwrap_or_else(|| temporary_key(opened.instance)),
            identity: opened.integrity,
            store: Store::load(&opened.stored),
            ember4: Ember4State::load(&opened.earlier),
            timeline: Timeline::default(),
            saver: Saver::default(),
            unsaved_patches: Vec::new(),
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
        if opened.from_server && !replay.arrived.is_empty() {
            effects.push(Effect::TrimJournal {
                chat: chat.key.clone(),
                lines: replay.arrived,
            });
        }
        chat.unsaved_patches = replay.patches;
        chat
    }
}

#[derive(Default)]
pub struct Chats {
    pub open: Option<Chat>,
    closed: Vec<(Chat, Millis)>,
}

impl Chats {
    pub fn close(&mut self, now: Millis) {
        self.closed
            .retain(|(chat, until)| now < *until || chat.store.has_pending());
        self.closed.extend(
            self.open
                .take()
                .map(|chat| (chat, now + limits::CLOSING_MS)),
        );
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

    /// The chat that this write to the journal is for, and whether it is open.
    pub fn writing(&mut self, task: TaskId) -> Option<(&mut Chat, bool)> {
        let closed = self.closed.iter_mut().map(|it| (&mut it.0, false));
        let open = self.open.iter_mut().map(|it| (it, true));
        open.chain(closed)
            .find(|(chat, _)| chat.store.is_writing(task))
    }
}
