//! Reads the answer of a model that was asked for nothing but commands.
//!
//! Such an answer may lack its tags, or wrap the list in JSON of its own. But half of an update is
//! worse than none, so one that was cut off does not count at all.

use ember_text::{Text, text};

use super::commands_in;
use super::read::{blocks, commands, operations};
use super::reason::{Reason, Skipped, excerpt};

const BLOCKS: [&str; 3] = ["updatevariable", "variableupdate", "update"];
const PATCHES: [&str; 2] = ["jsonpatch", "json_patch"];
const REASONING: [&str; 3] = ["think", "thinking", "reasoning"];

/// The commands of an answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answered {
    /// As [`commands_in`] gives them. With none, the model has said that nothing changes.
    pub commands: Vec<String>,
    /// Those that could not be read.
    pub unread: Vec<Skipped>,
}

/// Why an answer is of no use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.text())]
pub enum Unusable {
    /// It has no text.
    Empty,
    /// It ends before its commands do.
    CutOff,
    /// It is a refusal or nonsense, which starts like this.
    NoCommands(String),
}

impl Unusable {
    /// In words that can be translated.
    pub fn text(&self) -> Text {
        match self {
            Self::Empty => text!("its answer was empty"),
            Self::CutOff => text!("its answer was cut off"),
            Self::NoCommands(start) => text!("its answer has no update: {}", start),
        }
    }
}

/// The answer without the reasoning that it starts with.
pub fn without_reasoning(answer: &str) -> Result<&str, Unusable> {
    let answer = answer.trim_start_matches('\u{feff}').trim();
    let first = blocks::find(answer, &REASONING).into_iter().next();
    let rest = match first.filter(|it| it.start == 0) {
        Some(block) if !block.is_closed => return Err(Unusable::CutOff),
        Some(block) => {
            let end = block.body.as_ptr().addr() - answer.as_ptr().addr() + block.body.len();
            answer[end..].split_once('>').map_or("", |it| it.1).trim()
        }
        None => answer,
    };
    (!rest.is_empty()).then_some(rest).ok_or(Unusable::Empty)
}

/// Of several update blocks, the last counts.
///
/// ```
/// use ember_variables::mvu::{Unusable, read_answer};
///
/// let bare = r#"Sure! [{"op": "delta", "path": "/gold", "value": -3}]"#;
/// assert_eq!(read_answer(bare).unwrap().commands.len(), 1);
/// assert_eq!(read_answer(&bare[..30]), Err(Unusable::CutOff));
/// assert!(read_answer("<UpdateVariable></UpdateVariable>").unwrap().commands.is_empty());
/// ```
pub fn read_answer(answer: &str) -> Result<Answered, Unusable> {
    let answer = without_reasoning(answer)?;
    let is_mention = |it: &blocks::Block| {
        let first = it.body.trim_start_matches([' ', '\t']);
        !it.is_closed && !first.is_empty() && !first.starts_with(['\r', '\n', '<', '[', '{', '_'])
    };
    let block = (blocks::find(answer, &BLOCKS).into_iter()).rfind(|it| !is_mention(it));
    let body = block.as_ref().map_or(answer, |it| it.body);
    let patch = blocks::find(body, &PATCHES).pop();
    let is_closed = block.as_ref().is_some_and(|it| it.is_closed);
    let has_whole_list = body.trim_end_matches(['`', ' ', '\r', '\n']).ends_with(']')
        || patch.as_ref().is_some_and(|it| it.is_closed);
    let is_unclosed = (block.is_some() || patch.is_some()) && !has_whole_list;
    let text = format!("<UpdateVariable>\n{body}\n</UpdateVariable>");
    let commands = commands_in(&text);
    let unread = Vec::from_iter(commands::find(&text).into_iter().filter_map(Result::err));
    if !is_closed && (is_unclosed || has_open_list(body))
        || unread.iter().any(|it| it.reason == Reason::Unclosed)
    {
        return Err(Unusable::CutOff);
    }
    let squeezed = body.replace(char::is_whitespace, "");
    let has_empty_list = blocks::unfenced(body).replace(char::is_whitespace, "") == "[]"
        || ["atch>[]", "atch\":[]"]
            .iter()
            .any(|it| squeezed.contains(it));
    let says_none = is_closed && unread.is_empty()
        || has_empty_list && unread.iter().all(|it| it.reason == Reason::Unreadable);
    match () {
        () if !commands.is_empty() => Ok(Answered { commands, unread }),
        () if says_none => Ok(Answered::default()),
        () => Err(Unusable::NoCommands(excerpt(answer))),
    }
}

/// Whether the first list of operations in the text lacks its end.
fn has_open_list(text: &str) -> bool {
    let mut starts = text.match_indices(['[', '{']).map(|it| &text[it.0..]);
    let Some(start) = starts.find(|it| operations::starts_list(it)) else {
        return false;
    };
    let list = operations::read(start);
    let count = |brace| start[..list.length].matches(brace).count();
    // Operations without a list around them end with the last one's brace.
    !list.is_whole && (start.starts_with('[') || count('{') > count('}'))
}

/// A prompt's text without its whole blocks of commands, which a model would imitate.
///
/// ```
/// let text = "Ouch.\n<UpdateVariable>_.add('hp', -1);</UpdateVariable> See <UpdateVariable>.";
/// assert_eq!(ember_variables::mvu::without_updates(text), "Ouch. See <UpdateVariable>.");
/// ```
pub fn without_updates(text: &str) -> String {
    let (mut kept, mut copied) = (String::new(), 0);
    for block in blocks::find(text, &BLOCKS[..1]) {
        let end = block.start + block.body.len() + 2 * BLOCKS[0].len() + "<></>".len();
        if block.is_closed && !commands_in(&text[block.start..end]).is_empty() {
            kept.push_str(text[copied..block.start].trim_end());
            copied = end;
        }
    }
    kept + &text[copied..]
}
