//! Decides which addresses a block may load.
//!
//! An address is written back as it was parsed, so the browser has nothing left to read
//! differently. Its fragment is cut off: with one, `filter` or `mask` would load an SVG file as
//! a document instead of a picture, and such a document can make requests of its own.

use std::borrow::Cow;

use ember_broker::limits::URL_BYTES;
use ember_broker::{HostFile, Rules, from_host_page};
use percent_encoding::percent_decode_str;

use crate::{Options, allow};

/// The address to write for a picture, if it may load.
pub(crate) fn picture<'a>(text: &'a str, options: &Options) -> Option<Cow<'a, str>> {
    let text = text.split('#').next()?.trim_matches(|c| c <= ' ');
    if text
        .get(..11)
        .is_some_and(|start| start.eq_ignore_ascii_case("data:image/"))
    {
        return Some(Cow::Borrowed(text));
    }
    if text.len() > URL_BYTES {
        return None;
    }
    let address = if let Some(file) = HostFile::at(text) {
        file.path()
    } else if options.external_media {
        Rules::new(&options.own_host)
            .public_url(from_host_page(text)?.as_str())
            .ok()?
            .into()
    } else {
        return None;
    };
    (address.len() <= URL_BYTES).then_some(Cow::Owned(address))
}

/// The id in the page that `#id` refers to.
pub(crate) fn reference(text: &str) -> Option<Cow<'_, str>> {
    let id = text.trim_ascii().strip_prefix('#')?;
    // A browser would decode or skip these, and so arrive at another element than we do.
    (!id.is_empty() && !id.contains(|c| c <= ' ' || c == '%')).then(|| allow::prefixed(id))
}

/// The id in the page that a link to `#fragment` leads to. It is empty for a bare `#`.
pub(crate) fn link_target(href: &str) -> Option<String> {
    let fragment = href.trim_ascii().strip_prefix('#')?;
    let id = percent_decode_str(fragment)
        .decode_utf8_lossy()
        .replace('\0', "\u{fffd}");
    Some(if id.is_empty() {
        id
    } else {
        allow::prefixed(&id).into_owned()
    })
}
