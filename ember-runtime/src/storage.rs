//! The `localStorage` and `sessionStorage` that the apps of one chat share.

use indexmap::IndexMap;

use crate::Engine;
use crate::limits;
use crate::log::Topic;
use crate::protocol::{Area, Effect, Millis, News, Storage};
use crate::session::SessionId;
use crate::store::Store;
use crate::text::utf16_len;

const KEY: &str = "localStorage";
/// A burst of changes is stored at its start, and then this often.
const STORE_EVERY_MS: Millis = 100;

#[derive(Default)]
pub(crate) struct WebStorage {
    local: Items,
    session: Items,
    changed: bool,
    store_from: Millis,
}

#[derive(Default)]
struct Items {
    values: IndexMap<String, String>,
    size: usize,
}

impl WebStorage {
    pub fn load(store: &Store) -> Self {
        let stored = store
            .get(KEY)
            .and_then(|json| serde_json::from_str(json).ok());
        let values: IndexMap<String, String> = stored.unwrap_or_default();
        let size = values
            .iter()
            .map(|(key, value)| utf16_len(key) + utf16_len(value))
            .sum();
        Self {
            local: Items { values, size },
            ..Self::default()
        }
    }

    pub fn snapshot(&self) -> Storage {
        Storage {
            local: self.local.values.clone(),
            session: self.session.values.clone(),
            quota: limits::STORAGE,
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.changed.then_some(self.store_from)
    }
}

impl Items {
    /// Whether anything changed, or `None` when the value does not fit.
    fn change(&mut self, key: Option<&String>, value: Option<&String>) -> Option<bool> {
        let Some(key) = key else {
            return Some(!std::mem::take(self).values.is_empty());
        };
        let cost = |value: Option<&String>| value.map_or(0, |it| utf16_len(key) + utf16_len(it));
        let size = self.size - cost(self.values.get(key)) + cost(value);
        if size > limits::STORAGE.max(self.size) {
            return None;
        }
        self.size = size;
        let before = match value {
            Some(value) => self.values.insert(key.clone(), value.clone()),
            None => self.values.swap_remove(key),
        };
        Some(before.as_ref() != value)
    }
}

impl Engine {
    pub(crate) fn change_storage(
        &mut self,
        id: SessionId,
        area: Area,
        key: Option<String>,
        value: Option<String>,
    ) {
        if self.sessions[&id].preview {
            return;
        }
        let Some(chat) = &mut self.chat else { return };
        let items = match area {
            Area::Local => &mut chat.storage.local,
            Area::Session => &mut chat.storage.session,
        };
        match items.change(key.as_ref(), value.as_ref()) {
            None => return self.record(id, Topic::Refusal, "the chat's storage is full"),
            Some(false) => return,
            Some(true) => chat.storage.changed |= area == Area::Local,
        }
        for (_, session) in self.sessions.iter().filter(|(other, _)| **other != id) {
            let Some(frame) = &session.frame else {
                continue;
            };
            if session
                .found
                .parsed()
                .is_ok_and(|parsed| parsed.analysis.storage)
            {
                let news = News::Storage {
                    area,
                    key: key.clone(),
                    value: value.clone(),
                };
                self.effects.push(Effect::Tell {
                    frame: frame.id,
                    news,
                });
            }
        }
    }

    pub(crate) fn settle_storage(&mut self, closing: bool) {
        let Some(chat) = &mut self.chat else { return };
        let storage = &mut chat.storage;
        if !storage.changed || (self.now < storage.store_from && !closing) {
            return;
        }
        storage.changed = false;
        storage.store_from = self.now + STORE_EVERY_MS;
        if let Ok(json) = serde_json::to_string(&storage.local.values)
            && !chat.store.is_unreadable()
        {
            self.effects
                .push(chat.store.put(KEY.into(), json, None, self.now));
        }
    }
}
