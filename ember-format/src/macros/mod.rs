//! Tavern Helper's `{{get_<scope>_variable::path}}` and `{{format_<scope>_variable::path}}`.
//!
//! Tavern Helper pastes the value into the source, where a quote in a model's sentence ends a
//! string and the rest runs as code. Here each value is spelled for the place where its macro
//! stands, so it stays data. Digests and inference see the source with its macros, and a grant
//! therefore outlasts a change of the values.

mod place;
mod yaml;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use crate::Runtime;

const MAX_LENGTH: usize = 500;

/// One macro in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Macro<'a> {
    /// Byte offsets, braces included.
    pub span: Range<usize>,
    /// In lower case, such as `message` or `chat`.
    pub scope: &'static str,
    /// As lodash reads it, such as `stat_data.party[0].name`.
    pub path: &'a str,
    /// It is a `format_` macro, and gives YAML.
    pub yaml: bool,
}

impl Macro<'_> {
    /// The value that the path leads to, or null.
    pub fn look_up<'v>(&self, table: &'v Value) -> &'v Value {
        let mut rest = self.path;
        let mut value = table;
        while !rest.is_empty() {
            let key;
            (key, rest) = match rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
                Some((key, rest)) => (key.trim_matches(['"', '\'']), rest),
                None => {
                    let mut ends = rest.match_indices(['.', '[']).map(|(at, _)| at);
                    rest.split_at(ends.find(|&at| at > 0).unwrap_or(rest.len()))
                }
            };
            rest = rest.strip_prefix('.').unwrap_or(rest);
            value = match key.parse::<usize>() {
                Ok(index) if value.is_array() => &value[index],
                _ => &value[key],
            };
        }
        value
    }
}

/// The macros in `source`, in order.
pub fn find(source: &str) -> impl Iterator<Item = Macro<'_>> {
    let starts = source.match_indices('{').map(|(start, _)| start);
    starts.filter_map(|start| {
        let rest = source[start..].strip_prefix("{{")?;
        let plain = after(rest, "get_");
        let rest = plain.or_else(|| after(rest, "format_"))?;
        let (scope, rest) = ["message", "chat", "character", "global", "preset"]
            .into_iter()
            .find_map(|scope| Some((scope, after(after(rest, scope)?, "_variable::")?)))?;
        let mut bytes = rest.bytes().take(MAX_LENGTH);
        let length = bytes.position(|it| matches!(it, b'{' | b'}' | b'\r' | b'\n'))?;
        let rest_after = rest[length..].strip_prefix("}}")?;
        Some(Macro {
            span: start..source.len() - rest_after.len(),
            scope,
            path: rest[..length].trim(),
            yaml: plain.is_none(),
        })
    })
}

/// `source` with each macro's value in its place.
///
/// ```
/// use ember_format::{Runtime, macros};
/// use serde_json::json;
///
/// let table = json!({ "hero": { "name": "D'Arcy <3" } });
/// let source = "<b>{{get_message_variable::hero.name}}</b>";
/// let filled = macros::expand(Runtime::Html, source, &mut |it| it.look_up(&table).clone());
/// assert_eq!(filled, "<b>D&#39;Arcy &#60;3</b>");
/// ```
pub fn expand<'a>(
    runtime: Runtime,
    source: &'a str,
    value_of: &mut dyn FnMut(&Macro) -> Value,
) -> Cow<'a, str> {
    let mut reader = place::Reader::new(runtime);
    let (mut out, mut copied) = (String::new(), 0);
    for found in find(source) {
        let before = &source[copied..found.span.start];
        reader.read(before);
        out.push_str(before);
        let value = value_of(&found);
        let text = match &value {
            Value::String(text) => text.clone(),
            _ if found.yaml => {
                let line = before.rsplit('\n').next().unwrap_or_default();
                let indent = line.len() - line.trim_start_matches(' ').len();
                yaml::write(&value, indent.min(80))
            }
            _ => value.to_string(),
        };
        reader.write(&text, &mut out);
        copied = found.span.end;
    }
    if copied == 0 {
        return Cow::Borrowed(source);
    }
    Cow::Owned(out + &source[copied..])
}

/// A source that parses, with its lines where they were.
#[cfg(feature = "code")]
pub(crate) fn blanked(runtime: Runtime, source: &str) -> Cow<'_, str> {
    expand(runtime, source, &mut |_| Value::Null)
}

/// Adds what the macros in `source` need.
#[cfg(feature = "code")]
pub(crate) fn infer(source: &str, analysis: &mut crate::code::Analysis) {
    use crate::Permission;
    use crate::code::{Need, Unsupported};

    let mut seen = vec!["message"];
    for Macro { span, scope, .. } in find(source) {
        analysis.helper = true;
        if seen.contains(&scope) {
            continue;
        }
        seen.push(scope);
        let line = 1 + source[..span.start].matches('\n').count();
        let name = format!("{scope} variables");
        if scope == "preset" {
            analysis.unsupported.push(Unsupported { name, line });
        } else {
            analysis.needs.push(Need {
                permission: Permission::VariablesRead,
                line,
                because: format!("shows {name}"),
                synchronous: true,
            });
        }
    }
}

/// What follows `prefix`, in any letter case.
fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
