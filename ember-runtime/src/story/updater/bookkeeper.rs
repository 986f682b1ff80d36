//! Asks the second model about one reply at a time.
//!
//! The reply's step says that this is due, so a reload or a swipe away and back loses nothing. The
//! runner then adds the answer to that step, and to no other.

use ember_text::{Text, text};
use ember_variables::mvu::Answered;
use serde_json::Value;

use super::books_prompt;
use super::changes_protocol::ChangesQuery;
use super::desk::{Desk, Wait};
use super::tables::Tables;
use crate::kernel::Context;
use crate::protocol::{MessageKey, Millis, TaskId};
use crate::story::costs::{SideCost, note_cost_at};
use crate::story::fold;
use crate::story::keeps_books;
use crate::story::lines::Story;
use crate::story::step::{Books, Part};

/// Some models reason for a minute before they answer.
const ANSWER_MS: Millis = 90_000;

#[derive(Default)]
pub struct Bookkeeper {
    request: Option<Request>,
    /// The stamp of a step, and what the runner is to add to it.
    pub answer: Option<(String, Answered)>,
    /// The steps that the player has asked about again. They need not be the last reply's.
    wanted: Vec<String>,
    last_number: u32,
}

struct Request {
    number: u32,
    task: TaskId,
    stamp: String,
    until: Millis,
    /// Its size, once it has been sent.
    bytes: Option<u32>,
}

impl Bookkeeper {
    pub fn is_busy(&self) -> bool {
        self.request.is_some() || self.answer.is_some()
    }

    pub fn is_at(&self, stamp: &str) -> bool {
        self.stamp() == Some(stamp) || self.wanted.iter().any(|it| it == stamp)
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.request.as_ref().map(|it| it.until)
    }

    pub fn ask_again(&mut self, message: MessageKey, story: &mut Story) {
        let index = story.mirror.index_of(message);
        let stamp = index.and_then(|it| Some(story.mirror.messages()[it].stamp()?.to_owned()));
        let is_kept = |it: &String| story.step(it).is_some_and(|it| it.books.is_some());
        if let Some(stamp) = stamp.filter(|it| is_kept(it) && !self.is_at(it)) {
            story.change_step(&stamp, |it| it.books = Some(Books::Due));
            self.wanted.push(stamp);
        }
    }

    pub fn note_sent(&mut self, number: u32, bytes: u32) {
        if let Some(request) = self.request.as_mut().filter(|it| it.number == number) {
            request.bytes = Some(bytes);
        }
    }

    /// Gives up what is under way if its text is no longer the one on show. The step stays due.
    pub fn check(&mut self, rewritten: &[MessageKey], cx: &mut Context) {
        let (is_chosen, now) = (keeps_books(cx), cx.now());
        let Some((stamp, story)) = self.stamp().zip(cx.story()) else {
            return;
        };
        let message = (story.mirror.position(stamp)).and_then(|it| story.mirror.finished().get(it));
        if !is_chosen || message.is_none_or(|it| rewritten.contains(&it.key)) {
            self.cancel(cx);
        } else if self.deadline().is_some_and(|it| it <= now) {
            self.fail(
                text!("it did not answer within {} seconds", ANSWER_MS / 1000),
                cx,
            );
        }
    }

    pub fn cancel(&mut self, cx: &mut Context) {
        self.answer = None;
        if let Some(request) = self.request.take() {
            let number = request.number;
            cx.query(ChangesQuery::StopBookkeeper { number });
            request.note_cost(0, cx);
            cx.story().into_iter().for_each(|it| it.news.has_any = true);
        }
    }

    /// The chat that it was about is no longer open.
    pub fn forget_chat(&mut self, cx: &mut Context) {
        self.request.iter_mut().for_each(|it| it.bytes = None);
        self.cancel(cx);
        self.wanted.clear();
    }

    /// Nothing asks about this reply again but the player.
    pub fn fail(&mut self, cause: Text, cx: &mut Context) {
        if let Some(stamp) = self.request.as_ref().map(|it| it.stamp.clone()) {
            self.cancel(cx);
            note_failure(&stamp, cause, cx);
        }
    }

