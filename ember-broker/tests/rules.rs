//! Which requests pass, and the site that an address belongs to.

use std::net::Ipv4Addr;

use ember_broker::{Refusal, Rules, UncheckedRequest, limits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const URL: &str = "https://example.com/";

fn rules() -> Rules {
    Rules::new("Tavern.Example.org.")
}

fn with_header(name: &str, value: &str) -> Result<Vec<(String, String)>, Refusal> {
    let headers = [(name.to_owned(), value.to_owned())];
    let request = rules().check(UncheckedRequest {
        headers: &headers,
        ..UncheckedRequest::get(URL)
    })?;
    Ok(request.headers().to_vec())
}

#[test]
fn a_refused_address_names_the_rule_that_it_met() {
    for (rule, urls) in [
        (
            "loopback",
            "http://127.0.0.1 http://2130706433 http://0x7F.1 http://0177.0.0.1. http://127.1.. http://①②⑦。0。0。1 http://%31%32%37.1",
        ),
        (
            "private",
            "http://10.0.0.1 http://172.31.255.255 http://192.168.1 http://100.64.0.0",
        ),
        ("link-local", "http://169.254.1.1"),
        ("multicast", "http://224.0.0.1"),
        ("reserved", "http://255.255.255.255 http://192.0.0.8"),
        ("local address", "http://0"),
        (
            "IPv6",
            "http://[::1] http://[::ffff:8.8.8.8] http://[2606:4700::1111]",
        ),
        (
            "local name",
            "http://LOCALHOST. http://nas http://a.localhost http://a.ｌｏｃａｌ http://a.lan.. http://a.internal http://home.arpa http://fritz.box",
        ),
        (
            "own host",
            "http://tavern.example.org:1 https://TAVERN.example.org.",
        ),
        (
            "credentials",
            "https://a@example.com https://:b@example.com",
        ),
        (
            "scheme",
            "ftp://example.com file:///a data:,a blob:https://example.com/a wss://example.com",
        ),
        (
            "not a valid URL",
            "/api/ping //example.com http:// http://. http://a..com http://1.2.3.4.5",
        ),
    ] {
        for url in urls.split(' ') {
            let refusal = rules().check(UncheckedRequest::get(url)).expect_err(url);
            assert!(refusal.to_string().contains(rule), "{url}: {refusal}");
            assert_eq!(rules().origin(url), Err(refusal));
        }
    }
}

#[test]
fn a_public_address_is_sent_in_its_normal_form() {
    for (url, sent, origin) in [
        (
            " HTTPS://Example.COM.:443/a/../b?c#d\n",
            "https://example.com/b?c",
            "https://example.com",
        ),
        (
            "http://0x8.010.8.8:81",
            "http://8.8.8.8:81/",
            "http://8.8.8.8:81",
        ),
        (
            "http://172.32.0.1",
            "http://172.32.0.1/",
            "http://172.32.0.1",
        ),
        (
            "http://local.milan",
            "http://local.milan/",
            "http://local.milan",
        ),
    ] {
        let request = rules().check(UncheckedRequest::get(url)).expect(url);
        assert_eq!((request.url(), request.origin()), (sent, origin));
    }
}

#[test]
fn an_own_host_that_is_a_public_address_is_refused_in_any_spelling() {
    assert_eq!(
        Rules::new("8.8.8.8").origin("http://134744072:9"),
        Err(Refusal::OwnHost("8.8.8.8".into()))
    );
}

#[test]
fn a_site_covers_its_owners_hosts_and_nobody_elses() {
    for (url, sources, why) in [
        (
            "https://I.Example.com./a",
            "https://example.com https://*.example.com",
            "a plain domain",
        ),
        (
            "http://a_b.example.com.cn:81",
            "http://example.com.cn:81 http://*.example.com.cn:81",
            "a suffix of two labels",
        ),
        (
            "https://图.食狮.公司.cn",
            "https://xn--85x722f.xn--55qx5d.cn https://*.xn--85x722f.xn--55qx5d.cn",
            "any script",
        ),
        (
            "https://mira.github.io/a",
            "https://mira.github.io https://*.mira.github.io",
            "one tenant of a shared host",
        ),
        (
            "https://github.io/",
            "https://github.io",
            "the shared host itself",
        ),
        (
            "https://s3.amazonaws.com/bucket/a",
            "https://s3.amazonaws.com",
            "the shared host itself",
        ),
        (
            "https://img.example.org/",
            "https://img.example.org",
            "SillyTavern is on this domain",
        ),
        (
            "https://www.asus.com/",
            "https://www.asus.com",
            "a router is on this domain",
        ),
        (
            "http://0x8.8.8.8/",
            "http://8.8.8.8",
            "an address has no names below it",
        ),
    ] {
        let site = rules().site(url).expect(url);
        assert_eq!(site.csp_sources().join(" "), sources, "{url}: {why}");
    }
}

#[test]
fn no_site_is_local_or_changes_the_meaning_of_a_policy() {
    assert_eq!(
        rules().site("http://nas.lan/"),
        Err(Refusal::LocalName("nas.lan".into()))
    );
    for host in [
        "*.com",
        "*.github.io",
        "a;script-src.com",
        "a,b.com",
        "a'b.com",
        "a\"b.com",
        "*.example.org",
    ] {
        let refusal = rules().site(&format!("https://{host}/"));
        assert_eq!(refusal, Err(Refusal::SiteName(host.into())));
    }
}

#[test]
fn only_the_six_methods_pass_in_any_letter_case() {
    let check = |method| {
        rules().check(UncheckedRequest {
            method,
            ..UncheckedRequest::get(URL)
        })
    };
    for method in ["get", "Post", "PUT", "patch", "DELETE", "head"] {
        assert_eq!(check(method).unwrap().method(), method.to_uppercase());
    }
    for method in ["OPTIONS", "TRACE", "CONNECT", "", "GET /"] {
        assert_eq!(check(method), Err(Refusal::Method(method.into())));
    }
}

#[test]
fn headers_that_speak_for_the_user_or_break_the_request_are_refused() {
    for name in [
        "Cookie", "cookie2", " HOST ", "Origin", "Referer", "Referrer",
    ] {
        assert!(
            matches!(with_header(name, "a"), Err(Refusal::ForbiddenHeader(_))),
            "{name}"
        );
    }
    for (name, value) in [
        ("", "a"),
        ("a:b", "c"),
        ("a", "b\r\nCookie: c"),
        ("a", "雨"),
    ] {
        assert!(
            matches!(with_header(name, value), Err(Refusal::InvalidHeader(_))),
            "{name}: {value}"
        );
    }
    assert_eq!(
        with_header("a", &"b".repeat(limits::HEADER_BYTES)),
        Err(Refusal::HeadersTooLarge)
    );
    assert_eq!(
        with_header("X-Key", " é ").unwrap(),
        [("x-key".to_owned(), "é".to_owned())]
    );
}

#[test]
fn a_body_may_reach_the_limit_but_not_pass_it() {
    let check = |method, body_bytes| {
        rules().check(UncheckedRequest {
            method,
            body_bytes,
            ..UncheckedRequest::get(URL)
        })
    };
    assert!(check("POST", 1_000_000).is_ok());
    assert_eq!(
        check("POST", 1_000_001),
        Err(Refusal::BodyTooLarge(1_000_001))
    );
    assert_eq!(check("GET", 1), Err(Refusal::UnexpectedBody("GET")));
}

#[test]
fn an_overlong_address_is_refused() {
    for path in [
        "a".repeat(limits::URL_BYTES),
        "é".repeat(limits::URL_BYTES / 4),
    ] {
        assert_eq!(
            rules().origin(&format!("{URL}{path}")),
            Err(Refusal::UrlTooLong)
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_spelling_of_an_address_gets_the_same_answer(number: u32) {
        let address = Ipv4Addr::from(number);
        let answer = rules().origin(&format!("http://{address}"));
        let [a, b, c, d] = address.octets();
        for host in [
            format!("{number}"),
            format!("0X{number:x}."),
            format!("0{a:o}.0x{b:X}.{c}.0{d:o}"),
            format!("{a}.{}..", number & 0xff_ffff),
        ] {
            prop_assert_eq!(&rules().origin(&format!("http://{host}")), &answer);
        }
        if address.is_private() || address.is_loopback() || address.is_link_local() || address.is_multicast() {
            prop_assert!(answer.is_err());
        }
    }

    #[test]
    fn what_passes_passes_again_unchanged(url in r"https?:[/\\]{0,3}[a-cA1é。.@%:-]{1,8}\.(com|LAN|1)\.{0,2}(:[0-9]{0,4})?(/\PC{0,8})?") {
        if let Ok(request) = rules().check(UncheckedRequest::get(&url)) {
            prop_assert!(request.url().starts_with(&[request.origin(), "/"].concat()));
            let again = rules().check(UncheckedRequest::get(request.url()));
            prop_assert_eq!(again, Ok(request));
        }
    }
}
