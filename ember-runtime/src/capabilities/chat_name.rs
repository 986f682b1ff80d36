//! Tells an app that uses Tavern Helper's interface the name of its chat.

use std::convert::Infallible;

use crate::kernel::{Capability, Context, Declarations};
use crate::protocol::{AppId, FrameId, Start};

#[derive(Default)]
pub struct ChatName;

impl Capability for ChatName {
    type Request = ();
    type Action = Infallible;

    fn declare(_: &mut Declarations) {}

    fn start(
        &mut self,
        app: AppId,
        _: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        let (app, chat) = cx.app_in_chat(app).ok()?;
        start.chat_name = (chat.name.clone()).filter(|_| app.found.shows(|it| it.tavern_helper));
        None
    }
}
