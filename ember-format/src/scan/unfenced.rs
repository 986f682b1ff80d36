//! Which unfenced markup becomes a block.
//!
//! Elements that stand side by side are judged together. What the host shows well is left to it,
//! because it keeps links, Markdown and the user's own CSS working.

use super::container::{self, Container};
use super::element::Markup;
use super::sheets::{Sheets, mentions, names};
use super::traits::{Traits, has_macro};
use crate::block::{Block, Prose};
use crate::form::Form;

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
        let forms: Vec<_> = groups.iter().map(|it| it.form(text, alone)).collect();
        let sheets_of = |holds: fn(Traits) -> bool| {
            let holders = groups.iter().filter(|group| holds(group.markup.traits));
            Sheets::new(holders.map(|group| group.source(text)), text.len())
        };
        let mut shared = sheets_of(|it| it.any(Traits::SHEET) && !it.needs_frame());
        let mut loose = sheets_of(is_loose_sheet);
        let styled: Vec<bool> = (groups.iter().zip(&forms))
            .map(|(group, form)| {
                (form.is_some() || group.is_card(text)) && loose.style(group.source(text))
            })
            .collect();
        // The host would apply a sheet to the whole chat, so one that has a card is kept from it.
        let takes_loose = styled.contains(&true);
        let takes_shared = takes_loose
            || (groups.iter().zip(&forms)).any(|(it, form)| {
                it.markup.traits.any(Traits::SHEET) && *form == Some(Form::Static)
            });
        let mut blocks = Vec::new();
        for ((group, form), styled) in groups.iter().zip(forms).zip(styled) {
            let Markup { traits, cut, .. } = group.markup;
            if takes_loose && is_loose_sheet(traits) && !cut {
                blocks.push(group.block(Form::Static, String::new()));
                continue;
            }
            let borrows = !traits.any(Traits::SHEET)
                && !traits.needs_frame()
                && shared.name_part_of(group.source(text));
            let adopted = styled || borrows && takes_shared && traits.any(Traits::BLOCK);
            let shows_variable = traits.any(Traits::ELEMENT) && has_macro(group.source(text));
            let Some(form) = form.or((adopted || shows_variable).then_some(Form::Static)) else {
                continue;
            };
            let mut block = group.block(form, group.body(text));
            if borrows && !cut {
                block.body.push_str(shared.markup());
            } else if styled && !cut && (form == Form::Html || shows_variable) {
                block.borrowed_styles = loose.markup().into();
            } else if styled && !cut {
                block.body.push_str(loose.markup());
            }
            blocks.push(block);
        }
        blocks
    }
}

impl Group {
    fn block(&self, form: Form, body: String) -> Block {
        Block {
            span: self.markup.span.clone(),
            source_span: self.markup.span.clone(),
            body,
            borrowed_styles: String::new(),
            form,
            closed: !self.markup.cut,
            fence: None,
            prefix: container::prefix(&self.containers, 0),
            prose: self.prose.clone(),
        }
    }

    /// Whether it is a box, or has its lines to itself and is not just a word in emphasis.
    fn is_card(&self, text: &str) -> bool {
        let Markup { span, traits, .. } = &self.markup;
        let before = text[..span.start].trim_end_matches([' ', '\t', '>', '\u{feff}']);
        let after = text[span.end..].trim_start_matches([' ', '\t', '\r']);
        traits.any(Traits::BLOCK)
            || traits.any(Traits::NAMED)
                && traits.any(Traits::ELEMENT | Traits::CONTENT)
                && (before.is_empty() || before.ends_with('\n'))
                && (after.is_empty() || after.starts_with('\n'))
    }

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

/// Whether this is a sheet that has no markup beside it.
fn is_loose_sheet(traits: Traits) -> bool {
    traits.any(Traits::SHEET)
        && !traits.needs_frame()
        && !traits.any(Traits::ELEMENT | Traits::CONTENT)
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
                                .any(|name| mentions(group.source(text), &name))))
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
