//! Takes JSON text apart one level at a time, so that one odd value costs only itself, and
//! packages and state keep their exact bytes.

use indexmap::IndexMap;
use serde_json::value::RawValue;

/// A JSON object. Anything else has no members.
#[derive(Default)]
pub(super) struct Object<'a>(pub IndexMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> Self {
        Self(serde_json::from_str(json).unwrap_or_default())
    }

    pub fn list(json: &'a str) -> Vec<Self> {
        let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
        items.into_iter().map(|it| Self::parse(it.get())).collect()
    }

    pub fn json(&self, name: &str) -> &'a str {
        self.0.get(name).map_or("null", |value| value.get())
    }

    pub fn object(&self, name: &str) -> Self {
        Self::parse(self.json(name))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        serde_json::from_str(self.json(name)).ok()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.json(name).trim_matches('"').parse().ok()
    }

    pub fn is_off(&self, name: &str) -> bool {
        self.json(name) == "false"
    }

    /// Stored by a later Ember 4 than the one whose format we know.
    pub fn is_newer(&self) -> bool {
        self.number("schemaVersion").is_some_and(|it| it > 1)
    }
}
