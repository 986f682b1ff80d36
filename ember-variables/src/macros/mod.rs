//! Tavern Helper's `{{get_<scope>_variable::path}}` and `{{format_<scope>_variable::path}}`.
//!
//! A text is searched once, before any value is in it, so a value is never taken for a macro.

mod yaml;

use std::borrow::Cow;
use std::ops::Range;

pub use ember_syntax::macros::Scope;
use serde_json::Value;

use crate::Path;

/// Once [`expand`] has added this many bytes to a text, later macros stay as they are written.
pub const MAX_ADDED_BYTES: usize = 4 << 20;
/// The widest margin of a `format_` macro's later lines.
const MAX_MARGIN: usize = 200;

/// One macro in a text, which can be given its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Macro<'a> {
    /// Byte offsets, braces included.
    pub span: Range<usize>,
    /// Whose variables it reads.
    pub scope: Scope,
    /// As written, such as `stat_data.party[0].name`.
    pub path: &'a str,
    /// It is a `format_` macro, and gives YAML.
    pub yaml: bool,
}

impl Macro<'_> {
    /// What the path leads to in the scope's `table`, or null, without the keys that start with `$`.
    pub fn look_up(&self, table: &Value) -> Value {
        let mut path = self.path.to_owned();
        let entities = ["&lt;", "&gt;", "&quot;", "&#39;", "&amp;"];
        for (entity, character) in entities.into_iter().zip(["<", ">", "\"", "'", "&"]) {
            path = path.replace(entity, character);
        }
        (Path::parse(&path).read(table)).map_or(Value::Null, |it| without_hidden_keys(&it))
    }

    /// A string as it is; else JSON, or YAML whose later lines start with `margin` spaces.
    pub fn text(&self, value: &Value, margin: usize) -> String {
        let text = match value {
            Value::String(text) => text.clone(),
            _ if self.yaml => yaml::write(value),
            _ => value.to_string(),
        };
        if !self.yaml {
            return text;
        }
        text.replace('\n', &format!("\n{}", " ".repeat(margin.min(MAX_MARGIN))))
    }
}

/// The macros in `text`, in order.
pub fn find(text: &str) -> impl Iterator<Item = Macro<'_>> {
    ember_syntax::macros::find(text).map(|it| Macro {
        span: it.span,
        scope: it.scope,
        path: it.path,
        yaml: it.yaml,
    })
}

/// `text` with each macro's value in its place, unescaped, as a prompt needs it.
///
/// ```
/// use ember_variables::macros;
/// use serde_json::json;
///
/// let table = json!({ "hero": { "hp": 7, "bag": ["rope"], "$seed": 4 } });
/// let prompt = macros::expand("- {{format_message_variable::hero}}", &mut |it| it.look_up(&table));
/// assert_eq!(prompt, "- hp: 7\n  bag:\n    - rope");
/// ```
pub fn expand<'a>(text: &'a str, value_of: &mut dyn FnMut(&Macro) -> Value) -> Cow<'a, str> {
    let (mut out, mut copied, mut column) = (String::new(), 0, 0);
    for found in find(text) {
        if out.len() > copied + MAX_ADDED_BYTES {
            break;
        }
        let before = &text[copied..found.span.start];
        column = column_after(before, column);
        let value = found.text(&value_of(&found), column);
        // Tavern Helper counts every line of an earlier value.
        column += value.encode_utf16().count();
        out.extend([before, &value]);
        copied = found.span.end;
    }
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(out + &text[copied..])
}

/// In UTF-16 units, as Tavern Helper counts.
fn column_after(text: &str, column: usize) -> usize {
    let (start, line) = text
        .rsplit_once('\n')
        .map_or((column, text), |it| (0, it.1));
    start + line.encode_utf16().count()
}

fn without_hidden_keys(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_hidden_keys).collect(),
        Value::Object(members) => (members.iter())
            .filter(|(key, _)| !key.starts_with('$'))
            .map(|(key, member)| (key.clone(), without_hidden_keys(member)))
            .collect(),
        _ => value.clone(),
    }
}
