//! `$meta`: marks in the data that open containers and give them templates. They are kept in the
//! table's `schema`, which is derived again from the data after each change.

use serde_json::{Map, Value, json};

use crate::mvu::js::{self, Lists};
use crate::path::index;

const OPEN_LIST: &str = "$__META_EXTENSIBLE__$";
const OPTIONS: [&str; 3] = ["strictTemplate", "strictSet", "concatTemplateArray"];

pub fn move_to_schema(table: &mut Value) {
    refresh(table);
    strip(&mut table["stat_data"]);
}

/// Makes the schema fit the data again.
pub fn refresh(table: &mut Value) {
    let (data, old) = (&table["stat_data"], &table["schema"]);
    if old.is_string() {
        return;
    }
    let mut schema = derive(data, old, false);
    for option in OPTIONS {
        if let Some(value) = data["$meta"].get(option).or(old.get(option)) {
            schema[option] = value.clone();
        }
    }
    table["schema"] = schema;
}

/// Takes the marks out of `data`, and says whether there were any.
pub fn strip(data: &mut Value) -> bool {
    match data {
        Value::Array(items) => {
            let length = items.len();
            items.retain(|it| !is_mark(it));
            let found = items.len() < length;
            items.iter_mut().map(strip).filter(|it| *it).count() > 0 || found
        }
        Value::Object(members) => {
            let found = members.shift_remove("$meta").is_some();
            members.values_mut().map(strip).filter(|it| *it).count() > 0 || found
        }
        _ => false,
    }
}

fn is_mark(item: &Value) -> bool {
    item == OPEN_LIST || (item["$arrayMeta"] == true && item.get("$meta").is_some())
}

/// The schema of `data`, keeping what `old` has learnt from marks.
pub(super) fn derive(data: &Value, old: &Value, inherits_open: bool) -> Value {
    let (kind, meta) = match data {
        Value::Array(items) => {
            let mark = items.iter().find(|it| it.is_object() && is_mark(it));
            ("array", mark.map_or(&Value::Null, |it| &it["$meta"]))
        }
        Value::Object(_) => ("object", &data["$meta"]),
        Value::String(_) => return json!({ "type": "string" }),
        Value::Number(_) => return json!({ "type": "number" }),
        Value::Bool(_) => return json!({ "type": "boolean" }),
        Value::Null => return json!({ "type": "any" }),
    };
    let old = if old["type"] == kind {
        old
    } else {
        &Value::Null
    };
    let was_closed = old["extensible"] == false && old["recursiveExtensible"] == false;
    let inherits_open = inherits_open && meta["extensible"] != false && !was_closed;
    let opens_all = inherits_open || (kind == "object" && meta["recursiveExtensible"] == true);
    let recursive = opens_all || old["recursiveExtensible"] == true;
    let mut open = opens_all || old["extensible"] == true || meta["extensible"] == true;

    let mut schema = if let Value::Array(items) = data {
        open |= items.iter().any(|it| it == OPEN_LIST);
        let first = items.iter().find(|it| !is_mark(it)).unwrap_or(&Value::Null);
        let mut schema =
            json!({ "type": kind, "extensible": open, "recursiveExtensible": recursive });
        schema["elementType"] = derive(first, &old["elementType"], recursive);
        schema
    } else {
        let listed = meta["required"].as_array().into_iter().flatten();
        let listed: std::collections::BTreeSet<_> = listed.filter_map(Value::as_str).collect();
        let mut properties = Map::new();
        for (key, member) in data
            .as_object()
            .into_iter()
            .flatten()
            .filter(|it| it.0 != "$meta")
        {
            let old = &old["properties"][key];
            let mut property = derive(member, old, open && recursive);
            let required = old["required"]
                .as_bool()
                .unwrap_or(!open || listed.contains(key.as_str()));
            property["required"] = required.into();
            properties.insert(key.clone(), property);
        }
        let mut schema = json!({ "type": kind, "properties": {}, "extensible": open, "recursiveExtensible": recursive });
        schema["properties"] = properties.into();
        schema
    };
    if let Some(template) = meta.get("template").or(old.get("template")) {
        schema["template"] = template.clone();
    }
    schema
}

/// The part of `schema` for the data at `keys`.
pub(super) fn node<'s>(schema: &'s mut Value, keys: &[String]) -> Option<&'s mut Value> {
    let found = keys.iter().try_fold(schema, |node, key| match index(key) {
        Some(_) => node.get_mut("elementType"),
        None => node.get_mut("properties")?.get_mut(key),
    });
    found.filter(|it| it.is_object())
}

/// How the root's `$meta` wants templates applied.
#[derive(Clone, Copy)]
pub(super) struct Templates {
    wrap_scalars: bool,
    join_lists: bool,
}

impl Templates {
    pub fn of(schema: &Value) -> Self {
        Self {
            wrap_scalars: schema["strictTemplate"] != true,
            join_lists: schema["concatTemplateArray"] != false,
        }
    }

    /// `value` with the template's defaults under it.
    pub fn apply(self, template: &Value, value: Value) -> Value {
        let value = match (template, value) {
            (Value::Object(_), value @ Value::Object(_))
            | (Value::Array(_), value @ Value::Array(_)) => value,
            (Value::Array(_), value) if self.wrap_scalars && !value.is_object() => {
                vec![value].into()
            }
            (_, value) => return value,
        };
        match (template.clone(), value) {
            (Value::Array(end), Value::Array(items)) if self.join_lists => {
                items.into_iter().chain(end).collect()
            }
            (mut merged, value) => {
                js::merge(&mut merged, value, Lists::MergeByIndex);
                merged
            }
        }
    }
}
