//! A message's commands as a list, which can be compared, stored and run without the message.

use serde_json::Value;

use super::command::{Command, Verb};
use super::read::host_macros::Masked;
use super::read::{argument, commands, lines, operations};

/// What an operation does. Its other keys are remarks.
const OPERATION_KEYS: [&str; 5] = ["op", "from", "path", "to", "value"];

/// Each command that counts in `text`, in order: one for a call, one for an item of a patch.
///
/// Two texts that differ only in prose and blanks give the same list. A call keeps its reason, which
/// `display_data` shows, and SillyTavern's macros stay as they were written.
///
/// ```
/// let text = "She pays. _.add('gold', -3); // toll
///     <JSONPatch>[{ path: '/hp', op: 'delta', value: -{{roll:d6}} }]</JSONPatch>";
/// assert_eq!(
///     ember_variables::mvu::commands_in(text),
///     ["_.add('gold',-3);//toll", r#"{"op":"delta","path":"/hp","value":-{{roll:d6}}}"#]
/// );
/// ```
pub fn commands_in(text: &str) -> Vec<String> {
    let masked = Masked::new(text);
    let found = commands::find(&masked.text).into_iter().flatten();
    let written = found.map(|command| match command.pointers.is_empty() {
        true => call(&command),
        false => operation(&command),
    });
    written.map(|it| masked.restore(&it)).collect()
}

/// Whether the text has a tracker's block with its end, if only an empty one.
pub fn has_tracker_block(text: &str) -> bool {
    lines::blocks(text).iter().any(|it| it.1)
}

/// Like [`commands_in`] for an answer that is to be a tracker's block and nothing else, so that it
/// can do without the tags. `None` if it is cut off.
pub fn commands_in_lines(answer: &str) -> Option<Vec<String>> {
    match lines::blocks(answer).last() {
        Some((_, is_closed)) => is_closed.then(|| commands_in(answer)),
        None => {
            let last = answer.rsplit_once("</think>").map_or(answer, |it| it.1);
            Some(commands_in(&format!(
                "<TrackerUpdate>\n{last}\n</TrackerUpdate>"
            )))
        }
    }
}

/// One of [`commands_in`] as far as it says what to do.
///
/// ```
/// use ember_variables::mvu::without_reason;
///
/// assert_eq!(without_reason("_.set('a',');//');//see http://b"), "_.set('a',');//');");
/// ```
pub fn without_reason(command: &str) -> &str {
    if !command.contains(");//") {
        return command;
    }
    let masked = Masked::new(command);
    let read = commands::find(&masked.text).into_iter().flatten().next();
    let reason = read.map(|it| masked.restore(&it.reason));
    (reason.and_then(|it| command.strip_suffix(&it)?.strip_suffix("//"))).unwrap_or(command)
}

/// A text that reads back as exactly these commands.
pub fn text_of(commands: &[String]) -> String {
    let line = |command: &String| match command.starts_with('{') {
        true => format!("<JSONPatch>[{command}]</JSONPatch>\n"),
        false => format!("{command}\n"),
    };
    commands.iter().map(line).collect()
}

fn call(command: &Command) -> String {
    let is_path = |at| at == 0 || command.verb == Verb::Delete;
    let args = (command.args.iter().enumerate()).map(|(at, it)| match is_path(at) {
        true => it.clone(),
        false => argument::tidied(it),
    });
    let call = format!(
        "_.{}({});",
        command.verb.name(),
        Vec::from_iter(args).join(",")
    );
    match !command.reason.is_empty() {
        true => format!("{call}//{}", command.reason),
        false => call,
    }
}

fn operation(command: &Command) -> String {
    let mut item: Value = serde_json::from_str(&command.source).unwrap_or_default();
    let members = OPERATION_KEYS.iter();
    let item: Value = (members.filter_map(|key| Some((*key, item.get_mut(key)?.take())))).collect();
    operations::without_tags(&item.to_string())
}
