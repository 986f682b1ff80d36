//! The last stage: fills in the variable macros of a finished prompt.

use std::borrow::Cow;
use std::collections::HashMap;

use ember_template::macros::unseal;
use ember_variables::{macros, mvu};

use super::budget::has_updater;
use super::protocol::{Prompt, PromptMaker};
use crate::kernel::Context;
use crate::text::{parse_json, without_templates};
use crate::tracker;

/// The texts that change, by their positions. `tables` has the JSON text of each scope.
pub fn fill_in(
    prompt: &Prompt,
    texts: &[String],
    tables: &HashMap<String, String>,
    cx: &Context,
) -> Vec<(usize, String)> {
    let bookkeeping = cx.open_chat().map(|it| &it.story.bookkeeping);
    let is_bookkeepers = prompt.maker == PromptMaker::Bookkeeper;
    let mut tables = Cow::Borrowed(tables);
    if let Some(bookkeeping) = bookkeeping.filter(|_| is_bookkeepers) {
        let variables = tables.to_mut().entry("message".into()).or_default();
        *variables = bookkeeping.before_reply(variables);
    }
    // A model that is not to write commands would copy those of earlier replies. The second model's
    // first text is its lore, whose example stays.
    let lacks_rules = prompt.tells_the_story() && bookkeeping.is_some_and(|it| it.lacks_rules);
    let hides_commands = |at: usize| lacks_rules || is_bookkeepers && at > 0;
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
        let shown = match hides_commands(at) {
            true => mvu::without_updates(&shown).into(),
            false => shown,
        };
        let expanded = macros::expand(&shown, &mut value_of);
        let expanded = tracker::fill_in_prompt(&expanded, tables.get("message"), cx);
        let finished = unseal(&expanded);
        (finished != **text).then(|| (at, finished.into_owned()))
    });
    changed.collect()
}
