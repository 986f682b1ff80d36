//! What a second model is asked about a reply, and how its answer is read.

use ember_text::{Text, text};
use ember_variables::macros;
use ember_variables::mvu::{self, Answered, Unusable};
use serde_json::Value;

use super::changes_protocol::BookkeeperRequest;
use crate::kernel::Context;
use crate::services::VARIABLE_RULES;
use crate::tracker;

/// As MVU allows. A model that reasons needs the room, and no other uses it.
const ANSWER_TOKENS: u32 = 4_096;
/// The most of the player's messages that go along with a reply.
const PLAYERS_MESSAGES: usize = 3;

/// Whether the rules for the chat's variables are Ember's own, and in no lorebook.
pub fn has_own_rules(cx: &Context) -> bool {
    tracker::is_on(cx) || has_declared_variables(cx)
}

/// For the reply at this position, or what Continue has `added` to it, which starts from `table`.
pub(super) fn request(
    index: usize,
    added: Option<String>,
    table: &Value,
    has_card: bool,
    cx: &Context,
) -> BookkeeperRequest {
    let all = cx
        .open_chat()
        .map_or(&[][..], |it| it.story.mirror.messages());
    let players = all[..index].iter().rev().take_while(|it| !it.is_reply());
    let players = players.filter(|it| !it.hidden).take(PLAYERS_MESSAGES);
    let mut messages = Vec::from_iter([&all[index]].into_iter().chain(players).map(|it| it.key));
    messages.reverse();
    let form = &VARIABLE_RULES[VARIABLE_RULES.find('<').unwrap_or(0)..];
    let rules = has_declared_variables(cx).then(|| form.trim().to_owned());
    let is_past = (cx.open_chat()).is_some_and(|it| it.story.mirror.is_past(index));
    let earlier = tracker::as_it_was(cx, table).filter(|_| is_past);
    let present = || tracker::rules(cx).zip(tracker::values(cx, table));
    let (of_tracker, values): (Option<String>, Option<String>) = earlier.or_else(present).unzip();
    let rules = Vec::from_iter(rules.into_iter().chain(of_tracker));
    let values = values.filter(|_| !has_card).unwrap_or_else(|| {
        macros::expand("{{format_message_variable::stat_data}}", &mut |it| {
            it.look_up(table)
        })
        .into()
    });
    BookkeeperRequest {
        role: text!(
            "You keep the variables of a story up to date. You never write the story itself. What you need to know follows, and it ends with the form of an update."
        )
        .into(),
        has_lore: has_card,
        rules: Some(rules.join("\n\n")).filter(|it| !it.is_empty()),
        values,
        messages,
        added,
        task: text!(
            "The variables are as they were before the passage in <past_observe>. Answer only with the update for what happens in that passage, in the form that was given. If nothing changes, leave the update empty."
        )
        .into(),
        tokens: ANSWER_TOKENS,
    }
}

/// The error says why the answer is of no use.
pub(super) fn read(answer: &str, cx: &Context) -> Result<Answered, Text> {
    let answer = mvu::without_reasoning(answer).map_err(|it| it.text())?;
    let has_lines = answer.to_ascii_lowercase().contains("<trackerupdate");
    let read = match mvu::read_answer(answer) {
        read if !tracker::is_on(cx) => read,
        Ok(read) if !has_lines && !read.commands.is_empty() => Ok(read),
        Err(Unusable::CutOff) if !has_lines => Err(Unusable::CutOff),
        read => match tracker::commands_in_answer(cx, answer) {
            Some(commands) => Ok(Answered {
                commands,
                unread: Vec::new(),
            }),
            None if has_lines => Err(Unusable::CutOff),
            None => read,
        },
    };
    read.map_err(|it| it.text())
}

fn has_declared_variables(cx: &Context) -> bool {
    let silent = Some(ember_format::card_parts::Guide::Nothing);
    (cx.reviews()).any(|it| it.declared.variables.is_some() && it.declared.guide != silent)
}
