//! Takes apps' changes to the story's variables into its record.

use ember_policy::Permit;
use ember_variables::Patch;
use ember_variables::mvu::table;
use serde_json::Value;

use crate::kernel::{Context, Finished};
use crate::protocol::{CallId, FrameId, Millis, TaskId};
use crate::refusal::Refusal;
use crate::story::{self, Author, table_in};

/// The very same change again within this time is an echo, unless it is the same app's next.
const ECHO_MS: Millis = 1_000;

pub struct StoryChange {
    stamp: String,
    old: Value,
    new: Value,
}

impl StoryChange {
    /// Takes MVU's part out of both tables.
    pub fn take(stamp: String, old: &mut Value, new: &mut Value) -> Option<Self> {
        let [old, new] = [old, new].map(|variables| {
            let table = table_in(variables);
            table::store(&Value::Null, variables);
            table
        });
        (old != new).then_some(Self { stamp, old, new })
    }
}

#[derive(Default)]
pub struct Recorded {
    open: Vec<Open>,
    last: Option<(Patch, FrameId, String, Millis)>,
}

/// A call ends when the journal has its change and the tables show it.
struct Open {
    call: Option<CallId>,
    frame: FrameId,
    journaling: Option<TaskId>,
}

impl Recorded {
    pub fn begin(
        &mut self,
        call: Option<CallId>,
        permit: &Permit,
        StoryChange { stamp, old, new }: StoryChange,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let (frame, now) = (
            cx.app(permit.app())?.frame().ok_or(Refusal::CLOSED)?,
            cx.now(),
        );
        let by = if frame.clicks.is_live(now) {
            Author::Click
        } else {
            Author::App
        };
        let (frame, patch) = (frame.id, Patch::relative(&old, &new));
        // Bars write to their own message and to the latest, and several mend the same value at once.
        let is_echo = self
            .last
            .as_ref()
            .is_some_and(|(last, its_frame, its_stamp, at)| {
                let is_other_writer = *its_frame != frame && by == Author::App;
                *last == patch
                    && now < at + ECHO_MS
                    && (is_other_writer || *its_frame == frame && *its_stamp != stamp)
            });
        let is_past = cx.app_in_chat(permit.app())?.1.story.is_past(&stamp);
        let journaling = match is_echo && !is_past {
            true => None,
            false => Some(story::change(cx, permit, call, &stamp, by, [&old, &new])?),
        };
        if !is_past {
            self.last = Some((patch, frame, stamp, now));
        }
        self.open.push(Open {
            call,
            frame,
            journaling,
        });
        Ok(())
    }

    /// The frame whose change the tables are being made to show.
    pub fn writer(&self) -> Option<FrameId> {
        self.open.last().map(|it| it.frame)
    }

    /// Gives back the end of any other task.
    pub fn finished(&mut self, finished: Finished, cx: &mut Context) -> Option<Finished> {
        let Some(at) = self
            .open
            .iter()
            .position(|it| it.journaling == Some(finished.task))
        else {
            return Some(finished);
        };
        self.open[at].journaling = None;
        if finished.result.is_err() {
            self.open.remove(at);
            self.last = None;
            finished.end_call(cx);
        }
        None
    }

    pub fn settle(&mut self, cx: &mut Context) {
        if cx.open_chat().is_none_or(|it| !it.story.is_behind) {
            let ended = self.open.extract_if(.., |it| it.journaling.is_none());
            ended
                .filter_map(|it| it.call)
                .for_each(|it| cx.resolve(it, ()));
        }
    }
}
