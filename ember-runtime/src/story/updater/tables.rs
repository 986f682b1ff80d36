//! Folds the steps, and stores each table that does not show their result.

use std::collections::HashSet;

use ember_variables::Patch;
use ember_variables::mvu::{Outcome, table};
use indexmap::IndexMap;
use serde_json::Value;

use super::desk::{Desk, Wait, variables_in};
use super::listeners::Purpose;
use super::protocol::{StoryQuery, StoryTask, SwipePlace};
use crate::protocol::{Mark, MessageKey, TaskId};
use crate::story::lines::Story;
use crate::story::seal::{Line, Seal, table_in};
use crate::story::step::{Author, Change, Part, Step};
use crate::story::{OPENING, fold};

/// The results that are kept in memory.
const REMEMBERED: usize = 6;

#[derive(Default)]
pub struct Tables {
    results: IndexMap<Line, Value>,
    /// The messages whose tables are to be read before their seals are believed.
    doubted: HashSet<MessageKey>,
    /// Those whose tables are known to be somebody else's.
    foreign: HashSet<MessageKey>,
    /// No table before this one was due at the last look.
    right_until: usize,
    /// The table that was read last.
    read: Option<(SwipePlace, Value)>,
    /// The steps that are still to be folded, the next one last.
    path: Vec<(String, Line)>,
    folding: Option<Folding>,
    /// The swipes that are to lose their tables.
    cleaning: Vec<(MessageKey, usize)>,
    task: Option<(TaskId, Option<SwipePlace>)>,
    /// The seal that is being stored.
    sealing: Option<(SwipePlace, Seal)>,
}

/// A step that is partly applied.
struct Folding {
    stamp: String,
    line: Line,
    /// With what the schema has said anew.
    step: Step,
    parts_done: usize,
    table: Value,
    is_asking: bool,
}

impl Tables {
    pub fn doubt(&mut self, message: MessageKey) {
        self.doubted.insert(message);
        self.read.take_if(|it| it.0.message == message);
    }

    pub fn note_replaced(&mut self, message: MessageKey) {
        self.doubt(message);
        self.foreign.insert(message);
    }

    /// Whatever table the message has now is accounted for by its step.
    pub fn forget(&mut self, message: MessageKey) {
        self.doubted.remove(&message);
        self.foreign.remove(&message);
    }

    /// A reply has come, so old tables go, as in MVU. Only those go that can be made again.
    pub fn clean_up(&mut self, story: &mut Story) {
        for index in table::due_for_cleaning(story.mirror.length()) {
            let message = story.mirror.messages()[index].clone();
            for (number, swipe) in message.swipes.iter().enumerate() {
                if swipe.has_table() && swipe.stamp().is_some_and(|it| story.line(it).is_some()) {
                    self.cleaning.push((message.key, number));
                }
            }
        }
    }

    pub fn is_at_host(&self) -> bool {
        self.task.is_some()
    }

    pub fn has_task(&self, task: TaskId) -> bool {
        self.task.is_some_and(|it| it.0 == task)
    }

    /// A script has gone, so the schema is asked again if it is still there.
    pub fn abandon(&mut self) {
        self.folding = None;
    }

    pub fn finished(&mut self, value: Option<&Value>, story: &mut Story) {
        // The host may not have taken it, as when a later Ember has marked the message.
        if let Some((place, seal)) = self.sealing.take().filter(|_| value.is_some())
            && let Some(index) = story.mirror.index_of(place.message)
            && let message = &story.mirror.messages()[index]
            && message.swipe == place.swipe
            && message.seal() != Some(&*seal.text())
        {
            story.mirror.seal(index, seal);
        }
        let reading = self.task.take().and_then(|it| it.1);
        let table = value
            .and_then(Value::as_str)
            .map(|it| table_in(&variables_in(it)));
        self.read = reading.zip(table);
    }

    /// The schema has had its say on the run that is being folded.
    pub fn take_checked(&mut self, outcome: &Outcome, story: &mut Story) {
        let Some(folding) = self.folding.as_mut() else {
            return;
        };
        let parts = story.record.parts(&folding.stamp, &folding.step);
        if let Some(&Part::Run(at, _)) = parts.get(folding.parts_done) {
            let run = &mut folding.step.runs[at];
            run.checked_on = Some(fold::basis(&folding.table));
            folding.table = fold::unchecked(run, folding.table.take());
            run.checked = Patch::relative(&folding.table, &table_in(&outcome.table));
            run.replace_refusals(&outcome.skipped);
            fold::finish(run, &mut folding.table);
            folding.parts_done += 1;
        }
        folding.is_asking = false;
    }

