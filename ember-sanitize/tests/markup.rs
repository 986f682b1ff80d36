//! What becomes of elements and attributes.

mod common;

use common::{body, clean};
use ember_sanitize::{Options, audit};

fn check(rows: &[(&str, &str)]) {
    for (html, expected) in rows {
        assert_eq!(body(html), *expected, "{html}");
    }
}

#[test]
fn scripts_handlers_and_embedded_documents_go() {
    check(&[
        ("<p onclick=a() ONLOAD=b>x<script>a()</script>", "<p>x</p>"),
        (
            "x<iframe srcdoc=a>y</iframe><embed src=a><base href=/a><meta http-equiv=refresh>",
            "x",
        ),
        (
            "x<template shadowrootmode=open><p>y</template><link rel=preconnect href=//a.com>",
            "x",
        ),
        (
            "<object data=a>fallback</object>",
            "<inert-object>fallback</inert-object>",
        ),
        (
            "<svg><script>a()</script><set attributeName=href to=a /></svg>",
            r#"<svg><set to="a"></set></svg>"#,
        ),
        (
            "<audio src=a controls>No audio</audio><video src=a>No video</video>",
            "",
        ),
    ]);
}

#[test]
fn nothing_reaches_the_top_layer_or_takes_the_focus_by_itself() {
    check(&[
        (
            "<div popover autofocus contenteditable is=a slot=b part=c>x",
            r#"<div inert-popover="">x</div>"#,
        ),
        (
            "<button commandfor=a popovertarget=a>x",
            "<inert-button>x</inert-button>",
        ),
        (
            "<dialog open>x",
            r#"<inert-dialog open="">x</inert-dialog>"#,
        ),
    ]);
}

