//! Joins the parts of a reply that Continue has left on both sides of the placeholder.

use std::borrow::Cow;

/// The tag in a reply's stored text that a card's regex turns into its status bar.
pub const PLACEHOLDER: &str = "<StatusPlaceHolderImpl/>";

/// A reply as the model wrote it, before and after Continue.
pub fn joined(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once(PLACEHOLDER) else {
        return text.into();
    };
    let mut out = first.to_owned();
    for piece in rest.split(PLACEHOLDER) {
        out.truncate(without_gap(&out).0.len());
        // The model saw a line end here, so these did not go on in the same line.
        if ["_.", "```"]
            .iter()
            .any(|it| piece.trim_start_matches(' ').starts_with(it))
        {
            out.push('\n');
        }
        out.push_str(piece);
    }
    out.into()
}

/// The text before the tag without the blank line that was added with it, and whether it had one.
pub fn without_gap(before: &str) -> (&str, bool) {
    let prose = (before.strip_suffix("\n\n")).or_else(|| before.strip_suffix("\r\n\r\n"));
    (prose.unwrap_or(before), prose.is_some())
}
