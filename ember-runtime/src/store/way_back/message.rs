//! One of the host's messages as a list of swipes. The host keeps the selected one in two places.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const HEADING: [&str; 3] = ["name", "is_user", "is_system"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swipe {
    pub text: String,
    /// Its item of `swipe_info`, which is an object.
    pub info: Value,
    pub variables: Value,
}

impl Swipe {
    pub fn stamp(&self) -> Option<&str> {
        self.info["extra"]["ember"]["stamp"].as_str()
    }

    pub fn set_stamp(&mut self, stamp: &str) {
        let mark = member(member(&mut self.info, "extra"), "ember");
        *member(mark, "stamp") = stamp.into();
        if mark["version"].is_null() {
            mark["version"] = 1.into();
        }
    }
}

#[derive(Clone)]
pub struct Message<'a> {
    stored: &'a Value,
    /// At least one.
    pub swipes: Vec<Swipe>,
    pub selected: usize,
    /// Its speaker, its role and whether it is hidden.
    pub heading: Value,
}

impl<'a> Message<'a> {
    pub fn read(stored: &'a Value) -> Self {
        let swipe = |number: usize| Swipe {
            text: stored["swipes"][number].as_str().unwrap_or_default().into(),
            info: Some(stored["swipe_info"][number].clone())
                .filter(Value::is_object)
                .unwrap_or_else(|| json!({ "send_date": stored["send_date"], "extra": {} })),
            variables: (stored["variables"].get(number))
                .unwrap_or(&stored["variables"][number.to_string()])
                .clone(),
        };
        let count = stored["swipes"].as_array().map_or(0, Vec::len).max(1);
        let mut swipes = Vec::from_iter((0..count).map(swipe));
        let selected = (stored["swipe_id"].as_u64().unwrap_or(0) as usize).min(count - 1);
        let shown = &mut swipes[selected];
        shown.text = stored["mes"].as_str().unwrap_or_default().into();
        let mark = shown.info["extra"]["ember"].clone();
        for name in ["send_date", "extra"] {
            shown.info[name] = stored[name].clone();
        }
        if mark.is_object() {
            *member(&mut shown.info["extra"], "ember") = mark;
        }
        let heading = HEADING.map(|name| (name, stored[name].clone()));
        let kind = ("type", stored["extra"]["type"].clone());
        Self {
            stored,
            swipes,
            selected,
            heading: heading.into_iter().chain([kind]).collect(),
        }
    }

    pub fn shown(&self) -> &Swipe {
        &self.swipes[self.selected]
    }

    /// A new swipe has its predecessor's stamp for a moment, so it is the first one.
    pub fn swipe_with(&self, stamp: &str) -> Option<usize> {
        self.swipes.iter().position(|it| it.stamp() == Some(stamp))
    }

    pub fn remove_swipe(&mut self, number: usize) {
        if self.swipes.len() > 1 {
            self.swipes.remove(number);
            self.selected -= usize::from(self.selected >= number && self.selected > 0);
        }
    }

    /// The host's fields that differ from those that it was read from. Null removes one.
    pub fn changed_fields(&self) -> Map<String, Value> {
        let old = Self::read(self.stored);
        let each =
            |it: &Self, part: fn(&Swipe) -> Value| Value::from_iter(it.swipes.iter().map(part));
        let is_rearranged = (self.selected, self.swipes.len()) != (old.selected, old.swipes.len());
        let mut new = json!({ "mes": self.shown().text, "extra": self.stored["extra"] });
        if is_rearranged || self.stored["swipes"].is_array() {
            new["swipes"] = each(self, |it| it.text.as_str().into());
        }
        if is_rearranged {
            new["swipe_id"] = self.selected.into();
            new["swipe_info"] = each(self, |it| it.info.clone());
            for name in ["send_date", "extra"] {
                new[name] = self.shown().info[name].clone();
            }
        } else if let Some(extra) = new["extra"].as_object_mut()
            && self.shown().text != old.shown().text
        {
            // A translation would go on showing the app's text.
            extra.shift_remove("display_text");
        }
        let table: fn(&Swipe) -> Value = |it| {
            Some(it.variables.clone())
                .filter(Value::is_object)
                .unwrap_or(json!({}))
        };
        let has_any = self.swipes.iter().any(|it| it.variables.is_object());
        if each(self, table) != each(&old, table)
            && (has_any || !self.stored["variables"].is_null())
        {
            new["variables"] = each(self, table);
        }
        for name in HEADING {
            new[name] = self.heading[name].clone();
        }
        if self.heading["type"] != old.heading["type"] {
            *member(&mut new["extra"], "type") = self.heading["type"].clone();
        }
        let mut fields = new.as_object_mut().map(std::mem::take).unwrap_or_default();
        fields.retain(|name, value| self.stored[name] != *value);
        fields
    }
}

/// A chat's file may hold anything where an object belongs.
fn member<'v>(value: &'v mut Value, name: &str) -> &'v mut Value {
    if !value.is_object() {
        *value = json!({});
    }
    &mut value[name]
}
