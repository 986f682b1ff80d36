//! Any text gives a table that can be stored and read back, and a patch that leads to it exactly.
//!
//! What comes before the first `---` line is a lorebook entry, and the rest is a message.

#![no_main]

use ember_variables::mvu::{
    self, Answer, Book, Entry, Message, Progress, Question, Scripts, Source, Verdict,
};
use ember_variables::{Patch, macros};
use serde_json::{Value, json};

/// The schema, if there is one, refuses every third state and changes nothing in the others.
fn update(table: Value, text: &str, source: Source, schema: bool) -> Value {
    let message = Message {
        text,
        expanded: text,
        source,
    };
    let scripts = Scripts {
        schema,
        ..Scripts::default()
    };
    let mut progress = mvu::start(table, message, &scripts);
    for _ in 0..=2 * mvu::limits::COMMANDS + 1 {
        let waiting = match progress {
            Progress::Done(outcome) => return outcome.table,
            Progress::Waiting(waiting) => waiting,
        };
        let Question::Validate { state, steps } = waiting.question() else {
            panic!("an event was sent to no one");
        };
        let verdict = |at| match at % 4 {
            0 => Verdict::Error("no".into()),
            1 => Verdict::Output(state.clone()),
            _ => Verdict::Unchanged,
        };
        let answer = Answer::Validated((1..=steps.len()).rev().map(verdict).collect());
        progress = waiting.resume(Some(answer));
    }
    panic!("the questions do not end");
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (content, text) = text.split_once("\n---\n").unwrap_or(("", text));
    let entry = Entry {
        title: "[initvar]".into(),
        content: content.into(),
    };
    let books = &[Book {
        entries: vec![entry],
        ..Book::default()
    }];
    let plain = update(json!({}), text, Source::Greeting { swipe: 0, books }, false);
    let with_schema = update(plain.clone(), text, Source::Other, true);
    for old in [plain, with_schema] {
        let new = update(old.clone(), text, Source::Reply, false);
        assert!(mvu::table::is_valid(&new));
        serde_json::from_str::<Value>(&new.to_string()).unwrap();
        let mut patched = old.clone();
        Patch::between(&old, &new).apply(&mut patched);
        assert_eq!(patched.to_string(), new.to_string());
        macros::expand(text, &mut |it| it.look_up(&new));
    }
});
