//! One command, read from its part of a script.

use super::error::Error;
use super::name::{Name, Verb};
use super::split::first_word;

/// Stands in a command's texts for the result of the one before, where only running that can tell it.
const PIPE: &str = "{{pipe}}";
const LAST_MESSAGE: &str = "{{lastMessageId}}";

/// One command that Ember runs. Its texts may hold macros, so its numbers are texts too.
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
    /// `/regenerate`: asks for a reply in the place of the last one.
    Regenerate {
        /// The script waits for the reply.
        wait: bool,
    },
    /// `/continue`: has the model go on with the last message.
    Continue {
        /// The script waits for the reply.
        wait: bool,
    },
    /// `/swipe`: shows the last reply's next swipe, or asks for one.
    Swipe {
        /// The script waits for the reply.
        wait: bool,
        /// It shows the swipe before.
        back: bool,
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
    /// `/pass`: gives its text to the next command.
    Pass {
        /// The result.
        text: String,
    },
    /// `/buttons`: lets the user choose.
    Buttons {
        /// A list in JSON, or the name of a variable that holds one.
        labels: String,
        /// The question.
        text: String,
        /// The result is a list of any number of the labels.
        multiple: bool,
    },
    /// `/sys` and `/sendas`: add a message that is not the user's.
    Add {
        /// The message.
        text: String,
        /// It is the narrator's, and not a character's.
        narrates: bool,
        /// Empty for the usual one.
        name: String,
        /// The position that it is to have. Empty for the end.
        at: String,
    },
    /// `/hide` and `/unhide`: keep messages out of the prompt, or let them back in.
    Hide {
        /// Such as `3` or `2-5`.
        range: String,
        /// False for `/unhide`.
        hidden: bool,
    },
    /// `/cut`: deletes messages.
    Cut {
        /// Such as `3` or `2-5`.
        range: String,
    },
    /// `/del`: deletes the last messages.
    DeleteLast {
        /// How many.
        count: String,
    },
    /// `/branch-create`: copies the chat up to a message, and opens the copy.
    Branch {
        /// The last message of the copy.
        message: String,
    },
    /// `/checkpoint-create`: copies the chat up to a message, which then links to the copy.
    Checkpoint {
        /// The last message of the copy.
        message: String,
        /// Empty to have one made up.
        name: String,
    },
    /// `/checkpoint-go`: opens a checkpoint.
    OpenCheckpoint {
        /// The message that links to it.
        message: String,
    },
    /// `/checkpoint-exit`: opens the chat that this one was made from.
    OpenParent,
    /// `/getvar`
    GetVariable {
        /// Which one.
        variable: Variable,
    },
    /// `/setvar`
    SetVariable {
        /// Which one.
        variable: Variable,
        /// Its new value.
        value: String,
        /// What a member's value is turned into, such as `number`. Empty to leave it a text.
        #[serde(rename = "as")]
        as_type: String,
    },
    /// `/addvar`, `/incvar` and `/decvar`
    AddToVariable {
        /// Which one.
        variable: Variable,
        /// A number to add, or a text to append.
        value: String,
    },
    /// `/flushvar`
    DeleteVariable {
        /// Which one.
        variable: Variable,
    },
}

/// A variable that a command names.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "SlashVariable"))]
pub struct Variable {
    /// Otherwise it is the chat's.
    pub global: bool,
    /// Never empty.
    pub key: String,
    /// One member of the JSON that it holds. Empty for all of it.
    pub index: String,
}

