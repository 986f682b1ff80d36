//! Searches in message text. Every offset that they return is at an ASCII byte or at the end.

/// The offset of the line break that ends the line at `at`, or the end of the text.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |found| at + found)
}

/// How often the byte at `at` repeats.
pub(super) fn run_length(text: &str, at: usize) -> usize {
    let rest = &text.as_bytes()[at..];
    rest.iter().take_while(|byte| **byte == rest[0]).count()
}

pub(super) fn starts_with_folded(text: &str, prefix: &str) -> bool {
    text.as_bytes()
        .get(..prefix.len())
        .is_some_and(|head| head.eq_ignore_ascii_case(prefix.as_bytes()))
}

pub(super) fn starts_with_marker(text: &str) -> bool {
    text.starts_with("```") || text.starts_with("~~~")
}

/// Whether `text` starts with this tag name and no longer one.
pub(super) fn starts_with_name(text: &str, name: &str) -> bool {
    starts_with_folded(text, name)
        && text
            .as_bytes()
            .get(name.len())
            .is_some_and(|next| matches!(next, b'>' | b'/') || next.is_ascii_whitespace())
}

/// The offset just past the next end tag of this name.
pub(super) fn past_end_tag(text: &str, from: usize, name: &str) -> Option<usize> {
    let rest = &text[from..];
    let (at, _) = rest.match_indices('<').find(|(at, _)| {
        rest[at + 1..]
            .strip_prefix('/')
            .is_some_and(|tag| starts_with_name(tag, name))
    })?;
    Some(from + at + rest[at..].find('>')? + 1)
}

/// Where the inline code that opens at `at` ends, or else how far the search for its end went.
pub(super) fn code_span(text: &str, at: usize) -> Result<usize, usize> {
    let bytes = text.as_bytes();
    let length = run_length(text, at);
    let mut next = at + length;
    while let Some(byte) = bytes.get(next) {
        match byte {
            b'`' => {
                let run = run_length(text, next);
                next += run;
                if run == length {
                    return Ok(next);
                }
            }
            b'\n' if interrupts_paragraph(&text[next + 1..]) => break,
            _ => next += 1,
        }
    }
    Err(next)
}

fn interrupts_paragraph(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '\r', '>']);
    line.starts_with('\n')
        || starts_with_marker(line.trim_start_matches(['-', '*', ' ']))
        || super::tag::starts_block(line)
}

/// The offset of the line break before a line that starts at `line_start`.
pub(super) fn before_break(text: &str, line_start: usize) -> usize {
    let before = &text[..line_start];
    before.strip_suffix('\n').map_or(line_start, |line| {
        line.strip_suffix('\r').unwrap_or(line).len()
    })
}
