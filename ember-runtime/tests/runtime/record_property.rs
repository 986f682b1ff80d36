//! Whatever a player does, the variables are those of an independent fold.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::game::Game;

#[derive(Clone, Copy, Debug)]
enum Deed {
    Add(i64),
    Set(i64),
    Roll(i64),
    Day,
    /// Or, with -1, return.
    Buy(i64),
}

/// When a purchase falls into a reply.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Click {
    Never,
    WhileStreaming,
    WhileListening,
}

#[derive(Clone, Debug)]
enum Action {
    Turn(Deed, Click),
    /// Many of them, so that old tables go.
    Turns,
    FailedTurn,
    Swipe(Deed, Click),
    SwipeBack(usize),
    Regenerate(Deed),
    Continue(Deed),
    Buy,
    GoBack(usize),
    Cut(usize),
    Hide(usize),
    EditProse(usize),
    EditCommand(usize, i64),
    Strip(usize),
    Reload,
    /// Another device plays a turn, and then this one buys.
    BuyAfterAnotherDevice(Deed),
    /// From now on tasks wait until something has to wait for them, or not.
    Delay(bool),
}

fn action() -> impl Strategy<Value = Action> {
    let deed =
        || prop_oneof![3 => (1..99i64).prop_map(Deed::Add), 1 => (1..999i64).prop_map(Deed::Set)];
    let click = || prop_oneof![2 => Just(Click::Never), 1 => Just(Click::WhileStreaming), 1 => Just(Click::WhileListening)];
    let place = || 0..1_000usize;
    prop_oneof![
        10 => (deed(), click()).prop_map(|(deed, click)| Action::Turn(deed, click)),
        1 => Just(Action::Turns),
        2 => Just(Action::FailedTurn),
        4 => (deed(), click()).prop_map(|(deed, click)| Action::Swipe(deed, click)),
        4 => place().prop_map(Action::SwipeBack),
        2 => deed().prop_map(Action::Regenerate),
        3 => deed().prop_map(Action::Continue),
        10 => Just(Action::Buy),
        2 => place().prop_map(Action::GoBack),
        4 => place().prop_map(Action::Cut),
        2 => place().prop_map(Action::Hide),
        2 => place().prop_map(Action::EditProse),
        8 => (place(), 1..99i64).prop_map(|(at, amount)| Action::EditCommand(at, amount)),
        2 => place().prop_map(Action::Strip),
        4 => Just(Action::Reload),
        2 => deed().prop_map(Action::BuyAfterAnotherDevice),
        4 => any::<bool>().prop_map(Action::Delay),
    ]
}

/// The story as a tree of what happened. It knows nothing of texts, tables or stamps.
#[derive(Default)]
struct Truth {
    nodes: Vec<(Option<usize>, Vec<Deed>)>,
    /// For each message, the nodes of its swipes and which of them is selected.
    chat: Vec<(Vec<usize>, usize)>,
}

impl Truth {
    fn node(&self, message: usize) -> usize {
        self.chat[message].0[self.chat[message].1]
    }

    fn add(&mut self, deeds: Vec<Deed>, is_swipe: bool) {
        let mut swipes = self.chat.pop_if(|_| is_swipe).unwrap_or_default().0;
        self.nodes.push((
            self.chat.len().checked_sub(1).map(|it| self.node(it)),
            deeds,
        ));
        swipes.push(self.nodes.len() - 1);
        self.chat.push((swipes.clone(), swipes.len() - 1));
    }

    fn deeds(&mut self, from_the_end: usize) -> &mut Vec<Deed> {
        let node = self.node(self.chat.len() - 1 - from_the_end);
        &mut self.nodes[node].1
    }

    /// Gold, things, days and luck.
    fn values(&self, node: usize) -> [i64; 4] {
        let (before, deeds) = &self.nodes[node];
        let start = before.map_or([100, 0, 0, 0], |it| self.values(it));
        deeds
            .iter()
            .fold(start, |[gold, things, day, luck], deed| match *deed {
                Deed::Add(amount) => [gold + amount, things, day, luck],
                Deed::Set(amount) => [amount, things, day, luck],
                Deed::Roll(face) => [gold, things, day, luck + face],
                Deed::Day => [gold, things, day + 1, luck],
                Deed::Buy(count) => [gold - 4 * count, things + count, day, luck],
            })
    }
}

fn command(deed: Deed) -> String {
    match deed {
        Deed::Add(amount) => format!("_.add('gold', {amount});"),
        Deed::Set(amount) => format!("_.set('gold', {amount});"),
        _ => unreachable!("the model writes no other"),
    }
}

/// Ends a reply or a swipe that has begun.
fn answer(game: &mut Game, truth: &mut Truth, deed: Deed, click: Click, is_swipe: bool) {
    let text = format!(
        "So it goes. <UpdateVariable>{}\n_.add('luck', {{{{roll:d6}}}});</UpdateVariable>",
        command(deed)
    );
    (click == Click::WhileStreaming).then(|| game.buy());
    game.deliver(&text);
    (click == Click::WhileListening).then(|| game.buy());
    game.end_generation();
    let bought = i64::from(click != Click::Never);
    truth.deeds(is_swipe.into()).push(Deed::Buy(bought));
    let roll = Deed::Roll(game.world.host.story.last_roll);
    truth.add(
        vec![Deed::Buy(-bought), deed, roll, Deed::Day, Deed::Buy(bought)],
        is_swipe,
    );
}

