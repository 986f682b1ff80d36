use ember_variables::macros;
use serde_json::json;

#[test]
fn macros_give_json_or_yaml_and_values_stay_text() {
    let table = json!({
        "a": { "$meta": 1, "_b": [{ "$c": 2, "d": "12" }] },
        "trap": "{{get_chat_variable::a}}",
        "x.y": { "poem": "one\n\ntwo", "say": "\"Hi\"", "none": [] },
    });
    for (text, expected) in [
        ("{{GET_Chat_variable:: a }}", r#"{"_b":[{"d":"12"}]}"#),
        ("{{get_message_variable::a._b.length}}", "1"),
        ("{{get_global_variable::missing}}", "null"),
        ("{{get_preset_variable::trap}}", "{{get_chat_variable::a}}"),
        ("{{get_other_variable::a}}", "{{get_other_variable::a}}"),
        (
            "x\n状态{{format_chat_variable::a}}",
            "x\n状态_b:\n    - d: \"12\"",
        ),
        (
            "{{format_character_variable::[&quot;x.y&quot;]}}",
            "poem: |-\n  one\n\n  two\nsay: '\"Hi\"'\nnone: []",
        ),
    ] {
        assert_eq!(macros::expand(text, &mut |it| it.look_up(&table)), expected);
    }
}

#[test]
fn repeated_macros_cannot_fill_the_memory() {
    let (one, value) = ("{{get_chat_variable::a}}", json!("x".repeat(1 << 20)));
    let text = one.repeat(1000);
    let expanded = macros::expand(&text, &mut |_| value.clone());
    assert!(expanded.starts_with('x') && expanded.ends_with(one));
    assert!(expanded.len() < 2 * macros::MAX_ADDED_BYTES);
}
