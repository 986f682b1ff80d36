//! Gives a frame the pictures of the user and the character, if its source shows them.

use std::convert::Infallible;

use serde::Serialize;
use ts_rs::TS;

use crate::kernel::{Capability, Context, Declarations, Happening};
use crate::protocol::{AppId, FrameId, Start};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum AvatarQuery {
    /// Sends the frame the picture of the user, or of the character who wrote `message`.
    SendAvatar {
        frame: FrameId,
        message: usize,
        user: bool,
    },
}

#[derive(Default)]
pub struct Avatars;

impl Capability for Avatars {
    type Request = ();
    type Action = Infallible;

    fn declare(types: &mut Declarations) {
        types.task::<AvatarQuery>();
    }

    fn start(
        &mut self,
        app: AppId,
        _: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        start.avatars = cx.app(app).ok()?.found.code().ok()?.analysis.avatars;
        None
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        if let Happening::FrameOpened(app) = *happening
            && let Ok(app) = cx.app(app)
            && let (Some(frame), Ok(code)) = (app.frame(), app.found.code())
        {
            let (frame, message, used) = (frame.id, app.owner.index(), code.analysis.avatars);
            for (user, _) in [(true, used.user), (false, used.character)]
                .into_iter()
                .filter(|it| it.1)
            {
                cx.query(AvatarQuery::SendAvatar {
                    frame,
                    message,
                    user,
                });
            }
        }
    }
}
