//! Keeps commands away from the values that the player has locked.

use serde_json::Value;

use super::command::{Command, Verb};
use super::read::{argument, pointer};
use super::reason::{Reason, Skipped, named};
use crate::Path;

/// Why the command may not run, if it is about a locked value or a part of one.
pub(super) fn refusal(command: &Command, locked: &[Vec<String>], state: &Value) -> Option<Skipped> {
    let targets = targets(command, state);
    let lock = (locked.iter()).find(|lock| targets.iter().any(|it| it.starts_with(lock)))?;
    let path = named(&Path::from_keys(lock));
    Some(Skipped::new(&command.source, Reason::Locked { path }))
}

/// Puts back each locked value that went with something around it, and says so.
pub(super) fn restore(locked: &[Vec<String>], before: &Value, state: &mut Value) -> Vec<Skipped> {
    let mut skipped = Vec::new();
    for lock in locked {
        let path = Path::from_keys(lock);
        if path
            .get(before)
            .is_none_or(|it| Some(it) == path.get(state))
        {
            continue;
        }
        // Half of a thing that was removed might not pass the card's schema.
        let mut around = (1..lock.len()).map(|it| Path::from_keys(&lock[..it]));
        let gone = around.find(|it| !it.get(state).is_some_and(Value::is_object));
        let place = gone.as_ref().unwrap_or(&path);
        _ = place.set(state, place.get(before).cloned().unwrap_or_default());
        let reason = Reason::Locked { path: named(&path) };
        skipped.push(Skipped::new(&named(place), reason));
    }
    skipped
}

/// The keys of each place that the command writes to.
fn targets(command: &Command, state: &Value) -> Vec<Vec<String>> {
    let paths = if command.verb == Verb::Move { 2 } else { 1 };
    let target = |at| {
        let mut keys = command.path(at, state).ok()?.keys().to_vec();
        let is_prefix = |it: &String| pointer::PREFIXES.contains(&&**it) && state.get(it).is_none();
        if keys.first().is_some_and(is_prefix) {
            keys.remove(0);
        }
        let member = match (command.verb, command.args.len()) {
            (Verb::Insert, 3..) => Some(command.key(state).into_owned()),
            (Verb::Delete, 2..) => Some(command.args[1].clone()),
            _ => None,
        };
        let is_object = Path::from_keys(&keys)
            .get(state)
            .is_some_and(Value::is_object);
        let member = member.filter(|_| is_object);
        keys.extend(member.map(|it| argument::trim_quotes(&it).to_owned()));
        Some(keys)
    };
    (0..paths).filter_map(target).collect()
}
