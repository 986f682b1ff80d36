//! When Ember itself saves one chat, and when it loads a file that has moved on.
//!
//! A chat is written whole, so each save can erase what another tab has added, and costs as much
//! as the chat is long. A save therefore follows a look at the file, and is left out if that shows
//! that a save of the host's has taken the changes along.

use ember_text::Text;
use serde_json::Value;

use super::chat_file::is_file_newer;
use super::retry::Retry;
use crate::chat::store::Store;
use crate::protocol::{ChatFileTask, FileComparison, Millis, TaskId, Warning};

/// A save waits for this long a pause in the changes, but no longer than the second figure.
const PAUSE_MS: Millis = 1_000;
const LONGEST_WAIT_MS: Millis = 10_000;
/// After a save, the line stays free for this many times as long as the save took.
const REST: Millis = 3;
/// An app that changes something all the time by itself is saved ever more rarely, down to this.
const RAREST_MS: Millis = 60_000;
/// For this long after a look, a page that is being hidden saves without another.
const FRESH_MS: Millis = 5_000;

#[derive(Default)]
pub struct Saver {
    /// The host has saved the chat since it was opened, so the user is doing more than reading.
    pub is_played: bool,
    demand: Option<Demand>,
    running: Option<Running>,
    retry: Retry,
    resting_until: Millis,
    saved_at: Millis,
    /// Ember's saves since the user last did something.
    unattended: u32,
    /// When the file was last found not to be newer.
    seen_at: Millis,
    wants_glance: bool,
    is_behind: bool,
}

/// A save that has yet to start.
#[derive(Clone, Copy)]
struct Demand {
    since: Millis,
    due: Millis,
    /// The file's metadata cannot show that it is needless.
    is_forced: bool,
}

struct Running {
    task: TaskId,
    since: Millis,
    stage: Stage,
}

enum Stage {
    /// An early look, so that a tab that is behind hears of it at the first click.
    Glancing,
    Looking(Demand),
    /// With the journal's lines that it takes along.
    Saving(Demand, Vec<(String, Millis)>),
    CatchingUp,
}

/// What follows from the end of a task.
pub enum Next {
    Task(ChatFileTask),
    /// The server has these lines of the journal.
    Trim(Vec<(String, Millis)>),
    Warn(Warning),
}

impl Saver {
    pub fn new(now: Millis) -> Self {
        Self {
            seen_at: now,
            ..Self::default()
        }
    }

    /// Asks for a save of what the store's `pages` stand for.
    pub fn request(&mut self, now: Millis) {
        let since = self.demand.map_or(now, |it| it.since);
        self.wants_glance |= self.demand.is_none() && self.running.is_none() && !self.is_fresh(now);
        self.demand = Some(Demand {
            since,
            due: (now + PAUSE_MS).min(since + LONGEST_WAIT_MS),
            is_forced: self.demand.is_some_and(|it| it.is_forced),
        });
    }

    /// Asks for a save whatever the file's metadata says.
    pub fn force(&mut self, now: Millis) {
        self.request(now);
        self.demand.iter_mut().for_each(|it| it.is_forced = true);
    }

    /// The user has done something.
    pub fn attend(&mut self) {
        self.unattended = 0;
    }

    /// Ends every wait.
    pub fn hurry(&mut self) {
        self.demand.iter_mut().for_each(|it| it.due = 0);
        (self.resting_until, self.wants_glance) = (0, false);
        self.attend();
        self.retry.stop_waiting();
    }

    /// The chat has been left, and the host will not save it any more.
    pub fn leave(&mut self) {
        // What is under way was meant for the open chat, and may wait for another's reply.
        if let Some(Running { stage, .. }) = self
            .running
            .take_if(|it| !matches!(it.stage, Stage::Saving(..)))
            && let Stage::Looking(demand) = stage
        {
            self.demand_again(demand);
        }
        self.hurry();
    }

    /// The page may be about to go, so there is no time for a look. Gives a save if one is due and safe.
    pub fn rush(&mut self, task: TaskId, store: &Store, now: Millis) -> Option<ChatFileTask> {
        self.hurry();
        if self.is_behind || !self.is_fresh(now) {
            return None;
        }
        let looking = self.running.as_ref().and_then(|it| match it.stage {
            Stage::Looking(demand) => Some(demand),
            _ => None,
        });
        let demand = self.demand.take().or(looking)?;
        self.run(task, Stage::Saving(demand, store.unsaved()), now);
        Some(ChatFileTask::Save)
    }

    /// Whether anything is left to save.
    pub fn has_work(&self) -> bool {
        let is_saving = |it: &Running| matches!(it.stage, Stage::Looking(_) | Stage::Saving(..));
        self.demand.is_some() || self.running.as_ref().is_some_and(is_saving)
    }