    /// No prompt is to wait for an answer that the host does not take.
    pub fn drop_answer(&mut self, cx: &mut Context) {
        if let Some((stamp, _)) = self.answer.take() {
            note_failure(&stamp, text!("the message has changed"), cx);
        }
    }

    /// Returns whether the task was the request.
    pub fn finished(
        &mut self,
        task: TaskId,
        result: &Result<Value, Text>,
        cx: &mut Context,
    ) -> bool {
        let Some(request) = self.request.take_if(|it| it.task == task) else {
            return false;
        };
        let answer = result
            .clone()
            .map(|it| it.as_str().unwrap_or_default().to_owned());
        request.note_cost(answer.as_ref().map_or(0, String::len), cx);
        match answer.and_then(|it| books_prompt::read(&it, cx)) {
            Ok(answered) => self.answer = Some((request.stamp, answered)),
            Err(cause) => note_failure(&request.stamp, cause, cx),
        }
        true
    }

    /// Starts the next request. Every step has been made by now.
    pub fn advance(&mut self, tables: &mut Tables, desk: &mut Desk) -> Result<(), Wait> {
        let is_free = keeps_books(desk.cx) && !self.is_busy();
        let Some((index, stamp)) = is_free.then(|| self.next(desk.story())).flatten() else {
            return Ok(());
        };
        // Exactly what the commands will be run on, or a click would count twice or not at all.
        let mut table = tables.start_of(&stamp, desk)?;
        let story = desk.story();
        let step = story.step(&stamp).ok_or(Wait)?;
        let (parts, run) = (
            story.record.parts(&stamp, step).into_iter(),
            step.booked_run(),
        );
        let earlier = parts.take_while(|it| !matches!(it, Part::Run(at, _) if *at == run));
        earlier.for_each(|it| fold::apply(it, &mut table));
        let added = step
            .runs
            .get(run)
            .and_then(|it| Some(it.added.as_ref()?.trim().into()));
        let has_card = !desk.permit.subject().is_player;
        let request = books_prompt::request(index, added, &table, has_card, desk.cx);
        desk.story().bookkeeping.reading = Some((index, table));
        self.wanted.retain(|it| *it != stamp);
        self.last_number += 1;
        let number = self.last_number;
        self.request = Some(Request {
            number,
            task: desk
                .cx
                .query(ChangesQuery::AskBookkeeper { number, request }),
            stamp,
            until: desk.cx.now() + ANSWER_MS,
            bytes: None,
        });
        Ok(())
    }

    fn stamp(&self) -> Option<&str> {
        let asked = self.request.as_ref().map(|it| &*it.stamp);
        asked.or(self.answer.as_ref().map(|it| &*it.0))
    }

    /// An earlier reply that is still due costs a request only if the player says so.
    fn next(&mut self, story: &mut Story) -> Option<(usize, String)> {
        let last = story
            .mirror
            .latest_reply()
            .map(|it| &story.mirror.messages()[it]);
        let last = last.and_then(|it| it.stamp()).map(str::to_owned);
        let mut due = |stamp: &String| {
            let index = story.mirror.position(stamp)?;
            let step = story.step(stamp).filter(|it| it.checkpoint.is_none())?;
            let is_due = step.books == Some(Books::Due) && index < story.mirror.finished().len();
            (is_due && story.line(stamp).is_some()).then(|| (index, stamp.clone()))
        };
        self.wanted.retain(|it| due(it).is_some());
        self.wanted.iter().chain(&last).filter_map(due).min()
    }
}

impl Request {
    fn note_cost(&self, received: usize, cx: &mut Context) {
        if let Some(sent) = self.bytes {
            let cost = SideCost::of_bytes(None, [sent, received.try_into().unwrap_or(u32::MAX)]);
            note_cost_at(&self.stamp, &cost, cx);
        }
    }
}

fn note_failure(stamp: &str, cause: Text, cx: &mut Context) {
    let books = Some(Books::Failed(cause.clipped(300).into()));
    if let Some(story) = cx.story() {
        story.change_step(stamp, |it| it.books = books);
    }
    cx.save_soon();
}
