//! What new values change in a page, so that a frame can show them without starting again.

use ember_syntax::html::{Token, Tokens};
use serde::Serialize;

/// A text, or an attribute's value, that has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct MarkupChange {
    /// The attribute's name. A text has none, and is given as markup, without blanks at its ends.
    pub attribute: Option<String>,
    /// What it was.
    pub before: String,
    /// What it is now.
    pub after: String,
    /// Its place among those that were the same, in the page's order.
    pub nth: usize,
    /// How many those were.
    pub among: usize,
}

#[derive(PartialEq, Eq)]
enum Place {
    Text,
    Attribute(String),
    /// A script, a handler, or anything else that is read only once.
    Code,
}

/// The changes from one filling of some markup to another, and whether they are all that differs.
///
/// ```
/// let (changes, is_all) = ember_page::macros::changes("<b>5</b><b>5</b>", "<b>5</b><b>4</b>");
/// assert_eq!((&*changes[0].after, changes[0].nth, changes[0].among), ("4", 1, 2));
/// assert!(is_all);
/// ```
pub fn changes(before: &str, after: &str) -> (Vec<MarkupChange>, bool) {
    let (old, new) = (pieces(before), pieces(after));
    if !old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0)) {
        return (Vec::new(), false);
    }
    let (mut changes, mut is_all) = (Vec::new(), true);
    for (at, (piece, (place, after))) in old.iter().zip(new).enumerate() {
        let attribute = match place {
            _ if piece.1 == after => continue,
            Place::Text => None,
            Place::Attribute(name) => Some(name),
            Place::Code => {
                is_all = false;
                continue;
            }
        };
        let count = |among: &[(Place, String)]| among.iter().filter(|it| *it == piece).count();
        changes.push(MarkupChange {
            attribute,
            before: piece.1.clone(),
            after,
            nth: count(&old[..at]),
            among: count(&old),
        });
    }
    (changes, is_all)
}

fn pieces(markup: &str) -> Vec<(Place, String)> {
    let (mut pieces, mut from) = (Vec::new(), 0);
    for token in Tokens::new(markup) {
        let range = token.range();
        pieces.push((Place::Text, markup[from..range.start].trim().into()));
        from = range.end;
        let Token::Start(tag) = token else { continue };
        for attribute in &tag.attributes {
            let place = match attribute.is_handler() || attribute.name.starts_with(['@', ':']) {
                true => Place::Code,
                false => Place::Attribute(attribute.name.to_string()),
            };
            pieces.push((place, attribute.value.to_string()));
        }
        if let Some(text) = tag.text {
            let place = match &*tag.name {
                "style" | "title" => Place::Text,
                _ => Place::Code,
            };
            pieces.push((place, markup[text].trim().into()));
        }
    }
    pieces.push((Place::Text, markup[from..].trim().into()));
    pieces
}
