//! The frames that a prompt waits for: those that listen to its events, and those with filters.

use std::collections::BTreeMap;

use ember_format::Permission;
use serde::Deserialize;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::kernel::{App, Context, Descriptor, Happening, Inquiries};
use crate::protocol::{AppId, FrameId, GuestEvent, Millis};

pub const STARTED: &str = "generation_started";
pub const AFTER_COMMANDS: &str = "GENERATION_AFTER_COMMANDS";
pub const MESSAGE_SENT: &str = "message_sent";
pub const FILTERS: &str = "filters";
/// A frame is asked about this to learn when the listeners that it has begun are done.
const LISTENERS: &str = "listeners";

/// How long a prompt waits for a frame. A filter that has not answered counts as it did last.
const PATIENCE_MS: Millis = 3_000;
/// The same while the frame may be waiting for the model, as one that plans the next reply is.
const ASKING_MS: Millis = 180_000;

pub const HEED: Descriptor = Descriptor::free("heedPrompts", r#"{"topic":"filters"}"#);
pub const DONE: Descriptor = Descriptor::free("promptHeeded", r#"{"number":1}"#);

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum ListenerRequest {
    /// From now on the frame wants to hear of this event, or to be asked about its filters.
    HeedPrompts {
        topic: String,
    },
    PromptHeeded {
        number: u32,
    },
}

impl ListenerRequest {
    pub fn descriptor(&self) -> &'static Descriptor {
        match self {
            Self::HeedPrompts { .. } => &HEED,
            Self::PromptHeeded { .. } => &DONE,
        }
    }
}

#[derive(Default)]
pub struct Listeners {
    heeding: BTreeMap<(&'static str, FrameId), AppId>,
    inquiries: Inquiries<Waiting, FrameId>,
}

struct Waiting {
    pass: u32,
    frames: Vec<(FrameId, AppId)>,
    since: Millis,
}

impl Listeners {
    pub fn take(&mut self, app: &App, request: ListenerRequest) {
        let Some(frame) = app.frame().map(|it| it.id) else {
            return;
        };
        match request {
            ListenerRequest::HeedPrompts { topic } => {
                let known = [STARTED, AFTER_COMMANDS, MESSAGE_SENT, FILTERS].into_iter();
                (self.heeding).extend(
                    known
                        .filter(|it| *it == topic)
                        .map(|it| ((it, frame), app.id)),
                );
            }
            ListenerRequest::PromptHeeded { number } => self.inquiries.reply(frame, number, frame),
        }
    }

    pub fn observe(&mut self, happening: &Happening) {
        if let Happening::FrameClosed(frame) = happening {
            self.heeding.retain(|key, _| key.1 != *frame);
        }
    }

    /// Whether any frame does.
    pub fn heed(&self, topic: &str) -> bool {
        self.heeding.keys().any(|it| it.0 == topic)
    }

    /// Returns whether the pass has anybody to wait for.
    pub fn ask(&mut self, pass: u32, topic: &str, arguments: Value, cx: &mut Context) -> bool {
        let heeding = self.heeding.iter().filter(|it| it.0.0 == topic);
        let waiting = Waiting {
            pass,
            frames: heeding.map(|(key, app)| (key.1, *app)).collect(),
            since: cx.now(),
        };
        self.wait(waiting, topic, arguments, cx)
    }

    /// The passes that wait no longer.
    pub fn take_ended(&mut self, cx: &mut Context) -> Vec<u32> {
        let mut ended = Vec::new();
        for (mut waiting, done) in self.inquiries.take_ended(cx) {
            let is_asking = |app: &App| {
                cx.has_open_calls(app.id) && cx.grants().allows(app.subject(), Permission::Ask)
            };
            let has_time = cx.now() < waiting.since + ASKING_MS;
            waiting.frames.retain(|(frame, app)| {
                has_time
                    && !done.contains(frame)
                    && cx.is_running(*frame)
                    && cx.app(*app).is_ok_and(is_asking)
            });
            let pass = waiting.pass;
            if !self.wait(waiting, LISTENERS, json!([]), cx) {
                ended.push(pass);
            }
        }
        ended
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.inquiries.deadline()
    }

    fn wait(&mut self, waiting: Waiting, topic: &str, arguments: Value, cx: &mut Context) -> bool {
        let frames = Vec::from_iter(waiting.frames.iter().map(|it| it.0));
        if frames.is_empty() {
            return false;
        }
        let event = |number| GuestEvent::PromptWaits {
            number,
            topic: topic.into(),
            json: arguments.to_string(),
        };
        (self.inquiries).ask(waiting, frames, Some(PATIENCE_MS), event, cx);
        true
    }
}
