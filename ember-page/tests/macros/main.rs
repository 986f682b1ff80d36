//! A variable's value stays data, wherever its macro stands.

mod browser;
mod front_ends;
mod places;

use ember_page::{Options, build, macros};
use ember_syntax::Runtime::{self, Html, Javascript};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use browser::Reading;

/// Each `§` is a macro, and gets the next of `values`.
fn filled(runtime: Runtime, source: &str, values: &[Value]) -> String {
    let source = source.replace('§', "{{get_message_variable::it}}");
    let mut values = values.iter().cycle();
    macros::expand(runtime, &source, &mut |_| values.next().unwrap().clone()).into_owned()
}

#[test]
fn a_value_is_spelled_for_the_place_where_it_stands() {
    for (source, value, expected) in [
        ("<p>§</p>", "D'Arcy <3", "<p>D&#39;Arcy &#60;3</p>"),
        (
            "<p id=vue>§</p>",
            "{{{a{",
            "<p id=vue>&#123;<!---->&#123;<!---->&#123;a&#123;</p>",
        ),
        ("<p class=§>", "a onclick=b", "<p class=\"a onclick=b\">"),
        (
            "<a onclick = \"go('§')\">",
            "')",
            r#"<a onclick = "go(&#39;\u0027)&#39;)">"#,
        ),
        (
            "<a href=\"javascript:go(`§`)\">",
            "%60",
            "<a href=\"javascript:go(`$&#123;&#34;%2560&#34;}`)%0A;void 0\">",
        ),
        ("<a href=§>", "#map", "<a href=\"#map\">"),
        ("<a href=§>", "\tJavaScript:a", "<a href=_macro_value_0_>"),
        ("<details §>", "open", "<details open>"),
        ("<details §>", "ontoggle=a", "<details _macro_value_0_>"),
        (
            "<style>p { color: § }</style>",
            "rgb(0 0 0 / 50%)",
            "<style>p { color: rgb(0 0 0 / 50%) }</style>",
        ),
        (
            "<p style='width: §%'>",
            "1;top:0",
            r#"<p style="width: 1\3b top:0%">"#,
        ),
        (
            "<script type=text/plain>§</script>",
            "<b>'</b></script>",
            r"<script type=text/plain><b>'</b><\/script></script>",
        ),
        (
            "<script>a = '</script>§'</script>",
            "'",
            r"<script>a = '<\/script>\u0027'</script>",
        ),
    ] {
        assert_eq!(filled(Html, source, &[json!(value)]), expected);
    }
}

#[test]
fn a_script_gets_a_bare_value_as_json_and_a_quoted_one_as_text() {
    for (source, value, expected) in [
        ("a -§", json!(-1), "a -JSON.parse('-1')"),
        ("f(§)", json!("[1]"), "f(JSON.parse('[1]'))"),
        ("f(§)", json!("go()"), r"f(JSON.parse('\u0022go()\u0022'))"),
        ("f('§')", json!([1, null]), "f('[1,null]')"),
        ("f(/^§$/)", json!("a.b"), r"f(/^a\u002eb$/)"),
        (
            "eval('f(§)')",
            json!("g()"),
            r"eval('f(g\u005cu0028\u005cu0029)')",
        ),
        (
            "const row = `<b>§</b>`; $(a).html(row)",
            json!("<"),
            r#"const row = `<b>${"\u0026#60;"}</b>`; $(a).html(row)"#,
        ),
        (
            "const name = '§'; a.innerHTML = name; send(name)",
            json!("a b"),
            "const name = 'a b'; a.innerHTML = name; send(name)",
        ),
    ] {
        assert_eq!(filled(Javascript, source, &[value]), expected);
    }
}

#[test]
fn format_gives_yaml_at_the_indent_of_its_line() {
    let source = "<script type=text/yaml>\r\n  {{format_message_variable::x}}</script>";
    assert_eq!(
        macros::expand(Html, source, &mut |_| json!({ "bag": ["rope"], "hp": 7 })),
        "<script type=text/yaml>\n  bag:\n    - rope\n  hp: 7</script>"
    );
    let source = "<pre id=bag>{{format_message_variable::x}}</pre>";
    assert_eq!(
        macros::expand(Html, source, &mut |_| json!(["rope", "lamp"])),
        "<pre id=bag>- rope&#10;- lamp</pre>"
    );
}

#[test]
fn a_source_that_repeats_a_macros_word_gets_its_value_once() {
    let source = format!("<p>§{}", "_macro_value_0_".repeat(100));
    assert_eq!(filled(Html, &source, &[json!("a")]), "<p>a");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: ProptestConfig::default().cases * 12, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_value_becomes_code((source, exact) in places::source(), values in prop::collection::vec(places::value(), 1..4)) {
        let hostile = filled(Html, &source, &values.iter().map(|it| json!(it)).collect::<Vec<_>>());
        let reading = Reading::of(&hostile);
        prop_assert_eq!(&reading.code, &Reading::of(&filled(Html, &source, &[json!("x")])).code, "{}", hostile);
        prop_assert!(!exact || reading.data.iter().any(|it| it.contains(&values[0])), "{}", hostile);

        let page = build(Html, &hostile, &[], Options::default());
        prop_assert!(page.is_ok(), "{}: {:?}", hostile, page);
    }
}
