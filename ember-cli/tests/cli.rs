//! The `ember` command, run as a user would.

mod support;

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use support::Folder;

const CHOICE: &str = "```js\nroot.onclick = () => ember.submit({ text: d3.max([1]) });\n```";

fn of_apps(report: &Value, field: &str) -> Value {
    report["apps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|app| app[field].clone())
        .collect()
}

fn png(texts: &[(&str, &Value)]) -> Vec<u8> {
    let mut png = b"\x89PNG\r\n\x1a\n".to_vec();
    for (keyword, card) in texts {
        let text = format!("{keyword}\0{}", STANDARD.encode(card.to_string()));
        png.extend(
            [
                &u32::try_from(text.len()).unwrap().to_be_bytes(),
                b"tEXt",
                text.as_bytes(),
                &[0; 4],
            ]
            .concat(),
        );
    }
    png
}

#[test]
fn check_calls_an_app_without_a_title_by_its_heading() {
    let folder = Folder::new("names");
    folder.check("inn.html", "<h2>旅店</h2><script>open()</script>");
    let (_, text) = folder.run(&["check", "inn.html"]);
    assert!(text.starts_with("inn.html: 旅店 (html)"), "{text}");
}

#[test]
fn check_lists_what_each_app_asks_for() {
    let folder = Folder::new("lists");
    let (code, report) = folder.check(
        "story.md",
        format!("\u{feff}Go on.\n\n{CHOICE}\n\n<svg></svg>").replace('\n', "\r\n"),
    );
    assert_eq!(code, 0);
    assert_eq!(
        ["line", "permissions", "libraries"].map(|field| &report["apps"][0][field]),
        [&json!(3), &json!(["host.submit"]), &json!(["d3"])]
    );
    assert_eq!(report["static"][0]["line"], 7);
    let (_, text) = folder.run(&["check", "story.md"]);
    assert!(
        text.contains("host.submit (line 4 ") && text.ends_with("1 app in 1 file, 0 errors\n"),
        "{text}"
    );
}

#[test]
fn check_points_at_an_error_and_goes_on() {
    let text = format!(
        "> ```ember\n> version: 2\n> runtime: html\n> libraries: [chart]\n> ---\n> a\n> ```\n\n{CHOICE}"
    );
    let (code, output) =
        Folder::new("points")
            .with("a.md", text)
            .run(&["check", "missing.md", "a.md"]);
    assert_eq!(code, 1);
    for part in [
        "cannot read the file",
        "--> a.md:4:15\n  4 | > libraries: [chart]\n    |               ^^^^^\n  help: use one of: d3,",
        "host.submit",
        "2 errors",
    ] {
        assert!(output.contains(part), "{part} in {output}");
    }
}

#[test]
fn check_fails_on_whatever_would_fail_in_a_chat() {
    let folder = Folder::new("fails");
    for (name, content, cause, line) in [
        ("syntax.md", "Hi\n```js\nlet a;\nlet = = 1;\n```", "", 4),
        (
            "bare.ember",
            "version: 2\nruntime: js\n---\nember.generate();",
            "host.generate",
            4,
        ),
        ("returns.md", "Hi\r```js\rgo(", "cut off", 3),
        ("cut.md", "```js\ngo(", "cut off", 2),
        (
            "outside.html",
            "<p>\n<script src=\"http://localhost:5500/a.js\"></script>",
            "localhost:5500/a.js cannot be downloaded",
            2,
        ),
        (
            "undeclared.md",
            "```ember\nversion: 2\nruntime: js\n---\nember.generate();\n```",
            "host.generate",
            5,
        ),
    ] {
        let (code, report) = folder.check(name, content);
        let error = &report["apps"][0]["errors"][0];
        assert!(
            code == 1
                && error["line"] == line
                && error["message"].as_str().unwrap().contains(cause),
            "{name}: {report}"
        );
    }
}

#[test]
fn check_wants_a_library_declared_unless_it_is_asked_for_by_url() {
    let folder = Folder::new("libraries");
    let app =
        |head: &str| format!("version: 2\nruntime: html\n---\n{head}<script>d3.max([1]);</script>");
    let (code, report) = folder.check("a.ember", app(""));
    assert_eq!(
        (code, &report["apps"][0]["errors"][0]["remedy"]),
        (1, &json!("add d3 to `libraries`"))
    );
    let (code, report) = folder.check(
        "a.ember",
        app("<script src='https://cdn.jsdelivr.net/npm/d3@7'></script>"),
    );
    assert_eq!(code, 0, "{report}");
}

#[test]
fn check_names_what_is_wrong_with_a_file() {
    let folder = Folder::new("files");
    let altered = include_str!("../../ember-format/tests/fixtures/packages/ascii.ember.json")
        .replace("is lit", "is out");
    for (name, content, cause) in [
        ("renamed.txt", altered.as_bytes(), "altered"),
        ("other.json", b"{\"a\": 1}", "not a package"),
        ("broken.json", b"{\"a\": ", "not valid JSON"),
        ("empty.jsonl", b"", "empty"),
        ("latin.md", b"caf\xe9", "UTF-8"),
        ("plain.png", &png(&[]), "no character card"),
        ("cut.png", &png(&[("chara", &json!({}))])[..20], "cut off"),
    ] {
        let (code, report) = folder.check(name, content);
        assert!(
            code == 1
                && report["errors"][0]["message"]
                    .as_str()
                    .unwrap()
                    .contains(cause),
            "{name}: {report}"
        );
    }
}

#[test]
fn check_reads_every_swipe_of_a_chat_and_past_a_damaged_line() {
    let swiped = json!({ "mes": CHOICE, "swipes": ["<button>Go</button>", CHOICE], "swipe_id": 1 });
    let chat = format!(
        "{{\"chat_metadata\":{{}}}}\r\n{{\"mes\":\"half \\ud83d\"}}\r\n{{\"mes\":\r\n{swiped}\r\n\r\n"
    );
    let (code, report) = Folder::new("chat").check("chat.jsonl", chat);
    assert_eq!(
        of_apps(&report, "within"),
        json!(["message 2", "message 2, swipe 1"])
    );
    assert_eq!(
        (
            code,
            report["errors"].as_array().unwrap().len(),
            &report["errors"][0]["line"]
        ),
        (1, 1, &json!(3))
    );
}

#[test]
fn check_finds_the_front_ends_of_cards_and_regex_scripts() {
    let replacement = "```\n<body><script>const hp = {{getvar::{{char}}_hp}}, mood = $<mood>;\nember.generate();</script></body>\n```";
    let bar = json!({ "scriptName": "Bar", "findRegex": "/x/", "replaceString": replacement, "markdownOnly": true });
    let hidden =
        json!({ "scriptName": "For the model", "replaceString": CHOICE, "promptOnly": true });
    let data = json!({ "first_mes": CHOICE, "alternate_greetings": ["Hi", CHOICE], "extensions": { "regex_scripts": [bar, hidden] } });
    let card = json!({ "spec": "chara_card_v3", "first_mes": CHOICE, "chat": "Mira - 2026", "data": data });
    let folder = Folder::new("cards");
    for (name, content) in [
        ("card.json", card.to_string().into_bytes()),
        (
            "card.PNG",
            png(&[("chara", &json!({ "first_mes": "" })), ("ccv3", &card)]),
        ),
    ] {
        let (code, report) = folder.check(name, content);
        assert_eq!(
            of_apps(&report, "within"),
            json!([
                "first message",
                "alternate greeting 2",
                "regex script \"Bar\""
            ])
        );
        assert_eq!(code, 0, "{report}");
    }
    for export in [bar.clone(), json!([hidden, bar])] {
        let (_, report) = folder.check("regex.json", export.to_string());
        assert_eq!(of_apps(&report, "permissions"), json!([["host.generate"]]));
    }
}

#[test]
fn a_strangers_text_cannot_steer_the_terminal() {
    let fence = "```ember\n{\"version\":2,\"runtime\":\"html\",\"title\":\"a\\u001b[2J\\n0 errors\"}\n---\nHi\n```";
    let (_, output) = Folder::new("terminal")
        .with("a.md", fence)
        .run(&["check", "a.md"]);
    assert!(
        output.starts_with("a.md:1: a\u{fffd}[2J\u{fffd}0 errors (html)"),
        "{output}"
    );
}

#[test]
fn unpacking_and_packing_gives_the_same_file() {
    let folder = Folder::new("round-trip");
    for entry in fs::read_dir(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../ember-format/tests/fixtures/packages"
    ))
    .unwrap()
    {
        let package = fs::read_to_string(entry.unwrap().path()).unwrap();
        let (_, fence) = folder
            .with("a.ember.json", &package)
            .run(&["unpack", "a.ember.json"]);
        assert_eq!(
            folder.with("a.md", fence).run(&["pack", "a.md"]),
            (0, package)
        );
        assert_eq!(folder.run(&["check", "a.ember.json"]).0, 0);
    }
}

