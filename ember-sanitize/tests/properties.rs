//! Shuffles the pieces that parsers treat specially. `clean_with` asserts idempotence and the
//! allow-list on each result, and ammonia judges the markup by lists that are not ours.

mod common;

use ammonia::Builder;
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
    | fill=url(#a)| attributeName=fill| values='url(#a);url(//refused.example.com/)'| begin=a.end| media=print\
    | tabindex=2| popover| role=tab| href=#%00%| inert-href=#a| inert-link=a| href=javascript:a| contenteditable|/";

const TEXT: &str =
    "x| |\n|&#13;|&#10;|\0|&amp;|<|<!--|-->|<![CDATA[|]]>|\u{feff}|<!DOCTYPE a>|p{top:1rem}";

const CSS: &str = "{|{|}|}|;|;|:|:|(|)|)|[|]|,| | |\n|/**/|/*|'|\"|\\|\\31 |\\-|\\3c |<|/|>|!|-|--|+|.|*|&|#|@|=|%\
    |p|a|e|html|body|of|to|url|#a|.b|--a|--a:|1|.5|+2|1e|5vh|-1vw|2rem|10px|×|p{|top:|fill:|font-size:|background:\
    |position:fixed;|height:100%;|cursor:|behavior:|!important|:root|:host|:scope|::part(|:is(|:nth-child(|[id=a]|[href]|:target\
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

/// What ammonia does not know but is harmless: pictures' elements, structure and looks.
const MORE_TAGS: &str =
    "font marquee svg g use image foreignObject desc title animate math mi mtext";
const MORE_ATTRIBUTES: &str = "id style role tabindex color bgcolor background type fill attributeName values \
    begin referrerpolicy";

/// What ammonia makes of `html` when it removes nothing that occurs there.
fn parsed_by_ammonia(html: &str) -> String {
    let names = || html.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    Builder::empty()
        .clean_content_tags([].into())
        .add_tags(names())
        .add_generic_attributes(names().filter(|name| *name != "rel"))
        .add_url_schemes(names())
        .strip_comments(false)
        .clean(html)
        .to_string()
}

/// What it makes of `html` by its own lists of safe elements, attributes and schemes.
fn cleaned_by_ammonia(html: &str) -> String {
    let stand_ins = html
        .split(['<', '>', ' '])
        .filter(|name| name.starts_with("inert-"));
    Builder::default()
        .rm_tags(["a", "area", "map"])
        .add_tags(stand_ins.chain(MORE_TAGS.split(' ')))
        .add_generic_attributes(MORE_ATTRIBUTES.split_whitespace())
        .add_generic_attribute_prefixes(["inert-"])
        .add_tag_attributes("use", ["href"])
        .add_tag_attributes("animate", ["href"])
        .clean(html)
        .to_string()
}

#[test]
fn the_second_opinion_notices_what_the_sanitizer_removes() {
    for html in [
        "<script>a</script>",
        "<p onclick=a>",
        "<p popover>",
        "<a>x</a>",
        "<form>",
        "<img src=javascript:a>",
        "<svg><style>a</style>",
        "<!--a-->",
    ] {
        assert_ne!(cleaned_by_ammonia(html), parsed_by_ammonia(html), "{html}");
    }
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
    fn ammonia_finds_nothing_more_to_remove(html in markup()) {
        let clean = clean_with(&html, &external());
        // It reads no CSS, so the sheets at the top are left to the audit.
        let markup = &clean[clean.find("</style><inert-view").unwrap() + "</style>".len()..];
        prop_assert_eq!(cleaned_by_ammonia(markup), parsed_by_ammonia(markup));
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
