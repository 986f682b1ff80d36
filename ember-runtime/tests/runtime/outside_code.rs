//! Outside code is fetched after asking, and its kept copy runs from then on.

use ember_format::Permission;
use ember_runtime::protocol::*;
use serde_json::json;

use crate::cards::card;
use crate::world::*;

const MAIN: &str = "https://cards.example.com/main.js";
const PART: &str = "https://cards.example.com/part.js";

fn importing(address: &str) -> String {
    format!("```js\nimport '{address}';\n```")
}

fn serve(world: &mut World, address: &str, text: &str) {
    world.host.web.insert(address.into(), text.into());
}

fn asked() -> World {
    let mut world = World::with(&[&importing(MAIN)]);
    serve(&mut world, MAIN, "import './part.js'");
    serve(&mut world, PART, "ember.submit('one')");
    world
}

fn agreed() -> World {
    let mut world = asked();
    world.answer(0, Choice::Allow);
    world
}

/// The code of the last module of the frame that started last.
fn running(world: &World) -> &str {
    let mut starts = world.effects.iter().filter_map(|it| match it {
        Effect::Mount { start, .. } => Some(start),
        _ => None,
    });
    &starts
        .next_back()
        .unwrap()
        .page
        .modules
        .last()
        .unwrap()
        .code
}

fn failure(world: &World) -> String {
    match world.view(0).trouble {
        Some(Trouble::Error { message, .. }) => message.to_string(),
        other => panic!("{other:?}"),
    }
}

fn press(world: &mut World, action: &str) -> OutsideInspection {
    let report = json!({ "kind": "outsideCode", "app": world.app_of(0), "action": action });
    world.send(Event::Report { report });
    world.inspection(0).outside
}

#[test]
fn nothing_is_fetched_before_the_answer_and_nothing_after_the_first_time() {
    let mut world = asked();
    assert!(world.host.fetched.is_empty() && world.frame(0).is_none());
    world.answer(0, Choice::Allow);
    assert_eq!(world.host.fetched, [MAIN, PART]);

    let mut world = world.reload();
    world.say(&format!("Again.\n{}", importing(MAIN)), false);
    assert!(world.frame(0).is_some() && world.frame(1).is_some());
    assert_eq!(running(&world), "ember.submit('one')");
    assert!(world.host.fetched.is_empty());
}

#[test]
fn fetched_code_is_asked_about_like_inline_source_under_the_same_digest() {
    let mut world = asked();
    let digest = |world: &mut World| world.details(0, 0, &world.stored_message(0)).digest;
    let before = digest(&mut world);
    world.answer(0, Choice::Allow);
    assert_eq!(digest(&mut world), before);
    world.click(0);
    assert!(world.asks(0, submit("Onward.")));
}

#[test]
fn a_no_lasts_until_the_user_changes_it() {
    let mut world = asked();
    world.answer(0, Choice::Deny);
    let mut world = world.reload();
    assert!(failure(&world).contains("main.js is not loaded: you chose not"));
    assert!(
        world.view(0).denied.is_some_and(|it| it.outside_code) && world.host.fetched.is_empty()
    );
    serve(&mut world, MAIN, "later()");
    world.command(0, Command::Review);
    world.answer(0, Choice::Allow);
    assert_eq!(running(&world), "later()");
    assert_eq!(world.view(0).denied, None);
}

#[test]
fn a_local_address_is_refused_without_a_question_also_inside_a_graph() {
    let local = "http://localhost:5500/dist/index.js";
    let world = World::with(&[&importing(local)]);
    assert!(failure(&world).contains("its author's own computer"));

    let mut world = asked();
    serve(&mut world, MAIN, &format!("import '{local}'"));
    world.answer(0, Choice::Allow);
    assert!(failure(&world).starts_with(local));
    assert_eq!(world.host.fetched, [MAIN]);
}

#[test]
fn a_failed_download_is_tried_again_without_a_second_question() {
    let mut world = asked();
    world.host.web.remove(PART);
    world.answer(0, Choice::Allow);
    assert!(failure(&world).contains("part.js is not loaded: its site is unreachable"));
    serve(&mut world, PART, "");
    world.command(0, Command::Restart);
    assert_eq!(world.host.fetched, [MAIN, PART, PART]);
    assert!(world.reload().frame(0).is_some());
}

#[test]
fn a_slow_download_shows_its_progress_and_a_large_one_is_cut_off() {
    let mut world = asked();
    world.host.hanging.push("fetchCode");
    world.answer(0, Choice::Allow);
    let receive = |world: &mut World, bytes| {
        let report = json!({ "kind": "codeReceived", "download": 1, "bytes": bytes });
        world.send(Event::Report { report });
    };
    receive(&mut world, 250_000);
    world.wait(1_000);
    let (files_left, kilobytes) = (1, 250);
    assert_eq!(
        world.view(0).note,
        Some(Note::Downloading {
            files_left,
            kilobytes
        })
    );
    receive(&mut world, 6_000_000);
    assert!(failure(&world).contains("larger than 6 MB"));
    assert_eq!(world.view(0).note, None);
}

#[test]
fn a_changed_file_runs_only_once_accepted_and_the_user_can_go_back() {
    let mut world = agreed();
    assert_eq!(press(&mut world, "check").check, Some(UpdateCheck::Current));
    serve(&mut world, PART, "ember.generate()");
    let changed = UpdateCheck::Changed {
        files: vec![PART.into()],
        gained: vec![Permission::Generate],
        dropped: vec![Permission::Submit],
        new_origins: Vec::new(),
    };
    assert_eq!(press(&mut world, "check").check, Some(changed));
    assert_eq!(
        (running(&world), world.host.copies.len()),
        ("ember.submit('one')", 2)
    );
    assert!(press(&mut world, "update").can_go_back);
    assert_eq!(running(&world), "ember.generate()");

    let mut world = world.reload();
    assert!(!press(&mut world, "goBack").can_go_back);
    assert_eq!(
        (running(&world), world.host.copies.len()),
        ("ember.submit('one')", 2)
    );
    press(&mut world, "forget");
    assert!(world.view(0).request.is_some() && world.host.copies.is_empty());
}

