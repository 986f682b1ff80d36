//! Finds the text between a pair of tags, and inside a fence.

pub struct Block<'a> {
    /// The byte offset of the opening tag.
    pub start: usize,
    pub body: &'a str,
    pub is_closed: bool,
}

/// The blocks with one of these lower-case names. A new opening tag abandons an open block.
pub fn find<'a>(text: &'a str, names: &[&str]) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let block = |(start, name): (usize, &str), end, is_closed| Block {
        start,
        body: &text[start + name.len() + 2..end],
        is_closed,
    };
    for (at, _) in text.match_indices('<') {
        let closes = text[at..].starts_with("</");
        let rest = &text.as_bytes()[at + 1 + usize::from(closes)..];
        let is_here = |name: &&str| {
            rest.get(name.len()) == Some(&b'>')
                && rest[..name.len()].eq_ignore_ascii_case(name.as_bytes())
        };
        let Some(name) = names.iter().copied().find(is_here) else {
            continue;
        };
        let ended = if closes {
            open.take_if(|it| it.1 == name)
        } else {
            open.replace((at, name))
        };
        blocks.extend(ended.map(|it| block(it, at, closes)));
    }
    blocks.extend(open.map(|it| block(it, text.len(), false)));
    blocks
}

/// `body` without a fence around it. Its first line keeps its indentation.
pub fn unfenced(body: &str) -> &str {
    let inside = body.trim_start().strip_prefix("```").map_or(body, |rest| {
        let rest = rest.trim_start_matches(['`', ' ']);
        rest.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || "_-".contains(it))
    });
    let inside = inside.trim_end();
    inside
        .strip_suffix("```")
        .map_or(inside, |it| it.trim_end_matches('`'))
}
