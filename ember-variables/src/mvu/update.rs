//! One update from start to end. It stops wherever the card's scripts have a say.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::command::{Command, Found};
use super::initial::{self, Book};
use super::list::text_of;
use super::placeholder::with_placeholder;
use super::question::{Answer, Event, Question, Scripts, Verdict};
use super::read::host_macros::Masked;
use super::read::{commands, operations};
use super::reason::{Problem, Reason, Skipped};
use super::rules::{meta, plain, zod};
use super::{js, limits, locks, tracker};
use crate::{Patch, Path};

/// A shorter reply is an error or a stop, and is not worth a turn of the card's listeners.
pub const SHORTEST_REPLY: usize = 5;
/// The deepest table that listeners may return. A schema nests twice as deep as its data.
const MAX_TABLE_DEPTH: usize = 4 * limits::DEPTH + 8;
/// While listeners run, this key of `stat_data` lets `setMvuVariable` reach the two records.
const INTERNAL: &str = "$internal";
const RECORDS: [&str; 2] = ["display_data", "delta_data"];

/// The text to update from.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    /// As it is stored.
    pub text: &'a str,
    /// The same with SillyTavern's macros expanded. Commands are read from this.
    pub expanded: &'a str,
    /// Where it comes from.
    pub source: Source<'a>,
}

/// Where a text comes from, which decides what happens before and after its commands.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// One swipe of the first message. It starts from the initial values.
    Greeting {
        /// Counted from 0.
        swipe: usize,
        /// In the order that [`load_books`](super::load_books) takes.
        books: &'a [Book],
    },
    /// The model's reply. It gets the placeholder.
    Reply,
    /// The user's message, the text of `Mvu.parseMessage`, or a message that is being replayed.
    Other,
}

/// How far an update has come.
#[derive(Debug)]
#[must_use]
pub enum Progress {
    /// It has finished.
    Done(Outcome),
    /// It needs an answer from the card's scripts.
    Waiting(Box<Waiting>),
}

/// The result of an update.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The new table, with any other keys that the old one had.
    pub table: Value,
    /// Whether commands or listeners changed `stat_data`.
    pub changed: bool,
    /// A reply's text, if it has to be stored anew.
    pub text: Option<String>,
    /// The commands that had no effect. Those that could not be read come first.
    pub skipped: Vec<Skipped>,
    /// Faults of the card.
    pub problems: Vec<Problem>,
}

/// An update that waits for an answer. Dropping it cancels the update.
#[derive(Debug)]
pub struct Waiting {
    update: Update,
    question: Question,
}

impl Waiting {
    /// What to ask the card's scripts.
    pub fn question(&self) -> &Question {
        &self.question
    }

    /// Goes on. Without a usable answer, an event changes nothing and is not sent again, and the
    /// commands that waited for the schema are skipped.
    pub fn resume(self, answer: Option<Answer>) -> Progress {
        let Self {
            mut update,
            question,
        } = self;
        match (question, answer) {
            (Question::Validate { steps, .. }, Some(Answer::Validated(verdicts)))
                if verdicts.len() == steps.len() =>
            {
                update.hear_schema(verdicts);
            }
            (Question::Validate { .. }, _) => {
                update.problems.push(Problem::SchemaSilent);
                update.schema_is_silent = true;
            }
            (Question::Emit { event, .. }, answer) => {
                let heard = match (Event::named(&event), answer) {
                    (Some(event), Some(Answer::Emitted(args))) => {
                        update.hear_listeners(event, args)
                    }
                    _ => None,
                };
                if heard.is_none() {
                    update.scripts.events.retain(|it| it.name() != event);
                    update.problems.push(Problem::ListenerSilent { event });
                }
            }
        }
        update.run()
    }
}

/// Starts to apply `message` to `table`: the nearest earlier valid one, or for a greeting the
/// variables that its swipe has so far.
///
/// ```
/// use ember_variables::mvu::{self, Message, Progress, Scripts, Source};
/// use serde_json::json;
///
/// let table = json!({ "stat_data": { "gold": 10 }, "schema": {} });
/// let text = "She pays the toll. _.add('gold', -3);";
/// let message = Message { text, expanded: text, source: Source::Reply };
/// let Progress::Done(outcome) = mvu::start(table, message, &Scripts::default()) else {
///     unreachable!("without scripts there is no one to ask");
/// };
/// assert_eq!(outcome.table["stat_data"], json!({ "gold": 7 }));
/// ```
pub fn start(table: Value, message: Message, scripts: &Scripts) -> Progress {
    begin(
        table,
        message,
        commands::find(message.expanded),
        &[],
        scripts,
    )
}

