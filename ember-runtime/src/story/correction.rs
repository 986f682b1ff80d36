//! What the player wants of one value, as a command that the card's rules can check.
//!
//! A correction says what the value is. So it is not kept as a difference, as a click is, and it
//! stands whatever a model or an edit then makes of the messages before it.

use ember_text::{Text, text};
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
    },
}

impl Correction {
    /// The command for this `stat_data`. A lock needs none.
    pub fn command(&self, state: &Value) -> Result<Option<String>, Text> {
        let path = self.path();
        if path.is_empty() || path.iter().any(|it| is_hidden(it)) {
            return Err(text!("the card keeps this value to itself"));
        }
        let present = Path::from_keys(path).get(state);
        let operation = match self {
            Self::Lock { is_locked, .. } if *is_locked && present.is_none() => {
                return Err(text!("this value is no longer there"));
            }
            Self::Lock { .. } => return Ok(None),
            Self::Set { value: None, .. } => operation("remove", path, None, None),
            Self::Set {
                value: Some(value), ..
            } => {
                let holder = Path::from_keys(&path[..path.len() - 1]).get(state);
                match present {
                    Some(_) => operation("replace", path, None, Some(as_typed(value, present)?)),
                    None => operation("insert", path, None, Some(newcomer(value, holder)?)),
                }
            }
            Self::TakeBack { difference, .. } => way_back(difference, present)
                .ok_or_else(|| text!("the value has changed again since. Correct it instead"))?,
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
        for key in ["stat_data", "schema"] {
            new[key] = checked[key].clone();
        }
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
                operation("remove", path, Some(at), None)
            }
            None => operation("insert", path, Some(at.min(items.len())), old.clone()),
        });
    }
    match (old, new, present) {
        (Some(old @ Value::Number(_)), Some(new @ Value::Number(_)), Some(Value::Number(now))) => {
            let mut value = now.clone().into();
            Patch::relative(new, old).apply(&mut value);
            Some(operation("replace", path, None, Some(value)))
        }
        _ if new.as_ref().map(fingerprint) != present.map(fingerprint) => None,
        (None, ..) => Some(operation("remove", path, None, None)),
        (_, None, _) => Some(operation("insert", path, None, old.clone())),
        _ => Some(operation("replace", path, None, old.clone())),
    }
}

fn operation(verb: &str, path: &[String], item: Option<usize>, value: Option<Value>) -> Value {
    let keys = path.iter().cloned().chain(item.map(|it| it.to_string()));
    let pointer = keys.map(|it| format!("/{}", it.replace('~', "~0").replace('/', "~1")));
    let mut operation = json!({ "op": verb, "path": String::from_iter(pointer) });
    if let Some(value) = value {
        operation["value"] = value;
    }
    operation
}

/// A new member or item. The player has typed only its name, so the rest is like its neighbour's.
fn newcomer(value: &Value, holder: Option<&Value>) -> Result<Value, Text> {
    if let Some(members) = holder
        .and_then(Value::as_object)
        .filter(|_| value.is_null())
    {
        let neighbour = members.iter().rfind(|it| !is_hidden(it.0));
        return Ok(neighbour.map_or(json!({}), |it| it.1.clone()));
    }
    let neighbour = holder.and_then(|it| it.as_array()?.last());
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
