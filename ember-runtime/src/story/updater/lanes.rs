//! Gives the two lanes their turns.

use ember_variables::mvu::Outcome;
use serde_json::Value;

use super::desk::Desk;
use super::fields;
use super::listeners::Purpose;
use super::runner::Runner;
use super::tables::Tables;
use crate::protocol::TaskId;
use crate::story::lines::News;
use crate::story::seal::table_in;

#[derive(Default)]
pub struct Lanes {
    runner: Runner,
    tables: Tables,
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
    pub fn hear(&mut self, news: &News) {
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

    pub fn finished(&mut self, task: TaskId, value: Option<Value>) -> bool {
        let is_ours = self.runner.has_task(task) || self.tables.has_task(task);
        self.ended.extend(is_ours.then_some((task, value)));
        is_ours
    }

    pub fn abandon(&mut self) {
        self.runner.abandon();
        self.tables.abandon();
    }

    pub fn take_outcome(&mut self, purpose: Purpose, outcome: Outcome, desk: &mut Desk) {
        match purpose {
            Purpose::Fold => self
                .tables
                .take_checked(&table_in(&outcome.table), desk.story()),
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
        if self.is_paused {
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
        let tables = self.tables.advance(desk);
        desk.story().is_behind = tables.is_err();
        if let Err(index) = tables {
            return Err(self.runner.position(desk).map_or(index, |it| it.min(index)));
        }
        self.runner.advance(&mut self.tables, desk)?;
        let last = desk.story().mirror.length().saturating_sub(1);
        fields::follow(&mut self.tables, desk).map_err(|_| last)?;
        if std::mem::take(&mut self.runner.needs_save) | std::mem::take(&mut self.needs_save) {
            desk.cx.save_soon();
        }
        Ok(())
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
