//! What `ember check` says of templates.

mod support;

use serde_json::{Value, json};
use support::Folder;

/// Each template's place, what it lacks, and each error's line and message.
fn found(name: &str, file: Value) -> (Value, Value) {
    let (_, mut report) = Folder::new(name).check("file.json", file.to_string());
    let summary = |it: &Value| {
        let errors = it["errors"].as_array().unwrap().iter();
        let errors =
            errors.map(|it| format!("{}: {}", it["line"], it["message"].as_str().unwrap()));
        json!([it["within"], it["unsupported"], Vec::from_iter(errors)])
    };
    let templates = report["templates"]
        .as_array()
        .unwrap()
        .iter()
        .map(summary)
        .collect();
    (templates, report["review"]["permissions"].take())
}

#[test]
fn a_cards_templates_are_listed_with_their_faults_and_their_needs() {
    let entry = |comment: &str, content: &str, order: u32| json!({ "comment": comment, "content": content, "insertion_order": order, "enabled": comment != "Toll" });
    let entries = [
        entry("Closes", "<% } %><%= tide %>", 2),
        entry("Opens", "<% var tide = incvar('n'); if (tide) { %>", 1),
        entry("Plain", "Under <%5.", 3),
        entry("Typo", "@@private\nCalm.\n<%= tied %>", 4),
        entry("Broken", "@@if 1 +\n<% await execute('/echo') %>", 5),
        entry("Toll", "<%= fee %>", 6),
        entry("@INJECT pos=1", "Hi.", 7),
    ];
    let data = json!({ "first_mes": "Hi.\n<%= 1 %>", "description": "<%= charName %>", "character_book": { "entries": entries } });
    let (templates, needs) = found(
        "card-templates",
        json!({ "spec": "chara_card_v2", "data": data }),
    );
    assert_eq!(
        templates,
        json!([
            ["description", [], []],
            [
                "first message",
                [],
                ["2: Ember runs no template in a message"]
            ],
            [
                "entry \"@INJECT pos=1\"",
                ["@INJECT"],
                ["1: Ember leaves out entries with @INJECT"]
            ],
            ["entry \"Opens\"", [], []],
            [
                "entry \"Typo\"",
                ["tied"],
                ["3: no template here declares `tied`"]
            ],
            [
                "entry \"Broken\"",
                ["execute"],
                [
                    "2: Ember gives templates no `execute`",
                    "1: SyntaxError: Unexpected token"
                ]
            ],
            ["entry \"Toll\"", ["fee"], []],
        ])
    );
    assert_eq!(needs, json!(["host.variables.write"]));
}

#[test]
fn a_lorebook_and_a_preset_are_checked_too() {
    let book =
        json!({ "entries": { "0": { "comment": "", "content": "a\n<% if (b %>" }, "1": null } });
    assert_eq!(found("book-templates", book).0[0][0], "entry 1");
    let preset = json!({ "prompts": [{ "name": "Main", "content": "<%= getvar('a') %>" }, { "marker": true }] });
    assert_eq!(
        found("preset-templates", preset).0,
        json!([["prompt \"Main\"", [], []]])
    );
}

#[test]
fn a_fault_in_a_cards_folder_names_the_file_and_its_line() {
    let folder = Folder::new("folder-templates");
    assert_eq!(folder.run(&["card", "new", "mill"]).0, 0);
    let folder = folder.with(
        "mill/lorebook/b.md",
        "---\nkeys: [a]\n---\nCalm.\n<%= 1 + %>\n",
    );
    let (code, printed) = folder.run(&["card", "build", "mill"]);
    assert!(
        code == 1 && printed.contains("b.md:5:1") && printed.contains("old-mill.md: a template"),
        "{printed}"
    );
}
