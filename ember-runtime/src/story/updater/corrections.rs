//! Takes the player's corrections past the card's schema and into the record, one at a time.

use std::collections::VecDeque;

use ember_text::{Text, text};
use ember_variables::mvu::{self, Message, Outcome, Scripts, Source};
use serde_json::Value;

use super::changes_protocol::ChangesQuery;
use super::desk::{Desk, Wait};
use super::listeners::Purpose;
use super::tables::Tables;
use crate::kernel::Context;
use crate::protocol::TaskId;
use crate::story::changes;
use crate::story::correction::Correction;
use crate::story::seal::fingerprint;

#[derive(Default)]
pub struct Corrections {
    /// Each with the extension's number for it.
    waiting: VecDeque<(u32, Correction)>,
    /// The stamp and the table with which the first is at the schema.
    checking: Option<(String, Value)>,
    /// Those that are in the record, each with its task until the journal has it too.
    made: Vec<(u32, Option<TaskId>)>,
}

impl Corrections {
    pub fn push(&mut self, number: u32, correction: Correction) {
        self.waiting.push_back((number, correction));
    }

    /// A script has gone, so the schema is asked again if it is still there.
    pub fn abandon(&mut self) {
        self.checking = None;
    }

    /// The chat has closed, or the updater is off.
    pub fn refuse_all(&mut self, cx: &mut Context) {
        for (number, _) in std::mem::take(&mut self.waiting) {
            end(
                number,
                Err(text!("Ember does not keep this chat's variables")),
                cx,
            );
        }
        for (number, _) in std::mem::take(self).made {
            end(number, Ok(()), cx);
        }
    }

    /// Returns whether the task was one of these.
    pub fn finished(&mut self, task: TaskId) -> bool {
        let made = self.made.iter_mut().find(|it| it.1 == Some(task));
        made.map(|it| it.1 = None).is_some()
    }

    /// The tables show all that is in the record. Returns whether any correction has just ended.
    pub fn end_made(&mut self, cx: &mut Context) -> bool {
        let ended = Vec::from_iter(self.made.extract_if(.., |it| it.1.is_none()));
        ended.iter().for_each(|it| end(it.0, Ok(()), cx));
        if !ended.is_empty() {
            cx.save_soon();
        }
        !ended.is_empty()
    }

    pub fn advance(&mut self, tables: &mut Tables, desk: &mut Desk) -> Result<(), Wait> {
        while let Some((_, correction)) = self.waiting.front_mut() {
            if self.checking.is_some() || !desk.have_scripts_started {
                return Err(Wait);
            }
            let Some((stamp, line)) = tables.present(desk)? else {
                // The other lane is making its step.
                return Ok(());
            };
            let table = tables.result(&stamp, line, desk)?;
            correction.follow_renames(&table);
            match correction.command(&table) {
                Ok(Some(command)) => {
                    let scripts = Scripts {
                        events: Vec::new(),
                        ..desk.listeners.scripts()
                    };
                    let message = Message {
                        text: "",
                        expanded: "",
                        source: Source::Other,
                    };
                    let mut exact = table.clone();
                    // Or a list of two texts would be taken for a value with its description.
                    if let Some(schema) = exact["schema"].as_object_mut() {
                        schema.insert("strictSet".into(), true.into());
                    }
                    let progress = mvu::start_with(exact, message, &[command], &scripts);
                    self.checking = Some((stamp, table));
                    desk.listeners.drive(Purpose::Correction, progress, desk.cx);
                }
                Ok(None) => self.record(&stamp, &table, Ok(table.clone()), desk),
                Err(cause) => self.record(&stamp, &table, Err(cause), desk),
            }
        }
        Ok(())
    }

    pub fn take_outcome(&mut self, outcome: Outcome, desk: &mut Desk) {
        let (Some((stamp, old)), Some((_, correction))) =
            (self.checking.take(), self.waiting.front())
        else {
            return;
        };
        let is_same = fingerprint(&old["stat_data"]) == fingerprint(&outcome.table["stat_data"]);
        let new = match outcome.skipped.first() {
            Some(skipped) => Err(skipped.reason.text()),
            None if is_same => Ok(old.clone()),
            None => Ok(correction.result(&old, &outcome.table)),
        };
        self.record(&stamp, &old, new, desk);
    }

    fn record(&mut self, stamp: &str, old: &Value, new: Result<Value, Text>, desk: &mut Desk) {
        let Some((number, correction)) = self.waiting.pop_front() else {
            return;
        };
        let task = new.and_then(|new| {
            let change = correction.change(old, &new);
            if change.patch.is_empty() && !change.has_remark() {
                return Ok(None);
            }
            let task = changes::record(desk.cx, desk.permit, None, stamp, change, [old, &new]);
            task.map(Some).map_err(|it| it.text())
        });
        match task {
            Ok(Some(task)) => self.made.push((number, Some(task))),
            ended => end(number, ended.map(drop), desk.cx),
        }
    }
}

pub fn end(number: u32, outcome: Result<(), Text>, cx: &mut Context) {
    let refusal = outcome.err().map(Into::into);
    cx.query(ChangesQuery::CorrectionEnded { number, refusal });
}
