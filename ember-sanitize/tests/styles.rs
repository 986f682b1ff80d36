//! What becomes of selectors, rules and values.

mod common;

use common::{clean, sheet};

fn check(rows: &[(&str, &str)]) {
    for (css, expected) in rows {
        assert_eq!(sheet(css), *expected, "{css}");
    }
}

#[test]
fn selectors_follow_the_rewritten_markup() {
    check(&[
        (
            ":root, HTML > body.a {}",
            "[inert-root], inert-html > inert-body.a{}",
        ),
        (
            "#a, [id=b], [id$='c'] {}",
            r#"#inert-a, [id="inert-b"], [id$="c"]{}"#,
        ),
        (
            "a:link, .button button:not(:disabled) {}",
            "inert-a:is(inert-a), .button inert-button:not([disabled]){}",
        ),
        (
            "#a:TARGET ~ nav [HREF='#a'], :not(:has(:target)), p:focus + [popover] {}",
            r##"#inert-a[inert-target] ~ nav [inert-href="#a"], :not(:has([inert-target])), p:focus + [inert-popover]{}"##,
        ),
        (
            "li:nth-child(2n + 1 of a)::before {}",
            "li:nth-child(2n + 1 of inert-a)::before{}",
        ),
        (
            r".md\:flex, linearGradient, status {}",
            r".md\:flex, linearGradient, inert-status{}",
        ),
    ]);
}

#[test]
fn nothing_selects_the_host() {
    check(&[
        (r":root, :\68ost {}", "[inert-root], [inert-none]{}"),
        (
            ":host(.a), :host-context(b), ::slotted(*), ::part(a) {}",
            "[inert-none], [inert-none], [inert-none], [inert-none]{}",
        ),
        (
            "&, :scope, :is(:HOST) {}",
            "[inert-root], [inert-root], :is([inert-none]){}",
        ),
        ("@scope { :scope {} }", "@scope (inert-body){:scope{}}"),
        (
            "@scope (&) to (a) {}",
            "@scope ([inert-root]) to (inert-a){}",
        ),
    ]);
}

#[test]
fn modern_css_survives() {
    check(&[
        (
            "p { color: #FFF; a:hover { top: 0 } & > b { --X: 1 } }",
            "p{color:#FFF;inert-a:hover{top:0;}& > b{--X:1;}}",
        ),
        (
            "@media (1px <= width < 60vw) { p { top: 0 !important } }",
            "@media (1px <= width < 60vw){p{top:0 !important;}}",
        ),
        (
            "@keyframes a { from, 50.5% { top: calc(1px + -2em) } }",
            "@keyframes a{from, 50.5%{top:calc(1px + -2em);}}",
        ),
        (
            "@layer a, b; @supports not (top: 0) {}",
            "@layer a, b;@supports not (top: 0){}",
        ),
        (
            "@property --a { syntax: '*'; initial-value: 4deg; inherits: false }",
            ":where(inert-html){--a:4deg;}",
        ),
        (
            "p::after { content: '「' attr(data-a) }",
            r#"p::after{content:"「" attr(data-a);}"#,
        ),
    ]);
}

#[test]
fn a_mistake_costs_only_its_own_declaration_or_rule() {
    check(&[
        (
            "p { color; top: 0; *zoom: 1; left: nonsense(1); right: 0 }",
            "p{top:0;right:0;}",
        ),
        ("p { top: 0 } } ; b { top: 1px", "p{top:0;}b{top:1px;}"),
        (
            "@charset 'a'; @font-face { src: url(a) } p. { top: 0 } b {}",
            "b{}",
        ),
    ]);
}

#[test]
fn a_sheet_cannot_end_its_element() {
    check(&[
        (
            r"p { content: '\3c/style>' }",
            r#"p{content:"\3c /style>";}"#,
        ),
        (
            r"p { --a: \3c/style>; --b: </**//style> }",
            "p{--b:< /style>;}",
        ),
    ]);
}

#[test]
fn window_sizes_become_sizes_that_suit_a_message() {
    check(&[
        (
            "p { width: 90vw; height: 50dvh; min-height: 100vh; max-height: 80vh }",
            "p{width:90cqw;height:280px;min-height:240px;max-height:80vh;}",
        ),
        (
            "p { top: 1.6rem } html { font-size: 62.5% }",
            "p{top:16px;}inert-html{font-size:62.5%;}",
        ),
        ("p { top: 1.6rem }", "p{top:1.6rem;}"),
    ]);
}

#[test]
fn fixed_content_is_given_room_and_fixed_ornaments_are_not() {
    let is_tall = |style| {
        clean(&format!("<p style='position:fixed;{style}'>x")).contains("<inert-view inert-tall>")
    };
    assert!(is_tall("inset:0"));
    assert!(!is_tall("inset:0;pointer-events:none"));
    assert!(
        sheet("p { position: fixed; top: 9px; right: 9px }")
            .contains("position:relative!important")
    );
}

#[test]
fn a_style_element_keeps_its_media_condition() {
    assert!(clean("<style media=print>p{top:0}</style>").contains("@media print{p{top:0;}}"));
}
