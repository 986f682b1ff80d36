//! The make-believe host's side of the story. A message's key is its `sent`.

use std::collections::HashMap;

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::host::Message;

#[derive(Default)]
pub struct Story {
    /// The changes of text that the next delta is to report.
    pub rewrites: Vec<TextChange>,
    pub awaited: u64,
    pub settled: u64,
    /// Every macro is a die that shows one more than the last.
    pub last_roll: i64,
    pub has_other_updater: bool,
    order: Vec<u32>,
    told: HashMap<u32, (MessageFacts, Option<Value>)>,
}

/// A swipe that is not the selected one.
#[derive(Clone, Default)]
pub struct Swipe {
    pub text: String,
    pub mark: Option<Mark>,
    pub variables: Option<Value>,
}

impl Message {
    /// One past the last is a new swipe, which inherits the mark as it does in SillyTavern.
    pub fn select(&mut self, swipe: usize) {
        let shown = Swipe {
            text: self.text.clone(),
            mark: self.mark.clone(),
            variables: self.variables.take(),
        };
        let length = self.swipes.len().max(self.swipe + 1);
        self.swipes.resize_with(length, Swipe::default);
        self.swipes[self.swipe] = shown;
        if let Some(next) = self.swipes.get(swipe).cloned() {
            (self.text, self.mark, self.variables) = (next.text, next.mark, next.variables);
        }
        (self.swipe, self.has_arrived) = (swipe, false);
    }

    pub fn parts_of(&mut self, swipe: usize) -> (&mut Option<Mark>, &mut Option<Value>) {
        match self.swipes.get_mut(swipe).filter(|_| swipe != self.swipe) {
            Some(it) => (&mut it.mark, &mut it.variables),
            None => (&mut self.mark, &mut self.variables),
        }
    }

    fn facts(&mut self) -> MessageFacts {
        let count = self.swipes.len().max(self.swipe + 1);
        let swipe = |number| {
            let (mark, variables) = self.parts_of(number);
            let keys = variables.as_ref().and_then(Value::as_object);
            SwipeFacts {
                mark: mark.clone(),
                keys: keys.map(|it| it.keys().cloned().collect()),
            }
        };
        MessageFacts {
            swipes: (0..count).map(swipe).collect(),
            key: self.sent,
            revision: self.revision,
            is_user: self.is_user,
            hidden: self.hidden,
            is_unfinished: self.streaming,
            has_arrived: self.has_arrived,
            origin: self.sent.to_string(),
            swipe: self.swipe,
            ..MessageFacts::default()
        }
    }
}

impl Story {
    pub fn forget(&mut self) {
        (self.order, self.told) = Default::default();
    }

    pub fn delta(&mut self, messages: &mut [Message]) -> ChatDelta {
        let old = std::mem::replace(&mut self.order, messages.iter().map(|it| it.sent).collect());
        let start = old
            .iter()
            .zip(&self.order)
            .take_while(|it| it.0 == it.1)
            .count();
        let ends = old[start..]
            .iter()
            .rev()
            .zip(self.order[start..].iter().rev());
        let end = ends.take_while(|it| it.0 == it.1).count();
        let added = self.order[start..self.order.len() - end].to_vec();
        let mut changed = Vec::new();
        for message in messages {
            let mut facts = message.facts();
            let told = self.told.get(&message.sent);
            if let Some((old, table)) = told {
                let is_replaced = old.swipe == facts.swipe && *table != message.variables;
                facts.table_revision = old.table_revision + u32::from(is_replaced);
            }
            if told.is_none_or(|it| it.0 != facts) || added.contains(&message.sent) {
                changed.push(facts.clone());
            }
            self.told
                .insert(message.sent, (facts, message.variables.clone()));
        }
        ChatDelta {
            start,
            removed: old.len() - start - end,
            added,
            is_by_app: false,
            messages: changed,
            rewrites: std::mem::take(&mut self.rewrites),
            has_other_updater: self.has_other_updater,
        }
    }

    /// Whether a task for a swipe is to fail, because its message has changed.
    pub fn is_outdated(&self, work: &Value, messages: &[Message]) -> bool {
        let place = &work["place"];
        let is_same = |it: &Message| {
            let has_table = |(facts, table): &(MessageFacts, Option<Value>)| {
                place["tableRevision"] == facts.table_revision && *table == it.variables
            };
            let needs_table = work["kind"] == "storeTable" || work["kind"] == "readSwipeVariables";
            place["message"] == it.sent
                && place["revision"] == it.revision
                && (!needs_table || self.told.get(&it.sent).is_some_and(has_table))
        };
        place.get("tableRevision").is_some() && !messages.iter().any(is_same)
    }

    pub fn work(&mut self, work: &Value, messages: &mut [Message]) -> Value {
        let message = messages
            .iter_mut()
            .find(|it| work["place"]["message"] == it.sent);
        let swipe = work["place"]["swipe"].as_u64().unwrap_or(0) as usize;
        let json = |it: &mut Message| {
            it.parts_of(swipe)
                .1
                .clone()
                .unwrap_or(json!({}))
                .to_string()
        };
        match (work["kind"].as_str().unwrap(), message) {
            ("storySettled", _) => self.settled = work["number"].as_u64().unwrap(),
            ("expandMacros", _) => {
                let roll = |_| {
                    self.last_roll += 1;
                    self.last_roll.to_string()
                };
                return work["macros"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(roll)
                    .collect();
            }
            ("readSwipeVariables", Some(message)) => return json(message).into(),
            ("readUpdateInputs", message) => {
                let values = "gold: 100\nday: 0\nluck: 0\npack: []";
                let books = json!([{ "name": "Book", "primary": true, "entries": [["[InitVar]", values]] }]);
                let Some(message) = message else {
                    return json!({ "text": "", "variables": "{}", "books": books });
                };
                let text = if swipe == message.swipe {
                    &message.text
                } else {
                    &message.swipes[swipe].text
                };
                return json!({ "text": text.clone(), "variables": json(message), "books": books });
            }
            ("storeTable", Some(message)) => {
                let (mark, variables) = message.parts_of(swipe);
                let table = variables.get_or_insert(json!({})).as_object_mut().unwrap();
                table.retain(|key, _| !work["remove"].as_array().unwrap().contains(&json!(key)));
                table.append(&mut serde_json::from_str(work["set"].as_str().unwrap()).unwrap());
                *mark = serde_json::from_value::<Option<_>>(work["mark"].clone())
                    .unwrap()
                    .or(mark.take());
                self.told
                    .entry(message.sent)
                    .and_modify(|it| it.1 = message.variables.clone());
            }
            ("storeText", Some(message)) => {
                message.text = work["text"].as_str().unwrap().into();
                message.revision += 1_000_000;
            }
            _ => {}
        }
        Value::Null
    }
}
