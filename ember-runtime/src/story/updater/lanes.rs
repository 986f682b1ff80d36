//! Gives the two lanes their turns.

use ember_text::text;
use ember_variables::mvu::Outcome;
use serde_json::Value;

use super::bars;
use super::bookkeeper::Bookkeeper;
use super::changes_protocol::{ChangesReport, Wish};
use super::corrections::{self, Corrections};
use super::desk::Desk;
use super::fields;
use super::listeners::Purpose;
use super::runner::Runner;
use super::tables::Tables;
use super::views::Views;
use crate::kernel::{App, Context, Finished};
use crate::protocol::TaskId;
use crate::story::correction::Correction;
use crate::story::costs::{SideCost, note_cost};
use crate::story::lines::News;
use crate::text::parse_json;

#[derive(Default)]
pub struct Lanes {
    runner: Runner,
    tables: Tables,
    corrections: Corrections,
    pub views: Views,
    /// The ends of their tasks. A failure has no value.
    ended: Vec<(TaskId, Option<Value>)>,
    /// The table that the chat has opened with has been looked at.
    has_begun: bool,
    /// Whether anything has changed since their tasks began.
    has_news: bool,
    /// A task has failed for no reason that the mirror shows, so they wait for its next change.
    is_paused: bool,
    needs_save: bool,
}

impl Lanes {
    pub fn bookkeeper(&self) -> &Bookkeeper {
        &self.runner.bookkeeper
    }

    /// Ends what the player or the second model has under way, as the updater stops or the chat closes.
    pub fn stop(&mut self, cx: &mut Context) {
        self.corrections.refuse_all(cx);
        self.runner.bookkeeper.forget_chat(cx);
    }

    pub fn report(&mut self, report: ChangesReport, cx: &mut Context) {
        let bookkeeper = &mut self.runner.bookkeeper;
        self.is_paused = false;
        match report {
            ChangesReport::ChangesInView {
                messages,
                opened,
                has_values,
            } => self.views.follow(messages, opened, has_values),
            ChangesReport::Correct { number, wish } => match self.correction(wish) {
                Some(correction) => self.corrections.push(number, correction),
                None => corrections::end(number, Err(text!("this value is no longer there")), cx),
            },
            ChangesReport::AskAgain { message } => cx
                .story()
                .into_iter()
                .for_each(|it| bookkeeper.ask_again(message, it)),
            ChangesReport::ModelAnswered {
                call,
                sent,
                received,
            } => {
                let app = cx.caller(call).and_then(App::title).unwrap_or_default();
                note_cost(SideCost::of_bytes(Some(app), [sent, received]), cx);
            }
            ChangesReport::StopBookkeeping => bookkeeper.fail(text!("you have stopped it"), cx),
            ChangesReport::BookkeeperAsked { number, bytes } => bookkeeper.note_sent(number, bytes),
        }
    }

    pub fn hear(&mut self, news: &News, cx: &mut Context) {
        self.runner.bookkeeper.check(&news.rewritten, cx);
        (self.has_news, self.is_paused) = (true, false);
        news.new_tables
            .iter()
            .for_each(|it| self.tables.note_replaced(*it));
        for message in &news.swiped {
            self.tables.forget(*message);
            self.tables.doubt(*message);
        }
        self.runner.untagged.extend(&news.continued);
    }

    pub fn finished(&mut self, finished: Finished, cx: &mut Context) -> bool {
        let Finished { task, result, .. } = finished;
        if self.corrections.finished(task) || self.runner.bookkeeper.finished(task, &result, cx) {
            self.is_paused = false;
            return true;
        }
        let is_ours = self.runner.has_task(task) || self.tables.has_task(task);
        self.ended.extend(is_ours.then_some((task, result.ok())));
        is_ours
    }

    pub fn abandon(&mut self) {
        self.runner.abandon();
        self.tables.abandon();
        self.corrections.abandon();
    }

    pub fn take_outcome(&mut self, purpose: Purpose, outcome: Outcome, desk: &mut Desk) {
        match purpose {
            Purpose::Fold => self.tables.take_checked(&outcome, desk.story()),
            Purpose::Correction => self.corrections.take_outcome(outcome, desk),
            _ => self.runner.take_outcome(outcome, &mut self.tables, desk),
        }
    }

    /// Does what can be done now. The error has the first message whose variables are still due.
    pub fn advance(&mut self, desk: &mut Desk) -> Result<(), usize> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.begin(desk);
        }
        for (task, value) in std::mem::take(&mut self.ended) {
            let has_failed = match self.tables.has_task(task) {
                true => {
                    self.tables.finished(value.as_ref(), desk.story());
                    value.is_none()
                }
                false => self
                    .runner
                    .finished(value, &mut self.tables, desk)
                    .is_none(),
            };
            self.is_paused |= has_failed && !self.has_news;
        }
        self.has_news &= self.runner.is_at_host() || self.tables.is_at_host();
        self.runner.bookkeeper.check(&[], desk.cx);
        if self.is_paused {
            self.runner.bookkeeper.drop_answer(desk.cx);
            desk.story().is_behind = false;
            return Ok(());
        }
        // A new text changes the message, and with it the place of any task for its table.
        if let Some(index) = self
            .runner
            .position(desk)
            .filter(|_| self.runner.is_storing())
        {
            return Err(index);
        }
        fields::skip_untracked_past(desk);
        let tables = self.tables.advance(desk);
        desk.story().is_behind = tables.is_err();
        if let Err(index) = tables {
            return Err(self.runner.position(desk).map_or(index, |it| it.min(index)));
        }
        let length = desk.story().mirror.length();
        if self.corrections.end_made(desk.cx) {
            bars::start_again(desk.story().mirror.latest_reply(), true, desk.cx);
        }
        for message in std::mem::take(&mut self.runner.booked) {
            bars::start_again(desk.story().mirror.index_of(message), false, desk.cx);
        }
        let running = self.runner.position(desk).unwrap_or(length);
        (self.corrections.advance(&mut self.tables, desk)).map_err(|_| running)?;
        self.runner.advance(&mut self.tables, desk)?;
        let last = desk.story().mirror.length().saturating_sub(1);
        fields::follow(&mut self.tables, desk).map_err(|_| last)?;
        if std::mem::take(&mut self.runner.needs_save) | std::mem::take(&mut self.needs_save) {
            desk.cx.save_soon();
        }
        let bookkeeper = &mut self.runner.bookkeeper;
        (bookkeeper.advance(&mut self.tables, desk))
            .and_then(|()| self.views.advance(bookkeeper, &mut self.tables, desk))
            .map_err(|_| length)
    }

    fn correction(&self, wish: Wish) -> Option<Correction> {
        Some(match wish {
            Wish::Set { path, json } => Correction::Set {
                path,
                value: json.map(|it| parse_json(&it)).transpose().ok()?,
            },
            Wish::Lock { path, is_locked } => Correction::Lock { path, is_locked },
            Wish::TakeBack { id } => Correction::TakeBack {
                difference: self.views.entry(&id)?.difference.clone(),
                fields: self.views.entry(&id)?.fields.to_vec(),
                id,
            },
        })
    }

    /// The chat has opened, and others may have played on in it.
    fn begin(&mut self, desk: &mut Desk) {
        let story = desk.story();
        if let Some(latest) = story.mirror.latest_table() {
            self.tables.doubt(story.mirror.messages()[latest].key);
        }
        let moved = story.bring_unsaved_to_present();
        if !moved.is_empty() {
            self.needs_save = desk.cx.write(desk.permit, None, moved).is_ok();
        }
    }
}
