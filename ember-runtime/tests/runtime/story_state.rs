//! Story state is a function of the messages and the player's clicks.

use std::collections::BTreeMap;

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

/// What an app writes as it starts, from what it has read and from its source's argument.
type Start = fn(Value, &str) -> Value;

const ADD_TEN: Start = |it, _| json!(it.as_i64().unwrap_or(0) + 10);
const DEFAULT_TEN: Start = |it, _| json!(it.as_i64().unwrap_or(10));
const COLLECT: Start = |it, item| {
    it.as_array()
        .into_iter()
        .flatten()
        .cloned()
        .chain([json!(item)])
        .collect()
};

fn block(argument: &str) -> String {
    app("bag", "host.state.read, host.state.write")
        .replace("root.append(1)", &format!("run('story', '{argument}')"))
}

/// A world whose frames all run one start.
struct Story {
    world: World,
    start: Start,
    /// What each frame shows: the value that it wrote.
    shown: BTreeMap<FrameId, Value>,
}

impl Story {
    /// Every app is allowed.
    fn with(start: Start, arguments: &[&str]) -> Self {
        let mut world = World::with(&[&app("other", ALL)]);
        world.call(0, inject("x"));
        world.answer(0, Choice::Always);
        world.delete(0);
        arguments.iter().for_each(|it| world.say(&block(it), false));
        let mut story = Self {
            world,
            start,
            shown: BTreeMap::new(),
        };
        story.settle();
        story
    }

    /// Lets time pass until every frame has run. The newest starts first, as in a page.
    fn settle(&mut self) {
        for _ in 0..40 {
            for index in (0..self.world.messages().len()).rev() {
                let text = self.world.messages()[index].text.clone();
                let Some(argument) = text.split('\'').nth(3) else {
                    continue;
                };
                if let Some(frame) = self
                    .world
                    .frame(index)
                    .filter(|it| !self.shown.contains_key(it))
                {
                    let value = (self.start)(
                        self.world.allowed(index, read("story", "k")).unwrap()["value"].clone(),
                        argument,
                    );
                    self.world
                        .allowed(index, write("story", "k", value.clone()))
                        .unwrap();
                    self.shown.insert(frame, value);
                }
            }
            self.world.wait(200);
        }
    }

    fn reload(self) -> Self {
        let mut story = Self {
            world: self.world.reload(),
            start: self.start,
            shown: BTreeMap::new(),
        };
        story.settle();
        story
    }

    fn stored(&mut self, index: usize) -> Value {
        let state = self.world.inspection(index).story_state;
        state
            .first()
            .map_or(Value::Null, |it| serde_json::from_str(&it.1).unwrap())
    }

    #[track_caller]
    fn expect(&mut self, index: usize, value: Value) {
        self.settle();
        assert_eq!(self.stored(index), value, "stored");
        assert_eq!(
            self.shown[&self.world.frame(index).unwrap()],
            value,
            "shown"
        );
    }

    /// After a reload, an edit of the prose and a Restart.
    #[track_caller]
    fn expect_always(mut self, value: Value) -> Self {
        self = self.reload();
        self.expect(0, value.clone());
        let text = format!("More prose.\n\n{}", self.world.messages()[0].text);
        self.world.rewrite(0, &text);
        self.expect(0, value.clone());
        self.world.command(0, Command::Restart);
        self.expect(0, value);
        self
    }
}

#[test]
fn a_start_counts_once_and_a_click_is_kept() {
    for start in [ADD_TEN, DEFAULT_TEN] {
        let mut story = Story::with(start, &["a"]).expect_always(json!(10));
        story
            .world
            .clicked(0, write("story", "k", json!(7)))
            .unwrap();
        story.expect_always(json!(7));
    }
}

