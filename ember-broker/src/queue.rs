//! Paces the requests of one app session.
//!
//! A request's clock starts when it does, not when it was asked for. Otherwise the last
//! pictures of a gallery would time out without ever having been sent. What runs out is
//! the time since the server last sent something, so a slow connection is no failure.

use std::collections::VecDeque;

use crate::{Refusal, Request, limits};

/// Runs a few requests at a time, in order of arrival. Times are milliseconds on any one clock.
///
/// The caller picks the ids, and must not reuse one while it is in the queue. News about an id
/// that has left is ignored, since a chunk may arrive just after its request was aborted.
///
/// ```
/// use ember_broker::{UncheckedRequest, Queue, Refusal, Rules, Order};
///
/// let mut queue = Queue::default();
/// let request = Rules::new("localhost").check(UncheckedRequest::get("https://example.com/slow"))?;
/// queue.push('a', request, 500)?;
/// assert_eq!(queue.deadline(), Some(12_500));
/// queue.received('a', 1400, 10_000);
/// assert_eq!(queue.expire(12_500), []);
/// assert_eq!(queue.expire(22_000), [Order::Abort('a', Refusal::Silent { seconds: 12 })]);
/// # Ok::<(), Refusal>(())
/// ```
#[derive(Debug)]
pub struct Queue<Id> {
    running: Vec<Running<Id>>,
    waiting: VecDeque<(Id, Request)>,
}

/// What the caller must do next.
#[derive(Debug, PartialEq, Eq)]
pub enum Order<Id> {
    /// Send this request.
    Start(Id, Request),
    /// Stop this request and tell the app why. It has already left the queue.
    Abort(Id, Refusal),
}

impl<Id: Copy + Eq> Queue<Id> {
    /// Adds a request, which starts at once if there is room.
    pub fn push(&mut self, id: Id, request: Request, now: u64) -> Result<Vec<Order<Id>>, Refusal> {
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

    /// Counts one chunk of a response, and aborts the request once it passes the cap. The headers
    /// count as a chunk of no bytes.
    pub fn received(&mut self, id: Id, bytes: u64, now: u64) -> Vec<Order<Id>> {
        let Some(running) = self.running.iter_mut().find(|running| running.id == id) else {
            return Vec::new();
        };
        running.last_heard = now;
        running.allowed_silence = limits::SILENCE_MS;
        running.received = running.received.saturating_add(bytes);
        let (limit, refusal) = running.size_limit.clone();
        if running.received <= limit {
            return Vec::new();
        }
        self.running.retain(|running| running.id != id);
        self.start_waiting(vec![Order::Abort(id, refusal)], now)
    }

    /// Removes a running or waiting request that is done, has failed or was cancelled.
    pub fn finish(&mut self, id: Id, now: u64) -> Vec<Order<Id>> {
        self.running.retain(|running| running.id != id);
        self.waiting.retain(|(waiting, _)| *waiting != id);
        self.start_waiting(Vec::new(), now)
    }

    /// Aborts the requests whose time is up.
    pub fn expire(&mut self, now: u64) -> Vec<Order<Id>> {
        let aborts = self
            .running
            .extract_if(.., |running| running.deadline() <= now)
            .map(|running| Order::Abort(running.id, running.timeout()))
            .collect();
        self.start_waiting(aborts, now)
    }

    /// When [`expire`](Self::expire) next has something to do.
    pub fn deadline(&self) -> Option<u64> {
        self.running.iter().map(Running::deadline).min()
    }

    /// Empties the queue, and gives the ids that were running, then those that were waiting.
    pub fn drain(&mut self) -> Vec<Id> {
        let running = self.running.drain(..).map(|running| running.id);
        running
            .chain(self.waiting.drain(..).map(|(id, _)| id))
            .collect()
    }

    fn start_waiting(&mut self, mut orders: Vec<Order<Id>>, now: u64) -> Vec<Order<Id>> {
        while self.running.len() < limits::RUNNING
            && let Some((id, request)) = self.waiting.pop_front()
        {
            self.running.push(Running {
                id,
                started: now,
                last_heard: now,
                allowed_silence: time_to_answer(&request),
                received: 0,
                size_limit: request.size_limit(),
            });
            orders.push(Order::Start(id, request));
        }
        orders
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
    started: u64,
    last_heard: u64,
    allowed_silence: u64,
    received: u64,
    size_limit: (u64, Refusal),
}

impl<Id> Running<Id> {
    fn deadline(&self) -> u64 {
        let silent = self.last_heard.saturating_add(self.allowed_silence);
        silent.min(self.latest_end())
    }

    fn latest_end(&self) -> u64 {
        self.started.saturating_add(limits::TOTAL_MS)
    }

    fn timeout(&self) -> Refusal {
        if self.deadline() == self.latest_end() {
            return Refusal::TooSlow;
        }
        let seconds = self.allowed_silence / 1000;
        Refusal::Silent { seconds }
    }
}

/// How long the first sign of a response may take, in milliseconds.
fn time_to_answer(request: &Request) -> u64 {
    let upload = request.body_bytes() * 1000 / limits::UPLOAD_BYTES_PER_SECOND;
    if request.accepts_media() {
        upload + limits::MEDIA_START_MS
    } else {
        upload + limits::SILENCE_MS
    }
}