/// Like [`start`], but runs `commands` in place of those in the message. They come from
/// [`commands_in`](super::commands_in), with their macros expanded.
///
/// The message still gives listeners their text, a greeting its initial values, and the outcome
/// its notes on what cannot be read.
pub fn start_with(
    table: Value,
    message: Message,
    commands: &[String],
    scripts: &Scripts,
) -> Progress {
    start_locked(table, message, commands, &[], scripts)
}

/// Like [`start_with`], but no command changes a value that is `locked`, each of which is given by
/// its keys below `stat_data`. Listeners still can.
pub fn start_locked(
    table: Value,
    message: Message,
    commands: &[String],
    locked: &[Vec<String>],
    scripts: &Scripts,
) -> Progress {
    let masked = Masked::new(message.expanded);
    let unread = commands::find(&masked.text)
        .into_iter()
        .filter_map(Result::err);
    let unread = unread.map(|it| Err(Skipped::new(&masked.restore(&it.command), it.reason)));
    let found = unread.chain(commands::find(&text_of(commands))).collect();
    begin(table, message, found, locked, scripts)
}

fn begin(
    table: Value,
    message: Message,
    found: Vec<Found>,
    locked: &[Vec<String>],
    scripts: &Scripts,
) -> Progress {
    let mut update = Update {
        table,
        scripts: scripts.clone(),
        locked: locked.into(),
        stage: Stage::Begin,
        text: message.text.into(),
        room: limits::GROWTH_BYTES,
        ..Update::default()
    };
    match message.source {
        Source::Greeting { swipe, books } => {
            (update.table, update.problems) =
                initial::for_greeting(update.table, message.expanded, books);
            (update.stage, update.swipe) = (Stage::CheckInitialValues, swipe);
        }
        Source::Reply
            if message
                .text
                .encode_utf16()
                .nth(SHORTEST_REPLY - 1)
                .is_none() =>
        {
            update.stage = Stage::Done
        }
        Source::Reply => update.reply = Some(message.text.into()),
        Source::Other => {}
    }
    js::object(&mut update.table);
    js::object(&mut update.table["stat_data"]).shift_remove(INTERNAL);
    js::order_keys(&mut update.table["stat_data"]);
    for found in found {
        match found {
            Ok(command) => update.commands.push_back(command),
            Err(skipped) => update.skipped.push(skipped),
        }
    }
    update.run()
}

/// What an update does next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    CheckInitialValues,
    Emit(Event),
    Begin,
    RunCommands,
    Settle,
    Tidy,
    #[default]
    Done,
}

impl Stage {
    const ORDER: [Self; 14] = [
        Self::CheckInitialValues,
        Self::Emit(Event::Initialized),
        Self::Begin,
        Self::Emit(Event::UpdateStarted),
        Self::Emit(Event::CommandsParsed),
        Self::Emit(Event::CommandsParsedForZod),
        Self::Emit(Event::CommandsEndedForZod),
        Self::RunCommands,
        Self::Emit(Event::UpdateEnded),
        Self::Settle,
        Self::Emit(Event::UpdateEndedForZod),
        Self::Tidy,
        Self::Emit(Event::BeforeMessageUpdate),
        Self::Done,
    ];

    fn next(self) -> Self {
        Self::ORDER
            .into_iter()
            .skip_while(|it| *it != self)
            .nth(1)
            .unwrap_or_default()
    }
}

#[derive(Debug, Default)]
struct Update {
    stage: Stage,
    scripts: Scripts,
    /// Always an object whose `stat_data` is one.
    table: Value,
    before: Value,
    /// The new `display_data` and `delta_data`, from the start event to the end event.
    records: Option<[Value; 2]>,
    commands: VecDeque<Command>,
    locked: Vec<Vec<String>>,
    text: String,
    /// A reply's text as listeners have left it.
    reply: Option<String>,
    swipe: usize,
    /// The bytes that may still be inserted.
    room: usize,
    zod: zod::Executor,
    schema_is_silent: bool,
    changed: bool,
    skipped: Vec<Skipped>,
    problems: Vec<Problem>,
}

