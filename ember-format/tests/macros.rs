#![cfg(feature = "code")]

use ember_format::{Form, Permission, Runtime, code, macros, scan};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const MACRO: &str = "{{get_message_variable::it}}";

fn filled(runtime: Runtime, source: &str, value: &Value) -> String {
    let source = source.replace('@', MACRO);
    macros::expand(runtime, &source, &mut |_| value.clone()).into_owned()
}

#[test]
fn a_value_is_spelled_for_the_place_where_it_stands() {
    for (source, expected) in [
        (
            "<p title='@'>@</p>",
            "<p title='a&#39;&#60;'>a&#39;&#60;</p>",
        ),
        (
            "<script>x = @</script>@",
            r#"<script>x = "a'\u003c"</script>a&#39;&#60;"#,
        ),
        (
            "<script>x = '@'</script>",
            r"<script>x = 'a\u0027\u003c'</script>",
        ),
        (
            "<script>`${{a:@}} @`",
            r#"<script>`${{a:"a'\u003c"}} a\u0027\u003c`"#,
        ),
        (
            "<script>// it's\nx = /['/]/, @",
            "<script>// it's\nx = /['/]/, \"a'\\u003c\"",
        ),
        (
            "<script>a / b + '\\'@'",
            r"<script>a / b + '\'a\u0027\u003c'",
        ),
        (
            "<a onclick=\"go('@')\">",
            r#"<a onclick="go('a\u0027\u003c')">"#,
        ),
        ("<SCRIPT type=text/plain>@", "<SCRIPT type=text/plain>a'<"),
    ] {
        assert_eq!(filled(Runtime::Html, source, &json!("a'<")), expected);
    }
}

#[test]
fn paths_are_read_as_lodash_reads_them() {
    let table = json!({ "队伍": [{ "a.b": 1, "hp": [7, "of 9"] }], "0": 2 });
    for (path, expected) in [
        ("队伍[0].hp[0]", json!(7)),
        (" 队伍.0.hp.1 ", json!("of 9")),
        ("队伍[0][\"a.b\"]", json!(1)),
        ("0", json!(2)),
        ("队伍[3].hp", Value::Null),
        ("[", Value::Null),
    ] {
        let source = format!("{{{{{{GET_chat_variable::{path}}}}}}}");
        let found = macros::find(&source).next().unwrap();
        assert_eq!(*found.look_up(&table), expected, "{path}");
    }
}

#[test]
fn format_gives_yaml_at_the_indent_of_its_line() {
    let value =
        json!({ "bag": [{ "name": "rope", "uses": 2 }, "true"], "note": "a: b", "none": [] });
    let source = "<script type=text/yaml>\n  {{format_message_variable::x}}";
    assert_eq!(
        filled(Runtime::Html, source, &value)
            .split_once('\n')
            .unwrap()
            .1,
        "  bag:\n    - name: rope\n      uses: 2\n    - \"true\"\n  note: \"a: b\"\n  none: []"
    );
}

#[test]
fn a_source_with_macros_is_understood_and_only_other_scopes_need_a_permission() {
    let own = code::analyze(Runtime::Javascript, &format!("ember.submit({MACRO})"));
    assert!(own.helper && own.syntax_error.is_none());
    assert_eq!(own.permissions(), [Permission::Submit]);
    let others = code::analyze(
        Runtime::Html,
        "{{get_chat_variable::a}}\n{{get_preset_variable::a}}",
    );
    assert_eq!(others.permissions(), [Permission::VariablesRead]);
    assert_eq!(others.unsupported[0].line, 2);
    assert_eq!(
        scan(&format!("```html\n<p>{MACRO}</p>\n```"))[0].form,
        Form::Html
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_value_becomes_code(value in r#"(['"`\\\n;)}é]|\$\{|\*/|</script>|<script>|fetch\(1\)){0,12}"#) {
        let source = "<p onclick='f(\"@\")'>@</p><script>f('@', \"@\", `@`, @) /* @ */ // @\n</script>";
        let analysis = code::analyze(Runtime::Html, &filled(Runtime::Html, source, &json!(value)));
        prop_assert_eq!(&analysis.syntax_error, &None);
        // Inference also reads markup inside strings, which is data all the same.
        prop_assert!(value.contains('<') || analysis.needs.is_empty());
    }
}
