//! Line numbers, counted as a browser counts them.

use std::borrow::Cow;

/// The source as a browser's parser sees it: no byte order mark, and only `\n` ending lines.
pub fn normalize(source: &str) -> Cow<'_, str> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    if source.contains('\r') {
        source.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        source.into()
    }
}

/// Maps offsets in a piece of text to lines of the app's source.
pub(crate) struct Lines {
    first: usize,
    last: usize,
    breaks: Vec<usize>,
}

impl Lines {
    /// For text that starts on line `first`.
    pub fn new(text: &str, first: usize) -> Self {
        Self::between(text, first, usize::MAX)
    }

    /// For the value of a string, whose `\n` escapes are not lines of the source.
    pub fn between(text: &str, first: usize, last: usize) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at).collect();
        Self {
            first,
            last,
            breaks,
        }
    }

    pub fn at(&self, offset: usize) -> usize {
        (self.first + self.breaks.partition_point(|&at| at < offset)).min(self.last)
    }
}