    /// Whether a save is under way, or has just ended.
    pub fn may_have_saved(&self, now: Millis) -> bool {
        let is_saving = |it: &Running| matches!(it.stage, Stage::Saving(..));
        self.running.as_ref().is_some_and(is_saving) || now < self.saved_at + FRESH_MS
    }

    /// Goes on where the saver of the very same messages in memory has left off.
    pub fn take_over(&mut self, earlier: Self, now: Millis) {
        (self.is_played, self.is_behind) = (earlier.is_played, earlier.is_behind);
        self.seen_at = earlier.seen_at;
        if earlier.has_work() {
            self.force(now);
        }
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    /// Has the file looked at, without a save.
    pub fn glance(&mut self) {
        self.wants_glance = true;
    }

    /// Takes a look at the file, whoever took it.
    pub fn see(&mut self, file: &FileComparison, store: &Store, now: Millis) {
        self.is_behind |= is_file_newer(file, store);
        self.seen_at = now;
    }

    pub fn deadline(&self) -> Option<Millis> {
        let pause = (PAUSE_MS * ((1 << self.unattended.min(10)) - 1)).min(RAREST_MS);
        let at = match self.demand {
            _ if self.running.is_some() => return None,
            _ if self.is_behind || self.wants_glance => 0,
            demand => demand?
                .due
                .max(self.resting_until)
                .max(self.saved_at + pause),
        };
        Some(at.max(self.retry.not_before()))
    }

    /// Begins what the deadline was for.
    pub fn start(&mut self, task: TaskId, now: Millis) -> ChatFileTask {
        let is_glance = std::mem::take(&mut self.wants_glance);
        let (stage, work) = match self.demand.take_if(|_| !is_glance && !self.is_behind) {
            Some(demand) => (Stage::Looking(demand), ChatFileTask::Look),
            None if self.is_behind => (Stage::CatchingUp, ChatFileTask::CatchUp),
            None => (Stage::Glancing, ChatFileTask::Look),
        };
        self.run(task, stage, now);
        work
    }

    pub fn is_running(&self, task: TaskId) -> bool {
        self.running.as_ref().is_some_and(|it| it.task == task)
    }

    /// Takes the end of the running task. A chat that `is_left` is not brought back once its file has gone.
    pub fn advance(
        &mut self,
        result: Result<Value, Text>,
        store: &mut Store,
        is_left: bool,
        now: Millis,
    ) -> Option<Next> {
        let Running { task, since, stage } = self.running.take()?;
        let value = match result {
            Ok(value) => value,
            Err(cause) => return self.fail(stage, cause, now),
        };
        let lines = match stage {
            Stage::CatchingUp => {
                self.is_behind = false;
                self.retry.succeed();
                return None;
            }
            Stage::Glancing => {
                self.see(&serde_json::from_value(value).ok()?, store, now);
                return None;
            }
            Stage::Looking(demand) => {
                let Ok(file) = serde_json::from_value::<FileComparison>(value) else {
                    return self.give_way(demand, now);
                };
                self.see(&file, store, now);
                if self.is_behind || is_left && file.file.is_none() {
                    self.is_behind = true;
                    self.demand_again(demand);
                    return None;
                }
                if demand.is_forced || !store.is_contained_in(&file.pages) {
                    self.run(task, Stage::Saving(demand, store.unsaved()), since);
                    return Some(Next::Task(ChatFileTask::Save));
                }
                store.unsaved()
            }
            Stage::Saving(demand, _) if value != true => return self.give_way(demand, now),
            Stage::Saving(_, lines) => {
                self.resting_until = now + REST * now.saturating_sub(since);
                (self.saved_at, self.seen_at) = (now, now);
                self.unattended += 1;
                lines
            }
        };
        self.retry.succeed();
        store.mark_saved(&lines);
        Some(Next::Trim(lines))
    }

    fn fail(&mut self, stage: Stage, cause: Text, now: Millis) -> Option<Next> {
        let cause = cause.into();
        let warning = match stage {
            Stage::Glancing => return None,
            Stage::CatchingUp => Warning::ChatNotLoaded { cause },
            Stage::Looking(demand) | Stage::Saving(demand, _) => {
                self.demand_again(demand);
                Warning::ChatNotSaved { cause }
            }
        };
        self.retry.fail(now).then_some(Next::Warn(warning))
    }

    /// The host was at work. The next look shows whether it has saved.
    fn give_way(&mut self, demand: Demand, now: Millis) -> Option<Next> {
        self.demand_again(demand);
        self.resting_until = now + PAUSE_MS;
        None
    }

    fn demand_again(&mut self, demand: Demand) {
        self.demand.get_or_insert(demand).is_forced |= demand.is_forced;
    }

    fn run(&mut self, task: TaskId, stage: Stage, since: Millis) {
        self.running = Some(Running { task, since, stage });
    }

    fn is_fresh(&self, now: Millis) -> bool {
        now < self.seen_at + FRESH_MS
    }
}
