//! The host's macros, whose values only the host knows.

use serde::Serialize;
use ts_rs::TS;

/// For the commands of a reply, and for the code of a template.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum MacroQuery {
    /// Gives what the host makes of each.
    ExpandMacros { macros: Vec<String> },
}
