//! Paces the requests of one app session.
//!
//! A request's clock starts when it does, not when it was asked for. Otherwise the last
//! pictures of a gallery would time out without ever having been sent.

use std::collections::VecDeque;

use crate::{Refusal, Request, limits};

/// Runs a few requests at a time, in order of arrival. Times are milliseconds on any one clock.
///
/// The caller picks the ids, and must not reuse one while it is in the queue. News about an id
/// that has left is ignored, since a chunk may arrive just after its request was aborted.
///
/// ```
/// use ember_broker::{Draft, Queue, Refusal, Rules, Step};
///
/// let mut queue = Queue::default();
/// let request = Rules::new("localhost").check(Draft::get("https://example.com/slow"))?;
/// queue.push('a', request, 500)?;
/// assert_eq!(queue.deadline(), Some(12_500));
/// assert_eq!(queue.expire(12_500), [Step::Abort('a', Refusal::TimedOut)]);
/// # Ok::<(), Refusal>(())
/// ```
#[derive(Debug)]
pub struct Queue<Id> {
    running: Vec<Running<Id>>,
    waiting: VecDeque<(Id, Request)>,
}

/// What the caller must do next.
#[derive(Debug, PartialEq, Eq)]
pub enum Step<Id> {
    /// Send this request.
    Start(Id, Request),
    /// Stop this request and tell the app why. It has already left the queue.
    Abort(Id, Refusal),
}

impl<Id: Copy + Eq> Queue<Id> {
    /// Adds a request, which starts at once if there is room.
    pub fn push(&mut self, id: Id, request: Request, now: u64) -> Result<Vec<Step<Id>>, Refusal> {
        let waiting_bytes: u64 = self
            .waiting
            .iter()
            .map(|(_, request)| request.body_bytes())
            .sum();
        if self.waiting.len() >= limits::WAITING
            || waiting_bytes + request.body_bytes() > limits::WAITING_BYTES
        {
            return Err(Refusal::QueueFull);
        }
        self.waiting.push_back((id, request));
        Ok(self.start_waiting(Vec::new(), now))
    }

    /// Counts one chunk of a response, and aborts the request once it passes the cap.
    pub fn received(&mut self, id: Id, bytes: u64, now: u64) -> Vec<Step<Id>> {
        let Some(running) = self.running.iter_mut().find(|running| running.id == id) else {
            return Vec::new();
        };
        running.received = running.received.saturating_add(bytes);
        if running.received <= limits::DOWNLOAD_BYTES {
            return Vec::new();
        }
        self.running.retain(|running| running.id != id);
        self.start_waiting(vec![Step::Abort(id, Refusal::TooLarge)], now)
    }

    /// Removes a running or waiting request that is done, has failed or was cancelled.
    pub fn finish(&mut self, id: Id, now: u64) -> Vec<Step<Id>> {
        self.running.retain(|running| running.id != id);
        self.waiting.retain(|(waiting, _)| *waiting != id);
        self.start_waiting(Vec::new(), now)
    }

    /// Aborts the requests whose time is up.
    pub fn expire(&mut self, now: u64) -> Vec<Step<Id>> {
        let aborts = self
            .running
            .extract_if(.., |running| running.deadline <= now)
            .map(|running| Step::Abort(running.id, Refusal::TimedOut))
            .collect();
        self.start_waiting(aborts, now)
    }

    /// When [`expire`](Self::expire) next has something to do.
    pub fn deadline(&self) -> Option<u64> {
        self.running.iter().map(|running| running.deadline).min()
    }

    /// Empties the queue, and gives the ids that were running, then those that were waiting.
    pub fn drain(&mut self) -> Vec<Id> {
        let running = self.running.drain(..).map(|running| running.id);
        running
            .chain(self.waiting.drain(..).map(|(id, _)| id))
            .collect()
    }

    fn start_waiting(&mut self, mut steps: Vec<Step<Id>>, now: u64) -> Vec<Step<Id>> {
        while self.running.len() < limits::RUNNING
            && let Some((id, request)) = self.waiting.pop_front()
        {
            let deadline = now.saturating_add(limits::TIMEOUT_MS);
            self.running.push(Running {
                id,
                deadline,
                received: 0,
            });
            steps.push(Step::Start(id, request));
        }
        steps
    }
}

impl<Id> Default for Queue<Id> {
    fn default() -> Self {
        Self {
            running: Vec::new(),
            waiting: VecDeque::new(),
        }
    }
}

#[derive(Debug)]
struct Running<Id> {
    id: Id,
    deadline: u64,
    received: u64,
}
