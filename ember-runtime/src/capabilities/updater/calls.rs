//! Takes one outdated message after another through its update, and hears the card's scripts.

use std::ops::ControlFlow;

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::{Text, text};
use ember_variables::mvu::{
    self, Answer, Event, Message, Outcome, Question, Scripts, Source, table,
};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::{TS, TypeVisitor};

use super::ledger::{Due, Ledger};
use super::listeners::{Listeners, Purpose};
use super::protocol::{StoryQuery, StoryReport, StoryTask, TableEdit, Tag, UpdateInputs};
use super::step::{Step, Update, inputs_of};
use crate::capabilities::variables::greeting_entry;
use crate::kernel::{
    App, Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed, Party,
    Review,
};
use crate::protocol::{AppId, CallId, Millis, TaskId};
use crate::refusal::Refusal;
use crate::text::parse_json;

/// How long the updater waits for a script's frame to finish starting.
const START_MS: Millis = 10_000;

const LISTEN: Descriptor = Descriptor::free("mvuListen", r#"{"events":[],"schema":false}"#);
/// It does not count as a call, since it is the updater that sets the pace.
const ANSWER: Descriptor = Descriptor {
    saves: true,
    ..Descriptor::free("mvuAnswer", r#"{"number":1,"json":"null"}"#)
};
const PARSE: Descriptor = Descriptor::free("mvuParse", r#"{"text":"","table":"{}"}"#);

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
#[allow(clippy::enum_variant_names, reason = "all kinds share one namespace")]
pub enum UpdaterRequest {
    /// All that a script has registered. The first such call says that it has started.
    MvuListen { events: Vec<String>, schema: bool },
    /// An `MvuAnswer` as JSON text.
    MvuAnswer { number: u32, json: String },
    /// Gives the table as the text would leave it, and stores nothing.
    MvuParse { text: String, table: String },
}

#[derive(Default)]
pub struct Updater {
    /// What the extension was last told in this chat.
    is_following: Option<bool>,
    ledger: Ledger,
    listeners: Listeners,
    work: Work,
    /// The number of the latest report, and of the latest that was said to be settled.
    reported: Option<u32>,
    settled: Option<u32>,
    /// Nothing is done until the next report: something failed, or MVU itself is running.
    is_paused: bool,
    /// The first message that is out of date, once that has been worked out.
    outdated: Option<Option<usize>>,
    /// Apps from this message on wait for their values.
    busy_from: Option<usize>,
    scripts_due: Option<Millis>,
}

#[derive(Default)]
enum Work {
    #[default]
    Idle,
    Reading(TaskId, Box<Due>),
    Running(Box<Step>),
    Storing(TaskId, Box<Step>, Option<Value>),
    Cleaning(TaskId),
}

/// The review of the first card that has variables, or whose scripts ask for the updater.
pub fn mvu_review<'a>(cx: &'a Context) -> Option<&'a Review> {
    let turns_it_on = |id: &AppId| {
        cx.app(*id)
            .is_ok_and(|it| it.found.shows(|it| it.mvu || it.mvu_schema))
    };
    cx.reviews()
        .find(|it| it.declared.variables.is_some() || it.scripts.iter().any(turns_it_on))
}

fn permit(cx: &Context) -> Option<Permit> {
    cx.permit(
        mvu_review(cx).filter(|_| cx.options().run_apps)?,
        Permission::VariablesWrite,
    )
}

/// A listener sees messages and changes variables, so its own card must be allowed both.
fn may_listen(app: &App, cx: &Context) -> bool {
    cx.review_of(app).is_some_and(|review| {
        [Permission::VariablesWrite, Permission::ChatRead]
            .into_iter()
            .all(|it| cx.permit(review, it).is_some())
    })
}

impl Capability for Updater {
    type Request = UpdaterRequest;
    type Action = UpdaterRequest;
    const CALLS: &[Descriptor] = &[LISTEN, ANSWER, PARSE];
    const REPORTS: &[&str] = &["story"];

    fn declare(types: &mut Declarations) {
        types.request::<UpdaterRequest>();
        types.task::<StoryQuery>();
        types.task::<StoryTask>();
        types.report::<StoryReport>();
        types.visit::<UpdateInputs>();
        types.visit::<Question>();
        types.visit::<Answer>();
    }

    fn parse(
        &self,
        _: Call,
        request: UpdaterRequest,
        _: &Context,
    ) -> Result<Parsed<UpdaterRequest>, Refusal> {
        let descriptor = match request {
            UpdaterRequest::MvuListen { .. } => &LISTEN,
            UpdaterRequest::MvuAnswer { .. } => &ANSWER,
            UpdaterRequest::MvuParse { .. } => &PARSE,
        };
        Ok(descriptor.plan(request, Text::default()).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        request: UpdaterRequest,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let app = cx.app(permit.app())?;
        let (frame, may_listen) = (app.frame().ok_or(Refusal::CLOSED)?.id, may_listen(app, cx));
        match request {
            UpdaterRequest::MvuListen { events, schema } if app.is_script() => {
                let scripts = Scripts {
                    events: events.iter().filter_map(|it| Event::named(it)).collect(),
                    schema,
                };
                self.listeners.registered.insert(
                    frame,
                    if may_listen {
                        scripts
                    } else {
                        Scripts::default()
                    },
                );
                // Frames are numbered as they start, which is in the card's order.
                self.listeners.registered.sort_keys();
                self.outdated = None;
            }
            UpdaterRequest::MvuListen { .. } => {}
            UpdaterRequest::MvuAnswer { number, json } => {
                let answer = parse_json(&json).and_then(serde_json::from_value).ok();
                self.listeners.answer(frame, number, answer, cx);
            }
            UpdaterRequest::MvuParse { text, table } => {
                let table = parse_json(&table).ok().filter(Value::is_object);
                let table = table.ok_or(Refusal::Invalid(text!(
                    "Mvu.parseMessage takes a text and a table of variables"
                )))?;
                // Code that is not the card's does not get to run the card's listeners.
                let scripts = if may_listen {
                    self.listeners.scripts()
                } else {
                    Scripts::default()
                };
                let progress = mvu::start(
                    table,
                    Message {
                        text: &text,
                        expanded: &text,
                        source: Source::Other,
                    },
                    &scripts,
                );
                self.listeners.drive(Purpose::Parse(call), progress, cx);
                return Ok(());
            }
        }
        cx.resolve(call, ());
        Ok(())
    }

    fn report(&mut self, report: &Value, _: &mut Context) {
        if let Ok(StoryReport::Story {
            number,
            messages,
            greetings,
            has_other_updater,
        }) = StoryReport::deserialize(report)
        {
            if has_other_updater {
                self.ledger = Ledger::default();
            }
            self.ledger.read(messages, greetings);
            (self.reported, self.is_paused, self.outdated) =
                (Some(number), has_other_updater, None);
        }
    }

    fn observe(&mut self, happening: &Happening, _: &mut Context) {
        match happening {
            Happening::ChatOpened => self.is_following = None,
            Happening::FrameClosed(frame)
                if self.listeners.registered.shift_remove(frame).is_some() =>
            {
                if matches!(self.work, Work::Running(_)) {
                    self.listeners.abandon_story();
                    self.work = Work::Idle;
                }
            }
            _ => {}
        }
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        if !matches!(self.work, Work::Reading(task, ..) | Work::Storing(task, ..) | Work::Cleaning(task) if task == finished.task)
        {
            return;
        }
        let value = finished.result.unwrap_or_default();
        let done = match std::mem::take(&mut self.work) {
            Work::Reading(_, due) => self.run(*due, value, cx),
            Work::Storing(_, step, replaced) => self.note_stored(*step, replaced, value, cx),
            _ => clean(value, cx),
        };
        // The message has changed under the update, and the report of that is on its way.
        self.is_paused |= done.is_none();
    }

    fn settle(&mut self, cx: &mut Context) {
        self.follow(cx);
        self.listeners.settle(cx);
        while let Some((purpose, outcome)) = self.listeners.done.pop() {
            match purpose {
                Purpose::Parse(call) => cx.resolve(call, outcome.table),
                Purpose::Story => self.take_outcome(outcome, cx),
            }
        }
        (self.busy_from, self.scripts_due) = (None, None);
        let is_asking = cx.reviews().any(Party::is_asking) || cx.card_scripts().any(App::is_asking);
        if permit(cx).is_some() && !self.is_paused {
            let scripts = self.listeners.scripts();
            let outdated = *self
                .outdated
                .get_or_insert_with(|| self.ledger.first_outdated(&scripts));
            if let (Some(index), Work::Idle) = (outdated, &self.work)
                && self.have_scripts_started(cx)
            {
                let due = self.ledger.next(index, &scripts);
                self.work = Work::Reading(cx.query(inputs_of(&due)), Box::new(due));
            }
            let is_waiting_for_user = is_asking && matches!(self.work, Work::Idle);
            self.busy_from = outdated
                .or(self.reported.is_none().then_some(0))
                .filter(|_| !is_waiting_for_user);
        }
        if self.busy_from.is_none()
            && matches!(self.work, Work::Idle)
            && self.settled != self.reported
        {
            self.settled = self.reported;
            cx.query(StoryQuery::StorySettled {
                number: self.reported.unwrap_or_default(),
            });
        }
    }

    fn deadline(&self) -> Option<Millis> {
        self.listeners
            .deadline()
            .into_iter()
            .chain(self.scripts_due)
            .min()
    }

    /// A status bar never starts with the values of the turn before.
    fn prepare(&mut self, app: AppId, cx: &mut Context) -> bool {
        let waits = |app: &App| {
            app.is_in_message()
                && self.busy_from.is_some_and(|it| it <= app.owner.index())
                && app.found.shows(|it| it.tavern_helper)
        };
        !cx.app(app).is_ok_and(waits)
    }
}

impl Updater {
    fn follow(&mut self, cx: &mut Context) {
        let is_wanted = mvu_review(cx).is_some();
        if self.is_following != Some(is_wanted) {
            *self = Self {
                is_following: Some(is_wanted),
                ..Self::default()
            };
            let keys = table::NEEDED_KEYS.into_iter().filter(|_| is_wanted);
            cx.query(StoryQuery::FollowStory {
                table_keys: keys.map(Into::into).collect(),
            });
        }
    }

    fn have_scripts_started(&mut self, cx: &Context) -> bool {
        let mut have_started = mvu_review(cx).is_some_and(Review::is_done);
        for script in cx
            .scripts()
            .filter(|it| it.found.shows(|it| it.tavern_helper))
        {
            match script.frame().map(|it| (it.id, it.mounted + START_MS)) {
                Some((frame, due))
                    if due <= cx.now() || self.listeners.registered.contains_key(&frame) =>
                {
                    continue;
                }
                Some((_, due)) => self.scripts_due = Some(due),
                None => {}
            }
            have_started = false;
        }
        have_started
    }

    fn run(&mut self, due: Due, inputs: Value, cx: &mut Context) -> Option<()> {
        let (step, progress) = Step::begin(
            due,
            serde_json::from_value(inputs).ok()?,
            cx.reviews().filter_map(|it| {
                let name = format!("ember:{}", it.card.name);
                Some(ember_variables::mvu::Book::of_plain_values(
                    name,
                    it.declared.variables.clone()?,
                ))
            }),
            self.listeners.scripts(),
        );
        self.work = Work::Running(Box::new(step));
        self.listeners.drive(Purpose::Story, progress, cx);
        Some(())
    }

    fn take_outcome(&mut self, outcome: Outcome, cx: &mut Context) {
        let Work::Running(mut step) = std::mem::take(&mut self.work) else {
            return;
        };
        match step.advance(outcome) {
            ControlFlow::Break(update) => self.store(step, update, cx),
            ControlFlow::Continue(progress) => {
                self.work = Work::Running(step);
                self.listeners.drive(Purpose::Story, progress, cx);
            }
        }
    }

    fn store(&mut self, step: Box<Step>, update: Update, cx: &mut Context) {
        let Some(permit) = permit(cx) else { return };
        let (
            due,
            Update {
                variables,
                text,
                replaced,
                skipped,
                problems,
            },
        ) = (&step.due, update);
        let (tag, message) = (due.message.tag, due.index);
        if !due.is_recent && !due.message.has_table {
            self.ledger
                .record(due, due.message.text, step.scripts.clone(), replaced);
            self.outdated = None;
            return self.ledger.carry(tag, variables);
        }
        let has_faults = !skipped.is_empty() || !problems.is_empty();
        if has_faults && (due.is_last || due.origin.text != due.message.text)
            || due.is_last && due.message.is_reply && message > 0
        {
            cx.query(StoryQuery::ShowUpdateFaults {
                message,
                skipped,
                problems,
            });
        }
        // No save follows the opening of a chat, and what an opening page writes builds on this table.
        if message == 0 {
            let entry = greeting_entry(
                due.message.swipe,
                step.sent_at.clone(),
                &step.stored,
                &variables,
            );
            cx.write(&permit, None, vec![entry]).ok();
        }
        let task = StoryTask::StoreUpdate {
            table: TableEdit::between(tag, &step.stored, &variables),
            text: due.message.text,
            new_text: text,
        };
        self.work = Work::Storing(cx.act(&permit, None, task), step, replaced);
    }

    fn note_stored(
        &mut self,
        step: Step,
        replaced: Option<Value>,
        text: Value,
        cx: &mut Context,
    ) -> Option<()> {
        self.ledger.record(
            &step.due,
            serde_json::from_value(text).ok()?,
            step.scripts,
            replaced,
        );
        self.outdated = None;
        let messages = self.ledger.due_for_cleaning();
        if step.due.is_last && step.due.message.is_reply && !messages.is_empty() {
            self.work = Work::Cleaning(cx.query(StoryQuery::ReadTableKeys { messages }));
        }
        Some(())
    }
}

fn clean(tables: Value, cx: &mut Context) -> Option<()> {
    let edit = |(tag, message, old): (Tag, usize, Value)| {
        let mut new = old.clone();
        table::clean(message, &mut new).then(|| TableEdit::between(tag, &old, &new))
    };
    let tables = serde_json::from_value::<Vec<_>>(tables)
        .ok()?
        .into_iter()
        .filter_map(edit)
        .collect();
    cx.act(&permit(cx)?, None, StoryTask::EditTables { tables });
    Some(())
}
