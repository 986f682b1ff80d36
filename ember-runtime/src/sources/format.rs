//! Swaps a message's blocks for tokens, before the host's Markdown sees them.

use ember_format::{Block, Form};
use ember_variables::mvu;

use super::growing::growing_block;
use super::tokens::Tokens;
use crate::kernel::FoundBlock;
use crate::protocol::{BlockTemplate, Formatted, Formatting, Mark, Millis, Options};
use crate::text::{fence_language, short_hash};

/// The text with its blocks swapped for tokens, or `None` when there is nothing to swap.
///
/// While the message streams, an app gets its place as soon as it is whole, unless it reads the
/// story, which is not. Every other block is a still until the end.
pub fn format(
    text: &str,
    message: &Formatting,
    options: &Options,
    tokens: &mut Tokens,
    now: Millis,
) -> Option<Formatted> {
    let apps = || {
        let blocks = ember_format::scan(text).into_iter();
        blocks
            .filter(|it| it.form != Form::Static && it.fenced())
            .map(|it| it.span)
            .collect()
    };
    let shown = message.has_variables.then(|| mvu::for_readers(text, apps));
    let hides_commands = shown.as_ref().is_some_and(|it| it != text);
    let text = shown.as_deref().unwrap_or(text);
    let mut blocks = ember_format::scan(text);
    let shows_static =
        options.static_html && (!message.is_user || options.static_html_in_user_messages);
    blocks.retain(|block| block.form != Form::Static || shows_static);
    if message.for_stand_in == Some(true) {
        blocks.retain(|it| it.fenced() || it.body.to_ascii_lowercase().contains("<script"));
    }
    let left_to_helper = leave_to_tavern_helper(message, options, &mut blocks);
    if blocks.is_empty() && !left_to_helper && !hides_commands {
        return None;
    }
    let stored = message.mark.clone().unwrap_or_default();
    let received = message.received.as_deref();
    let found_cut = received
        .filter(|_| !message.streaming)
        .and_then(|it| falsely_closed(&blocks, it));
    let growing = message
        .streaming
        .then(|| growing_block(&mut blocks, text, received.unwrap_or_default()));
    if message.streaming {
        tokens.forget_unused(now);
    }
    let mark = (found_cut.is_some() && found_cut != stored.cut_off).then(|| Mark {
        cut_off: found_cut.clone(),
        ..stored.clone()
    });
    let cut_off = found_cut.or(stored.cut_off);

    let mut formatted = Formatted {
        text: String::new(),
        tokens: Vec::new(),
        stills: Vec::new(),
        pattern: tokens.pattern(),
        left_to_helper,
        templates: Vec::new(),
        mark,
    };
    let mut copied = 0;
    for mut block in blocks {
        let span = block.span.clone();
        let (above, below) = block.prose(text);
        block.closed &= cut_off
            .as_ref()
            .is_none_or(|it| *it != short_hash(&[&block.body]));
        let token = tokens.remember(block, now);
        let found = tokens.get(&token)?;
        let template = template_of(&found.block, &token);
        if !message.streaming {
            formatted.templates.extend(template);
        } else if growing.flatten() == Some(span.start)
            || template.is_some()
            || !can_start_early(found)
        {
            formatted.stills.push(token.clone());
        }
        let before = &text[copied..span.start];
        formatted.text.extend([before, above]);
        let before = if above.is_empty() { before } else { above };
        let after = if below.is_empty() {
            &text[span.end..]
        } else {
            below
        };
        let line_start = before.rsplit_once('\n').map(|(_, line)| line);
        let line_start = line_start.or((copied == 0).then_some(before));
        push_paragraph(&mut formatted.text, &token, line_start, after);
        formatted.text.push_str(below);
        formatted.tokens.push(token);
        copied = span.end;
    }
    formatted.text.push_str(&text[copied..]);
    Some(formatted)
}

fn can_start_early(found: &FoundBlock) -> bool {
    found.is_app() && found.block.closed && found.shows(|it| !it.tavern_helper)
}

/// Takes out the blocks that Tavern Helper would run, if the user has left this speaker to it.
fn leave_to_tavern_helper(
    message: &Formatting,
    options: &Options,
    blocks: &mut Vec<Block>,
) -> bool {
    let is_left = !message.is_user
        && message.speaker.as_ref().is_some_and(|it| {
            options.left_to_helper.contains(it)
                && (options.helper_cards.get(it)).is_none_or(|it| *it == message.speaker_created)
        });
    let would_run = |block: &Block| {
        block.fenced()
            && matches!(block.form, Form::Html | Form::Static)
            && ["html>", "<head>", "<body"]
                .iter()
                .any(|it| block.body.contains(it))
    };
    blocks.retain(|block| !(is_left && would_run(block)));
    is_left
}

fn template_of(block: &Block, token: &str) -> Option<BlockTemplate> {
    (block.closed && block.body.contains("<%")).then(|| BlockTemplate {
        token: token.to_owned(),
        body: block.body.clone(),
        language: fence_language(block.form).to_owned(),
        fenced: block.fenced(),
    })
}

/// A fence is a block of its own, but a word would join the list item above it, or become a
/// heading through a `---` below it. Blank lines, within the same quotation, keep it apart.
fn push_paragraph(out: &mut String, token: &str, line_start: Option<&str>, after: &str) {
    let line = line_start.unwrap_or_default();
    let margin = &line[..line.len() - line.trim_start_matches(['>', ' ', '\t']).len()];
    if line_start == Some(margin) {
        out.extend(["\n", margin]);
    }
    out.push_str(token);
    if after
        .trim_start_matches([' ', '\t'])
        .starts_with(['\r', '\n'])
    {
        out.extend(["\n", margin]);
    }
}

/// The hash of the block that was still open in `received` and that the host has closed.
fn falsely_closed(blocks: &[Block], received: &str) -> Option<String> {
    let open = ember_format::scan(received)
        .pop()
        .filter(|block| !block.closed)?;
    let start = open
        .body
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
        .trim_end();
    let twin = blocks
        .iter()
        .rfind(|block| block.body.trim_start().starts_with(start));
    // A regex script may have changed the block's start; the last one is then the safe guess.
    twin.or(blocks.last())
        .filter(|block| block.closed)
        .map(|block| short_hash(&[&block.body]))
}
