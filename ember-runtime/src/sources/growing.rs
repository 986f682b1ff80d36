//! Finds the block of a streaming text of which more may come.

use ember_format::Block;
use ember_format::html::{Token, Tokens};

/// What the host adds to balance a text that is not finished.
const MADE_UP: [char; 4] = ['*', '"', '`', '~'];

/// Gives the start of the last block, if that is not whole, and makes it show as it should so far.
pub fn growing_block(blocks: &mut [Block], text: &str, received: &str) -> Option<usize> {
    let last = blocks.last_mut()?;
    let rest = text[last.span.end..].trim_end().trim_end_matches(MADE_UP);
    let is_followed = !rest.trim().is_empty();
    if last.fenced() {
        last.closed &= is_followed || !ember_format::ends_inside_fence(received);
        return (!last.closed).then_some(last.span.start);
    }
    let markup = &text[last.span.clone()];
    let is_open = leaves_an_element_open(markup);
    // The scanner ends such a block at its last tag, but the words after that are on their way in.
    if is_open && last.body.starts_with(markup) && !rest.contains("\n\n") {
        last.body.insert_str(markup.len(), rest);
        last.span.end += rest.len();
    }
    (is_open || !is_followed || rest.trim_start().starts_with('<')).then_some(last.span.start)
}

fn leaves_an_element_open(markup: &str) -> bool {
    // Only elements that need an end tag, and that cards are made of.
    let counts = |name: &str| {
        matches!(
            name,
            "div" | "span" | "section" | "details" | "table" | "button" | "body"
        )
    };
    let depth = |token| match token {
        Token::Start(tag) if counts(&tag.name) => 1,
        Token::End(tag) if counts(&tag.name) => -1,
        _ => 0,
    };
    Tokens::new(markup).map(depth).sum::<isize>() > 0
}
