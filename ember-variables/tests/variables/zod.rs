//! As much of zod as the test cards use, run straight from the text of a schema.

use serde_json::{Map, Value, json};

/// `None` is JavaScript's `undefined`.
type Parsed = Result<Option<Value>, String>;

/// Parses as `registerMvuSchema` does, which keeps only the shape of a root object, and makes it loose.
pub fn parse_state(schema: &str, state: &Value) -> Result<Value, String> {
    let calls = split(schema, '.');
    let calls = if calls[1].starts_with("record") {
        &calls[1..]
    } else {
        &calls[1..2]
    };
    let mut output = parse_calls(calls, Some(state.clone()))?.unwrap();
    for (key, unknown) in state.as_object().unwrap() {
        output
            .as_object_mut()
            .unwrap()
            .entry(key)
            .or_insert(unknown.clone());
    }
    Ok(output)
}

fn split(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let parts = text.split(|it| {
        depth += i32::from("([{".contains(it)) - i32::from(")]}".contains(it));
        it == separator && depth == 0
    });
    parts.map(str::trim).collect()
}

fn parse(schema: &str, input: Option<Value>) -> Parsed {
    parse_calls(&split(schema, '.')[1..], input)
}

fn parse_calls(calls: &[&str], input: Option<Value>) -> Parsed {
    let (call, inner) = calls.split_last().unwrap();
    let (name, argument) = call[..call.len() - 1].split_once('(').unwrap();
    let literal = || serde_json::from_str::<Value>(&argument.replace('\'', "\"")).unwrap();
    let checked = |value: Value, is_valid: &dyn Fn(&Value) -> bool| match is_valid(&value) {
        true => Ok(Some(value)),
        false => Err(format!("{value} is not {call}")),
    };
    let measure = |it: &Value| {
        let length = it.as_array().map(Vec::len).or(it.as_str().map(str::len));
        it.as_f64().unwrap_or_else(|| length.unwrap() as f64)
    };
    let earlier = |input| parse_calls(inner, input).map(Option::unwrap_or_default);
    match (name, input) {
        ("optional", None) => Ok(None),
        ("default", None) => Ok(Some(literal())),
        ("prefault", None) => parse_calls(inner, Some(literal())),
        ("optional" | "default" | "prefault", input) => parse_calls(inner, input),
        ("catch", input) => parse_calls(inner, input).or(Ok(Some(literal()))),
        ("min", input) => checked(earlier(input)?, &|it| measure(it) >= measure(&literal())),
        ("max", input) => checked(earlier(input)?, &|it| measure(it) <= measure(&literal())),
        ("int", input) => checked(earlier(input)?, &Value::is_i64),
        ("transform", input) => transform(argument, earlier(input)?).map(Some),
        ("any", input) => Ok(input),
        ("number", Some(Value::String(text))) if inner == ["coerce"] => {
            checked(text.parse().unwrap_or_default(), &Value::is_number)
        }
        ("number", Some(value)) => checked(value, &Value::is_number),
        ("string", Some(value)) => checked(value, &Value::is_string),
        ("enum", Some(value)) => checked(value, &|it| literal().as_array().unwrap().contains(it)),
        ("array", Some(Value::Array(items))) => {
            let items = items
                .into_iter()
                .map(|it| parse(argument, Some(it)).map(Option::unwrap));
            items.collect::<Result<_, _>>().map(Some)
        }
        ("record" | "object" | "strictObject", Some(Value::Object(members))) => {
            let shape: Vec<_> = match name {
                "record" => members
                    .keys()
                    .map(|it| (it.as_str(), split(argument, ',')[1]))
                    .collect(),
                _ => (split(&argument[1..argument.len() - 1], ',').iter())
                    .map(|it| it.split_once(": ").unwrap())
                    .collect(),
            };
            let mut output = Map::new();
            for (key, schema) in shape {
                output.extend(parse(schema, members.get(key).cloned())?.map(|it| (key.into(), it)));
            }
            Ok(Some(output.into()))
        }
        (_, input) => Err(format!("{input:?} is not {name}")),
    }
}

fn transform(code: &str, mut value: Value) -> Result<Value, String> {
    let number = value.as_i64().unwrap_or_default();
    Ok(match code {
        "v => _.clamp(v, 0, 100)" => json!(number.clamp(0, 100)),
        "v => _.clamp(v, 0, 10)" => json!(number.clamp(0, 10)),
        "v => Math.max(0, v)" => json!(number.max(0)),
        "n => n + 1" => json!(number + 1),
        "s => s.trim()" => json!(value.as_str().ok_or("s.trim is not a function")?.trim()),
        "h => ({ ...h, $rank: h.xp >= 20 ? 'knight' : 'page' })" => {
            value["$rank"] = json!(if value["xp"].as_i64() >= Some(20) {
                "knight"
            } else {
                "page"
            });
            value
        }
        _ => panic!("no translation of {code}"),
    })
}
