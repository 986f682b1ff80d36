//! JSON as JavaScript writes it, on which digests depend.

use serde_json::Value;

/// serde_json escapes exactly what `JSON.stringify` does.
pub(crate) fn quote(text: &str) -> String {
    Value::from(text).to_string()
}
