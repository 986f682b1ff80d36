//! Which apps have sent the chat's last messages, under `sent/` in its store. So a game is still
//! part of the conversation after a reload.

use super::owner::Owner;
use crate::chat::Chat;
use crate::chat::store::StoreChange;

const PREFIX: &str = "sent/";

/// Whether the app has sent the user's last message or a later one, or is about to.
pub fn is_last_sender(owner: &Owner, chat: &Chat) -> bool {
    let position = key(owner).and_then(|it| chat.store.get(&it));
    position.is_some_and(|it| is_among_last(it, chat))
}

/// Notes the app as the sender of the next message, and forgets those that no longer count.
pub(super) fn with_sender(owner: &Owner, chat: &Chat) -> Vec<StoreChange> {
    let past = (chat.store.under(PREFIX)).filter(|it| !is_among_last(it.1, chat));
    let position = chat.story.mirror.length().to_string();
    past.map(|it| (format!("{PREFIX}{}", it.0), None))
        .chain(key(owner).map(|it| (it, Some(position))))
        .collect()
}

fn is_among_last(position: &str, chat: &Chat) -> bool {
    (position.parse()).is_ok_and(|it| Some(it) >= chat.story.mirror.last_user_message())
}

/// A game stays the same one when it picks another greeting.
fn key(owner: &Owner) -> Option<String> {
    let message = owner.message()?;
    let stamp = if message.index == 0 {
        ""
    } else {
        &message.stamp
    };
    Some(format!("{PREFIX}{stamp}/{}", message.ordinal))
}
