//! Takes a change out of a JSON object. A member that has been set again since stays.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Only the members that differ, at every depth.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ValueChange {
    was: Map<String, Value>,
    left: Map<String, Value>,
}

impl ValueChange {
    /// `None` if they are the same. Anything but an object counts as an empty one.
    pub fn between(was: &Value, left: &Value) -> Option<Self> {
        let [mut was, mut left] = [was, left].map(|it| it.as_object().cloned().unwrap_or_default());
        prune(&mut was, &mut left);
        (was != left).then_some(Self { was, left })
    }

    pub fn take_back(&self, now: &mut Value) {
        if let Value::Object(now) = now {
            take_back(&self.was, &self.left, now);
        }
    }
}

fn prune(was: &mut Map<String, Value>, left: &mut Map<String, Value>) {
    was.retain(|key, old| match (old, left.get_mut(key)) {
        (old, Some(new)) if old == new => left.shift_remove(key).is_none(),
        (Value::Object(old), Some(Value::Object(new))) => {
            prune(old, new);
            true
        }
        _ => true,
    });
}

fn take_back(was: &Map<String, Value>, left: &Map<String, Value>, now: &mut Map<String, Value>) {
    for key in was
        .keys()
        .chain(left.keys().filter(|it| !was.contains_key(*it)))
    {
        match (was.get(key), left.get(key), now.get_mut(key)) {
            (Some(Value::Object(was)), Some(Value::Object(left)), Some(Value::Object(now))) => {
                take_back(was, left, now);
            }
            (_, left, present) if left != present.as_deref() => {}
            (Some(was), ..) => drop(now.insert(key.clone(), was.clone())),
            (None, ..) => drop(now.shift_remove(key)),
        }
    }
}
