//! Paths as Lodash reads them, since cards are written against `_.get` and `_.set`.

use std::borrow::Cow;
use std::fmt;

use serde_json::{Map, Value};

/// A place in a JSON value, such as `party[0].name` or `places["St. Ives"]`.
///
/// ```
/// use ember_variables::Path;
/// use serde_json::json;
///
/// let mut table = json!({});
/// let path = Path::parse("party[0].name");
/// path.set(&mut table, json!("Mira")).unwrap();
/// assert_eq!(table, json!({ "party": [{ "name": "Mira" }] }));
/// assert_eq!(path.get(&table), Some(&json!("Mira")));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    keys: Vec<String>,
    /// A member of the root with exactly this name wins over `keys`.
    text: Option<String>,
}

/// Why a value could not be set. Nothing has changed then.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    /// More keys than [`Path::MAX_KEYS`].
    #[error("the path has more than {} parts", Path::MAX_KEYS)]
    TooDeep,
    /// It would take more nulls than [`Path::MAX_GAP`] to reach this index.
    #[error("index {0} is too far past the end of its list")]
    TooFar(String),
    /// A list was given this key, which is no index.
    #[error("a list has numbered items, and {0:?} is not a number")]
    NotAnIndex(String),
}

impl Path {
    /// The most keys in a path that is set.
    pub const MAX_KEYS: usize = 64;
    /// The most nulls that setting one value adds to lists.
    pub const MAX_GAP: usize = 1000;

    /// Any text is a path. The empty one is the whole value.
    pub fn parse(text: &str) -> Self {
        let has_brackets = text.find('[').is_some_and(|at| text[at..].contains(']'));
        let keys = match text {
            "" => return Self::default(),
            _ if has_brackets || text.contains('.') => split(text),
            _ => vec![text.into()],
        };
        let text = Some(text.into());
        Self { keys, text }
    }

    /// A path of exactly these keys, whatever characters they hold.
    pub fn from_keys(keys: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let keys = keys.into_iter().map(Into::into).collect();
        Self { keys, text: None }
    }

    /// Member names and list indices, from the outside in.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// The value at this path.
    pub fn get<'v>(&self, root: &'v Value) -> Option<&'v Value> {
        let mut keys = self.keys_in(root).iter();
        keys.try_fold(root, |value, key| child(value, key))
    }

    /// The value at this path, to change in place.
    pub fn get_mut<'v>(&self, root: &'v mut Value) -> Option<&'v mut Value> {
        let mut keys = self.keys_in(root).iter();
        keys.try_fold(root, |value, key| child_mut(value, key))
    }

    /// Like [`get`](Self::get), but lists and texts also have a `length`, as in JavaScript.
    pub fn read<'v>(&self, root: &'v Value) -> Option<Cow<'v, Value>> {
        self.get(root).map(Cow::Borrowed).or_else(|| {
            let (_, parents) = self.keys.split_last().filter(|it| it.0 == "length")?;
            let length = match parents.iter().try_fold(root, |it, key| child(it, key))? {
                Value::Array(items) => items.len(),
                Value::String(text) => text.encode_utf16().count(),
                _ => return None,
            };
            Some(Cow::Owned(length.into()))
        })
    }

    /// Puts `value` here. What is missing on the way becomes a list before an index, else an object.
    pub fn set(&self, root: &mut Value, value: Value) -> Result<(), PathError> {
        let keys = self.keys_in(root);
        check_room(keys, root)?;
        let mut place = root;
        for key in keys {
            if !place.is_object() && !place.is_array() {
                *place = index(key).map_or(Map::new().into(), |_| Value::Array(Vec::new()));
            }
            place = match (place, index(key)) {
                (Value::Array(items), Some(at)) => {
                    items.resize(items.len().max(at + 1), Value::Null);
                    &mut items[at]
                }
                (object, _) => &mut object[key],
            };
        }
        *place = value;
        Ok(())
    }

    /// Takes the value out. As with Lodash, a list keeps its length and gets a null.
    pub fn unset(&self, root: &mut Value) -> Option<Value> {
        let (last, parents) = self.keys_in(root).split_last()?;
        match parents
            .iter()
            .try_fold(root, |it, key| child_mut(it, key))?
        {
            Value::Object(members) => members.shift_remove(last),
            list => child_mut(list, last).map(Value::take),
        }
    }

    fn keys_in(&self, root: &Value) -> &[String] {
        match &self.text {
            Some(text) if root.get(text).is_some() => std::slice::from_ref(text),
            _ => &self.keys,
        }
    }
}

