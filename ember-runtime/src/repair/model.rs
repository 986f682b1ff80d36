//! Asks the user's model for a repair. It is shown the block and its errors, and nothing of the chat.

use ember_format::{Block, Form, Runtime, code};

use crate::breadcrumb::reading;
use crate::protocol::{Obstacle, Remark, Report};
use crate::text::without_macros;

const BREAK: &str = "\u{200B}";
const TASK: &str = "Repair this block, which runs as a small app in a sandboxed frame. \
    JavaScript draws into the element `root` and may use top-level await. The only ways out are \
    fetch and these calls, which return promises: ember.submit({ text, generate }), \
    ember.generate(), ember.inject({ id, content, depth, ephemeral }), \
    ember.state.read({ key }), which gives { value }, and ember.state.write({ key, value }). \
    Outside scripts do not load. Change as little as you can, and keep any manifest and its id. \
    Answer with the whole corrected block in one fence.";

pub(super) fn question(form: Form, body: &str, diagnostics: &[Remark]) -> Report {
    let mut text = format!("{TASK}\n\n");
    if diagnostics.is_empty() {
        text.push_str("No error was reported, but the app does not work as it should.\n");
    }
    for Remark { line, text: error } in diagnostics {
        let place = line.map(|it| format!(" on line {it}")).unwrap_or_default();
        text.push_str(&format!("Error{place}: {error}\n"));
    }
    let longest = body.split(|it| it != '`').map(str::len).max();
    let marker = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    let language = match form {
        Form::Javascript => "js",
        Form::Ember => "ember",
        Form::Html | Form::Static => "html",
    };
    text.push_str(&format!("\n{marker}{language}\n{body}\n{marker}"));
    Report::Question {
        text: without_macros(&text),
        // The length that the user set for replies in a story is too short for code.
        tokens: (body.len() / 2 + 2_000).min(32_000),
    }
}

/// The block's new content. If the model left the manifest out, the old one stays.
pub(super) fn read_answer(block: &Block, answer: &str) -> Result<String, Obstacle> {
    let mut answer = answer.to_owned();
    if block.body.contains(BREAK) {
        for mark in ["{", "<", "\\"] {
            answer = answer.replace(&[mark, BREAK].concat(), mark);
        }
    } else {
        answer = answer.replace(BREAK, "");
    }
    let mut answer = answer.trim();
    if answer.starts_with("<think") {
        let (_, after) = answer.split_once("</think").ok_or(Obstacle::AnswerCutOff)?;
        answer = after.split_once('>').map_or(after, |it| it.1).trim();
    }
    let mut repaired = block.clone();
    let fenced = longest_fence(answer)?;
    repaired.body = fenced.clone().unwrap_or_else(|| answer.into());
    let source = repaired.source();
    let is_code = || {
        let analyze = || code::analyze(Runtime::Javascript, source);
        source.starts_with('<')
            || source.contains(['(', '=']) && reading(0, analyze).syntax_error.is_none()
    };
    if source.trim().is_empty() || fenced.is_none() && !is_code() {
        return Err(Obstacle::AnswerWithoutCode);
    }
    if source.len() < repaired.body.len() {
        return Ok(repaired.body);
    }
    let header = &block.body[..block.body.len() - block.source().len()];
    Ok([header, source].concat())
}

/// Of any language, since models mislabel. Shorter ones quote the line that was wrong.
fn longest_fence(answer: &str) -> Result<Option<String>, Obstacle> {
    let (mut longest, mut open) = (None::<String>, None::<(&str, Vec<&str>)>);
    for line in answer.lines() {
        let bare = line.trim();
        let marker = &bare[..bare.len() - bare.trim_start_matches(['`', '~']).len()];
        match &mut open {
            None if marker.len() >= 3 => open = Some((marker, Vec::new())),
            None => {}
            Some((opener, lines)) if marker == bare && marker.starts_with(*opener) => {
                let body = lines.join("\n");
                if longest.as_ref().is_none_or(|it| it.len() <= body.len()) {
                    longest = Some(body);
                }
                open = None;
            }
            Some((_, lines)) => lines.push(line),
        }
    }
    match open {
        Some(_) => Err(Obstacle::AnswerCutOff),
        None => Ok(longest),
    }
}
