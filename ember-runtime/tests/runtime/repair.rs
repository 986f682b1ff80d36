use ember_runtime::protocol::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::errands::{obstacle, text};
use crate::world::*;

/// A chat of one message, with the history that the extension would keep in it.
struct Bench {
    world: World,
    repairs: Option<String>,
}

impl Bench {
    fn with(text: &str) -> Self {
        Self {
            world: World::with(&[text]),
            repairs: None,
        }
    }

    fn written(&self) -> Written {
        Written {
            repairs: self.repairs.clone(),
            ..self.world.written(0)
        }
    }

    fn run(&mut self, nth: usize, task: RepairTask, text: &str) -> Report {
        let (text, message) = (text.into(), self.written());
        let app = self.world.opened(0, nth, self.written()).app;
        self.world.errand(Errand::Repair {
            app,
            task,
            text,
            message,
        })
    }

    /// Does a task that rewrites the message, and gives the new text.
    #[track_caller]
    fn change(&mut self, nth: usize, task: RepairTask, body: &str) -> String {
        let report = self.run(nth, task, body);
        let Report::Rewrite {
            start,
            end,
            text,
            repairs,
        } = report
        else {
            panic!("{report:?}")
        };
        let mut units: Vec<_> = self.world.messages[0].text.encode_utf16().collect();
        units.splice(start..end, text.encode_utf16());
        let text = String::from_utf16(&units).unwrap();
        self.repairs = repairs;
        self.world.rewrite(0, &text);
        text
    }
}

#[test]
fn a_repair_keeps_what_surrounds_the_block_and_rolls_back_exactly() {
    for (before, body, after) in [
        (
            "🐉\r\n```js\r\na();\r\n```\r\n",
            "b();\nc();",
            "🐉\r\n```js\r\nb();\r\nc();\r\n```\r\n",
        ),
        (
            "> ```js\n> a();\n> ```",
            "b('```');\nc();",
            "> ````js\n> b('```');\n> c();\n> ````",
        ),
        ("```js\na(", "a();", "```js\na();\n```"),
        ("```js\na();", "a();", "```js\na();\n```"),
        (
            "```js\n---\nid: a\n---\n\na();\n```",
            "---\nid: a\n---\n\nb();",
            "```js\n---\nid: a\n---\n\nb();\n```",
        ),
        (
            "> ```ember\r\n> version: 3\r\n> ---\r\n> a();\r\n> ```",
            "version: 2\nruntime: javascript\n---\na();",
            "> ```ember\r\n> version: 2\r\n> runtime: javascript\r\n> ---\r\n> a();\r\n> ```",
        ),
        (
            "Hi.\n\n<div><script>a()</script></div>",
            "<div><script>b()</script></div>",
            "Hi.\n\n<div><script>b()</script></div>",
        ),
    ] {
        let mut bench = Bench::with(before);
        assert_eq!(bench.change(0, RepairTask::Apply, body), after);
        assert_eq!(bench.change(0, RepairTask::RollBack, ""), before);
        assert_eq!(
            obstacle(bench.run(0, RepairTask::RollBack, "")),
            Obstacle::NothingToRollBack
        );
    }
}

#[test]
fn repairs_of_one_message_roll_back_in_turn() {
    let twins = "```js\na();\n```\n```js\na();\n```";
    let mut bench = Bench::with(twins);
    assert!(
        bench
            .change(1, RepairTask::Apply, "b();")
            .ends_with("b();\n```")
    );
    bench.change(0, RepairTask::Apply, "c();");
    assert_eq!(
        obstacle(bench.run(1, RepairTask::RollBack, "")),
        Obstacle::LaterRepair
    );
    bench.change(0, RepairTask::RollBack, "");
    assert_eq!(bench.change(1, RepairTask::RollBack, ""), twins);
}

#[test]
fn a_new_swipe_inherits_no_repair_even_with_the_same_text() {
    let mut bench = Bench::with("```js\na();\n```");
    let repaired = bench.change(0, RepairTask::Apply, "b();");
    assert!(bench.world.opened(0, 0, bench.written()).repaired);
    bench.world.swipe(0, &repaired);
    assert!(!bench.world.opened(0, 0, bench.written()).repaired);
}

