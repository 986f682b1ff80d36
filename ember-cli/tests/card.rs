//! `ember card`, run as an author would.

mod support;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ember_format::scan;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use support::Folder;

const AVATAR: &[u8] = include_bytes!("../starter/avatar.png");

impl Folder {
    fn started(name: &str) -> Self {
        let folder = Self::new(name);
        folder.succeed(&["card", "new", "mill"]);
        folder
    }

    fn succeed(&self, arguments: &[&str]) {
        let (code, printed) = self.run(arguments);
        assert_eq!(code, 0, "{printed}");
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.join(name)).unwrap()
    }

    /// The card's text, even if its code has errors.
    fn build_text(&self, name: &str) -> String {
        let (_, printed) = self.run(&["card", "build", name, "-fo", "built.json"]);
        assert!(printed.contains("Wrote built.json"), "{printed}");
        String::from_utf8(self.read("built.json")).unwrap()
    }

    fn build(&self, name: &str) -> Value {
        serde_json::from_str(&self.build_text(name)).unwrap()
    }

    /// Saves each text as a Windows editor might.
    fn save_with_crlf_and_bom(&self, name: &str) {
        for path in files_in(&self.0.join(name)) {
            if let Ok(text) = fs::read_to_string(&path) {
                fs::write(path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
            }
        }
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    paths
        .flat_map(|it| if it.is_dir() { files_in(&it) } else { vec![it] })
        .collect()
}

fn chunk(kind: &str, data: &str) -> Vec<u8> {
    let body = [kind, data].concat().into_bytes();
    let length = u32::try_from(data.len()).unwrap();
    [
        &length.to_be_bytes()[..],
        &body,
        &crc32fast::hash(&body).to_be_bytes(),
    ]
    .concat()
}

fn card_chunk(keyword: &str, card: &Value) -> Vec<u8> {
    chunk(
        "tEXt",
        &format!("{keyword}\0{}", STANDARD.encode(card.to_string())),
    )
}

fn picture(chunks: &[Vec<u8>]) -> Vec<u8> {
    let (head, end) = AVATAR.split_at(AVATAR.len() - 12);
    [head, &chunks.concat(), end, b"after the end"].concat()
}

#[test]
fn a_new_card_builds_without_errors_and_unpacks_to_the_same() {
    let folder = Folder::new("card-new");
    folder.succeed(&["card", "new", "mill", "--name", "磨坊: \"NAME\" #1"]);
    folder.succeed(&["card", "build", "mill/"]);
    let (code, report) = folder.check("mill.png", folder.read("mill.png"));
    assert_eq!(
        (code, &report["apps"][1]["within"]),
        (0, &json!("panel \"Hero\""))
    );
    assert!(
        report["review"]["permissions"]
            .as_array()
            .unwrap()
            .contains(&json!("host.variables.write"))
    );

    let card = folder.build("mill");
    assert_eq!(card["data"]["name"], "磨坊: \"NAME\" #1");
    assert_eq!(card["data"]["extensions"]["world"], "磨坊 NAME #1 lore");
    assert_eq!(card["data"]["character_book"]["name"], "磨坊 NAME #1 lore");
    assert_eq!(
        card["data"]["character_book"]["entries"][0]["enabled"],
        true
    );
    folder.succeed(&["card", "unpack", "mill.png", "-o", "again"]);
    assert_eq!(folder.build("again"), card);
    assert_eq!(
        folder.read("again/front-ends/01-choices.html"),
        folder.read("mill/front-ends/choices.html")
    );
    folder.save_with_crlf_and_bom("mill");
    assert_eq!(folder.build("mill"), card);
}

#[test]
fn a_tracker_unpacks_to_a_file_of_its_own() {
    let tracker = json!({ "fields": [{ "name": "生命", "kind": "meter", "max": 20 }] });
    let data = json!({ "name": "A", "extensions": { "ember": { "tracker": tracker } } });
    let card = json!({ "spec": "chara_card_v2", "data": data });
    let folder = Folder::new("card-tracker");
    folder.with("a.json", card.to_string());
    folder.succeed(&["card", "unpack", "a.json"]);
    assert!(String::from_utf8_lossy(&folder.read("a/tracker.yaml")).contains("name: 生命"));
    assert_eq!(folder.build("a"), card);
}

#[test]
fn the_gallery_holds_what_its_folder_builds() {
    let gallery = Path::new(env!("CARGO_MANIFEST_DIR")).join("../gallery");
    let folder = Folder::new("card-gallery");
    folder.succeed(&[
        "card",
        "build",
        gallery.join("drowned-bell").to_str().unwrap(),
        "-o",
        "card.png",
    ]);
    assert!(
        folder.read("card.png") == fs::read(gallery.join("drowned-bell.png")).unwrap(),
        "run: cargo run -p ember-cli -- card build gallery/drowned-bell --force"
    );
}

#[test]
fn a_picture_keeps_its_other_chunks_and_each_version_of_its_card() {
    let v3 = |text| json!({ "spec": "chara_card_v3", "data": { "name": "A", "description": text, "assets": [] } });
    let v2 = |text| json!({ "spec": "chara_card_v2", "data": { "name": "A", "description": text }, "fav": null });
    let others = [chunk("tEXt", "Comment\0hello"), chunk("prVt", "\0\x01")].concat();
    let both = |text| {
        vec![
            others.clone(),
            card_chunk("Chara", &v2(text)),
            card_chunk("ccv3", &v3(text)),
        ]
    };
    for chunks in [
        vec![card_chunk(
            "chara",
            &json!({ "name": "V1", "first_mes": "Hi" }),
        )],
        vec![card_chunk("chara", &v3("Old"))],
        vec![card_chunk("ccv3", &v3("Old"))],
        vec![
            card_chunk("ccv3", &v3("Old")),
            chunk("tEXt", "chara\0damaged!"),
        ],
        both("Old"),
    ] {
        let folder = Folder::new("card-chunks");
        folder
            .with("a.png", picture(&chunks))
            .succeed(&["card", "unpack", "a.png"]);
        folder.succeed(&["card", "build", "a", "-o", "b.png"]);
        assert!(folder.read("b.png") == picture(&chunks));
        if chunks.len() == 3 {
            folder
                .with("a/description.md", "New\n")
                .succeed(&["card", "build", "a", "-fo", "b.png"]);
            assert!(
                folder.read("b.png") == picture(&both("New")),
                "an edit reaches both"
            );
        }
    }
}

#[test]
fn values_that_only_javascript_can_hold_are_kept() {
    let deep = format!("{}{}", "[".repeat(300), "]".repeat(300));
    let values = [
        r#""half-\ud83d""#,
        r#"{"\udc00":1}"#,
        "123456789012345678901234567890",
        "1e400",
        "1.10",
        "-0",
        &deep,
    ];
    for value in values {
        let folder = Folder::new("card-odd-values");
        folder.with("a.json", format!(r#"{{"name":"A","description":{value}}}"#));
        folder.succeed(&["card", "unpack", "a.json"]);
        let built = String::from_iter(folder.build_text("a").split_whitespace());
        assert_eq!(built.as_bytes(), folder.read("a.json"));
    }
}

#[test]
fn a_front_end_holds_nothing_that_the_host_would_change() {
    for (file, source, delivered) in [
        (
            "a.html",
            "<b title='$1'>$</b>{{ n }}\\{",
            "<b title='&#36;1'>&#36;</b>&#123;{ n }}&#92;{",
        ),
        ("a.html", "<user>{{user}}</user>", "<user >{{user}}</user>"),
        (
            "a.html",
            r"<style>b::after{content:'$5\}'}</style><b>a</b>",
            r"<style>b::after{content:'\24 5\7d '}</style><b>a</b>",
        ),
        (
            "a.html",
            "<script>f('$1', `$<a>${{a}.a}`)</script>",
            r"<script>f('$\u0031', `$\u003ca>${ {a}.a}`)</script>",
        ),
        (
            "a.js",
            r"f(/\{\\{2}(?<char>\$1)$/, '{{time}}')",
            r"f(/\u007b\u005c{2}(?<\u0063har>\u00241)$/, '\u007b{time}}')",
        ),
        (
            "a.js",
            "if ($<2) {{ RegExp.$1 }} // \\{",
            "if ($ <2) { { RegExp.$\\u0031 }} // \\ {",
        ),
        (
            "a.js",
            "f({{get_chat_variable::a}}, '$2')",
            r"f({{get_chat_variable::a}}, '$\u0032')",
        ),
        ("a.js", "/*\n```\n*/", "/*\n```\n*/"),
    ] {
        let folder = Folder::new("card-front-end");
        let card = format!(
            "spec: x\ndata:\n  extensions:\n    regex_scripts: [!front-end {{ tag: '[A]', file: {file} }}]"
        );
        folder
            .with("a/card.yaml", card)
            .with(&format!("a/{file}"), source);
        folder.succeed(&["card", "build", "a"]);
        let extensions = &folder.build("a")["data"]["extensions"];
        let script = &extensions["regex_scripts"][0];
        assert_eq!(
            (&script["findRegex"], &script["markdownOnly"]),
            (&json!(r"/\[A\]/i"), &json!(true))
        );
        let blocks = scan(script["replaceString"].as_str().unwrap());
        assert_eq!(
            Vec::from_iter(blocks.iter().map(|it| it.body.trim_end())),
            [delivered]
        );
    }
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let choices = "front-ends/choices.html";
    for (file, content, cause, place) in [
        (
            "card.yaml",
            "name: A\ntags: [a\nb: c",
            "not valid YAML",
            "card.yaml:3",
        ),
        (
            "card.yaml",
            "name: !text lost.md",
            "at name, cannot read lost.md",
            "card.yaml",
        ),
        (
            "card.yaml",
            "name: !text ../secret.txt",
            "outside the card's folder",
            "card.yaml",
        ),
        (
            "card.yaml",
            "name: !txet panel.html",
            "!txet is not a tag",
            "card.yaml",
        ),
        (
            "card.yaml",
            "name: !data card.yaml",
            "names itself",
            "card.yaml",
        ),
        (
            "card.yaml",
            "colour: red",
            "not a character card",
            "card.yaml",
        ),
        (
            "variables.yaml",
            "hero: {{user}}",
            "at hero, a field's name is not text",
            "variables.yaml",
        ),
        (
            "variables.yaml",
            "a: !data variables.yaml",
            "only in card.yaml",
            "variables.yaml",
        ),
        ("lorebook/b.md", "Only text.", "no settings", "b.md"),
        (
            "lorebook/b.md",
            "---\nkeys: a: b\n---\n",
            "not valid YAML",
            "b.md:2",
        ),
        ("avatar.png", "JFIF", "not a PNG", "avatar.png"),
        (
            "panel.html",
            "<p>\n<script>\nlet = = 1;\n</script>",
            "SyntaxError",
            "panel.html:3",
        ),
        (
            choices,
            "<p>\n<script>\nlet = = 1;\n</script>",
            "SyntaxError",
            "choices.html:3",
        ),
        (
            choices,
            "<script>\nString.raw`$1`</script>",
            "would change `$1`",
            "choices.html:2",
        ),
    ] {
        let folder = Folder::started("card-errors");
        folder
            .with("secret.txt", "x")
            .with(&format!("mill/{file}"), content);
        let (code, printed) = folder.run(&["card", "build", "mill"]);
        let is_at = |line: &str| line.contains("-->") && line.contains(place);
        assert!(
            code == 1 && printed.contains(cause) && printed.lines().any(is_at),
            "{content}: {printed}"
        );
    }
    let card = json!({ "spec": "x", "data": { "extensions": { "ember": { "pannel": {} } } } });
    let (code, report) = Folder::new("card-parts").check("a.json", card.to_string());
    assert!(
        code == 1
            && report["errors"][0]["message"]
                .to_string()
                .contains("pannel")
    );
}

#[test]
fn nothing_is_overwritten_unasked() {
    let folder = Folder::started("card-overwrite");
    folder
        .with("mill.json", r#"{"name":"A"}"#)
        .with("mill.png", "mine");
    let before = folder.read("mill/card.yaml");
    for arguments in [
        ["card", "new", "mill"],
        ["card", "unpack", "mill.json"],
        ["card", "build", "mill"],
    ] {
        let (code, printed) = folder.run(&arguments);
        assert!(code == 1 && printed.contains("already exists"), "{printed}");
    }
    assert_eq!(
        (folder.read("mill.png"), folder.read("mill/card.yaml")),
        (b"mine".into(), before)
    );
}

fn text() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let pieces = [
        "\n", "\n", "\r\n", "\r", " ", "\t", "---", "...", "../", "..\\", "/", "CON", "con", "a", "A", "龙", "😀",
        "\u{feff}", "\u{85}", "\u{2028}", "\0", "!text ", "#", ": ", "- ", "'", "\"", "~", "null", "true", "0", "07",
        "1e3", "0x1f", ".inf", "<<", "```", "```html\n", "\n```", "<b>", "$1", "{{user}}",
    ];
    let piece = prop::sample::select(pieces.to_vec());
    prop_oneof![
        12 => prop::collection::vec(piece, 0..6).prop_map(|it| it.concat()),
        2 => any::<String>(),
        1 => Just("长".repeat(400)),
    ]
}

fn anything() -> BoxedStrategy<Value> {
    let leaf = prop_oneof![
        5 => text().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => any::<i16>().prop_map(|it| json!(f64::from(it) / 8.0)),
        1 => any::<Option<bool>>().prop_map(|it| json!(it)),
    ];
    let nested = leaf.prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..3).prop_map(Value::from_iter),
        ]
    });
    nested.boxed()
}

