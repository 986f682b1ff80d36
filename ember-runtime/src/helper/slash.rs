//! Reads a script for `triggerSlash`. No part of it ever reaches the host's parser.
//!
//! The whole script is read before any of it runs, so one that is half supported does nothing.

use crate::limits;
use crate::protocol::Step;
use crate::refusal::Refusal;

pub(crate) fn steps(script: &str) -> Result<Vec<Step>, Refusal> {
    let mut steps = Vec::new();
    let mut pipe = String::new();
    let mut rest = script.trim_matches(|it: char| it.is_whitespace() || it == '\u{FEFF}');
    while !rest.is_empty() {
        if steps.len() == limits::SLASH_COMMANDS {
            let most = limits::SLASH_COMMANDS;
            return Err(Refusal::Invalid(format!(
                "triggerSlash runs at most {most} commands at a time"
            )));
        }
        let (command, after) = first_command(rest);
        let step = step(&command, &pipe)?;
        pipe = match &step {
            Step::SetInput { text } | Step::Echo { text, .. } if !after.starts_with("||") => {
                text.clone()
            }
            _ => String::new(),
        };
        steps.push(step);
        rest = after.trim_start_matches(is_separator);
    }
    Ok(steps)
}

fn is_separator(character: char) -> bool {
    character == '|' || character.is_whitespace()
}

/// A pipe ends a command only where another follows, so a choice such as "Fight | Flee" stays whole.
fn first_command(script: &str) -> (String, &str) {
    let mut command = String::new();
    let mut rest = script;
    let mut in_macro = false;
    let last_close = script.rfind("}}").unwrap_or(0);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            '\\' if rest.starts_with("\\|") => {
                rest = &rest[1..];
            }
            '{' if rest.starts_with("{{") => in_macro = script.len() - rest.len() < last_close,
            '}' if rest.starts_with("}}") => in_macro = false,
            '|' if !in_macro => {
                let following = rest.trim_start_matches(is_separator);
                if following.is_empty() || following.starts_with('/') {
                    break;
                }
                length = rest.len() - following.len();
            }
            _ => {}
        }
        command.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    (command, rest)
}

fn step(command: &str, pipe: &str) -> Result<Step, Refusal> {
    let (written, mut text) = first_word(command);
    let name = written.to_ascii_lowercase();
    let known: &[&str] = match &*name {
        "/send" => &["compact", "raw", "return", "name", "at"],
        "/trigger" => &["await"],
        "/setinput" => &[],
        "/echo" => &[
            "title",
            "severity",
            "timeout",
            "extendedTimeout",
            "preventDuplicates",
            "awaitDismissal",
            "cssClass",
            "color",
            "escapeHtml",
            "raw",
        ],
        _ => {
            return Err(Refusal::Unsupported(format!(
                "triggerSlash does not run {written:.60} in Ember; it runs /send, /trigger, /setinput and /echo"
            )));
        }
    };
    let (mut title, mut wait) = ("", false);
    while let Some((option, after)) = text.split_once('=').filter(|(it, _)| known.contains(it)) {
        let quoted = after.strip_prefix('"').and_then(|it| it.split_once('"'));
        let (value, after) = quoted.unwrap_or_else(|| first_word(after));
        text = after.trim_start();
        match option {
            "title" => title = value,
            "await" => {
                wait = ["true", "on", "1"]
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(value))
            }
            "name" | "at" => {
                return Err(Refusal::Unsupported(format!(
                    "/send {option}= is not available in Ember; an app sends as the user, at the end of the chat"
                )));
            }
            _ => {}
        }
    }
    let text = match text.trim_end() {
        "" => pipe.to_owned(),
        text => text.replacen("{{pipe}}", pipe, 1),
    };
    Ok(match &*name {
        "/send" if text.is_empty() => return Err(Refusal::Invalid("/send needs a text".into())),
        "/send" => Step::Send { text },
        "/trigger" => Step::Trigger { wait },
        "/setinput" => Step::SetInput { text },
        _ => Step::Echo {
            text,
            title: title.into(),
        },
    })
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
