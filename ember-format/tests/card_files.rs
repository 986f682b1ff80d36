//! Whole cards, from each kind of file.

use std::io::{Cursor, Write};

use ember_format::ErrorKind;
use ember_format::card::{Card, CardFile, Chunk, Container, Picture};
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const JPEG: &[u8] = b"\xff\xd8\xff\xe0 a picture \xff\xd9";
const EMPTY_PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\0IEND\xae\x42\x60\x82";

fn card() -> String {
    let card = json!({ "spec": "chara_card_v3", "name": "Old", "data": {
        "name": "米拉",
        "first_mes": "```js\nroll();\n```",
        "alternate_greetings": ["Again.", null],
        "character_book": { "entries": [{ "content": "A mill." }] },
        "extensions": {
            "tavern_helper": { "scripts": [{ "name": "Dice", "enabled": true, "content": "go();" }] },
            "regex_scripts": [{ "replaceString": "```js\ndraw();\n```" }],
            "ember": { "version": 1.0, "variables": { "hp": 3 } },
        },
    } });
    card.to_string()
}

fn png(chunks: &[Chunk]) -> Vec<u8> {
    Picture::read(EMPTY_PNG).unwrap().with_cards(chunks)
}

fn charx(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn every_kind_of_file_gives_the_same_card() {
    let json = card();
    let archive = charx(&[("__MACOSX/._card.json", "?"), ("mira/card.json", &json)]);
    let chunks = [
        Chunk::new("chara", r#"{"name":"Old"}"#),
        Chunk::new("CCV3", &json),
    ];
    for (file, container) in [
        (json.clone().into_bytes(), Container::Json),
        (format!("\u{feff}{json}\r\n").into_bytes(), Container::Json),
        (png(&chunks), Container::Png),
        ([JPEG, &archive].concat(), Container::Charx),
        (archive, Container::Charx),
    ] {
        assert_eq!(CardFile::read(&file).unwrap().container(), container);
        let card = Card::read(&file).unwrap();
        assert_eq!((card.name(), card.greetings()[1]), ("米拉", "Again."));
        assert_eq!(card.lorebook()[0]["content"], "A mill.");
        assert_eq!(card.scripts()[0].name, "Dice");
        let front_ends = card.front_ends();
        assert_eq!(
            Vec::from_iter(front_ends.iter().map(|it| it.source().trim())),
            ["roll();", "draw();"]
        );
        assert_eq!(card.parts().unwrap().unwrap().variables.unwrap()["hp"], 3);
    }
}

#[test]
fn older_cards_and_half_an_emoji_are_read() {
    for (json, greeting) in [
        (
            r#"{"name":"Ash","first_mes":"Hi","data":{"name":"Unread"}}"#,
            "Hi",
        ),
        (r#"{"char_name":"Ash","char_greeting":"Hi"}"#, "Hi"),
        (
            r#"{"name":"Ash","first_mes":"\ud83d\ud83d\ude00\ude00\\ud83d"}"#,
            "\u{fffd}😀\u{fffd}\\ud83d",
        ),
    ] {
        let card = Card::read(json.as_bytes()).unwrap();
        assert_eq!((card.name(), card.greetings()), ("Ash", vec![greeting]));
    }
}

#[test]
fn what_is_no_card_is_refused_with_its_cause() {
    let archive = charx(&[("card.json", &card())]);
    let picture = png(&[Chunk::new("chara", &card())]);
    for (file, cause) in [
        (&b""[..], "not valid JSON"),
        (b"[1]", "not a character card"),
        (
            br#"{"name":"Lore","description":"","entries":{}}"#,
            "not a character card",
        ),
        (JPEG, "not UTF-8"),
        (EMPTY_PNG, "holds no character card"),
        (&picture[..40], "cut off"),
        (&archive[..60], "archive cannot be read"),
        (&charx(&[("notes.txt", "")]), "no card.json"),
    ] {
        let error = Card::read(file).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn assets_stay_inside_their_folder() {
    let paths = |name| {
        let file = charx(&[("card.json", "{}"), ("assets/", ""), (name, "x")]);
        let assets = CardFile::read(&file).unwrap().assets();
        assets
            .map(|all| Vec::from_iter(all.into_iter().map(|it| it.path)))
            .map_err(|it| it.kind())
    };
    for name in ["assets/图.png", "/assets/./图.png", "assets\\图.png"] {
        assert_eq!(paths(name), Ok(vec!["assets/图.png".into()]), "{name}");
    }
    for name in ["../x", "a/../../x", "..\\x", "C:x", "a/.. /x", "."] {
        assert_eq!(paths(name), Err(ErrorKind::Shape), "{name}");
    }
}

#[test]
fn a_card_that_would_unpack_to_gigabytes_is_refused_unread() {
    let mut file = charx(&[("card.json", "{}")]);
    let listing = file.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    file[listing + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert_eq!(Card::read(&file).unwrap_err().kind(), ErrorKind::TooLarge);
}
