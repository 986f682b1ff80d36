//! The gate before the model: what a prompt waits for, and in which order.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

/// A prompt, as its number, its generation and its maker.
pub type Prompt = (u32, &'static str, &'static str);

pub const REPLY: Prompt = (1, "normal", "host");
pub const SIDE: Prompt = (2, "normal", "app");

impl World {
    /// Gives the number of the pass. The tasks of the gate are left for [`end_task`](Self::end_task).
    pub fn reach(
        &mut self,
        (number, generation, maker): Prompt,
        at: Value,
        templates: bool,
    ) -> u32 {
        self.host.hanging.extend(
            "awaitStory refreshApps openGate readTemplateSources readTemplateInputs expandMacros \
             runTemplates endTemplates placeReview showTemplateNews listTemplates"
                .split_whitespace(),
        );
        let (pass, prompt) = (
            self.number(),
            json!({ "number": number, "generation": generation, "maker": maker }),
        );
        let report = json!({ "kind": "atGate", "pass": pass, "prompt": prompt, "at": at, "mayHaveTemplates": templates });
        self.send(Event::Report { report });
        pass
    }

    /// What the pass was let through with, once it has been.
    pub fn passage(&self, pass: u32) -> Option<Value> {
        let opened = self
            .queries("openGate")
            .into_iter()
            .find(|it| it["pass"] == pass);
        opened.map(|it| it["passage"].clone())
    }

    /// Ends the latest task of this kind.
    pub fn end_task(&mut self, kind: &str, value: Value) {
        let task = self.effects.iter().rev().find_map(|it| match it {
            Effect::Query { task, work } if work["kind"] == kind => Some(*task),
            _ => None,
        });
        self.send(Event::Done {
            task: task.unwrap_or_else(|| panic!("no {kind} was asked for")),
            outcome: Outcome::Ok { value },
            host: self.state,
        });
    }

    /// The number, the topic and the arguments of each thing that a prompt has asked of a frame.
    fn asked(&self) -> Vec<(u32, String)> {
        let asked = self.effects.iter().filter_map(|it| match it {
            Effect::Tell {
                event:
                    GuestEvent::PromptWaits {
                        number,
                        topic,
                        json,
                    },
                ..
            } => Some((*number, format!("{topic} {json}"))),
            _ => None,
        });
        asked.collect()
    }
}

pub fn at(kind: &str) -> Value {
    json!({ "kind": kind })
}

fn heeding(topic: &str, permissions: &str) -> World {
    let mut world = World::with(&[&app("a", permissions)]);
    world.call(0, json!({ "kind": "heedPrompts", "topic": topic }));
    world
}

#[test]
fn listeners_hear_of_a_prompt_after_the_update_and_are_waited_for() {
    let mut world = heeding("GENERATION_AFTER_COMMANDS", ALL);
    let pass = world.reach((1, "swipe", "host"), at("afterCommands"), false);
    for task in ["awaitStory", "refreshApps"] {
        assert!(world.asked().is_empty(), "before {task}");
        world.end_task(task, Value::Null);
    }
    let (number, heard) = world.asked().remove(0);
    assert_eq!(heard, r#"GENERATION_AFTER_COMMANDS ["swipe",{},false]"#);
    assert!(world.passage(pass).is_none());
    world.call(0, json!({ "kind": "promptHeeded", "number": number }));
    assert!(world.passage(pass).is_some());
}

#[test]
fn a_prompt_that_a_listener_may_have_asked_for_does_not_wait_for_the_update() {
    for prompt in [SIDE, (1, "quiet", "host"), (1, "normal", "onlooker")] {
        let mut world = World::with(&["Hello."]);
        let pass = world.reach(prompt, at("afterCommands"), false);
        assert!(world.passage(pass).is_some(), "{prompt:?}");
    }
}

#[test]
fn a_silent_frame_holds_a_prompt_briefly_unless_it_waits_for_the_model() {
    let mut world = heeding("filters", ALL);
    let pass = world.reach(REPLY, at("assembling"), false);
    world.wait(2_999);
    assert!(world.passage(pass).is_none());
    world.wait(1);
    assert!(world.passage(pass).is_some());

    let mut world = heeding("filters", "host.ask");
    world.host.hanging.push("askModel");
    world.click(0);
    world.call(
        0,
        json!({ "kind": "ask", "config": {}, "raw": false, "stream": null }),
    );
    world.answer(0, Choice::Allow);
    let pass = world.reach(REPLY, at("assembling"), false);
    for _ in 0..59 {
        world.wait(3_000);
    }
    assert!(world.passage(pass).is_none());
    world.wait(3_000);
    assert!(world.passage(pass).is_some());
}

#[test]
fn a_side_request_and_a_reply_never_share_the_hosts_lore() {
    let built = json!({ "kind": "built", "texts": [], "tables": {} });
    for (first, second) in [(REPLY, SIDE), (SIDE, REPLY), (SIDE, (3, "normal", "app"))] {
        let mut world = World::with(&["Hello."]);
        world.reach(first, at("assembling"), false);
        let pass = world.reach(second, at("assembling"), false);
        assert!(world.passage(pass).is_none(), "{second:?} after {first:?}");
        world.reach(first, built.clone(), false);
        assert!(world.passage(pass).is_some());
    }

    let mut world = World::with(&["Hello."]);
    world.reach(REPLY, at("assembling"), false);
    let inner = world.reach((3, "quiet", "host"), at("assembling"), false);
    let side = world.reach(SIDE, at("assembling"), false);
    assert!(world.passage(inner).is_some() && world.passage(side).is_none());
    world.wait(30_000);
    assert!(
        world.passage(side).is_some(),
        "the host has given up without a word"
    );
}

#[test]
fn a_value_in_the_prompt_is_no_macro_and_no_template() {
    let mut world = World::with(&["Hello."]);
    let message = json!({ "a": "{{get_message_variable::b}} <% run() %>", "b": 1, "$seed": 2 });
    let texts = [
        "plain",
        "{{get_message_variable::a}} {{get_chat_variable::a}} {{get_preset_variable::style}}",
        "{\u{2063}{get_message_variable::b}}",
    ];
    let tables = json!({ "message": message.to_string(), "preset": r#"{"style":"dry"}"# });
    let pass = world.reach(
        REPLY,
        json!({ "kind": "built", "texts": texts, "tables": tables }),
        false,
    );
    assert_eq!(
        world.passage(pass).unwrap()["texts"],
        json!([
            [
                1,
                "{{get_message_variable::b}} <\u{200B}% run() %> null dry"
            ],
            [2, "{{get_message_variable::b}}"],
        ])
    );
}
