//! Changes one block's source inside its message.

use crate::block::{Block, marker_for};
use crate::scan::{is_markup, scan};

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
        if scan(&bare)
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
    let label = if unlabelled && !is_markup(new_source) {
        "html"
    } else {
        ""
    };
    format!("{before}{marker}{label}{head}{head_break}{source}{tail}{closer}{after}")
}
