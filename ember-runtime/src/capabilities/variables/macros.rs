//! Fills in the variable macros of an app's source.

use std::borrow::Cow;
use std::collections::HashMap;

use ember_format::Runtime;
use ember_page::macros::{self, Macro, MarkupChange};
use serde_json::Value;

use super::access::Access;
use crate::kernel::Code;
use crate::limits;
use crate::protocol::{ValueKind, ValueName};
use crate::text::parse_json;

/// An app's source and its fetched pages, with the values of their macros.
#[derive(Clone, PartialEq, Eq)]
pub struct Filled {
    pub source: String,
    pub pages: Vec<(String, String)>,
}

impl Filled {
    /// What differs in the markup of `later`, and whether that is all.
    pub fn changes(&self, later: &Self, runtime: Runtime) -> (Vec<MarkupChange>, bool) {
        let is_markup = runtime != Runtime::Javascript;
        let markup = |it: &Self| {
            let pages = it.pages.iter().map(|it| &*it.1);
            String::from_iter(is_markup.then_some(&*it.source).into_iter().chain(pages))
        };
        let (changes, is_all) = macros::changes(&markup(self), &markup(later));
        (
            changes,
            is_all && (is_markup || self.source == later.source),
        )
    }
}

/// The code with its values, if it has macros. One that the app may not read is null, like one
/// that is not there.
pub fn expand<'a>(
    code: &Code,
    access: Access,
    json_of: impl Fn(ValueName) -> Option<&'a str>,
) -> Option<Filled> {
    let (mut tables, mut room) = (HashMap::<_, Value>::new(), limits::MACRO_VALUES);
    let mut value_of = |found: &Macro| {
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
    };
    let (runtime, source) = (
        code.artifact.manifest().runtime,
        code.artifact.page_source(),
    );
    let source = macros::expand(runtime, &source, &mut value_of);
    let pages: Vec<_> = (code.outside.files())
        .filter_map(|it| Some((it.address.clone(), macros::expand_page(it, &mut value_of)?)))
        .collect();
    (matches!(source, Cow::Owned(_)) || !pages.is_empty()).then(|| Filled {
        source: source.into_owned(),
        pages,
    })
}
