//! Which unfenced markup becomes a block.
//!
//! Elements that stand side by side are judged together. What the host shows well is left to it,
//! because it keeps links, Markdown and the user's own CSS working.

use super::container::{self, Container};
use super::element::Markup;
use super::traits::Traits;
use crate::block::{Block, Form, Prose};

/// Neighbouring elements.
struct Group {
    markup: Markup,
    containers: Vec<Container>,
    /// Counts the fences and reasoning before it. No block reaches across those.
    stretch: usize,
    prose: Prose,
}

#[derive(Default)]
pub(super) struct Groups {
    groups: Vec<Group>,
    stretch: usize,
}

impl Groups {
    pub fn interrupt(&mut self) {
        self.stretch += 1;
    }

    pub fn forget_from(&mut self, offset: usize) {
        while self
            .groups
            .pop_if(|group| group.markup.span.start >= offset)
            .is_some()
        {}
    }

    pub fn add(&mut self, text: &str, markup: Markup, containers: &[Container]) {
        match self.groups.last_mut() {
            Some(last)
                if last.stretch == self.stretch && last.adjoins(text, &markup, containers) =>
            {
                last.extend(&markup)
            }
            _ => self.groups.push(Group {
                markup,
                containers: containers.to_vec(),
                stretch: self.stretch,
                prose: Prose::default(),
            }),
        }
    }

    pub fn into_blocks(self, text: &str) -> Vec<Block> {
        let groups = join_scripts(text, self.groups);
        let alone = groups.len() == 1;
        let sheets: Vec<&str> = groups
            .iter()
            .filter(|group| {
                group.markup.traits.any(Traits::SHEET) && !group.markup.traits.needs_frame()
            })
            .flat_map(|group| sheets_in(group.source(text)))
            .collect();
        let shared = sheets.concat();
        // A sheet is scoped to its block, so each card that it styles gets a copy, up to a bound.
        let mut allowance = text.len().saturating_mul(16).saturating_add(1 << 20);
        let sheet_is_taken = groups.iter().any(|group| {
            group.markup.traits.any(Traits::SHEET) && group.form(text, alone) == Some(Form::Static)
        });
        let mut blocks = Vec::new();
        for group in &groups {
            let Markup { span, traits, cut } = group.markup.clone();
            let source = group.source(text);
            let borrows = !traits.any(Traits::SHEET)
                && !traits.needs_frame()
                && !shared.is_empty()
                && names(source).any(|name| {
                    allowance = allowance.saturating_sub(shared.len());
                    allowance > 0 && mentions(&shared, name)
                });
            let adopted = borrows && sheet_is_taken && traits.any(Traits::BLOCK);
            let Some(form) = group.form(text, alone).or(adopted.then_some(Form::Static)) else {
                continue;
            };
            let mut body = group.body(text);
            if borrows && !cut {
                body.push_str(&shared);
            }
            let prefix = container::prefix(&group.containers, 0);
            blocks.push(Block {
                source_span: span.clone(),
                span,
                body,
                form,
                closed: !cut,
                fence: None,
                prefix,
                prose: group.prose.clone(),
            });
        }
        blocks
    }
}

impl Group {
    fn source<'a>(&self, text: &'a str) -> &'a str {
        &text[self.markup.span.clone()]
    }

    /// Prose leaves its line breaks behind, so that errors name the right lines of the message.
    fn body(&self, text: &str) -> String {
        let strip = |part| container::strip(part, &self.containers, 0, true);
        let (span, prose) = (&self.markup.span, &self.prose.span);
        if prose.is_empty() {
            return strip(self.source(text));
        }
        let mut body = strip(&text[span.start..prose.start]);
        body.extend(text[prose.clone()].matches(['\r', '\n']));
        body + &strip(&text[prose.end..span.end])
    }

    fn extend(&mut self, next: &Markup) {
        self.markup.span.end = next.span.end;
        self.markup.traits.add(next.traits);
        self.markup.cut = next.cut;
    }

    fn adjoins(&self, text: &str, next: &Markup, containers: &[Container]) -> bool {
        let gap = &text[self.markup.span.end..next.span.start];
        let (ours, theirs) = (self.markup.traits, next.traits);
        // A control's label and the marks between buttons are text on the same line.
        let controls = ours.any(Traits::FIELD)
            && theirs.any(Traits::FIELD | Traits::BUTTON)
            && !gap.contains("\n\n")
            && gap.len() <= 80
            || ours.any(Traits::BUTTON)
                && theirs.any(Traits::BUTTON)
                && !gap.contains('\n')
                && gap.trim().chars().count() <= 2;
        // A link or emphasis that starts the next paragraph is prose, not part of the card.
        let plain = |traits: Traits| is_inline(traits) && traits.any(Traits::CONTENT);
        let label = text[next.span.start..].starts_with("<label")
            || self.source(text).ends_with("</label>");
        let apart = (plain(ours) || plain(theirs)) && !label && gap.matches('\n').nth(1).is_some();
        self.containers == containers
            && (controls && !gap.contains('`') || !apart && is_filler(gap, !containers.is_empty()))
    }

    /// `alone` says that the message has no other markup.
    fn form(&self, text: &str, alone: bool) -> Option<Form> {
        let Markup { span, traits, .. } = &self.markup;
        if traits.needs_frame() {
            return Some(Form::Html);
        }
        if !traits.any(Traits::ELEMENT | Traits::CONTENT) {
            return None;
        }
        let mangled = traits.any(Traits::DOCUMENT | Traits::SVG | Traits::SHEET | Traits::FALLBACK);
        let broken = traits.any(Traits::DEEP_INDENT | Traits::BLANK_LINE)
            || text[..span.start].ends_with("\n    ") && self.containers.is_empty();
        // Links do not survive the sanitizer, so it gets them only where the host would do worse.
        let hosts = traits.any(Traits::LINK)
            && !(traits.any(Traits::DEEP_INDENT) && traits.any(Traits::BLANK_LINE));
        let whole = || {
            alone
                && !traits.any(Traits::MARKDOWN)
                && is_filler(&text[..span.start], false)
                && is_filler(&text[span.end..], false)
        };
        (mangled || traits.any(Traits::BLOCK) && !hosts && (broken || whole()))
            .then_some(Form::Static)
    }
}

