//! Where tokens and their parts lie in a source.

use ember_syntax::html::{Token, Tokens};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn pieces(source: &str) -> Vec<&str> {
    Vec::from_iter(Tokens::new(source).map(|token| &source[token.range()]))
}

#[test]
fn tokens_end_where_a_browser_ends_them() {
    for (source, expected) in [
        ("1 < 2 <3 </> <a b='>'>", &["<a b='>'>"][..]),
        (
            "<!--> a <!-- b --!> <?c d?>",
            &["<!-->", "<!-- b --!>", "<?c d?>"],
        ),
        (
            "<Style><b></STYLE\r\n><i>",
            &["<Style><b></STYLE\r\n>", "<i>"],
        ),
        (
            "<svg><title><b></svg>",
            &["<svg>", "<title>", "<b>", "</svg>"],
        ),
        ("<p><!-- <b>", &["<p>", "<!-- <b>"]),
    ] {
        assert_eq!(pieces(source), expected);
    }
}

#[test]
fn attributes_are_decoded_and_keep_their_places() {
    let source = "é<p\r\n名 =\r\n'a\r\nb' B=&lt;&notit;/ b c=\"\"d=>";
    let Some(Token::Start(tag)) = Tokens::new(source).next() else {
        panic!("no tag");
    };
    let found = tag.attributes.iter().map(|it| {
        let [name, value] = [&it.name_range, &it.value_range].map(|at| &source[at.clone()]);
        [&*it.name, name, &*it.value, value]
    });
    let expected = [
        ["名", "名", "a\nb", "'a\r\nb'"],
        ["b", "B", "<&notit;/", "&lt;&notit;/"],
        ["b", "b", "", ""],
        ["c", "c", "", "\"\""],
        ["d", "d", "", ""],
    ];
    assert_eq!(Vec::from_iter(found), expected);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: ProptestConfig::default().cases * 12, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_part_lies_in_order_between_its_brackets(source in "(<a|<a |</a|<|>|>|=|/|'|\"| |\r\n|\r|\0|é|&|&amp|&no|&#x|<!|--|<\\?x|<!doctype){0,16}") {
        let mut end = 0;
        for token in Tokens::new(&source) {
            let (range, is_cut) = (token.range(), matches!(token, Token::Cut(_)));
            prop_assert!(end <= range.start && source[range.clone()].starts_with('<'));
            prop_assert!(if is_cut { range.end == source.len() } else { source[range.clone()].ends_with('>') }, "{:?}", token);
            end = range.start;
            if let Token::Start(tag) = token {
                for part in tag.attributes.iter().flat_map(|it| [&it.name_range, &it.value_range]) {
                    prop_assert!(end <= part.start && part.end < range.end && source.get(part.clone()).is_some());
                    end = part.end;
                }
            }
            end = range.end;
        }
    }
}
