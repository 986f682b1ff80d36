//! The last stage: fills in the variable macros of a finished prompt.

use std::collections::HashMap;

use ember_template::macros::unseal;
use ember_variables::{macros, mvu};

use super::budget::has_updater;
use crate::kernel::Context;
use crate::text::{parse_json, without_templates};
use crate::tracker;

/// The texts that change, by their positions. `tables` has the JSON text of each scope.
pub fn fill_in(
    texts: &[String],
    tables: &HashMap<String, String>,
    cx: &Context,
) -> Vec<(usize, String)> {
    let (hides_placeholder, mut parsed) = (has_updater(cx), HashMap::new());
    let mut value_of = |found: &macros::Macro| {
        let read = || parse_json(&without_templates(tables.get(found.scope.name())?)).ok();
        found.look_up(
            parsed
                .entry(found.scope)
                .or_insert_with(|| read().unwrap_or_default()),
        )
    };
    let changed = texts.iter().enumerate().filter_map(|(at, text)| {
        let shown = if hides_placeholder {
            mvu::without_placeholder(text)
        } else {
            text.into()
        };
        let expanded = macros::expand(&shown, &mut value_of);
        let expanded = tracker::fill_in_prompt(&expanded, tables.get("message"), cx);
        let finished = unseal(&expanded);
        (finished != **text).then(|| (at, finished.into_owned()))
    });
    changed.collect()
}
