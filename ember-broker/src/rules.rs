//! Checks one request: its address, method, headers and size.

use url::{Host, Url};

use crate::host_file::{HOST_ORIGIN, HostFile};
use crate::refusal::{Refusal, excerpt};
use crate::site::Site;
use crate::{limits, public_address};

/// The rules for apps inside one SillyTavern.
#[derive(Clone, Debug)]
pub struct Rules {
    own_host: Option<Host>,
}

/// A request as an app asked for it.
#[derive(Clone, Copy, Debug)]
pub struct UncheckedRequest<'a> {
    /// A whole address.
    pub url: &'a str,
    /// In any letter case.
    pub method: &'a str,
    /// Names with their values.
    pub headers: &'a [(String, String)],
    /// The size of the body, which the caller keeps.
    pub body_bytes: u64,
}

/// A request that passed the rules. Only [`Rules::check`] and [`Request::for_host_file`] make one.
#[derive(Debug, PartialEq, Eq)]
pub struct Request {
    url: String,
    origin: String,
    method: &'static str,
    headers: Vec<(String, String)>,
    body_bytes: u64,
}

impl Rules {
    /// `own_host` is the page's `location.hostname`.
    pub fn new(own_host: &str) -> Self {
        Self {
            own_host: public_address::parse_host(own_host.trim()).ok(),
        }
    }

    /// Applies every rule.
    ///
    /// ```
    /// use ember_broker::{UncheckedRequest, Refusal, Rules};
    ///
    /// let headers = [("Cookie".to_owned(), "a=b".to_owned())];
    /// let unchecked = UncheckedRequest { headers: &headers, ..UncheckedRequest::get("https://example.com/") };
    /// let refusal = Rules::new("localhost").check(unchecked).unwrap_err();
    /// assert_eq!(refusal, Refusal::ForbiddenHeader("cookie".into()));
    /// ```
    pub fn check(&self, unchecked: UncheckedRequest<'_>) -> Result<Request, Refusal> {
        let url = self.public_url(unchecked.url)?;
        let method = METHODS
            .into_iter()
            .find(|method| method.eq_ignore_ascii_case(unchecked.method))
            .ok_or_else(|| Refusal::Method(excerpt(unchecked.method)))?;
        if unchecked.body_bytes > 0 && matches!(method, "GET" | "HEAD") {
            return Err(Refusal::UnexpectedBody(method));
        }
        if unchecked.body_bytes > limits::UPLOAD_BYTES {
            return Err(Refusal::BodyTooLarge(unchecked.body_bytes));
        }
        Ok(Request {
            origin: url.origin().ascii_serialization(),
            url: url.into(),
            method,
            headers: check_headers(unchecked.headers)?,
            body_bytes: unchecked.body_bytes,
        })
    }

    /// The origin that a grant for `url` would name, if the address can be reached at all.
    ///
    /// ```
    /// let rules = ember_broker::Rules::new("localhost");
    /// assert_eq!(rules.origin("HTTPS://Bücher.de.:443/a")?, "https://xn--bcher-kva.de");
    /// # Ok::<(), ember_broker::Refusal>(())
    /// ```
    pub fn origin(&self, url: &str) -> Result<String, Refusal> {
        Ok(self.public_url(url)?.origin().ascii_serialization())
    }

    /// The normal form of an address on the public internet. Use it in place of `url`.
    ///
    /// ```
    /// let rules = ember_broker::Rules::new("localhost");
    /// assert_eq!(rules.public_url("http://0x8.8.8.8/a#b")?.as_str(), "http://8.8.8.8/a");
    /// assert!(rules.public_url("http://nas.lan/a").is_err());
    /// # Ok::<(), ember_broker::Refusal>(())
    /// ```
    pub fn public_url(&self, url: &str) -> Result<Url, Refusal> {
        public_address::public_url(url, self.own_host.as_ref())
    }

