//! Nothing that the player did is lost or rewound.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::game::{Game, gains, purchase};
use crate::world::*;

const SETS: &str = "Counted. <UpdateVariable>_.set('gold', 500);</UpdateVariable>";

fn played(gold: &[i64]) -> Game {
    let mut game = Game::new();
    gold.iter().for_each(|it| game.turn(&gains(*it)));
    game
}

fn gold_by_message(game: &mut Game) -> Vec<Option<i64>> {
    game.settle();
    let messages = game.world.messages().iter();
    messages
        .map(|it| it.variables.as_ref()?["stat_data"]["gold"].as_i64())
        .collect()
}

/// A chat that MVU or format 2 has left: a table on every other message at most, and no record.
fn foreign_chat(world: &mut World) {
    let texts = ["Welcome.", &gains(10), &gains(20), &gains(30), &gains(40)];
    for (text, gold) in texts
        .into_iter()
        .zip([Some(100), None, Some(126), None, Some(196)])
    {
        world.say(text, false);
        let table = |gold| json!({ "stat_data": { "gold": gold, "day": 0, "pack": ["rope"] }, "schema": {}, "initialized_lorebooks": { "Book": [] } });
        world.messages().last_mut().unwrap().variables = gold.map(table);
    }
}

#[test]
fn continue_adds_on_top_of_a_purchase() {
    for (more, gold) in [
        (gains(500), 606),
        (SETS.into(), 500),
        (" And so on.".into(), 106),
    ] {
        let mut game = played(&[10]);
        game.buy();
        game.carry_on(&more);
        assert_eq!(game.purse(), (gold, 1));
        assert_eq!(game.reload().purse(), (gold, 1));
    }
}

#[test]
fn a_reply_that_was_cut_off_before_its_commands_is_one_day() {
    let mut game = Game::new();
    game.turn("The sun is");
    let day = game.values()["day"].clone();
    game.carry_on(&gains(10));
    assert_eq!((game.purse().0, &game.values()["day"]), (110, &day));
}

#[test]
fn an_edit_of_a_command_runs_once_and_a_purchase_keeps_its_price() {
    let mut game = played(&[10]);
    game.buy();
    game.turn("Luck. _.add('luck', {{roll:d6}});");
    let (before, heard) = (game.values(), game.heard);
    game.edit(2, "10", "50");
    assert_eq!(
        gold_by_message(&mut game),
        [100, 100, 146, 146, 146].map(Some)
    );
    assert_eq!(game.heard, heard + 1);
    game.edit(4, "Luck.", "_.add('gold', 1);");
    assert_eq!(game.purse(), (147, 1));
    for unchanged in ["day", "luck"] {
        assert_eq!(game.values()[unchanged], before[unchanged]);
    }
}

#[test]
fn an_edit_before_a_continue_leaves_that_on_top() {
    let mut game = played(&[10]);
    game.buy();
    game.carry_on(SETS);
    game.edit(2, "10", "50");
    assert_eq!(game.purse(), (500, 1));
}

#[test]
fn prose_a_remark_a_removed_block_and_an_apps_edit_change_nothing() {
    let edits: [fn(&mut Game); 5] = [
        |game| game.edit(2, "Time", "Thyme"),
        |game| game.edit(2, ";", "; // wages\n"),
        |game| game.edit(2, &gains(10), "Time passes."),
        |game| game.rewrite(2, |_| "Stripped.".into(), None),
        |game| game.rewrite(2, |_| gains(999), None),
    ];
    for edit in edits {
        let mut game = played(&[10, 1]);
        let (before, heard) = (game.values(), game.heard);
        edit(&mut game);
        game.settle();
        game.edit(2, ".", "!");
        game.settle();
        assert_eq!((game.values(), game.heard), (before.clone(), heard));
        assert_eq!(game.reload().values(), before);
    }
}

#[test]
fn emptying_a_block_takes_its_commands_back_and_a_stripped_block_still_counts() {
    let mut game = played(&[10, 1]);
    game.edit(2, "_.add('gold', 10);", "");
    assert_eq!(game.purse().0, 101);
    game.rewrite(4, |_| "Stripped.".into(), None);
    game.edit(4, "Stripped.", &gains(20));
    assert_eq!(game.purse().0, 121);
}

