//! Reads the operations of a JSON Patch.

use serde_json::Value;

use super::json::{self, Words};
use super::{host_macros, pointer, yaml};
use crate::Path;
use crate::mvu::command::{Command, Found, Verb};
use crate::mvu::limits;
use crate::mvu::reason::{Reason, Skipped, excerpt};

/// What MVU gives as the reason of every operation.
const REASON: &str = "json_patch";

pub struct List {
    pub found: Vec<Found>,
    /// In bytes.
    pub length: usize,
    /// It has its closing bracket, so nothing of it was cut off.
    pub is_whole: bool,
}

/// Whether `text` starts like an operation or a list of them, in JSON or YAML.
pub fn starts_list(text: &str) -> bool {
    let first = text.strip_prefix('[').map_or(text, str::trim_start);
    let Some(members) = first.strip_prefix('{') else {
        return text.starts_with("- op:");
    };
    let members = &members[..members.find(['{', '}']).unwrap_or(members.len())];
    members.match_indices("op").any(|(at, _)| {
        let after = members[at + 2..].trim_start_matches(['"', '\'', '”', '’', ' ']);
        after.starts_with([':', '：']) && !members[..at].ends_with(char::is_alphanumeric)
    })
}

/// The list at the start of `text`. One item that is no operation voids it, as in MVU.
pub fn read(text: &str) -> List {
    let (value, length, is_whole) = if json::starts_with_bracket(text) {
        json::read_start(text, Words::Calculate).map_or((None, text.len(), false), |it| {
            (Some(it.value), text.len() - it.rest.len(), it.is_whole)
        })
    } else {
        let length = text.find("\n```").unwrap_or(text.len());
        let mut value = yaml::read_short(&text[..length]);
        value.iter_mut().for_each(unquote_macros);
        (value, length, false)
    };
    let items = value.map(|value| {
        let items = items_of(value).into_iter().flat_map(items_of);
        Vec::from_iter(items.take(limits::COMMANDS + 1))
    });
    let found = match items {
        Some(items) if items.iter().all(is_operation) => items.iter().map(command).collect(),
        _ => vec![Err(Skipped::new(text[..length].trim(), Reason::NotAPatch))],
    };
    List {
        found,
        length,
        is_whole,
    }
}

/// YAML's `value: {{roll:d6}}` is a number once the macro has been expanded.
fn unquote_macros(value: &mut Value) {
    match value {
        Value::String(text) if host_macros::is_arithmetic(text) => {
            text.insert(0, host_macros::UNQUOTED);
        }
        Value::Array(items) => items.iter_mut().for_each(unquote_macros),
        Value::Object(members) => (members.iter_mut())
            .filter(|it| it.0 != "path")
            .for_each(|it| unquote_macros(it.1)),
        _ => {}
    }
}

/// Models also write one operation alone, several lists, and `{"patch": […]}`.
fn items_of(value: Value) -> Vec<Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items,
        Value::Object(members) if members.len() == 1 && members.values().all(Value::is_array) => {
            members.into_values().flat_map(items_of).collect()
        }
        other => vec![other],
    }
}

fn is_operation(item: &Value) -> bool {
    item["op"].is_string()
        && (item["path"].is_string() || (item["op"] == "move" && item["to"].is_string()))
}

pub(super) fn command(item: &Value) -> Found {
    let source = item.to_string();
    let path = item["path"].as_str().or(item["to"].as_str());
    let mut pointers = vec![path.unwrap_or_default().to_owned()];
    let keys = pointer::dotted(&pointers[0]);
    let path = keys.to_string();
    let value = item
        .get("value")
        .map_or("undefined".into(), Value::to_string);
    let (verb, args) = match item["op"].as_str().unwrap_or_default() {
        "replace" | "line" => (Verb::Set, vec![path, value]),
        "delta" => (Verb::Add, vec![path, value]),
        "remove" => (Verb::Delete, vec![path]),
        "move" => {
            pointers.insert(0, item["from"].as_str().unwrap_or_default().into());
            let from = pointer::dotted(&pointers[0]).to_string();
            (Verb::Move, vec![from, path])
        }
        "insert" | "add" => {
            let Some((key, container)) = keys.keys().split_last() else {
                return Err(Skipped::new(&source, Reason::NotAPatch));
            };
            let container = Path::from_keys(container).to_string();
            (
                Verb::Insert,
                vec![container, pointer::key_as_argument(key), value],
            )
        }
        name => {
            let name = excerpt(name);
            return Err(Skipped::new(&source, Reason::UnknownOperation { name }));
        }
    };
    Ok(Command {
        verb,
        source,
        args,
        reason: REASON.into(),
        pointers,
    })
}

/// A command that has come back from listeners keeps its pointers, unless they changed its paths.
pub fn with_pointers(mut heard: Command) -> Command {
    let places = |it: &Command| {
        let has_value = !matches!(it.verb, Verb::Delete | Verb::Move);
        (
            it.verb,
            it.args[..it.args.len() - usize::from(has_value)].to_vec(),
        )
    };
    let item = serde_json::from_str(&heard.source).ok();
    if let Some(Ok(written)) = item.as_ref().map(command)
        && places(&written) == places(&heard)
    {
        heard.pointers = written.pointers;
    }
    heard
}

/// JSON in which no string can be taken for a tag around commands.
pub fn without_tags(json: &str) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    for tag in super::tags::all(json) {
        out.extend([&json[copied..tag.start], "\\u003c"]);
        copied = tag.start + 1;
    }
    out + &json[copied..]
}
