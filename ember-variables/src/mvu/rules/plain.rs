//! Commands in a card without a zod schema. The sentences here are MVU's: status bars show them.

use serde_json::{Value, json};

use super::date;
use super::meta::{self, Templates};
use crate::Path;
use crate::mvu::command::{Command, Verb};
use crate::mvu::js::{self, Lists};
use crate::mvu::read::argument::{calculated, trim_quotes};
use crate::mvu::reason::{Reason, excerpt, named};
use crate::path::index;

/// What a command did.
pub struct Change {
    pub path: Path,
    /// For `display_data` and `delta_data`, without the reason.
    pub sentence: Option<String>,
    /// The old and the new value, if there is an event and it is wanted.
    pub values: Option<(Value, Value)>,
}

pub struct Executor<'a> {
    pub state: &'a mut Value,
    pub schema: &'a mut Value,
    /// The bytes that may still be inserted.
    pub room: &'a mut usize,
    /// Whether someone listens for single changes. Else containers are not copied for them.
    pub wants_values: bool,
}

impl Executor<'_> {
    pub fn run(&mut self, command: &Command) -> Result<Change, Reason> {
        let path = command.path(0, self.state)?;
        match (command.verb, &command.args[1..]) {
            (Verb::Set, _) => self.set(path, calculated(command.last_arg())?),
            (Verb::Add, _) => self.add(path, &calculated(command.last_arg())?),
            (Verb::Insert, [_, value, ..]) => {
                let key = calculated(&command.key(self.state))?;
                self.insert(path, Some(key), calculated(value)?)
            }
            (Verb::Insert, _) => self.insert(path, None, calculated(command.last_arg())?),
            (Verb::Delete, [which, ..]) => self.remove_from(path, &calculated(which)?),
            (Verb::Delete, []) => self.remove(path),
            (Verb::Move, _) => Err(Reason::CannotMove),
        }
    }

    fn set(&mut self, path: Path, mut new: Value) -> Result<Change, Reason> {
        let knows_pairs = self.schema.get("strictSet") != Some(&Value::Bool(true));
        if path.keys().is_empty() && !new.is_object() {
            return Err(Reason::NeedsObject { path: named(&path) });
        }
        let mut place = find(self.state, &path)?;
        let in_pair =
            knows_pairs && is_pair(place) && !place[0].is_array() && !replaces_pair(place, &new);
        if in_pair {
            place = &mut place[0];
        }
        if place.is_number() && (new.is_string() || (in_pair && !new.is_null())) {
            new = js::to_number(&new)
                .and_then(js::number)
                .ok_or_else(|| Reason::not_a_number(&new))?;
        }
        let old = std::mem::replace(place, new.clone());
        let shows_first =
            knows_pairs && is_pair(&old) && new.is_array() && (old[0].is_array() || is_pair(&new));
        let shown = |it: &Value| {
            trim_quotes(&(if shows_first { &it[0] } else { it }).to_string()).to_owned()
        };
        let sentence = Some(format!("{}->{}", shown(&old), shown(&new)));
        let values = self.wants_values.then_some((old, new));
        Ok(Change {
            path,
            sentence,
            values,
        })
    }

    fn add(&mut self, path: Path, amount: &Value) -> Result<Change, Reason> {
        let whole = find(self.state, &path)?;
        let before = self.wants_values.then(|| whole.clone());
        let place = if is_pair(whole) {
            &mut whole[0]
        } else {
            &mut *whole
        };
        let amount = amount
            .as_f64()
            .ok_or_else(|| Reason::not_a_number(amount))?;
        let sum = match &*place {
            Value::String(text) => date::add(text, amount).map(Value::from),
            other => other.as_f64().and_then(|it| js::rounded(it + amount)),
        };
        let sum = sum.ok_or_else(|| Reason::CannotAdd { path: named(&path) })?;
        let sentence = Some(format!("{place}->{sum}"));
        *place = sum;
        let values = before.map(|it| (it, whole.clone()));
        Ok(Change {
            path,
            sentence,
            values,
        })
    }

    fn insert(&mut self, path: Path, key: Option<Value>, value: Value) -> Result<Change, Reason> {
        if *self.room == 0 {
            return Err(Reason::TooLarge);
        }
        let templates = Templates::of(self.schema);
        let container = find(self.state, &path)?;
        if !(container.is_null() || container.is_array() || container.is_object()) {
            return Err(Reason::NotAContainer { path: named(&path) });
        }
        let node = meta::node(self.schema, path.keys());
        let rules = node.as_deref().unwrap_or(&Value::Null);
        let name = key.as_ref().map(js::to_text);
        let overwrites = name
            .as_ref()
            .is_some_and(|it| rules["properties"].get(it).is_some());
        if is_closed_list(rules) || (rules["extensible"] == false && !overwrites) {
            return Err(Reason::Closed { path: named(&path) });
        }
        let is_list =
            container.is_array() || (container.is_null() && key.is_none() && value.is_array());
        let value = match is_list || key.is_some() {
            true => templates.apply(&rules["template"], value),
            false if value.is_object() => value,
            false => return Err(Reason::NeedsObject { path: named(&path) }),
        };
        *self.room = self.room.saturating_sub(js::size(&value));
        if *self.room == 0 {
            return Err(Reason::TooLarge);
        }
        let before = self.wants_values.then(|| container.clone());
        if is_list && container.is_null() {
            *container = json!([]);
        }
        let sentence = Some(put(container, &path, key.as_ref(), value)?);

        // Only the new member of an object is looked at, as there may be thousands of old ones.
        let mut member = name
            .filter(|_| !is_list)
            .map(|it| json!({ &it: container[&it].take() }));
        let changed = member.as_mut().unwrap_or(container);
        if let Some(node) = node {
            let derived = meta::derive(changed, node, false);
            js::merge(node, derived, Lists::MergeByIndex);
        }
        meta::strip(changed);
        if let Some(Value::Object(member)) = member {
            js::object(container).extend(member);
            js::object(container).shift_remove("$meta");
        }
        let values = before.map(|it| (it, container.clone()));
        Ok(Change {
            path,
            sentence,
            values,
        })
    }

    fn remove(&mut self, path: Path) -> Result<Change, Reason> {
        find(self.state, &path)?;
        let Some((key, parents)) = path.keys().split_last() else {
            return Err(Reason::Required { key: named(&path) });
        };
        let parent = Path::from_keys(parents);
        // MVU lets an item go from a closed list this way, and does not show it.
        if let (Some(Value::Array(items)), Some(at)) = (parent.get_mut(self.state), index(key))
            && at < items.len()
        {
            let before = self.wants_values.then(|| items.clone());
            items.remove(at);
            let values = before.map(|it| (it.into(), items.clone().into()));
            return Ok(Change {
                path: parent,
                sentence: None,
                values,
            });
        }
        self.check_removal(&parent, key)?;
        let values = path
            .unset(self.state)
            .filter(|_| self.wants_values)
            .map(|it| (it, Value::Null));
        let sentence = Some(format!("REMOVED path '{path}'"));
        Ok(Change {
            path,
            sentence,
            values,
        })
    }

    fn remove_from(&mut self, path: Path, which: &Value) -> Result<Change, Reason> {
        let name = js::to_text(which);
        self.check_removal(&path, &name)?;
        let missing = || Reason::NoSuchItem {
            path: named(&path),
            item: excerpt(&name),
        };
        let position = which.as_f64().filter(|it| *it >= 0.0).map(|it| it as usize);
        let container = find(self.state, &path)?;
        if position.is_some() {
            js::order_keys(container);
        }
        let (sentence, values) = match (container, position) {
            (Value::Array(items), _) => {
                let at = position.or_else(|| items.iter().position(|it| it == which));
                let at = at.filter(|it| *it < items.len()).ok_or_else(missing)?;
                let before = self.wants_values.then(|| items.clone());
                items.remove(at);
                let values = before.map(|it| (it.into(), items.clone().into()));
                (format!("REMOVED item from '{path}'"), values)
            }
            (Value::Object(members), Some(at)) => {
                let key = members.keys().nth(at).ok_or_else(missing)?.clone();
                members.shift_remove(&key);
                (
                    format!("REMOVED {}th entry ('{key}') from object '{path}'", at + 1),
                    None,
                )
            }
            (Value::Object(members), None) => {
                members.shift_remove(&name).ok_or_else(missing)?;
                (format!("REMOVED key '{name}' from object '{path}'"), None)
            }
            _ => return Err(Reason::NotAContainer { path: named(&path) }),
        };
        let sentence = Some(sentence);
        Ok(Change {
            path,
            sentence,
            values,
        })
    }

    fn check_removal(&mut self, container: &Path, key: &str) -> Result<(), Reason> {
        match meta::node(self.schema, container.keys()).as_deref() {
            Some(rules) if is_closed_list(rules) => Err(Reason::Closed {
                path: named(container),
            }),
            Some(rules) if rules["properties"][key]["required"] == true => {
                Err(Reason::Required { key: excerpt(key) })
            }
            _ => Ok(()),
        }
    }
}