#[test]
fn commands_that_a_script_strips_and_runs_itself_count_once() {
    for (strips_first, strips_later, amount, gold) in [
        (true, false, 10, 110),
        (false, true, 10, 110),
        (true, true, 10, 110),
        (false, false, 10, 120),
        (true, true, 7, 117),
    ] {
        let mut game = played(&[10]);
        strips_first.then(|| game.strip());
        game.world.wait(60_000);
        let (old, mut new) = (game.values(), game.values());
        (new["gold"], new["pack"]) = (json!(110 + amount), json!(["seed"]));
        game.write(old, new);
        game.settle();
        strips_later.then(|| game.strip());
        assert_eq!(game.purse(), (gold, 1), "{strips_first} {strips_later}");
        game.world.wait(5_000);
        assert_eq!(game.reload().purse(), (gold, 1));
    }

    let mut game = played(&[-4]);
    game.buy();
    game.strip();
    assert_eq!(game.purse(), (92, 1), "a click is no repeat");
}

#[test]
fn an_edit_of_the_greeting_is_carried_to_the_present() {
    let mut game = Game::with(None, |world| world.say(&gains(5), false));
    game.buy();
    game.turn(&gains(10));
    game.edit(0, "5", "25");
    assert_eq!(game.purse(), (131, 1));
}

#[test]
fn an_edit_counts_in_other_swipes_and_after_a_reload_that_comes_too_soon() {
    let mut game = played(&[10, 1]);
    game.swipe(&gains(2));
    let mut game = game.reload();
    game.edit(2, "10", "50");
    let mut game = game.reload();
    assert_eq!(game.purse().0, 152);
    game.swipe_to(0);
    assert_eq!(game.purse().0, 151);
    game.world.wait(5_000);
    assert_eq!(game.elsewhere().heard, 0);
}

#[test]
fn the_schema_is_asked_again_about_what_follows_an_edit() {
    let mut game = Game::with(Some(150), |world| world.say("Welcome.", false));
    [45, 20].into_iter().for_each(|it| game.turn(&gains(it)));
    assert_eq!(game.purse().0, 150);
    for (from, to, gold) in [("45", "5", 125), ("5", "40", 150)] {
        game.edit(2, from, to);
        assert_eq!(game.purse().0, gold);
    }
}

#[test]
fn what_deleted_messages_did_stays_until_it_is_taken_back() {
    let mut game = played(&[100]);
    game.buy();
    [100, 1].into_iter().for_each(|it| game.turn(&gains(it)));
    (0..4).for_each(|_| game.world.delete(1));
    assert_eq!(game.purse(), (297, 1));
    assert_eq!(
        game.world.queries("showDeleted").last().unwrap()["count"],
        4
    );
    for (is_taken_back, gold) in [(true, 97), (false, 297), (true, 97)] {
        let report = json!({ "kind": "takeBackDeleted", "isTakenBack": is_taken_back });
        game.world.send(Event::Report { report });
        assert_eq!(game.purse(), (gold, 1));
    }
    game.world.wait(5_000);
    assert_eq!(game.elsewhere().purse(), (97, 1));
}

#[test]
fn a_deleted_message_that_is_put_back_counts_once() {
    for index in [0, 2, 4] {
        let mut game = played(&[10, 1]);
        let message = game.world.messages()[index].clone();
        game.world.delete(index);
        game.settle();
        game.world.messages().insert(index, message);
        game.world.show();
        assert_eq!(
            gold_by_message(&mut game),
            [100, 100, 110, 110, 111].map(Some)
        );
    }
}

#[test]
fn moving_a_message_changes_nothing() {
    let mut game = played(&[10]);
    game.reply(&gains(1));
    game.world.messages().swap(2, 3);
    game.world.show();
    game.buy();
    assert_eq!(game.purse(), (107, 1));
    game.turn(&gains(1_000));
    game.edit(3, "10", "20");
    assert_eq!(game.reload().purse(), (1_117, 1));
}

