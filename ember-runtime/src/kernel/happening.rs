//! What the kernel tells every capability.

use crate::protocol::{AppId, CallId, Command, FrameId};

#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    ChatOpened,
    /// The apps are now those that the page shows.
    PageChanged,
    /// The swipes with these stamps are no longer in the chat.
    SwipesDeleted(Vec<String>),
    GrantsChanged,
    /// The app's source is about to be replaced.
    Repairing(AppId),
    /// The app has ended or starts from nothing, so what it has set up is void.
    AppReset(AppId),
    FrameOpened(AppId),
    FrameClosed(FrameId),
    /// The app no longer wants the answer to a call that is being done.
    Cancelled(CallId),
    /// The user pressed a button under the app.
    Command(AppId, Command),
    /// The user pressed a script's button of this name.
    Pressed(AppId, String),
    /// An app has sent this text as the user's message.
    MessageSent(String),
    /// An app is about to have the model reply.
    ReplyDue,
    /// The app's own request to the model has failed or was stopped.
    Unanswered(AppId),
}
