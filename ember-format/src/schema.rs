//! JSON Schemas, generated from the types.
//!
//! They describe what an author should write. The parsers forgive more, such as a name in
//! capitals, and they alone check the digest and that the catalog has each library.
//!
//! ```
//! let schema = ember_format::schema::manifest();
//! assert_eq!(schema["properties"]["version"]["const"], 2);
//! ```

use schemars::{Schema, SchemaGenerator, json_schema, schema_for};
use serde_json::{Value, json};

use crate::package::Envelope;
use crate::{Manifest, Permission};

/// The schema of the manifest in an `ember` fence.
pub fn manifest() -> Value {
    schema_for!(Manifest).to_value()
}

/// The schema of a `.ember.json` file.
pub fn package() -> Value {
    schema_for!(Envelope).to_value()
}

/// A parsed [`Manifest`] has no field for its version, which can have only one value.
pub(crate) fn add_version(schema: &mut Schema) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        let version = json!({ "description": "The format's version.", "const": Manifest::VERSION });
        properties.shift_insert(0, "version".into(), version);
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.insert(0, "version".into());
    }
}

pub(crate) fn permissions(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "items": { "enum": Permission::ALL } })
}

pub(crate) fn libraries(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "items": { "type": "string", "pattern": "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$" } })
}