#[test]
fn a_link_within_the_block_names_its_target_and_can_take_the_focus() {
    let link =
        |href, id| format!(r#" role="link" inert-href="{href}" inert-link="{id}" tabindex="0">"#);
    for (html, expected) in [
        ("<a href=#bag>", link("#bag", "inert-bag")),
        ("<A HREF=' #背包'>", link(" #背包", "inert-背包")),
        (
            "<a href=#%E8%83%8C%20a>",
            link("#%E8%83%8C%20a", "inert-背 a"),
        ),
        ("<a href=#>", link("#", "")),
        ("<svg><a xlink:href=#room>", link("#room", "inert-room")),
        (
            "<a href=/page#bag inert-link=chat inert-target>",
            "<inert-a>".into(),
        ),
        ("<p tabindex=' 7'>", r#"<p tabindex="0">"#.into()),
        ("<svg tabindex=-3>", r#"<svg tabindex="-1">"#.into()),
        ("<p tabindex=first>", "<p>".into()),
    ] {
        assert!(body(html).contains(&expected), "{html} gave {}", body(html));
    }
}

#[test]
fn links_and_controls_keep_their_text() {
    check(&[
        (
            "<a href=/a class=b>Go</a>",
            r#"<inert-a class="b">Go</inert-a>"#,
        ),
        (
            "<form action=/a><label for=b>Name",
            "<inert-form><inert-label>Name</inert-label></inert-form>",
        ),
        (
            "<input name=a placeholder='<Name>'>",
            "<inert-input>&lt;Name&gt;</inert-input>",
        ),
        ("<input type=HIDDEN value=a>", ""),
        (
            "<textarea></p>a</textarea>",
            "<inert-textarea>&lt;/p&gt;a</inert-textarea>",
        ),
        (
            "<select><option>a<optgroup><option selected> b </select>",
            "<inert-select>b</inert-select>",
        ),
        (
            "<select><option>a<option>b</select>",
            "<inert-select>a</inert-select>",
        ),
        (
            "<svg><a href=/a><text><a>x",
            "<svg><g><text><tspan>x</tspan></text></g></svg>",
        ),
        (
            "<Status>rested</Status>",
            "<inert-status>rested</inert-status>",
        ),
    ]);
}

#[test]
fn ids_and_names_are_prefixed_along_with_what_refers_to_them() {
    check(&[
        ("<img id=chat name=cookie>", r#"<img id="inert-chat">"#),
        (
            "<details name=tabs></details>",
            r#"<details name="inert-tabs"></details>"#,
        ),
        (
            "<svg><use xlink:href=#a fill='url(#b) red' /></svg>",
            r##"<svg><use href="#inert-a" fill="url(&quot;#inert-b&quot;) red"></use></svg>"##,
        ),
        (
            "<svg><animate begin='0.5s; a.end+1s' /></svg>",
            r#"<svg><animate begin="0.5s;inert-a.end+1s"></animate></svg>"#,
        ),
    ]);
}

#[test]
fn a_tree_that_would_parse_differently_gets_stand_ins() {
    check(&[
        (
            "<p><button><div>x",
            "<p><inert-button><inert-div>x</inert-div></inert-button></p>",
        ),
        (
            "<li><form><li>x",
            "<li><inert-form><inert-li>x</inert-li></inert-form></li>",
        ),
        ("<li><ul><li>x", "<li><ul><li>x</li></ul></li>"),
        (
            "<table><form><tr><td>x",
            "<table><tbody><tr><td>x</td></tr></tbody></table>",
        ),
        ("<pre>\n\nx</pre>", "<pre>\n\nx</pre>"),
        ("<xmp><b></xmp>", "<inert-xmp>&lt;b&gt;</inert-xmp>"),
    ]);
}

#[test]
fn a_picture_that_hid_itself_on_error_shows_nothing_when_broken() {
    check(&[("<img src=a.png onerror='this.remove()'>", r#"<img alt="">"#)]);
}

#[test]
fn the_attributes_of_html_and_body_move_to_their_stand_ins() {
    let page = clean("<html lang=ja><body class=night bgcolor=navy style='margin: 0' onload=a()>x");
    let expected = r#"<inert-view inert-page inert-canvas><inert-html inert-root lang="ja"><inert-body class="night" style="background-color:navy;margin:0;">x<"#;
    assert!(page.contains(expected), "{page}");
}

#[test]
fn line_endings_and_a_byte_order_mark_make_no_difference() {
    for card in [
        include_str!("fixtures/status-page.html"),
        include_str!("fixtures/inline-panel.html"),
        include_str!("fixtures/svg-map.html"),
    ] {
        assert_eq!(
            clean(&format!("\u{feff}{}", card.replace('\n', "\r\n"))),
            clean(card)
        );
    }
}

#[test]
fn the_audit_notices_what_the_sanitizer_removes() {
    for html in [
        "<script></script>",
        "<a>x</a>",
        "<p id=chat>",
        "<p popover>",
        "<p tabindex=1>",
        "<p inert-link=chat>",
        "<img src=/api/ping>",
        "<svg><use href=/img/a.svg#b>",
        "<svg><style></style>",
        "<svg><set attributeName=href>",
        "<svg><rect fill='url(//example.com/a)'>",
        "<p style='--a:\\75rl(//example.com/a)'>",
        "<p style='background:image-set(var(--a))'>",
        "<p style='-webkit-user-modify:read-write'>",
        "<style>@import 'a';</style>",
        "<style>p,:HOST{color:red}</style>",
        "<style>:is(:host) p{color:red}</style>",
        "<style>::slotted(p){color:red}</style>",
    ] {
        assert!(audit(html, &Options::default()).is_err(), "{html}");
    }
}

#[test]
fn a_picture_looks_as_its_onload_would_leave_it() {
    let hide = "onload=\"this.previousElementSibling.style.display='none'\"";
    check(&[
        (
            "<img src=/img/a.png style=opacity:0 onload=this.style.opacity=1>",
            r#"<img src="/img/a.png" style="opacity:0;opacity:1;">"#,
        ),
        (
            r#"<p class="a wait"><img src=/img/a.png hidden onload="this.hidden=false;this.classList.add('in');this.parentNode.classList.remove('wait')">"#,
            r#"<p class="a"><img src="/img/a.png" class=" in"></p>"#,
        ),
        (
            &format!("<b>M</b> <img src=/img/a.png {hide}>"),
            r#"<b style="display:none;">M</b> <img src="/img/a.png">"#,
        ),
        (
            &format!("<b>M</b><img src=/img/a.png style=position:absolute {hide}>"),
            r#"<b>M</b><img src="/img/a.png" style="position:absolute;">"#,
        ),
        (&format!("<b>M</b><img src=/api/a {hide}>"), "<b>M</b><img>"),
        (
            r#"<img src=/img/a.png onload="this.style.backgroundImage='url(/api/ping)'">"#,
            r#"<img src="/img/a.png" style="background-image:none;">"#,
        ),
    ]);
}