impl Update {
    fn run(mut self) -> Progress {
        while self.stage != Stage::Done {
            let stage = self.stage;
            let question = self.step();
            if stage != Stage::RunCommands || question.is_none() {
                self.stage = stage.next();
            }
            if let Some(question) = question {
                return Progress::Waiting(Box::new(Waiting {
                    update: self,
                    question,
                }));
            }
        }
        js::order_keys(&mut self.table);
        Progress::Done(Outcome {
            table: self.table,
            changed: self.changed,
            text: self
                .reply
                .map(|it| with_placeholder(&it))
                .filter(|it| *it != self.text),
            skipped: self.skipped,
            problems: self.problems,
        })
    }

    fn step(&mut self) -> Option<Question> {
        match self.stage {
            Stage::CheckInitialValues if self.scripts.schema => {
                let (state, steps) = (self.table["stat_data"].clone(), vec![Vec::new()]);
                return Some(Question::Validate { state, steps });
            }
            Stage::Emit(event) if self.scripts.events.contains(&event) => return self.emit(event),
            Stage::Begin => {
                self.before = self.table.clone();
                // With a schema they are dropped in the end, and only a listener would see them.
                self.records = (!self.uses_zod() || !self.scripts.events.is_empty())
                    .then(|| [self.table["stat_data"].clone(), json!({})]);
                tracker::run_own(&mut self.table, &mut self.commands, &mut self.skipped);
                self.hold_locks();
            }
            Stage::RunCommands => {
                let question = self.run_commands();
                if question.is_none() {
                    self.hold_locks();
                    for (key, record) in RECORDS.into_iter().zip(self.records.iter().flatten()) {
                        self.table[key] = record.clone();
                    }
                }
                return question;
            }
            Stage::Settle => {
                self.records = None;
                self.changed = self.table["stat_data"] != self.before["stat_data"];
                if self.uses_zod() {
                    self.table["schema"] = zod::SCHEMA.into();
                } else if self.changed || self.table.get("schema").is_none() {
                    meta::refresh(&mut self.table);
                }
            }
            Stage::Tidy if self.uses_zod() => {
                js::object(&mut self.table).retain(|key, _| !RECORDS.contains(&key.as_str()))
            }
            _ => {}
        }
        None
    }

    /// Before any listener can run a command by itself, and again before one hears the result.
    fn hold_locks(&mut self) {
        if self.locked.is_empty() {
            return;
        }
        let (before, state) = (&self.before["stat_data"], &mut self.table["stat_data"]);
        (self.skipped).extend(locks::restore(&self.locked, before, state));
        self.commands.retain(|command| {
            let refusal = locks::refusal(command, &self.locked, state);
            refusal.map(|it| self.skipped.push(it)).is_none()
        });
    }

    fn uses_zod(&self) -> bool {
        self.scripts.schema || self.table["schema"] == zod::SCHEMA
    }

    fn run_commands(&mut self) -> Option<Question> {
        if self.scripts.schema && !self.schema_is_silent {
            return self.zod.ask(
                &self.table["stat_data"],
                &mut self.commands,
                &mut self.skipped,
            );
        }
        while let Some(command) = self.commands.pop_front() {
            let result = if self.schema_is_silent {
                Err(Reason::SchemaSilent)
            } else if self.uses_zod() {
                zod::run_unchecked(&mut self.table["stat_data"], &command).map(|()| None)
            } else {
                self.run_plain(&command)
            };
            match result {
                Ok(None) => {}
                Ok(question) => return question,
                Err(reason) => self.skipped.push(Skipped::new(&command.source, reason)),
            }
        }
        None
    }

    fn run_plain(&mut self, command: &Command) -> Result<Option<Question>, Reason> {
        let mut state = self.table["stat_data"].take();
        let mut no_schema = Value::Null;
        let mut executor = plain::Executor {
            state: &mut state,
            schema: self.table.get_mut("schema").unwrap_or(&mut no_schema),
            room: &mut self.room,
            wants_values: self.scripts.events.contains(&Event::VariableUpdated),
        };
        let change = executor.run(command);
        self.table["stat_data"] = state;
        let plain::Change {
            path,
            sentence,
            values,
        } = change?;
        if let Some(sentence) = sentence {
            let shown = match command.reason.as_str() {
                "" => format!("{sentence} "),
                reason => format!("{sentence} ({reason})"),
            };
            let place = if path.keys().is_empty() {
                &Path::from_keys([""])
            } else {
                &path
            };
            for record in self.records.iter_mut().flatten() {
                // A record has no place for it if the command before it made an object of a list.
                let _ = place.set(record, shown.as_str().into());
            }
        }
        Ok(values.map(|(old, new)| Question::Emit {
            event: Event::VariableUpdated.name().into(),
            args: vec![
                self.state_for_listeners(),
                path.to_string().into(),
                old,
                new,
            ],
        }))
    }