/// Mostly a value of the expected shape.
fn usually(expected: impl Strategy<Value = Value> + 'static) -> BoxedStrategy<Value> {
    prop_oneof![15 => expected, 1 => anything()].boxed()
}

/// Mostly with all these fields, and one that nobody knows.
fn object(fields: &[(&'static str, BoxedStrategy<Value>)]) -> BoxedStrategy<Value> {
    let field = |(key, value): &(&'static str, BoxedStrategy<Value>)| {
        prop::option::weighted(0.97, (Just(key.to_string()), value.clone()))
    };
    let known = Vec::from_iter(fields.iter().map(field));
    usually(
        (known, (text(), anything()))
            .prop_map(|(known, unknown)| known.into_iter().flatten().chain([unknown]).collect()),
    )
}

fn card() -> impl Strategy<Value = Value> {
    let text = || usually(text().prop_map(Value::from));
    let list = |item| usually(prop::collection::vec(item, 0..4).prop_map(Value::from));
    let with_texts =
        |keys: &[&'static str]| object(&Vec::from_iter(keys.iter().map(|key| (*key, text()))));
    let entry = with_texts(&[
        "comment",
        "content",
        "keys",
        "enabled",
        "insertion_order",
        "extensions",
    ]);
    let app = with_texts(&["name", "source"]);
    let script = with_texts(&["name", "content"]);
    let extensions = object(&[
        (
            "regex_scripts",
            list(with_texts(&["scriptName", "findRegex", "replaceString"])),
        ),
        (
            "tavern_helper",
            object(&[("scripts", list(script.clone()))]),
        ),
        ("TavernHelper_scripts", list(object(&[("value", script)]))),
        (
            "ember",
            object(&[
                ("panel", app.clone()),
                ("background", list(app)),
                ("variables", object(&[])),
            ]),
        ),
    ]);
    let fields = object(&[
        ("description", text()),
        ("first_mes", text()),
        ("creator_notes", text()),
        ("creatorcomment", text()),
        ("alternate_greetings", list(text())),
        ("character_book", object(&[("entries", list(entry))])),
        ("extensions", extensions),
    ]);
    (fields.clone(), prop::option::of(fields)).prop_map(|(top, data)| {
        let mut card = top.as_object().cloned().unwrap_or_default();
        card.insert("name".into(), "A".into());
        if let Some(data) = data {
            card.insert("spec".into(), "chara_card_v2".into());
            card.insert("data".into(), data);
        }
        card.into()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 80,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 600,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_card_comes_back_from_its_folder(card in card()) {
        let folder = Folder::new("card-any");
        folder.with("a.json", card.to_string()).succeed(&["card", "unpack", "a.json", "-o", "in/a"]);
        let root = folder.0.join("in/a");
        let mut names = BTreeSet::new();
        for path in files_in(&folder.0).iter().filter(|it| **it != folder.0.join("a.json")) {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap().to_lowercase();
            prop_assert!(name.len() < 200 && !name.contains("/con.") && names.insert(name));
        }
        prop_assert_eq!(&folder.build("in/a"), &card);
        folder.save_with_crlf_and_bom("in/a");
        prop_assert_eq!(&folder.build("in/a"), &card);
    }
}

#[test]
fn a_charx_card_is_checked_and_keeps_its_assets() {
    let folder = Folder::started("card-charx");
    folder
        .with("mill/charx/assets/icon/图.png", AVATAR)
        .with("mill/charx/.DS_Store", "");
    folder.succeed(&["card", "build", "mill"]);
    let (code, report) = folder.check("renamed.bin", folder.read("mill.charx"));
    assert_eq!((code, &report["apps"][1]["name"]), (0, &json!("Hero")));

    assert_eq!(folder.check("empty.charx", "").0, 1);

    folder.succeed(&["card", "unpack", "mill.charx", "-o", "again"]);
    assert_eq!(files_in(&folder.0.join("again/charx")).len(), 1);
    assert_eq!(folder.read("again/charx/assets/icon/图.png"), AVATAR);
    assert_eq!(folder.build("again"), folder.build("mill"));
}

#[test]
fn no_two_lorebook_entries_get_one_id() {
    for (row, (written, built)) in [
        // The second of three was deleted, and a new one added.
        (vec!["id: 0", "id: 2", ""], json!([0, 2, 3])),
        (vec!["", "id: 0"], json!([1, 0])),
        // A file was copied.
        (vec!["id: 7", "id: '7'", "id: 7"], json!([7, 8, 9])),
        (vec!["", "id: 5", ""], json!([null, 5, null])),
    ]
    .into_iter()
    .enumerate()
    {
        let folder = Folder::started(&format!("card-ids-{row}"));
        fs::remove_file(folder.0.join("mill/lorebook/old-mill.md")).unwrap();
        for (at, id) in written.iter().enumerate() {
            folder.with(
                &format!("mill/lorebook/{at}.md"),
                format!("---\n{id}\n---\nLore"),
            );
        }
        let card = folder.build("mill");
        let entries = card["data"]["character_book"]["entries"]
            .as_array()
            .unwrap();
        assert_eq!(
            Value::from_iter(entries.iter().map(|it| it["id"].clone())),
            built
        );
    }
}

#[test]
fn a_card_without_spec_gets_one_or_is_told_what_it_loses() {
    let folder = Folder::new("card-no-spec");
    folder.with("nested/card.yaml", "data:\n  name: Ash\n  first_mes: Hi\n");
    assert_eq!(folder.build("nested")["spec"], "chara_card_v2");

    folder.with(
        "flat/card.yaml",
        "name: Ash\nfirst_mes: Hi\ncharacter_book: { entries: [] }\n",
    );
    let (code, printed) = folder.run(&["card", "build", "flat"]);
    assert!(
        code == 1 && printed.contains("without its `character_book`"),
        "{printed}"
    );
}

#[test]
fn check_gives_names_and_addresses_as_their_author_wrote_them() {
    let script = |name, content| json!({ "name": name, "enabled": true, "content": content });
    let scripts = [
        script(
            "骰子",
            "import 'https://cdn.example.com/状态栏/%E2%80%AE.js';",
        ),
        script("", "go();"),
    ];
    let card = json!({ "spec": "chara_card_v2", "data": { "extensions": { "tavern_helper": { "scripts": scripts } } } });
    let folder = Folder::new("card-names");
    let (_, report) = folder.check("card.json", card.to_string());
    assert_eq!(report["apps"][0]["title"], "骰子");
    let (_, printed) = folder.run(&["check", "card.json"]);
    for words in [
        ":1: 骰子 (javascript)",
        ":1: untitled (javascript)",
        "https://cdn.example.com/状态栏/%E2%80%AE.js",
    ] {
        assert!(printed.contains(words), "{words}: {printed}");
    }
}
