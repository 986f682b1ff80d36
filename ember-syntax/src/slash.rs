//! The part of SillyTavern's slash commands that `triggerSlash` runs.
//!
//! No part of a script ever reaches the host's parser. The whole script is read before any of it
//! runs, so one that is half supported does nothing.

use ember_text::{Text, text};

/// The most commands in one script.
pub const MAX_COMMANDS: usize = 20;

/// The commands of `script`, each with what is piped into it.
///
/// ```
/// use ember_syntax::slash::{Command, parse};
///
/// let send = Command::Send { text: "Fight | Flee".into() };
/// let trigger = Command::Trigger { wait: false, member: "Ash".into() };
/// assert_eq!(parse("/send Fight | Flee |/trigger Ash")?, [send, trigger]);
/// assert!(parse("/send Hi | /delchat").unwrap_err().is_unsupported());
/// # Ok::<(), ember_syntax::slash::Error>(())
/// ```
pub fn parse(script: &str) -> Result<Vec<Command>, Error> {
    let mut commands = Vec::new();
    let mut pipe = String::new();
    for piece in split(script, &['/']) {
        if commands.len() == MAX_COMMANDS {
            return Err(Error::TooMany);
        }
        let command = Command::read(&piece.text, &pipe)?;
        pipe = match &command {
            Command::SetInput { text } | Command::Echo { text, .. } if piece.pipes => text.clone(),
            _ => String::new(),
        };
        commands.push(command);
    }
    Ok(commands)
}

/// One command that Ember runs.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "SlashCommand"))]
#[non_exhaustive]
pub enum Command {
    /// `/send`: adds a message as the user, without asking for a reply.
    Send {
        /// Never empty.
        text: String,
    },
    /// `/trigger`: asks for a reply.
    Trigger {
        /// The script waits for the reply.
        wait: bool,
        /// In a group, the name or number of the member who is to speak. Empty if it names none.
        member: String,
    },
    /// `/setinput`: fills the message box.
    SetInput {
        /// Empty to clear the box.
        text: String,
    },
    /// `/echo`: shows a note.
    Echo {
        /// The note.
        text: String,
        /// Empty if it has none.
        title: String,
    },
}

/// Why no part of a script runs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.text())]
#[non_exhaustive]
pub enum Error {
    /// A command that Ember does not run, as it was written.
    UnknownCommand(String),
    /// An option of `/send` that would speak as somebody else or in another place.
    SendOption(String),
    /// `/send` has no text, of its own or from the pipe.
    NoText,
    /// There are more than [`MAX_COMMANDS`].
    TooMany,
}

impl Error {
    /// In words that can be translated.
    pub fn text(&self) -> Text {
        match self {
            Self::UnknownCommand(command) => text!(
                "triggerSlash does not run {} in Ember; it runs /send, /trigger, /setinput and /echo",
                format!("{command:.60}")
            ),
            Self::SendOption(option) => text!(
                "/send {}= is not available in Ember; an app sends as the user, at the end of the chat",
                option
            ),
            Self::NoText => text!("/send needs a text"),
            Self::TooMany => text!(
                "triggerSlash runs at most {} commands at a time",
                MAX_COMMANDS
            ),
        }
    }

    /// Whether SillyTavern would take what Ember refuses. If not, the script is at fault.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, Self::UnknownCommand(_) | Self::SendOption(_))
    }
}

/// A command without its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    /// `/send`
    Send,
    /// `/trigger`
    Trigger,
    /// `/setinput`
    SetInput,
    /// `/echo`
    Echo,
}

impl Name {
    /// The command that this word names, in any letter case.
    pub fn of(word: &str) -> Option<Self> {
        Some(match &*word.to_ascii_lowercase() {
            "/send" => Self::Send,
            "/trigger" => Self::Trigger,
            "/setinput" => Self::SetInput,
            "/echo" => Self::Echo,
            _ => return None,
        })
    }

    /// Any other `word=` starts the command's text.
    fn has_option(self, option: &str) -> bool {
        let options = match self {
            Self::Send => "compact raw return name at",
            Self::Trigger => "await",
            Self::SetInput => "",
            Self::Echo => {
                "title severity timeout extendedTimeout preventDuplicates awaitDismissal cssClass \
                 color escapeHtml raw"
            }
        };
        options.split_whitespace().any(|known| known == option)
    }
}

impl Command {
    fn read(command: &str, pipe: &str) -> Result<Self, Error> {
        let (word, mut text) = first_word(command);
        let name = Name::of(word).ok_or_else(|| Error::UnknownCommand(word.into()))?;
        let (mut title, mut wait) = ("", false);
        while let Some((option, after)) = text.split_once('=').filter(|it| name.has_option(it.0)) {
            let quoted = after.strip_prefix('"').and_then(|it| it.split_once('"'));
            let (value, after) = quoted.unwrap_or_else(|| first_word(after));
            text = after.trim_start();
            match option {
                "title" => title = value,
                "await" => wait = matches!(&*value.to_ascii_lowercase(), "true" | "on" | "1"),
                "name" | "at" => return Err(Error::SendOption(option.into())),
                _ => {}
            }
        }
        let text = match text.trim_end() {
            "" => pipe.to_owned(),
            text => text.replacen("{{pipe}}", pipe, 1),
        };
        Ok(match name {
            Name::Send if text.is_empty() => return Err(Error::NoText),
            Name::Send => Self::Send { text },
            Name::Trigger => Self::Trigger { wait, member: text },
            Name::SetInput => Self::SetInput { text },
            Name::Echo => Self::Echo {
                text,
                title: title.into(),
            },
        })
    }
}

/// One command's part of a script.
pub struct Piece {
    /// With its pipes unescaped.
    pub text: String,
    /// The next command gets its result, as it does not after `||`.
    pub pipes: bool,
}

/// A pipe ends a command only before one of `starts`, so a choice such as "Fight | Flee" stays whole.
pub fn split(script: &str, starts: &[char]) -> impl Iterator<Item = Piece> {
    let last_close = script.rfind("}}").unwrap_or(0);
    let mut rest = script.trim_start_matches(|it| is_separator(it) || it == '\u{feff}');
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (mut text, mut in_macro) = (String::new(), false);
        while let Some(next) = rest.chars().next() {
            let mut length = next.len_utf8();
            match next {
                '\\' if rest.starts_with("\\|") => rest = &rest[1..],
                '{' if rest.starts_with("{{") => in_macro = script.len() - rest.len() < last_close,
                '}' if rest.starts_with("}}") => in_macro = false,
                '|' if !in_macro => {
                    let following = rest.trim_start_matches(is_separator);
                    if following.is_empty() || following.starts_with(starts) {
                        break;
                    }
                    length = rest.len() - following.len();
                }
                _ => {}
            }
            text.push_str(&rest[..length]);
            rest = &rest[length..];
        }
        let pipes = !rest.starts_with("||");
        rest = rest.trim_start_matches(is_separator);
        Some(Piece { text, pipes })
    })
}

/// The first word, and what follows the blanks after it.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn is_separator(character: char) -> bool {
    character == '|' || character.is_whitespace()
}
