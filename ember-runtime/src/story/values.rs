//! The variables as a player sees them: one value at a time, by name, and without the card's own keys.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::seal::fingerprint;

/// More than anybody reads, and few enough to draw at once.
const MAX_ROWS: usize = 5_000;
/// The most characters of a value in a list of changes.
const SHOWN_LENGTH: usize = 200;

/// A place in `stat_data`, and what it is called.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    pub path: Vec<String>,
    pub names: Vec<String>,
}

/// One value that has come, gone or changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// For an item that has come or gone, that of its list.
    pub place: Place,
    /// The position of such an item.
    pub item: Option<usize>,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

/// One value of the present.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ValueRow {
    /// Its keys below `stat_data`.
    pub path: Vec<String>,
    pub names: Vec<String>,
    pub form: ValueForm,
    pub text: String,
    pub is_item: bool,
    /// What a lock on it names. A part of a list has none, since items move.
    pub lock: Option<Vec<String>>,
    pub is_locked: bool,
}

/// How a value is corrected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ValueForm {
    Text,
    Number,
    Switch,
    List,
    Group,
}

/// Reads the values of one table.
#[derive(Clone, Copy)]
pub struct Reader {
    /// The card writes a value as `[value, "what it is for"]`, as MVU's older ones do.
    has_pairs: bool,
}

impl Place {
    fn member(&self, key: &str, name: Option<String>) -> Self {
        let mut place = self.clone();
        place.path.push(key.into());
        place.names.extend(name);
        place
    }

    fn item(&self, at: usize) -> Self {
        self.member(&at.to_string(), Some(format!("#{}", at + 1)))
    }
}

impl Reader {
    /// Two texts may be a list, so only a pair that starts with anything else tells.
    pub fn of(table: &Value) -> Self {
        fn has_pair(value: &Value) -> bool {
            match value {
                Value::Object(members) => members.values().any(has_pair),
                _ => is_pair(value) && !value[0].is_string(),
            }
        }
        Self {
            has_pairs: table["schema"].is_object() && has_pair(&table["stat_data"]),
        }
    }

    /// What leads from the `stat_data` of one table to that of another.
    pub fn differences(self, old: &Value, new: &Value) -> Vec<Difference> {
        let mut found = Vec::new();
        let [old, new] = [old, new].map(|it| it.get("stat_data"));
        self.compare(Place::default(), old, new, &mut found);
        found
    }

    /// Every value of the table, each after the list or group that it is in.
    pub fn rows(self, table: &Value, locks: &[Vec<String>]) -> Vec<ValueRow> {
        let mut rows = Vec::new();
        self.add_members(&Place::default(), &table["stat_data"], false, &mut rows);
        for row in &mut rows {
            row.is_locked = row.lock.as_ref().is_some_and(|it| locks.contains(it));
        }
        rows
    }

    /// A value in a few words.
    pub fn words(self, value: &Value) -> String {
        let whole = match value {
            Value::String(text) => text.clone(),
            _ if self.is_pair(value) => self.words(&value[0]),
            Value::Array(items) => {
                let shown = items.iter().filter(|it| !is_marker(it)).take(SHOWN_LENGTH);
                Vec::from_iter(shown.map(|it| self.words(it))).join(", ")
            }
            Value::Object(members) => {
                let shown = members.iter().filter(|it| !is_hidden(it.0) && it.1 != "");
                let member = |(key, it): (&String, &Value)| match it.is_object() {
                    true => format!("{key} ({})", self.words(it)),
                    false => format!("{key}: {}", self.words(it)),
                };
                Vec::from_iter(shown.take(SHOWN_LENGTH).map(member)).join(", ")
            }
            _ => value.to_string(),
        };
        match whole.char_indices().nth(SHOWN_LENGTH) {
            Some((end, _)) => format!("{}…", &whole[..end]),
            None => whole,
        }
    }

    fn is_pair(self, value: &Value) -> bool {
        self.has_pairs && is_pair(value)
    }

    fn compare(
        self,
        place: Place,
        old: Option<&Value>,
        new: Option<&Value>,
        found: &mut Vec<Difference>,
    ) {
        if old.map(fingerprint) == new.map(fingerprint) || found.len() >= MAX_ROWS {
            return;
        }
        match (old, new) {
            (Some(Value::Object(old)), Some(Value::Object(new))) => {
                let gone = old.keys().filter(|it| !new.contains_key(*it));
                for key in new.keys().chain(gone).filter(|it| !is_hidden(it)) {
                    let place = place.member(key, Some(key.clone()));
                    self.compare(place, old.get(key), new.get(key), found);
                }
            }
            (Some(old), Some(new))
                if self.is_pair(old) && self.is_pair(new) && old[1] == new[1] =>
            {
                self.compare(place.member("0", None), old.get(0), new.get(0), found);
            }
            (Some(Value::Array(old)), Some(Value::Array(new))) => {
                self.compare_lists(&place, old, new, found);
            }
            _ => found.push(Difference {
                place,
                item: None,
                old: old.cloned(),
                new: new.cloned(),
            }),
        }
    }

