//! Brings the sessions in line with the page.
//!
//! Several of the host's actions fire no event, so the page is the truth: a session exists
//! exactly while its token is there.

use std::collections::HashMap;
use std::rc::Rc;

use crate::Engine;
use crate::blocks::Found;
use crate::protocol::{Card, Effect, MessageView, PageView, SlotId};
use crate::session::{Session, SessionId, SessionKey};
use crate::timeline::Timeline;

pub(crate) struct Slot {
    /// The revision of its message that this element was drawn from.
    revision: u32,
    pub near: bool,
    pub in_view: bool,
    pub content: Content,
    /// The card that the extension has, kept for apps only.
    pub shown: Option<Card>,
}

pub(crate) enum Content {
    Nothing,
    Outdated,
    /// The block is held so that its token stays known.
    Static {
        _block: Rc<Found>,
        external_media: bool,
    },
    App(SessionId),
}

impl Slot {
    pub fn for_preview(session: SessionId) -> Self {
        Self {
            revision: 0,
            near: true,
            in_view: true,
            content: Content::App(session),
            shown: None,
        }
    }
}

impl Engine {
    pub(crate) fn reconcile(&mut self, mut page: PageView) {
        let Some(chat) = &mut self.chat else { return };
        let is_app = |token: &str| self.blocks.get(token).is_some_and(|it| it.is_app());
        let has_apps =
            |it: &MessageView| !it.streaming && it.slots.iter().any(|it| is_app(&it.token));
        let timeline = Timeline::read(&mut page, has_apps, &mut self.effects);
        let moved = timeline.moved_since(&chat.timeline);
        chat.timeline = timeline;
        chat.external_media = page.external_media;
        if self
            .settings
            .grants
            .forget(|it| it.chat == chat.key && moved.contains(&it.message))
        {
            self.save_grants();
        }

        let mut unclaimed: HashMap<SessionKey, SessionId> = HashMap::new();
        let mut ended = Vec::new();
        let mut before = std::mem::take(&mut self.slots);
        for (&id, session) in &self.sessions {
            if session.preview {
                self.slots.extend(before.remove_entry(&session.slot));
            } else if moved.contains(&session.key.stamp) {
                ended.push(id);
            } else {
                unclaimed.insert(session.key.clone(), id);
            }
        }
        for message in &page.messages {
            self.reconcile_message(message, page.external_media, &mut before, &mut unclaimed);
        }
        ended.extend(unclaimed.into_values());
        self.end_sessions(ended);
        drop(before);
        self.blocks.sweep(self.now);
        self.find_eager();
        self.note_places_for_earlier_state();
        self.expect_the_end(&page);
    }

    /// A chat opens at its end, so its last app can start while the host still lays out the page.
    fn expect_the_end(&mut self, page: &PageView) {
        let Some(chat) = &mut self.chat else { return };
        if self.slots.is_empty() || !std::mem::take(&mut chat.opening) {
            return;
        }
        let newest = (page.messages.last()).filter(|it| it.index + 1 == chat.timeline.length());
        if let Some(last) = newest.and_then(|it| it.slots.last()) {
            self.flag_slots(&[last.id], &[], |slot| &mut slot.near);
        }
    }

    fn reconcile_message(
        &mut self,
        message: &MessageView,
        external_media: bool,
        before: &mut HashMap<SlotId, Slot>,
        unclaimed: &mut HashMap<SessionKey, SessionId>,
    ) {
        let mut redraw = false;
        let mut ordinal = 0;
        for view in &message.slots {
            if !self.blocks.is_ours(&view.token) {
                continue;
            }
            let mut slot = before.remove(&view.id).unwrap_or(Slot {
                revision: message.revision,
                near: false,
                in_view: false,
                content: Content::Nothing,
                shown: None,
            });
            let current = slot.revision == message.revision && !message.streaming;
            let stamp = message.mark.as_ref().and_then(|mark| mark.stamp.clone());
            match (
                self.blocks.get(&view.token).filter(|_| current).cloned(),
                stamp,
            ) {
                (Some(found), _) if !found.is_app() => {
                    if !matches!(slot.content, Content::Static { external_media: it, .. } if it == external_media)
                    {
                        let card = self.static_card(&found, external_media);
                        self.effects.push(Effect::Show {
                            slot: view.id,
                            card,
                        });
                        slot.content = Content::Static {
                            _block: found,
                            external_media,
                        };
                    }
                }
                (Some(found), Some(stamp)) => {
                    let token = view.token.clone();
                    let key = SessionKey {
                        stamp,
                        revision: message.revision,
                        ordinal,
                        token,
                    };
                    let id = unclaimed
                        .remove(&key)
                        .unwrap_or_else(|| self.begin_session(key, found, message));
                    self.place_session(id, view.id, message);
                    slot.content = Content::App(id);
                    ordinal += 1;
                }
                // The text has changed under this element, or the token is one we have forgotten.
                _ => {
                    redraw |= !message.streaming;
                    if !matches!(slot.content, Content::Outdated) {
                        self.effects.push(Effect::Show {
                            slot: view.id,
                            card: Card::Pending,
                        });
                        slot.content = Content::Outdated;
                        slot.shown = None;
                    }
                }
            }
            self.slots.insert(view.id, slot);
        }
        if redraw {
            self.effects.push(Effect::Redraw {
                message: message.index,
            });
        }
    }

    fn begin_session(
        &mut self,
        key: SessionKey,
        found: Rc<Found>,
        message: &MessageView,
    ) -> SessionId {
        let id = self.fresh_number();
        if let Some(chat) = &self.chat {
            let from_character = !chat.timeline.is_user(message.index);
            self.sessions.insert(
                id,
                Session::new(key, found, chat.key.clone(), from_character),
            );
        }
        id
    }

    fn place_session(&mut self, id: SessionId, slot: SlotId, message: &MessageView) {
        let Some(session) = self.sessions.get_mut(&id) else {
            return;
        };
        session.index = message.index;
        session.hidden = message.hidden;
        // The message was drawn again, and the frame went with the old element.
        if std::mem::replace(&mut session.slot, slot) != slot {
            session.card_is_stale = true;
            self.unmount(id);
        }
    }

    pub(crate) fn end_sessions(&mut self, mut ids: Vec<SessionId>) {
        ids.sort_unstable();
        for &id in &ids {
            self.unmount(id);
        }
        self.sessions.retain(|id, _| ids.binary_search(id).is_err());
    }

    pub(crate) fn flag_slots(
        &mut self,
        on: &[SlotId],
        off: &[SlotId],
        flag: fn(&mut Slot) -> &mut bool,
    ) {
        for (ids, value) in [(off, false), (on, true)] {
            for id in ids {
                self.slots.entry(*id).and_modify(|slot| *flag(slot) = value);
            }
        }
    }

    pub(crate) fn session_of_slot(&self, slot: SlotId) -> Option<SessionId> {
        match self.slots.get(&slot)?.content {
            Content::App(id) => Some(id),
            _ => None,
        }
    }
}
