//! Decides whether an address is on the public internet.
//!
//! Only the parsed host is judged, never the text: `0x7f.1`, `2130706433` and `①②⑦.0.0.1` are
//! all this machine. The caller gets that parsed URL back and must send exactly it, so that the
//! browser has nothing left to read differently.

use std::net::Ipv4Addr;

use ember_text::{Text, text};
use ipnet::Ipv4Net;
use url::{Host, Url};

use crate::refusal::excerpt;
use crate::{Refusal, limits};

/// IANA's special-purpose ranges, multicast and the reserved block.
static SPECIAL_RANGES: [(Ipv4Net, Text); 18] = [
    (net([0, 0, 0, 0], 8), text!("local")),
    (net([10, 0, 0, 0], 8), text!("private")),
    (net([100, 64, 0, 0], 10), text!("shared private")),
    (net([127, 0, 0, 0], 8), text!("loopback")),
    (net([169, 254, 0, 0], 16), text!("link-local")),
    (net([172, 16, 0, 0], 12), text!("private")),
    (net([192, 0, 0, 0], 24), text!("reserved")),
    (net([192, 0, 2, 0], 24), text!("documentation")),
    (net([192, 31, 196, 0], 24), text!("reserved")),
    (net([192, 52, 193, 0], 24), text!("reserved")),
    (net([192, 88, 99, 0], 24), text!("reserved")),
    (net([192, 168, 0, 0], 16), text!("private")),
    (net([192, 175, 48, 0], 24), text!("reserved")),
    (net([198, 18, 0, 0], 15), text!("benchmarking")),
    (net([198, 51, 100, 0], 24), text!("documentation")),
    (net([203, 0, 113, 0], 24), text!("documentation")),
    (net([224, 0, 0, 0], 4), text!("multicast")),
    (net([240, 0, 0, 0], 4), text!("reserved")),
];

/// Names that only a local resolver answers, then those that home routers answer themselves,
/// then public names whose purpose is to point at local addresses.
const LOCAL_SUFFIXES: &str = "localhost local localdomain localdomain6 lan internal intranet \
    private corp home domain workgroup router gateway arpa test sillytavern.invalid onion alt \
    fritz.box speedport.ip routerlogin.net routerlogin.com tplinkwifi.net router.asus.com \
    miwifi.com localtest.me lvh.me nip.io sslip.io";

/// Parses `text`, and gives it back without a fragment or trailing dots on its host.
pub(crate) fn public_url(text: &str, own_host: Option<&Host>) -> Result<Url, Refusal> {
    if text.len() > limits::URL_BYTES {
        return Err(Refusal::UrlTooLong);
    }
    let mut url = Url::parse(text).map_err(Refusal::InvalidUrl)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Refusal::Scheme(excerpt(url.scheme())));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Refusal::Credentials);
    }
    let host = parse_host(url.host_str().unwrap_or_default()).map_err(Refusal::InvalidUrl)?;
    let name = host.to_string();
    if own_host == Some(&host) {
        return Err(Refusal::OwnHost(name));
    }
    match host {
        Host::Ipv6(_) => return Err(Refusal::Ipv6Literal),
        Host::Ipv4(address) => {
            if let Some((_, range)) = SPECIAL_RANGES
                .iter()
                .find(|(net, _)| net.contains(&address))
            {
                let range = range.clone();
                return Err(Refusal::SpecialAddress { address, range });
            }
        }
        Host::Domain(_) if name.split('.').any(str::is_empty) => {
            return Err(Refusal::InvalidUrl(url::ParseError::InvalidDomainCharacter));
        }
        Host::Domain(_) if is_local(&name) => return Err(Refusal::LocalName(excerpt(&name))),
        Host::Domain(_) => {}
    }
    url.set_host(Some(&name)).map_err(Refusal::InvalidUrl)?;
    url.set_fragment(None);
    // Percent-encoding can triple an address, and what we hand out must pass when checked again.
    if url.as_str().len() > limits::URL_BYTES {
        return Err(Refusal::UrlTooLong);
    }
    Ok(url)
}

/// Parses twice, because `127.0.0.1..` is a name until its dots are gone.
pub(crate) fn parse_host(text: &str) -> Result<Host, url::ParseError> {
    match Host::parse(text)? {
        Host::Domain(name) if name.ends_with('.') => Host::parse(name.trim_end_matches('.')),
        host => Ok(host),
    }
}

fn is_local(name: &str) -> bool {
    !name.contains('.')
        || LOCAL_SUFFIXES
            .split(' ')
            .any(|suffix| is_within(name, suffix))
}

/// Whether `domain` or a name below it is one that [`public_url`] refuses.
pub(crate) fn holds_refused_name(domain: &str, own_host: Option<&Host>) -> bool {
    matches!(own_host, Some(Host::Domain(own)) if is_within(own, domain))
        || LOCAL_SUFFIXES
            .split(' ')
            .any(|suffix| is_within(suffix, domain))
}

fn is_within(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

const fn net([a, b, c, d]: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, d), prefix)
}