impl Command {
    /// `pipe` is the result of the command before. If it `is_handed_on`, it stands for a missing text.
    pub(super) fn read(command: &str, pipe: &str, is_handed_on: bool) -> Result<Self, Error> {
        let (word, mut rest) = first_word(command);
        let name = Name::of(word).ok_or_else(|| Error::UnknownCommand(word.into()))?;
        let mut options = Vec::new();
        while let Some((option, after)) = rest.split_once('=').filter(|it| name.has_option(it.0)) {
            let (value, after) = option_value(after);
            options.push((option, value.replacen(PIPE, pipe, 1)));
            rest = after.trim_start();
        }
        let given = |wanted: &str| Some(&options.iter().rfind(|it| it.0 == wanted)?.1);
        let option = |wanted: &str| given(wanted).cloned().unwrap_or_default();
        let is_on = |wanted: &str| matches!(&*option(wanted).to_lowercase(), "true" | "on" | "1");
        let own_text = rest.trim_end().replacen(PIPE, pipe, 1);
        let text = match rest.trim_end() {
            "" if is_handed_on => pipe.to_owned(),
            _ => own_text.clone(),
        };
        let needed = |value: String, argument| match value.is_empty() {
            true => Err(Error::Missing(word.into(), argument)),
            false => Ok(value),
        };
        let or_last = |id: String| {
            if id.is_empty() {
                LAST_MESSAGE.into()
            } else {
                id
            }
        };
        let key = given("key").or(given("name")).cloned();
        let variable = |key: Option<String>| {
            Ok::<_, Error>(Variable {
                global: name.is_global,
                key: needed(key.unwrap_or_default(), "key")?,
                index: option("index"),
            })
        };
        let wait = is_on("await");
        Ok(match name.verb {
            Verb::Send => match ["name", "at"].into_iter().find(|it| given(it).is_some()) {
                Some(option) => return Err(Error::SendOption(option.into())),
                None if text.is_empty() => return Err(Error::NoText),
                None => Self::Send { text },
            },
            Verb::Trigger => Self::Trigger { wait, member: text },
            Verb::Regenerate => Self::Regenerate { wait },
            Verb::Continue if own_text.is_empty() => Self::Continue { wait },
            Verb::Continue => return Err(Error::Argument(format!("{word} {own_text}"))),
            Verb::Swipe => Self::Swipe {
                wait,
                back: option("direction").eq_ignore_ascii_case("left"),
            },
            Verb::SetInput => Self::SetInput { text },
            Verb::Echo => Self::Echo {
                text,
                title: option("title"),
            },
            Verb::Pass => Self::Pass { text },
            Verb::Buttons => Self::Buttons {
                labels: needed(option("labels"), "labels")?,
                text,
                multiple: is_on("multiple"),
            },
            Verb::Narrate | Verb::SendAs => Self::Add {
                text: needed(text, "text")?,
                narrates: name.verb == Verb::Narrate,
                name: option("name"),
                at: option("at"),
            },
            Verb::Hide | Verb::Unhide if given("name").is_some() => {
                return Err(Error::Argument(format!("{word} name=")));
            }
            Verb::Hide | Verb::Unhide => Self::Hide {
                range: or_last(text),
                hidden: name.verb == Verb::Hide,
            },
            Verb::Cut => Self::Cut {
                range: needed(text, "range")?,
            },
            Verb::Delete => Self::DeleteLast {
                count: needed(text, "count")?,
            },
            Verb::Branch => Self::Branch {
                message: or_last(given("mesId").cloned().unwrap_or(text)),
            },
            Verb::Checkpoint => Self::Checkpoint {
                message: or_last(option("mesId")),
                name: text,
            },
            Verb::OpenCheckpoint => Self::OpenCheckpoint {
                message: or_last(given("mesId").cloned().unwrap_or(text)),
            },
            Verb::OpenParent => Self::OpenParent,
            Verb::GetVariable => Self::GetVariable {
                variable: variable(key.or(Some(text)))?,
            },
            Verb::SetVariable => Self::SetVariable {
                variable: variable(key)?,
                value: unquoted(text),
                as_type: option("as"),
            },
            Verb::AddToVariable => Self::AddToVariable {
                variable: variable(key)?,
                value: unquoted(text),
            },
            Verb::Increment | Verb::Decrement => Self::AddToVariable {
                variable: variable(Some(text))?,
                value: if name.verb == Verb::Increment {
                    "1"
                } else {
                    "-1"
                }
                .into(),
            },
            Verb::DeleteVariable => Self::DeleteVariable {
                variable: variable(Some(text))?,
            },
        })
    }

    /// What it pipes on, which is [`PIPE`] where only running it can tell.
    pub(super) fn result(&self) -> &str {
        match self {
            Self::SetInput { text } | Self::Echo { text, .. } | Self::Pass { text } => {
                if text.contains("{{") { PIPE } else { text }
            }
            Self::Buttons { .. }
            | Self::Branch { .. }
            | Self::Checkpoint { .. }
            | Self::GetVariable { .. }
            | Self::SetVariable { .. }
            | Self::AddToVariable { .. } => PIPE,
            _ => "",
        }
    }
}

/// The value that `text` starts with, and what follows it. Quotes and a list's brackets hold blanks.
fn option_value(text: &str) -> (String, &str) {
    let (mut depth, mut is_quoted, mut is_escaped) = (0_usize, false, false);
    let ends = |character: char| {
        match character {
            _ if std::mem::take(&mut is_escaped) => return false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        character.is_whitespace() && !is_quoted && depth == 0
    };
    let (value, rest) = match text.split_once(ends) {
        None if is_quoted || depth > 0 => first_word(text),
        found => found.unwrap_or((text, "")),
    };
    (unquoted(value.into()), rest)
}

fn unquoted(text: String) -> String {
    match text.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        Some(inner) if !inner.replace("\\\"", "").contains('"') => inner.replace("\\\"", "\""),
        _ => text,
    }
}
