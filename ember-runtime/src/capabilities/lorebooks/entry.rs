//! One entry as SillyTavern stores it, and in the two shapes that Tavern Helper gives it.

use ember_text::{Text, text};
use serde::Deserialize;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::capabilities::new_macros::without_new_macros;
use crate::refusal::Refusal;

/// `Nested` goes with the `Worldbook` calls, and `Flat` with the older `Lorebook` calls.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum EntryShape {
    Nested,
    Flat,
}

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Keys,
    Flag,
    /// A flag that is stored the other way round.
    Opposite,
    Number,
    /// A number or a flag, or nothing.
    Optional,
    /// The same, where nothing is called `same_as_global`.
    OrGlobal,
    /// Stored as its place in the list.
    Choice(&'static [&'static str]),
}

const GLOBAL: &str = "same_as_global";
const ROLES: &[&str] = &["system", "user", "assistant"];
const LOGIC: &[&str] = &["and_any", "not_all", "not_any", "and_all"];
const TYPES: &[&str] = &["constant", "vectorized", "selective"];
const POSITIONS: &[&str] = &[
    "before_character_definition",
    "after_character_definition",
    "before_author_note",
    "after_author_note",
    "at_depth",
    "before_example_messages",
    "after_example_messages",
    "outlet",
];
const AT_DEPTH_AS: &str = "at_depth_as_";

/// The stored name, the nested path and the flat name. A shape without the field has an empty one.
/// `automationId` is left out, because it runs the user's Quick Replies.
#[rustfmt::skip]
const FIELDS: [(&str, &str, &str, Kind); 25] = [
    ("comment", "name", "comment", Kind::Text),
    ("content", "content", "content", Kind::Text),
    ("disable", "enabled", "enabled", Kind::Opposite),
    ("key", "strategy.keys", "keys", Kind::Keys),
    ("keysecondary", "strategy.keys_secondary.keys", "filters", Kind::Keys),
    ("selectiveLogic", "strategy.keys_secondary.logic", "logic", Kind::Choice(LOGIC)),
    ("scanDepth", "strategy.scan_depth", "scan_depth", Kind::OrGlobal),
    ("position", "position.type", "position", Kind::Choice(POSITIONS)),
    ("role", "position.role", "role", Kind::Choice(ROLES)),
    ("depth", "position.depth", "depth", Kind::Number),
    ("order", "position.order", "order", Kind::Number),
    ("probability", "probability", "probability", Kind::Number),
    ("excludeRecursion", "recursion.prevent_incoming", "exclude_recursion", Kind::Flag),
    ("preventRecursion", "recursion.prevent_outgoing", "prevent_recursion", Kind::Flag),
    ("delayUntilRecursion", "recursion.delay_until", "delay_until_recursion", Kind::Optional),
    ("sticky", "effect.sticky", "sticky", Kind::Optional),
    ("cooldown", "effect.cooldown", "cooldown", Kind::Optional),
    ("delay", "effect.delay", "delay", Kind::Optional),
    ("displayIndex", "", "display_index", Kind::Number),
    ("caseSensitive", "", "case_sensitive", Kind::OrGlobal),
    ("matchWholeWords", "", "match_whole_words", Kind::OrGlobal),
    ("useGroupScoring", "", "use_group_scoring", Kind::OrGlobal),
    ("group", "", "group", Kind::Text),
    ("groupOverride", "", "group_prioritized", Kind::Flag),
    ("groupWeight", "", "group_weight", Kind::Number),
];

/// An entry as the host's editor makes it.
pub fn blank(uid: u64) -> Value {
    json!({
        "uid": uid, "displayIndex": uid, "comment": "", "content": "", "key": [], "keysecondary": [],
        "constant": false, "vectorized": false, "selective": true, "selectiveLogic": 0, "addMemo": true,
        "disable": false, "position": 0, "role": 0, "depth": 4, "order": 100,
        "probability": 100, "useProbability": true, "excludeRecursion": false, "preventRecursion": false,
        "group": "", "groupOverride": false, "groupWeight": 100,
    })
}

/// A nested entry with all its fields. Tavern Helper's new entries are constant, at depth 4.
pub fn completed(given: &Value) -> Value {
    let shape = EntryShape::Nested;
    let mut whole = shown(0, &json!({ "constant": true, "position": 4 }), shape);
    let paths = fields(shape)
        .map(|it| it.1)
        .chain([type_path(shape), "extra"]);
    for (path, value) in paths.filter_map(|it| Some((it, find(given, it)?))) {
        if !value.is_null() {
            *place(&mut whole, path) = value.clone();
        }
    }
    whole
}

/// The entry as an app sees it.
pub fn shown(uid: u64, stored: &Value, shape: EntryShape) -> Value {
    let mut entry = json!({ "uid": uid });
    let defaults = blank(uid);
    for (name, path, kind) in fields(shape) {
        let value = Some(&stored[name]).filter(|it| !it.is_null());
        *place(&mut entry, path) = kind.show(value.unwrap_or(&defaults[name]));
    }
    let active = TYPES.iter().find(|it| stored[**it] == true);
    *place(&mut entry, type_path(shape)) = json!(active.unwrap_or(&"selective"));
    if shape == EntryShape::Flat {
        let role = entry.as_object_mut().and_then(|it| it.shift_remove("role"));
        if let (true, Some(Value::String(role))) = (entry["position"] == "at_depth", role) {
            entry["position"] = json!(format!("{AT_DEPTH_AS}{role}"));
        }
        entry["key"] = entry["keys"].clone();
        entry["filter"] = entry["filters"].clone();
    }
    if shape == EntryShape::Nested && stored["extra"].is_object() {
        entry["extra"] = stored["extra"].clone();
    }
    entry
}

