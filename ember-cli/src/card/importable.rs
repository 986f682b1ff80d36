//! Supplies what SillyTavern needs to import all of a card, and an author easily leaves out.

use std::collections::HashSet;

use serde_yaml::Value;

use super::tree;

pub fn mend(card: &mut Value) {
    let Some(card) = card.as_mapping_mut() else {
        return;
    };
    let Some(data) = card
        .get_mut("data")
        .and_then(Value::as_mapping_mut)
        .filter(|it| !it.is_empty())
    else {
        return;
    };
    let entries = data
        .get_mut("character_book")
        .and_then(|it| it.get_mut("entries"));
    if let Some(entries) = entries.and_then(Value::as_sequence_mut) {
        separate_ids(entries);
    }
    // Without it, nothing under `data` is read.
    if !card.contains_key("spec") {
        card.insert("spec".into(), "chara_card_v2".into());
        card.entry("spec_version".into()).or_insert("2.0".into());
    }
}

/// SillyTavern files an entry under its `id`, or else its index, and keeps one for each. An id
/// stays with the first entry that has it written, since scripts may name it.
fn separate_ids(entries: &mut [Value]) {
    let key = |id: &Value| tree::text_of(id).map_or_else(|| tree::to_json(id, false), String::from);
    let mut order = Vec::from_iter(0..entries.len());
    order.retain(|at| entries[*at].is_mapping());
    order.sort_by_key(|at| entries[*at].get("id").is_none());
    let mut taken = HashSet::new();
    order.retain(|at| !taken.insert(entries[*at].get("id").map_or_else(|| at.to_string(), key)));
    // An id that has been deleted is not used again, so that nothing finds another entry under it.
    let highest = taken.iter().filter_map(|it| it.parse::<u32>().ok()).max();
    let free =
        (highest.map_or(0, |it| u64::from(it) + 1)..).filter(|it| !taken.contains(&it.to_string()));
    for (at, id) in order.into_iter().zip(free) {
        entries[at]["id"] = id.into();
    }
}
