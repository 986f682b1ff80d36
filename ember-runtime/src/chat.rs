//! The open chat. Everything that belongs to it ends when it closes.

use crate::Engine;
use crate::legacy::state::EarlierState;
use crate::protocol::{Effect, OpenedChat, Warning};
use crate::storage::WebStorage;
use crate::store::Store;
use crate::timeline::Timeline;

pub(crate) struct Chat {
    pub key: String,
    pub store: Store,
    pub earlier: EarlierState,
    pub storage: WebStorage,
    pub timeline: Timeline,
    pub external_media: bool,
    /// No block of it has been in the page yet.
    pub opening: bool,
}

impl Engine {
    pub(crate) fn open_chat(&mut self, opened: OpenedChat) {
        self.close_chat();
        let mut store = Store::load(&opened.stored);
        if store.is_unreadable() {
            self.effects.push(Effect::Warn {
                warning: Warning::ChatDataUnreadable,
            });
        } else {
            store.replay(opened.journal, opened.from_server, &mut self.effects);
        }
        let earlier = EarlierState::load(&opened.earlier);
        if earlier.is_newer {
            self.effects.push(Effect::Warn {
                warning: Warning::EarlierDataUnreadable,
            });
        }
        self.chat = Some(Chat {
            earlier,
            key: opened.key,
            storage: WebStorage::load(&store),
            store,
            timeline: Timeline::default(),
            external_media: false,
            opening: true,
        });
    }

    pub(crate) fn close_chat(&mut self) {
        self.settle_storage(true);
        self.end_sessions(self.sessions.keys().copied().collect());
        self.slots.clear();
        self.chat = None;
        if let Some(turn) = &mut self.turn {
            turn.abandon();
        }
    }
}