    fn compare_lists(
        self,
        place: &Place,
        old: &[Value],
        new: &[Value],
        found: &mut Vec<Difference>,
    ) {
        let (gone, come) = (lacking(old, new), lacking(new, old));
        // Numbers belong to their positions, and so does a thing that has kept its first member.
        let is_changed = |at: &usize| match (&old[*at], &new[*at]) {
            (Value::Object(old), Value::Object(new)) => old.iter().next() == new.iter().next(),
            (old, new) => old.is_number() && new.is_number() || old.is_array() && new.is_array(),
        };
        if old.len() == new.len() && old.iter().all(Value::is_number)
            || gone == come && gone.iter().all(is_changed)
        {
            let are_numbers = old.iter().all(Value::is_number);
            for at in (0..old.len().min(new.len())).filter(|it| are_numbers || gone.contains(it)) {
                self.compare(place.item(at), old.get(at), new.get(at), found);
            }
            return;
        }
        let gone = gone.into_iter().map(|at| (at, Some(old[at].clone()), None));
        let come = come.into_iter().map(|at| (at, None, Some(new[at].clone())));
        let items = gone.chain(come).map(|(at, old, new)| Difference {
            place: place.clone(),
            item: Some(at),
            old,
            new,
        });
        found.extend(items.take(MAX_ROWS));
    }

    fn add_members(self, place: &Place, value: &Value, is_in_list: bool, rows: &mut Vec<ValueRow>) {
        for (key, member) in value.as_object().into_iter().flatten() {
            if !is_hidden(key) {
                let place = place.member(key, Some(key.clone()));
                let lock = (!is_in_list).then(|| place.path.clone());
                match self.is_pair(member) {
                    true => self.add(place.member("0", None), &member[0], lock, false, rows),
                    false => self.add(place, member, lock, false, rows),
                }
            }
        }
        for (at, item) in value.as_array().into_iter().flatten().enumerate() {
            if !is_marker(item) {
                self.add(place.item(at), item, None, true, rows);
            }
        }
    }

    fn add(
        self,
        place: Place,
        value: &Value,
        lock: Option<Vec<String>>,
        is_item: bool,
        rows: &mut Vec<ValueRow>,
    ) {
        if rows.len() >= MAX_ROWS {
            return;
        }
        let (form, text) = match value {
            Value::Object(_) => (ValueForm::Group, String::new()),
            Value::Array(_) => (ValueForm::List, String::new()),
            Value::Bool(it) => (ValueForm::Switch, it.to_string()),
            Value::Number(it) => (ValueForm::Number, it.to_string()),
            _ => (ValueForm::Text, value.as_str().unwrap_or_default().into()),
        };
        let is_in_list = lock.is_none();
        rows.push(ValueRow {
            path: place.path.clone(),
            names: place.names.clone(),
            form,
            text,
            is_item,
            lock,
            is_locked: false,
        });
        self.add_members(&place, value, is_in_list, rows);
    }
}

/// Whether the card keeps this key from the player or from the model.
pub fn is_hidden(key: &str) -> bool {
    key.starts_with(['$', '_'])
}

/// Whether a command, or a reason for skipping one, may name such a key.
pub fn names_hidden_key(text: &str) -> bool {
    text.match_indices(['$', '_']).any(|(at, sign)| {
        let rest = &text[at + 1..];
        let is_call = sign == "_" && rest.starts_with('.');
        let is_price = sign == "$" && rest.starts_with(|it: char| it.is_ascii_digit());
        !is_call && !is_price && !text[..at].ends_with(char::is_alphanumeric)
    })
}

fn is_pair(value: &Value) -> bool {
    matches!(
        value.as_array().map(|it| &it[..]),
        Some([_, Value::String(_)])
    )
}

/// An item that only tells MVU about its list.
fn is_marker(item: &Value) -> bool {
    item.as_str().is_some_and(|it| it.starts_with("$__")) || item.get("$arrayMeta").is_some()
}

/// The positions of the items that `other` has no match for.
fn lacking(items: &[Value], other: &[Value]) -> Vec<usize> {
    let mut counts = HashMap::<_, usize>::new();
    for item in other {
        *counts.entry(fingerprint(item)).or_default() += 1;
    }
    let mut is_matched = |item| {
        let count = counts.get_mut(&fingerprint(item)).filter(|it| **it > 0);
        count.map(|it| *it -= 1).is_some()
    };
    let unmatched = (0..items.len()).filter(|at| !is_matched(&items[*at]));
    unmatched.filter(|at| !is_marker(&items[*at])).collect()
}
