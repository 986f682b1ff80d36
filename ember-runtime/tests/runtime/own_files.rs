//! Ember's own files: answers, options, and the variables of cards, scripts and the user.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::world::*;

const SCRIPT: &str = "getVariables(); replaceVariables({}, { type: 'script' })";

/// A tab whose card has these character variables, and whose settings have them as globals.
fn tab(name: &str, variables: Value, files: &Host) -> World {
    let host = Host {
        files: files.files.clone(),
        journal: files.journal.clone(),
        failing: files.failing.clone(),
        shared_variables: ["character", "global"]
            .map(|of| (of.into(), variables.clone()))
            .into(),
        cards: vec![card(&[SCRIPT])],
        ..Host::default()
    };
    let setup = Setup {
        secret: name.into(),
        ..Setup::default()
    };
    let opened = OpenedChat {
        address: address("mira.png", "Main"),
        from_server: true,
        ..OpenedChat::default()
    };
    let mut world = World::start(setup, host, opened, 1_000_000);
    world.say("Hello.", false);
    if world.review().is_some() {
        world.answer_review(Choice::Allow);
    }
    world
}

fn first_tab(variables: Value) -> World {
    tab("first", variables, &Host::default())
}

fn set(world: &mut World, of: &str, key: &str, value: Value) {
    let before = world.host.shared(of);
    let mut after = before.clone();
    after[key] = value;
    world.script_calls(0, change(of, 0, before, after)).unwrap();
    world.wait(1_000);
}

fn set_for_script(world: &mut World, data: Value) {
    let request = json!({ "kind": "scriptVariables", "json": data.to_string() });
    world.script_calls(0, request).unwrap();
    world.wait(1_000);
}

fn script_data(world: &World) -> Value {
    let data = world.effects.iter().rev().find_map(|it| match it {
        Effect::Mount { start, .. } => Some(&start.script.as_ref()?.data),
        _ => None,
    });
    serde_json::from_str(data.unwrap()).unwrap()
}

fn report(world: &mut World, report: Value) {
    world.send(Event::Report { report });
    world.wait(1_000);
}

fn change_options(world: &mut World, change: impl FnOnce(&mut Options)) {
    let mut options = world.engine.settings().options;
    change(&mut options);
    world.engine.set_options(options);
    world.wait(0);
}

#[test]
fn two_devices_values_join_over_the_card_as_its_author_has_updated_it() {
    let start = json!({ "rank": 1 });
    let (mut phone, mut desk) = (
        first_tab(start.clone()),
        tab("desk", start.clone(), &Host::default()),
    );
    set(&mut phone, "character", "prefs", json!({ "sound": true }));
    set_for_script(&mut phone, json!({ "volume": 3 }));
    desk.host.files = phone.host.files;
    set(&mut desk, "character", "prefs", json!({ "dark": true }));
    set_for_script(&mut desk, json!({ "speed": 2 }));
    assert_eq!(desk.host.shared_variables["character"], start);

    let later = tab("later", json!({ "rank": 2 }), &desk.host);
    assert_eq!(
        later.host.shared("character"),
        json!({ "rank": 2, "prefs": { "sound": true, "dark": true } })
    );
    assert_eq!(script_data(&later), json!({ "volume": 3, "speed": 2 }));
}

#[test]
fn a_cards_values_follow_its_new_name_and_end_with_it() {
    let mut world = first_tab(json!({}));
    set(&mut world, "character", "wins", json!(1));
    let follow = |world: &mut World, change| {
        let journal_chats = Vec::new();
        world.send(Event::ChatFilesChanged {
            change,
            journal_chats,
        });
        world.wait(1_000);
    };
    let (from, to) = ("mira.png".to_owned(), "ash.png".to_owned());
    follow(&mut world, ChatFileChange::CharacterRenamed { from, to });
    let mut world = tab("later", json!({}), &world.host);
    assert_eq!(world.host.shared("character"), json!({}));
    set(&mut world, "character", "namesake", json!(1));
    world.opened.address = address("ash.png", "Main");
    world.open();
    assert_eq!(world.host.shared("character"), json!({ "wins": 1 }));
    let (files, character) = (world.host.files.len(), "ash.png".into());
    follow(&mut world, ChatFileChange::CharacterDeleted { character });
    assert_eq!(world.host.files.len(), files - 1);
    assert_eq!(world.host.shared("character"), json!({}));
}

