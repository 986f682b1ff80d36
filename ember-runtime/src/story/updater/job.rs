//! The making of one step, from the message's text to what is recorded.

use ember_variables::Patch;
use ember_variables::mvu::{
    self, Answered, Book, Entry, Message, Outcome, Progress, SHORTEST_REPLY, Scripts, Source,
    tracker,
};
use serde_json::Value;

use super::desk::variables_in;
use super::due::Goal;
use super::protocol::{BookData, SwipePlace, UpdateInputs};
use crate::story::edits::revise;
use crate::story::lines::Story;
use crate::story::seal::table_in;
use crate::story::step::{Author, Books, Change, Edit, KEPT_SKIPPED, Part, Run, Step};
use crate::story::{doubles, fold, harmless_macros};

pub struct Job {
    pub goal: Goal,
    pub place: SwipePlace,
    pub stamp: Option<String>,
    pub is_reply: bool,
    pub scripts: Scripts,
    /// The stamp of the step before, and its variables.
    pub before: Option<(String, Value)>,
    /// The edit that was waiting when the job began.
    pub edit: Option<Edit>,
    /// What a second model has said, for a revision that is to add that.
    pub answer: Option<Answered>,
    /// The new reply is one for a second model.
    pub is_for_books: bool,
    pub text: String,
    /// The step as it is going to be, and the place of the run that is being made.
    pub step: Step,
    pub run: Option<usize>,
    /// The initial values that the card has gained since the step before.
    pub gained: Patch,
    /// The same for the tracker's fields.
    pub refit: Change,
    /// The table that an old message has to end up with.
    target: Option<Value>,
    variables: Value,
    books: Vec<Book>,
    /// The dice of the commands that are being replaced.
    old_dice: Vec<(String, String)>,
    /// The text of a greeting and of its old version, with their macros' values.
    greetings: [String; 2],
    /// What the run starts from.
    base: Value,
}

impl Job {
    pub fn new(goal: Goal, place: SwipePlace, scripts: Scripts) -> Self {
        Self {
            goal,
            place,
            scripts,
            stamp: None,
            is_reply: false,
            before: None,
            edit: None,
            answer: None,
            is_for_books: false,
            text: String::new(),
            step: Step::default(),
            run: None,
            gained: Patch::default(),
            refit: Change::default(),
            target: None,
            variables: Value::Null,
            books: Vec::new(),
            old_dice: Vec::new(),
            greetings: Default::default(),
            base: Value::Null,
        }
    }

    /// Works out which commands are to run, and gives the macros whose values that takes.
    pub fn read(
        &mut self,
        inputs: UpdateInputs,
        declared: Vec<Book>,
        story: &Story,
    ) -> Vec<String> {
        (self.text, self.variables) = (inputs.text, variables_in(&inputs.variables));
        self.books = inputs.books.into_iter().map(book).chain(declared).collect();
        let stamp = self.stamp.as_deref().unwrap_or_default();
        self.step = story.step(stamp).cloned().unwrap_or_default();
        self.edit = self.step.edit.clone();
        let mut locked = story.locks_at(stamp);
        match (self.goal, &self.edit) {
            (Goal::Step, _) => {
                self.begin_step(mvu::commands_in(&self.text));
                self.is_for_books &= self.text.contains(char::is_alphanumeric);
                self.step.books = self.is_for_books.then_some(Books::Due);
            }
            (Goal::Revision, _) if self.answer.is_some() => self.begin_booking(),
            (Goal::OldStep, edit) => {
                let commands = mvu::commands_in(edit.as_ref().map_or(&self.text, |it| &it.old));
                let own = Some(table_in(&self.variables)).filter(mvu::table::is_valid);
                self.target = self.step.checkpoint.take().or(own);
                self.begin_step(commands);
            }
            (Goal::Revision, Some(edit)) if self.before.is_some() => {
                if let Some(revision) = revise(&self.step.runs, edit) {
                    let late = |id: &String| {
                        story
                            .late_clicks
                            .iter()
                            .any(|it| it.stamp == stamp && it.id == *id)
                    };
                    let known = story
                        .record
                        .changes(stamp)
                        .map(|it| it.0)
                        .take_while(|it| !late(it));
                    let since = match self.step.runs.get(revision.replaces.start) {
                        Some(run) if !revision.is_on_top => run.since.clone(),
                        _ => known.last().cloned().unwrap_or_default(),
                    };
                    let old = self.step.runs[revision.replaces.clone()]
                        .first()
                        .filter(|it| it.is_old);
                    let replaced = &self.step.runs[revision.replaces.clone()];
                    let booked = replaced.iter().flat_map(Run::booked_commands).cloned();
                    let booked = Vec::from_iter(booked);
                    if let Some(run) = replaced.first().filter(|_| !revision.is_on_top) {
                        // A lock from after the commands is not theirs to heed.
                        let before = self.before.as_ref().map_or("", |it| &it.0);
                        let earlier = story.locks_at(before);
                        locked.retain(|it| earlier.contains(it) || run.locked.contains(it));
                    }
                    let run = Run {
                        booked: booked.len(),
                        commands: [revision.commands, booked].concat(),
                        since,
                        is_old: old.is_some(),
                        heard: old.map(|it| it.heard.clone()).unwrap_or_default(),
                        ..Run::default()
                    };
                    self.run = Some(revision.replaces.start);
                    let replaced = self.step.runs.splice(revision.replaces, [run]);
                    self.old_dice = replaced.flat_map(|it| it.dice).collect();
                }
            }
            _ => {}
        }
        if let Some(run) = self.run.map(|it| &mut self.step.runs[it])
            && self.is_reply
            && !run.is_old
            && !run.commands.is_empty()
        {
            run.locked = locked;
        }
        let texts = self.texts_with_macros();
        let macros = texts.iter().flat_map(|it| harmless_macros::find(it));
        macros.map(Into::into).collect()
    }

