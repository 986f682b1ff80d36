//! The tag in a reply's stored text that a card's regex turns into its status bar.

use std::borrow::Cow;
use std::ops::Range;

use super::read::continued::{PLACEHOLDER, joined, without_gap};
use super::read::{blocks, commands, lines};

const ECHO_START: &str = "<status_current_variable>";
const ECHO_END: &str = "</status_current_variable>";

/// A reply as it is stored: with the tag, and without the model's echo of the variables.
///
/// Continue writes on after the tag. So the tag goes before a block of commands that is cut off,
/// and moves from the middle of a command or a sentence to the end.
pub fn with_placeholder(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let (mut out, mut copied) = (String::new(), 0);
    for (end, _) in lower.match_indices(ECHO_END) {
        let start = lower[copied..end].rfind(ECHO_START);
        let end = end + ECHO_END.len();
        out.push_str(&text[copied..start.map_or(end, |it| copied + it)]);
        copied = end;
    }
    out.push_str(&text[copied..]);
    let whole = joined(&out);
    let layout = commands::layout(&whole);
    if let Some((before, after)) = out.split_once(PLACEHOLDER) {
        let (prose, is_appended) = without_gap(before);
        let in_command = |it: &Range<usize>| it.start < prose.len() && prose.len() < it.end;
        let line = after.lines().next().unwrap_or_default().trim();
        let in_sentence = !line.is_empty() && !line.starts_with('<');
        if !is_appended || !(in_sentence || layout.spans.iter().any(in_command)) {
            return out;
        }
    }
    match layout.cut_off.map(|it| whole.split_at(it)) {
        Some((prose, block)) => format!("{}\n\n{PLACEHOLDER}\n{block}", prose.trim_end()),
        None => format!("{whole}\n\n{PLACEHOLDER}"),
    }
}

/// A message without the tag and without its blocks of commands, a half-written one included.
/// A block that starts in one of the ranges of `code` is part of an app's source, and stays.
///
/// ```
/// let text = "Ouch.<UpdateVariable>…</updatevariable> Run!\n<UpdateVariable>[{";
/// assert_eq!(ember_variables::mvu::for_readers(text, Vec::new), "Ouch. Run!\n");
/// ```
pub fn for_readers(text: &str, code: impl FnOnce() -> Vec<Range<usize>>) -> String {
    const NAME: &str = "updatevariable";
    let (mut shown, mut copied) = (String::new(), 0);
    let found = blocks::find(text, &[NAME]);
    let code = if found.is_empty() { Vec::new() } else { code() };
    let is_code = |at: usize| {
        let next = code.partition_point(|it| it.end <= at);
        code.get(next).is_some_and(|it| it.start < at)
    };
    for block in found.iter().filter(|it| !is_code(it.start)) {
        shown.push_str(&text[copied..block.start]);
        let closer = if block.is_closed { NAME.len() + 3 } else { 0 };
        copied = block.start + NAME.len() + 2 + block.body.len() + closer;
    }
    without_tracker_blocks(&without_placeholder(&(shown + &text[copied..]))).into_owned()
}

/// A text without a tracker's blocks, nor the fence that a model has put around one.
pub fn without_tracker_blocks(text: &str) -> Cow<'_, str> {
    let (mut out, mut copied) = (String::new(), 0);
    for (block, is_closed) in lines::blocks(text) {
        let (before, after) = (&text[copied..block.start.max(copied)], &text[block.end..]);
        let unnamed = before
            .trim_end()
            .trim_end_matches(|it: char| it.is_ascii_alphabetic());
        let opens = before.matches("```").count() % 2 == 1;
        let fenced = (unnamed.strip_suffix("```").filter(|_| opens)).zip(
            after
                .trim_start()
                .strip_prefix("```")
                .or((!is_closed).then_some(after)),
        );
        let (before, after) = fenced.unwrap_or((before, after));
        out.push_str(before);
        copied = text.len() - after.len();
    }
    match copied {
        0 => text.into(),
        _ => (out + &text[copied..]).into(),
    }
}

/// A prompt's text without the tag and the line break before it.
pub fn without_placeholder(text: &str) -> Cow<'_, str> {
    if !text.contains(PLACEHOLDER) {
        return Cow::Borrowed(text);
    }
    let without = |text: &str, start| text.replace(&format!("{start}{PLACEHOLDER}"), "");
    Cow::Owned(without(&without(text, "\r\n"), "\n"))
}
