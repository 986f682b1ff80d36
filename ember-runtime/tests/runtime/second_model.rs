//! A second model keeps the variables, whatever the player does meanwhile.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::changes::says;
use crate::game::{Game, gains};
use crate::prompt::{Prompt, at};

const PROSE: &str = "She pays the ferryman.";

fn sets(gold: i64) -> String {
    says(&format!("_.set('gold', {gold});"))
}

fn with_second_model() -> Game {
    let mut game = Game::new();
    game.choose(Some("cheap"));
    game
}

impl Game {
    fn choose(&mut self, profile: Option<&str>) {
        self.world.host.hanging.push("askBookkeeper");
        let options = self.world.engine.settings().options;
        self.world.engine.set_options(Options {
            second_model: profile.map(Into::into),
            ..options
        });
        self.settle();
    }

    /// Takes a prompt past the lore, and gives the numbers of the entries that it goes without.
    fn prompt(&mut self, prompt: Prompt) -> Vec<u64> {
        self.world.reach(prompt, at("assembling"), false);
        let pass = self.world.reach(prompt, at("loreLoaded"), false);
        let titles = [
            "Town",
            "[MVU_Update] Rules",
            "[mvu_plot] Style",
            "[mvu_plot][mvu_update] Both",
        ];
        let entry = |(uid, title)| json!({ "uid": uid, "title": title, "content": "Text.", "enabled": true });
        let book = json!({
            "key": "Book", "name": "Book", "kind": "storyLore", "version": 1,
            "holder": { "kind": "card", "avatar": "mira.png" },
            "entries": Value::from_iter(titles.into_iter().enumerate().map(entry)),
        });
        let read = json!({ "sources": [book], "runElsewhere": false, "canSwapFields": true, "chatLength": self.length(), "endsWithReply": false });
        self.world.end_task("readTemplateSources", read);
        let dropped = self.world.passage(pass).unwrap()["dropped"].clone();
        self.world.send(Event::Report {
            report: json!({ "kind": "promptAbandoned", "number": prompt.0 }),
        });
        let dropped = dropped.as_array().unwrap().iter();
        dropped.map(|it| it["uid"].as_u64().unwrap()).collect()
    }

    fn told_turn(&mut self, text: &str) {
        self.send();
        self.prompt((1, "normal", "host"));
        self.reply(text);
    }

    fn told_swipe(&mut self, text: &str) {
        self.begin_swipe();
        self.prompt((1, "swipe", "host"));
        self.deliver(text);
        self.end_generation();
    }

    /// The tasks of the requests to the second model.
    fn requests(&self) -> Vec<TaskId> {
        let request = |it: &Effect| match it {
            Effect::Query { task, work } if work["kind"] == "askBookkeeper" => Some(*task),
            _ => None,
        };
        self.world.effects.iter().filter_map(request).collect()
    }

    fn end_request(&mut self, task: TaskId, outcome: Outcome) {
        let host = self.world.state;
        self.world.send(Event::Done {
            task,
            outcome,
            host,
        });
        self.settle();
    }

    fn answer(&mut self, text: &str) {
        let task = *self.requests().last().expect("nothing was asked");
        self.end_request(task, Outcome::Ok { value: text.into() });
    }

    fn shown_values(&self) -> String {
        self.world.queries("askBookkeeper").pop().unwrap()["request"]["values"].to_string()
    }

    fn ask_again(&mut self, index: usize) {
        let message = self.world.messages()[index].sent;
        self.report(json!({ "kind": "askAgain", "message": message }));
    }
}

#[test]
fn each_model_gets_its_own_lore_and_nothing_is_asked_until_one_is_chosen() {
    let mut game = Game::new();
    assert!(game.prompt((1, "normal", "host")).is_empty());
    game.turn(&gains(10));
    assert!(game.requests().is_empty());
    game.choose(Some(""));
    assert!(game.requests().is_empty());
    for (maker, dropped) in [("host", &[1][..]), ("bookkeeper", &[2]), ("app", &[])] {
        assert_eq!(game.prompt((2, "normal", maker)), dropped, "{maker}");
    }
}

#[test]
fn the_reply_is_there_at_once_and_the_next_prompt_waits() {
    let mut game = with_second_model();
    game.told_turn(PROSE);
    let heard = game.heard;
    assert_eq!(game.line(2)["books"]["kind"], "working");
    let pass = game
        .world
        .reach((2, "normal", "host"), at("afterCommands"), false);
    game.world.end_task("awaitStory", Value::Null);
    game.world.state.busy = true;
    game.settle();
    game.buy();
    assert_eq!((game.purse(), game.world.passage(pass)), ((96, 1), None));
    game.answer(&sets(63));
    assert!(game.world.passage(pass).is_some());
    assert_eq!((game.purse(), game.heard), ((59, 1), heard + 1));
    assert_eq!(
        game.listed(2)[..2],
        ["secondModel gold 100>63", "script day 2>3"]
    );
    assert!(!game.last().text.contains("_.set"));
    game.world.wait(2_000);
    assert_eq!(
        (game.elsewhere().purse(), game.requests().len()),
        ((59, 1), 1)
    );
}

#[test]
fn a_purchase_counts_once_whenever_it_is_made() {
    for (answer, gold) in [(sets(63), 51), (gains(-33), 51)] {
        let mut game = with_second_model();
        game.buy();
        game.send();
        game.prompt((1, "normal", "host"));
        game.begin_reply();
        game.buy();
        game.deliver(PROSE);
        game.end_generation();
        game.buy();
        assert!(game.shown_values().contains("gold: 96"));
        game.answer(&answer);
        assert_eq!(game.purse(), (gold + 4, 3), "{answer}");
    }
}