    /// Takes the macros' values, and starts the update if there is one.
    pub fn start(&mut self, values: Vec<String>, story: &Story) -> Option<Progress> {
        self.fill_macros(values);
        if matches!(self.goal, Goal::Greeting | Goal::Opening) {
            return Some(self.greet(self.place.swipe, &self.greetings[0], &self.scripts));
        }
        let (at, (after, before)) = (self.run?, self.before.as_ref()?);
        let mut base = before.clone();
        if self.goal != Goal::Revision {
            // The greeting has already said what is wrong with a book.
            mvu::load_books(&mut base, &self.books);
            self.gained = Patch::between(before, &base);
            self.refit = story.change_of_fields(after, &base).unwrap_or_default();
            tracker::apply_change(&self.refit.patch, &mut base);
            let locked = &mut self.step.runs[at].locked;
            for (path, is_locked) in &self.refit.locks {
                locked.retain(|it| it != path);
                locked.extend(is_locked.then(|| path.clone()));
            }
        }
        let stamp = self.stamp.as_deref().unwrap_or_default();
        let parts = story.record.parts(stamp, &self.step).into_iter();
        let earlier = parts.take_while(|it| !matches!(it, Part::Run(number, _) if *number == at));
        earlier.for_each(|it| fold::apply(it, &mut base));
        if self.goal == Goal::Step && self.is_reply {
            story
                .late_clicks
                .iter()
                .rev()
                .for_each(|it| it.undo.apply(&mut base));
        }
        if self.answer.is_some() && at == 0 && !story.is_past(stamp) {
            // The second model was told of the tracker's fields as they are now. The change that
            // made them so comes later in this step, and has moved the locks.
            let change = story.change_of_fields(stamp, &base).unwrap_or_default();
            self.refit = Change {
                locks: Vec::new(),
                ..change
            };
            tracker::apply_change(&self.refit.patch, &mut base);
        }
        self.base = base;
        doubles::drop_doubles(&mut self.step.runs[at..], &self.base);
        // Listeners hear of a reply once, so they wait for a second model's commands.
        let is_early = self.is_for_books && self.step.runs[at].commands.is_empty();
        if self.step.runs[at].is_old || is_early {
            self.scripts.events.clear();
        }
        let commands = self.step.runs[at].resolved();
        // As a reply it would be passed over, with the second model's commands.
        let is_short = self.step.runs[at].booked > 0
            && self.text.encode_utf16().nth(SHORTEST_REPLY - 1).is_none();
        let message = Message {
            text: &self.text,
            expanded: &self.text,
            source: if self.is_reply && self.goal != Goal::OldStep && !is_short {
                Source::Reply
            } else {
                Source::Other
            },
        };
        Some(mvu::start_locked(
            self.base.clone(),
            message,
            &commands,
            &self.step.runs[at].locked,
            &self.scripts,
        ))
    }

    /// The update with the schema alone, if it takes that to tell its part from the listeners'.
    pub fn check(&self, outcome: &Outcome) -> Option<Progress> {
        let run = &self.step.runs[self.run?];
        let has_both =
            self.scripts.schema && !self.scripts.events.is_empty() && !run.commands.is_empty();
        (has_both && table_in(&outcome.table) != fold::unchecked(run, self.base.clone()))
            .then(|| fold::start_checked(run, self.base.clone()))
    }