/// Whether this is markup of the kind that prose has in it.
fn is_inline(traits: Traits) -> bool {
    !traits.needs_frame()
        && !traits
            .any(Traits::BLOCK | Traits::SHEET | Traits::DOCUMENT | Traits::NAMED | Traits::SVG)
}

/// Whether `gap` holds only blanks and comments.
fn is_filler(mut gap: &str, quoted: bool) -> bool {
    loop {
        gap = gap.trim_start_matches(|c: char| {
            c.is_whitespace() || c == '\u{feff}' || quoted && c == '>'
        });
        match gap
            .strip_prefix("<!--")
            .and_then(|comment| comment.split_once("-->"))
        {
            Some((_, rest)) => gap = rest,
            None => return gap.is_empty(),
        }
    }
}

/// Joins a script to the markup that it works on, even with prose between them.
fn join_scripts(text: &str, groups: Vec<Group>) -> Vec<Group> {
    /// How many groups back a script's markup is looked for.
    const REACH: usize = 8;
    const NAMES: usize = 16;
    let mut joined: Vec<Group> = Vec::with_capacity(groups.len());
    for mut group in groups {
        let traits = group.markup.traits;
        let only_script =
            |traits: Traits| traits.any(Traits::SCRIPT) && !traits.any(Traits::ELEMENT);
        let belongs = |earlier: &Group| {
            let theirs = earlier.markup.traits;
            earlier.stretch == group.stretch
                && earlier.containers == group.containers
                && (only_script(theirs)
                    && traits.any(Traits::HANDLER)
                    && !traits.any(Traits::SCRIPT)
                    || only_script(traits)
                        && !theirs.any(Traits::SCRIPT)
                        && (theirs.any(Traits::HANDLER)
                            || names(earlier.source(text))
                                .take(NAMES)
                                .any(|name| mentions(group.source(text), name))))
        };
        let from = joined.len().saturating_sub(REACH);
        if let Some(first) = joined[from..].iter().position(belongs) {
            group.prose = prose_between(text, &joined[from + first..], &group, only_script(traits));
            for earlier in joined.drain(from + first..).rev() {
                group.markup.span.start = earlier.markup.span.start;
                group.markup.traits.add(earlier.markup.traits);
            }
        }
        joined.push(group);
    }
    joined
}

/// The lines between a script and the nearest of its markup. What shares a line with that
/// markup is its label, and stays in the app.
fn prose_between(text: &str, earlier: &[Group], last: &Group, script_is_last: bool) -> Prose {
    let is_drawn = |group: &&Group| !is_inline(group.markup.traits);
    let span = if script_is_last {
        let drawn = earlier.iter().rfind(is_drawn).unwrap_or(&earlier[0]);
        let (from, to) = (drawn.markup.span.end, last.markup.span.start);
        text[from..to].find(['\r', '\n']).map(|at| from + at..to)
    } else {
        let drawn = earlier[1..].iter().find(is_drawn).unwrap_or(last);
        let (from, to) = (earlier[0].markup.span.end, drawn.markup.span.start);
        let line = text[from..to]
            .rfind('\n')
            .map(|at| &text[from + at + 1..to]);
        line.map(|line| from..to - line.trim_start_matches(['>', ' ', '\t']).len())
    };
    Prose {
        span: span.unwrap_or_default(),
        above: !script_is_last,
    }
}

/// The ids and classes in `markup`.
fn names(markup: &str) -> impl Iterator<Item = &str> {
    markup
        .match_indices('=')
        .filter(|(at, _)| markup[..*at].ends_with(" id") || markup[..*at].ends_with(" class"))
        .filter_map(|(at, _)| {
            markup[at + 1..]
                .trim_start_matches(['"', '\''])
                .split(['"', '\'', '>', '='])
                .next()
        })
        .flat_map(str::split_ascii_whitespace)
}

/// Whether a script or sheet has `name` as a string or in a selector.
fn mentions(code: &str, name: &str) -> bool {
    code.match_indices(name).any(|(at, _)| {
        code[..at].ends_with(['#', '.', '"', '\'', '`'])
            && !code[at + name.len()..]
                .starts_with(|c: char| c.is_alphanumeric() || c == '-' || c == '_')
    })
}

fn sheets_in(markup: &str) -> impl Iterator<Item = &str> {
    markup
        .split_inclusive("</style>")
        .filter(|part| part.ends_with("</style>"))
        .filter_map(|part| Some(&part[part.find("<style")?..]))
}
