//! A part of a message that Ember shows in the host's place.

use std::ops::Range;

use crate::header;

/// What kind of block it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// A `javascript` or `js` fence, perhaps with front matter.
    Javascript,
    /// Markup that needs a frame, for its scripts, handlers or controls.
    Html,
    /// An `ember` fence: a manifest, a `---` line and the source.
    Ember,
    /// Markup without scripts or controls, for a sanitizer to show in the page.
    Static,
}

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

/// `text` with new source in one of its blocks, which must come from scanning that same text.
///
/// The manifest or front matter, the prefixes of quotations and lists, the line endings and any
/// [`prose`](Block::prose) stay. The fence grows if the new source has markers in it.
///
/// ```
/// let text = "> ```js\n> old();\n> ```";
/// let block = &ember_format::scan(text)[0];
/// assert_eq!(
///     ember_format::replace_source(text, block, "a('```');\nb();"),
///     "> ````js\n> a('```');\n> b();\n> ````",
/// );
/// ```
pub fn replace_source(text: &str, block: &Block, new_source: &str) -> String {
    let Block {
        span,
        source_span,
        prefix,
        ..
    } = block;
    if new_source == block.source() {
        return text.to_owned();
    }
    let first_break = text[span.clone()]
        .find('\n')
        .map(|at| span.start + at)
        .or_else(|| text.find('\n'));
    let crlf = first_break.is_some_and(|at| text[..at].ends_with('\r'));
    let line_break = format!("{}{prefix}", if crlf { "\r\n" } else { "\n" });
    let source = new_source.replace("\r\n", "\n").replace('\n', &line_break);
    let (above, below) = block.prose(text);
    let before = [&text[..span.start], above].concat();
    let after = [below, &text[span.end..]].concat();
    let Some(fence) = block.fence else {
        // Bare markup is a block only by what it holds, so other source gets a fence.
        let bare = format!("{before}{source}{after}");
        if crate::scan(&bare)
            .iter()
            .any(|found| found.closed && found.span == (before.len()..before.len() + source.len()))
        {
            return bare;
        }
        let marker = marker_for(new_source, '`', 3);
        let own_line = |rest: &str| {
            if rest.trim_matches([' ', '\t', '\r', '>']).is_empty() {
                ""
            } else {
                line_break.as_str()
            }
        };
        let lead = own_line(before.rsplit('\n').next().unwrap_or_default());
        let trail = own_line(after.split('\n').next().unwrap_or_default());
        return format!(
            "{before}{lead}{marker}html{line_break}{source}{line_break}{marker}{trail}{after}"
        );
    };
    let marker = marker_for(
        new_source,
        char::from(text.as_bytes()[span.start]),
        fence.opener,
    );
    let head = &text[span.start + fence.opener..source_span.start];
    // A block without source may end on the line of its marker or of its `---`.
    let head_break = match (source_span.is_empty(), head.rsplit_once('\n')) {
        (true, Some((_, ""))) => prefix.as_str(),
        (true, Some((_, last))) if last.trim_matches([' ', '\t', '>']).is_empty() => "",
        (true, _) => &line_break,
        (false, _) => "",
    };
    let tail = &text[source_span.end..span.end - fence.closer];
    let tail = if tail.starts_with(['\r', '\n']) {
        tail
    } else {
        &line_break
    };
    let closer = if fence.closer > marker.len() {
        &text[span.end - fence.closer..span.end]
    } else {
        &marker
    };
    // An unlabelled fence is a block only while its content starts like markup.
    let unlabelled = head
        .lines()
        .next()
        .is_some_and(|info| info.trim().is_empty());
    let label = if unlabelled && !crate::scan::is_markup(new_source) {
        "html"
    } else {
        ""
    };
    format!("{before}{marker}{label}{head}{head_break}{source}{tail}{closer}{after}")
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