#[test]
fn an_answer_goes_only_to_the_text_that_it_was_about() {
    let mut game = with_second_model();
    game.told_turn(PROSE);
    game.told_swipe("She haggles.");
    game.edit(2, "haggles", "steals");
    game.settle();
    let [first, second, _] = game.requests()[..] else {
        panic!("{:?}", game.requests());
    };
    assert_eq!(game.world.queries("stopBookkeeper").len(), 2);
    for stale in [first, second] {
        game.end_request(
            stale,
            Outcome::Ok {
                value: sets(1).into(),
            },
        );
    }
    assert_eq!(game.purse().0, 100);
    game.answer(&gains(8));
    game.edit(2, "steals", "borrows");
    assert_eq!((game.purse().0, game.requests().len()), (108, 3));
    game.swipe_to(0);
    assert_eq!((game.purse().0, game.requests().len()), (100, 4));
    game.answer(&gains(-2));
    assert_eq!(game.purse().0, 98);
    game.swipe_to(1);
    assert_eq!((game.purse().0, game.requests().len()), (108, 4));
}

#[test]
fn a_reload_in_the_middle_asks_once_more() {
    let mut game = with_second_model();
    game.told_turn(PROSE);
    game.buy();
    game.world.wait(5_000);
    let mut game = game.reload();
    // This host reads the card twice as the page opens, which starts its work anew.
    let open = game.requests().len() - game.world.queries("stopBookkeeper").len();
    game.answer(&sets(63));
    assert_eq!((game.purse(), open), ((59, 1), 1));
    game.world.wait(5_000);
    assert!(game.reload().requests().is_empty());
}

#[test]
fn a_failure_changes_nothing_and_is_tried_again_only_by_the_player() {
    type Failure = fn(&mut Game);
    let failures: [(Failure, &str); 6] = [
        (|it| it.answer("I cannot help with that."), "no update"),
        (|it| it.answer(" "), "empty"),
        (
            |it| it.answer("<UpdateVariable>_.add('gold', 5);\n_.add('lu"),
            "cut off",
        ),
        (|it| it.world.wait(90_000), "90"),
        (
            |it| it.report(json!({ "kind": "stopBookkeeping" })),
            "stopped",
        ),
        (
            |it| {
                let message = serde_json::from_value(json!("HTTP 500")).unwrap();
                it.end_request(it.requests()[0], Outcome::Failed { message });
            },
            "500",
        ),
    ];
    for (fail, cause) in failures {
        let mut game = with_second_model();
        game.told_turn(PROSE);
        let values = game.values();
        fail(&mut game);
        game.world.wait(5_000);
        assert_eq!(game.requests().len(), 1, "{cause}");
        let mut game = game.reload();
        let books = game.line(2)["books"].to_string();
        assert!(books.contains("failed") && books.contains(cause), "{books}");
        assert_eq!(
            (game.values(), game.requests().len()),
            (values, 0),
            "{cause}"
        );
        game.told_turn(PROSE);
        game.answer(&gains(1));
        game.ask_again(2);
        assert!(game.shown_values().contains("gold: 100"));
        game.answer(&sets(63));
        assert_eq!(game.purse().0, 64, "{cause}");
    }
}

#[test]
fn what_both_models_have_counted_counts_once() {
    let mut game = with_second_model();
    game.told_turn(&gains(-10));
    game.answer(&says("_.add('gold', -10); _.add('luck', 2);"));
    assert_eq!(
        game.listed(2)[..2],
        ["model gold 100>90", "secondModel luck 0>2"]
    );
    game.edit(2, "-10", "-20");
    assert_eq!((game.purse().0, &game.values()["luck"]), (80, &json!(2)));
}

#[test]
fn what_continue_adds_comes_on_top_of_a_correction_and_a_purchase() {
    let mut game = with_second_model();
    game.told_turn(PROSE);
    game.answer(&sets(90));
    game.correct("gold", "80").unwrap();
    game.buy();
    game.prompt((2, "continue", "host"));
    game.carry_on(" And the guard.");
    let request = game.world.queries("askBookkeeper")[1]["request"].clone();
    assert_eq!(request["added"], "And the guard.");
    assert!(game.shown_values().contains("gold: 76"));
    game.buy();
    game.answer(&sets(70));
    assert_eq!(game.purse(), (66, 2));
    game.carry_on(" A script adds this while the host is busy.");
    assert_eq!(game.requests().len(), 2);
}

#[test]
fn a_continued_reply_that_is_read_as_a_whole_counts_once() {
    for first in [gains(-10), "No.".into()] {
        let mut game = with_second_model();
        game.told_turn(PROSE);
        game.answer(&first);
        game.prompt((2, "continue", "host"));
        game.carry_on(" And the guard.");
        game.answer(&gains(-5));
        game.ask_again(2);
        assert!(game.shown_values().contains("gold: 100"));
        game.answer(&gains(-15));
        assert_eq!(
            (game.purse().0, &game.values()["day"]),
            (85, &json!(3)),
            "{first}"
        );
    }
}

#[test]
fn the_player_has_the_last_word() {
    let mut game = with_second_model();
    game.told_turn(PROSE);
    game.correct("gold", "60").unwrap();
    game.answer(&says("_.set('gold', 63); _.add('luck', 2);"));
    game.lock("luck", true);
    game.ask_again(2);
    game.answer(&says("_.add('gold', -30); _.add('luck', 5);"));
    assert_eq!((game.purse().0, &game.values()["luck"]), (60, &json!(2)));
}

#[test]
fn a_reply_of_a_few_characters_is_read_and_an_empty_one_is_not() {
    let mut game = with_second_model();
    game.told_turn("...");
    assert!(game.requests().is_empty());
    game.told_turn("她付钱。");
    game.answer(&gains(-5));
    assert_eq!(game.purse().0, 95);
}
