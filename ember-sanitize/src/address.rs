//! Decides which addresses a block may load.
//!
//! An address is written back as it was parsed, so the browser has nothing left to read
//! differently. Its fragment is cut off: with one, `filter` or `mask` would load an SVG file as
//! a document instead of a picture, and such a document can make requests of its own.

use std::borrow::Cow;
use std::sync::LazyLock;

use ember_broker::Rules;
use ember_broker::limits::URL_BYTES;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::{Options, allow};

const PICTURE_FOLDERS: [&str; 5] = [
    "/characters/",
    "/backgrounds/",
    "/User%20Avatars/",
    "/user/images/",
    "/img/",
];

/// Stands for SillyTavern's page. It has a single label, so it is no public address.
static PAGE: LazyLock<Option<Url>> = LazyLock::new(|| Url::parse("https://inert-page/").ok());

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
    let page = PAGE.as_ref()?;
    let url = page.join(text).ok()?;
    let address = if url.authority() == page.authority() && url.scheme() == page.scheme() {
        own_picture(url)?
    } else if options.external_media {
        Rules::new(&options.own_host)
            .public_url(url.as_str())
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

fn own_picture(mut url: Url) -> Option<String> {
    // Cards often name an avatar by its thumbnail. The original needs no endpoint.
    if url.path() == "/thumbnail" {
        let query = |key| {
            url.query_pairs()
                .find(|(name, _)| name == key)
                .map(|(_, value)| value)
        };
        let folder = match &*query("type")? {
            "avatar" => "characters",
            "bg" => "backgrounds",
            "persona" => "User Avatars",
            _ => return None,
        };
        let file = query("file")?.into_owned();
        url.path_segments_mut()
            .ok()?
            .clear()
            .extend([folder, &file]);
    }
    let path = url.path();
    // The server decodes a path twice, so an encoded percent sign could become a slash.
    let lower = path.to_ascii_lowercase();
    let hides_a_step = ["%2f", "%5c", "%25", "%00"]
        .iter()
        .any(|code| lower.contains(code));
    let inside = PICTURE_FOLDERS
        .iter()
        .any(|folder| path.starts_with(folder));
    (inside && !hides_a_step).then(|| path.to_owned())
}
