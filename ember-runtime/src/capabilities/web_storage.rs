//! The `localStorage` and `sessionStorage` that the apps of one chat share.
//!
//! Each item of `localStorage` is an entry of the chat's store, under `storage/<key>`.

use ember_policy::Permit;
use ember_text::{Text, text};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use crate::chat::Chat;
use crate::kernel::{Call, Capability, Context, Declarations, Descriptor, Happening, Parsed};
use crate::limits;
use crate::protocol::{
    AppId, Area, CallId, FrameId, GuestEvent, Start, StorageChange, StorageItems,
};
use crate::refusal::Refusal;
use crate::text::utf16_len;

const PREFIX: &str = "storage/";

const CHANGE: Descriptor = Descriptor {
    saves: true,
    ..Descriptor::free(
        "storage",
        r#"{"area":"local","changes":[{"key":"score","value":"3"}]}"#,
    )
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum StorageRequest {
    Storage {
        area: Area,
        changes: Vec<StorageChange>,
    },
}

#[derive(Default)]
pub struct WebStorage {
    /// The open chat's, once an app has needed them.
    local: Option<Items>,
    session: Items,
}

#[derive(Default)]
struct Items {
    values: IndexMap<String, String>,
    /// UTF-16 units of keys and values.
    size: usize,
}

impl Capability for WebStorage {
    type Request = StorageRequest;
    type Action = StorageRequest;
    const CALLS: &[Descriptor] = &[CHANGE];

    fn declare(types: &mut Declarations) {
        types.request::<StorageRequest>();
    }

    fn parse(
        &self,
        _: Call,
        request: StorageRequest,
        _: &Context,
    ) -> Result<Parsed<StorageRequest>, Refusal> {
        Ok(CHANGE.plan(request, Text::default()).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        request: StorageRequest,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let StorageRequest::Storage { area, mut changes } = request;
        let (app, chat) = cx.app_in_chat(permit.app())?;
        let mut of_closed_chat;
        let items = match area {
            _ if cx.open_chat().is_none_or(|it| it.key != chat.key) => {
                of_closed_chat = Items::stored_in(chat);
                &mut of_closed_chat
            }
            Area::Local => self.local.get_or_insert_with(|| Items::stored_in(chat)),
            Area::Session => &mut self.session,
        };
        let (mut written, asked) = (IndexMap::new(), changes.len());
        changes.retain(|change| items.change(change, &mut written));
        let (all_fit, is_readable) = (changes.len() == asked, !chat.store.is_unreadable());

        let others = cx
            .apps()
            .filter(|it| it.id != app.id && it.owner.chat() == chat.key && !written.is_empty());
        let others =
            others.filter_map(|app| app.frame().filter(|_| app.found.shows(|it| it.storage)));
        for frame in others.map(|it| it.id).collect::<Vec<_>>() {
            cx.tell(
                frame,
                GuestEvent::Storage {
                    area,
                    changes: changes.clone(),
                },
            );
        }
        if area == Area::Local && is_readable && !written.is_empty() {
            let entry = |(key, value): (String, Option<String>)| {
                (
                    format!("{PREFIX}{key}"),
                    value.map(|it| json!(it).to_string()),
                )
            };
            cx.write(&permit, None, written.into_iter().map(entry).collect())?;
        }
        if !all_fit {
            return Err(Refusal::OverLimit(text!("the chat's storage is full")));
        }
        cx.resolve(call, ());
        Ok(())
    }

    fn observe(&mut self, happening: &Happening, _: &mut Context) {
        if *happening == Happening::ChatOpened {
            *self = Self::default();
        }
    }

    fn start(
        &mut self,
        app: AppId,
        _: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        let (app, chat) = cx.app_in_chat(app).ok()?;
        start.storage = app.found.shows(|it| it.storage).then(|| StorageItems {
            local: self
                .local
                .get_or_insert_with(|| Items::stored_in(chat))
                .values
                .clone(),
            session: self.session.values.clone(),
            quota: limits::STORAGE,
        });
        None
    }
}

impl Items {
    fn stored_in(chat: &Chat) -> Self {
        let item =
            |(key, json): (&str, &str)| Some((key.to_owned(), serde_json::from_str(json).ok()?));
        let values: IndexMap<String, String> = chat.store.under(PREFIX).filter_map(item).collect();
        let size = values
            .iter()
            .map(|(key, value)| utf16_len(key) + utf16_len(value))
            .sum();
        Self { values, size }
    }

    /// Notes in `written` the items that are different now. Returns whether the change fits.
    fn change(
        &mut self,
        StorageChange { key, value }: &StorageChange,
        written: &mut IndexMap<String, Option<String>>,
    ) -> bool {
        let Some(key) = key else {
            written.extend(
                std::mem::take(self)
                    .values
                    .into_keys()
                    .map(|key| (key, None)),
            );
            return true;
        };
        let cost = |value: Option<&String>| value.map_or(0, |it| utf16_len(key) + utf16_len(it));
        let size = self.size - cost(self.values.get(key)) + cost(value.as_ref());
        if size > limits::STORAGE.max(self.size) {
            return false;
        }
        self.size = size;
        let before = match value {
            Some(value) => self.values.insert(key.clone(), value.clone()),
            None => self.values.swap_remove(key),
        };
        if before != *value {
            written.insert(key.clone(), value.clone());
        }
        true
    }
}