/// The text that was parsed, or else a text that parses to the same keys.
impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(text) = &self.text {
            return out.write_str(text);
        }
        for (at, key) in self.keys.iter().enumerate() {
            if key.is_empty() || key.contains(['.', '[', ']']) {
                let escaped = key.replace('\\', "\\\\").replace('"', "\\\"");
                write!(out, "[\"{escaped}\"]")?;
            } else {
                write!(out, "{}{key}", if at == 0 { "" } else { "." })?;
            }
        }
        Ok(())
    }
}

/// `key` as a list index: digits, without a leading zero.
pub(crate) fn index(key: &str) -> Option<usize> {
    let digits = !key.is_empty() && key.bytes().all(|it| it.is_ascii_digit());
    (digits && (key == "0" || !key.starts_with('0'))).then(|| key.parse().unwrap_or(usize::MAX))
}

pub(crate) fn child<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    match value {
        Value::Array(items) => items.get(index(key)?),
        _ => value.get(key),
    }
}

fn child_mut<'v>(value: &'v mut Value, key: &str) -> Option<&'v mut Value> {
    match value {
        Value::Array(items) => items.get_mut(index(key)?),
        _ => value.get_mut(key),
    }
}

fn check_room(keys: &[String], root: &Value) -> Result<(), PathError> {
    if keys.len() > Path::MAX_KEYS {
        return Err(PathError::TooDeep);
    }
    let (mut place, mut room) = (root, Path::MAX_GAP);
    for key in keys {
        match (place, index(key)) {
            (Value::Array(_), None) => return Err(PathError::NotAnIndex(key.clone())),
            (Value::Object(_), _) | (_, None) => {}
            (_, Some(at)) => {
                let gap = at.saturating_sub(place.as_array().map_or(0, Vec::len));
                room = (room.checked_sub(gap)).ok_or_else(|| PathError::TooFar(key.clone()))?;
            }
        }
        place = child(place, key).unwrap_or(&Value::Null);
    }
    Ok(())
}

fn split(text: &str) -> Vec<String> {
    fn after_separator(text: &str) -> Option<&str> {
        text.strip_prefix('.').or_else(|| text.strip_prefix("[]"))
    }
    let mut keys = Vec::new();
    if text.starts_with('.') {
        keys.push(String::new());
    }
    let mut rest = text;
    while !rest.is_empty() {
        let length = rest.find(['.', '[', ']']).unwrap_or(rest.len());
        if length > 0 {
            keys.push(rest[..length].into());
            rest = &rest[length..];
        } else if let Some((key, after)) = bracketed(rest) {
            keys.push(key);
            rest = after;
        } else {
            let next = after_separator(rest);
            if next.is_some_and(|it| it.is_empty() || after_separator(it).is_some()) {
                keys.push(String::new());
            }
            rest = &rest[1..];
        }
    }
    keys
}

/// The key of a leading `[1.5]` or `["a.b"]`, and what follows.
fn bracketed(text: &str) -> Option<(String, &str)> {
    let inside = text.strip_prefix('[')?;
    let mut characters = inside.chars();
    let quote = characters.next()?;
    if !matches!(quote, '"' | '\'') {
        let length = inside.find(|it: char| !it.is_ascii_digit() && it != '.' && it != '-')?;
        let (number, rest) = inside.split_at(length);
        number.parse::<f64>().ok()?;
        return Some((number.into(), rest.strip_prefix(']')?));
    }
    let mut key = String::new();
    loop {
        match characters.next()? {
            '\\' => key.push(characters.next()?),
            it if it == quote => return Some((key, characters.as_str().strip_prefix(']')?)),
            it => key.push(it),
        }
    }
}
