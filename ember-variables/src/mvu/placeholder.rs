//! The tag in a reply's stored text that a card's regex turns into its status bar.

use std::borrow::Cow;

use super::read::blocks;

/// The tag itself.
pub const PLACEHOLDER: &str = "<StatusPlaceHolderImpl/>";

const ECHO_START: &str = "<status_current_variable>";
const ECHO_END: &str = "</status_current_variable>";

/// A reply as it is stored: with the tag, and without the model's echo of the variables.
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
    if !out.contains(PLACEHOLDER) {
        out.extend(["\n\n", PLACEHOLDER]);
    }
    out
}

/// A message without the tag and without its blocks of commands, a half-written one included.
///
/// ```
/// let text = "Ouch.<UpdateVariable>…</updatevariable> Run!\n<UpdateVariable>[{";
/// assert_eq!(ember_variables::mvu::for_readers(text), "Ouch. Run!\n");
/// ```
pub fn for_readers(text: &str) -> String {
    const NAME: &str = "updatevariable";
    let (mut shown, mut copied) = (String::new(), 0);
    for block in blocks::find(text, &[NAME]) {
        shown.push_str(&text[copied..block.start]);
        let closer = if block.is_closed { NAME.len() + 3 } else { 0 };
        copied = block.start + NAME.len() + 2 + block.body.len() + closer;
    }
    without_placeholder(&(shown + &text[copied..])).into_owned()
}

/// A prompt's text without the tag and the line break before it.
pub fn without_placeholder(text: &str) -> Cow<'_, str> {
    if !text.contains(PLACEHOLDER) {
        return Cow::Borrowed(text);
    }
    let without = |text: &str, start| text.replace(&format!("{start}{PLACEHOLDER}"), "");
    Cow::Owned(without(&without(text, "\r\n"), "\n"))
}
