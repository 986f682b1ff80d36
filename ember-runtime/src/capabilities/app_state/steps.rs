//! Story state as it is stored: one step for each app that has changed it, made of patches.
//!
//! A step keeps what the app wrote as it started apart from what came of the player's clicks. The
//! first is a function of the messages and can be made again; the second must be kept.

use std::collections::HashMap;

use ember_variables::Patch;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::owner::{owner_of, story_prefix};
use crate::chat::Chat;
use crate::chat::store::StoreChange;
use crate::kernel::{App, Context};
use crate::text::short_hash;

pub type Values = IndexMap<String, Value>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StateStep {
    /// The [`basis`] of the last whole run of the app's start.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub ran: String,
    pub keys: IndexMap<String, KeyChange>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KeyChange {
    /// The [`basis`] that `start` was made from.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub basis: String,
    #[serde(skip_serializing_if = "Patch::is_empty")]
    pub start: Patch,
    #[serde(skip_serializing_if = "Patch::is_empty")]
    pub click: Patch,
    /// The app does not start the same way twice, so it is given its result and not its input.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_result: bool,
}

/// Where an app stands in its owner's story.
pub struct Place {
    /// The step's key in the store.
    pub key: String,
    pub before: Values,
    pub step: StateStep,
}

impl KeyChange {
    pub fn after_start(&self, before: &Value) -> Value {
        let mut value = before.clone();
        self.start.apply(&mut value);
        value
    }

    pub fn result(&self, before: &Value) -> Value {
        let mut value = self.after_start(before);
        self.click.apply(&mut value);
        value
    }

    /// What to give an app that starts again, so that it comes to show the result. They are tried
    /// in this order. Some apps take what they read as it is, and others add to it.
    pub fn inputs(&self, before: &Value) -> Vec<Value> {
        let result = self.result(before);
        let mut inputs = match () {
            () if !self.click.is_empty() => {
                let mut clicked = if before.is_null() {
                    blank(&result)
                } else {
                    before.clone()
                };
                self.click.apply(&mut clicked);
                vec![result, clicked]
            }
            () if self.from_result => vec![result],
            () => vec![before.clone(), result],
        };
        inputs.push(before.clone());
        inputs.dedup();
        inputs
    }
}

impl StateStep {
    pub fn apply(&self, values: &mut Values) {
        for (key, change) in &self.keys {
            let value = values.entry(key.clone()).or_default();
            change.start.apply(value);
            change.click.apply(value);
        }
        values.retain(|_, it| !it.is_null());
    }
}

impl Place {
    pub fn of(app: &App, chat: &Chat, cx: &Context) -> Self {
        let mut found = None;
        walk(&[app], chat, cx, &mut |_, key, before, step| {
            found = Some(Self {
                key,
                before: before.clone(),
                step: step.clone(),
            })
        });
        found.expect("each app is visited")
    }

    pub fn value_before(&self, key: &str) -> Value {
        self.before.get(key).cloned().unwrap_or_default()
    }

    pub fn change(&self, key: &str) -> KeyChange {
        self.step.keys.get(key).cloned().unwrap_or_default()
    }

    pub fn result(&self, key: &str) -> Value {
        self.change(key).result(&self.value_before(key))
    }

    pub fn results(&self) -> Values {
        let mut values = self.before.clone();
        self.step.apply(&mut values);
        values
    }

    /// The step for the store, unless that has it already.
    pub fn to_store(&self, chat: &Chat) -> Option<StoreChange> {
        let mut step = self.step.clone();
        step.keys
            .retain(|_, it| !it.start.is_empty() || !it.click.is_empty());
        let json = (step != StateStep::default()).then(|| json!(step).to_string());
        (json.as_deref() != chat.store.get(&self.key)).then(|| (self.key.clone(), json))
    }
}

/// A value of the same shape with nothing in it.
fn blank(value: &Value) -> Value {
    match value {
        Value::Number(_) => 0.into(),
        Value::Array(_) => json!([]),
        Value::Object(members) => members
            .iter()
            .map(|(key, it)| (key.clone(), blank(it)))
            .collect(),
        _ => value.clone(),
    }
}

/// Names what an app's start depends on: its source, and the values before it.
pub fn basis(app: &App, before: &impl Serialize) -> String {
    short_hash(&[&app.found.block.body, &json!(before).to_string()])[..12].into()
}

/// Goes through the story of the owner of `apps`, which are in the order of the chat. Each is
/// visited with its step's key, the values before it, and its step.
pub fn walk<'a>(
    apps: &[&'a App],
    chat: &Chat,
    cx: &Context,
    visit: &mut dyn FnMut(&'a App, String, &Values, &StateStep),
) {
    let Some(last) = apps.last() else {
        return;
    };
    let prefix = story_prefix(&owner_of(last));
    let line = chat.story.steps_to(last.owner.stamp());
    let order: HashMap<_, _> = line.into_iter().zip(0..).collect();
    let position = |(rest, json)| {
        let (stamp, nth) = str::split_once(rest, '/')?;
        Some((
            (*order.get(stamp)?, nth.parse::<usize>().ok()?),
            stamp,
            json,
        ))
    };
    let mut steps: Vec<_> = chat.store.under(&prefix).filter_map(position).collect();
    steps.sort_unstable();
    // The chat file is a stranger's text until it has been parsed.
    let parse = |json: &str| serde_json::from_str::<StateStep>(json).unwrap_or_default();
    let (mut steps, mut values) = (steps.into_iter().peekable(), Values::new());
    let mut reached = 0;
    for app in apps {
        // A message that was moved or put in later can stand beside the line.
        let Some(&at) = order.get(app.owner.stamp()).filter(|it| **it >= reached) else {
            walk(&[app], chat, cx, visit);
            continue;
        };
        reached = at;
        let is_earlier_twin = |it: &&App| {
            it.owner.stamp() == app.owner.stamp()
                && it.owner.ordinal() < app.owner.ordinal()
                && it
                    .found
                    .state_id()
                    .is_some_and(|it| Some(it) == app.found.state_id())
        };
        let nth = cx.apps().filter(is_earlier_twin).count();
        while let Some((_, stamp, json)) = steps.next_if(|it| it.0 < (at, nth)) {
            let mut step = parse(json);
            if chat.story.is_taken_back(stamp) {
                step.keys
                    .values_mut()
                    .for_each(|it| it.start = Patch::default());
            }
            step.apply(&mut values);
        }
        let key = format!("{prefix}{}/{nth}", app.owner.stamp());
        let step = chat.store.get(&key).map(parse).unwrap_or_default();
        visit(app, key, &values, &step);
    }
}
