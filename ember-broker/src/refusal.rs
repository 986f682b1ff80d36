//! Why a request was not sent or not finished, in words for the app's author.

use crate::limits;

/// The rule that a request met.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    #[error(
        "the address is not a valid URL ({0}); use a whole one, such as https://example.com/data"
    )]
    InvalidUrl(url::ParseError),
    #[error("the address is longer than {} bytes", limits::URL_BYTES)]
    UrlTooLong,
    #[error("the scheme {0}: is not allowed; use http: or https:")]
    Scheme(String),
    #[error("credentials in the URL are not allowed; remove the user name and password")]
    Credentials,
    #[error("{0} is SillyTavern's own host, which is not allowed on any port")]
    OwnHost(String),
    #[error("{address} is a {range} address; only the public internet is allowed")]
    SpecialAddress {
        address: std::net::Ipv4Addr,
        range: &'static str,
    },
    #[error("IPv6 literals are not allowed; use the server's public name")]
    Ipv6Literal,
    #[error("{0} is a local name; only the public internet is allowed")]
    LocalName(String),
    #[error("the method {0:?} is not allowed; use GET, POST, PUT, PATCH, DELETE or HEAD")]
    Method(String),
    #[error("the header {0:?} is not allowed; requests carry no cookie, host, origin or referrer")]
    ForbiddenHeader(String),
    #[error("the header {0:?} has a character that HTTP does not allow in its name or value")]
    InvalidHeader(String),
    #[error(
        "the headers are over the limit of {} in number or {} bytes",
        limits::HEADERS,
        limits::HEADER_BYTES
    )]
    HeadersTooLarge,
    #[error("a {0} request cannot have a body; use POST")]
    UnexpectedBody(&'static str),
    #[error("the request body is too large: {} bytes, and the limit is {} MB", .0, limits::UPLOAD_BYTES / MB)]
    BodyTooLarge(u64),
    #[error(
        "the request queue is full ({} requests or {} MB of bodies); wait for some to finish",
        limits::WAITING,
        limits::WAITING_BYTES / MB
    )]
    QueueFull,
    #[error("the response is too large: the limit is {} MB", limits::DOWNLOAD_BYTES / MB)]
    TooLarge,
    #[error("the request timed out after {} seconds", limits::TIMEOUT_MS / 1000)]
    TimedOut,
    #[error("the server answered with a redirect, which is never followed; use the final address")]
    Redirected,
}

const MB: u64 = 1_000_000;

/// The start of something that an app wrote, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(100).collect()
}
