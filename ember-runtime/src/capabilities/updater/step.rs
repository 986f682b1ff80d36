//! The update of one message.
//!
//! When a message or one before it has changed, its old text is first replayed on its old base.
//! Whatever the stored table holds beyond that result is the player's doing, and is kept.

use std::ops::ControlFlow;

use ember_variables::Patch;
use ember_variables::mvu::{self, Book, Entry, Message, Outcome, Progress, Scripts, Source, table};
use serde_json::{Value, json};

use super::ledger::Due;
use super::protocol::{MessageText, StoryQuery, UpdateInputs};
use crate::protocol::Translatable;
use crate::text::parse_json;

pub struct Step {
    pub due: Due,
    pub scripts: Scripts,
    pub sent_at: String,
    /// The message's variables as they were read.
    pub stored: Value,
    text: MessageText,
    books: Vec<Book>,
    base: Value,
    is_replaying: bool,
    /// What the old text made of the old base.
    replayed: Option<Value>,
}

pub struct Update {
    /// All the message's variables.
    pub variables: Value,
    pub text: Option<String>,
    /// The table that later messages were made from, if it differs from the new one.
    pub replaced: Option<Value>,
    pub skipped: Vec<Translatable>,
    pub problems: Vec<Translatable>,
}

pub fn inputs_of(due: &Due) -> StoryQuery {
    StoryQuery::ReadUpdateInputs {
        tag: due.message.tag,
        text: due.message.text,
        old_text: due.origin.text,
        base: due.after,
        old_base: due.origin.after.filter(|it| Some(*it) != due.after),
        marker: Entry::MARKER.into(),
    }
}

impl Step {
    pub fn begin(
        mut due: Due,
        inputs: UpdateInputs,
        declared: impl Iterator<Item = Book>,
        scripts: Scripts,
    ) -> (Self, Progress) {
        let read = |json: &str| {
            parse_json(json)
                .ok()
                .filter(Value::is_object)
                .unwrap_or_else(|| json!({}))
        };
        let base = due.carried.take().unwrap_or_else(|| read(&inputs.base));
        let old_base = due
            .origin
            .old_base
            .take()
            .or(Some(read(&inputs.old_base)).filter(table::is_valid));
        let has_changed = old_base.is_some() || due.origin.text != due.message.text;
        let book = |it: super::protocol::BookData| Book {
            name: it.name,
            primary: it.primary,
            entries: it
                .entries
                .into_iter()
                .map(|(title, content)| Entry { title, content })
                .collect(),
        };
        let step = Self {
            // Nothing was made from a last message that never had a table.
            is_replaying: has_changed && !due.is_new && (due.message.has_table || !due.is_last),
            due,
            scripts,
            sent_at: inputs.sent_at,
            stored: read(&inputs.table),
            text: inputs.text,
            books: inputs.books.into_iter().map(book).chain(declared).collect(),
            base,
            replayed: None,
        };
        let progress = match step.is_replaying {
            true => step.start(old_base.as_ref().unwrap_or(&step.base), &inputs.old_text),
            false => step.start(&step.base, &step.text),
        };
        (step, progress)
    }

    /// Takes the end of a run. Gives the next run, if there is one.
    pub fn advance(&mut self, outcome: Outcome) -> ControlFlow<Update, Progress> {
        if std::mem::take(&mut self.is_replaying) {
            self.replayed = Some(outcome.table);
            return ControlFlow::Continue(self.start(&self.base, &self.text));
        }
        let (mut new, had_table) = (outcome.table, table::is_valid(&self.stored));
        if let Some(replayed) = self.replayed.as_ref().filter(|_| had_table) {
            Patch::between(&replayed["stat_data"], &self.stored["stat_data"])
                .apply(&mut new["stat_data"]);
        }
        if !table::is_valid(&new) {
            new["schema"] = table::empty()["schema"].take();
        }
        let old = self
            .replayed
            .take()
            .map(|it| if had_table { self.stored.clone() } else { it });
        let mut variables = self.stored.clone();
        table::store(&new, &mut variables);
        ControlFlow::Break(Update {
            replaced: old.filter(|it| it["stat_data"] != new["stat_data"]),
            variables,
            text: outcome.text.filter(|_| self.due.is_recent),
            skipped: outcome.skipped.iter().map(|it| it.text().into()).collect(),
            problems: outcome.problems.iter().map(|it| it.text().into()).collect(),
        })
    }

    fn start(&self, base: &Value, text: &MessageText) -> Progress {
        let Due { index, message, .. } = &self.due;
        let (table, source) = if *index == 0 {
            (
                self.stored.clone(),
                Source::Greeting {
                    swipe: message.swipe,
                    books: &self.books,
                },
            )
        } else {
            let mut base = base.clone();
            // The greeting has already said what is wrong with a book.
            mvu::load_books(&mut base, &self.books);
            (
                base,
                if message.is_reply {
                    Source::Reply
                } else {
                    Source::Other
                },
            )
        };
        mvu::start(
            table,
            Message {
                text: &text.stored,
                expanded: &text.expanded,
                source,
            },
            &self.scripts,
        )
    }
}
