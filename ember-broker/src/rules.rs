//! Checks one request: its target, method, headers and size.

use url::Host;

use crate::refusal::excerpt;
use crate::{Refusal, limits, target};

/// The rules for apps inside one SillyTavern.
#[derive(Clone, Debug)]
pub struct Rules {
    own_host: Option<Host>,
}

/// A request as an app asked for it.
#[derive(Clone, Copy, Debug)]
pub struct Draft<'a> {
    pub url: &'a str,
    pub method: &'a str,
    pub headers: &'a [(String, String)],
    pub body_bytes: u64,
}

/// A request that passed the rules. Only [`Rules::check`] makes one.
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
            own_host: target::parse_host(own_host.trim()).ok(),
        }
    }

    /// Applies every rule.
    ///
    /// ```
    /// use ember_broker::{Draft, Refusal, Rules};
    ///
    /// let headers = [("Cookie".to_owned(), "a=b".to_owned())];
    /// let draft = Draft { headers: &headers, ..Draft::get("https://example.com/") };
    /// let refusal = Rules::new("localhost").check(draft).unwrap_err();
    /// assert_eq!(refusal, Refusal::ForbiddenHeader("cookie".into()));
    /// ```
    pub fn check(&self, draft: Draft<'_>) -> Result<Request, Refusal> {
        let url = target::public_url(draft.url, self.own_host.as_ref())?;
        let method = METHODS
            .into_iter()
            .find(|method| method.eq_ignore_ascii_case(draft.method))
            .ok_or_else(|| Refusal::Method(excerpt(draft.method)))?;
        if draft.body_bytes > 0 && matches!(method, "GET" | "HEAD") {
            return Err(Refusal::UnexpectedBody(method));
        }
        if draft.body_bytes > limits::UPLOAD_BYTES {
            return Err(Refusal::BodyTooLarge(draft.body_bytes));
        }
        Ok(Request {
            origin: url.origin().ascii_serialization(),
            url: url.into(),
            method,
            headers: check_headers(draft.headers)?,
            body_bytes: draft.body_bytes,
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
        let url = target::public_url(url, self.own_host.as_ref())?;
        Ok(url.origin().ascii_serialization())
    }
}

impl<'a> Draft<'a> {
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
    /// The normalized address. Send this one, not the draft's.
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
