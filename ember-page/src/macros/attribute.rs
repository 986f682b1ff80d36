//! What a browser, or Vue, makes of an attribute's value.

use ember_syntax::html::{Attribute, FRAME_ELEMENTS, Tag};
use percent_encoding::percent_decode_str;

/// Elements whose attributes decide what is loaded or run.
const LOADERS: [&str; 4] = ["base", "link", "meta", "script"];
/// Attributes that can be followed as links, and those that give SVG's animations their values.
const LINKS: [&str; 8] = [
    "href",
    "xlink:href",
    "action",
    "formaction",
    "from",
    "to",
    "by",
    "values",
];

pub(super) enum Language {
    Text,
    Css,
    /// An event handler or one of Vue's directives.
    Script,
    /// An address that can be followed.
    Link,
    /// A `javascript:` address, with its code.
    ScriptLink(String),
    /// No value is safe here.
    Closed,
}

impl Language {
    pub fn of(tag: &Tag, attribute: &Attribute) -> Self {
        let name = &*attribute.name;
        if LOADERS.contains(&&*tag.name)
            || FRAME_ELEMENTS.contains(&&*tag.name)
            || matches!(name, "srcdoc" | "attributename")
        {
            Self::Closed
        } else if attribute.is_handler() || name.starts_with(['@', ':']) || name.starts_with("v-") {
            Self::Script
        } else if name == "style" {
            Self::Css
        } else if !LINKS.contains(&name) || tag.name == "image" {
            Self::Text
        } else if let Some(code) = after_scheme(&attribute.value, "javascript:") {
            Self::ScriptLink(percent_decode_str(&code).decode_utf8_lossy().into())
        } else {
            Self::Link
        }
    }
}

/// Whether following `address`, or any of a list with semicolons, runs a script or opens a page
/// that the address itself holds.
pub(super) fn runs_code(address: &str) -> bool {
    address.split(';').any(|address| {
        let is_page = |rest: String| {
            let kind = rest.split(',').next().unwrap_or_default();
            let kind = kind.to_ascii_lowercase();
            kind.contains("html") || kind.contains("xml")
        };
        after_scheme(address, "javascript:").is_some()
            || after_scheme(address, "data:").is_some_and(is_page)
    })
}

/// A browser ignores blanks before an address, and tabs and line breaks anywhere in it.
fn after_scheme(address: &str, scheme: &str) -> Option<String> {
    let address = address.trim_start_matches(|it| it <= ' ');
    let address = address.replace(['\t', '\n', '\r'], "");
    let (head, rest) = address.split_at_checked(scheme.len())?;
    head.eq_ignore_ascii_case(scheme).then(|| rest.into())
}
