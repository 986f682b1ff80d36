//! Runs the commands that concern a tracker's fields: its own lines, and MVU's calls and patches.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::field::{CHOICES, Field, Kind};
use super::places::{self, Place};
use super::refit::fields_of;
use super::words::{self, folded, items_in, numbers_in, sign_of, unquoted};
use crate::mvu::command::{Command, Verb};
use crate::mvu::js;
use crate::mvu::list::{commands_in_lines, text_of};
use crate::mvu::read::{argument, commands, lines};
use crate::mvu::reason::{Reason, Skipped, excerpt};

const MOST_CHOICES: usize = 6;
const CHOICE_CHARS: usize = 200;
const SEPARATORS: [char; 5] = [',', '，', ';', '；', '|'];

/// What is done at a place.
#[derive(Clone, Copy)]
enum Action<'a> {
    /// The text after a line's colon, in which a sign means more or less.
    Line(&'a str),
    /// The same in an answer that gives every value as it is now.
    Whole(&'a str),
    Set(&'a Value),
    Add(&'a Value),
    Insert(&'a Value),
    Remove,
}

/// Runs those of the commands that are the tracker's, and leaves the rest.
pub(in crate::mvu) fn run_own(
    table: &mut Value,
    commands: &mut VecDeque<Command>,
    skipped: &mut Vec<Skipped>,
) {
    let fields = fields_of(table);
    let state = &mut table["stat_data"];
    let is_ours = |key: &String| fields.iter().any(|it| it.name == *key);
    let is_alone = !fields.is_empty() && js::object(state).keys().all(is_ours);
    commands.retain(|command| {
        if let Some((name, value)) = lines::parts_of(command) {
            for (name, value) in entries(&name, &value, &fields, state) {
                let result = run(&keys_in(&name), Action::Line(&value), &fields, state);
                let written = format!("{name}: {value}");
                skipped.extend(result.err().map(|it| Skipped::new(&written, it)));
            }
            return false;
        }
        let Some(keys) = keys_of(command, state).filter(|_| !fields.is_empty()) else {
            return true;
        };
        let is_cards = (keys.first()).is_some_and(|it| !is_ours(it) && state.get(it).is_some());
        if is_cards || !is_alone && places::find(&keys, &fields, state).is_none() {
            return true;
        }
        let result = run_command(command, &keys, &fields, state);
        skipped.extend(result.err().map(|it| Skipped::new(&command.source, it)));
        false
    });
}

/// The next moves that these [commands](crate::mvu::commands_in) offer.
pub fn choices_in(commands: &[String]) -> Vec<String> {
    let lines = lines_in(commands).into_iter();
    let offered = Vec::from_iter(
        lines
            .filter(|it| is_choices(&it.0) && !words::is_stand_in(&it.1))
            .map(|it| it.1),
    );
    let mut choices = Vec::<String>::new();
    for line in &offered {
        // One move to a line keeps its commas.
        let is_one = offered.len() > 1 && !line.contains(['|', '｜']);
        for item in if is_one {
            vec![line.clone()]
        } else {
            items_in(line)
        } {
            let choice = unquoted(lines::without_bullet(&item));
            let is_new = !choice.is_empty() && choices.iter().all(|it| it != choice);
            if is_new && choice.chars().count() <= CHOICE_CHARS && choices.len() < MOST_CHOICES {
                choices.push(choice.into());
            }
        }
    }
    choices
}

/// Whether any line among these commands is about one of the fields.
pub fn names_a_field(commands: &[String], fields: &[Field], state: &Value) -> bool {
    let entries = lines_in(commands)
        .into_iter()
        .flat_map(|it| entries(&it.0, &it.1, fields, state));
    entries
        .into_iter()
        .any(|it| places::find(&keys_in(&it.0), fields, state).is_some())
}

/// The fields that an answer gives values for, with those values. Its lines need no tags.
pub fn read_values(answer: &str, fields: &[Field], state: &Value) -> Value {
    let (mut state, mut given) = (state.clone(), Vec::new());
    let written = commands_in_lines(answer).unwrap_or_default();
    for (name, value) in lines_in(&written) {
        for (name, value) in entries(&name, &value, fields, &state) {
            let keys = keys_in(&name);
            if run(&keys, Action::Whole(&value), fields, &mut state).is_ok() {
                given.extend(places::find(&keys, fields, &state).map(|it| &it.field.name));
            }
        }
    }
    js::object(&mut state).retain(|key, _| given.contains(&key));
    state
}

fn lines_in(commands: &[String]) -> Vec<(String, String)> {
    let found = commands::find(&text_of(commands));
    found.iter().flatten().filter_map(lines::parts_of).collect()
}

fn is_choices(name: &str) -> bool {
    let first = name.split('/').next().unwrap_or_default();
    let name = folded(first.trim_end_matches(|it: char| it.is_ascii_digit()));
    name == "choice" || CHOICES.iter().any(|it| folded(it) == name)
}

fn keys_in(name: &str) -> Vec<String> {
    let keys = name.split(['/', '／']).map(str::trim);
    keys.filter(|it| !it.is_empty()).map(Into::into).collect()
}

/// The names and values of a line, which may have several: `Gold: +3, Health: -1`, or
/// `Mira: Trust +5; Mood wary`.
fn entries(name: &str, value: &str, fields: &[Field], state: &Value) -> Vec<(String, String)> {
    if is_choices(name) && places::named(fields, name).is_none() {
        return Vec::new();
    }
    let place = places::find(&keys_in(name), fields, state);
    if place
        .as_ref()
        .is_none_or(|it| it.person.is_some() && it.part.is_none())
    {
        for group in fields.iter().filter(|it| !it.parts.is_empty()) {
            let starts_part = |it: &str| starting_part(it, &group.parts).is_some();
            let pieces = words::split(value, &SEPARATORS, starts_part).into_iter();
            let of_part = |piece| {
                let (part, value) = starting_part(piece, &group.parts)?;
                Some((format!("{name}/{}", part.name), value.to_owned()))
            };
            if let Some(entries) = pieces.map(of_part).collect() {
                return entries;
            }
        }
    }
    let entry = |text: &str| {
        let (name, _) = text[..text.floor_char_boundary(200)].split_once([':', '：'])?;
        let name = Some(name).filter(|it| !it.contains(SEPARATORS))?;
        let is_known = is_choices(name) || places::find(&keys_in(name), fields, state).is_some();
        let value = text[name.len()..].trim_start_matches([':', '：']);
        is_known.then(|| (name.trim().into(), value.trim().into()))
    };
    let pieces = words::split(value, &SEPARATORS, |it| entry(it).is_some());
    let later = pieces[1..].iter().filter_map(|it| entry(it));
    let all = [(name.into(), pieces[0].into())].into_iter().chain(later);
    all.filter(|it: &(String, String)| !is_choices(&it.0))
        .collect()
}

/// The part whose name the text starts with, and what follows that.
fn starting_part<'a, 'b>(text: &'b str, parts: &'a [Field]) -> Option<(&'a Field, &'b str)> {
    let text = text.trim_start();
    let ends = text.char_indices().map(|(at, it)| at + it.len_utf8());
    let is_end = |at: &usize| !text[*at..].starts_with(char::is_lowercase);
    let found = (ends.take(60).filter(is_end))
        .filter(|at| text[..*at].ends_with(char::is_alphanumeric))
        .filter_map(|at| Some((places::named(parts, &text[..at])?, &text[at..])));
    let (part, rest) = found.last()?;
    Some((part, rest.trim_start_matches([':', '：', ' ', '*', '"'])))
}

/// All the keys that an MVU command names, those of an insertion or a removal included.
fn keys_of(command: &Command, state: &Value) -> Option<Vec<String>> {
    let mut keys = command.path(0, state).ok()?.keys().to_vec();
    let key = match command.verb {
        Verb::Insert if command.args.len() > 2 => Some(command.key(state).into_owned()),
        Verb::Delete => command.args.get(1).cloned(),
        _ => None,
    };
    keys.extend(
        key.and_then(|it| argument::value(&it).ok())
            .map(|it| js::to_text(&it)),
    );
    Some(keys)
}

fn run_command(
    command: &Command,
    keys: &[String],
    fields: &[Field],
    state: &mut Value,
) -> Result<(), Reason> {
    let value = argument::calculated(command.last_arg())?;
    let action = match command.verb {
        Verb::Set => Action::Set(&value),
        Verb::Add => Action::Add(&value),
        Verb::Insert => Action::Insert(&value),
        Verb::Delete => Action::Remove,
        Verb::Move => return Err(Reason::CannotMove),
    };
    run(keys, action, fields, state)
}

/// An action that fails leaves nothing behind, not even a new person.
fn run(keys: &[String], action: Action, fields: &[Field], state: &mut Value) -> Result<(), Reason> {
    if matches!(action, Action::Line(it) | Action::Whole(it) if words::means_unchanged(it)) {
        return Ok(());
    }
    // A whole new person has the very name that is given, however like another's it is.
    if let (Action::Insert(Value::Object(_)), [group, name]) = (action, keys)
        && let Some(group) = places::named(fields, group).filter(|it| it.kind == Kind::People)
    {
        let name = places::person(name, &Value::Null).ok_or(Reason::NoValue)?;
        let mut people = state[&group.name].clone();
        change_person(group, &name, &mut people, action)?;
        state[&group.name] = people;
        return Ok(());
    }
    let place = places::find(keys, fields, state).ok_or_else(|| Reason::NoField {
        name: excerpt(&keys.join("/")),
    })?;
    let (field, mut value) = (place.field, state[&place.field.name].clone());
    match (&place.person, place.part) {
        (None, _) if field.kind == Kind::People => change_group(field, &mut value, action)?,
        (None, _) => value = changed(&place, &value, action)?,
        (Some(name), None) => change_person(field, name, &mut value, action)?,
        (Some(name), Some(part)) => {
            let old = &mut member(field, name, &mut value)?[&part.name];
            *old = changed(&place, old, action)?;
        }
    }
    state[&field.name] = value;
    Ok(())
}

/// One person of the group, who joins it if they are new.
fn member<'a>(group: &Field, name: &str, people: &'a mut Value) -> Result<&'a mut Value, Reason> {
    let people = js::object(people);
    if !people.contains_key(name) {
        group.has_room(people.len())?;
    }
    let person = people
        .entry(name)
        .or_insert_with(|| group.person(&Value::Null));
    js::object(person);
    Ok(person)
}

fn change_group(group: &Field, people: &mut Value, action: Action) -> Result<(), Reason> {
    let mut change = |name: &str, action| {
        let name = places::person(name, people).ok_or(Reason::NoValue)?;
        change_person(group, &name, people, action)
    };
    let mut change_named = |text: &str| {
        let unsigned = || items_in(text).into_iter().map(|it| (true, it)).collect();
        let names = words::signed_items(text).unwrap_or_else(unsigned);
        let action = |joins| {
            if joins {
                Action::Set(&Value::Null)
            } else {
                Action::Remove
            }
        };
        names
            .iter()
            .try_for_each(|(joins, name)| change(name, action(*joins)))
    };
    match action {
        Action::Line(text) | Action::Whole(text) => change_named(text),
        Action::Insert(Value::String(text)) => change_named(text),
        Action::Set(Value::Object(given)) | Action::Insert(Value::Object(given)) => {
            (given.iter()).try_for_each(|(name, it)| change(name, Action::Set(it)))
        }
        _ => Err(Reason::NeedsObject {
            path: group.name.clone(),
        }),
    }
}

fn change_person(
    group: &Field,
    name: &str,
    people: &mut Value,
    action: Action,
) -> Result<(), Reason> {
    match action {
        Action::Remove => match js::object(people).shift_remove(name) {
            Some(_) => Ok(()),
            None => Err(no_item(group, name)),
        },
        Action::Set(given @ (Value::Object(_) | Value::Null))
        | Action::Insert(given @ Value::Object(_)) => {
            let person = member(group, name, people)?;
            for (key, value) in given.as_object().into_iter().flatten() {
                let part = places::named(&group.parts, key);
                let part = part.ok_or_else(|| Reason::NoField { name: excerpt(key) })?;
                person[&part.name] = part.fit(value)?;
            }
            Ok(())
        }
        _ => match &group.parts[..] {
            [part] => {
                let place = Place {
                    field: part,
                    person: None,
                    part: None,
                    item: None,
                };
                let old = &mut member(group, name, people)?[&part.name];
                *old = changed(&place, old, action)?;
                Ok(())
            }
            _ => Err(Reason::NeedsObject {
                path: excerpt(name),
            }),
        },
    }
}

fn changed(place: &Place, old: &Value, action: Action) -> Result<Value, Reason> {
    let field = place.leaf();
    let sum = |amount: &Value| {
        let number = amount
            .as_f64()
            .or_else(|| numbers_in(amount.as_str()?).first().copied());
        let number = number.ok_or_else(|| Reason::not_a_number(amount))?;
        Ok(json!(old.as_f64().unwrap_or_default() + number))
    };
    let new = match (field.kind, action) {
        (Kind::List, _) => changed_list(place, old, action)?,
        (Kind::Number | Kind::Meter, Action::Line(text)) => match words::after_arrow(text) {
            None if sign_of(unquoted(text)).is_some() => sum(&text.into())?,
            new => new.unwrap_or(text).into(),
        },
        (Kind::Number | Kind::Meter, Action::Add(amount)) => sum(amount)?,
        (_, Action::Add(_)) => {
            return Err(Reason::CannotAdd {
                path: field.name.clone(),
            });
        }
        (_, Action::Line(text) | Action::Whole(text)) => {
            let text = unquoted(
                words::after_arrow(text)
                    .unwrap_or(text)
                    .trim_end_matches('|'),
            );
            let is_cleared = field.kind == Kind::Text && words::means_nothing(text);
            if is_cleared { "" } else { text }.into()
        }
        (_, Action::Set(value) | Action::Insert(value)) => value.clone(),
        (Kind::Text, Action::Remove) => "".into(),
        (_, Action::Remove) => {
            return Err(Reason::Required {
                key: field.name.clone(),
            });
        }
    };
    field.fit(&new)
}

fn changed_list(place: &Place, old: &Value, action: Action) -> Result<Value, Reason> {
    let (field, mut items) = (place.leaf(), old.as_array().cloned().unwrap_or_default());
    let item = place.item.as_deref().filter(|it| *it != "-");
    let position = |items: &[Value], key: &str| {
        let by_number = crate::path::index(key).filter(|it| *it < items.len());
        (by_number.or_else(|| find_item(items, key))).ok_or_else(|| no_item(field, key))
    };
    match (action, item) {
        (Action::Remove, None) if place.item.is_some() => drop(items.pop()),
        (Action::Remove, None) => items.clear(),
        (Action::Remove, Some(key)) => drop(items.remove(position(&items, key)?)),
        (Action::Set(value), None) if place.item.is_none() => return Ok(value.clone()),
        (Action::Set(value), Some(key)) if position(&items, key).is_ok() => {
            let at = position(&items, key)?;
            items[at] = value.clone();
        }
        (Action::Set(value) | Action::Insert(value) | Action::Add(value), _) => match value {
            Value::Array(more) => items.extend(more.iter().cloned()),
            _ => items.push(value.clone()),
        },
        (Action::Line(text) | Action::Whole(text), _) => {
            let text = words::after_arrow(text).unwrap_or(text);
            let is_whole = matches!(action, Action::Whole(_));
            let Some(changes) = words::signed_items(text) else {
                // With something that is there already it is the whole list, and else what is new.
                let given = items_in(text);
                let is_there = |it: &String| items.iter().any(|old| same_item(old, it));
                if is_whole || given.is_empty() || given.iter().any(is_there) {
                    items.clear();
                }
                items.extend(given.into_iter().map(Value::from));
                return Ok(items.into());
            };
            for (adds, name) in changes {
                match (adds, find_item(&items, &name)) {
                    (true, Some(at)) if is_whole && same_item(&items[at], &name) => {}
                    (true, _) => items.push(name.into()),
                    (false, Some(at)) => drop(items.remove(at)),
                    (false, None) => return Err(no_item(field, &name)),
                }
            }
        }
    }
    Ok(items.into())
}

fn same_item(item: &Value, name: &str) -> bool {
    folded(&js::to_text(item)) == folded(name)
}

/// The item of this name, or else the only one that has the name in it or is in it.
fn find_item(items: &[Value], name: &str) -> Option<usize> {
    let is_like = |at: &usize| {
        let item = js::to_text(&items[*at]);
        words::mentions(&item, name) || words::mentions(name, &item)
    };
    items.iter().position(|it| same_item(it, name)).or_else(|| {
        let alike = Vec::from_iter((0..items.len()).filter(is_like));
        let first = *alike.first()?;
        alike
            .iter()
            .all(|it| items[*it] == items[first])
            .then_some(first)
    })
}

fn no_item(field: &Field, item: &str) -> Reason {
    Reason::NoSuchItem {
        path: field.name.clone(),
        item: excerpt(item),
    }
}
