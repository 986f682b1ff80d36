//! Takes a table from the fields that it was made under to others, and loses no value on the way.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::field::{Field, Kind};
use crate::Patch;
use crate::mvu::js;

/// Where MVU lets each source of variables keep a note. Ours has `fields`, and `kept` with the
/// values that no field has room for just now.
const SOURCES: &str = "initialized_lorebooks";
const OURS: &str = "ember:tracker";
/// A change puts the new fields here. They are gone once it has been applied.
const NEXT: &str = "next";

/// Those that the table was made under, without their lines for the model.
pub fn fields_of(table: &Value) -> Vec<Field> {
    Vec::deserialize(&table[SOURCES][OURS]["fields"]).unwrap_or_default()
}

/// The change that gives a table these fields, unless it has them. It names no value, so it is
/// right whatever an edit makes of the values before it.
pub fn change_to(fields: &[Field], table: &Value) -> Option<Patch> {
    let fields = without_rules(fields);
    let note = |note: Value| json!({ SOURCES: { OURS: note } });
    (fields != fields_of(table))
        .then(|| Patch::between(&note(json!({})), &note(json!({ NEXT: fields }))))
}

/// The table with these fields.
pub fn with_fields(mut table: Value, fields: &[Field]) -> Value {
    if let Some(change) = change_to(fields, &table) {
        apply_change(&change, &mut table);
    }
    table
}

/// Applies a change by anybody but the model. The fields' values end up within their limits, and
/// one that it would spoil stays as it was.
pub fn apply_change(patch: &Patch, table: &mut Value) {
    let (old, before) = match fields_of(table) {
        fields if fields.is_empty() => (fields, Value::Null),
        fields => (fields, table["stat_data"].clone()),
    };
    patch.apply(table);
    if !table[SOURCES][OURS].is_object() {
        return;
    }
    let next = js::object(&mut table[SOURCES][OURS]).shift_remove(NEXT);
    let state = js::object(&mut table["stat_data"]);
    for field in &old {
        // From a tab that had not heard of the new name.
        let strays = field.former.iter().filter(|it| before.get(it).is_none());
        let strays = strays.filter(|name| old.iter().all(|it| it.name != **name));
        let stray = strays.filter_map(|it| state.shift_remove(it)).last();
        let given = stray.as_ref().or(state.get(&field.name));
        let value = field.fit(given.unwrap_or(&Value::Null));
        let value = value.or_else(|_| field.fit(&before[&field.name]));
        state.insert(field.name.clone(), value.unwrap_or(field.first_value()));
    }
    let Some(new) = next.and_then(|it| Vec::<Field>::deserialize(it).ok()) else {
        return;
    };
    let mut kept = table[SOURCES][OURS]["kept"].clone();
    refit(
        [&old, &new],
        js::object(&mut table["stat_data"]),
        js::object(&mut kept),
    );
    table[SOURCES][OURS] = json!({ "fields": new, "kept": kept });
}

/// The keys that a value has under the `new` fields, if they are others than under the `old`.
pub fn renamed(keys: &[String], [old, new]: [&[Field]; 2]) -> Option<Vec<String>> {
    fn follow<'a>(name: &str, old: &'a [Field], new: &'a [Field]) -> Option<[&'a Field; 2]> {
        let old = old.iter().find(|it| it.name == name)?;
        Some([old, new.iter().find(|it| it.id == old.id)?])
    }
    let ([old, new], mut renamed) = (follow(keys.first()?, old, new)?, keys.to_vec());
    renamed[0].clone_from(&new.name);
    if let Some([_, part]) = keys
        .get(2)
        .and_then(|it| follow(it, &old.parts, &new.parts))
    {
        renamed[2].clone_from(&part.name);
    }
    (renamed != keys).then_some(renamed)
}

fn without_rules(fields: &[Field]) -> Vec<Field> {
    let bare = |field: &Field| Field {
        rule: String::new(),
        parts: without_rules(&field.parts),
        ..field.clone()
    };
    fields.iter().map(bare).collect()
}

/// What is kept for a field is `{ field, value }` under its id and kind, and for the parts of a group the
/// same under `<id>/` and each person's name.
fn refit([old, new]: [&[Field]; 2], state: &mut Map<String, Value>, kept: &mut Map<String, Value>) {
    let mut taken = Vec::from_iter(
        old.iter()
            .map(|it| (it.clone(), state.shift_remove(&it.name))),
    );
    for field in new {
        let at = taken.iter().position(|it| it.0.id == field.id);
        let present = at.map(|it| taken.remove(it));
        let present = present.and_then(|(old, value)| Some((old, value?)));
        // What it had as this kind before, or as any if it has been away.
        let is_new_kind = present.as_ref().is_none_or(|it| it.0.kind != field.kind);
        let own = Some(key_of(field)).filter(|it| is_new_kind && kept.contains_key(it));
        let prefix = format!("{}:", field.id);
        let any = kept
            .keys()
            .find(|it| present.is_none() && it.starts_with(&prefix));
        let earlier = own.or(any.cloned()).and_then(|key| {
            let (old, value) = (
                Field::deserialize(&kept[&key]["field"]).ok()?,
                kept[&key]["value"].clone(),
            );
            let value = carried(&old, field, value, kept)?;
            kept.shift_remove(&key).map(|_| value)
        });
        let value = match earlier {
            Some(value) => Some(value),
            None => match present {
                Some((old, value)) => carried(&old, field, value.clone(), kept).or_else(|| {
                    keep(&old, value, kept);
                    None
                }),
                // The card or an app has had a variable of this name.
                None => state.get(&field.name).and_then(|it| field.fit(it).ok()),
            },
        };
        state.insert(field.name.clone(), value.unwrap_or(field.first_value()));
    }
    for (field, value) in taken {
        keep(&field, value.unwrap_or_default(), kept);
    }
}

fn key_of(field: &Field) -> String {
    format!("{}:{}", field.id, js::to_text(&json!(field.kind)))
}

fn keep(field: &Field, value: Value, kept: &mut Map<String, Value>) {
    kept.insert(key_of(field), json!({ "field": field, "value": value }));
}

/// The value that was `old`'s, if `new` can have it.
fn carried(
    old: &Field,
    new: &Field,
    mut value: Value,
    kept: &mut Map<String, Value>,
) -> Option<Value> {
    if old.filled.is_null() && !new.filled.is_null() && value == old.first_value() {
        return Some(new.first_value());
    }
    match [old.kind, new.kind].map(|it| it == Kind::People) {
        [true, true] => {
            let of_people = kept.entry(format!("{}/", new.id)).or_insert(json!({}));
            for (name, person) in js::object(&mut value) {
                let kept = js::object(of_people).entry(name).or_insert(json!({}));
                refit(
                    [&old.parts, &new.parts],
                    js::object(person),
                    js::object(kept),
                );
            }
            js::object(of_people).retain(|_, it| *it != json!({}));
            Some(value)
        }
        [false, false] => new.fit(&value).ok(),
        _ => None,
    }
}