#[test]
fn a_die_that_is_rolled_at_the_start_is_rolled_once() {
    static ROLLS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    let roll: Start = |it, _| {
        json!(
            it.as_u64()
                .unwrap_or_else(|| ROLLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
        )
    };
    Story::with(roll, &["a"]).expect_always(json!(1));
    assert_eq!(
        ROLLS.load(std::sync::atomic::Ordering::Relaxed),
        3,
        "only the first repeat tries the input"
    );
}

#[test]
fn an_edited_item_replaces_the_old_one_in_later_messages_too_and_clicks_stay() {
    let mut story = Story::with(COLLECT, &["rope", "sword", "lamp"]);
    story.expect(2, json!(["rope", "sword", "lamp"]));
    story
        .world
        .clicked(1, write("story", "k", json!(["sword", "coin"])))
        .unwrap();
    story.expect(2, json!(["sword", "coin", "lamp"]));
    story.world.rewrite(1, &block("axe"));
    story.settle();
    assert_eq!(story.stored(1), json!(["axe", "coin"]));
    story.expect(2, json!(["axe", "coin", "lamp"]));
}

#[test]
fn an_app_that_is_never_scrolled_to_counts_all_the_same() {
    let mut story = Story::with(COLLECT, &["rope"]);
    for (sent, item) in [(901, "sword"), (902, "lamp")] {
        story.world.messages().push(Message {
            text: block(item),
            sent,
            ..Message::default()
        });
        let index = story.world.messages().len() - 1;
        story.world.draw(index);
    }
    story.world.reconcile();
    story.world.send(Event::Viewport {
        near: vec![story.world.slot(2)],
        far: Vec::new(),
    });
    story.expect(2, json!(["rope", "sword", "lamp"]));
    assert_eq!(story.world.frame(1), None, "and is stopped again");
}

#[test]
fn an_answer_that_comes_turns_late_reaches_the_later_messages() {
    let mut world = World::with(&[&block("rope"), &block("sword")]);
    let unanswered = world.frame(0).unwrap();
    world.call(0, read("story", "k"));
    let mut story = Story {
        world,
        start: COLLECT,
        shown: BTreeMap::from([(unanswered, Value::Null)]),
    };
    story.expect(1, json!(["sword"]));
    story.world.answer(0, Choice::Allow);
    story
        .world
        .allowed(0, write("story", "k", json!(["rope"])))
        .unwrap();
    story.expect(1, json!(["rope", "sword"]));
}

#[test]
fn the_story_follows_swipes_outlasts_earlier_deletions_and_frees_what_is_gone() {
    let mut story = Story::with(ADD_TEN, &["a", "b"]);
    story.world.swipe(1, "No app here.");
    story.world.say(&block("c"), false);
    story.expect(2, json!(20));
    story.world.messages()[1].select(0);
    story.world.messages()[1].revision = 9_999;
    story.world.draw(1);
    story.world.show();
    story.expect(2, json!(30));
    story.world.delete(0);
    story.expect(1, json!(30));
    let report = json!({ "kind": "takeBackDeleted", "isTakenBack": true });
    story.world.send(Event::Report { report });
    story.expect(1, json!(20));
    let steps = |world: &World| {
        world
            .entries()
            .keys()
            .filter(|it| it.starts_with("step/"))
            .count()
    };
    let before = steps(&story.world);
    story.world.delete(1);
    assert_eq!(steps(&story.world.reload()), before - 1);
}

#[test]
fn apps_that_read_at_the_same_moment_both_add_their_item() {
    let mut world = World::with(&[&block("rope"), &block("sword")]);
    let reads = [0, 1].map(|it| world.call(it, read("story", "k")));
    world.answer(1, Choice::Always);
    let mut shown = BTreeMap::new();
    for (index, item) in [(0, "rope"), (1, "sword")] {
        let value = COLLECT(
            world.endings[&reads[index]].clone().unwrap()["value"].clone(),
            item,
        );
        let frame = world.frame(index).unwrap();
        world.call_from(frame, &write("story", "k", value.clone()).to_string());
        shown.insert(frame, value);
    }
    Story {
        world,
        start: COLLECT,
        shown,
    }
    .expect(1, json!(["rope", "sword"]));
}

#[test]
fn a_click_keeps_its_price_when_an_earlier_block_is_edited() {
    let add: Start = |it, amount| json!(it.as_i64().unwrap_or(0) + amount.parse::<i64>().unwrap());
    let mut story = Story::with(add, &["100", "10"]);
    story
        .world
        .clicked(1, write("story", "k", json!(106)))
        .unwrap();
    story.world.rewrite(0, &block("140"));
    story.settle();
    story.reload().expect(1, json!(146));
}

#[test]
fn a_turn_that_changes_one_field_stores_little() {
    let sheet: Start = |it, turn| {
        let mut sheet = if it.is_null() {
            json!({ "notes": "x".repeat(6_000) })
        } else {
            it
        };
        sheet["turn"] = json!(turn);
        sheet
    };
    let mut story = Story::with(sheet, &["0", "1", "2", "3", "4", "5", "6", "7"]);
    assert_eq!(story.stored(7)["turn"], "7");
    let size = json!(story.world.entries()).to_string().len();
    assert!(size < 6_000 + 8 * 220, "{size} bytes");
}
