mod common;

use common::{body, clean, clean_with, external, sheet};

/// Each way of asking for the picture at `§`.
const LOADS: [&str; 12] = [
    "<img src='§'>",
    "<img srcset='§ 2x'>",
    "<video poster='§'></video>",
    "<body background='§'>",
    "<table background='§'></table>",
    "<svg><image xlink:href='§'/></svg>",
    "<svg><filter><feImage href='§'/></filter></svg>",
    "<p style='background:URL( § )'>",
    r"<p style='background:\75r\6c(§)'>",
    "<style>p{--a:url('§');background:var(--a)}</style>",
    "<style>p{background:image-set('§' 1x)}</style>",
    "<style>@property --a{initial-value:url(§)}</style>",
];

#[test]
fn a_public_picture_loads_only_with_external_media() {
    for load in LOADS {
        let html = load.replace('§', "https://example.com/a.png");
        assert!(!clean(&html).contains("example.com"), "{html}");
        assert!(
            clean_with(&html, &external()).contains("https://example.com/a.png"),
            "{html}"
        );
    }
}

#[test]
fn some_requests_are_never_made() {
    for html in [
        "<style>@import 'https://example.com/a'; @\\69mport url(https://example.com/a);</style>",
        "<style>@font-face{font-family:a;src:url(https://example.com/a)}</style>",
        "<link rel=stylesheet href=https://example.com/a>",
        "<svg><use href='https://example.com/a#b'/></svg>",
        "<p style='background:src(\"https://example.com/a\")'>",
        "<p style='cursor:url(https://example.com/a),auto'>",
        "<picture><source srcset=https://example.com/a></picture>",
    ] {
        assert!(
            !clean_with(html, &external()).contains("example.com"),
            "{html}"
        );
    }
}

#[test]
fn a_string_cannot_become_an_address_where_it_is_used() {
    for value in [
        "image-set(var(--a))",
        "-webkit-image-set(attr(title) 1x)",
        "src(var(--a))",
        "attr(title url)",
        "attr(title type(<image>))",
        "image(var(--a))",
        "url('/img/a' var(--a))",
    ] {
        assert_eq!(sheet(&format!("p{{background:{value}}}")), "p{}", "{value}");
    }
}

#[test]
fn a_refused_picture_leaves_the_rest_of_its_background() {
    assert_eq!(
        sheet("p{background:url(//example.com/a),red}"),
        "p{background:none ,red;}"
    );
    assert_eq!(
        sheet("p{background:url(#a);--b:url(#a)}"),
        "p{background:none;--b:none;}"
    );
}

#[test]
fn relative_addresses_reach_only_the_picture_folders() {
    for (address, expected) in [
        ("characters/Ilse/joy.png", Some("/characters/Ilse/joy.png")),
        (
            " /User Avatars/me.png?v=2#a ",
            Some("/User%20Avatars/me.png"),
        ),
        ("./user/images/雨.png", Some("/user/images/%E9%9B%A8.png")),
        (
            "/thumbnail?type=avatar&file=Old%20Tom.png",
            Some("/characters/Old%20Tom.png"),
        ),
        ("DATA:image/svg+xml,a#b", Some("DATA:image/svg+xml,a")),
        ("/thumbnail?type=avatar&file=../secrets.json", None),
        ("/api/ping", None),
        ("/user/files/a.png", None),
        ("/img/../api/ping", None),
        ("/img/%2e%2E/api/ping", None),
        ("/img\\..\\api", None),
        ("/characters/..%2Fsecrets.json", None),
        ("/characters/%252e%252e/secrets.json", None),
        ("/\\example.com/img/a.png", None),
        ("data:text/html,a", None),
        ("blob:https://example.com/a", None),
        ("", None),
    ] {
        let expected = expected.map_or("<img>".into(), |src| format!(r#"<img src="{src}">"#));
        assert_eq!(
            body(&format!("<img src='{address}'>")),
            expected,
            "{address}"
        );
    }
}

#[test]
fn external_media_reaches_the_same_hosts_as_the_network_broker() {
    let options = external();
    let broker = ember_broker::Rules::new(&options.own_host);
    let names = "example.com example.com. TAVERN.example.org.:8000 a.tavern.example.org nas nas.local. a.home.arpa fritz.box a.nip.io notlocal.com a..com u:p@example.com [::1] [2606:4700::1] 0x7f.1 2130706433 127.0.0.1.. 192.0.0.9 192.0.2.1 192.31.196.1 192.52.193.1 192.88.99.1 192.175.48.1 198.51.100.1 203.0.113.1";
    let numbers = (0..=255).flat_map(|a| {
        [0, 15, 16, 18, 20, 32, 63, 64, 128, 168, 254].map(|b| format!("{a}.{b}.1.1"))
    });
    for host in names.split(' ').map(String::from).chain(numbers) {
        let url = format!("http://{host}/img/a.png");
        let clean = ember_sanitize::sanitize(&format!("<img src='{url}'>"), &options).unwrap();
        assert_eq!(
            clean.contains(r#"referrerpolicy="no-referrer""#),
            broker.origin(&url).is_ok(),
            "{host}"
        );
    }
}
