//! Why no part of a script runs.

use ember_text::{Text, text};

/// The most commands in one script.
pub const MAX_COMMANDS: usize = 20;

/// Why no part of a script runs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.text())]
#[non_exhaustive]
pub enum Error {
    /// A command that Ember does not run, as it was written.
    UnknownCommand(String),
    /// An option of `/send` that would speak as somebody else or in another place.
    SendOption(String),
    /// A command that Ember runs, with an argument that it does not take, such as `/hide name=`.
    Argument(String),
    /// `/send` has no text, of its own or from the pipe.
    NoText,
    /// The command, and the argument that it cannot do without.
    Missing(String, &'static str),
    /// There are more than [`MAX_COMMANDS`].
    TooMany,
}

impl Error {
    /// In words that can be translated.
    pub fn text(&self) -> Text {
        match self {
            Self::UnknownCommand(command) | Self::Argument(command) => text!(
                "triggerSlash does not run {} in Ember",
                format!("{command:.60}")
            ),
            Self::SendOption(option) => text!(
                "/send {}= is not available in Ember; an app sends as the user, at the end of the chat",
                option
            ),
            Self::NoText => text!("/send needs a text"),
            Self::Missing(command, argument) => {
                text!("{} lacks its argument `{}`", command, *argument)
            }
            Self::TooMany => text!(
                "triggerSlash runs at most {} commands at a time",
                MAX_COMMANDS
            ),
        }
    }

    /// Whether SillyTavern would take what Ember refuses. If not, the script is at fault.
    pub fn is_unsupported(&self) -> bool {
        matches!(
            self,
            Self::UnknownCommand(_) | Self::SendOption(_) | Self::Argument(_)
        )
    }
}
