use ember_runtime::protocol::*;
use serde_json::json;

use crate::world::*;

fn with_rule() -> World {
    let mut world = World::with(&[&app("a", "host.inject")]);
    world.call(0, inject("x"));
    world.answer(0, Choice::Always);
    world
}

#[test]
fn an_answer_that_one_tab_revokes_is_not_brought_back_by_another() {
    let mut stale = with_rule();
    let mut other = World::with(&[]).reload();
    other.host.answers = stale.host.answers.clone();
    other.sync_answers();
    other.engine.decisions().revoke_all();
    other.wait(0);

    stale.host.answers = other.host.answers;
    stale.say(&app("b", "host.state.read"), true);
    stale.allowed(1, read("chat", "k")).unwrap();
    stale.wait(0);
    assert!(stale.injected().is_empty());
    let mut world = stale.reload();
    assert_eq!(
        [world.asks(0, inject("x")), world.asks(1, read("chat", "k"))],
        [true, false]
    );
}

#[test]
fn revoking_a_rule_takes_its_first_app_too_and_can_be_undone() {
    let mut world = with_rule();
    let rule = world.engine.decisions().records().answers.remove(0);
    world.engine.decisions().revoke_row(&rule.key);
    world.engine.decisions().revoke_row(&rule.key);
    assert!(world.asks(0, inject("y")));
    world.engine.decisions().undo();
    world.wait(0);
    assert_eq!(world.injected(), ["y"]);
    assert!(
        world
            .reload()
            .engine
            .decisions()
            .records()
            .answers
            .contains(&rule)
    );
}

#[test]
fn answers_follow_a_renamed_chat_and_end_with_a_deleted_one() {
    let mut world = with_rule();
    let (from, to) = (world.opened.address.clone(), address("mira.png", "Side"));
    world.send(Event::ChatFilesChanged {
        change: ChatFileChange::Renamed {
            from,
            to: to.clone(),
        },
        journal_chats: Vec::new(),
    });
    world.opened.address = to.clone();
    world = world.reload();
    assert!(!world.asks(0, inject("x")));
    assert_eq!(
        world.engine.chats_named("Side", &[]),
        std::slice::from_ref(&to)
    );
    world.send(Event::ChatFilesChanged {
        change: ChatFileChange::Deleted { chat: to },
        journal_chats: Vec::new(),
    });
    assert!(world.reload().asks(0, inject("x")));
}

#[test]
fn each_temporary_chat_asks_for_itself_and_stores_no_answer() {
    let mut world = World::with(&[&app("a", "host.inject")]);
    for instance in [1, 2] {
        world.opened = OpenedChat {
            instance,
            ..OpenedChat::default()
        };
        world.open();
        assert!(world.asks(0, inject("x")));
        world.answer(0, Choice::Always);
    }
    assert_eq!((world.injected(), &world.host.answers), (vec!["x"], &None));
}

#[test]
fn a_damaged_row_allows_nothing_and_is_kept() {
    let mut world = World::with(&[&app("a", "host.inject")]);
    world.host.answers =
        Some(json!({ "version": 1, "decisions": [{ "from": "later" }], "rules": [] }).to_string());
    assert!(world.asks(0, inject("x")));
    world.answer(0, Choice::Allow);
    assert!(world.host.answers.as_ref().unwrap().contains("later"));
    assert!(!world.reload().asks(0, inject("x")));
}

#[test]
fn the_warning_of_a_leak_counts_a_chats_apps_together() {
    let leak = |world: &World, index| match world.view(index).request.unwrap().about {
        ConsentTopic::Permissions { leak, .. } => leak,
        other => panic!("{other:?}"),
    };
    let (sender, reader) = (app("a", "network.fetch"), "```js\ngetChatMessages(0);\n```");
    let mut world = World::with(&[&sender]);
    world.call(0, fetch("https://a.example.com/"));
    assert_eq!(leak(&world, 0), None);
    world.answer(0, Choice::Allow);
    world.say(reader, false);
    assert_eq!(leak(&world, 1), Some(Leak::Together));
    world.call(0, fetch("https://b.example.com/"));
    assert_eq!(leak(&world, 0), Some(Leak::Together));
}

#[test]
fn a_request_shows_the_message_that_a_yes_would_send() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.call(0, inject("x"));
    for text in ["North", "South"] {
        world.click(0);
        world.call(0, submit(text));
        let about = world.view(0).request.unwrap().about;
        assert!(matches!(about, ConsentTopic::Permissions { text: Some(it), .. } if it == text));
    }
    world.answer(0, Choice::Allow);
    assert_eq!((world.sent(), world.injected()), (vec!["South"], vec!["x"]));
}

#[test]
fn answers_are_listed_by_character_and_chat() {
    let mut world = World::with(&["```js\n// Dice\nember.inject({});\n```"]);
    for (character, chat) in [("a.png", "1"), ("b.png", "1"), ("a.png", "2")] {
        world.opened.address = address(character, chat);
        world.open();
        world.allowed(0, inject("x")).unwrap();
    }
    let rows = world.engine.decisions().records().answers;
    assert_eq!(
        Vec::from_iter(rows.iter().map(|it| it.chat.clone())),
        [
            address("a.png", "2"),
            address("a.png", "1"),
            address("b.png", "1")
        ]
    );
    let stamp = world.messages()[0].mark.clone().unwrap().stamp;
    assert_eq!(
        (rows[0].title.as_deref(), &rows[0].stamp),
        (Some("Dice"), &stamp)
    );
}
