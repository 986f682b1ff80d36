//! A part of a message that Ember shows in the host's place.

use std::ops::Range;

use crate::form::Form;
use crate::header;

/// A block that [`scan`](crate::scan) found. Ranges are byte offsets into the scanned text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// From the opening marker or first tag to the end of the closing marker or last tag.
    pub span: Range<usize>,
    /// The source, after any manifest or front matter. Lines after its first keep their prefixes.
    pub source_span: Range<usize>,
    /// The content, without the prefixes of quotations and lists. An unfenced [`Form::Static`]
    /// block is followed by the `<style>` elements elsewhere in the message that it relies on.
    /// Blank lines stand in for any [`prose`](Self::prose).
    pub body: String,
    /// For an unfenced app, the `<style>` elements elsewhere in the message that it relies on.
    /// They are no part of its source or its digest.
    pub borrowed_styles: String,
    /// What kind of block it is.
    pub form: Form,
    /// False for a fence without its closer, and for markup that ends inside a script or a tag.
    pub closed: bool,
    pub(crate) fence: Option<Fence>,
    /// What keeps a new line inside the block's quotations and lists.
    pub(crate) prefix: String,
    pub(crate) prose: Prose,
}

/// Text within a block's span that belongs to the message, by its side of what the block draws.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Prose {
    pub span: Range<usize>,
    pub above: bool,
}

/// The lengths of a fence's markers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fence {
    pub opener: usize,
    pub closer: usize,
}

impl Block {
    /// Whether the block is a fence, and not bare markup.
    pub fn fenced(&self) -> bool {
        self.fence.is_some()
    }

    /// The prose between an unfenced script and its markup, to show above and below the block.
    ///
    /// ```
    /// let text = "<p id=hp></p>\n*Ouch.*\n<script>show('hp')</script>";
    /// assert_eq!(ember_format::scan(text)[0].prose(text), ("", "\n*Ouch.*\n"));
    /// ```
    pub fn prose<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let prose = &text[self.prose.span.clone()];
        if self.prose.above {
            (prose, "")
        } else {
            ("", prose)
        }
    }

    /// The body without its manifest or front matter, whether or not those are valid.
    pub fn source(&self) -> &str {
        &self.body[header::split(self.form, &self.body).source..]
    }

    /// How many lines of the body come before the source.
    pub fn source_line(&self) -> usize {
        self.body[..self.body.len() - self.source().len()]
            .matches('\n')
            .count()
    }
}

/// A marker of at least `shortest` marks that is longer than any run of them in `content`.
pub(crate) fn marker_for(content: &str, mark: char, shortest: usize) -> String {
    let longest = content
        .split(|c| c != mark)
        .map(str::len)
        .max()
        .unwrap_or(0);
    mark.to_string().repeat(shortest.max(longest + 1))
}
