//! Puts an update's questions to the card's scripts, one frame after another.

use ember_variables::mvu::{Answer, Event, Outcome, Progress, Question, Scripts, Waiting};
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::kernel::Context;
use crate::protocol::{CallId, FrameId, GuestEvent, Millis};

/// How long a script has for one answer.
const ANSWER_MS: Millis = 10_000;

/// Whose update it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Story,
    Parse(CallId),
}

#[derive(Default)]
pub struct Listeners {
    /// What each script has registered. One that is absent has not finished starting.
    pub registered: IndexMap<FrameId, Scripts>,
    pub done: Vec<(Purpose, Outcome)>,
    open: Vec<OpenQuestion>,
    asked: u32,
}

struct OpenQuestion {
    purpose: Purpose,
    waiting: Box<Waiting>,
    /// Those yet to answer, the last first.
    frames: Vec<FrameId>,
    /// The latest answer, which the next listener starts from.
    answer: Option<Answer>,
    number: u32,
    until: Millis,
}

impl Listeners {
    /// All that is registered.
    pub fn scripts(&self) -> Scripts {
        let is_heard = |event: &Event| self.registered.values().any(|it| it.events.contains(event));
        Scripts {
            events: Event::ALL.into_iter().filter(is_heard).collect(),
            schema: self.registered.values().any(|it| it.schema),
        }
    }

    /// Takes an update on, until it is among those that are `done`.
    pub fn drive(&mut self, purpose: Purpose, progress: Progress, cx: &mut Context) {
        let waiting = match progress {
            Progress::Done(outcome) => return self.done.push((purpose, outcome)),
            Progress::Waiting(waiting) => waiting,
        };
        let registered = self.registered.iter().rev();
        let frames = match waiting.question() {
            Question::Emit { event, .. } => registered
                .filter(|it| it.1.events.iter().any(|it| it.name() == event))
                .map(|it| *it.0)
                .collect(),
            Question::Validate { .. } => registered
                .filter(|it| it.1.schema)
                .map(|it| *it.0)
                .take(1)
                .collect(),
        };
        self.ask_next(
            OpenQuestion {
                purpose,
                waiting,
                frames,
                answer: None,
                number: 0,
                until: 0,
            },
            cx,
        );
    }

    pub fn answer(
        &mut self,
        frame: FrameId,
        number: u32,
        answer: Option<Answer>,
        cx: &mut Context,
    ) {
        let is_asked =
            |it: &mut OpenQuestion| it.number == number && it.frames.last() == Some(&frame);
        let asked = self.open.extract_if(.., is_asked).next();
        if let Some(mut open) = asked {
            open.frames.pop();
            open.answer = answer;
            if open.answer.is_none() {
                open.frames.clear();
            }
            self.ask_next(open, cx);
        }
    }

    /// Gives up on the frames that are late or gone.
    pub fn settle(&mut self, cx: &mut Context) {
        let is_silent = |it: &&OpenQuestion| {
            it.until <= cx.now()
                || it
                    .frames
                    .last()
                    .is_some_and(|it| !self.registered.contains_key(it))
        };
        let silent: Vec<_> = self
            .open
            .iter()
            .filter(is_silent)
            .filter_map(|it| Some((*it.frames.last()?, it.number)))
            .collect();
        for (frame, number) in silent {
            self.answer(frame, number, None, cx);
        }
    }

    /// Drops the story's update, so that it can start again.
    pub fn abandon_story(&mut self) {
        self.open.retain(|it| it.purpose != Purpose::Story);
        self.done.retain(|it| it.0 != Purpose::Story);
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.open.iter().map(|it| it.until).min()
    }

    fn ask_next(&mut self, mut open: OpenQuestion, cx: &mut Context) {
        let Some(&frame) = open.frames.last() else {
            return self.drive(open.purpose, open.waiting.resume(open.answer), cx);
        };
        let mut question: Value = json!(open.waiting.question());
        if let Some(Answer::Emitted(args)) = &open.answer {
            question["args"] = json!(args);
        }
        self.asked += 1;
        (open.number, open.until) = (self.asked, cx.now() + ANSWER_MS);
        cx.tell(
            frame,
            GuestEvent::MvuQuestion {
                number: open.number,
                json: question.to_string(),
            },
        );
        self.open.push(open);
    }
}