    fn state_for_listeners(&self) -> Value {
        let mut state = self.table["stat_data"].clone();
        // A schema would find this key in the state, and no record is kept with one.
        if let Some(records) = self.records.clone().filter(|_| !self.uses_zod()) {
            state[INTERNAL] = RECORDS.into_iter().zip(records).collect();
        }
        state
    }

    fn emit(&self, event: Event) -> Option<Question> {
        let mut table = self.table.clone();
        table["stat_data"] = self.state_for_listeners();
        let args = match event {
            Event::Initialized => vec![table, self.swipe.into()],
            Event::UpdateStarted | Event::VariableUpdated => vec![table],
            Event::CommandsParsed | Event::CommandsParsedForZod | Event::CommandsEndedForZod => {
                vec![
                    table,
                    self.commands.iter().map(Command::to_json).collect(),
                    self.text.as_str().into(),
                ]
            }
            Event::UpdateEnded | Event::UpdateEndedForZod => vec![table, self.before.clone()],
            Event::BeforeMessageUpdate => {
                let text = self.reply.as_ref().filter(|_| self.changed)?;
                vec![json!({ "variables": table, "message_content": text })]
            }
        };
        let event = event.name().into();
        Some(Question::Emit { event, args })
    }

    /// `None`, and no change, unless the arguments still have their form.
    fn hear_listeners(&mut self, event: Event, mut args: Vec<Value>) -> Option<()> {
        let mut first = args
            .first_mut()
            .filter(|it| js::depth(it) <= MAX_TABLE_DEPTH)?
            .take();
        let state = match event {
            Event::VariableUpdated => &mut first,
            Event::BeforeMessageUpdate => first.get_mut("variables")?.get_mut("stat_data")?,
            _ => first.get_mut("stat_data")?,
        };
        let internal = state.as_object_mut()?.shift_remove(INTERNAL);
        if js::depth(state) > 2 * limits::DEPTH {
            return None;
        }
        match event {
            Event::VariableUpdated => self.table["stat_data"] = first,
            Event::BeforeMessageUpdate => {
                self.reply = Some(first["message_content"].as_str()?.into());
                self.table = first["variables"].take();
            }
            Event::CommandsParsed | Event::CommandsParsedForZod | Event::CommandsEndedForZod => {
                self.replace_commands(args.get(1)?.as_array()?);
                self.table = first;
            }
            _ => self.table = first,
        }
        for (key, record) in RECORDS.into_iter().zip(self.records.iter_mut().flatten()) {
            let Some(new) = internal
                .as_ref()
                .and_then(|it| it.get(key))
                .filter(|it| it.is_object())
            else {
                continue;
            };
            // In MVU the table's record is this same object by now, so changes to either count.
            if let Some(stored) = self
                .table
                .get_mut(key)
                .filter(|_| event == Event::UpdateEnded)
            {
                Patch::between(record, new).apply(stored);
            }
            record.clone_from(new);
        }
        Some(())
    }

    fn replace_commands(&mut self, commands: &[Value]) {
        self.commands.clear();
        for command in commands.iter().take(limits::COMMANDS) {
            match Command::from_json(command).map(operations::with_pointers) {
                Some(command) => self.commands.push_back(command),
                None => self
                    .skipped
                    .push(Skipped::new(&command.to_string(), Reason::WrongArguments)),
            }
        }
        let first_extra = commands.get(limits::COMMANDS);
        self.skipped
            .extend(first_extra.map(|it| Skipped::new(&it.to_string(), Reason::TooMany)));
    }

    fn hear_schema(&mut self, mut verdicts: Vec<Verdict>) {
        let state = &mut self.table["stat_data"];
        if self.stage == Stage::RunCommands {
            return self
                .zod
                .hear(verdicts, state, &mut self.commands, &mut self.skipped);
        }
        match verdicts.pop().map(|it| zod::output(it, state)) {
            Some(Ok(output)) => zod::overlay(state, output),
            Some(Err(message)) => self
                .problems
                .push(Problem::InitialValuesRefused { message }),
            None => {}
        }
    }
}
