//! Takes one message after another through its [`Job`], and records the result.

use std::collections::HashMap;

use ember_variables::mvu::{self, Book, Entry, Outcome, Reason, Scripts, table};
use serde_json::Value;

use super::bookkeeper::Bookkeeper;
use super::desk::{Desk, Wait};
use super::due::{self, Due, Goal};
use super::job::Job;
use super::listeners::Purpose;
use super::protocol::{StoryQuery, StoryTask, SwipePlace, UpdateInputs};
use super::tables::Tables;
use crate::kernel::Review;
use crate::protocol::{MacroQuery, MessageKey, TaskId};
use crate::story::OPENING;
use crate::story::seal::table_in;
use crate::story::step::{Author, Books, Change, Edit, Step};

#[derive(Default)]
pub struct Runner {
    /// The replies whose texts may lack the status bar's tag.
    pub untagged: Vec<MessageKey>,
    /// A step has been made that no save of the host's is about to take along.
    pub needs_save: bool,
    /// What was registered when each greeting got its values in this page.
    pub greeted: HashMap<usize, Scripts>,
    pub bookkeeper: Bookkeeper,
    /// The replies that have got such an answer since the tables last showed everything.
    pub booked: Vec<MessageKey>,
    /// The message for which the table before it has been read once more.
    looked_before: Option<SwipePlace>,
    job: Option<(Box<Job>, Stage)>,
}

enum Stage {
    Reading(TaskId),
    Expanding(TaskId),
    Hearing,
    /// With the result of the whole update.
    Checking(Outcome),
    Storing(TaskId),
}

impl Runner {
    /// Starts the next job, unless one is under way. The error has the message that it is for.
    pub fn advance(&mut self, tables: &mut Tables, desk: &mut Desk) -> Result<(), usize> {
        if let Some(index) = self.position(desk) {
            return Err(index);
        }
        let scripts = desk.listeners.scripts();
        let story = desk.story();
        let due = due::next(story, &self.greeted, &scripts).or_else(|| {
            let answered = self
                .bookkeeper
                .answer
                .as_ref()
                .and_then(|it| story.mirror.position(&it.0));
            if let Some(index) = answered {
                return Some(Due::at(index, Goal::Revision, story));
            }
            let length = story.mirror.finished().len();
            self.untagged.retain(|it| {
                story
                    .mirror
                    .index_of(*it)
                    .is_some_and(|it| 0 < it && it < length)
            });
            Some(Due::at(
                story.mirror.index_of(*self.untagged.last()?)?,
                Goal::Placeholder,
                story,
            ))
        });
        let Some(due @ Due { index, .. }) = due else {
            return Ok(());
        };
        if desk.have_scripts_started {
            self.begin(due, tables, desk).ok();
        }
        Err(index)
    }

    /// That of the message which is being worked on.
    pub fn position(&self, desk: &mut Desk) -> Option<usize> {
        let mirror = &desk.story().mirror;
        Some(
            mirror
                .index_of(self.job.as_ref()?.0.place.message)
                .unwrap_or(mirror.length()),
        )
    }

    /// A script has gone, so the job starts again without it.
    pub fn abandon(&mut self) {
        self.job
            .take_if(|it| matches!(it.1, Stage::Hearing | Stage::Checking(_)));
    }

    pub fn is_at_host(&self) -> bool {
        matches!(
            self.job,
            Some((
                _,
                Stage::Reading(_) | Stage::Expanding(_) | Stage::Storing(_)
            ))
        )
    }

    pub fn is_storing(&self) -> bool {
        matches!(self.job, Some((_, Stage::Storing(_))))
    }

    pub fn has_task(&self, task: TaskId) -> bool {
        matches!(self.job, Some((_, Stage::Reading(it) | Stage::Expanding(it) | Stage::Storing(it))) if it == task)
    }

    /// Takes the end of its task. `None` drops the job, which is then begun again.
    pub fn finished(
        &mut self,
        value: Option<Value>,
        tables: &mut Tables,
        desk: &mut Desk,
    ) -> Option<()> {
        let (mut job, stage) = self.job.take()?;
        let values = match (stage, value) {
            (Stage::Reading(_), Some(inputs)) => {
                let declared = desk.cx.reviews().filter_map(declared_values).collect();
                let mut inputs: UpdateInputs = serde_json::from_value(inputs).ok()?;
                // Initial values in lorebooks are for the cards that ask for them.
                inputs.books.retain(|_| !desk.permit.subject().is_player);
                let macros = job.read(inputs, declared, desk.story());
                if !macros.is_empty() {
                    let task = desk.cx.query(MacroQuery::ExpandMacros { macros });
                    self.job = Some((job, Stage::Expanding(task)));
                    return Some(());
                }
                Vec::new()
            }
            (Stage::Expanding(_), Some(values)) => serde_json::from_value(values).ok()?,
            (Stage::Storing(_), None) if job.is_reply && job.before.is_some() => {
                self.untagged.push(job.place.message);
                return None;
            }
            (_, value) => return value.map(drop),
        };
        match job.start(values, desk.story()) {
            Some(progress) => {
                self.job = Some((job, Stage::Hearing));
                desk.listeners.drive(Purpose::Step, progress, desk.cx);
            }
            None if job.goal == Goal::Placeholder => {
                self.untagged.retain(|it| *it != job.place.message);
                let text = Some(mvu::with_placeholder(&job.text)).filter(|it| *it != job.text);
                self.store_text(job, text, desk);
            }
            None => self.record(&job, tables, desk),
        }
        Some(())
    }

