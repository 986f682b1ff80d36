use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

fn prompts(prompts: Value, once: bool) -> Value {
    json!({ "kind": "injectPrompts", "prompts": prompts, "once": once })
}

fn report(world: &mut World, kind: &str) {
    let report = json!({ "kind": kind, "generation": "normal", "dryRun": false });
    world.send(Event::Report { report });
}

#[test]
fn a_prompt_can_trigger_lorebooks_without_reaching_the_model() {
    let mut world = World::with(&[&app("a", ALL)]);
    let given = json!([{ "id": "好感 > 50", "content": "fond", "position": "none", "should_scan": true, "role": "user" }]);
    world.allowed(0, prompts(given, false)).unwrap();
    let set = world.acts("setPrompt")[0];
    assert_eq!(
        json!([set["depth"], set["scan"], set["role"]]),
        json!([null, true, "user"])
    );
    world
        .allowed(
            0,
            prompts(json!([{ "id": "好感 > 50", "content": "" }]), false),
        )
        .unwrap();
    assert!(world.injected().is_empty());
}

#[test]
fn once_uses_up_only_what_was_in_a_prompt() {
    for built in [
        &["promptBuilt", "generationEnded"][..],
        &["sidePromptBuilt"],
    ] {
        let mut world = World::with(&[&app("a", ALL)]);
        let given = json!([{ "id": "a", "content": "rain", "filter": true }, { "id": "b", "content": "sun", "filter": true }]);
        world.allowed(0, prompts(given, true)).unwrap();
        world.call(0, json!({ "kind": "filterResults", "passing": ["b"] }));
        assert_eq!(world.injected(), ["sun"]);
        built.iter().for_each(|it| report(&mut world, it));
        world.call(0, json!({ "kind": "filterResults", "passing": ["a", "b"] }));
        assert_eq!(world.injected(), ["rain"], "{built:?}");
    }
}

#[test]
fn a_list_that_is_too_long_sets_nothing() {
    let mut world = World::with(&[&app("a", ALL)]);
    let many = |count| {
        Value::from_iter((0..count).map(|it: u32| json!({ "id": it.to_string(), "content": "x" })))
    };
    assert_refused(world.allowed(0, prompts(many(201), false)), "at most 200");
    assert!(world.injected().is_empty());
    world.allowed(0, prompts(many(200), false)).unwrap();
    assert_eq!(world.injected().len(), 200);
}
