//! One request of any text from an app that may do everything, or nothing. The fuzzer uses this too.

use ember_format::Permission;
use ember_runtime::protocol::*;
use ember_runtime::work::{Takes, takes};
use ember_runtime::{Descriptor, descriptors};
use serde_json::{Value, json};

use crate::world::*;

/// An app that declares every permission and uses Tavern Helper's interface.
pub fn greedy(id: &str) -> String {
    let all = Vec::from_iter(Permission::ALL.iter().map(|it| it.name()));
    bar(&all.join(", ")).replace("id: bar", &format!("id: {id}"))
}

pub fn example(descriptor: &Descriptor) -> Value {
    let mut request: Value = serde_json::from_str(descriptor.example).unwrap();
    request["kind"] = json!(descriptor.kind);
    request
}

/// The example of one kind of call, with `text` in the place of its `nth` value, at any depth.
/// Most texts are no request, and most of these are.
pub fn example_with(call: usize, nth: usize, text: &str) -> String {
    static EXAMPLES: std::sync::LazyLock<Vec<Value>> =
        std::sync::LazyLock::new(|| descriptors().into_iter().map(example).collect());
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        let members = value.as_object().into_iter().flatten();
        let members = members.map(|(key, it)| (key.clone(), it));
        let items = value.as_array().into_iter().flatten().enumerate();
        for (key, it) in members.chain(items.map(|(at, it)| (at.to_string(), it))) {
            all.push(format!("{at}/{key}"));
            pointers(it, format!("{at}/{key}"), all);
        }
    }
    let (mut request, mut all) = (EXAMPLES[call % EXAMPLES.len()].clone(), Vec::new());
    pointers(&request, String::new(), &mut all);
    if let Some(value) = request.pointer_mut(&all[nth % all.len()]) {
        *value = serde_json::from_str(text).unwrap_or_else(|_| json!(text));
    }
    request.to_string()
}

/// Nothing panics, the call ends at most once, and a denied app changes nothing.
pub fn check_request(request: &str, choice: Choice) {
    let mut world = World::with(&[&greedy("a")]);
    world.click(0);
    world.effects.clear();
    let call = world.call_from(world.frame(0).unwrap(), request);
    while world.view(0).request.is_some() {
        world.answer(0, choice);
    }
    let acts = world.effects.iter().filter_map(|it| match it {
        Effect::Act { work, .. } => work["kind"].as_str(),
        _ => None,
    });
    let acts = Vec::from_iter(acts);
    let is_waiting = acts.iter().any(|it| world.host.hanging.contains(it));
    assert!(
        is_waiting || world.endings.contains_key(&call),
        "the call never ends"
    );
    let is_free = |kind: &&str| takes(kind) == Some(Takes::NoPermission);
    assert!(
        choice != Choice::Deny || acts.iter().all(is_free),
        "{acts:?}"
    );
}
