//! Finds both forms of command, `<JSONPatch>` blocks and calls such as `_.set(…);`, in text order.

use serde_json::Value;

use super::{blocks, data};
use crate::Path;
use crate::mvu::command::{Command, Verb};
use crate::mvu::limits;
use crate::mvu::reason::{Reason, Skipped, excerpt};

/// Each unclosed call is searched to the end of the text.
const MAX_UNCLOSED_CALLS: usize = 32;

type Found = Result<Command, Skipped>;

pub fn find(text: &str) -> Vec<Found> {
    if text.len() > limits::TEXT_BYTES {
        return vec![Err(Skipped::new(text, Reason::TooLong))];
    }
    let mut found = Vec::new();
    let mut calls = calls(text).into_iter().peekable();
    for block in blocks::find(text, &["jsonpatch", "json_patch"]) {
        while let Some((_, call)) = calls.next_if(|it| it.0 < block.start) {
            found.push(call);
        }
        if found.len() > limits::COMMANDS {
            break;
        }
        let body = blocks::unfenced(block.body);
        if block.is_closed {
            found.extend(patch(body));
        } else if body.trim_start().starts_with(['[', '{']) {
            found.push(Err(Skipped::new(body.trim(), Reason::Unclosed)));
        }
    }
    found.extend(calls.map(|it| it.1));
    found.truncate(limits::COMMANDS + 1);
    if let Some(extra) = found.get_mut(limits::COMMANDS) {
        let source = extra
            .as_ref()
            .map_or_else(|it| &it.command, |it| &it.source);
        *extra = Err(Skipped::new(source, Reason::TooMany));
    }
    found
}

fn patch(body: &str) -> Vec<Found> {
    let is_operation = |it: &Value| {
        it["op"].is_string()
            && (it["path"].is_string() || (it["op"] == "move" && it["to"].is_string()))
    };
    match data::patch(body) {
        Some(Value::Array(items)) if items.iter().all(is_operation) => items
            .iter()
            .take(limits::COMMANDS + 1)
            .map(operation)
            .collect(),
        Some(Value::Null) => Vec::new(),
        _ => vec![Err(Skipped::new(body.trim(), Reason::NotAPatch))],
    }
}

fn operation(item: &Value) -> Found {
    let source = item.to_string();
    let dotted = |key| {
        item[key]
            .as_str()
            .map(|it| it.strip_prefix('/').unwrap_or(it).replace('/', "."))
    };
    let path = dotted("path").or_else(|| dotted("to")).unwrap_or_default();
    let value = item
        .get("value")
        .map_or("undefined".into(), Value::to_string);
    let (verb, args) = match item["op"].as_str().unwrap_or_default() {
        "replace" => (Verb::Set, vec![path, value]),
        "delta" => (Verb::Add, vec![path, value]),
        "remove" => (Verb::Delete, vec![path]),
        "move" => (Verb::Move, vec![dotted("from").unwrap_or_default(), path]),
        "insert" | "add" => {
            let path = Path::parse(&path);
            let Some((key, container)) = path.keys().split_last() else {
                return Err(Skipped::new(&source, Reason::NotAPatch));
            };
            let key = match crate::path::index(key) {
                Some(_) if key.len() < 16 => key.clone(),
                _ => format!("'{}'", key.replace('\\', "\\\\").replace('\'', "\\'")),
            };
            (
                Verb::Insert,
                vec![Path::from_keys(container).to_string(), key, value],
            )
        }
        name => {
            let name = excerpt(name);
            return Err(Skipped::new(&source, Reason::UnknownOperation { name }));
        }
    };
    let reason = "json_patch".into();
    Ok(Command {
        verb,
        source,
        args,
        reason,
    })
}

/// Each with its byte offset.
fn calls(text: &str) -> Vec<(usize, Found)> {
    let (mut found, mut read, mut unclosed) = (Vec::new(), 0, 0);
    for (start, _) in text.match_indices("_.") {
        if start < read {
            continue;
        }
        let rest = &text[start + 2..];
        let (name, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_lowercase).count());
        let verb = Verb::named(name).filter(|it| *it != Verb::Move);
        let (Some(verb), Some(rest)) = (verb, rest.strip_prefix('(')) else {
            continue;
        };
        let skipped = |source, reason| (start, Err(Skipped::new(source, reason)));
        if found.len() > limits::COMMANDS || unclosed == MAX_UNCLOSED_CALLS {
            found.push(skipped(&text[start..], Reason::TooMany));
            break;
        }
        let Some((args, rest)) = arguments(rest) else {
            unclosed += 1;
            found.push(skipped(
                text[start..].lines().next().unwrap_or_default(),
                Reason::Unclosed,
            ));
            continue;
        };
        let (reason, following) = rest.strip_prefix(';').map_or(("", rest), comment);
        read = text.len() - following.len();
        let source = &text[start..read];
        match (rest.starts_with(';'), verb.takes(args.len())) {
            (true, true) => {
                let args = args.into_iter().map(Into::into).collect();
                let (source, reason) = (source.into(), reason.into());
                found.push((
                    start,
                    Ok(Command {
                        verb,
                        source,
                        args,
                        reason,
                    }),
                ));
            }
            (true, false) => found.push(skipped(source, Reason::WrongArguments)),
            (false, true) => found.push(skipped(source, Reason::NoSemicolon)),
            // Prose that only mentions a call.
            (false, false) => {}
        }
    }
    found
}

/// A leading comment's text, and what follows it.
fn comment(text: &str) -> (&str, &str) {
    text.trim_start()
        .strip_prefix("//")
        .map_or(("", text), |rest| {
            let (line, rest) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
            (line.trim(), rest)
        })
}

/// The arguments up to the closing bracket, and what follows that.
fn arguments(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut args, mut start) = (Vec::new(), 0);
    let (mut quote, mut round, mut other) = (None, 0, 0);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (_, b'\\') => drop(bytes.next()),
            (Some(_), _) => quote = quote.filter(|it| *it != byte),
            (_, b'"' | b'\'' | b'`') => quote = Some(byte),
            (_, b'[' | b'{') => other += 1,
            (_, b']' | b'}') => other -= 1,
            (_, b'(') => round += 1,
            (_, b')') if round > 0 => round -= 1,
            (_, b')') => {
                args.extend(Some(text[start..at].trim()).filter(|it| !it.is_empty()));
                return Some((args, &text[at + 1..]));
            }
            (_, b',') if round == 0 && other == 0 => {
                args.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    None
}
