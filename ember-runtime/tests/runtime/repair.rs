use ember_runtime::protocol::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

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

    fn message(&self) -> StoredMessage {
        StoredMessage {
            repairs: self.repairs.clone(),
            ..self.world.stored_message(0)
        }
    }

    fn details(&mut self, nth: usize) -> AppDetails {
        self.world.details(0, nth, &self.message())
    }

    fn repair(&mut self, nth: usize) -> ember_runtime::Repair<'_> {
        let app = self.details(nth).app;
        self.world.engine.repair(app)
    }

    /// Gives the message's new text.
    fn apply(&mut self, nth: usize, body: &str) -> Result<String, UiError> {
        let message = self.message();
        let rewrite = self.repair(nth).apply(body, &message, None)?;
        Ok(self.rewrite(rewrite))
    }

    fn roll_back(&mut self, nth: usize) -> Result<String, UiError> {
        let message = self.message();
        let rewrite = self.repair(nth).roll_back(&message, None)?;
        Ok(self.rewrite(rewrite))
    }

    fn rewrite(
        &mut self,
        Rewrite {
            start,
            end,
            text,
            repairs,
        }: Rewrite,
    ) -> String {
        let mut units: Vec<_> = self.world.messages()[0].text.encode_utf16().collect();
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
        assert_eq!(bench.apply(0, body).unwrap(), after);
        assert_eq!(bench.roll_back(0).unwrap(), before);
        assert_eq!(bench.roll_back(0).unwrap_err(), UiError::NothingToRollBack);
    }
}

#[test]
fn repairs_of_one_message_roll_back_in_any_order() {
    let twins = "```js\na();\n```\n```js\na();\n```";
    let mut bench = Bench::with(twins);
    assert!(bench.apply(1, "b();").unwrap().ends_with("b();\n```"));
    bench.apply(0, "c();").unwrap();
    bench.apply(0, "d();").unwrap();
    assert_eq!(bench.roll_back(1).unwrap(), twins.replacen("a(", "d(", 1));
    assert_eq!(bench.details(0).earlier_source.unwrap(), "c();");
    bench.roll_back(0).unwrap();
    assert_eq!(bench.roll_back(0).unwrap(), twins);
}

#[test]
fn a_roll_back_keeps_what_was_written_since() {
    let mut bench = Bench::with("Helo.\n```js\nconst a = 1;\nbroken(a);\n```");
    let repaired = bench.apply(0, "const a = 1;\nmended(a);").unwrap();
    let edited = format!("```js\nother();\n```\n{repaired}\nMore.").replace("Helo", "Hello");
    bench.world.rewrite(0, &edited);
    assert_eq!(bench.details(0).earlier_source, None);
    assert_eq!(
        bench.details(1).earlier_source.unwrap(),
        "const a = 1;\nbroken(a);"
    );
    let history = bench.repairs.clone();
    assert_eq!(
        bench.roll_back(1).unwrap(),
        edited.replace("mended", "broken")
    );

    bench.repairs = history;
    bench.world.rewrite(0, &repaired.replace("mended", "mine"));
    assert_eq!(bench.roll_back(0), Err(UiError::EditedSinceRepair));
    assert!(bench.details(0).earlier_source.unwrap().contains("broken"));
    bench.world.rewrite(0, &repaired.replace('1', "2"));
    assert!(bench.roll_back(0).unwrap().contains("2;\nbroken(a);"));
}

#[test]
fn a_repair_of_an_earlier_version_still_rolls_back() {
    let mut bench = Bench::with("```js\nb();\n```");
    let stamp = bench.world.messages()[0].mark.clone().unwrap().stamp;
    let repair = json!({
        "stamp": stamp, "app": 0, "at": 1, "result": "7365cf90b8adef15edc4a395", "start": 6, "end": 7, "replaced": "a",
    });
    bench.repairs = Some(json!({ "version": 1, "repairs": [repair] }).to_string());
    assert_eq!(bench.details(0).earlier_source.unwrap(), "a();");
    assert_eq!(bench.roll_back(0).unwrap(), "```js\na();\n```");
}

