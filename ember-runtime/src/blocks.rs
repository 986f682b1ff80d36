//! Swaps a message's blocks for tokens, and remembers what each token stands for.
//!
//! A token is a keyed hash of its block, so message text cannot forge one, and formatting the
//! same text twice gives the same tokens. Nothing is parsed here: a long chat opens without
//! reading the code of apps that nobody scrolls to.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use ember_broker::Rules;
use ember_format::code::{self, Analysis};
use ember_format::{Artifact, Block, Form};
use indexmap::IndexSet;

use crate::Engine;
use crate::breadcrumb::reading;
use crate::protocol::{BlockTemplate, Formatted, Formatting, Mark, Millis};
use crate::text::short_hash;

/// Formatted text may reach the page a little later, or never.
const UNUSED_LIFETIME_MS: Millis = 10_000;

const STAND_IN_TITLES: [&str; 3] = [
    "Untitled artifact",
    "Legacy Ember artifact",
    "Interactive HTML",
];

pub(crate) fn is_stand_in(title: &str) -> bool {
    STAND_IN_TITLES.contains(&title)
}

pub(crate) struct Blocks {
    secret: String,
    prefix: String,
    crashed_on: Vec<u32>,
    known: HashMap<String, (Rc<Found>, Millis)>,
}

pub(crate) struct Found {
    pub block: Block,
    pub fingerprint: u32,
    /// Reading this block has trapped before, so it is only ever shown as code.
    pub unreadable: bool,
    rules: Rc<Rules>,
    parsed: OnceCell<Result<Parsed, ember_format::Error>>,
    id: OnceCell<Option<String>>,
}

pub(crate) struct Parsed {
    pub artifact: Artifact,
    pub digest: String,
    pub analysis: Analysis,
    /// Those of the source's origins that the broker would serve, as the broker spells them.
    pub origins: IndexSet<String>,
}

impl Found {
    pub fn is_app(&self) -> bool {
        self.block.form != Form::Static && !self.unreadable
    }

    pub fn parsed(&self) -> Result<&Parsed, &ember_format::Error> {
        let parse = || {
            let artifact = self.block.artifact()?;
            let analysis = code::analyze(artifact.manifest().runtime, artifact.source());
            let origins = analysis
                .origins
                .iter()
                .flat_map(|it| self.rules.origin(it))
                .collect();
            Ok(Parsed {
                digest: artifact.digest(),
                artifact,
                analysis,
                origins,
            })
        };
        self.parsed
            .get_or_init(|| reading(self.fingerprint, parse))
            .as_ref()
    }

    /// The title, if the author gave one. The stand-ins that digests need tell a reader nothing.
    pub fn title(&self) -> Option<String> {
        let title = self.parsed().ok()?.artifact.manifest().title.to_string();
        (!is_stand_in(&title)).then_some(title)
    }

    pub fn id(&self) -> Option<&str> {
        self.id
            .get_or_init(|| reading(self.fingerprint, || self.block.declared_id()))
            .as_deref()
    }
}

impl Blocks {
    pub fn new(secret: String, crashed_on: Vec<u32>) -> Self {
        let prefix = format!("ember{}", &short_hash(&["prefix", &secret])[..8]);
        Self {
            secret,
            prefix,
            crashed_on,
            known: HashMap::new(),
        }
    }

    pub fn get(&self, token: &str) -> Option<&Rc<Found>> {
        self.known.get(token).map(|(found, _)| found)
    }

    /// Whether a token, known or not, was made in this page.
    pub fn is_ours(&self, token: &str) -> bool {
        token.starts_with(&self.prefix)
    }

    pub fn sweep(&mut self, now: Millis) {
        self.known.retain(|_, (found, formatted)| {
            Rc::strong_count(found) > 1 || now < *formatted + UNUSED_LIFETIME_MS
        });
    }

    pub fn remember(&mut self, block: Block, rules: &Rc<Rules>, now: Millis) -> String {
        let kind = format!("{:?} {}", block.form, block.closed);
        let token = format!(
            "{}{}",
            self.prefix,
            short_hash(&[&self.secret, &kind, &block.body, &block.borrowed_styles])
        );
        let fingerprint = u32::from_str_radix(&token[token.len() - 8..], 16).unwrap_or(0) | 1;
        let unreadable = self.crashed_on.contains(&fingerprint);
        let found = Found {
            block,
            fingerprint,
            unreadable,
            rules: rules.clone(),
            parsed: OnceCell::new(),
            id: OnceCell::new(),
        };
        self.known
            .entry(token.clone())
            .or_insert_with(|| (Rc::new(found), now))
            .1 = now;
        token
    }
}

impl Engine {
    /// The text with its blocks swapped for tokens, or `None` when there is nothing to swap.
    /// While the message streams, all blocks get one token, which stands for nothing.
    pub fn format(&mut self, text: &str, message: &Formatting, now: Millis) -> Option<Formatted> {
        let mut blocks = ember_format::scan(text);
        let shows_static = self.settings.options.shows_static(message.is_user);
        blocks.retain(|block| block.form != Form::Static || shows_static);
        let left_to_helper = self.leave_to_helper(message, &mut blocks);
        if blocks.is_empty() && !left_to_helper {
            return None;
        }
        let stored = message.mark.clone().unwrap_or_default();
        let found_cut = message
            .received
            .as_deref()
            .and_then(|it| falsely_closed(&blocks, it));
        let mark = (found_cut.is_some() && found_cut != stored.cut_off).then(|| Mark {
            cut_off: found_cut.clone(),
            ..stored.clone()
        });
        let cut_off = found_cut.or(stored.cut_off);

        let mut formatted = Formatted {
            text: String::new(),
            tokens: Vec::new(),
            pattern: format!("{}(?:pending|[0-9a-f]{{24}})", self.blocks.prefix),
            left_to_helper,
            templates: Vec::new(),
            mark,
        };
        let mut copied = 0;
        for mut block in blocks {
            let span = block.span.clone();
            let (above, below) = block.prose(text);
            let token = if message.streaming {
                format!("{}pending", self.blocks.prefix)
            } else {
                block.closed &= cut_off
                    .as_ref()
                    .is_none_or(|it| *it != short_hash(&[&block.body]));
                let token = self.blocks.remember(block, &self.rules, now);
                let found = self.blocks.get(&token);
                let template = found.and_then(|it| template_of(&it.block, &token));
                formatted.templates.extend(template);
                token
            };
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
}

fn template_of(block: &Block, token: &str) -> Option<BlockTemplate> {
    let language = match block.form {
        Form::Javascript => "js",
        Form::Ember => "ember",
        Form::Html | Form::Static => "html",
    };
    (block.closed && block.body.contains("<%")).then(|| BlockTemplate {
        token: token.to_owned(),
        body: block.body.clone(),
        language: language.to_owned(),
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
