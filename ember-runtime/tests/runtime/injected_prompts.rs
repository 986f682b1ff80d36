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

fn is_held(world: &World) -> bool {
    let held = |it: &Effect| match it {
        Effect::Query { work, .. } => work["held"].as_bool(),
        _ => None,
    };
    world.effects.iter().rev().find_map(held) == Some(true)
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
fn a_generation_waits_for_filters_but_not_for_ever() {
    let mut world = World::with(&[&app("a", ALL)]);
    let given = json!([{ "id": "a", "content": "rain", "filter": true }, { "id": "b", "content": "sun", "filter": true }]);
    world.allowed(0, prompts(given, true)).unwrap();
    report(&mut world, "generationStarted");
    assert!(is_held(&world));
    world.call(0, json!({ "kind": "filterResults", "passing": ["b"] }));
    assert_eq!((is_held(&world), world.injected()), (false, vec!["sun"]));
    report(&mut world, "promptBuilt");
    report(&mut world, "generationEnded");

    report(&mut world, "generationStarted");
    world.wait(2_000);
    assert_eq!((is_held(&world), world.injected()), (false, vec![]));
    // `once` has used up only the one that was in a prompt.
    world.call(0, json!({ "kind": "filterResults", "passing": ["a", "b"] }));
    assert_eq!(world.injected(), ["rain"]);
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
