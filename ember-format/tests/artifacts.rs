//! Manifests, front matter and packages, and their agreement with Ember 4.
#![cfg(all(feature = "yaml", feature = "code"))]

use std::fs;

use ember_format::{Artifact, Error, ErrorKind, Package, Permission, scan};
use serde_json::{Value, json};

const LANTERN: &str = include_str!("fixtures/packages/ascii.ember.json");

fn artifact(text: &str) -> Result<Artifact, Error> {
    scan(text)[0].artifact()
}

fn expected() -> serde_json::Map<String, Value> {
    serde_json::from_str(include_str!("fixtures/packages-expected.json")).unwrap()
}

#[test]
fn ember_4_packages_verify_and_are_written_back_byte_for_byte() {
    assert_eq!(expected().len(), 8);
    for (name, expected) in expected() {
        let file = fs::read_to_string(format!(
            "{}/tests/fixtures/packages/{name}.ember.json",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        let package = Package::parse(file.as_bytes()).unwrap();
        let fence = package.artifact().canonical_fence();
        let found = json!({ "digest": package.artifact().digest(), "exportFileName": package.file_name(), "libraryId": package.library_id(), "canonicalFence": fence });
        assert_eq!(found, expected, "{name}");
        assert_eq!(package.to_json(), file, "{name}");
        assert_eq!(artifact(&fence).as_ref(), Ok(package.artifact()), "{name}");
    }
}

#[test]
fn blocks_get_the_digests_that_ember_4_gave_them() {
    let chat: Value = serde_json::from_str(include_str!("fixtures/stored-chat.json")).unwrap();
    let message = |index: usize| chat["chat"][index]["mes"].as_str().unwrap();
    let long_title = format!(
        "```ember\nversion: 2\nruntime: javascript\ntitle: {}🐉\n---\nroot.textContent = 'cut';\n```",
        "x".repeat(119)
    );
    for (name, text) in [
        ("unsorted-lists", message(0)),
        ("manifestless-js", message(2)),
        ("html-runtime", message(3)),
        ("split-emoji-title", &long_title),
        (
            "crlf-source",
            "```js\r\nconst tide = 'high';\r\nroot.textContent = tide;\r\n```",
        ),
        (
            "legacy-frontmatter",
            "```js\n---\nid: star map!\ntitle: Star map\nlibs: [matter]\n---\n\n  root.textContent = THREE.REVISION;\n```",
        ),
    ] {
        assert_eq!(
            artifact(text).unwrap().digest(),
            expected()[name]["digest"],
            "{name}"
        );
    }
}

#[test]
fn a_manifest_means_the_same_however_it_is_typed() {
    let read =
        |manifest: &str| artifact(&format!("```ember\n{manifest}\n---\ngo();\n```")).unwrap();
    let clean = read(
        "version: 2\nid: '7'\nruntime: javascript\npermissions: [host.submit]\nlibraries: [d3, three]",
    );
    for manifest in [
        r#"{"version": 2, "id": "7", "title": null, "runtime": "javascript", "permissions": ["host.submit"], "libraries": ["d3", "three"]}"#,
        "{version: 2.0, id: 7, runtime: js, permissions: [host.submit,], libraries: [d3, three, d3]}",
        "\n---\nVersion: '2' # two\r\nID: 7\r\nRuntime: JavaScript \r\npermissions: Host.Submit\r\nlibs: D3, three\r\nauthor: nobody\r",
    ] {
        assert_eq!(read(manifest), clean, "{manifest}");
    }
}

#[test]
fn ids_in_other_scripts_stay_apart() {
    let id = |id: &str| scan(&format!("```js\n---\nid: {id}\n---\ngo();\n```"))[0].declared_id();
    assert_ne!(id("状态"), id("背包"));
    assert_eq!(id("null"), None);
    assert_eq!(id(&"a".repeat(200)), Some("a".repeat(128)));
}

#[test]
fn state_ids_differ_where_the_written_ids_do_and_survive_a_package() {
    let long = |last: char| format!("{}{last}", "a".repeat(2000));
    let (one, other) = (long('b'), long('c'));
    let mut seen = std::collections::HashSet::new();
    for (id, unchanged) in [
        ("bag--", true),
        ("状态", true),
        ("bag玩家", false),
        ("bag商人", false),
        ("bag/#", false),
        (&one, false),
        (&other, false),
    ] {
        let block = scan(&format!("```js\n---\nid: {id}\n---\ngo();\n```")).remove(0);
        let state_id = block.state_id().unwrap();
        assert_eq!(block.state_id() == block.declared_id(), unchanged, "{id}");
        assert!(
            !state_id.contains(['/', '#']) && seen.insert(state_id),
            "{id}"
        );

        let edited = block.artifact().unwrap().with_source("stop();").unwrap();
        assert_eq!(edited.manifest().id, block.declared_id());
        let package = Package::parse(Package::from(edited).to_json().as_bytes()).unwrap();
        let fence = package.artifact().canonical_fence();
        assert_eq!(scan(&fence)[0].state_id(), block.state_id(), "{id}");
    }
}

#[test]
fn empty_front_matter_is_not_source() {
    assert_eq!(
        artifact("```js\n---\n---\ngo();\n```").unwrap().source(),
        "go();"
    );
}

#[test]
fn a_bad_manifest_is_refused_with_its_cause_and_place() {
    for (body, kind, line, marked) in [
        (
            "version: 3\nruntime: html\n---\na",
            ErrorKind::Version,
            1,
            "version",
        ),
        (
            "runtime: html\n---\na",
            ErrorKind::Version,
            1,
            "runtime: html",
        ),
        (
            "version: 2\nruntime: python\n---\na",
            ErrorKind::Shape,
            2,
            "python",
        ),
        (
            "version: 2\nruntime: html\ngo();",
            ErrorKind::Shape,
            1,
            "version: 2",
        ),
        (
            "version: 2\nruntime: html\npermissions:\n  - host.submit\n  - host\n---\na",
            ErrorKind::UnknownPermission,
            5,
            "host",
        ),
        (
            "---\nversion: 2\nruntime: html\nlibraries: [chartjs, chart]\n---\na",
            ErrorKind::UnknownLibrary,
            4,
            "chart",
        ),
        (
            "version: 2\nruntime: html\nlibraries: {a: b}\n---\na",
            ErrorKind::Shape,
            3,
            "libraries",
        ),
        (
            "version: 2\ntitle: Été: the gate\n---\na",
            ErrorKind::Syntax,
            2,
            ":",
        ),
    ] {
        let error = artifact(&format!("```ember\n{body}\n```")).unwrap_err();
        assert_eq!(
            (error.kind(), error.line(), &body[error.span().unwrap()]),
            (kind, Some(line), marked),
            "{error}"
        );
    }
}

#[test]
fn oversized_empty_and_cut_off_blocks_are_refused() {
    let bomb = format!("a: &a [1, 2]\nb: [{}]", "*a, ".repeat(100));
    for (text, kind) in [
        (
            format!("```js\n{}\n```", "é".repeat(500_001)),
            ErrorKind::TooLarge,
        ),
        (
            format!("```ember\na: {}\n---\na\n```", "[".repeat(10_000)),
            ErrorKind::TooLarge,
        ),
        (
            format!("```ember\na: {}\n---\na\n```", "b".repeat(20_000)),
            ErrorKind::TooLarge,
        ),
        (
            format!("```ember\n{bomb}\n---\na\n```"),
            ErrorKind::TooLarge,
        ),
        (
            format!("```ember\n{}a\n---\na\n```", "- ".repeat(5_000)),
            ErrorKind::Syntax,
        ),
        (
            "```ember\nversion: 2\nruntime: html\n---\n \n```".into(),
            ErrorKind::Empty,
        ),
        ("```js\ngo();".into(), ErrorKind::CutOff),
        (
            "```html\n<p>Hi</p><script>go(\n```".into(),
            ErrorKind::CutOff,
        ),
    ] {
        assert_eq!(artifact(&text).unwrap_err().kind(), kind, "{text:.40}");
    }
}

#[test]
fn new_source_changes_only_an_inferred_manifest() {
    let source = "ember.generate(); THREE.REVISION;";
    let inferred = artifact("```js\n---\nlibs: [matter]\n---\nd3.select(root);\n```")
        .unwrap()
        .with_source(source)
        .unwrap();
    assert_eq!(inferred.manifest().permissions, [Permission::Generate]);
    assert_eq!(inferred.manifest().libraries, ["matter", "three"]);
    let declared = Artifact::from(Package::parse(LANTERN.as_bytes()).unwrap());
    assert_eq!(
        declared.with_source(source).unwrap().manifest(),
        declared.manifest()
    );
}

#[test]
fn a_package_saved_again_still_imports_and_carries_nothing_else() {
    let compact = serde_json::from_str::<Value>(LANTERN).unwrap().to_string();
    for file in [
        format!("\u{feff}{LANTERN}"),
        LANTERN.replace('\n', "\r\n"),
        LANTERN.replace("  ", "\t"),
        compact.replacen('{', r#"{"grants":["all"],"#, 1),
        compact,
    ] {
        assert_eq!(Package::parse(file.as_bytes()).unwrap().to_json(), LANTERN);
    }
}

#[test]
fn the_largest_source_survives_its_package_whatever_it_must_escape() {
    let lantern = Package::parse(LANTERN.as_bytes()).unwrap();
    let package = Package::from(
        lantern
            .artifact()
            .with_source(&"\u{1}".repeat(Artifact::MAX_SOURCE))
            .unwrap(),
    );
    assert!(Package::parse(package.to_json().as_bytes()) == Ok(package));
}

#[test]
fn a_bad_package_is_refused_with_its_cause() {
    for (file, kind, named) in [
        (
            LANTERN.replace("is lit", "is out"),
            ErrorKind::Digest,
            "altered",
        ),
        (
            LANTERN.replace("\"permissions\": []", "\"permissions\": [\"host.submit\"]"),
            ErrorKind::Digest,
            "altered",
        ),
        (
            LANTERN.replace("\"permissions\": []", "\"permissions\": [\"host.root\"]"),
            ErrorKind::UnknownPermission,
            "host.root",
        ),
        (
            LANTERN.replace("\"libraries\": []", "\"libraries\": [\"leftpad\"]"),
            ErrorKind::UnknownLibrary,
            "leftpad",
        ),
        (
            LANTERN.replace("\"version\": 1", "\"version\": 7"),
            ErrorKind::Version,
            "version 7",
        ),
        (
            LANTERN.replace("\"version\": 2", "\"version\": 3"),
            ErrorKind::Version,
            "version 3",
        ),
        (
            LANTERN.replace("ember-artifact-package", "card"),
            ErrorKind::Shape,
            "not an Ember package",
        ),
        (
            LANTERN.replace("\"source\"", "\"code\""),
            ErrorKind::Shape,
            "source",
        ),
        (
            LANTERN.replace("is lit", &"a".repeat(1_000_000)),
            ErrorKind::TooLarge,
            "1 MB",
        ),
        (
            " ".repeat(Package::MAX_BYTES + 1),
            ErrorKind::TooLarge,
            "1 MB",
        ),
        (LANTERN[..200].into(), ErrorKind::Syntax, "JSON"),
        ("[".repeat(100_000), ErrorKind::Syntax, "JSON"),
        ("7".into(), ErrorKind::Shape, "not an Ember package"),
    ] {
        let error = Package::parse(file.as_bytes()).unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains(named),
            "{named}: {error:?}"
        );
    }
}