#[test]
fn a_part_of_the_code_is_not_taken_for_the_app() {
    let old = "const items = ['rope', 'lamp'];\nfunction draw() {\n  for (const item of items)\n    \
        root.appnd(item, document.createElement('br'));\n}\ndraw();";
    let whole = old.replace("appnd", "append");
    let mut bench = Bench::with(&format!("```js\n{old}\n```"));
    let (first, rest) = whole.split_once('\n').unwrap();
    let gap = whole.replace("draw();", "// ... existing code ...");
    for part in [
        "root.append(item, document.createElement('br'));",
        rest,
        &gap,
        &format!("{first}\n/* … */\n{rest}"),
        &format!("{first}\n… existing code …\n{rest}"),
        &whole.replace("draw();", "// 其余代码保持不变"),
    ] {
        let answer = format!("You had\n```js\n{old}\n```\nUse\n```js\n{part}\n```");
        assert_eq!(
            bench.repair(0).read_answer(old, &answer),
            Err(UiError::AnswerIsPart),
            "{part}"
        );
    }
    assert_eq!(
        bench.apply(0, &format!("{first}\n// ... existing code ...")),
        Err(UiError::CodeLeftOut)
    );
    for whole in [
        whole.replace("['rope', ", "[\n  ...['rope'],\n  "),
        format!("{whole} // Loading... see https://a.example/..."),
        whole.replace("items", "all"),
    ] {
        assert_eq!(bench.repair(0).read_answer(old, &whole), Ok(whole));
    }
}

#[test]
fn a_new_swipe_inherits_no_repair_even_with_the_same_text() {
    let mut bench = Bench::with("```js\na();\n```");
    let repaired = bench.apply(0, "b();").unwrap();
    assert!(bench.details(0).earlier_source.is_some());
    bench.world.swipe(0, &repaired);
    assert_eq!(bench.details(0).earlier_source, None);
}