    pub fn take_outcome(&mut self, outcome: Outcome, tables: &mut Tables, desk: &mut Desk) {
        let Some((mut job, stage)) = self.job.take() else {
            return;
        };
        let (mut outcome, checked) = match stage {
            Stage::Checking(whole) => (whole, Some(table_in(&outcome.table))),
            _ => match job.check(&outcome) {
                Some(progress) => {
                    self.job = Some((job, Stage::Checking(outcome)));
                    return desk.listeners.drive(Purpose::Step, progress, desk.cx);
                }
                None => (outcome, None),
            },
        };
        if job.answer.is_some()
            && self.bookkeeper.answer != job.stamp.clone().zip(job.answer.clone())
        {
            // An edit or a swipe has come between.
            return;
        }
        if !table::is_valid(&outcome.table) {
            outcome.table["schema"] = table::empty()["schema"].take();
        }
        let mirror = &desk.story().mirror;
        let (index, length) = (mirror.index_of(job.place.message), mirror.finished().len());
        if let Some(index) = index {
            show_faults(&job, &outcome, index, index + 1 == length, desk);
        }
        if job.goal == Goal::Opening {
            let table = table_in(&outcome.table);
            return desk
                .story()
                .change_step(OPENING, |it| it.checkpoint = Some(table));
        }
        if job.goal == Goal::Greeting {
            self.greeted.insert(job.place.swipe, job.scripts.clone());
            return self.store_greeting(job, table_in(&outcome.table), desk);
        }
        job.finish_run(&outcome, checked);
        self.record(&job, tables, desk);
        if job.goal == Goal::Step && job.is_reply && index == length.checked_sub(1) {
            tables.clean_up(desk.story());
        }
        let is_recent = index.is_some_and(|it| it + table::KEPT_MESSAGES >= length);
        self.store_text(job, outcome.text.filter(|_| is_recent), desk);
    }

    fn begin(
        &mut self,
        Due { index, swipe, goal }: Due,
        tables: &mut Tables,
        desk: &mut Desk,
    ) -> Result<(), Wait> {
        let message = desk
            .story()
            .mirror
            .messages()
            .get(index)
            .cloned()
            .unwrap_or_default();
        let mut job = Box::new(Job::new(
            goal,
            SwipePlace::of(&message),
            desk.listeners.scripts(),
        ));
        job.is_reply = message.is_reply();
        job.place.swipe = swipe;
        match goal {
            Goal::Greeting => job.stamp = message.swipes[swipe].stamp().map(Into::into),
            Goal::Opening | Goal::Placeholder => {}
            Goal::Revision if desk.story().line_at(index).is_none() => {
                return tables.make_checkpoint(index, desk);
            }
            Goal::Step | Goal::OldStep | Goal::Revision => {
                job.stamp = desk.story().stamp_of_swipe(index, swipe);
                job.before = self.before(index, &job, tables, desk)?;
            }
        }
        desk.spend()?;
        let story = desk.story();
        let is_edited = story.step_at(index).is_some_and(|it| it.edit.is_some());
        if goal == Goal::Revision && !is_edited {
            job.answer = self.bookkeeper.answer.as_ref().map(|it| it.1.clone());
        }
        let is_new = goal == Goal::Step && job.is_reply && !story.mirror.has_reply_after(index);
        job.is_for_books = is_new && story.bookkeeping.takes_reply(message.key);
        let task = desk.cx.query(StoryQuery::ReadUpdateInputs {
            place: (goal != Goal::Opening).then_some(job.place),
            marker: Entry::MARKER.into(),
        });
        self.job = Some((job, Stage::Reading(task)));
        Ok(())
    }

    /// The step that the job's starts from, with its variables. The first message has none.
    fn before(
        &mut self,
        index: usize,
        job: &Job,
        tables: &mut Tables,
        desk: &mut Desk,
    ) -> Result<Option<(String, Value)>, Wait> {
        let story = desk.story();
        let step = job
            .stamp
            .as_ref()
            .and_then(|it| story.step(it))
            .cloned()
            .unwrap_or_default();
        if job.goal == Goal::Revision && step.checkpoint.is_some() {
            return Ok(None);
        }
        let named = (step.after)
            .or((index == 0).then(|| OPENING.into()))
            .and_then(|it| Some((it.clone(), story.line(&it)?)));
        let previous = story.head(index.saturating_sub(1));
        // Others change a table in place, and nothing says so.
        if job.goal == Goal::Step && self.looked_before.replace(job.place) != Some(job.place) {
            tables.doubt(story.mirror.messages()[previous].key);
            tables.advance(desk).map_err(|_| Wait)?;
        }
        let (stamp, line) = match named.or_else(|| desk.story().line_at(previous)) {
            Some(found) => found,
            None => {
                tables.make_checkpoint(previous, desk)?;
                desk.story().line_at(previous).ok_or(Wait)?
            }
        };
        let table = tables.result(&stamp, line, desk)?;
        Ok(Some((stamp, table)))
    }