fn find<'v>(state: &'v mut Value, path: &Path) -> Result<&'v mut Value, Reason> {
    path.get_mut(state)
        .ok_or_else(|| Reason::NotFound { path: named(path) })
}

/// Adds `value` to a list, an object or a null, and gives the sentence for it.
fn put(
    container: &mut Value,
    path: &Path,
    key: Option<&Value>,
    value: Value,
) -> Result<String, Reason> {
    let text = value.to_string();
    let Some(key) = key else {
        if let Value::Array(items) = container {
            items.push(value);
            return Ok(format!("ASSIGNED {text} into array '{path}'"));
        }
        js::merge(container, value, Lists::MergeByIndex);
        return Ok(format!("MERGED object {text} into object '{path}'"));
    };
    let name = js::to_text(key);
    match container {
        Value::Array(items) if key.is_number() || key == "-" => {
            items.insert(
                js::splice_start(key.as_f64().unwrap_or(f64::MAX), items.len()),
                value,
            );
            let label = if key == "-" || key == -1 {
                "tail"
            } else {
                &name
            };
            return Ok(format!("ASSIGNED {text} into '{path}' at index {label}"));
        }
        Value::Array(items) => {
            let missing = || Reason::NoSuchItem {
                path: named(path),
                item: excerpt(&name),
            };
            *index(&name)
                .and_then(|at| items.get_mut(at))
                .ok_or_else(missing)? = value;
        }
        Value::Object(members) => drop(members.insert(name.clone(), value)),
        _ => {
            container[&name] = value;
            return Ok(format!(
                "CREATED object at '{path}' and ASSIGNED key '{name}'"
            ));
        }
    }
    Ok(format!(
        "ASSIGNED key '{name}' with value {text} into object '{path}'"
    ))
}

fn is_closed_list(rules: &Value) -> bool {
    rules["type"] == "array" && rules["extensible"] != true
}

/// A value with its description, such as `[10, "from 0 to 100"]`.
fn is_pair(value: &Value) -> bool {
    matches!(
        value.as_array().map(Vec::as_slice),
        Some([_, Value::String(_)])
    )
}

/// Whether `new` is meant for the whole of `pair`, which may be just a list of two names.
fn replaces_pair(pair: &Value, new: &Value) -> bool {
    match &pair[0] {
        Value::String(_) => new.is_array(),
        Value::Number(_) => is_pair(new),
        _ => is_pair(new) && new[1] == pair[1],
    }
}