#[test]
fn pack_takes_a_source_file_and_replaces_nothing_unasked() {
    let folder = Folder::new("pack");
    let source = "root.textContent = 'The lantern is lit.';";
    let name = "lantern-b5364960d9a1.ember.json";
    let pack = [
        "pack", "a.js", "--id", "lantern", "--title", "Lantern", "-o", ".",
    ];
    assert_eq!(folder.with("a.js", source).run(&pack).0, 0);
    assert_eq!(
        folder.run(&["unpack", "--source", name]),
        (0, source.into())
    );
    assert_eq!(folder.with(name, "mine").run(&pack).0, 1);
    assert_eq!(fs::read_to_string(folder.0.join(name)).unwrap(), "mine");
    assert_eq!(folder.run(&[&pack[..], &["--force"]].concat()).0, 0);
}

#[test]
fn pack_asks_which_of_several_apps() {
    let folder = Folder::new("several");
    let (code, output) = folder
        .with("a.md", format!("{CHOICE}\n```js\nsecond();\n```"))
        .run(&["pack", "a.md"]);
    assert!(
        code == 1 && output.contains("--app, from 1 to 2"),
        "{output}"
    );
    assert!(
        folder
            .run(&["pack", "a.md", "--app", "2"])
            .1
            .contains("\"source\": \"second();\"")
    );
}

#[test]
fn the_committed_schemas_are_those_of_the_types() {
    for name in ["manifest", "package"] {
        let committed = fs::read_to_string(format!(
            "{}/../ember-format/schema/{name}.schema.json",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        assert!(
            Folder::new("schema").run(&["schema", name]) == (0, committed),
            "run `ember schema {name} > ember-format/schema/{name}.schema.json`"
        );
    }
}

#[test]
fn check_says_what_a_whole_card_asks_for() {
    let script =
        |name, enabled, content| json!({ "name": name, "enabled": enabled, "content": content });
    let scripts = [
        script(
            "MVU",
            true,
            "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';",
        ),
        script("Off", false, "ember.generate();"),
    ];
    let data =
        json!({ "first_mes": CHOICE, "extensions": { "tavern_helper": { "scripts": scripts } } });
    let (code, report) = Folder::new("whole-card").check(
        "card.json",
        json!({ "spec": "chara_card_v2", "data": data }).to_string(),
    );
    assert_eq!(
        (code, &report["apps"][1]["within"]),
        (0, &json!("script \"MVU\""))
    );
    assert_eq!(
        report["review"]["permissions"],
        json!(["host.submit", "host.chat.read", "host.variables.write"])
    );
}
