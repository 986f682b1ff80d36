//! Asks the user's model for a repair. It is shown the block and its errors, and nothing of the chat.

use ember_format::{Block, Form};

use super::parts;
use crate::kernel::reading;
use crate::protocol::{Remark, RepairPrompt, UiError};
use crate::text::{fence_language, without_macros};

const BREAK: &str = "\u{200B}";
const TASK: &str = "Repair this block, which runs as a small app in a sandboxed frame. \
    JavaScript draws into the element `root` and may use top-level await. It cannot reach the page \
    around it. It has fetch, Tavern Helper's usual functions, and calls such as these, which \
    return promises: ember.submit({ text, generate }), \
    ember.generate(), ember.inject({ id, content, depth, ephemeral }), \
    ember.state.read({ key }), which gives { value }, and ember.state.write({ key, value }). \
    Outside scripts load only if the user agrees, so add none. \
    Change as little as you can, and keep any manifest and its id. \
    Answer with the whole corrected block in one fence, and leave none of it out.";

pub(super) fn question(form: Form, body: &str, diagnostics: &[Remark]) -> RepairPrompt {
    let mut text = format!("{TASK}\n\n");
    if diagnostics.is_empty() {
        text.push_str("No error was reported, but the app does not work as it should.\n");
    }
    for Remark { line, text: error } in diagnostics {
        let place = line.map(|it| format!(" on line {it}")).unwrap_or_default();
        text.push_str(&format!("Error{place}: {}\n", error.0));
    }
    text.extend(["\n", &fenced(fence_language(form), body)]);
    RepairPrompt {
        text: without_macros(&text),
        // The length that the user set for replies in a story is too short for code.
        tokens: (body.len() / 2 + 2_000).min(32_000),
    }
}

/// The block's new content, from the answer to a question about the text `asked`. If the model left the manifest out, the old one stays.
pub(super) fn read_answer(block: &Block, asked: &str, answer: &str) -> Result<String, UiError> {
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
        let (_, after) = answer.split_once("</think").ok_or(UiError::AnswerCutOff)?;
        answer = after.split_once('>').map_or(after, |it| it.1).trim();
    }
    let fences = fences(answer)?;
    let candidates = if fences.is_empty() {
        vec![answer.to_owned()]
    } else {
        fences
    };
    // Models quote the broken code, whole or in part, beside their repair.
    let ranked = candidates.iter().filter_map(|text| {
        let repaired = with_content(block, text);
        let artifact = reading(0, || repaired.artifact()).ok()?;
        let runtime = artifact.manifest().runtime;
        let parses = reading(0, || ember_analysis::analyze(runtime, artifact.source()))
            .syntax_error
            .is_none();
        let is_new = [&block.body, asked]
            .iter()
            .all(|it| !it.trim().lines().eq(repaired.body.trim().lines()));
        let old = with_content(block, asked);
        let is_whole = !parts::is_part(old.source(), repaired.source());
        let is_long = repaired.source().len() * 2 >= old.source().len();
        // A part need not parse, but prose is no part.
        let has_gap = parts::has_gap(asked, text);
        (has_gap || (parses && is_an_app(&repaired)))
            .then_some(((is_new, is_whole, is_long), repaired.body))
    });
    match ranked.max_by_key(|it| it.0) {
        Some(((_, true, _), body)) => Ok(body),
        Some(_) => Err(UiError::AnswerIsPart),
        None => Err(UiError::AnswerWithoutCode),
    }
}

fn with_content(block: &Block, text: &str) -> Block {
    let mut repaired = block.clone();
    (repaired.body, repaired.closed) = (text.into(), true);
    if repaired.source().len() == text.len() {
        repaired
            .body
            .insert_str(0, &block.body[..block.body.len() - block.source().len()]);
    }
    repaired
}

/// A word or a comment parses as JavaScript, and any prose as HTML.
fn is_an_app(block: &Block) -> bool {
    let source = block.source();
    if block
        .artifact()
        .is_ok_and(|it| it.manifest().runtime == ember_format::Runtime::Javascript)
    {
        return source
            .lines()
            .any(|it| !it.trim_start().starts_with(['/', '*']) && it.contains(['(', '=']));
    }
    ember_format::scan(&fenced("html", source))
        .iter()
        .any(|it| it.form != Form::Static)
}

fn fenced(language: &str, body: &str) -> String {
    let longest = body.split(|it| it != '`').map(str::len).max();
    let marker = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{marker}{language}\n{body}\n{marker}")
}

/// Of any language, since models mislabel.
fn fences(answer: &str) -> Result<Vec<String>, UiError> {
    let (mut found, mut open) = (Vec::new(), None::<(&str, Vec<&str>)>);
    for line in answer.lines() {
        let bare = line.trim();
        let marker = &bare[..bare.len() - bare.trim_start_matches(['`', '~']).len()];
        match &mut open {
            None if marker.len() >= 3 => open = Some((marker, Vec::new())),
            None => {}
            Some((opener, lines)) if marker == bare && marker.starts_with(*opener) => {
                found.push(lines.join("\n"));
                open = None;
            }
            Some((_, lines)) => lines.push(line),
        }
    }
    open.map_or(Ok(found), |_| Err(UiError::AnswerCutOff))
}
