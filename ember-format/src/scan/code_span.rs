//! Inline code, in which nothing is a block.

use super::tag::starts_block;
use super::text::{run_length, starts_with_marker};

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
        || starts_block(line)
}