#[test]
fn a_newer_or_forged_history_is_not_followed() {
    let mut bench = Bench::with("🐉\n```js\na();\n```");
    bench.change(0, RepairTask::Apply, "b();");
    let mut history: serde_json::Value =
        serde_json::from_str(bench.repairs.as_ref().unwrap()).unwrap();
    history["repairs"][0]["start"] = json!(1);
    bench.repairs = Some(history.to_string());
    assert_eq!(
        obstacle(bench.run(0, RepairTask::RollBack, "")),
        Obstacle::HistoryUnreadable
    );
    bench.repairs = Some(r#"{"version":2,"repairs":[]}"#.into());
    assert_eq!(
        obstacle(bench.run(0, RepairTask::Apply, "c();")),
        Obstacle::HistoryUnreadable
    );
}

#[test]
fn a_repair_that_would_lose_state_or_the_app_is_refused() {
    let mut bench = Bench::with(&app("a", ALL));
    bench
        .world
        .allowed(0, write("chat", "k", json!(1)))
        .unwrap();
    let body = bench.world.opened(0, 0, bench.written()).source;
    for (body, expected) in [
        (body.replace("id: a", "id: b"), Obstacle::IdChanged),
        (body.replace("version: 2", "version: ["), Obstacle::Invalid),
        (body, Obstacle::Unchanged),
    ] {
        assert_eq!(obstacle(bench.run(0, RepairTask::Apply, &body)), expected);
    }
    let mut bench = Bench::with("```html\n<script>a()</script>\n```");
    assert_eq!(
        obstacle(bench.run(0, RepairTask::Apply, "<p>a</p>")),
        Obstacle::NoLongerAnApp
    );
}

#[test]
fn the_code_is_found_in_an_answer_however_it_is_dressed() {
    let mut bench = Bench::with("```js\n---\nid: a\n---\nold();\n```");
    for answer in [
        "if (a) {\u{200B}b(); }",
        "This:\r\n```\r\nold();\r\n```\r\nbecomes\r\n~~~JS\r\nif (a) {b(); }\r\n~~~\r\nDone.",
        "<think>\n```js\nsomething much longer than the answer();\n</think>\n```js\nif (a) {b(); }\n```",
        "````ember\n---\nid: a\n---\nif (a) {b(); }\n````",
    ] {
        let read = text(bench.run(0, RepairTask::ReadAnswer, answer));
        assert_eq!(read, "---\nid: a\n---\nif (a) {b(); }", "{answer}");
    }
    for answer in ["", "Sorry", "I can't (sadly) help."] {
        assert_eq!(
            obstacle(bench.run(0, RepairTask::ReadAnswer, answer)),
            Obstacle::AnswerWithoutCode
        );
    }
}

#[test]
fn a_preview_is_refused_every_call_and_outlasts_a_look_at_the_page() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.call(0, inject("real"));
    world.answer(0, Choice::Always);
    let opened = world.opened(0, 0, world.written(0));
    let (app, slot) = (opened.app, world.number());
    world.errand(Errand::Preview {
        app,
        slot: Some(slot),
        text: opened.source,
    });
    world.reconcile();
    let (&frame, _) = world.frames.iter().find(|(_, it)| **it == slot).unwrap();
    for request in [
        inject("x"),
        read("chat", "k"),
        json!({ "kind": "copy", "text": "x" }),
    ] {
        let call = world.call_from(frame, request);
        assert_refused(world.endings[&call].clone(), "a preview has no permissions");
    }
    let (task, message) = (RepairTask::Ask, world.written(0));
    let source = world.opened(0, 0, world.written(0)).source;
    let question = text(world.errand(Errand::Repair {
        app,
        task,
        text: source,
        message,
    }));
    assert!(question.contains("No error was reported"), "{question}");
    world.errand(Errand::Preview {
        app,
        slot: None,
        text: String::new(),
    });
    assert_eq!((world.frames.len(), world.injected()), (1, vec!["real"]));
}

/// The new text, from the old and a diff.
fn patched(old: &str, hunks: &[Hunk]) -> Vec<String> {
    let mut lines: Vec<_> = old.lines().map(String::from).collect();
    for hunk in hunks.iter().rev().filter(|it| it.change == Change::Removed) {
        let at = hunk.line - 1;
        assert!(
            lines
                .drain(at..at + hunk.lines.len())
                .eq(hunk.lines.clone())
        );
    }
    for hunk in hunks.iter().filter(|it| it.change == Change::Added) {
        lines.splice(hunk.line - 1..hunk.line - 1, hunk.lines.clone());
    }
    lines
}

fn assert_diff(old: &str, new: &str) {
    let report = Bench::with(&format!("```js\n{old}\n```")).run(0, RepairTask::Compare, new);
    let Report::Diff { hunks } = report else {
        panic!("{report:?}")
    };
    assert_eq!(patched(old, &hunks), Vec::from_iter(new.lines()));
}

#[test]
fn a_diff_of_thousands_of_changes_is_still_right() {
    let lines = |name| {
        (0..3_000)
            .map(|it| format!("{name}{it};\n"))
            .collect::<String>()
    };
    assert_diff(
        &format!("x;\n{}y;", lines("a")),
        &format!("x;\n{}y;", lines("b")),
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_diff_turns_the_old_text_into_the_new(old in "([abc]\n){0,12}a", new in "([abc]?\n){0,12}") {
        assert_diff(&old, &new);
    }
}
