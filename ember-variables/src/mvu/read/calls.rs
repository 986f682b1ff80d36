//! Reads one call, such as `_.set('gold', 7); // paid`.

use crate::mvu::command::{Command, Found, Verb};
use crate::mvu::reason::{Reason, Skipped, excerpt};

pub(super) enum Call {
    /// With its length in bytes.
    Whole(Found, usize),
    /// Prose that only mentions a call, with its length.
    Mention(usize),
    /// Its brackets or quotes never close.
    Unclosed,
}

/// The call at the start of `text`, which is `_.`. In an update block, anything like a call is one.
pub(super) fn read(text: &str, in_update: bool) -> Option<Call> {
    let rest = &text[2..];
    let (name, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count());
    let verb = Verb::named(&name.to_ascii_lowercase()).filter(|it| *it != Verb::Move);
    let rest = rest.trim_start_matches(' ');
    let skipped = |length, reason| Call::Whole(Err(Skipped::new(&text[..length], reason)), length);
    let Some(inside) = rest.strip_prefix('(') else {
        let line = || text.find(['\r', '\n']).unwrap_or(text.len());
        return (verb.is_some() && rest.starts_with('（'))
            .then(|| skipped(line(), Reason::Unreadable));
    };
    let names_a_path = inside.trim_start().starts_with(['\'', '"']);
    if name.is_empty() || (verb.is_none() && !in_update && !names_a_path) {
        return None;
    }
    let Some((args, rest)) = arguments(inside) else {
        return Some(Call::Unclosed);
    };
    let has_semicolon = rest.starts_with(';');
    let (reason, following) = rest.strip_prefix(';').map_or(("", rest), comment);
    let length = text.len() - following.len();
    let Some(verb) = verb else {
        let name = excerpt(name);
        return Some(match has_semicolon || in_update {
            true => skipped(length, Reason::UnknownOperation { name }),
            false => Call::Mention(length),
        });
    };
    Some(match (has_semicolon, verb.takes(args.len())) {
        (true, true) => {
            let command = Command {
                verb,
                source: text[..length].into(),
                args: args.into_iter().map(Into::into).collect(),
                reason: reason.into(),
                pointers: Vec::new(),
            };
            Call::Whole(Ok(command), length)
        }
        (false, true) => skipped(length, Reason::NoSemicolon),
        (false, false) if !names_a_path => Call::Mention(length),
        (_, false) => skipped(length, Reason::WrongArguments),
    })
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
