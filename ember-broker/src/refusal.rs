//! Why a request was not sent or not finished, in words for the app's author.

use crate::limits;

/// The rule that a request met.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The address cannot be parsed.
    #[error(
        "the address is not a valid URL ({0}); use a whole one, such as https://example.com/data, or a path in a media folder, such as /backgrounds/inn.jpg"
    )]
    InvalidUrl(url::ParseError),
    /// The address passes [`limits::URL_BYTES`].
    #[error("the address is longer than {} bytes", limits::URL_BYTES)]
    UrlTooLong,
    /// This scheme is neither HTTP nor HTTPS.
    #[error("the scheme {0}: is not allowed; use http: or https:")]
    Scheme(String),
    /// The address holds a user name or a password.
    #[error("credentials in the URL are not allowed; remove the user name and password")]
    Credentials,
    /// This host is SillyTavern's.
    #[error("{0} is SillyTavern's own host, which is not allowed on any port")]
    OwnHost(String),
    /// The host is an IPv4 address outside the public internet.
    #[error("{address} is a {range} address; only the public internet is allowed")]
    SpecialAddress {
        /// The address, however it was spelled.
        address: std::net::Ipv4Addr,
        /// What its range is for, such as `loopback`.
        range: &'static str,
    },
    /// The host is an IPv6 address.
    #[error("IPv6 literals are not allowed; use the server's public name")]
    Ipv6Literal,
    /// This name belongs to a home or office network.
    #[error("{0} is a local name; only the public internet is allowed")]
    LocalName(String),
    /// This host cannot be written in a Content Security Policy.
    #[error("{0} is not the name of a site; a name has only letters, digits, hyphens and dots")]
    SiteName(String),
    /// This method is not one of the six.
    #[error("the method {0:?} is not allowed; use GET, POST, PUT, PATCH, DELETE or HEAD")]
    Method(String),
    /// This header would speak for the user or the page.
    #[error("the header {0:?} is not allowed; requests carry no cookie, host, origin or referrer")]
    ForbiddenHeader(String),
    /// This header cannot be sent.
    #[error("the header {0:?} has a character that HTTP does not allow in its name or value")]
    InvalidHeader(String),
    /// The headers pass [`limits::HEADERS`] or [`limits::HEADER_BYTES`].
    #[error(
        "the headers are over the limit of {} in number or {} bytes",
        limits::HEADERS,
        limits::HEADER_BYTES
    )]
    HeadersTooLarge,
    /// This method takes no body.
    #[error("a {0} request cannot have a body; use POST")]
    UnexpectedBody(&'static str),
    /// A body of this size passes [`limits::UPLOAD_BYTES`].
    #[error("the request body is too large: {} bytes, and the limit is {} MB", .0, limits::UPLOAD_BYTES / MB)]
    BodyTooLarge(u64),
    /// Too much is waiting already.
    #[error(
        "the request queue is full ({} requests or {} MB of bodies); wait for some to finish",
        limits::WAITING,
        limits::WAITING_BYTES / MB
    )]
    QueueFull,
    /// The response passed [`limits::DOWNLOAD_BYTES`].
    #[error("the response is too large: the limit is {} MB", limits::DOWNLOAD_BYTES / MB)]
    TooLarge,
    /// A file of SillyTavern's passed [`limits::HOST_FILE_BYTES`].
    #[error("the file is too large: the limit is {} MB", limits::HOST_FILE_BYTES / MB)]
    HostFileTooLarge,
    /// The request is for a media folder, but not to read a picture, a recording or a video.
    #[error("SillyTavern's media folders give only pictures, sound and video, and only by GET")]
    NotHostMedia,
    /// The request is for the file of a character or a persona.
    #[error(
        "the files of characters and personas cannot be read; show {{{{charAvatarPath}}}} or {{{{userAvatarPath}}}} as a picture"
    )]
    AvatarFile,
    /// The server did not answer, or stopped sending.
    #[error("the request timed out: the server sent nothing for {seconds} seconds")]
    Silent {
        /// How long it was waited for.
        seconds: u64,
    },
    /// The response was still arriving after [`limits::TOTAL_MS`].
    #[error("the request timed out: it was not finished after {} minutes", limits::TOTAL_MS / 60_000)]
    TooSlow,
    /// The server pointed to another address.
    #[error("the server answered with a redirect, which is never followed; use the final address")]
    Redirected,
}

const MB: u64 = 1_000_000;

/// The start of something that an app wrote, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(100).collect()
}
