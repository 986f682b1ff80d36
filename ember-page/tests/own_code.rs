//! What a page lists as its author's code, for the frame to tell it from data.

use ember_page::{Options, Outside, Page, Sources, macros};
use ember_syntax::Runtime::{self, Html, Javascript};

const VALUE: &str = "<img src=x onerror=steal()>";

/// Each macro has a value with code in it.
fn page(runtime: Runtime, written: &str) -> Page {
    let sources = Sources {
        runtime,
        source: &macros::expand(runtime, written, &mut |_| VALUE.into()),
        written,
        libraries: &[],
        outside: &Outside::default(),
        filled_pages: &[],
    };
    ember_page::build_from(sources, Options::default()).unwrap()
}

/// With `?` for a value, and `!` for one that is watched. Each of those must be in the code.
fn texts(runtime: Runtime, source: &str) -> Vec<String> {
    let page = page(runtime, source);
    let plain = |text: &String| {
        let mut pieces = text.split('\u{a66e}');
        let start = pieces.next().unwrap().to_owned();
        pieces.fold(start, |all, piece| match piece.split_once('\u{a66f}') {
            Some((key, rest)) => {
                assert!(page.scripts[0].code.contains(key), "{source}: {key}");
                all + "!" + rest
            }
            None => all + "?" + piece,
        })
    };
    page.own_code.texts.iter().map(plain).collect()
}

#[test]
fn code_in_strings_is_listed_with_a_hole_for_each_value() {
    for (source, listed) in [
        (
            r#"a = `<b id=${x} onclick="use(${i})">${y}</b>`"#,
            r#"<b id=? onclick="use(!)">?</b>"#,
        ),
        (
            r#"a = '<b ONCLICK = \'use(' + (i + 1) + ')\'>' + y"#,
            "<b ONCLICK = 'use(!)'>?",
        ),
        (
            r#"a = `<b onclick=use(${i}) id=${x}>`"#,
            "<b onclick=use(!) id=?>",
        ),
        (
            r#"a = html`<b onclick="use(${i})">`"#,
            r#"<b onclick="use(?)">"#,
        ),
        (
            r#"a = '<b onclick="use('; a += i; a += ')">' + y"#,
            r#"<b onclick="use(?)""#,
        ),
        (
            r#"a = '<b onclick="use('.concat(i, ', ').concat(j, ')">')"#,
            r#"<b onclick="use(?, ?)""#,
        ),
        (
            r#"a = '<scr' + `ipt>go(${i})<\/script>${y}`"#,
            "<script>go(!)</script>?",
        ),
        ("a = ok ? `drop(${i})` : ''", "drop(?)"),
        ("a = atob('PGIgb25jbGljaz1nbygpPg==')", "<b onclick=go()>"),
        ("a = unescape('%3Cb onclick%3Dgo()%3E')", "<b onclick=go()>"),
        (
            r#"a = `<b onclick="use('{{get_chat_variable::a}}', ${i})">`"#,
            r#"<b onclick="use('?', ?)">"#,
        ),
        (
            r#"a = `{{get_chat_variable::a}}<b onclick="use(${i})">`"#,
            r#"?<b onclick="use(!)">"#,
        ),
    ] {
        let texts = texts(Javascript, source);
        assert!(texts.iter().any(|it| it == listed), "{source}: {texts:?}");
    }
}

#[test]
fn prose_and_plain_markup_are_left_out() {
    let source =
        "a = ['Turn it on.', '<p class=\"x\">', `${a} ${b}`, 'data:image/png;base64,AA==', a + b]";
    assert_eq!(texts(Javascript, source), [""; 0]);
}

#[test]
fn a_macros_value_is_never_the_authors() {
    let source = "<b onclick=\"pick('{{get_chat_variable::a}}')\"></b>
        <script type=text/plain>{{get_chat_variable::a}}</script>
        <script>const kept = '{{get_chat_variable::a}}', bare = {{get_chat_variable::a}};</script>";
    let own = page(Html, source).own_code;
    assert!(own.texts.iter().all(|it| !it.contains("steal")), "{own:?}");
    assert_eq!(
        Vec::from_iter(own.attributes),
        [r"onclick=pick('\u003cimg src=x onerror=steal()\u003e')"]
    );
}

#[test]
fn a_watched_value_is_wrapped_around_the_other_edits() {
    let code = &page(
        Javascript,
        "a = '<b onclick=\"go(' + top.x + `)\" onfocus=\"at(${a, hero.location})\">`",
    )
    .scripts[0]
        .code;
    let arena = oxc_allocator::Allocator::default();
    let forms = ember_analysis::script::Form::UNDECLARED;
    assert!(
        ember_analysis::tree::Tree::parse(&arena, code, forms).is_some(),
        "{code}"
    );
    assert!(
        code.contains("',(globalThis.parent.x))") && code.contains(".location))})"),
        "{code}"
    );
}

#[test]
fn text_that_is_run_for_its_value_is_checked() {
    for (source, is_checked) in [
        ("eval('(' + text + ')')", true),
        ("window.eval(`(${text});`)", true),
        ("new Function('return ' + text)()", true),
        ("Function(`'use strict'; return (${text})`)()", true),
        ("Function('return this')()", false),
        ("new Function('Vue', code)", false),
        ("math.eval('(' + text + ')')", false),
    ] {
        let code = &page(Javascript, source).scripts[0].code;
        assert_eq!(code.contains("__emberOnlyValue"), is_checked, "{code}");
    }
}