#[test]
fn a_newer_or_forged_history_is_not_followed() {
    let mut bench = Bench::with("🐉\n```js\na();\n```");
    bench.apply(0, "b();").unwrap();
    let mut history: serde_json::Value =
        serde_json::from_str(bench.repairs.as_ref().unwrap()).unwrap();
    history["repairs"][0]["start"] = json!(1);
    bench.repairs = Some(history.to_string());
    assert_eq!(bench.roll_back(0).unwrap_err(), UiError::HistoryUnreadable);
    bench.repairs = Some(r#"{"version":2,"repairs":[]}"#.into());
    assert_eq!(
        bench.apply(0, "c();").unwrap_err(),
        UiError::HistoryUnreadable
    );
}

#[test]
fn a_repair_that_would_lose_state_or_the_app_is_refused() {
    let mut bench = Bench::with(&app("a", ALL));
    bench
        .world
        .allowed(0, write("chat", "k", json!(1)))
        .unwrap();
    let body = bench.details(0).source;
    assert!(matches!(
        bench.apply(0, &body.replace("version: 2", "version: [")),
        Err(UiError::Invalid { .. })
    ));
    for (body, expected) in [
        (
            body.replace("id: a", "id: b"),
            UiError::IdChanged {
                id: Some("a".into()),
            },
        ),
        (body, UiError::Unchanged),
    ] {
        assert_eq!(bench.apply(0, &body).unwrap_err(), expected);
    }
    let mut bench = Bench::with("```html\n<script>a()</script>\n```");
    assert_eq!(
        bench.apply(0, "<p>a</p>").unwrap_err(),
        UiError::NoLongerAnApp
    );
}

#[test]
fn the_code_is_found_in_an_answer_however_it_is_dressed() {
    let old = "---\nid: a\n---\nif (a) {old(); }";
    let mut bench = Bench::with(&format!("```js\n{old}\n```"));
    for answer in [
        "if (a) {\u{200B}b(); }",
        "This:\r\n```\r\nif (a) {old(); }\r\n```\r\nbecomes\r\n~~~JS\r\nif (a) {b(); }\r\n~~~\r\nDone.",
        "```js\nif (a) {b(); }\n```\nYou had:\n```js\nif (a) {old(); }\n```\nand it ends in\n```\nb();\n```",
        "```js\nif (a) {b(); }\n```\nand not\n```js\nif (a) { a_longer_one_that_is_broken(; }\n```",
        "<think>\n```js\nsomething much longer than the answer();\n</think>\n```js\nif (a) {b(); }\n```",
        "````ember\n---\nid: a\n---\nif (a) {b(); }\n````",
    ] {
        assert_eq!(
            bench.repair(0).read_answer(old, answer).unwrap(),
            "---\nid: a\n---\nif (a) {b(); }",
            "{answer}"
        );
    }
}

#[test]
fn prose_is_never_taken_for_a_repair() {
    for block in ["```js\nold();\n```", "```html\n<script>old()</script>\n```"] {
        let mut bench = Bench::with(block);
        for answer in [
            "",
            "Sorry",
            "I can't (sadly) help.",
            "<p>I cannot do that.</p>",
            "```\nI cannot help with that.\n```",
            "```js\n// No (sorry).\n```",
            "抱歉",
        ] {
            assert_eq!(
                bench.repair(0).read_answer("", answer),
                Err(UiError::AnswerWithoutCode),
                "{answer}"
            );
        }
    }
}

#[test]
fn nothing_is_repaired_over_a_newer_file() {
    let mut bench = Bench::with("```js\na();\n```");
    let (message, file) = (
        bench.message(),
        FileComparison {
            file: Some(FileSummary::default()),
            ..FileComparison::default()
        },
    );
    assert_eq!(
        bench.repair(0).apply("b();", &message, Some(&file)),
        Err(UiError::ChatChangedElsewhere)
    );
}

#[test]
fn a_preview_is_refused_every_call_and_outlasts_a_look_at_the_page() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.call(0, inject("real"));
    world.answer(0, Choice::Always);
    let (AppDetails { app, source, .. }, slot) = (
        world.details(0, 0, &world.stored_message(0)),
        world.number(),
    );
    world
        .engine
        .repair(app)
        .preview(slot, source.clone())
        .unwrap();
    world.reconcile();
    let (&frame, _) = world.frames.iter().find(|(_, it)| **it == slot).unwrap();
    for descriptor in ember_runtime::descriptors() {
        let call = world.call_from(frame, &crate::requests::example(descriptor).to_string());
        assert_refused(world.endings[&call].clone(), "a preview has no permissions");
    }
    let question = world.engine.repair(app).question(&source).unwrap().text;
    assert!(question.contains("No error was reported"), "{question}");
    world.engine.repair(app).stop_preview();
    world.wait(0);
    assert_eq!((world.frames.len(), world.injected()), (1, vec!["real"]));
}

/// The new text, from the old and a diff.
fn patched(old: &str, hunks: &[Hunk]) -> Vec<String> {
    let mut lines: Vec<_> = old.lines().map(String::from).collect();
    for hunk in hunks
        .iter()
        .rev()
        .filter(|it| it.change == LineChange::Removed)
    {
        let at = hunk.line - 1;
        assert!(
            lines
                .drain(at..at + hunk.lines.len())
                .eq(hunk.lines.clone())
        );
    }
    for hunk in hunks.iter().filter(|it| it.change == LineChange::Added) {
        lines.splice(hunk.line - 1..hunk.line - 1, hunk.lines.clone());
    }
    lines
}

fn assert_diff(old: &str, new: &str) {
    let hunks = Bench::with(&format!("```js\n{old}\n```"))
        .repair(0)
        .compare(new)
        .unwrap();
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
