//! Apps that go on running although they have changed or deleted their own message.
//!
//! Drawing a message takes away its frames, and the app is usually not done: it has yet to ask
//! the model, or to add the message that takes the place of its own.

use ember_policy::Permit;

use crate::kernel::Context;
use crate::protocol::{AppId, FrameId, Millis};

/// Apps wait a moment between their steps.
const QUIET_MS: Millis = 1_200;

/// What happens to the app's message when the hold ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// It is drawn when the app's frame closes.
    DrawWhenClosed,
    /// It is drawn once the app has gone quiet.
    DrawWhenQuiet,
    /// It is deleted with the app's next change, before a reply, or once the app has gone quiet.
    Delete,
}

pub struct Hold {
    pub permit: Permit,
    pub ending: Ending,
    frame: Option<FrameId>,
    /// `None` while the app has a call open.
    quiet_since: Option<Millis>,
}

#[derive(Default)]
pub struct Holds(Vec<Hold>);

impl Holds {
    /// Takes the place of any earlier hold of the app's.
    pub fn begin(&mut self, permit: Permit, ending: Ending, cx: &Context) {
        self.0.retain(|it| it.permit.app() != permit.app());
        let frame = frame_of(permit.app(), cx);
        self.0.push(Hold {
            permit,
            ending,
            frame,
            quiet_since: None,
        });
    }

    /// Whether the app was waiting to have its message deleted. It no longer is.
    pub fn take_deletion(&mut self, app: AppId) -> bool {
        let is_it = |it: &mut Hold| it.permit.app() == app && it.ending == Ending::Delete;
        self.0.extract_if(.., is_it).count() > 0
    }

    pub fn take_deletions(&mut self) -> Vec<Hold> {
        (self.0.extract_if(.., |it| it.ending == Ending::Delete)).collect()
    }

    /// Those whose time has come.
    pub fn take_due(&mut self, cx: &Context) -> Vec<Hold> {
        let now = cx.now();
        let is_due = |it: &mut Hold| {
            let app = it.permit.app();
            it.quiet_since = (!cx.has_open_calls(app)).then(|| it.quiet_since.unwrap_or(now));
            it.frame.is_none()
                || frame_of(app, cx) != it.frame
                || it.deadline().is_some_and(|at| at <= now)
        };
        self.0.extract_if(.., is_due).collect()
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.0.iter().filter_map(Hold::deadline).min()
    }
}

impl Hold {
    fn deadline(&self) -> Option<Millis> {
        let since = self
            .quiet_since
            .filter(|_| self.ending != Ending::DrawWhenClosed)?;
        Some(since + QUIET_MS)
    }
}

fn frame_of(app: AppId, cx: &Context) -> Option<FrameId> {
    Some(cx.app(app).ok()?.frame()?.id)
}
