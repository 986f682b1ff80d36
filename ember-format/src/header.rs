//! Divides a block's body into its manifest or front matter and its source.

use std::ops::Range;

use crate::Form;

pub(crate) struct Parts {
    /// The YAML, without its `---` lines.
    #[cfg_attr(not(feature = "yaml"), allow(dead_code))]
    pub header: Option<Range<usize>>,
    /// Where the source starts.
    pub source: usize,
}

pub(crate) fn split(form: Form, body: &str) -> Parts {
    let whole = Parts {
        header: None,
        source: 0,
    };
    let top = body.len() - body.trim_start_matches(is_blank).len();
    let first = body[top..].split_inclusive('\n').next().unwrap_or_default();
    let start = match form {
        Form::Javascript | Form::Ember if is_separator(first) => top + first.len(),
        Form::Ember => 0,
        _ => return whole,
    };
    let mut end = start;
    for line in body[start..].split_inclusive('\n') {
        if is_separator(line) {
            let rest = &body[end + line.len()..];
            // Ember 4 drops the blanks after front matter and keeps those after a manifest.
            let source = if form == Form::Ember {
                rest
            } else {
                rest.trim_start_matches(is_blank)
            };
            return Parts {
                header: Some(start..end),
                source: body.len() - source.len(),
            };
        }
        end += line.len();
    }
    whole
}

fn is_separator(line: &str) -> bool {
    line.trim() == "---"
}

/// What JavaScript's `trim` removes, on which digests depend.
pub(crate) fn is_blank(c: char) -> bool {
    c == '\u{feff}' || c.is_whitespace() && c != '\u{85}'
}