    /// Does what can be done now. The error has the first message whose table is still due.
    pub fn advance(&mut self, desk: &mut Desk) -> Result<(), usize> {
        let mut from = self.first_unsure(desk.story());
        while let Some(index) = self.next_due(from, desk.story()) {
            self.right_until = index;
            let doubts = self.doubted.len();
            match self.visit(index, desk) {
                Ok(()) => from = index,
                // An earlier table has to be read first.
                Err(Wait) if self.doubted.len() > doubts && !self.is_waiting() => from = 0,
                Err(Wait) => return Err(index),
            }
        }
        self.right_until = desk.story().mirror.finished().len();
        let length = desk.story().mirror.length();
        if let Some(line) = desk.story().line(OPENING).filter(|_| length == 0) {
            self.reach(OPENING, line, desk).map_err(|_| length)?;
            desk.story().opening = Some(self.results[&line].to_string());
        }
        while !self.is_waiting() {
            let Some((message, swipe)) = self.cleaning.pop() else {
                return Ok(());
            };
            self.clean(message, swipe, desk);
        }
        Err(length)
    }

    /// The variables after the step with this stamp, for the other lane.
    pub fn result(&mut self, stamp: &str, line: Line, desk: &mut Desk) -> Result<Value, Wait> {
        if self.reach(stamp, line, desk).is_err() {
            self.advance(desk).map_err(|_| Wait)?;
            self.reach(stamp, line, desk)?;
        }
        Ok(self.results[&line].clone())
    }

    /// The table that the step with this stamp starts from.
    pub fn start_of(&mut self, stamp: &str, desk: &mut Desk) -> Result<Value, Wait> {
        let step = desk.story().step(stamp).ok_or(Wait)?;
        if let Some(table) = &step.checkpoint {
            return Ok(table.clone());
        }
        let after = step.after.clone().ok_or(Wait)?;
        let line = desk.story().line(&after).ok_or(Wait)?;
        self.result(&after, line, desk)
    }

    /// The step that a change to the present goes into. `None` while that has yet to be made.
    pub fn present(&mut self, desk: &mut Desk) -> Result<Option<(String, Line)>, Wait> {
        let story = desk.story();
        let length = story.mirror.length();
        // A reply that is being continued has its step, unlike a new one.
        let is_made = story
            .step_at(length.saturating_sub(1))
            .is_some_and(Step::is_made);
        let count = if is_made {
            length
        } else {
            story.mirror.finished().len()
        };
        let Some(last) = count.checked_sub(1) else {
            return Ok(story.line(OPENING).map(|it| (OPENING.into(), it)));
        };
        let message = &story.mirror.messages()[last];
        let has_own_table = message.has_table() && (!message.has_arrived || last == 0);
        if has_own_table && story.line_at(last).is_none() {
            self.make_checkpoint(last, desk)?;
        }
        Ok(desk.story().line_at(last))
    }

    /// Starts the record anew from the table that this message has.
    pub fn make_checkpoint(&mut self, index: usize, desk: &mut Desk) -> Result<(), Wait> {
        let table = self.read(index, desk)?;
        let story = desk.story();
        self.forget(story.mirror.messages()[index].key);
        let stamp = story.stamp(index).ok_or(Wait)?;
        story.change_step(&stamp, |step| {
            (step.checkpoint, step.runs) = (Some(table.clone()), Vec::new());
        });
        let is_whole = story.record.changes(&stamp).next().is_none();
        let line = story.line(&stamp).filter(|_| is_whole).unwrap_or_default();
        story.mirror.seal(index, Seal::new(line, &table));
        Ok(())
    }

    fn is_waiting(&self) -> bool {
        self.task.is_some() || self.folding.as_ref().is_some_and(|it| it.is_asking)
    }

    /// Spares each event a look at the whole chat.
    fn first_unsure(&mut self, story: &mut Story) -> usize {
        // A chat that has got shorter needs tables further back.
        let length = story.mirror.finished().len();
        let needed = length.saturating_sub(table::NEEDED_MESSAGES + 1);
        let from = (self.right_until.min(needed)).min(story.mirror.take_first_change());
        let doubted = (self.doubted.iter()).filter_map(|it| story.mirror.index_of(*it));
        let from = doubted.fold(from, usize::min);
        debug_assert!(self.next_due(0, story).is_none_or(|it| it >= from));
        from
    }

