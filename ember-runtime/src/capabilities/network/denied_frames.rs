//! Starts an app again whose pictures were denied, once an answer in another app has allowed them.

use std::collections::HashSet;

use crate::kernel::{App, Context};
use crate::protocol::FrameId;

/// The frames whose apps were denied a site when the answers were last looked at.
#[derive(Default)]
pub struct DeniedFrames(HashSet<FrameId>);

impl DeniedFrames {
    pub fn update(&mut self, cx: &mut Context) {
        let is_denied = |app: &App| {
            (cx.grants().denied(app.subject())).is_some_and(|it| !it.origins.is_empty())
        };
        let (before, mut outdated) = (std::mem::take(&mut self.0), Vec::new());
        for app in cx
            .apps()
            .filter(|it| it.is_in_message() && !it.is_closing())
        {
            let Some(frame) = app.frame() else { continue };
            if is_denied(app) {
                self.0.insert(frame.id);
            } else if before.contains(&frame.id) && frame.missed_a_call && app.touched.is_none() {
                outdated.push(app.id);
            }
        }
        outdated.into_iter().for_each(|app| cx.restart(app));
    }
}