    /// Completes the run from its result, and from what the schema alone made of it.
    pub fn finish_run(&mut self, outcome: &Outcome, checked: Option<Value>) {
        let Some(run) = self.run.map(|it| &mut self.step.runs[it]) else {
            return;
        };
        let unread = self.answer.iter().flat_map(|it| &it.unread);
        let skipped = unread.chain(&outcome.skipped).take(KEPT_SKIPPED);
        run.skipped = skipped.map(|it| it.text().into()).collect();
        let result = table_in(&outcome.table);
        let unchecked = fold::unchecked(run, self.base.clone());
        let checked = match self.scripts.schema && !run.commands.is_empty() {
            true => {
                run.checked_on = Some(fold::basis(&self.base));
                checked.unwrap_or_else(|| result.clone())
            }
            false => unchecked.clone(),
        };
        run.checked = Patch::relative(&unchecked, &checked);
        if !run.is_old || self.goal == Goal::OldStep {
            run.heard = Patch::relative(&checked, self.target.as_ref().unwrap_or(&result));
        }
    }

    /// What the edit of a message that the variables start from has changed. No die is cast again.
    pub fn change_of_greeting(&self) -> Change {
        let [new, old] = (self.greetings.each_ref())
            .map(|it| fold::finished(self.greet(0, it, &Scripts::default())));
        let values = |table: &Value| serde_json::json!({ "stat_data": table["stat_data"] });
        Change {
            by: Author::Card,
            patch: Patch::relative(&values(&old), &values(&new)),
            is_first: true,
            ..Change::default()
        }
    }

    fn begin_step(&mut self, commands: Vec<String>) {
        self.step.after = self.before.as_ref().map(|it| it.0.clone());
        self.step.runs = vec![Run {
            commands,
            is_old: self.goal == Goal::OldStep,
            ..Run::default()
        }];
        self.run = Some(0);
    }

    /// The second model's commands join the run whose values it was shown. If it has read the whole
    /// reply, they replace all that it has said of it before.
    fn begin_booking(&mut self) {
        let (Some(answer), at) = (&self.answer, self.step.booked_run()) else {
            return;
        };
        let Some(old) = self.step.runs.get_mut(at) else {
            return;
        };
        let run = Run {
            commands: [old.own_commands(), &answer.commands].concat(),
            booked: answer.commands.len(),
            since: old.since.clone(),
            ..Run::default()
        };
        self.old_dice = std::mem::replace(old, run).dice;
        self.run = Some(at);
        let mut later = self.step.runs.split_off(at + 1);
        for run in &mut later {
            (run.commands, run.booked) = (run.own_commands().into(), 0);
        }
        (self.step.runs).extend(later.into_iter().filter(|it| !it.commands.is_empty()));
    }

    fn greet(&self, swipe: usize, expanded: &str, scripts: &Scripts) -> Progress {
        let message = Message {
            text: &self.text,
            expanded,
            source: Source::Greeting {
                swipe,
                books: &self.books,
            },
        };
        mvu::start(self.variables.clone(), message, scripts)
    }

    fn is_greeting(&self) -> bool {
        self.before.is_none() && self.goal != Goal::Placeholder
    }

    /// The message's own text or texts, and then the entries of the books.
    fn texts_with_macros(&self) -> Vec<String> {
        let own = match self.run {
            Some(at) => vec![self.step.runs[at].commands.join("}\n")],
            None if self.is_greeting() => {
                let old = self.edit.as_ref().map(|it| it.old.clone());
                vec![self.text.clone(), old.unwrap_or_default()]
            }
            None => return Vec::new(),
        };
        let entries = self.books.iter().flat_map(|it| &it.entries);
        own.into_iter()
            .chain(entries.map(|it| it.content.clone()))
            .collect()
    }

    fn fill_macros(&mut self, values: Vec<String>) {
        let mut values = values.into_iter();
        let mut dice_of = |text: &str, earlier: &mut Vec<(String, String)>| -> Vec<_> {
            let die =
                |(name, fresh): (&str, String)| match earlier.iter().position(|it| it.0 == name) {
                    Some(at) => earlier.remove(at),
                    None => (name.to_owned(), fresh),
                };
            harmless_macros::find(text)
                .zip(values.by_ref())
                .map(die)
                .collect()
        };
        let mut texts = self.texts_with_macros().into_iter();
        if let Some(at) = self.run {
            self.step.runs[at].dice =
                dice_of(&texts.next().unwrap_or_default(), &mut self.old_dice);
        } else if self.is_greeting() {
            let mut earlier = Vec::new();
            for (filled, text) in self.greetings.iter_mut().zip(texts.by_ref()) {
                earlier = dice_of(&text, &mut earlier);
                *filled = harmless_macros::fill(&text, &earlier);
            }
        }
        for (entry, text) in self
            .books
            .iter_mut()
            .flat_map(|it| &mut it.entries)
            .zip(texts)
        {
            entry.content = harmless_macros::fill(&text, &dice_of(&text, &mut Vec::new()));
        }
    }
}

fn book(data: BookData) -> Book {
    let entries = data.entries.into_iter();
    Book {
        name: data.name,
        primary: data.primary,
        entries: entries
            .map(|(title, content)| Entry { title, content })
            .collect(),
    }
}
