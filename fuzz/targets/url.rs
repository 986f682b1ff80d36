//! An address that passes is public by a second opinion, and passes again unchanged.

#![no_main]

use ember_broker::{Rules, Site, UncheckedRequest};
use url::{Host, Url};

const OWN_HOST: &str = "tavern.example.org";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let rules = Rules::new(OWN_HOST);
    let Ok(request) = rules.check(UncheckedRequest::get(text)) else {
        return;
    };
    let url = Url::parse(request.url()).unwrap();
    assert!(matches!(url.scheme(), "http" | "https"));
    assert!(url.username().is_empty() && url.password().is_none());
    match url.host().unwrap() {
        Host::Ipv6(_) => panic!("an IPv6 literal passed"),
        Host::Ipv4(ip) => {
            assert!(
                !(ip.is_private()
                    || ip.is_loopback()
                    || ip.is_link_local()
                    || ip.is_documentation())
            );
            assert!((1..224).contains(&ip.octets()[0]));
        }
        Host::Domain(name) => {
            let name = name.trim_end_matches('.');
            assert!(name.contains('.') && name != OWN_HOST);
            assert!(
                ![".localhost", ".local", ".lan", ".internal", ".home.arpa"]
                    .iter()
                    .any(|it| name.ends_with(it))
            );
        }
    }
    for source in rules.site(text).iter().flat_map(Site::csp_sources) {
        assert!(
            source
                .bytes()
                .all(|b| b.is_ascii_alphanumeric() || b":/.*-".contains(&b))
        );
        match source.split_once("://*.") {
            Some((_, domain)) => assert!(
                domain.contains('.') && !format!(".{OWN_HOST}").ends_with(&format!(".{domain}"))
            ),
            None => assert!(!source.contains('*') && rules.origin(&source).is_ok()),
        }
    }
    let again = rules.check(UncheckedRequest::get(request.url())).unwrap();
    assert_eq!(
        (again.url(), again.origin()),
        (request.url(), request.origin())
    );
});
