use ember_variables::{Path, PathError};
use serde_json::json;

#[test]
fn paths_split_as_in_lodash() {
    for (text, keys) in [
        ("", &[][..]),
        ("a.b[0].c", &["a", "b", "0", "c"]),
        ("角色[络络].好感", &["角色", "络络", "好感"]),
        (r#"a["b.c"]['d\'e']"#, &["a", "b.c", "d'e"]),
        ("a[-1.5]", &["a", "-1.5"]),
        (".a..b.", &["", "a", "", "b", ""]),
        ("a[]", &["a", ""]),
        ("a[b", &["a[b"]),
    ] {
        assert_eq!(Path::parse(text).keys(), keys, "{text}");
        let written = Path::from_keys(keys.iter().copied()).to_string();
        assert_eq!(Path::parse(&written).keys(), keys, "{written}");
    }
}

#[test]
fn a_member_named_like_the_whole_path_wins() {
    let table = json!({ "a.b": 1, "a": { "b": 2 } });
    assert_eq!(Path::parse("a.b").get(&table), Some(&json!(1)));
}

#[test]
fn setting_creates_what_is_missing_and_unsetting_keeps_positions() {
    let mut table = json!({ "a": 1, "b": { "7": 0 }, "c": 3, "d": 4 });
    Path::parse("a[1].x").set(&mut table, json!(5)).unwrap();
    Path::parse("b.99999999").set(&mut table, json!(6)).unwrap();
    assert_eq!(table["a"], json!([null, { "x": 5 }]));
    assert_eq!(
        Path::parse("a.1").unset(&mut table),
        Some(json!({ "x": 5 }))
    );
    assert_eq!(Path::parse("b").unset(&mut table).unwrap()["99999999"], 6);
    assert_eq!(table.to_string(), r#"{"a":[null,null],"c":3,"d":4}"#);
}

#[test]
fn a_refused_path_changes_nothing() {
    let far = "9".repeat(30);
    for (text, error) in [
        ("x.y[99999999]", PathError::TooFar("99999999".into())),
        (&format!("a[{far}]"), PathError::TooFar(far)),
        ("x[600][600]", PathError::TooFar("600".into())),
        ("a.name", PathError::NotAnIndex("name".into())),
        (&"x.".repeat(100), PathError::TooDeep),
    ] {
        let mut table = json!({ "a": [] });
        assert_eq!(Path::parse(text).set(&mut table, json!(1)), Err(error));
        assert_eq!(table, json!({ "a": [] }));
    }
}
