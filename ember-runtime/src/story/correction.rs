//! What the player wants of one value, as a command that the card's rules can check.
//!
//! A correction says what the value is. So it is not kept as a difference, as a click is, and it
//! stands whatever a model or an edit then makes of the messages before it.

use ember_text::{Text, text};
use ember_variables::mvu::tracker::{self, Field};
use ember_variables::{Patch, Path};
use serde_json::{Value, json};

use super::seal::fingerprint;
use super::step::{Author, Change};
use super::values::{Difference, is_hidden};

pub enum Correction {
    /// Without a value it is removed. A last key `-` adds to a list.
    Set {
        path: Vec<String>,
        value: Option<Value>,
    },
    Lock {
        path: Vec<String>,
        is_locked: bool,
    },
    TakeBack {
        id: String,
        difference: Difference,
        /// Those of a tracker, under which the difference is named.
        fields: Vec<Field>,
    },
}

impl Correction {
    /// Has an earlier change name its value as this table does.
    pub fn follow_renames(&mut self, table: &Value) {
        if let Self::TakeBack {
            difference, fields, ..
        } = self
        {
            let present = tracker::fields_of(table);
            if let Some(path) =
                tracker::renamed(&difference.place.path, [&fields[..], &present[..]])
            {
                difference.place.path = path;
            }
            *fields = present;
        }
    }

    /// The command for this table. A lock needs none.
    pub fn command(&self, table: &Value) -> Result<Option<String>, Text> {
        let (path, state) = (self.path(), &table["stat_data"]);
        if path.is_empty() || path.iter().any(|it| is_hidden(it)) {
            return Err(text!("the card keeps this value to itself"));
        }
        let present = Path::from_keys(path).get(state);
        let (holder, key) = (&path[..path.len() - 1], &path[path.len() - 1]);
        let held = Path::from_keys(holder).get(state);
        let gone = || text!("this value is no longer there");
        let operation = match (self, held.and_then(Value::as_array)) {
            (Self::Lock { is_locked, .. }, _) if *is_locked && present.is_none() => {
                return Err(gone());
            }
            (Self::Lock { .. }, _) => return Ok(None),
            (Self::Set { value: None, .. }, Some(items)) => {
                let at = key.parse().ok().filter(|it| *it < items.len());
                spliced(holder, items, at.ok_or_else(gone)?, None)
            }
            (Self::Set { value: None, .. }, None) => operation("remove", path, None),
            (
                Self::Set {
                    value: Some(value), ..
                },
                _,
            ) if present.is_some() => operation("replace", path, Some(as_typed(value, present)?)),
            (
                Self::Set {
                    value: Some(value), ..
                },
                Some(items),
            ) => spliced(
                holder,
                items,
                items.len(),
                Some(new_item(value, items.last())?),
            ),
            (
                Self::Set {
                    value: Some(value), ..
                },
                None,
            ) => {
                let is_tracked = (tracker::fields_of(table).iter()).any(|it| it.name == path[0]);
                // The player has typed only its name. A tracker knows the rest, and a card's is like its neighbour's.
                let members = held.and_then(Value::as_object).filter(|_| !is_tracked);
                let neighbour = members.and_then(|it| it.iter().rfind(|it| !is_hidden(it.0)));
                let value = Some(value)
                    .filter(|it| !it.is_null())
                    .or(neighbour.map(|it| it.1));
                operation("insert", path, Some(value.cloned().unwrap_or(json!({}))))
            }
            (Self::TakeBack { difference, .. }, _) => way_back(difference, present).ok_or(
                text!("the value has changed again since. Correct it instead"),
            )?,
        };
        // So that no text of the player's is taken for a tag or a macro.
        let written = operation.to_string().replace('<', "\\u003c");
        Ok(Some(written.replace("{{", "{\\u007b")))
    }

    /// The change from the table `old` to `new`, which the command has made of it.
    pub fn change(&self, old: &Value, new: &Value) -> Change {
        let mut change = Change {
            by: Author::Player,
            patch: Patch::between(old, new),
            ..Change::default()
        };
        match self {
            Self::Set { .. } => {}
            Self::TakeBack { id, .. } => change.takes_back = Some(id.clone()),
            Self::Lock { path, is_locked } => {
                change.locks = vec![(path.clone(), *is_locked)];
                if *is_locked {
                    change.patch = holding(path, old);
                }
            }
        }
        change
    }

    /// `old` with the values of `checked`. What the model's last update has said of itself stays.
    pub fn result(&self, old: &Value, checked: &Value) -> Value {
        let mut new = old.clone();
        new["stat_data"] = checked["stat_data"].clone();
        // Status bars of older cards read this copy, in which a changed value is a sentence.
        let (path, state) = (self.path(), &checked["stat_data"]);
        let is_whole = |it: &Path| !it.get(state).is_some_and(Value::is_object);
        let mut around = (1..=path.len()).map(|it| Path::from_keys(&path[..it]));
        let place = around.clone().find(is_whole).or(around.next_back());
        if let Some((place, shown)) = place.zip(new.get_mut("display_data")) {
            match place.get(state) {
                Some(value) => drop(place.set(shown, value.clone())),
                None => drop(place.unset(shown)),
            }
        }
        new
    }