    fn next_due(&self, from: usize, story: &mut Story) -> Option<usize> {
        let length = story.mirror.finished().len();
        (from..length).find(|&index| {
            let message = &story.mirror.messages()[index];
            let (key, has_table) = (message.key, message.has_table());
            if !has_table && !is_needed(index, length) {
                return false;
            }
            let sealed = message.seal().and_then(Seal::read).filter(|_| has_table);
            let has_changes =
                (message.stamp()).is_some_and(|it| story.record.changes(it).next().is_some());
            let is_copy = message.has_arrived && index > 0;
            match story.line_at(index) {
                Some((_, line)) => {
                    sealed.is_none_or(|it| it.line != line) || self.doubted.contains(&key)
                }
                None => has_table && has_changes && !is_copy && story.head(index) == index,
            }
        })
    }

    fn visit(&mut self, index: usize, desk: &mut Desk) -> Result<(), Wait> {
        let Some((stamp, line)) = desk.story().line_at(index) else {
            return self.make_checkpoint(index, desk);
        };
        let message = desk.story().mirror.messages()[index].clone();
        let seal = message.seal().and_then(Seal::read);
        if message.has_table() {
            let table = self.read(index, desk)?;
            if let Some(seal) = seal.filter(|it| it.fits(&table)) {
                self.forget(message.key);
                self.remember(seal.line, table);
                if seal.line == line {
                    return Ok(());
                }
            } else if seal.is_some() || self.foreign.contains(&message.key) {
                self.foreign.insert(message.key);
                // Against what it replaced, so that a click which it never showed is kept too.
                let replaced = seal
                    .map(|it| it.line)
                    .filter(|it| self.results.contains_key(it));
                if replaced.is_none() {
                    self.reach(&stamp, line, desk)?;
                }
                self.adopt(index, &stamp, replaced.unwrap_or(line), &table, desk);
                return Ok(());
            }
        }
        self.reach(&stamp, line, desk)?;
        if self.is_waiting() {
            return Err(Wait);
        }
        let table = &self.results[&line];
        let seal = Seal::new(line, table);
        (self.sealing, self.read) = (Some((SwipePlace::of(&message), seal)), None);
        let mark = Mark {
            seal: Some(seal.text()),
            ..message.selected().mark.clone().unwrap_or_default()
        };
        let task = StoryTask::store(SwipePlace::of(&message), table, Some(mark));
        self.task = Some((desk.cx.act(desk.permit, None, task), None));
        self.forget(message.key);
        Err(Wait)
    }

    /// Records a table that somebody else has written as one change of its step.
    fn adopt(&mut self, index: usize, stamp: &str, replaced: Line, given: &Value, desk: &mut Desk) {
        let (now, story, old) = (desk.cx.now(), desk.story(), &self.results[&replaced]);
        if !Seal::new(0, old).fits(given) {
            let change = Change {
                by: Author::Other,
                patch: Patch::relative(old, given),
                ..Change::default()
            };
            let entries = story.place(stamp, change, Patch::relative(given, old), now);
            story.keep(entries);
        }
        story.mirror.seal(index, Seal::new(0, given));
        self.forget(story.mirror.messages()[index].key);
    }

    fn read(&mut self, index: usize, desk: &mut Desk) -> Result<Value, Wait> {
        let place = SwipePlace::of(&desk.story().mirror.messages()[index]);
        if let Some((_, table)) = self.read.as_ref().filter(|it| it.0 == place) {
            return Ok(table.clone());
        }
        if !self.is_waiting() {
            desk.spend()?;
            self.task = Some((
                desk.cx.query(StoryQuery::ReadSwipeVariables { place }),
                Some(place),
            ));
        }
        Err(Wait)
    }

    fn remember(&mut self, line: Line, table: Value) {
        self.results.shift_remove(&line);
        self.results.insert(line, table);
        if self.results.len() > REMEMBERED {
            self.results.shift_remove_index(0);
        }
    }

    /// Gets the variables after this step among the results.
    fn reach(&mut self, stamp: &str, line: Line, desk: &mut Desk) -> Result<(), Wait> {
        while !self.results.contains_key(&line) {
            if self.is_waiting() {
                return Err(Wait);
            }
            let story = desk.story();
            self.folding
                .take_if(|it| story.line(&it.stamp) != Some(it.line));
            if self.folding.is_none() {
                self.folding = Some(self.next_step(stamp, line, story)?);
            }
            desk.spend()?;
            self.fold(desk)?;
        }
        Ok(())
    }

