//! The part of SillyTavern's slash commands that `triggerSlash` runs.
//!
//! No part of a script ever reaches the host's parser. The whole script is read before any of it
//! runs, so one that is half supported does nothing.

mod command;
mod error;
mod name;
mod split;

pub use command::{Command, Variable};
pub use error::{Error, MAX_COMMANDS};
pub use name::Name;
pub use split::{Piece, first_word, split};

/// The commands of `script`, each with what is piped into it.
///
/// ```
/// use ember_syntax::slash::{Command, parse};
///
/// let send = Command::Send { text: "Fight | Flee".into() };
/// let trigger = Command::Trigger { wait: false, member: "Ash".into() };
/// assert_eq!(parse("/send Fight | Flee |/trigger Ash")?, [send, trigger]);
/// assert_eq!(parse("/getvar way | /send")?[1], Command::Send { text: "{{pipe}}".into() });
/// assert!(parse("/send Hi | /delchat").unwrap_err().is_unsupported());
/// # Ok::<(), ember_syntax::slash::Error>(())
/// ```
pub fn parse(script: &str) -> Result<Vec<Command>, Error> {
    let mut commands = Vec::new();
    let (mut pipe, mut is_handed_on) = (String::new(), false);
    for piece in split(script, &['/']) {
        if commands.len() == MAX_COMMANDS {
            return Err(Error::TooMany);
        }
        let command = Command::read(&piece.text, &pipe, is_handed_on)?;
        (pipe, is_handed_on) = (command.result().into(), piece.pipes);
        commands.push(command);
    }
    Ok(commands)
}