#[test]
fn half_an_update_is_not_offered() {
    let mut world = agreed();
    serve(&mut world, MAIN, "import './new.js'");
    let check = press(&mut world, "check").check;
    assert!(matches!(check, Some(UpdateCheck::Failed { message }) if message.contains("new.js")));
    assert!(!press(&mut world, "update").can_go_back);
}

#[test]
fn an_altered_copy_never_runs_and_only_the_same_file_replaces_it() {
    let mut world = agreed();
    let part = world.host.copies.values_mut().find(|it| it.contains("one"));
    *part.unwrap() = "altered()".into();
    let mut world = world.reload();
    serve(&mut world, PART, "changed()");
    world.command(0, Command::Restart);
    assert!(failure(&world).contains("the file on its site has changed"));
    serve(&mut world, PART, "ember.submit('one')");
    world.command(0, Command::Restart);
    assert_eq!(running(&world), "ember.submit('one')");
}

#[test]
fn another_tabs_pins_are_kept_and_a_newer_list_is_left_alone() {
    let mut world = asked();
    let pins = json!({ "https://other.example.com/a.js": { "state": "declined" } });
    world.host.pins = Some(json!({ "version": 1, "pins": pins }).to_string());
    world.answer(0, Choice::Allow);
    let stored = world.host.pins.unwrap();
    assert!(stored.contains("other.example.com") && stored.contains(PART));

    let (mut world, newer) = (asked(), Some(r#"{"version":2,"pins":{}}"#.to_owned()));
    world.host.pins.clone_from(&newer);
    world.answer(0, Choice::Allow);
    assert!(world.frame(0).is_some());
    assert_eq!(world.host.pins, newer);
}

/// A card whose first script is the author's bundle, in an Ember without its libraries.
fn card_world(other_script: &str) -> World {
    let mut world = World::with(&["Hello."]);
    world.host.lacks_libraries = true;
    serve(&mut world, MAIN, "ember.inject(_.sum())");
    world.host.cards = vec![card(&[&format!("import '{MAIN}'"), other_script])];
    world.open();
    world
}

#[test]
fn a_card_asks_once_for_its_code_and_libraries_and_once_for_what_they_need() {
    let mut world = card_world(&format!("import '{PART}'"));
    serve(&mut world, PART, "Vue.ref()");
    world.answer_review(Choice::Allow);
    let Some(ConsentTopic::Permissions { permissions, .. }) = world.review().map(|it| it.about)
    else {
        panic!("no permissions are asked for")
    };
    assert!(permissions.contains(&Permission::Inject));
    world.answer_review(Choice::Allow);
    assert!(world.script_frame(0).is_some() && world.script_frame(1).is_some());
    assert_eq!(world.host.fetched.len(), 4, "two files, Lodash and Vue");
}

#[test]
fn a_no_stops_only_the_scripts_that_need_the_code_and_is_changed_in_the_review() {
    let mut world = card_world("let own;");
    world.answer_review(Choice::Deny);
    world.answer_review(Choice::Allow);
    assert!(world.script_frame(0).is_none() && world.script_frame(1).is_some());
    assert!(world.host.fetched.is_empty());

    let (slot, host) = (world.card_view().slot, world.state);
    let command = Command::Review;
    world.send(Event::Command {
        slot,
        command,
        host,
    });
    world.answer_review(Choice::Allow);
    world.answer_review(Choice::Allow);
    assert!(world.script_frame(0).is_some());
}

#[test]
fn a_server_error_brings_back_no_question_and_costs_no_copy() {
    for failing in ["readCodeList", "readCopy"] {
        let mut world = agreed();
        let (kept, text) = (world.host.copies.clone(), world.messages()[0].text.clone());
        world.rewrite(0, "Prose.");
        let mut world = world.reload();
        serve(&mut world, MAIN, "import './part.js'");
        serve(&mut world, PART, "ember.submit('changed')");
        world.host.failing.push(failing);
        world.rewrite(0, &text);
        for _ in 0..3 {
            world.wait(10_000);
            assert_eq!(
                (world.view(0).request, world.frame(0)),
                (None, None),
                "{failing}"
            );
        }
        let is_warning = |it: &&Effect| {
            matches!(
                it,
                Effect::Warn {
                    warning: Warning::OutsideCodeUnread { .. }
                }
            )
        };
        assert_eq!(world.effects.iter().filter(is_warning).count(), 1);
        world.host.failing.clear();
        world.wait(10_000);
        assert!(running(&world).contains("one"));
        assert_eq!((&world.host.copies, world.host.fetched.len()), (&kept, 0));
    }
}

#[test]
fn a_list_that_could_not_be_written_is_written_later() {
    let mut world = asked();
    world.host.failing.push("writeCodeList");
    world.answer(0, Choice::Allow);
    world.host.failing.clear();
    world.wait(1_000);
    assert!(running(&world.reload()).contains("one"));
}

#[test]
fn a_first_download_does_not_replace_the_copy_that_another_tab_has_kept() {
    let (mut stale, other) = (asked(), agreed());
    (stale.host.pins, stale.host.copies) = (other.host.pins, other.host.copies);
    serve(&mut stale, PART, "ember.submit('changed')");
    stale.answer(0, Choice::Allow);
    assert!(running(&stale.reload()).contains("one"));
}