    /// The first step on the way to this one whose result is not at hand.
    fn next_step(&mut self, stamp: &str, line: Line, story: &mut Story) -> Result<Folding, Wait> {
        if self.path.first().is_none_or(|it| it.1 != line) {
            self.path = vec![(stamp.into(), line)];
        }
        while self
            .path
            .last()
            .is_some_and(|it| self.results.contains_key(&it.1))
        {
            self.path.pop();
        }
        loop {
            let (stamp, line) = self.path.last().cloned().ok_or(Wait)?;
            let message = story
                .mirror
                .position(&stamp)
                .map(|it| &story.mirror.messages()[it]);
            let cache = message.filter(|it| {
                it.has_table() && !it.is_unfinished && !self.foreign.contains(&it.key)
            });
            if let Some(cache) = cache.filter(|it| {
                it.seal()
                    .and_then(Seal::read)
                    .is_some_and(|it| it.line == line)
            }) {
                self.doubt(cache.key);
                return Err(Wait);
            }
            let step = story.step(&stamp).cloned().ok_or(Wait)?;
            let table = match (&step.checkpoint, &step.after) {
                (Some(table), _) => table.clone(),
                (None, after) => {
                    let after = after.clone().ok_or(Wait)?;
                    let before = story.line(&after).ok_or(Wait)?;
                    let Some(table) = self.results.get(&before) else {
                        self.path.push((after, before));
                        continue;
                    };
                    table.clone()
                }
            };
            self.path.pop();
            return Ok(Folding {
                stamp,
                line,
                step,
                parts_done: 0,
                table,
                is_asking: false,
            });
        }
    }

    /// Goes on with the step that is being folded.
    fn fold(&mut self, desk: &mut Desk) -> Result<(), Wait> {
        let folding = self.folding.as_mut().ok_or(Wait)?;
        let (has_schema, have_started) =
            (desk.listeners.scripts().schema, desk.have_scripts_started);
        let (now, story) = (desk.cx.now(), desk.story());
        let counts = !story.is_taken_back(&folding.stamp);
        let mut question = None;
        for part in (story
            .record
            .parts(&folding.stamp, &folding.step)
            .into_iter())
        .skip(folding.parts_done)
        {
            match part {
                Part::Run(..) if !counts => {}
                Part::Run(_, run)
                    if run
                        .checked_on
                        .is_some_and(|it| it != fold::basis(&folding.table))
                        && (has_schema || !have_started) =>
                {
                    if !have_started {
                        return Err(Wait);
                    }
                    question = Some(fold::start_checked(run, folding.table.clone()));
                    break;
                }
                _ => fold::apply(part, &mut folding.table),
            }
            folding.parts_done += 1;
        }
        if let Some(progress) = question {
            folding.is_asking = true;
            desk.listeners.drive(Purpose::Fold, progress, desk.cx);
            return Err(Wait);
        }
        let Folding {
            stamp,
            line,
            step,
            table,
            ..
        } = self.folding.take().ok_or(Wait)?;
        if let Some(stored) = story
            .step(&stamp)
            .filter(|it| it.runs != step.runs)
            .cloned()
        {
            story.replace_step(
                &stamp,
                Step {
                    runs: step.runs.clone(),
                    ..stored
                },
            );
        }
        let before = step
            .after
            .as_ref()
            .and_then(|it| self.results.get(&story.line(it)?));
        if let Some(before) = step.checkpoint.as_ref().or(before).filter(|_| counts) {
            story.condense(&stamp, &step, before, now);
            story.look_for_repeat(&stamp, &step, before, now);
        }
        self.remember(line, table);
        Ok(())
    }

    fn clean(&mut self, message: MessageKey, swipe: usize, desk: &mut Desk) {
        let mirror = &desk.story().mirror;
        let Some((index, message)) = mirror
            .index_of(message)
            .map(|it| (it, &mirror.messages()[it]))
        else {
            return;
        };
        let Some(facts) = message.swipes.get(swipe) else {
            return;
        };
        let mut members: Value = facts
            .keys
            .iter()
            .flatten()
            .map(|it| (it.clone(), true))
            .collect();
        if !table::clean(index, &mut members) {
            return;
        }
        let place = SwipePlace {
            swipe,
            ..SwipePlace::of(message)
        };
        let task = match table::KEYS.iter().any(|it| members.get(it).is_some()) {
            true => StoryTask::StoreTable {
                place,
                remove: Vec::new(),
                set: r#"{"snapshot":true}"#.into(),
                mark: None,
            },
            false => {
                let mark = facts.mark.clone().map(|it| Mark { seal: None, ..it });
                StoryTask::store(place, &serde_json::json!({}), mark)
            }
        };
        self.task = Some((desk.cx.act(desk.permit, None, task), None));
    }
}

/// Whether a message is to have a table even if it has none now.
pub fn is_needed(index: usize, length: usize) -> bool {
    index == 0 || index + table::NEEDED_MESSAGES + 1 >= length
}