#[test]
fn going_back_any_distance_finds_the_purchases() {
    let mut game = Game::new();
    for turn in 1..=40 {
        game.turn(&gains(1));
        if turn <= 3 {
            game.buy();
        }
    }
    assert_eq!(gold_by_message(&mut game)[1..50], [None; 49]);
    let mut game = game.reload();
    game.world.messages().truncate(9);
    game.world.show();
    assert_eq!((game.purse(), game.heard), ((92, 3), 0));
}

#[test]
fn a_purchase_during_a_reply_is_not_undone_by_what_the_model_did_not_know() {
    for while_the_listener_works in [false, true] {
        let mut game = played(&[10]);
        game.send();
        game.begin_reply();
        if while_the_listener_works {
            game.deliver(SETS);
        }
        let call = game.buy();
        assert_eq!(game.world.endings[&call], Ok(Value::Null));
        if !while_the_listener_works {
            game.deliver(SETS);
        }
        game.end_generation();
        assert_eq!(game.purse(), (496, 1));
        game.swipe(&gains(1));
        assert_eq!(game.purse(), (107, 1));
    }
}

#[test]
fn a_purchase_in_a_bar_reaches_the_present_unless_the_story_has_moved_on() {
    let with_bar = format!("{}\n\n{}", gains(10), bar("host.variables.write"));
    let after: [(fn(&mut Game), _); 3] = [
        (|game| game.send(), (106, 1)),
        (
            |game| {
                game.turn(&gains(1));
                game.last().hidden = true;
            },
            (107, 1),
        ),
        (|game| game.turn(&gains(1)), (111, 0)),
    ];
    for (failed_hidden_or_answered, purse) in after {
        let mut game = Game::new();
        game.turn(&with_bar);
        let seen = game.values();
        failed_hidden_or_answered(&mut game);
        game.world.draw(2);
        game.world.show();
        let mut request = purchase(seen);
        request["tag"] = 2.into();
        game.world.clicked(2, request).unwrap();
        assert_eq!(
            (game.purse(), gold_by_message(&mut game)[2]),
            (purse, Some(106))
        );
        assert_eq!(game.reload().purse(), purse);
    }
}

#[test]
fn a_purchase_in_a_tab_that_was_passed_is_made_in_the_present() {
    let elsewhere: [fn(&mut Game); 2] = [|it| it.turn(SETS), |it| it.swipe(SETS)];
    for played_on_or_swiped in elsewhere {
        let mut game = played(&[10]);
        let mut other = game.elsewhere();
        played_on_or_swiped(&mut other);
        other.send();
        game.world.host.file = other.world.host.file.clone();
        game.buy();
        for _ in 0..4 {
            game.world.wait(2_000);
            game.settle();
        }
        assert_eq!(
            (game.purse(), game.elsewhere().purse()),
            ((496, 1), (496, 1))
        );
    }
}

#[test]
fn a_table_that_is_given_is_kept() {
    for (index, present) in [(4, 7), (2, 111)] {
        let mut game = played(&[10, 1]);
        game.world.messages()[index].variables.as_mut().unwrap()["stat_data"]["gold"] = json!(7);
        game.world.rewrite(index, "Replaced.");
        game.turn(&gains(0));
        let mut game = game.reload();
        assert_eq!(
            (gold_by_message(&mut game)[index], game.purse().0),
            (Some(7), present)
        );
    }
}

#[test]
fn a_chat_without_a_record_keeps_its_values_and_can_be_edited() {
    let mut game = Game::with(None, foreign_chat);
    assert_eq!(
        gold_by_message(&mut game),
        [100, 110, 126, 156, 196].map(Some)
    );
    game.turn(&gains(1));
    let heard = game.heard;
    game.edit(2, "20", "1020");
    assert_eq!((game.purse(), game.heard), ((1_197, 1), heard));
}

#[test]
fn a_chat_goes_to_mvu_and_comes_back() {
    let mut game = played(&[10]);
    game.buy();
    game.settle();
    let mut table = game.last().variables.clone();
    table.as_mut().unwrap()["stat_data"]["gold"] = json!(126);
    game.world.host.story.has_other_updater = true;
    game.world.say(&gains(20), false);
    game.last().variables = table;
    game.world.host.save();
    let mut game = game.reload();
    game.turn(&gains(1));
    game.edit(2, "10", "1010");
    assert_eq!(game.purse(), (1_127, 1));
}

