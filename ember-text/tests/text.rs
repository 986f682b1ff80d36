//! Texts keep their codes through nesting, storing and clipping.

use ember_text::{Text, text};

fn weight(text: &Text) -> usize {
    let own = text.code().unwrap_or(text).chars().count();
    own + text.arguments().iter().map(weight).sum::<usize>()
}

#[test]
fn only_an_empty_pair_of_braces_is_a_hole_and_arguments_stay_text() {
    let text = text!("{ a: {} } {{b}} {}", "{}", 2);
    assert_eq!(text, "{ a: {} } {{b}} 2");
    assert_eq!(text.arguments().len(), 2);
}

#[test]
fn a_text_is_the_same_when_it_is_made_from_its_code() {
    for text in [text!("gone"), text!("{} is {}", "玩家", text!("gone"))] {
        let code = text.code().unwrap().to_owned();
        assert_eq!(Text::from_code(code, text.arguments().into()), text);
    }
    assert_eq!(Text::from_code("a{}b", Vec::new()), "ab");
    assert_eq!(Text::from_code("a", vec![Text::verbatim("b")]), "a");
}

#[test]
fn clipping_cuts_the_arguments_and_keeps_the_code() {
    let text = text!("save {} as {}", "字".repeat(100), "x".repeat(100));
    assert_eq!(text.clipped(1000), text);
    let clipped = text.clipped(20);
    assert_eq!(*clipped, format!("save {}…", "字".repeat(15)));
    assert_eq!(clipped.code(), text.code());
    assert!(weight(&clipped) <= 22, "{:?}", clipped.arguments());
}

#[test]
fn clipping_bounds_a_code_that_an_app_made_up() {
    let holes = |inner: Text| Text::from_code("{}".repeat(40), vec![inner; 40]);
    for text in [
        Text::from_code("x".repeat(5000), Vec::new()),
        holes(holes(Text::default())),
    ] {
        assert!(weight(&text.clipped(100)) <= 101);
    }
}
