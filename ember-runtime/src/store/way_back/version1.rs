//! Steps of the first version, which knew a message by its time and a hash, and kept whole fields.

use serde::Deserialize;
use serde_json::Value;

use super::message::Message;
use super::step::{Added, Deleted, Edited, UndoEntry, Unstamped};
use crate::text::short_hash;

/// Its `variables` and `extra` are left out: there is no telling what has changed in them since.
const FIELDS: [&str; 6] = ["mes", "swipes", "swipe_id", "name", "is_user", "is_system"];

pub fn read(stored: &Value) -> Option<UndoEntry> {
    let all = |name: &str| stored[name].as_array();
    let deleted = |it: &Value| {
        Some(Deleted {
            index: usize::deserialize(&it["index"]).ok()?,
            messages: vec![it["message"].clone()],
            previous: None,
            next: None,
        })
    };
    let unstamped = all("edited")?.iter().chain(all("added")?);
    Some(UndoEntry {
        at: stored["at"].as_u64().unwrap_or_default(),
        deleted: all("deleted")?.iter().filter_map(deleted).collect(),
        unstamped: unstamped
            .filter_map(|it| Unstamped::deserialize(it).ok())
            .collect(),
        ..UndoEntry::default()
    })
}

/// Turns the step's unstamped parts into ordinary ones, as far as their messages can be found.
pub fn find_targets(step: &mut UndoEntry, chat: &mut [Message]) {
    for old in std::mem::take(&mut step.unstamped) {
        let Some((index, left)) = as_it_was_left(&old, chat) else {
            step.unstamped.extend(old.before.is_some().then_some(old));
            continue;
        };
        let mut stamp = |number: usize| {
            let swipe = &mut chat[index].swipes[number];
            let stamp = swipe.stamp().map(str::to_owned);
            let stamp =
                stamp.unwrap_or_else(|| short_hash(&[&format!("{} {index} {number}", step.at)]));
            swipe.set_stamp(&stamp);
            stamp
        };
        let Some(before) = &old.before else {
            let added = Added::of(index, stamp(left.selected), left.shown());
            step.added.push(added);
            continue;
        };
        let mut fields = left.heading.clone();
        fields["mes"] = left.shown().text.as_str().into();
        fields["swipes"] = left.swipes.iter().map(|it| it.text.as_str()).collect();
        fields["swipe_id"] = left.selected.into();
        fields["variables"] = left.swipes.iter().map(|it| it.variables.clone()).collect();
        let kind = before
            .get("extra")
            .map_or(&left.heading["type"], |it| &it["type"]);
        fields["extra"] = serde_json::json!({ "type": kind });
        for name in FIELDS {
            if let Some(value) = before.get(name) {
                fields[name] = value.clone();
            }
        }
        let edit = Edited::between(index, &Message::read(&fields), &left, stamp);
        step.edited.extend(edit);
    }
}

/// The nearest message with such a swipe, without the swipes that it has got since.
fn as_it_was_left<'a>(old: &Unstamped, chat: &[Message<'a>]) -> Option<(usize, Message<'a>)> {
    let left = |message: &Message<'a>| {
        let mut swipes = message.swipes.iter().enumerate();
        let (selected, count) = swipes.find_map(|(number, swipe)| {
            let is_then = swipe.info["send_date"] == old.sent_at;
            let count = is_then.then(|| old.hash.checked_sub(host_hash(&swipe.text)))??;
            let count = usize::try_from(count).ok()?;
            (number < count && count <= message.swipes.len()).then_some((number, count))
        })?;
        let mut left = message.clone();
        left.swipes.truncate(count);
        left.selected = selected;
        Some(left)
    };
    let found = (chat.iter().enumerate()).filter_map(|(index, it)| Some((index, left(it)?)));
    found.min_by_key(|it| it.0.abs_diff(old.index))
}

/// What SillyTavern's `getStringHash` gives, which is the public-domain cyrb53.
fn host_hash(text: &str) -> u64 {
    let (mut low, mut high) = (0xdead_beef_u32, 0x41c6_ce57_u32);
    for unit in text.encode_utf16().map(u32::from) {
        low = (low ^ unit).wrapping_mul(2_654_435_761);
        high = (high ^ unit).wrapping_mul(1_597_334_677);
    }
    let mix = |own: u32, other: u32| {
        (own ^ (own >> 16)).wrapping_mul(2_246_822_507)
            ^ (other ^ (other >> 13)).wrapping_mul(3_266_489_909)
    };
    low = mix(low, high);
    high = mix(high, low);
    (u64::from(high & 0x1f_ffff) << 32) | u64::from(low)
}
