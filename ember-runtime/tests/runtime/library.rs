use ember_format::{Package, scan};
use ember_runtime::limits;
use ember_runtime::protocol::*;
use serde_json::json;

use crate::world::*;

fn package(source: &str) -> Package {
    let artifact = scan("```js\nx\n```")[0].artifact().unwrap();
    artifact.with_source(source).unwrap().into()
}

/// Does to the library what the extension does: reads its file, changes it and stores the result.
fn import(world: &mut World, file: &mut Option<String>, source: &str) -> Result<bool, UiError> {
    let (library, text) = (world.engine.saved_apps(), package(source).to_json());
    library.load(file.as_deref())?;
    let added = library.add(&text, text.len() as u64, 1)?.file;
    *file = added.clone().or(file.take());
    library.load(file.as_deref())?;
    Ok(added.is_some())
}

#[test]
fn entries_that_cannot_be_read_are_listed_and_never_dropped() {
    let odd = [
        json!(7),
        json!({ "title": "Later", "package": "{\"version\":2}", "pinned": true }),
    ];
    let mut world = World::set_up(Setup {
        settings: json!({ "version": 1, "library": odd }),
        ..Setup::default()
    });
    import(&mut world, &mut None, "a()").unwrap();
    let library = world.engine.saved_apps();
    let listed = library.search("");
    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| it.problem.is_some())),
        [false, true, true]
    );
    let file: serde_json::Value = serde_json::from_str(&library.remove(&listed[0].key)).unwrap();
    assert_eq!(file["apps"], json!(odd));
    assert_eq!(
        library.export(&listed[1].key).unwrap().text,
        "{\"version\":2}"
    );
}

#[test]
fn a_stale_tab_neither_drops_an_app_nor_brings_one_back() {
    let (mut stale, mut other, mut file) = (World::with(&[]), World::with(&[]), None);
    import(&mut stale, &mut file, "first()").unwrap();
    import(&mut other, &mut file, "second()").unwrap();
    let first = other.engine.saved_apps().search("").pop().unwrap().key;
    file = Some(other.engine.saved_apps().remove(&first));
    import(&mut stale, &mut file, "third()").unwrap();
    assert_eq!(
        ["first", "second", "third"].map(|it| file.as_ref().unwrap().contains(it)),
        [false, true, true]
    );
}

#[test]
fn an_app_is_not_listed_before_its_file_is_stored_and_a_newer_file_is_left_alone() {
    let (mut world, text) = (World::with(&[]), package("a()").to_json());
    assert!(
        world
            .engine
            .saved_apps()
            .add(&text, 1, 1)
            .unwrap()
            .file
            .is_some()
    );
    assert_eq!(world.engine.saved_apps().search(""), []);
    let mut newer = Some(r#"{"version":2,"apps":[],"imported":[]}"#.into());
    assert_eq!(
        import(&mut world, &mut newer, "a()"),
        Err(UiError::LibraryUnreadable)
    );
}

#[test]
fn a_full_library_refuses_more_and_keeps_what_it_has() {
    let entries = (0..limits::LIBRARY_ENTRIES)
        .map(|it| json!({ "package": package(&format!("f({it})")).to_json() }));
    let mut file =
        Some(json!({ "version": 1, "apps": Vec::from_iter(entries), "imported": [] }).to_string());
    let mut world = World::with(&[]);
    assert!(matches!(
        import(&mut world, &mut file, "g()"),
        Err(UiError::LibraryFull { .. })
    ));
    assert_eq!(import(&mut world, &mut file, "f(0)"), Ok(false));
    assert_eq!(
        world.engine.saved_apps().search("").len(),
        limits::LIBRARY_ENTRIES
    );
}

#[test]
fn the_composer_keeps_any_draft_and_the_sent_fence_has_the_packages_digest() {
    let source = "a('{{user}} <Char> ```', /\\{\\}/);\r\nb();";
    let mut world = World::with(&[]);
    import(&mut world, &mut None, source).unwrap();
    let library = world.engine.saved_apps();
    for draft in ["", "Look:", "Look:\n", "/echo hi", "```text\nopen"] {
        let composed = library.compose(&library.search("")[0].key, draft).unwrap();
        assert!(
            composed.contains(draft) && !composed.starts_with('/'),
            "{draft}"
        );
        for live in ["{{", "<Char>", "\\{", "\\}", "\r"] {
            assert!(!composed.contains(live), "{live}");
        }
        let sent = library.as_packaged(&composed).unwrap();
        assert_eq!(
            &scan(&sent)[0].artifact().unwrap(),
            package(source).artifact(),
            "{draft}"
        );
    }
    assert_eq!(library.as_packaged("Just words."), None);
}

#[test]
fn an_app_is_listed_by_its_own_words_until_the_user_renames_it() {
    let (mut world, mut file) = (World::with(&[]), None);
    import(&mut world, &mut file, "// Dice tray\nroll()").unwrap();
    let library = world.engine.saved_apps();
    let SavedApp { key, title, .. } = library.search("").remove(0);
    let package = library.export(&key).unwrap();
    assert_eq!(title, "Dice tray");
    for (typed, listed) in [(" 我的\n骰子 ", "我的 骰子"), ("  ", "Dice tray")] {
        let file = library.rename(&key, typed).unwrap();
        library.load(Some(&file)).unwrap();
        assert_eq!(library.search(listed)[0].title, listed);
        let file = library.export(&key).unwrap();
        assert!(
            file.name
                .starts_with(&listed.to_lowercase().replace(' ', "-")),
            "{}",
            file.name
        );
        assert_eq!(file.text, package.text);
    }
}
