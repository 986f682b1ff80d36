//! The site of an address, for a frame that may load pictures from it without the broker.
//!
//! Picture hosts redirect among their own names, so a site is a registrable domain with every
//! name below it. The Public Suffix List keeps the tenants of a shared host such as `github.io`
//! apart. A browser checks nothing but the policy, so a site never takes in a name that the
//! broker would refuse.

use url::{Host, Url};

use crate::public_address::holds_refused_name;
use crate::refusal::{Refusal, excerpt};

/// The hosts of one owner, under one scheme and port. [`Rules::site`](crate::Rules::site) makes one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    name: String,
    scheme: String,
    port: Option<u16>,
    has_subdomains: bool,
}

impl Site {
    /// `url` is public and in its normal form.
    pub(crate) fn of(url: &Url, own_host: Option<&Host>) -> Result<Self, Refusal> {
        let domain = url
            .domain()
            .and_then(psl2::lookup)
            .and_then(|host| host.registrable_domain())
            .filter(|domain| !holds_refused_name(domain, own_host));
        let name = domain.or(url.host_str()).unwrap_or_default();
        // A URL's host may hold `;`, `,` and `*`, each of which means something in a policy.
        let is_plain = |b: u8| b.is_ascii_alphanumeric() || matches!(b, b'-' | b'.');
        if !name.bytes().all(is_plain) {
            return Err(Refusal::SiteName(excerpt(name)));
        }
        Ok(Self {
            name: name.to_owned(),
            scheme: url.scheme().to_owned(),
            port: url.port(),
            has_subdomains: domain.is_some(),
        })
    }

    /// The name to show a reader, in ASCII: the registrable domain, or else the one host.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The origin of the site's own name.
    pub fn origin(&self) -> String {
        self.source("")
    }

    /// The sources that cover the site in a Content Security Policy. They need no escaping there
    /// or in an attribute. Browsers let an `http:` source match its upgrade to `https:` too.
    pub fn csp_sources(&self) -> Vec<String> {
        let mut sources = vec![self.origin()];
        sources.extend(self.has_subdomains.then(|| self.source("*.")));
        sources
    }

    fn source(&self, subdomains: &str) -> String {
        let Self { name, scheme, .. } = self;
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        format!("{scheme}://{subdomains}{name}{port}")
    }
}
