//! JSON Schemas, generated from the types.
//!
//! They describe what an author should write. The parsers forgive more, such as a name in
//! capitals, and they alone check the digest and that the catalog has each library.
//!
//! ```
//! let schema = ember_format::schema::manifest();
//! assert_eq!(schema["properties"]["version"]["const"], 2);
//! ```

use schemars::schema_for;
use serde_json::Value;

use crate::Manifest;
use crate::package::Envelope;

/// The schema of the manifest in an `ember` fence.
pub fn manifest() -> Value {
    schema_for!(Manifest).to_value()
}

/// The schema of a `.ember.json` file.
pub fn package() -> Value {
    schema_for!(Envelope).to_value()
}