    fn path(&self) -> &[String] {
        match self {
            Self::Set { path, .. } | Self::Lock { path, .. } => path,
            Self::TakeBack { difference, .. } => &difference.place.path,
        }
    }
}

/// A patch that sets this value of the table as it is.
fn holding(path: &[String], table: &Value) -> Patch {
    let value = Path::from_keys(path).get(&table["stat_data"]).cloned();
    let nested = |inner: Value| {
        let state = path.iter().rfold(inner, |it, key| json!({ key: it }));
        json!({ "stat_data": state })
    };
    let value = value.unwrap_or_default();
    Patch::between(&nested(value.is_null().then_some(0).into()), &nested(value))
}

/// `None` if the value is no longer as the change left it. A number goes back by as much.
fn way_back(difference: &Difference, present: Option<&Value>) -> Option<Value> {
    let Difference {
        place,
        item,
        old,
        new,
    } = difference;
    let path = &place.path;
    if let Some(at) = *item {
        let items = present?.as_array()?;
        return Some(match new {
            Some(new) => {
                let at = (items.iter()).rposition(|it| fingerprint(it) == fingerprint(new))?;
                spliced(path, items, at, None)
            }
            None => spliced(path, items, at.min(items.len()), old.clone()),
        });
    }
    match (old, new, present) {
        (Some(old @ Value::Number(_)), Some(new @ Value::Number(_)), Some(Value::Number(now))) => {
            let mut value = now.clone().into();
            Patch::relative(new, old).apply(&mut value);
            Some(operation("replace", path, Some(value)))
        }
        _ if new.as_ref().map(fingerprint) != present.map(fingerprint) => None,
        (None, ..) => Some(operation("remove", path, None)),
        (_, None, _) => Some(operation("insert", path, old.clone())),
        _ => Some(operation("replace", path, old.clone())),
    }
}

/// The list with this item put in, or else with one taken out. It is set as a whole, as a model does
/// with the lists of a card that has not said that they can grow.
fn spliced(path: &[String], items: &[Value], at: usize, item: Option<Value>) -> Value {
    let mut items = items.to_vec();
    match item {
        Some(item) => items.insert(at, item),
        None => drop(items.remove(at)),
    }
    operation("replace", path, Some(items.into()))
}

fn operation(verb: &str, path: &[String], value: Option<Value>) -> Value {
    let pointer = (path.iter()).map(|it| format!("/{}", it.replace('~', "~0").replace('/', "~1")));
    let mut operation = json!({ "op": verb, "path": String::from_iter(pointer) });
    if let Some(value) = value {
        operation["value"] = value;
    }
    operation
}

/// Among items with several parts, the player has typed only its name, and the rest is like its neighbour's.
fn new_item(value: &Value, neighbour: Option<&Value>) -> Result<Value, Text> {
    let (typed, mut item) = (
        as_typed(value, neighbour)?,
        neighbour.cloned().unwrap_or_default(),
    );
    let name = item
        .as_object_mut()
        .and_then(|it| it.values_mut().find(|it| it.is_string()));
    match name.filter(|_| typed.is_string()) {
        Some(name) => *name = typed,
        None => item = typed,
    }
    Ok(item)
}

/// A typed text as a value of the kind that it replaces, or that its list holds.
fn as_typed(value: &Value, like: Option<&Value>) -> Result<Value, Text> {
    let Some(typed) = value.as_str() else {
        return Ok(value.clone());
    };
    match like {
        Some(Value::Number(_)) => {
            number(typed).ok_or_else(|| text!("{} is not a number", value.to_string()))
        }
        Some(Value::String(_)) | None => Ok(value.clone()),
        Some(_) => Ok(serde_json::from_str(typed).unwrap_or_else(|_| value.clone())),
    }
}

/// Also in the wide forms of a Chinese keyboard, with groups of thousands, or with a decimal comma.
fn number(typed: &str) -> Option<Value> {
    let narrow = |it: char| match it {
        '！'..='～' => char::from_u32(u32::from(it) - 0xfee0),
        '−' => Some('-'),
        '。' => Some('.'),
        _ => Some(it).filter(|it| !it.is_whitespace()),
    };
    let plain = String::from_iter(typed.chars().filter_map(narrow));
    let whole = plain.split('.').next().unwrap_or_default();
    let has_groups = whole.split(',').skip(1).all(|it| it.len() == 3);
    let number: f64 = plain
        .replace(',', if has_groups { "" } else { "." })
        .parse()
        .ok()?;
    // Written out, a whole number has no fraction, and is read back as one.
    (number + 0.0).to_string().parse().ok()
}
