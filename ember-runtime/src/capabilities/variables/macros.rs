//! Fills in the variable macros of an app's source.

use std::borrow::Cow;
use std::collections::HashMap;

use ember_format::Artifact;
use ember_page::macros;
use serde_json::Value;

use super::access::Access;
use crate::limits;
use crate::protocol::{ValueKind, ValueName};
use crate::text::parse_json;

/// The source with its values, if it has macros. One that the app may not read is null, like one
/// that is not there.
pub fn expand<'a>(
    artifact: &Artifact,
    access: Access,
    json_of: impl Fn(ValueName) -> Option<&'a str>,
) -> Option<String> {
    let (mut tables, mut room) = (HashMap::<_, Value>::new(), limits::MACRO_VALUES);
    let source = artifact.page_source();
    let expanded = macros::expand(artifact.manifest().runtime, &source, &mut |found| {
        let (of, index) = match found.scope.name() {
            "message" => (ValueKind::Message, access.nearest),
            "chat" => (ValueKind::Chat, 0),
            "character" => (ValueKind::Character, 0),
            "global" => (ValueKind::Global, 0),
            scope => return format!("({scope} variables are not available in Ember)").into(),
        };
        let name = ValueName { of, index };
        let read = || {
            json_of(name)
                .filter(|_| access.covers(name))
                .and_then(|it| parse_json(it).ok())
        };
        let table = tables
            .entry(name)
            .or_insert_with(|| read().unwrap_or_default());
        if room > 0 {
            room = room.saturating_sub(found.look_up(table).to_string().len());
        }
        match room {
            0 => "(Ember: this app's macros give too much text)".into(),
            _ => found.look_up(table),
        }
    });
    match expanded {
        Cow::Owned(source) => Some(source),
        Cow::Borrowed(_) => None,
    }
}
