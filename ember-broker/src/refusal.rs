//! Why a request was not sent or not finished, in words for the app's author.

use ember_text::{Text, text};

use crate::limits;

/// The rule that a request met.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[error("{}", self.text())]
pub enum Refusal {
    /// The address cannot be parsed.
    InvalidUrl(url::ParseError),
    /// The address passes [`limits::URL_BYTES`].
    UrlTooLong,
    /// This scheme is neither HTTP nor HTTPS.
    Scheme(String),
    /// The address holds a user name or a password.
    Credentials,
    /// This host is SillyTavern's.
    OwnHost(String),
    /// The host is an IPv4 address outside the public internet.
    SpecialAddress {
        /// The address, however it was spelled.
        address: std::net::Ipv4Addr,
        /// What its range is for, such as `loopback`.
        range: Text,
    },
    /// The host is an IPv6 address.
    Ipv6Literal,
    /// This name belongs to a home or office network.
    LocalName(String),
    /// This host cannot be written in a Content Security Policy.
    SiteName(String),
    /// This method is not one of the six.
    Method(String),
    /// This header would speak for the user or the page.
    ForbiddenHeader(String),
    /// This header cannot be sent.
    InvalidHeader(String),
    /// The headers pass [`limits::HEADERS`] or [`limits::HEADER_BYTES`].
    HeadersTooLarge,
    /// This method takes no body.
    UnexpectedBody(&'static str),
    /// A body of this size passes [`limits::UPLOAD_BYTES`].
    BodyTooLarge(u64),
    /// Too much is waiting already.
    QueueFull,
    /// The response passed [`limits::DOWNLOAD_BYTES`].
    TooLarge,
    /// A file of SillyTavern's passed [`limits::HOST_FILE_BYTES`].
    HostFileTooLarge,
    /// The request is for a media folder, but not to read a picture, a recording or a video.
    NotHostMedia,
    /// The request is for the file of a character or a persona.
    AvatarFile,
    /// The server did not answer, or stopped sending.
    Silent {
        /// How long it was waited for.
        seconds: u64,
    },
    /// The response was still arriving after [`limits::TOTAL_MS`].
    TooSlow,
    /// The server pointed to another address.
    Redirected,
}

impl Refusal {
    /// In words that can be translated.
    pub fn text(&self) -> Text {
        match self {
            Self::InvalidUrl(cause) => text!(
                "the address is not a valid URL ({}); use a whole one, such as https://example.com/data, or a path in a media folder, such as /backgrounds/inn.jpg",
                cause.to_string()
            ),
            Self::UrlTooLong => text!("the address is longer than {} bytes", limits::URL_BYTES),
            Self::Scheme(scheme) => {
                text!("the scheme {}: is not allowed; use http: or https:", scheme)
            }
            Self::Credentials => {
                text!("credentials in the URL are not allowed; remove the user name and password")
            }
            Self::OwnHost(host) => text!(
                "{} is SillyTavern's own host, which is not allowed on any port",
                host
            ),
            Self::SpecialAddress { address, range } => text!(
                "{} is a {} address; only the public internet is allowed",
                address.to_string(),
                range
            ),
            Self::Ipv6Literal => {
                text!("IPv6 literals are not allowed; use the server's public name")
            }
            Self::LocalName(name) => text!(
                "{} is a local name; only the public internet is allowed",
                name
            ),
            Self::SiteName(name) => text!(
                "{} is not the name of a site; a name has only letters, digits, hyphens and dots",
                name
            ),
            Self::Method(method) => text!(
                "the method {} is not allowed; use GET, POST, PUT, PATCH, DELETE or HEAD",
                format!("{method:?}")
            ),
            Self::ForbiddenHeader(name) => text!(
                "the header {} is not allowed; requests carry no cookie, host, origin or referrer",
                format!("{name:?}")
            ),
            Self::InvalidHeader(name) => text!(
                "the header {} has a character that HTTP does not allow in its name or value",
                format!("{name:?}")
            ),
            Self::HeadersTooLarge => text!(
                "the headers are over the limit of {} in number or {} bytes",
                limits::HEADERS,
                limits::HEADER_BYTES
            ),
            Self::UnexpectedBody(method) => {
                text!("a {} request cannot have a body; use POST", method)
            }
            Self::BodyTooLarge(bytes) => text!(
                "the request body is too large: {} bytes, and the limit is {} MB",
                bytes,
                limits::UPLOAD_BYTES / MB
            ),
            Self::QueueFull => text!(
                "the request queue is full ({} requests or {} MB of bodies); wait for some to finish",
                limits::WAITING,
                limits::WAITING_BYTES / MB
            ),
            Self::TooLarge => text!(
                "the response is too large: the limit is {} MB",
                limits::DOWNLOAD_BYTES / MB
            ),
            Self::HostFileTooLarge => text!(
                "the file is too large: the limit is {} MB",
                limits::HOST_FILE_BYTES / MB
            ),
            Self::NotHostMedia => text!(
                "SillyTavern's media folders give only pictures, sound and video, and only by GET"
            ),
            Self::AvatarFile => text!(
                "the files of characters and personas cannot be read; show {{charAvatarPath}} or {{userAvatarPath}} as a picture"
            ),
            Self::Silent { seconds } => text!(
                "the request timed out: the server sent nothing for {} seconds",
                seconds
            ),
            Self::TooSlow => text!(
                "the request timed out: it was not finished after {} minutes",
                limits::TOTAL_MS / 60_000
            ),
            Self::Redirected => text!(
                "the server answered with a redirect, which is never followed; use the final address"
            ),
        }
    }
}

const MB: u64 = 1_000_000;

/// The start of something that an app wrote, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(100).collect()
}
