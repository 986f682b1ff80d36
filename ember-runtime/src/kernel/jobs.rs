//! Work of several stages that must not overlap, such as reading a file and saving it.
//!
//! A stage starts a task and says what follows, which gets the task's result in the type that it
//! names. A job whose permit has failed at any moment starts no further stage, even if the user
//! allows it again.

use std::collections::VecDeque;

use ember_policy::Permit;
use ember_text::Text;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::capability::Finished;
use super::context::Context;
use crate::protocol::TaskId;
use crate::refusal::Refusal;

pub trait Job: Sized + 'static {
    /// What outlasts one job, and each stage may change.
    type Shared;

    /// `None` for work that no app is behind.
    fn permit(&self) -> Option<&Permit>;

    /// The first stage, when the job's turn has come.
    fn start(&mut self, shared: &mut Self::Shared, cx: &mut Context) -> Stage<Self>;

    /// Happens exactly once for each job, also if it never started.
    fn end(self, outcome: Result<Value, Refusal>, shared: &mut Self::Shared, cx: &mut Context);
}

/// What a stage gives: how the job goes on, or why it ends here.
pub type Stage<J> = Result<Next<J>, Refusal>;

type Continuation<J> =
    Box<dyn FnOnce(&mut J, Result<Value, Text>, &mut <J as Job>::Shared, &mut Context) -> Stage<J>>;

pub struct Next<J: Job>(Way<J>);

enum Way<J: Job> {
    Done(Value),
    Wait(Wait, Continuation<J>),
}

enum Wait {
    Task { task: TaskId, needs_permit: bool },
    Until(fn(&Context) -> bool),
}

impl<J: Job> Next<J> {
    /// The job is over, with this result for its call.
    pub fn done(result: Value) -> Stage<J> {
        Ok(Self(Way::Done(result)))
    }

    /// Goes on with the task's result, if the job's permit still holds by then.
    pub fn after<T: DeserializeOwned>(
        task: TaskId,
        then: impl FnOnce(&mut J, Result<T, Text>, &mut J::Shared, &mut Context) -> Stage<J> + 'static,
    ) -> Stage<J> {
        Self::wait(task, true, then)
    }

    /// The same for a task that changes the host. What is done is done, so `then` hears of it
    /// whatever has become of the permit.
    pub fn after_change<T: DeserializeOwned>(
        task: TaskId,
        then: impl FnOnce(&mut J, Result<T, Text>, &mut J::Shared, &mut Context) -> Stage<J> + 'static,
    ) -> Stage<J> {
        Self::wait(task, false, then)
    }

    /// Goes on after the first event that leaves `condition` true.
    pub fn when(
        condition: fn(&Context) -> bool,
        then: impl FnOnce(&mut J, &mut J::Shared, &mut Context) -> Stage<J> + 'static,
    ) -> Stage<J> {
        let then: Continuation<J> = Box::new(|job, _, shared, cx| then(job, shared, cx));
        Ok(Self(Way::Wait(Wait::Until(condition), then)))
    }

    fn wait<T: DeserializeOwned>(
        task: TaskId,
        needs_permit: bool,
        then: impl FnOnce(&mut J, Result<T, Text>, &mut J::Shared, &mut Context) -> Stage<J> + 'static,
    ) -> Stage<J> {
        let then: Continuation<J> = Box::new(|job, result, shared, cx| {
            let result = result.and_then(|it| serde_json::from_value(it).map_err(Text::verbatim));
            then(job, result, shared, cx)
        });
        Ok(Self(Way::Wait(Wait::Task { task, needs_permit }, then)))
    }
}

/// Does jobs one at a time, in order. Its capability passes on `finished` and `settle`.
pub struct Jobs<J: Job> {
    running: Option<(J, Wait, Continuation<J>)>,
    /// Why the running job may not go on once its task has ended.
    lapse: Option<Refusal>,
    waiting: VecDeque<J>,
}

impl<J: Job> Default for Jobs<J> {
    fn default() -> Self {
        Self {
            running: None,
            lapse: None,
            waiting: VecDeque::new(),
        }
    }
}

impl<J: Job> Jobs<J> {
    /// It starts in `settle`, at the earliest.
    pub fn push(&mut self, job: J) {
        self.waiting.push_back(job);
    }

    /// The one that is running, and then the others.
    pub fn iter(&self) -> impl Iterator<Item = &J> {
        self.running.iter().map(|it| &it.0).chain(&self.waiting)
    }

    /// Takes the end of a task. Gives it back if no job was waiting for it.
    pub fn finished(
        &mut self,
        finished: Finished,
        shared: &mut J::Shared,
        cx: &mut Context,
    ) -> Option<Finished> {
        let is_awaited =
            |wait: &Wait| matches!(wait, Wait::Task { task, .. } if *task == finished.task);
        let Some(running) = self.running.take_if(|it| is_awaited(&it.1)) else {
            return Some(finished);
        };
        self.resume(running, finished.result, shared, cx);
        None
    }

    pub fn settle(&mut self, shared: &mut J::Shared, cx: &mut Context) {
        for job in std::mem::take(&mut self.waiting) {
            match check(&job, cx) {
                Ok(()) => self.waiting.push_back(job),
                Err(refusal) => job.end(Err(refusal), shared, cx),
            }
        }
        if let (Some((job, ..)), None) = (&self.running, &self.lapse) {
            self.lapse = check(job, cx).err();
        }
        loop {
            let is_due = |wait: &Wait| matches!(wait, Wait::Until(condition) if condition(cx));
            if let Some(running) = self.running.take_if(|it| is_due(&it.1)) {
                self.resume(running, Ok(Value::Null), shared, cx);
            } else if self.running.is_none()
                && let Some(mut job) = self.waiting.pop_front()
            {
                let stage = job.start(shared, cx);
                self.follow(job, stage, shared, cx);
            } else {
                return;
            }
        }
    }

    fn resume(
        &mut self,
        (mut job, wait, then): (J, Wait, Continuation<J>),
        result: Result<Value, Text>,
        shared: &mut J::Shared,
        cx: &mut Context,
    ) {
        let allowed = match wait {
            Wait::Task { needs_permit, .. } if !needs_permit => Ok(()),
            _ => self.lapse.take().map_or_else(|| check(&job, cx), Err),
        };
        let stage = allowed.and_then(|()| then(&mut job, result, shared, cx));
        self.follow(job, stage, shared, cx);
    }

    fn follow(&mut self, job: J, stage: Stage<J>, shared: &mut J::Shared, cx: &mut Context) {
        let outcome = match stage {
            Ok(Next(Way::Wait(wait, then))) => {
                self.running = Some((job, wait, then));
                return;
            }
            Ok(Next(Way::Done(result))) => Ok(result),
            Err(refusal) => Err(refusal),
        };
        self.lapse = None;
        job.end(outcome, shared, cx);
    }
}

fn check(job: &impl Job, cx: &Context) -> Result<(), Refusal> {
    job.permit().map_or(Ok(()), |it| cx.check(it))
}
