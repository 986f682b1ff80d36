//! The speed on a usual card and on ten times that: `cargo bench -p ember-variables`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use ember_variables::mvu::{
    self, Answer, Book, Entry, Message, Progress, Question, Scripts, Source, Verdict,
};
use ember_variables::{Patch, macros};
use serde_json::{Value, json};

/// A name, the text before, and the part that repeats to 50 KB.
const HOSTILE: [(&str, &str, &str); 6] = [
    ("open calls", "", "_.set('a', "),
    ("open tags", "", "<JSONPatch>["),
    ("stray quotes", "<JSONPatch>[{a:\"", "x\", y \" "),
    ("open comments", "<JSONPatch>[", "1 /* "),
    ("YAML brackets", "<JSONPatch>a: ", "[\"]\","),
    ("empty patches", "", "<JSONPatch>a</JSONPatch>"),
];

fn main() {
    println!("{:28}{:>12}{:>12}", "", "usual", "ten times");
    let [usual, large] = [1, 10].map(measure);
    for ((name, usual), (_, large)) in usual.into_iter().zip(large) {
        println!("{name:28}{usual:>12.2?}{large:>12.2?}");
    }
}

/// At a `scale` of 1, the state has 6 KB and the reply has 20 commands.
fn measure(scale: usize) -> Vec<(&'static str, Duration)> {
    let person = |it| {
        format!(
            "p{it}:\n  trust: 10\n  place: {}\n  bag: {{cup: 1}}\n",
            "the old mill ".repeat(8)
        )
    };
    let entry = Entry {
        title: "[initvar]".into(),
        content: (0..40 * scale).map(person).collect(),
    };
    let books = &[Book {
        entries: vec![entry],
        ..Book::default()
    }];
    let operation = |it| json!({ "op": "delta", "path": format!("/p{it}/trust"), "value": 2 });
    let patch = Value::from_iter((0..20 * scale).map(operation));
    let reply = format!(
        "{}<JSONPatch>{patch}</JSONPatch>",
        "She nods. ".repeat(400 * scale)
    );

    let greeting = Source::Greeting { swipe: 0, books };
    let old = update(&json!({}), "", greeting, false);
    let new = update(&old, &reply, Source::Reply, false);
    let prompt = "{{format_message_variable::stat_data}}";
    let mut rows = vec![
        (
            "initial values",
            best(|| update(&json!({}), "", greeting, false)),
        ),
        (
            "a reply",
            best(|| update(&old, &reply, Source::Reply, false)),
        ),
        (
            "a reply with a schema",
            best(|| update(&old, &reply, Source::Reply, true)),
        ),
        (
            "a patch between tables",
            best(|| Patch::between(&old, &new)),
        ),
        (
            "the state in a prompt",
            best(|| macros::expand(prompt, &mut |it| it.look_up(&new))),
        ),
    ];
    for (name, start, part) in HOSTILE {
        let text = format!(
            "{start}{}</JSONPatch>",
            part.repeat(50_000 * scale / part.len())
        );
        rows.push((name, best(|| update(&old, &text, Source::Other, false))));
    }
    rows
}

/// The schema, if there is one, takes no time, and lets each command pass as it is.
fn update(table: &Value, text: &str, source: Source, schema: bool) -> Value {
    let message = Message {
        text,
        expanded: text,
        source,
    };
    let scripts = Scripts {
        schema,
        ..Scripts::default()
    };
    let mut progress = mvu::start(table.clone(), message, &scripts);
    loop {
        let waiting = match progress {
            Progress::Done(outcome) => return outcome.table,
            Progress::Waiting(waiting) => waiting,
        };
        let Question::Validate { steps, .. } = waiting.question() else {
            unreachable!("no one listens");
        };
        let answer = Answer::Validated(vec![Verdict::Unchanged; steps.len()]);
        progress = waiting.resume(Some(answer));
    }
}

fn best<T>(run: impl Fn() -> T) -> Duration {
    let time = |_| {
        let start = Instant::now();
        black_box(run());
        start.elapsed()
    };
    (0..5).map(time).min().unwrap_or_default()
}