#[test]
fn values_go_to_tavern_helper_only_once_it_runs_the_card() {
    let mut world = first_tab(json!({}));
    set(&mut world, "character", "wins", json!(1));
    set_for_script(&mut world, json!({ "volume": 3 }));
    let helper = |runs| json!({ "kind": "helperCard", "avatar": "mira.png", "runsScripts": runs });
    report(&mut world, helper(false));
    assert!(world.queries("handOverVariables").is_empty());
    world.host.failing = vec!["handOverVariables"];
    report(&mut world, helper(true));
    assert_eq!(world.host.shared("character"), json!({ "wins": 1 }));
    world.host.failing.clear();
    report(&mut world, helper(true));
    let offer = world.queries("handOverVariables")[1].clone();
    let laid = |overlay: &Value| ember_runtime::overlaid(overlay.as_str().unwrap(), "{}");
    assert_eq!(
        [laid(&offer["character"]), laid(&offer["scripts"]["0"])],
        [r#"{"wins":1}"#, r#"{"volume":3}"#]
    );
    let later = tab("later", json!({}), &world.host);
    assert_eq!(
        [later.host.shared("character"), script_data(&later)],
        [json!({}), json!({})]
    );
}

#[test]
fn a_global_waits_for_the_hosts_next_save_and_never_replaces_a_newer_value() {
    let mut world = first_tab(json!({ "wins": 0 }));
    for wins in 1..=20 {
        set(&mut world, "global", "wins", json!(wins));
    }
    assert!(world.host.files["ember-variables.json"].len() < 700);
    for (in_settings, expected) in [(0, 20), (19, 20), (20, 20), (77, 77)] {
        let later = tab(
            "later",
            json!({ "wins": in_settings, "other": 1 }),
            &world.host,
        );
        assert_eq!(
            later.host.shared("global"),
            json!({ "wins": expected, "other": 1 })
        );
    }
    let as_of = world.now;
    set(&mut world, "global", "after", json!(true));
    report(
        &mut world,
        json!({ "kind": "settingsSaved", "asOf": as_of }),
    );
    let later = tab("later", json!({ "wins": 0 }), &world.host);
    assert_eq!(
        later.host.shared("global"),
        json!({ "wins": 0, "after": true })
    );
}

#[test]
fn a_global_from_another_device_reaches_a_tab_that_is_open() {
    let mut phone = first_tab(json!({ "wins": 5 }));
    let mut desk = tab("desk", json!({ "wins": 1 }), &phone.host);
    set(&mut phone, "global", "wins", json!(6));
    desk.host.files = phone.host.files;
    desk.sync_answers();
    assert_eq!(desk.host.shared("global"), json!({ "wins": 6 }));
}

#[test]
fn an_earlier_formats_journal_is_taken_over_but_replaces_no_global() {
    let mut host = Host::default();
    let chat = ember_runtime::chat_key(&address("mira.png", "Main")).unwrap();
    for of in ["global", "character"] {
        let change = json!({ "table": { "of": of, "index": 0 }, "patch": { "wins": 1, "new": 1 } });
        let line = JournalLine {
            key: format!("shared-patch/old/{of}"),
            json: Some(change.to_string()),
            at: 5,
            page: None,
        };
        host.journal.insert((chat.clone(), line.key.clone()), line);
    }
    let mut world = tab("first", json!({ "wins": 9 }), &host);
    world.wait(1_000);
    assert!(world.host.journal.is_empty());
    let later = tab("later", json!({ "wins": 9 }), &world.host);
    assert_eq!(later.host.shared("global"), json!({ "wins": 9, "new": 1 }));
    assert_eq!(
        later.host.shared("character"),
        json!({ "wins": 1, "new": 1 })
    );
}

#[test]
fn a_file_that_cannot_be_read_is_not_taken_for_empty() {
    let mut world = first_tab(json!({}));
    set_for_script(&mut world, json!({ "volume": 3 }));
    change_options(&mut world, |it| it.guide = false);
    world.host.failing = vec!["readFile"];
    let mut later = tab("later", json!({}), &world.host);
    change_options(&mut later, |it| it.plain_buttons = false);
    later.wait(60_000);
    assert!(later.script_frame(0).is_none() && later.host.files == world.host.files);
    later.host.failing.clear();
    later.wait(60_000);
    assert_eq!(script_data(&later), json!({ "volume": 3 }));
    let options = later.reload().engine.settings().options;
    assert!(!options.guide && !options.plain_buttons);
}

#[test]
fn a_damaged_file_is_left_as_it_is() {
    for text in ["", "[]", "{\"version\":1", "{\"version\":2}"] {
        let mut host = Host::default();
        (host.files).insert("ember-variables.json".into(), text.into());
        let mut world = tab("first", json!({}), &host);
        for of in ["global", "character"] {
            let write = change(of, 0, json!({}), json!({ "wins": 1 }));
            assert_refused(world.script_calls(0, write), "left untouched");
        }
        assert!(world.has_warned(Warning::FileUnreadable) && world.host.files == host.files);
    }
}

#[test]
fn a_second_tab_erases_no_options_and_learns_of_them() {
    let mut first = first_tab(json!({}));
    let mut second = tab("second", json!({}), &first.host);
    change_options(&mut first, |it| {
        it.guide_text = Some("Offer dice.".into());
        it.static_html = false;
        it.guide_off_for.insert("a.png".into());
    });
    second.host.files = first.host.files;
    change_options(&mut second, |it| {
        it.guide_off_for.insert("b.png".into());
    });
    assert!(second.effects.contains(&Effect::StartOver));
    let options = second.engine.settings().options;
    assert_eq!(options.guide_text.as_deref(), Some("Offer dice."));
    assert_eq!(options.guide_off_for.len(), 2);
    let stale = json!({ "version": 1, "options": Options::default() });
    assert_eq!(second.reload_with(stale).engine.settings().options, options);
}

#[test]
fn a_revocation_outlasts_a_failed_write_and_a_reload_and_an_answer_counts_once() {
    let mut world = World::with(&[&app("a", "host.inject")]);
    world.host.failing = vec!["writeFile"];
    world.allowed(0, inject("x")).unwrap();
    let journal = world.host.journal.clone();
    world = world.reload();
    assert!(!world.asks(0, inject("x")));
    world.host.failing = vec!["writeFile"];
    world.engine.decisions().revoke_all();
    world.wait(0);
    world = world.reload();
    assert!(world.host.journal.is_empty());
    // As if the browser had not dropped the line of the answer.
    world.host.journal = journal;
    assert!(world.reload().asks(0, inject("x")));
}

#[test]
fn answers_and_lines_under_a_name_that_the_server_would_change_still_count() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.opened.address = address("mira.png", "Act 2: Who?");
    world.open();
    world.allowed(0, write("chat", "gold", json!(1))).unwrap();
    let as_before = |text: &str| text.replace("Act 2 Who", "Act 2: Who?");
    world.host.answers = world.host.answers.as_deref().map(as_before);
    let lines = std::mem::take(&mut world.host.journal).into_iter();
    world.host.journal = lines
        .map(|((chat, key), it)| ((as_before(&chat), key), it))
        .collect();
    world = world.reload();
    assert!(!world.asks(0, read("chat", "gold")));
    assert_eq!(world.allowed(0, read("chat", "gold")).unwrap()["value"], 1);
}
