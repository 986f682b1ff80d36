//! Makes a fetched stylesheet fit to stand in a `style` element.

use ember_analysis::join_address;

/// `css` on one line, without `<`, and with its addresses made absolute.
pub(super) fn inline(css: &str, base: &str) -> String {
    let lower = css.to_ascii_lowercase();
    let (mut written, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(found) = lower[at..].find(['(', '@']) {
        let start = at + found;
        at = start + 1;
        let is_url = lower[..at].ends_with("url(");
        let rest = match lower[start..].strip_prefix("@import") {
            Some(rest) => rest.trim_start(),
            None if is_url => lower[at..].trim_start(),
            None => continue,
        };
        let (rest, closer) = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => (&rest[1..], quote),
            _ if is_url => (rest, ')'),
            _ => continue,
        };
        let from = css.len() - rest.len();
        at = from + rest.find(closer).unwrap_or(rest.len());
        let address = css[from..at].trim();
        let is_local = address.is_empty() || address.starts_with('#') || rest.starts_with("data:");
        if !is_local && let Some(absolute) = join_address(base, address) {
            written.extend([&css[copied..from], &absolute]);
            copied = at;
        }
    }
    (written + &css[copied..])
        .replace("\\\n", "")
        .replace('\n', " ")
        .replace('<', "\\3c ")
}