/// Stores the fields that `given` has and that differ. All else stays exactly as it is.
pub fn change(stored: &mut Value, given: &Value, shape: EntryShape) -> Result<(), Refusal> {
    let now = shown(stored["uid"].as_u64().unwrap_or(0), stored, shape);
    let mut given = given.clone();
    if shape == EntryShape::Flat {
        for (older, name) in [("key", "keys"), ("filter", "filters")] {
            if given[older].is_array() && (given[name].is_null() || given[name] == now[name]) {
                given[name] = given[older].clone();
            }
        }
        let role = given["position"]
            .as_str()
            .and_then(|it| it.strip_prefix(AT_DEPTH_AS));
        if let Some(role) = role
            .filter(|_| given["position"] != now["position"])
            .map(str::to_owned)
        {
            (given["position"], given["role"]) = (json!("at_depth"), json!(role));
        }
    }
    let changed = |path: &str| find(&given, path).filter(|it| Some(*it) != find(&now, path));
    let wrong = |path: &str, kind: Kind| {
        Refusal::Invalid(text!(
            "a lorebook entry's `{}` must be {}",
            path,
            kind.expected()
        ))
    };
    for (name, path, kind) in fields(shape) {
        let is_blank =
            |it: &Value| it.is_null() && !matches!(kind, Kind::Optional | Kind::OrGlobal);
        if let Some(value) = changed(path).filter(|it| !is_blank(it)) {
            stored[name] = kind
                .store(value, &stored[name])
                .ok_or_else(|| wrong(path, kind))?;
        }
    }
    if let Some(active) = changed(type_path(shape)) {
        let kind = Kind::Choice(TYPES);
        kind.store(active, active)
            .ok_or_else(|| wrong(type_path(shape), kind))?;
        stored["constant"] = json!(active == "constant");
        stored["vectorized"] = json!(active == "vectorized");
    }
    if let Some(extra) = changed("extra").filter(|it| it.is_object()) {
        stored["extra"] = extra.clone();
    }
    Ok(())
}

impl Kind {
    fn show(self, stored: &Value) -> Value {
        match self {
            Self::Opposite => json!(*stored != true),
            Self::Optional if *stored == 0 || *stored == false => Value::Null,
            Self::OrGlobal if stored.is_null() => json!(GLOBAL),
            Self::Choice(names) => {
                let name = stored.as_u64().and_then(|it| names.get(it as usize));
                json!(name.unwrap_or(&names[0]))
            }
            _ => stored.clone(),
        }
    }

    fn store(self, given: &Value, before: &Value) -> Option<Value> {
        let text = |it: &Value, before: &str| Some(json!(without_new_macros(it.as_str()?, before)));
        match self {
            Self::Text => text(given, before.as_str().unwrap_or_default()),
            Self::Keys => {
                let had = |key: &Value| before.as_array().is_some_and(|it| it.contains(key));
                let key = |it: &Value| {
                    if had(it) {
                        Some(it.clone())
                    } else {
                        text(it, "")
                    }
                };
                given.as_array()?.iter().map(key).collect()
            }
            Self::Flag => given.as_bool().map(Value::from),
            Self::Opposite => given.as_bool().map(|it| json!(!it)),
            Self::Number => given.is_number().then(|| given.clone()),
            Self::OrGlobal if given == GLOBAL => Some(Value::Null),
            Self::Optional | Self::OrGlobal => {
                (given.is_null() || given.is_number() || given.is_boolean()).then(|| given.clone())
            }
            Self::Choice(names) => names.iter().position(|it| given == it).map(Value::from),
        }
    }

    fn expected(self) -> Text {
        match self {
            Self::Text => text!("a string"),
            Self::Keys => text!("a list of strings"),
            Self::Flag | Self::Opposite => text!("true or false"),
            Self::Number => text!("a number"),
            Self::Optional => text!("a number or null"),
            Self::OrGlobal => text!("a number, true, false or '{}'", GLOBAL),
            Self::Choice(names) => text!("one of {}", names.join(", ")),
        }
    }
}

fn fields(shape: EntryShape) -> impl Iterator<Item = (&'static str, &'static str, Kind)> {
    let named = FIELDS
        .into_iter()
        .map(move |(name, nested, flat, kind)| match shape {
            EntryShape::Nested => (name, nested, kind),
            EntryShape::Flat => (name, flat, kind),
        });
    named.filter(|(_, path, _)| !path.is_empty())
}

fn type_path(shape: EntryShape) -> &'static str {
    match shape {
        EntryShape::Nested => "strategy.type",
        EntryShape::Flat => "type",
    }
}

fn find<'a>(entry: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(entry, |it, key| it.get(key))
}

fn place<'a>(entry: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('.').fold(entry, |it, key| &mut it[key])
}
