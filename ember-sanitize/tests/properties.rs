//! Shuffles the pieces that parsers treat specially. `clean_with` asserts idempotence and the
//! allow-list on each result.

mod common;

use common::{clean, clean_with, external};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const TAGS: &str = "p div span b i a nobr font li ul dl dd dt h1 h2 pre listing table caption colgroup col \
    tbody tr td form button input select option textarea ruby rt rp rb marquee object template noscript \
    style script xmp title svg g use image foreignObject desc animate math mi mtext annotation-xml mglyph \
    html head body frameset br hr img video details summary dialog search x-y inert-view inert-html inert-body";

const ATTRIBUTES: &str = "|||| id=a| id=''| onerror=a| src=//refused.example.com/| href=#a| xlink:href=#b\
    | srcset='/img/a 1x, b'| poster=/img/a| style='position:fixed'| style='font-size:9px;top:1rem'\
    | encoding=text/html| type=hidden| color=red| bgcolor=red| background=/img/a| title='\"></style>&#13;'\
    | fill=url(#a)| attributeName=fill| values='url(#a);url(//refused.example.com/)'| begin=a.end| media=print|/";

const TEXT: &str =
    "x| |\n|&#13;|&#10;|\0|&amp;|<|<!--|-->|<![CDATA[|]]>|\u{feff}|<!DOCTYPE a>|p{top:1rem}";

const CSS: &str = "{|{|}|}|;|;|:|:|(|)|)|[|]|,| | |\n|/**/|/*|'|\"|\\|\\31 |\\-|\\3c |<|/|>|!|-|--|+|.|*|&|#|@|=|%\
    |p|a|e|html|body|of|to|url|#a|.b|--a|--a:|1|.5|+2|1e|5vh|-1vw|2rem|10px|×|p{|top:|fill:|font-size:|background:\
    |position:fixed;|height:100%;|cursor:|behavior:|!important|:root|:host|:scope|::part(|:is(|:nth-child(|[id=a]\
    |url(|url(#a)|url(/img/a)|url(//refused.example.com/)|\\75rl(|var(|attr(|image-set(|src(|type(|calc(|'/img/a'\
    |@media |@import |@scope |@layer |@keyframes a{|@supports |@property --a{initial-value:|<!--|-->";

fn one_of(list: &'static str, separator: char) -> impl Strategy<Value = &'static str> {
    select(list.split(separator).collect::<Vec<_>>())
}

fn markup() -> impl Strategy<Value = String> {
    let start = (
        one_of(TAGS, ' '),
        one_of(ATTRIBUTES, '|'),
        one_of(ATTRIBUTES, '|'),
    );
    let piece = prop_oneof![
        5 => start.prop_map(|(tag, a, b)| format!("<{tag}{a}{b}>")),
        2 => one_of(TAGS, ' ').prop_map(|tag| format!("</{tag}>")),
        2 => one_of(TEXT, '|').prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

fn css() -> impl Strategy<Value = String> {
    prop::collection::vec(one_of(CSS, '|'), 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        cases: ProptestConfig::default().cases.max(1000),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_markup_comes_out_stable_and_within_the_allow_list(html in markup(), open: bool) {
        clean_with(&html, &if open { external() } else { Default::default() });
    }

    #[test]
    fn any_css_comes_out_stable_and_within_the_allow_list(css in css()) {
        let quoted = css.replace('&', "&amp;").replace('"', "&quot;");
        clean(&format!("<style>{css}</style><style>html{{{css}</style><style>p{{--a:{css}</style>"));
        clean(&format!(r#"<p style="top:{quoted}"><svg><g fill="{quoted}"><style media="{quoted}">p{{}}"#));
    }

    #[test]
    fn text_stays_the_same_text(text in "[^\0\r]*") {
        let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let html = format!("<p>{escaped}</p>");
        prop_assert_eq!(common::body(&html), html);
    }
}