    /// The site that a public address belongs to.
    ///
    /// ```
    /// let rules = ember_broker::Rules::new("localhost");
    /// let site = rules.site("https://i.example.co.uk/map.png")?;
    /// assert_eq!(site.name(), "example.co.uk");
    /// assert_eq!(site.csp_sources(), ["https://example.co.uk", "https://*.example.co.uk"]);
    /// # Ok::<(), ember_broker::Refusal>(())
    /// ```
    pub fn site(&self, url: &str) -> Result<Site, Refusal> {
        Site::of(&self.public_url(url)?, self.own_host.as_ref())
    }
}

impl<'a> UncheckedRequest<'a> {
    /// A plain `GET`, as for a picture.
    pub fn get(url: &'a str) -> Self {
        Self {
            url,
            method: "GET",
            headers: &[],
            body_bytes: 0,
        }
    }
}

impl Request {
    /// The request for a file in a media folder. Its address is the path on SillyTavern's server.
    pub fn for_host_file(file: &HostFile, method: &str) -> Result<Self, Refusal> {
        if file.is_avatar() {
            return Err(Refusal::AvatarFile);
        }
        let media_type = (file.media_type())
            .filter(|_| method.eq_ignore_ascii_case("GET"))
            .ok_or(Refusal::NotHostMedia)?;
        Ok(Self {
            url: file.path(),
            origin: HOST_ORIGIN.into(),
            method: "GET",
            headers: vec![("accept".into(), media_type.into())],
            body_bytes: 0,
        })
    }

    /// The normalized address. Send this one, not the one that the app wrote.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The serialized origin, with no trailing dot on its host.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// The method, in capitals.
    pub fn method(&self) -> &str {
        self.method
    }

    /// The headers in their order, with names in lower case and values trimmed.
    pub fn headers(&self) -> &[(String, String)] {
        &self.headers
    }

    /// The size of the body that was checked.
    pub fn body_bytes(&self) -> u64 {
        self.body_bytes
    }

    /// The most that its response may bring, and the refusal past that.
    pub(crate) fn size_limit(&self) -> (u64, Refusal) {
        match self.origin == HOST_ORIGIN {
            true => (limits::HOST_FILE_BYTES, Refusal::HostFileTooLarge),
            false => (limits::DOWNLOAD_BYTES, Refusal::TooLarge),
        }
    }

    /// Whether its `Accept` header asks first for a picture or a recording.
    pub(crate) fn accepts_media(&self) -> bool {
        self.headers.iter().any(|(name, value)| {
            let kind = value.split('/').next().unwrap_or_default();
            name == "accept" && matches!(&*kind.to_ascii_lowercase(), "image" | "audio" | "video")
        })
    }
}

const METHODS: [&str; 6] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];

const FORBIDDEN_HEADERS: [&str; 7] = [
    "cookie",
    "cookie2",
    "set-cookie",
    "host",
    "origin",
    "referer",
    "referrer",
];

fn check_headers(headers: &[(String, String)]) -> Result<Vec<(String, String)>, Refusal> {
    let bytes = || {
        headers
            .iter()
            .map(|(name, value)| name.len() + value.len())
            .sum::<usize>()
    };
    if headers.len() > limits::HEADERS || bytes() > limits::HEADER_BYTES {
        return Err(Refusal::HeadersTooLarge);
    }
    headers
        .iter()
        .map(|(name, value)| {
            let name = name.trim_ascii().to_ascii_lowercase();
            let value = value.trim_ascii();
            if FORBIDDEN_HEADERS.contains(&name.as_str()) {
                return Err(Refusal::ForbiddenHeader(name));
            }
            let is_token = !name.is_empty()
                && name
                    .bytes()
                    .all(|b| b.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&b));
            if !is_token
                || value
                    .chars()
                    .any(|c| matches!(c, '\0' | '\r' | '\n' | '\u{100}'..))
            {
                return Err(Refusal::InvalidHeader(excerpt(&name)));
            }
            Ok((name, value.to_owned()))
        })
        .collect()
}
