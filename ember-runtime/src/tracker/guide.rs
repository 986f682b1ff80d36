//! The tracker's part in a prompt.

use std::borrow::Cow;

use ember_variables::mvu::{self, tracker};
use serde_json::{Value, json};

use super::setup::TrackerSetup;
use super::wording::{self, Language};
use crate::kernel::Context;
use crate::story::keeps_books;
use crate::text::{parse_json, without_macros, without_templates};

/// The values take its place once the prompt is finished, so they are those that the reply will
/// start from, and nothing in them is expanded.
const VALUES: &str = "{{ember_tracker}}";

pub fn is_on(cx: &Context) -> bool {
    running(cx).is_some()
}

/// The fields, the format and its example.
pub fn rules(cx: &Context) -> Option<String> {
    running(cx).map(wording::rules)
}

/// The fields' values in this table, under their present names.
pub fn values(cx: &Context, table: &Value) -> Option<String> {
    let fields = &running(cx)?.fields;
    let table = tracker::with_fields(table.clone(), fields);
    Some(wording::values(fields, &table["stat_data"]))
}

/// The rules and the values for an earlier reply, whose update runs under the fields of its table.
pub fn as_it_was(cx: &Context, table: &Value) -> Option<(String, String)> {
    fn restore_rules(old: &mut [tracker::Field], present: &[tracker::Field]) {
        for field in old {
            if let Some(same) = present.iter().find(|it| it.id == field.id) {
                field.rule.clone_from(&same.rule);
                restore_rules(&mut field.parts, &same.parts);
            }
        }
    }
    let present = running(cx)?;
    let mut fields = Some(tracker::fields_of(table)).filter(|it| !it.is_empty())?;
    restore_rules(&mut fields, &present.fields);
    let values = wording::values(&fields, &table["stat_data"]);
    let setup = TrackerSetup {
        fields,
        ..TrackerSetup::default()
    };
    Some((wording::rules(&setup), values))
}

/// What the story's model is told. With a second model that is the values alone.
pub fn guide(cx: &Context) -> Option<String> {
    let setup = running(cx)?;
    let language = Language::of(&setup.fields);
    let state = language.say(
        "The story's state now. Keep to it, and do not recite it.",
        "故事当前的状态。请与之保持一致，不要复述。",
    );
    if keeps_books(cx) {
        return Some(format!("[{state}\n{VALUES}]"));
    }
    let order = language.say(
        "Write your reply as usual. Then end it with the block described here, which the reader does not see.",
        "先照常写回复，再在末尾加上下面所说的块，读者看不到它。",
    );
    let rules = without_macros(&wording::rules(setup));
    Some(format!("[{state}\n{VALUES}\n\n{order}\n{rules}]"))
}

/// One text of a finished prompt. `table` is the JSON of the variables that hold.
pub fn fill_in_prompt<'a>(text: &'a str, table: Option<&String>, cx: &Context) -> Cow<'a, str> {
    let has_tracker = cx
        .open_chat()
        .is_some_and(|it| it.story.tracker().is_some());
    // A model that is not to write blocks would copy those of earlier replies.
    let text = match has_tracker && (!is_on(cx) || keeps_books(cx)) {
        true => mvu::without_tracker_blocks(text),
        false => text.into(),
    };
    if !text.contains(VALUES) {
        return text;
    }
    let table = table
        .and_then(|it| parse_json(it).ok())
        .filter(Value::is_object);
    let values = values(cx, &table.unwrap_or(json!({}))).unwrap_or_default();
    text.replace(VALUES, &without_templates(&values)).into()
}

/// The commands in a second model's answer, which may lack the tags. `None` if it is cut off, or
/// has neither a block nor a line that a field takes.
pub fn commands_in_answer(cx: &Context, answer: &str) -> Option<Vec<String>> {
    let fields = &running(cx)?.fields;
    let commands = mvu::commands_in_lines(answer)?;
    let state = &tracker::with_fields(json!({}), fields)["stat_data"];
    let is_meant = mvu::has_tracker_block(answer)
        || !mvu::commands_in(answer).is_empty()
        || !tracker::choices_in(&commands).is_empty()
        || tracker::names_a_field(&commands, fields, state);
    is_meant.then_some(commands)
}

fn running<'a>(cx: &'a Context) -> Option<&'a TrackerSetup> {
    let story = &cx.open_chat()?.story;
    let setup = story
        .tracker()
        .filter(|_| story.is_tracked() && story.is_folded);
    setup.map(|it| &**it)
}
