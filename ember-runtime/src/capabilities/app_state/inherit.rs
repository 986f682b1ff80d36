//! State that an app had under Ember 4, or under an id that format 1 filed differently.
//!
//! An app's first call copies it, and it is the app's own from then on.

use std::rc::Rc;

use super::owner::{chat_prefix, owner_of, story_prefix};
use crate::chat::Chat;
use crate::chat::store::StoreChange;
use crate::kernel::{App, Context};
use crate::migrate::ember4_state::Heir;

/// The entries that the app is still to take over.
pub fn inheritance(app: &App, chat: &Chat, cx: &Context) -> Vec<StoreChange> {
    let (owner, store) = (owner_of(app), &chat.store);
    let done = format!("inherited/{owner}");
    let Ok(code) = app.found.code() else {
        return Vec::new();
    };
    let former = (code.artifact.manifest().id.as_ref()).filter(|it| **it != owner);
    if chat.ember4.is_empty() && former.is_none() || store.get(&done).is_some() {
        return Vec::new();
    }
    let mut entries = Vec::new();
    for prefix in [chat_prefix, story_prefix] {
        let held = former.iter().flat_map(|it| store.under(&prefix(it)));
        entries.extend(held.map(|(rest, json)| (prefix(&owner) + rest, json.to_owned())));
    }
    let has_own = store.under(&chat_prefix(&owner)).next().is_some();
    let twins = cx
        .apps()
        .filter(|it| Rc::ptr_eq(&it.found, &app.found))
        .map(|it| it.owner.index())
        .collect();
    let heir = Heir {
        artifact: &code.artifact,
        message: app.owner.index(),
        ordinal: app.owner.ordinal(),
        twins,
    };
    if let Some(record) = chat
        .ember4
        .find(&heir, |it| store.get(it).is_some())
        .filter(|_| entries.is_empty() && !has_own)
    {
        entries.extend(
            record
                .values
                .iter()
                .map(|(key, json)| (chat_prefix(&owner) + key, json.clone())),
        );
        entries.push((record.claim(), "true".into()));
    }
    // Without this, an app that clears its keys would inherit them again.
    if has_own || !entries.is_empty() {
        entries.push((done, "true".into()));
    }
    entries
        .into_iter()
        .map(|(key, json)| (key, Some(json)))
        .collect()
}
