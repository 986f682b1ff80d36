//! Which addresses a block may load.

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
fn external_media_reaches_only_the_public_internet() {
    for (host, expected) in [
        ("Example.com.", Some("example.com")),
        ("a.tavern.example.org", Some("a.tavern.example.org")),
        ("TAVERN.example.org.:8000", None),
        ("nas.local.", None),
        ("u:p@example.com", None),
        ("0x7f.1", None),
        ("[::1]", None),
    ] {
        let clean = common::clean_with(&format!("<img src='http://{host}/a.png'>"), &external());
        let expected = expected.map_or("<img>".into(), |host| {
            format!(r#"<img src="http://{host}/a.png" referrerpolicy="no-referrer">"#)
        });
        assert!(clean.contains(&expected), "{host}");
    }
}