fn turn(game: &mut Game, truth: &mut Truth, deed: Deed, click: Click) {
    game.send();
    truth.add(vec![Deed::Day], false);
    game.begin_reply();
    answer(game, truth, deed, click, false);
}

fn play(mut game: Game, truth: &mut Truth, action: Action) -> Game {
    let length = game.length();
    let ends_in_reply = length > 1 && !game.last().is_user;
    match action {
        Action::Turn(deed, click) => turn(&mut game, truth, deed, click),
        Action::Turns => (0..12).for_each(|_| turn(&mut game, truth, Deed::Add(1), Click::Never)),
        Action::FailedTurn => {
            game.send();
            truth.add(vec![Deed::Day], false);
        }
        Action::Swipe(deed, click) if ends_in_reply => {
            game.begin_swipe();
            answer(&mut game, truth, deed, click, true);
        }
        Action::SwipeBack(at) if ends_in_reply => {
            let (swipes, selected) = truth.chat.last_mut().unwrap();
            *selected = at % swipes.len();
            game.swipe_to(*selected);
        }
        Action::Regenerate(deed) if ends_in_reply => {
            remove(&mut game, length - 1..length);
            truth.chat.pop();
            game.begin_reply();
            answer(&mut game, truth, deed, Click::Never, false);
        }
        Action::Continue(deed) if ends_in_reply => {
            game.carry_on(&format!(
                " More. <UpdateVariable>{}</UpdateVariable>",
                command(deed)
            ));
            truth.deeds(0).extend([deed, Deed::Day]);
        }
        Action::Buy => {
            // Nobody clicks within the moment that a swipe or a deletion takes to show.
            game.world.release(|_| true);
            game.buy();
            truth.deeds(0).push(Deed::Buy(1));
        }
        Action::GoBack(at) => {
            truth.chat.truncate(1 + at % length);
            remove(&mut game, 1 + at % length..length);
            game.settle();
        }
        Action::Cut(at) if length > 1 => {
            // An edit that has yet to run goes with its message.
            game.settle();
            truth.chat.remove(at % (length - 1));
            remove(&mut game, at % (length - 1)..at % (length - 1) + 1);
        }
        Action::Hide(at) => {
            game.world.messages()[at % length].hidden ^= true;
            game.world.show();
            game.world.host.save();
        }
        Action::EditProse(at) => game.rewrite(at % length, |it| format!("Well. {it}"), Some(false)),
        Action::EditCommand(at, amount) => {
            let (node, text) = (
                truth.node(at % length),
                game.world.messages()[at % length].text.clone(),
            );
            if let Some(deed) = truth.nodes[node]
                .1
                .get_mut(1)
                .filter(|_| text.contains("So it goes"))
            {
                game.edit(at % length, &command(*deed), &command(Deed::Add(amount)));
                *deed = Deed::Add(amount);
            }
        }
        Action::Strip(at) => {
            game.settle();
            game.rewrite(at % length, |_| "Stripped.".into(), None);
        }
        Action::Reload => return game.reload(),
        Action::BuyAfterAnotherDevice(deed) => {
            wait_for_saves(&mut game);
            let mut other = game.elsewhere();
            turn(&mut other, truth, deed, Click::Never);
            game.world.host.file = other.world.host.file;
            game.buy();
            truth.deeds(0).push(Deed::Buy(1));
            wait_for_saves(&mut game);
        }
        Action::Delay(is_on) => {
            game.world.release(|_| true);
            game.world.held = is_on.then(Vec::new);
        }
        _ => {}
    }
    game
}

/// The make-believe file counts as newer if it has other messages, so it loses them at once.
fn remove(game: &mut Game, messages: std::ops::Range<usize>) {
    game.world.messages().drain(messages);
    game.world.host.save();
    game.world.show();
    game.world.host.save();
}

fn wait_for_saves(game: &mut Game) {
    for _ in 0..4 {
        game.settle();
        game.world.wait(20_000);
    }
    game.settle();
}

#[track_caller]
fn check(game: &mut Game, truth: &Truth) {
    game.settle();
    assert_eq!(game.length(), truth.chat.len());
    assert!(
        game.last()
            .variables
            .as_ref()
            .is_some_and(|it| it.get("stat_data").is_some())
    );
    for (index, message) in game.world.messages().iter().enumerate() {
        if let Some(values) = message
            .variables
            .as_ref()
            .and_then(|it| it.get("stat_data"))
        {
            let number = |name| values[name].as_i64().unwrap();
            let things = values["pack"].as_array().unwrap().len() as i64;
            let stored = [number("gold"), things, number("day"), number("luck")];
            assert_eq!(stored, truth.values(truth.node(index)), "message {index}");
        }
    }
}

#[test]
fn the_variables_are_a_fold_over_what_happened() {
    let config = Config {
        cases: std::env::var("PROPTEST_CASES").map_or(24, |it| it.parse().unwrap()),
        failure_persistence: None,
        max_shrink_time: 8_000,
        ..Config::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let result = runner.run(&prop::collection::vec(action(), 1..30), |actions| {
        let (mut game, mut truth) = (Game::new(), Truth::default());
        truth.add(vec![Deed::Day], false);
        for action in actions {
            game = play(game, &mut truth, action);
            // Time passes between two things that a player does.
            game.world.wait(1_100);
        }
        check(&mut game, &truth);
        wait_for_saves(&mut game);
        check(&mut game.elsewhere(), &truth);
        Ok(())
    });
    result.unwrap();
}
