//! What an app says about itself, and the rules that bring it to one normal form.

use ember_syntax::catalog;
use ember_text::text;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::error::{ErrorKind, excerpt};
use crate::json::quote;
use crate::{Error, Permission, Runtime, Title};

/// An app's manifest, in format version 2.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(transform = schema::add_version))]
pub struct Manifest {
    /// The name under which the app keeps its state.
    pub id: Option<String>,
    /// The name that people see.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", length(max = Title::MAX_UNITS)))]
    pub title: Title,
    /// The language of the source.
    pub runtime: Runtime,
    /// What the app may ask for, in the author's order.
    #[cfg_attr(
        feature = "schema",
        schemars(default, schema_with = "schema::permissions")
    )]
    pub permissions: Vec<Permission>,
    /// The catalog's libraries that it needs, in the author's order.
    #[cfg_attr(
        feature = "schema",
        schemars(default, schema_with = "schema::libraries")
    )]
    pub libraries: Vec<String>,
}

impl Manifest {
    /// The format's version.
    pub const VERSION: u8 = 2;
    /// The longest id in a normalized manifest.
    pub const MAX_ID: usize = crate::id::MAX_NORMAL;

    /// The manifest as `JSON.stringify` writes it: compact, or by two spaces at this depth.
    pub(crate) fn to_json(&self, depth: Option<usize>) -> String {
        let line = |deeper: usize| {
            depth.map_or_else(String::new, |depth| {
                format!("\n{}", "  ".repeat(depth + deeper))
            })
        };
        let enclose = |open: char, items: Vec<String>, close: char, at: usize| {
            if items.is_empty() {
                return format!("{open}{close}");
            }
            format!(
                "{open}{}{}{}{close}",
                line(at + 1),
                items.join(&format!(",{}", line(at + 1))),
                line(at)
            )
        };
        let space = if depth.is_some() { " " } else { "" };
        let fields = [
            ("version", Self::VERSION.to_string()),
            (
                "id",
                self.id.as_deref().map_or_else(|| "null".into(), quote),
            ),
            ("title", self.title.to_json()),
            ("runtime", quote(self.runtime.name())),
            (
                "permissions",
                enclose(
                    '[',
                    self.permissions
                        .iter()
                        .map(|permission| quote(permission.name()))
                        .collect(),
                    ']',
                    1,
                ),
            ),
            (
                "libraries",
                enclose(
                    '[',
                    self.libraries.iter().map(|alias| quote(alias)).collect(),
                    ']',
                    1,
                ),
            ),
        ];
        enclose(
            '{',
            fields
                .map(|(key, value)| format!("\"{key}\":{space}{value}"))
                .to_vec(),
            '}',
            0,
        )
    }
}

/// A manifest's or front matter's fields as they were written. Unknown ones are dropped.
#[derive(Default, Deserialize)]
#[serde(
    default,
    expecting = "a manifest with fields such as version and runtime"
)]
pub(crate) struct Fields {
    pub version: Value,
    pub id: Value,
    /// Unparsed JSON, because a [`Value`] cannot hold every title.
    pub title: Option<Box<RawValue>>,
    pub runtime: Value,
    pub permissions: Value,
    pub libraries: Value,
    pub libs: Value,
}

/// Checks [`Fields`], and places errors in the text that they came from.
pub(crate) struct Written<'a> {
    pub fields: Fields,
    pub text: &'a str,
}

