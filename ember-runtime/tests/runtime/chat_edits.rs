use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

fn world() -> World {
    World::with(&["{{roll:d6}} knocks.", &app("a", "host.chat.write")])
}

fn edit(id: i64, text: &str, refresh: &str) -> Value {
    json!({ "kind": "editMessages", "changes": [{ "message_id": id, "message": text }], "options": { "refresh": refresh } })
}

fn delete(ids: Value, refresh: &str) -> Value {
    json!({ "kind": "deleteMessages", "ids": ids, "options": { "refresh": refresh } })
}

fn has_queried(world: &World, kind: &str) -> bool {
    (world.effects.iter())
        .any(|it| matches!(it, Effect::Query { work, .. } if work["kind"] == kind))
}

#[test]
fn an_edit_keeps_the_macros_that_were_there_and_adds_none() {
    let mut world = world();
    world
        .clicked(1, edit(-2, "{{roll:d6}} {{setvar::a::1}}", "affected"))
        .unwrap();
    let edit = &world.acts("changeChat")[0]["change"]["edits"][0];
    assert_eq!(
        json!([edit[0], edit[1]["text"]]),
        json!([0, "{{roll:d6}} {\u{200B}{setvar::a::1}}"])
    );
}

#[test]
fn a_click_pays_for_ten_changes() {
    let mut world = world();
    assert_refused(world.allowed(1, edit(0, "x", "none")), "needs a click");
    world.click(1);
    let done = (0..11).filter(|_| world.allowed(1, edit(0, "x", "none")).is_ok());
    assert_eq!(done.count(), 10);
}

#[test]
fn neither_a_change_nor_its_undoing_is_saved_over_a_newer_chat() {
    let mut world = world();
    let undo = || Event::Report {
        report: json!({ "kind": "undoWanted", "step": 1 }),
    };
    world.host.file.messages.push(Message {
        sent: 999_999,
        ..Message::default()
    });
    assert_refused(world.clicked(1, edit(0, "x", "none")), "another tab");
    world.send(undo());
    assert!(world.has_warned(Warning::ChatChangedElsewhere));
    assert!(world.acts("changeChat").is_empty() && !has_queried(&world, "undoChatEdit"));
    world.host.file.messages.pop();
    world.send(undo());
    assert!(has_queried(&world, "undoChatEdit"));
}

#[test]
fn what_cannot_be_done_or_saved_rejects() {
    let mut world = world();
    let extra = json!({ "kind": "editMessages", "changes": [{ "message_id": 0, "extra": { "image": "x" } }], "options": null });
    for (request, reason) in [
        (edit(2, "x", "none"), "no message 2"),
        (delete(json!([0, -1]), "all"), "every message"),
        (delete(json!(0), "all"), "pass a list"),
        (extra, "`extra`"),
    ] {
        assert_refused(world.clicked(1, request), reason);
    }
    assert!(world.acts("changeChat").is_empty());
    world.host.failing.push("changeChat");
    assert_refused(world.clicked(1, edit(0, "x", "none")), "could not be saved");
    world.state.busy = true;
    assert_refused(world.clicked(1, edit(0, "x", "none")), "being generated");
}

#[test]
fn an_app_outlives_an_edit_of_its_own_message_until_that_is_drawn() {
    for (refresh, is_drawn) in [("none", false), ("affected", true)] {
        let mut world = world();
        let frame = world.frame(1);
        world.clicked(1, edit(1, "x", refresh)).unwrap();
        world.messages()[1].revision += 1_000;
        world.show();
        assert_eq!(world.frame(1), frame);
        world.wait(60_000);
        assert_eq!(has_queried(&world, "showChatEdit"), is_drawn, "{refresh}");
    }
}

#[test]
fn deleting_its_own_message_without_a_refresh_waits_for_the_apps_next_step() {
    let add = json!({ "kind": "addMessages", "messages": [{ "role": "assistant", "message": "Again." }], "options": null });
    for next in [Some(add), None] {
        let mut world = world();
        world.clicked(1, delete(json!([1]), "none")).unwrap();
        assert!(world.acts("changeChat").is_empty());
        if let Some(request) = next {
            world.allowed(1, request).unwrap();
        }
        world.wait(60_000);
        let deletions = Vec::from_iter(
            world
                .acts("changeChat")
                .iter()
                .map(|it| it["change"]["deletions"].clone()),
        );
        assert_eq!(deletions, [json!([1])]);
    }
}

#[test]
fn only_the_messages_that_there_are_get_deleted_or_hidden() {
    let mut world = world();
    world.clicked(1, delete(json!([0, 99, -7]), "all")).unwrap();
    for range in ["0-1", "0-2", "1-0", "0--3", "0-99999999999"] {
        world
            .clicked(
                1,
                json!({ "kind": "hideMessages", "range": range, "hidden": true }),
            )
            .unwrap();
    }
    let changes = Vec::from_iter(world.acts("changeChat").iter().map(|it| &it["change"]));
    assert_eq!(changes.len(), 2);
    assert_eq!(changes[0]["deletions"], json!([0]));
    assert_eq!(changes[1]["edits"].as_array().unwrap().len(), 2);
}

#[test]
fn a_refusal_after_a_click_is_shown_though_the_app_catches_it() {
    let mut world = world();
    world.allowed(1, edit(0, "x", "none")).unwrap_err();
    assert_eq!(world.view(1).note, None);
    let refusal = world.clicked(1, edit(7, "x", "none")).unwrap_err();
    assert!(
        matches!(world.view(1).note, Some(Note::Refused { reason }) if reason.0.to_string() == refusal)
    );
    world.notice(
        1,
        json!({ "kind": "error", "message": refusal }),
        Input::default(),
    );
    assert!(world.view(1).note.is_none() && world.view(1).trouble.is_some());
}

#[test]
fn a_refusal_of_housekeeping_after_a_click_that_worked_is_not_shown() {
    let mut world = world();
    world.clicked(1, edit(0, "x", "none")).unwrap();
    world.allowed(1, inject("note")).unwrap_err();
    assert_eq!(world.view(1).note, None);
    world.clicked(1, inject("note")).unwrap_err();
    assert!(world.view(1).note.is_some());
}
