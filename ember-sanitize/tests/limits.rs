//! Blocks at and past each limit.

mod common;

use common::clean;
use ember_sanitize::{Error, Options, limits, sanitize};

fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

#[test]
fn each_kind_of_excess_is_refused_with_its_reason() {
    let attributes = |count| numbered(count, |n| format!("a{n}='>' "));
    let bold = numbered(200, |n| format!("<b id={n}>"));
    let uses = numbered(12, |n| {
        format!(
            "<g id=a{}>{}</g>",
            n + 1,
            format!("<use href=#a{n} />").repeat(10)
        )
    });
    for (why, html, error) in [
        ("size", "a".repeat(limits::BYTES + 1), Error::TooLarge),
        (
            "size once escaped",
            "&".repeat(limits::BYTES / 4),
            Error::TooLarge,
        ),
        (
            "one level too many",
            "<div>".repeat(limits::DEPTH + 1),
            Error::TooDeep,
        ),
        ("blocks", "<div>".repeat(100_000), Error::TooDeep),
        (
            "end tags that close nothing",
            "<div></span>".repeat(100_000),
            Error::TooDeep,
        ),
        ("templates", "<template>".repeat(100_000), Error::TooDeep),
        (
            "misnested formatting",
            "<b><div></b>".repeat(100_000),
            Error::TooDeep,
        ),
        (
            "rules",
            format!("<style>{}", "a{".repeat(100_000)),
            Error::CssTooDeep,
        ),
        (
            "brackets",
            format!("<p style='top:{}'>", "(".repeat(100_000)),
            Error::CssTooDeep,
        ),
        (
            "attributes",
            format!("<p {}>", attributes(limits::ATTRIBUTES + 1)),
            Error::TooManyAttributes,
        ),
        (
            "an unfinished tag",
            format!("<!-- <a b=\" --></p {}", attributes(200_000)),
            Error::TooManyAttributes,
        ),
        (
            "merged attributes",
            numbered(1000, |n| format!("<body a{n}>")),
            Error::TooManyAttributes,
        ),
        (
            "reopened formatting",
            format!("<p>{bold}{}", "<p>x".repeat(100_000)),
            Error::TooManyElements,
        ),
        (
            "uses of uses",
            format!("<svg><g id=a0 />{uses}"),
            Error::TooManyElements,
        ),
        (
            "compared formatting",
            bold + &"<b></b>".repeat(90_000),
            Error::TooTangled,
        ),
        (
            "copied attributes",
            format!(
                "<p><b title={}>{}",
                "a".repeat(100_000),
                "<p>x".repeat(1000)
            ),
            Error::TooTangled,
        ),
        (
            "made-up names",
            numbered(5000, |n| format!("<br invented-{n}>")),
            Error::TooTangled,
        ),
    ] {
        assert_eq!(
            sanitize(&html, &Options::default()).err(),
            Some(error),
            "{why}"
        );
    }
}

#[test]
fn the_deepest_allowed_nesting_fits_a_small_stack() {
    let css = "(".repeat(limits::CSS_DEPTH);
    let html = format!(
        "{}<i style='top:{css}'>deepest",
        "<b>".repeat(limits::DEPTH - 1)
    );
    let thread = std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(move || clean(&html));
    assert!(thread.unwrap().join().unwrap().contains("deepest"));
}

#[test]
fn large_honest_cards_pass() {
    let picture = format!("data:image/png;base64,{}", "AB/+".repeat(100_000));
    let path = "L 1 2 ".repeat(20_000);
    let panels = include_str!("fixtures/inline-panel.html").repeat(200);
    let clean = clean(&format!(
        "<img src='{picture}'><svg><path d='{path}'/></svg>{panels}"
    ));
    assert!(clean.contains(&picture) && clean.contains(&path));
    assert_eq!(clean.matches("Two coppers").count(), 200);
}

#[test]
fn tags_that_close_each_other_are_not_nesting() {
    assert_eq!(
        clean(&"<li><p>a<br>".repeat(2000)).matches("</li>").count(),
        2000
    );
}

#[test]
fn a_use_of_itself_makes_no_copies() {
    assert!(clean("<svg id=a><use href=#a>").contains("<use"));
}