    fn record(&mut self, job: &Job, tables: &mut Tables, desk: &mut Desk) {
        let (now, story) = (desk.cx.now(), desk.story());
        let Some(stamp) = &job.stamp else { return };
        story.change_step(stamp, |step| {
            let is_edited_again = step.edit != job.edit;
            let books = match job.goal {
                Goal::Step => job.step.books.clone(),
                _ if job.answer.is_some() => Some(Books::Kept),
                _ => step.books.take(),
            };
            let edit = match job.goal {
                Goal::OldStep => step.edit.take(),
                _ => step.edit.take().filter(|_| is_edited_again).map(|it| Edit {
                    old: job.edit.as_ref().map_or(&job.text, |it| &it.new).clone(),
                    ..it
                }),
            };
            *step = Step {
                edit,
                books,
                taken_back: step.taken_back,
                ..job.step.clone()
            };
        });
        if job.answer.is_some() {
            (self.bookkeeper.answer, self.needs_save) = (None, true);
            self.booked.push(job.place.message);
        }
        let mut changes = Vec::new();
        if job.goal == Goal::Step && job.is_reply {
            // The model wrote without these, so they are undone before its commands and made after.
            let late = std::mem::take(&mut story.late_clicks);
            let paired = |change: &Change| Change {
                is_paired: true,
                ..change.clone()
            };
            let undoings = late.iter().rev().map(|it| Change {
                patch: it.undo.clone(),
                is_first: true,
                ..paired(&it.change)
            });
            changes.extend(undoings.chain(late.iter().map(|it| paired(&it.change))));
        }
        let gained = Change {
            by: Author::Card,
            patch: job.gained.clone(),
            is_first: true,
            ..Change::default()
        };
        let own = if job.before.is_some() {
            gained
        } else {
            job.change_of_greeting()
        };
        let refit = Change {
            is_first: true,
            ..job.refit.clone()
        };
        for change in [own, refit]
            .into_iter()
            .chain(changes)
            .filter(|it| !it.patch.is_empty())
        {
            story.keep_change(stamp, change, now);
        }
        if job.goal != Goal::Revision {
            tables.forget(job.place.message);
        }
        self.needs_save |=
            job.goal == Goal::Revision && job.edit.as_ref().is_some_and(|it| !it.is_continued);
    }

    /// A greeting needs no step until something follows from it.
    fn store_greeting(&mut self, job: Box<Job>, table: Value, desk: &mut Desk) {
        let story = desk.story();
        let mut is_recorded = false;
        if let Some(stamp) = &job.stamp {
            story.change_step(stamp, |step| {
                is_recorded = step.is_made();
                (step.checkpoint, step.edit) = (is_recorded.then(|| table.clone()), None);
                step.runs.clear();
            });
        }
        if !is_recorded {
            let task = desk
                .cx
                .act(desk.permit, None, StoryTask::store(job.place, &table, None));
            self.job = Some((job, Stage::Storing(task)));
        }
    }

    fn store_text(&mut self, job: Box<Job>, text: Option<String>, desk: &mut Desk) {
        // Only a card has a status bar to tag the text for.
        if let Some(text) = text.filter(|_| !desk.permit.subject().is_player) {
            let task = desk.cx.act(
                desk.permit,
                None,
                StoryTask::StoreText {
                    place: job.place,
                    text,
                },
            );
            self.job = Some((job, Stage::Storing(task)));
        }
    }
}

/// The initial values in a card's Ember parts.
fn declared_values(review: &Review) -> Option<Book> {
    let values = review.declared.variables.clone()?;
    Some(Book::of_plain_values(
        format!("ember:{}", review.card.name),
        values,
    ))
}

fn show_faults(job: &Job, outcome: &Outcome, message: usize, is_last: bool, desk: &mut Desk) {
    // That a lock has held is no fault.
    let skipped = outcome.skipped.iter();
    let skipped = Vec::from_iter(skipped.filter(|it| !matches!(it.reason, Reason::Locked { .. })));
    let has_faults = !skipped.is_empty() || !outcome.problems.is_empty();
    let is_new_reply = is_last && job.is_reply && message > 0;
    if job.goal != Goal::OldStep
        && (is_new_reply || has_faults && (is_last || job.goal == Goal::Revision))
    {
        desk.cx.query(StoryQuery::ShowUpdateFaults {
            message,
            skipped: skipped.iter().map(|it| it.text().into()).collect(),
            problems: outcome.problems.iter().map(|it| it.text().into()).collect(),
        });
    }
}
