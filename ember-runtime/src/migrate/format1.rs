//! Brings what was stored in format 1 to today's form.

use std::collections::{BTreeMap, BTreeSet};

use ember_format::Permission;
use ember_policy::{Decision, Grants, Rule};
use ember_variables::Patch;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::protocol::{JournalLine, Millis};
use crate::text::parse_json;

/// Stands in a step of the story for the run that made it, of which format 1 kept no record.
pub const UNKNOWN_RUN: &str = "format1";

/// One answer covered an app's whole set of permissions.
#[derive(Deserialize)]
struct SetDecision {
    digest: String,
    chat: String,
    message: String,
    permissions: BTreeSet<Permission>,
    allowed: Option<bool>,
    origins: IndexMap<String, bool>,
    title: String,
    at: Millis,
}

/// The `grants` section of the settings. A row that is damaged costs only itself.
pub fn grants(stored: &Value) -> Grants {
    let rows = |name| stored[name].as_array().into_iter().flatten();
    let upgrade = |old: SetDecision| Decision {
        source: old.digest,
        chat: old.chat,
        message: old.message,
        permissions: (old.permissions.iter())
            .filter_map(|it| Some((*it, old.allowed?)))
            .collect(),
        origins: old.origins,
        title: old.title,
        at: old.at,
        digested_with: Some(old.permissions),
        ..Decision::default()
    };
    Grants {
        decisions: rows("decisions")
            .flat_map(SetDecision::deserialize)
            .map(upgrade)
            .collect(),
        rules: rows("rules").flat_map(Rule::deserialize).collect(),
    }
}

/// The changes that replace a chat's `localStorage` and `story/<owner>/<key>/<stamp>` entries.
///
/// Nothing says whether a story value came from a click, so each is kept as if it did.
pub fn upgrade_entries<'a>(
    entries: impl Iterator<Item = (&'a str, &'a str, Millis)>,
) -> Vec<JournalLine> {
    let line = |key, json, at| JournalLine {
        key,
        json,
        at,
        page: None,
    };
    let (mut lines, mut steps) = (Vec::new(), BTreeMap::<String, (Value, Millis)>::new());
    for (key, json, at) in entries {
        let parts: Vec<_> = key.splitn(5, '/').collect();
        match parts[..] {
            ["localStorage"] if let Ok(Value::Object(items)) = parse_json(json) => {
                for (name, value) in items {
                    lines.push(line(format!("storage/{name}"), Some(value.to_string()), at));
                }
            }
            ["story", owner, name, stamp] if let Ok(value) = parse_json(json) => {
                let blank = || (json!({ "ran": UNKNOWN_RUN }), at);
                let (step, _) = steps
                    .entry(format!("step/{owner}/{stamp}/0"))
                    .or_insert_with(blank);
                // From a value that it cannot equal, so that the patch replaces whatever it meets.
                step["keys"][name] =
                    json!({ "click": Patch::between(&json!(value != true), &value) });
            }
            _ => continue,
        }
        lines.push(line(key.into(), None, at));
    }
    lines.extend(
        steps
            .into_iter()
            .map(|(key, (step, at))| line(key, Some(step.to_string()), at)),
    );
    lines
}
