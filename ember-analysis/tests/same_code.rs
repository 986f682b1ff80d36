//! Whose code a block is.

use ember_analysis::is_same_code;

#[test]
fn code_stays_the_cards_only_without_the_models_text() {
    let same = |template, shown| is_same_code(template, shown, "李德", "Mira");
    assert!(same(
        "hi('{{User}}', '{{char}}')\r\n{{ count }}",
        "hi('李德', 'Mira')\n{{ count }}"
    ));
    assert!(same("<user>$1;", "<user>$1;"));
    assert!(same("a.replace(b, '$1-$2')", "a.replace(b, '57-')"));
    assert!(!same("show('$1')", "show('');steal('')"));
    assert!(!same("hi('{{user}}')", "hi('Ash')"));
    assert!(!same("go()", "go();steal()"));
    assert!(!same("go();more()", "go();"));
}
