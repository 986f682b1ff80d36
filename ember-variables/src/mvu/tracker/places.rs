//! Which field a name or a path means.

use serde_json::Value;

use super::field::{Field, Kind};
use super::words::{folded, is_stand_in, mentions, unquoted};
use crate::mvu::read::pointer::PREFIXES;

/// A heading, a group, a person, a part and an item.
const MOST_KEYS: usize = 5;
/// What models put before a field by themselves. Any other word may be somebody else's name.
const HEADINGS: [&str; 12] = [
    "changes", "stats", "status", "state", "values", "player", "user", "you", "变化", "状态",
    "玩家", "主角",
];

pub(super) struct Place<'a> {
    pub field: &'a Field,
    /// In a group. They may be new to it.
    pub person: Option<String>,
    pub part: Option<&'a Field>,
    /// In a list: a position, `-` for its end, or the item itself.
    pub item: Option<String>,
}

impl<'a> Place<'a> {
    /// The field whose kind and limits count.
    pub fn leaf(&self) -> &'a Field {
        self.part.unwrap_or(self.field)
    }
}

/// `keys` are as they were written, and may leave out the name of a group.
pub(super) fn find<'a>(keys: &[String], fields: &'a [Field], state: &Value) -> Option<Place<'a>> {
    let keys = match keys {
        [first, rest @ ..] if PREFIXES.contains(&first.as_str()) => rest,
        _ => keys,
    };
    let (first, rest) = keys.split_first().filter(|_| keys.len() <= MOST_KEYS)?;
    let mut groups = Vec::from_iter(fields.iter().filter(|it| it.kind == Kind::People));
    if let Some(field) = named(fields, first) {
        return match (field.kind, rest) {
            (Kind::People, [_, ..]) => in_group(field, rest, state),
            (Kind::List, [_]) | (_, []) => Some(Place {
                field,
                person: None,
                part: None,
                item: rest.first().cloned(),
            }),
            _ => None,
        };
    }
    groups.sort_by_key(|it| known_person(first, &state[&it.name]).is_none());
    let is_meant =
        |it: &Place| it.part.is_some() || known_person(first, &state[&it.field.name]).is_some();
    let of_person = groups.iter().filter_map(|it| in_group(it, keys, state));
    let of_person = of_person.into_iter().find(is_meant);
    let below_heading = || {
        HEADINGS
            .contains(&&*folded(first))
            .then(|| find(rest, fields, state))?
    };
    let with_dots = || {
        let (head, _) = first.split_once('.')?;
        let keys = first.split('.').map(String::from).chain(rest.to_vec());
        (named(fields, head).is_some() || PREFIXES.contains(&head))
            .then(|| find(&Vec::from_iter(keys), fields, state))?
    };
    with_dots().or(of_person).or_else(below_heading)
}

/// By its name, or else by one that it had.
pub(super) fn named<'a>(fields: &'a [Field], name: &str) -> Option<&'a Field> {
    let name = folded(name);
    let had_it = |field: &&Field| field.former.iter().any(|it| folded(it) == name);
    (fields.iter().find(|it| folded(&it.name) == name)).or_else(|| fields.iter().find(had_it))
}

/// The name under which the group has this person, who may be written with more or less of it.
pub(super) fn known_person(name: &str, people: &Value) -> Option<String> {
    let names = people.as_object()?.keys();
    let exact = names.clone().find(|it| *it == name);
    let same = exact.or_else(|| names.clone().find(|it| folded(it) == folded(name)));
    // "Mira" is "Mira Vane", but "Guard 2" is not "Guard", nor "Mira's mother" "Mira".
    let is_short_for = |short: &str, long: &str| {
        long.split_once(' ').is_some_and(|(first, rest)| {
            folded(first) == folded(short) && rest.starts_with(char::is_uppercase) && rest.len() > 1
        })
    };
    let alike = Vec::from_iter(names.filter(|it| is_short_for(name, it) || is_short_for(it, name)));
    same.or(alike.first().copied().filter(|_| alike.len() == 1))
        .cloned()
}

/// The name for a person in the group. A key that starts with `$` or `_` would be hidden.
pub(super) fn person(name: &str, people: &Value) -> Option<String> {
    let name = unquoted(name).trim_start_matches(['$', '_', '+']).trim();
    let is_name = !name.is_empty() && !is_stand_in(name) && name.chars().count() <= 60;
    known_person(name, people).or_else(|| is_name.then(|| name.into()))
}

fn in_group<'a>(field: &'a Field, keys: &[String], state: &Value) -> Option<Place<'a>> {
    let people = &state[&field.name];
    let (name, part, rest) = match keys {
        [one] => match person_and_part(one, &field.parts).filter(|_| people.get(one).is_none()) {
            Some((name, part)) => (name, Some(part), &[][..]),
            None => (one.as_str(), None, &[][..]),
        },
        [one, other, rest @ ..] => match named(&field.parts, other) {
            Some(part) => (one.as_str(), Some(part), rest),
            None => (other.as_str(), Some(named(&field.parts, one)?), rest),
        },
        [] => return None,
    };
    let is_list = part.is_some_and(|it| it.kind == Kind::List);
    let is_only_part = part.is_none() && named(&field.parts, name).is_some();
    if rest.len() > usize::from(is_list) {
        return None;
    }
    // With one person there is no doubt whose it is.
    let only = people.as_object().filter(|it| it.len() == 1);
    let (person, part) = match is_only_part {
        true => (only?.keys().next()?.clone(), named(&field.parts, name)),
        false => (person(name, people)?, part),
    };
    Some(Place {
        field,
        person: Some(person),
        part,
        item: rest.first().cloned(),
    })
}

/// Reads `Mira Trust`, `Mira's trust`, `Trust (Mira)` and `米拉的信任`.
fn person_and_part<'a, 'b>(text: &'b str, parts: &'a [Field]) -> Option<(&'b str, &'a Field)> {
    if let Some((part, name)) = text.split_once(['(', '（'])
        && let Some(part) = named(parts, part)
    {
        return Some((name.trim_end_matches([')', '）']), part));
    }
    let ends = |(at, _): (usize, char)| {
        let part = named(parts, &text[at..]).filter(|_| at > 0)?;
        let is_apart = !text[at..].starts_with(char::is_alphanumeric)
            || !text[..at].ends_with(|it: char| it.is_lowercase())
            || mentions(text, &part.name);
        is_apart.then_some((&text[..at], part))
    };
    let (name, part) = text.char_indices().take(80).find_map(ends)?;
    let plain = ["'s", "’s", "的"]
        .iter()
        .find_map(|it| name.strip_suffix(it));
    Some((plain.unwrap_or(name), part))
}
