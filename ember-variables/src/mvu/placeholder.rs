//! The tag in a reply's stored text that a card's regex turns into its status bar.

use std::borrow::Cow;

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

/// A prompt's text without the tag and the line break before it.
pub fn without_placeholder(text: &str) -> Cow<'_, str> {
    if !text.contains(PLACEHOLDER) {
        return Cow::Borrowed(text);
    }
    let without = |text: &str, start| text.replace(&format!("{start}{PLACEHOLDER}"), "");
    Cow::Owned(without(&without(text, "\r\n"), "\n"))
}
