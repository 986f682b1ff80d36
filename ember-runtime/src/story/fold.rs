//! Applies the parts of a step to the variables before it. No script is involved, so it can be
//! done any number of times.

use ember_variables::mvu::{self, Message, Progress, Scripts, Source, tracker};
use serde_json::Value;

use super::seal::{fingerprint, table_in};
use super::step::{Part, Run};

pub fn apply(part: Part, table: &mut Value) {
    match part {
        Part::Change(change) => tracker::apply_change(&change.patch, table),
        Part::Run(_, run) => {
            *table = unchecked(run, table.take());
            finish(run, table);
        }
    }
}

/// Adds what the schema and the listeners have made of the commands' result.
pub fn finish(run: &Run, table: &mut Value) {
    run.checked.apply(table);
    run.heard.apply(table);
}

/// What the commands alone make of the table.
pub fn unchecked(run: &Run, table: Value) -> Value {
    finished(start(run, table, &Scripts::default()))
}

/// Starts the commands with the card's schema, and with none of its listeners.
pub fn start_checked(run: &Run, table: Value) -> Progress {
    let scripts = Scripts {
        schema: true,
        events: Vec::new(),
    };
    start(run, table, &scripts)
}

/// What a schema's verdict on the commands depends on.
pub fn basis(table: &Value) -> u32 {
    fingerprint(&table["stat_data"]) as u32
}

/// The table of an update that had nobody to ask.
pub fn finished(progress: Progress) -> Value {
    match progress {
        Progress::Done(outcome) => table_in(&outcome.table),
        Progress::Waiting(waiting) => finished(waiting.resume(None)),
    }
}

fn start(run: &Run, table: Value, scripts: &Scripts) -> Progress {
    let message = Message {
        text: "",
        expanded: "",
        source: Source::Other,
    };
    mvu::start_locked(table, message, &run.resolved(), &run.locked, scripts)
}