impl Written<'_> {
    pub fn manifest(&self) -> Result<Manifest, Error> {
        let version = &self.fields.version;
        if version
            .as_f64()
            .or_else(|| version.as_str()?.trim().parse().ok())
            != Some(Manifest::VERSION.into())
        {
            let cause = match scalar(version) {
                Some(version) => text!(
                    "manifest version {} is not one that this Ember reads",
                    excerpt(&version, 20)
                ),
                None => text!("the manifest has no version"),
            };
            return Err(self.blame(
                "version",
                "",
                Error::new(ErrorKind::Version, cause, text!("write `version: 2`")),
            ));
        }
        Ok(Manifest {
            id: self.id()?,
            title: self.title()?.unwrap_or_default(),
            runtime: self.runtime()?,
            permissions: self.permissions()?,
            libraries: self.libraries()?,
        })
    }

    pub fn id(&self) -> Result<Option<String>, Error> {
        match scalar(&self.fields.id) {
            Some(id) => Ok(Some(id)),
            None if self.fields.id.is_null() => Ok(None),
            None => Err(self.blame(
                "id",
                "",
                Error::new(
                    ErrorKind::Shape,
                    text!("the id is not text"),
                    text!("write it like `id: lantern-oil`"),
                ),
            )),
        }
    }

    pub fn title(&self) -> Result<Option<Title>, Error> {
        let Some(json) = self.fields.title.as_deref().map(RawValue::get) else {
            return Ok(None);
        };
        if json.starts_with(['[', '{']) {
            return Err(self.blame(
                "title",
                "",
                Error::new(
                    ErrorKind::Shape,
                    text!("the title is not text"),
                    text!("put it in quotes"),
                ),
            ));
        }
        Ok(Some(Title::from_json(json).unwrap_or_else(|| json.into())))
    }

    fn runtime(&self) -> Result<Runtime, Error> {
        let written = scalar(&self.fields.runtime).unwrap_or_default();
        let cause = match written.trim().to_ascii_lowercase().as_str() {
            "javascript" | "js" => return Ok(Runtime::Javascript),
            "html" => return Ok(Runtime::Html),
            "" => text!("the manifest has no runtime"),
            _ => text!(
                "no runtime is named {}",
                format!("{:?}", excerpt(&written, 40))
            ),
        };
        Err(self.blame(
            "runtime",
            &written,
            Error::new(
                ErrorKind::Shape,
                cause,
                text!("write `runtime: javascript` or `runtime: html`"),
            ),
        ))
    }

    fn permissions(&self) -> Result<Vec<Permission>, Error> {
        self.list("permissions", &self.fields.permissions, |name| {
            Permission::named(&name.to_ascii_lowercase()).ok_or_else(|| {
                let known = Vec::from_iter(Permission::ALL.iter().map(|it| it.name())).join(", ");
                Error::new(
                    ErrorKind::UnknownPermission,
                    text!(
                        "no permission is named {}",
                        format!("{:?}", excerpt(name, 64))
                    ),
                    text!("use one of: {}", known),
                )
            })
        })
    }

    /// Front matter says `libs` and manifests `libraries`; either is understood in both.
    pub fn libraries(&self) -> Result<Vec<String>, Error> {
        let Fields {
            libraries, libs, ..
        } = &self.fields;
        let (key, list) = if libraries.is_null() {
            ("libs", libs)
        } else {
            ("libraries", libraries)
        };
        self.list(key, list, |name| {
            let alias = name.to_ascii_lowercase();
            if catalog::knows(&alias) {
                Ok(alias)
            } else {
                Err(unknown_library(name))
            }
        })
    }

    /// The first occurrence of each item of a list, or of one line of names.
    fn list<T: PartialEq>(
        &self,
        key: &str,
        list: &Value,
        parse: impl Fn(&str) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let names: Option<Vec<&str>> = match list {
            Value::Null => Some(Vec::new()),
            Value::String(line) => Some(
                line.split(',')
                    .filter(|name| !name.trim().is_empty())
                    .collect(),
            ),
            Value::Array(items) => items.iter().map(Value::as_str).collect(),
            _ => None,
        };
        let names = names.ok_or_else(|| {
            self.blame(
                key,
                "",
                Error::new(
                    ErrorKind::Shape,
                    text!("`{}` is not a list of names", key),
                    text!("write it like `{}: [first, second]`", key),
                ),
            )
        })?;
        let mut items = Vec::new();
        for name in names.into_iter().map(str::trim) {
            let item = parse(name).map_err(|error| self.blame(key, name, error))?;
            if !items.contains(&item) {
                items.push(item);
            }
        }
        Ok(items)
    }

    /// Places `error` at `value` after `key`, else at the key, else at the first line.
    ///
    /// Neither parser keeps the positions of values, so they are searched for.
    pub fn blame(&self, key: &str, value: &str, error: Error) -> Error {
        let text = self.text;
        let is_key = |(at, _): &(usize, &str)| {
            text[at + key.len()..]
                .trim_start_matches(['"', '\'', ' '])
                .starts_with(':')
        };
        let Some((at, _)) = text.match_indices(key).find(is_key) else {
            return error.at(text, 0..text.lines().next().map_or(0, str::len));
        };
        let after = at + key.len();
        let in_name = |c: char| c.is_alphanumeric() || c == '.';
        let is_value = |start: &usize| {
            !text[..*start].ends_with(in_name) && !text[start + value.len()..].starts_with(in_name)
        };
        match text[after..]
            .match_indices(value)
            .map(|(found, _)| after + found)
            .find(is_value)
        {
            Some(start) if !value.is_empty() => error.at(text, start..start + value.len()),
            _ => error.at(text, at..after),
        }
    }
}

pub(crate) fn unknown_library(name: &str) -> Error {
    let known = catalog::aliases().collect::<Vec<_>>().join(", ");
    Error::new(
        ErrorKind::UnknownLibrary,
        text!("no library is named {}", format!("{:?}", excerpt(name, 64))),
        text!("use one of: {}", known),
    )
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// What the types alone do not say about a manifest's JSON Schema.
#[cfg(feature = "schema")]
mod schema {
    use schemars::{Schema, SchemaGenerator, json_schema};
    use serde_json::{Value, json};

    use super::{Manifest, Permission};

    /// A parsed [`Manifest`] has no field for its version, which can have only one value.
    pub(super) fn add_version(schema: &mut Schema) {
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            let version =
                json!({ "description": "The format's version.", "const": Manifest::VERSION });
            properties.shift_insert(0, "version".into(), version);
        }
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.insert(0, "version".into());
        }
    }

    pub(super) fn permissions(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "array", "items": { "enum": Permission::ALL } })
    }

    pub(super) fn libraries(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "array", "items": { "type": "string", "pattern": "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$" } })
    }
}