#[test]
fn a_global_variable_is_no_value_for_a_command() {
    let mut game = Game::new();
    game.turn("_.add('luck', {{ Roll:d6}}); _.set('day', '{{getglobalvar::key}}');");
    assert_eq!(
        game.world.queries("expandMacros")[0]["macros"],
        json!(["{{ Roll:d6}}"])
    );
}

#[test]
fn a_step_costs_about_as_much_as_its_commands_and_opening_saves_nothing() {
    let mut game = played(&[1]);
    let size = |game: &Game| json!(game.world.entries()).to_string().len();
    let (before, commands) = (size(&game), "_.add('gold', 1); // wages\n".repeat(20));
    game.reply(&commands);
    assert!(
        size(&game) - before < commands.len() + 250,
        "{}",
        size(&game) - before
    );
    let mut game = game.reload();
    game.world.wait(60_000);
    assert_eq!(game.world.host.saves, 0);
}

#[test]
fn steps_in_a_circle_or_beyond_reading_stop_nothing() {
    for damage in [r#"{"after":"STAMP","runs":[{}]}"#, "[", r#"{"runs":7}"#] {
        let mut game = played(&[10]);
        let stamp = game.last().mark.clone().unwrap().stamp.unwrap();
        game.world.host.file.ember["entries"][format!("record/{stamp}")]["json"] =
            damage.replace("STAMP", &stamp).into();
        let mut game = game.reload();
        game.turn(&gains(1));
        assert_eq!(game.purse().0, 111);
    }
}

#[test]
fn an_app_that_writes_all_the_time_does_not_fill_the_record() {
    let mut game = played(&[2_000]);
    for count in 1..=150 {
        let call = game.buy();
        game.world.wait(1_100);
        assert_eq!(
            (game.world.endings[&call].clone(), game.purse().1),
            (Ok(Value::Null), count)
        );
    }
    assert!(
        game.world.entries().len() < 80,
        "{}",
        game.world.entries().len()
    );
    game.edit(2, "2000", "3000");
    assert_eq!(game.reload().purse(), (2_500, 150));
}

#[test]
fn a_bar_that_may_keep_its_position_starts_again_when_that_changes() {
    for (call, restarts) in [
        ("getCurrentMessageId()", true),
        ("ember.variables.get()", false),
    ] {
        let mut world = World::with(&["Hello.", &bar("").replace("getCurrentMessageId()", call)]);
        let frame = world.frame(1).unwrap();
        world.delete(0);
        world.wait(0);
        assert_eq!(world.frame(0) != Some(frame), restarts, "{call}");
    }
}

#[test]
fn an_edit_counts_in_swipes_from_before_the_record() {
    let mut game = Game::with(None, |world| {
        foreign_chat(world);
        let mut table = world.swipe(4, &gains(41)).variables;
        table.as_mut().unwrap()["stat_data"]["gold"] = json!(197);
        world.messages()[4].variables = table;
    });
    game.edit(2, "20", "1020");
    assert_eq!(game.purse().0, 1_197);
    game.world.wait(5_000);
    let mut game = game.reload();
    game.swipe_to(0);
    assert_eq!(game.purse().0, 1_196);
}

#[test]
fn listeners_have_their_say_in_the_tables_that_an_old_chat_gets_back() {
    let mut game = Game::with(None, foreign_chat);
    game.world.delete(4);
    assert_eq!((game.purse().0, &game.values()["day"]), (156, &json!(1)));
}

#[test]
fn a_purchase_before_the_first_message_counts() {
    let mut game = Game::with(None, |_| {});
    let mut request = purchase(json!({ "gold": 100, "pack": [] }));
    request["isLatest"] = true.into();
    game.world.script_calls(0, request).unwrap();
    let mut game = game.reload();
    game.turn(&gains(10));
    assert_eq!(gold_by_message(&mut game), [96, 106].map(Some));
    assert_eq!(game.reload().purse(), (106, 1));
}
