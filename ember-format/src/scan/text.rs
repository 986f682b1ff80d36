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

/// The offset of the line break before a line that starts at `line_start`.
pub(super) fn before_break(text: &str, line_start: usize) -> usize {
    let before = &text[..line_start];
    before.strip_suffix('\n').map_or(line_start, |line| {
        line.strip_suffix('\r').unwrap_or(line).len()
    })
}
