//! Puts the values of variable macros into an app's source, as data.
//!
//! Tavern Helper pastes a value in, where a quote in a model's sentence ends a string and the rest
//! runs as code. Here each macro first becomes a word that is valid anywhere. The source is then
//! parsed, and each word is replaced by its value, spelled for the place in which the parsers found
//! it. A word in a place that cannot hold data, such as a comment or a tag's name, stays.
//!
//! Digests and inference see the source with its macros, so a grant outlasts a change of values.

mod attribute;
mod changes;
mod escape;
mod markup;
mod pasted;
mod quoted;
mod script;
mod values;

use std::borrow::Cow;

use ember_analysis::script::Form;
use ember_analysis::{OutsideKind, ParsedSource, normalize};
use ember_syntax::Runtime;
pub use ember_variables::macros::{Macro, Scope, find};
use oxc_allocator::Allocator;
use serde_json::Value;

use crate::outside::OutsideFile;
pub use changes::{MarkupChange, changes};
pub(crate) use pasted::are_data;
use values::Values;

/// `source` with each macro's value in its place, line for line but for the values of data scripts.
///
/// ```
/// use ember_syntax::Runtime;
/// use ember_page::macros;
/// use serde_json::json;
///
/// let table = json!({ "hero": { "name": "D'Arcy <3" } });
/// let source = "<b title={{get_message_variable::hero.name}}>";
/// let filled = macros::expand(Runtime::Html, source, &mut |it| it.look_up(&table));
/// assert_eq!(filled, "<b title=\"D&#39;Arcy &#60;3\">");
/// ```
pub fn expand<'a>(
    runtime: Runtime,
    source: &'a str,
    value_of: &mut dyn FnMut(&Macro) -> Value,
) -> Cow<'a, str> {
    if find(source).next().is_none() {
        return source.into();
    }
    let (marked, values) = Values::mark(&normalize(source), value_of);
    if runtime == Runtime::Javascript {
        return script::fill(&marked, Form::UNDECLARED, &values).into();
    }
    let arena = Allocator::default();
    let parsed = ParsedSource::read(&arena, runtime, &marked);
    match parsed.refusal {
        // It may not have been read to its end, and its page is refused for the same reason.
        Some(_) => marked.clone().into(),
        None => markup::fill(&marked, &parsed.tokens, &values).into(),
    }
}

/// Like [`expand`], for a fetched page. Nothing if it has no macros, or is no page.
pub fn expand_page(
    file: &OutsideFile,
    value_of: &mut dyn FnMut(&Macro) -> Value,
) -> Option<String> {
    if file.kind != OutsideKind::Page {
        return None;
    }
    find(&file.text).next()?;
    let (marked, values) = Values::mark(&file.text, value_of);
    let arena = Allocator::default();
    let parsed = ParsedSource::read_fetched(&arena, &marked, file.origin());
    Some(match parsed.refusal {
        Some(_) => marked.clone(),
        None => markup::fill(&marked, &parsed.tokens, &values),
    })
}
