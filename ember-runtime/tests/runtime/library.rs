use ember_format::{Package, scan};
use ember_runtime::limits;
use ember_runtime::protocol::*;
use serde_json::json;

use crate::errands::{obstacle, text};
use crate::world::*;

fn package(source: &str) -> Package {
    let artifact = scan("```js\nx\n```")[0].artifact().unwrap();
    artifact.with_source(source).unwrap().into()
}

fn import(world: &mut World, source: &str) -> Report {
    let file = package(source).to_json();
    world.task(Task::Import, file.len(), &file)
}

#[test]
fn entries_that_cannot_be_read_are_listed_and_never_dropped() {
    let odd = [
        json!(7),
        json!({ "title": "Later", "package": "{\"version\":2}", "pinned": true }),
    ];
    let settings = json!({ "version": 1, "library": odd });
    let mut world = World::set_up(Setup {
        settings,
        ..Setup::default()
    });
    import(&mut world, "a()");
    let problems: Vec<_> = world
        .library("")
        .iter()
        .map(|it| it.problem.is_some())
        .collect();
    assert_eq!(problems, [false, true, true]);
    world.task(Task::Remove, 2, "");
    assert_eq!(world.stored_settings()["library"], json!(odd));
    assert_eq!(text(world.task(Task::Export, 1, "")), "{\"version\":2}");
}

#[test]
fn a_full_library_refuses_more_and_keeps_what_it_has() {
    let mut world = World::with(&[]);
    for number in 0..limits::LIBRARY_ENTRIES {
        import(&mut world, &format!("f({number})"));
        world.effects.clear();
    }
    assert_eq!(obstacle(import(&mut world, "g()")), Obstacle::LibraryFull);
    assert!(matches!(
        import(&mut world, "f(0)"),
        Report::Added { new: false, .. }
    ));
    assert_eq!(world.library("").len(), limits::LIBRARY_ENTRIES);
}

#[test]
fn the_composer_keeps_any_draft_and_the_sent_fence_has_the_packages_digest() {
    let source = "a('{{user}} <Char> ```', /\\{\\}/);\r\nb();";
    let mut world = World::with(&[]);
    import(&mut world, source);
    for draft in ["", "Look:", "Look:\n", "/echo hi", "```text\nopen"] {
        let composed = text(world.task(Task::Compose, 0, draft));
        assert!(
            composed.contains(draft) && !composed.starts_with('/'),
            "{draft}"
        );
        for live in ["{{", "<Char>", "\\{", "\\}", "\r"] {
            assert!(!composed.contains(live), "{live}");
        }
        let sent = text(world.task(Task::Sent, 0, &composed));
        assert_eq!(
            &scan(&sent)[0].artifact().unwrap(),
            package(source).artifact(),
            "{draft}"
        );
    }
    assert_eq!(world.task(Task::Sent, 0, "Just words."), Report::Done);
}
