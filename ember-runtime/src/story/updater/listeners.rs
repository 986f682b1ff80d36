//! Puts an update's questions to the card's scripts, one frame after another.

use ember_variables::mvu::{Answer, Event, Outcome, Progress, Question, Scripts, Waiting};
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::kernel::{Context, Inquiries};
use crate::protocol::{CallId, FrameId, GuestEvent, Millis};

/// How long a script has for one answer.
const ANSWER_MS: Millis = 10_000;

/// Whose update it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A step is being made.
    Step,
    /// A step is being applied to other values than it was made from.
    Fold,
    /// The schema is asked about a correction of the player's.
    Correction,
    Parse(CallId),
}

#[derive(Default)]
pub struct Listeners {
    /// What each script has registered. One that is absent has not finished starting.
    pub registered: IndexMap<FrameId, Scripts>,
    done: Vec<(Purpose, Outcome)>,
    open: Inquiries<OpenQuestion, Option<Answer>>,
    /// Counts the times that the story's own updates were dropped.
    round: u32,
}

struct OpenQuestion {
    purpose: Purpose,
    round: u32,
    waiting: Box<Waiting>,
    /// Those yet to be asked, the last first.
    frames: Vec<FrameId>,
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

    /// Takes an update on, until [`next_done`](Self::next_done) gives its result.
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
        let open = OpenQuestion {
            purpose,
            round: self.round,
            waiting,
            frames,
        };
        self.ask_next(open, None, cx);
    }

    pub fn answer(&mut self, frame: FrameId, number: u32, answer: Option<Answer>) {
        self.open.reply(frame, number, answer);
    }

    /// Goes on with the updates whose frames have answered, are late or are gone.
    pub fn next_done(&mut self, cx: &mut Context) -> Option<(Purpose, Outcome)> {
        for (mut open, mut replies) in self.open.take_ended(cx) {
            let answer = replies.pop().flatten();
            if answer.is_none() {
                open.frames.clear();
            }
            if open.round == self.round || matches!(open.purpose, Purpose::Parse(_)) {
                self.ask_next(open, answer, cx);
            }
        }
        self.done.pop()
    }

    /// Drops the story's own updates, so that they can start again.
    pub fn abandon_story(&mut self) {
        self.round += 1;
        self.done.retain(|it| matches!(it.0, Purpose::Parse(_)));
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.open.deadline()
    }

    /// Each listener starts from the `answer` of the one before.
    fn ask_next(&mut self, mut open: OpenQuestion, answer: Option<Answer>, cx: &mut Context) {
        let Some(frame) = open.frames.pop() else {
            return self.drive(open.purpose, open.waiting.resume(answer), cx);
        };
        let mut question: Value = json!(open.waiting.question());
        if let Some(Answer::Emitted(args)) = answer {
            question["args"] = args.into();
        }
        let event = |number| GuestEvent::MvuQuestion {
            number,
            json: question.to_string(),
        };
        self.open.ask(open, vec![frame], Some(ANSWER_MS), event, cx);
    }
}
