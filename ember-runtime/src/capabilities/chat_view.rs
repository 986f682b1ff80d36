//! Where the reader is left when an app moves the story on.
//!
//! After a choice they want to see the reply in the chat. A game shows the reply itself, and must
//! not be scrolled away from under them.

use ember_format::Permission;
use serde::Serialize;
use ts_rs::TS;

use crate::kernel::Context;
use crate::protocol::AppId;

/// What code says that waits for a reply in order to show it.
const WAITS_FOR_REPLY: [&str; 4] = [
    "MESSAGE_RECEIVED",
    "CHARACTER_MESSAGE_RENDERED",
    "GENERATION_ENDED",
    "await=true",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ChatView {
    /// The chat does not scroll.
    Stays,
    /// It follows the story, unless it is behind an app in full screen.
    Follows,
    /// The app cannot show the reply, so a full screen that it did not ask for ends too.
    Needed,
}

impl ChatView {
    /// For a message that the app writes with Tavern Helper's functions.
    pub fn for_writing(app: AppId, refresh: bool, cx: &Context) -> Self {
        let asks_model = cx
            .app(app)
            .is_ok_and(|it| !it.is_script() && it.subject().permissions.contains(&Permission::Ask));
        match !refresh || asks_model {
            true => Self::Stays,
            false => Self::for_sending(app, cx),
        }
    }

    pub fn for_sending(app: AppId, cx: &Context) -> Self {
        match shows_replies(app, cx) {
            true => Self::Stays,
            false => Self::Follows,
        }
    }

    pub fn for_reply(app: AppId, cx: &Context) -> Self {
        match cx.app(app).is_ok_and(|it| it.subject().reads_story) {
            true => Self::for_sending(app, cx),
            false => Self::Needed,
        }
    }
}

/// A status bar can read and listen too. But each reply brings a new one, while a game is played
/// from the greeting, or from one message for several turns.
fn shows_replies(app: AppId, cx: &Context) -> bool {
    let Ok((app, chat)) = cx.app_in_chat(app) else {
        return false;
    };
    let index = app.owner.index();
    let waits = |source: &str| WAITS_FOR_REPLY.iter().any(|it| source.contains(it));
    let code = app.found.code().ok();
    !app.is_script()
        && (index == 0 || chat.story.mirror.has_moved_on_from(index))
        && app.subject().permissions.contains(&Permission::ChatRead)
        && (waits(&app.found.block.body)
            || code.is_some_and(|it| it.outside.files().any(|it| waits(&it.text))))
}
