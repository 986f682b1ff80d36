//! Writes a value as block-style YAML. serde_yaml's emitter would add too much to the download.

use serde_json::Value;

/// Lines after the first start with `margin` spaces.
pub(super) fn write(value: &Value, margin: usize) -> String {
    let line_break = |margin: usize| format!("\n{}", " ".repeat(margin));
    let entries: Vec<String> = match value {
        Value::Array(items) if !items.is_empty() => (items.iter())
            .map(|item| format!("- {}", write(item, margin + 2)))
            .collect(),
        Value::Object(members) if !members.is_empty() => (members.iter())
            .map(|(key, member)| {
                let nested = member.as_array().is_some_and(|it| !it.is_empty())
                    || member.as_object().is_some_and(|it| !it.is_empty());
                let gap = if nested {
                    line_break(margin + 2)
                } else {
                    " ".into()
                };
                format!("{}:{gap}{}", scalar(key), write(member, margin + 2))
            })
            .collect(),
        Value::String(text) => return scalar(text),
        _ => return value.to_string(),
    };
    entries.join(&line_break(margin))
}

/// Quoted unless YAML is sure to read it back as this same string.
fn scalar(text: &str) -> String {
    let plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with([' ', ':'])
        && !text.contains(char::is_control)
        && !text.contains(": ")
        && !text.contains(" #")
        && !["true", "false", "null"].contains(&&*text.to_ascii_lowercase());
    if plain {
        text.into()
    } else {
        Value::from(text).to_string()
    }
}
