//! The scripts and front ends of character cards.

use ember_format::card::{regex_front_ends, scripts};
use serde_json::{Value, json};

fn script(name: &str, enabled: bool) -> Value {
    json!({ "type": "script", "name": name, "enabled": enabled, "content": "go();", "data": { "of": name } })
}

/// The names, having checked that each path leads to its script.
fn names(extensions: Value) -> Vec<String> {
    let found = scripts(&extensions);
    for script in &found {
        let stored = extensions.pointer(&format!("/{}/data", script.path.join("/")));
        assert_eq!(stored, Some(&script.data));
    }
    found.into_iter().map(|it| it.name).collect()
}

#[test]
fn scripts_are_read_in_every_stored_form() {
    let folder = |enabled, name| json!({ "type": "folder", "enabled": enabled, "scripts": [script(name, true), script("off", false)] });
    let list = json!([
        script("a", true),
        script("off", false),
        folder(true, "b"),
        folder(false, "off"),
        null,
        7
    ]);
    assert_eq!(
        names(json!({ "tavern_helper": { "scripts": list } })),
        ["a", "b"]
    );
    assert_eq!(
        names(json!({ "tavern_helper": [["variables", {}], ["scripts", list]] })),
        ["a", "b"]
    );

    let older = json!([script("a", true), { "type": "script", "value": script("b", true) }, { "type": "folder", "value": [script("c", true)] }]);
    assert_eq!(
        names(json!({ "TavernHelper_scripts": older })),
        ["a", "b", "c"]
    );
    assert!(names(json!({ "TavernHelper_scripts": older, "tavern_helper": {} })).is_empty());
    assert!(names(json!("nothing")).is_empty());
}

#[test]
fn a_fence_around_a_script_is_no_part_of_it() {
    for content in [
        "go();",
        "```js\ngo();\n```",
        "\u{FEFF} ```javascript\r\ngo();\r\n```\r\n",
        "````\ngo();\n````",
    ] {
        let extensions =
            json!({ "TavernHelper_scripts": [{ "enabled": true, "content": content }] });
        assert_eq!(scripts(&extensions)[0].source.trim(), "go();");
    }
}

#[test]
fn only_what_a_reader_would_see_is_a_front_end() {
    let page = "```\n<body><script>go()</script></body>\n```";
    let extensions = json!({ "regex_scripts": [
        { "replaceString": page, "markdownOnly": true },
        { "replaceString": page, "disabled": true },
        { "replaceString": page, "promptOnly": true },
        { "replaceString": "<b>$1</b>" },
    ] });
    assert_eq!(regex_front_ends(&extensions).len(), 1);
}
