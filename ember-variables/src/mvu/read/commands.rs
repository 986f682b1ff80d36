//! Finds the commands that count in a message, in text order.
//!
//! MVU takes every call and every closed `<JSONPatch>`, wherever it stands, and drops the rest
//! without a word. Here a draft in the model's reasoning and a call in an app's source do not
//! count, and whatever else looks like a command is either read or reported.

use std::collections::BTreeSet;
use std::ops::Range;

use super::calls::{self, Call};
use super::continued::joined;
use super::fences::{Content, Fence};
use super::tags::{self, Kind, Tag};
use super::{argument, blocks, host_macros, json, lines, operations};
use crate::mvu::command::{Command, Found};
use crate::mvu::limits;
use crate::mvu::reason::{Reason, Skipped};

/// Each unclosed call, fence or tag is searched to the end of the text.
const MAX_UNCLOSED: usize = 32;
/// How many bytes after its tag a list is looked for, to tell whether it replaces the one before.
const NEAR: usize = 500;

pub fn find(text: &str) -> Vec<Found> {
    if text.len() > limits::TEXT_BYTES {
        return vec![Err(Skipped::new(text, Reason::TooLong))];
    }
    let text = joined(text);
    Scanner::run(&host_macros::without_notes(&text)).finish()
}

/// Where commands stand in a text.
#[derive(Default)]
pub struct Layout {
    /// The blocks and calls. One that is cut off includes the position at the end of the text.
    pub spans: Vec<Range<usize>>,
    /// The start of the block, or of the fence around it, that the end of the text cuts off.
    pub cut_off: Option<usize>,
}

pub fn layout(text: &str) -> Layout {
    match text.len() > limits::TEXT_BYTES {
        true => Layout::default(),
        false => Scanner::run(text).layout,
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Standing {
    #[default]
    Counts,
    /// It counts unless the commands after the analysis change the same variable.
    Analysis,
    Draft,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    standing: Standing,
    in_update: bool,
    /// The start of the fence around it.
    fence: Option<usize>,
    /// That fence holds a page, in which only an update block has commands.
    in_page: bool,
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    tags: &'a [Tag],
    found: Vec<(Standing, Found)>,
    /// How many of those are no drafts.
    counted: usize,
    /// A block stands outside the reasoning, if only an empty one.
    has_real_block: bool,
    has_seen_reasoning: bool,
    /// The end of the last call or list.
    read_to: usize,
    /// The analysis and reasoning in the present update block.
    remarks: Vec<Range<usize>>,
    unclosed: usize,
    /// Where a limit ended the search.
    gave_up: Option<usize>,
    layout: Layout,
}

struct Scanned {
    found: Vec<(Standing, Found)>,
    has_real_block: bool,
    layout: Layout,
}

impl<'a> Scanner<'a> {
    fn run(text: &str) -> Scanned {
        let tags = tags::all(text);
        let mut scanner = Scanner {
            text,
            tags: &tags,
            ..Scanner::default()
        };
        scanner.scan(0..text.len(), Scope::default());
        if let Some(at) = scanner.gave_up {
            scanner.skip(at..text.len(), Reason::TooMany, Scope::default());
        }
        Scanned {
            found: scanner.found,
            has_real_block: scanner.has_real_block,
            layout: scanner.layout,
        }
    }

    fn scan(&mut self, Range { start, end }: Range<usize>, scope: Scope) {
        let (bytes, mut at) = (&self.text.as_bytes()[..end], start);
        while at < end && self.gave_up.is_none() {
            let next = match bytes[at..] {
                [b'<', ..] => self.tag(at..end, scope),
                [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => Some(self.fence(at..end, scope)),
                [b' ', b'o', b'n', ..] => handler(&self.text[at..end]).map(|it| at + it),
                _ if scope.in_page && !scope.in_update => None,
                [b'_', b'.', ..] => self.call(at..end, scope),
                [b'[' | b'{' | b'-', ..] => self.untagged_list(at..end, scope),
                _ => None,
            };
            if self.unclosed > MAX_UNCLOSED || self.counted > limits::COMMANDS {
                self.gave_up.get_or_insert(at);
            }
            at = next.unwrap_or(at).max(at + 1);
        }
    }

    fn push(&mut self, found: Found, scope: Scope) {
        self.counted += usize::from(scope.standing != Standing::Draft);
        self.found.push((scope.standing, found));
    }

    fn skip(&mut self, range: Range<usize>, reason: Reason, scope: Scope) {
        self.push(Err(Skipped::new(self.text[range].trim(), reason)), scope);
    }

    fn tags_in(&self, range: Range<usize>) -> impl Iterator<Item = &'a Tag> + use<'a> {
        let first = self.tags.partition_point(|it| it.start < range.start);
        (self.tags[first..].iter()).take_while(move |it| it.end <= range.end)
    }

    /// Each of the following takes the rest of its scope, and says where the search goes on.
    fn tag(&mut self, rest: Range<usize>, scope: Scope) -> Option<usize> {
        let tag = (self.tags_in(rest.clone()).next()).filter(|it| it.start == rest.start)?;
        let after = tag.end..rest.end;
        let is_real = scope.standing == Standing::Counts;
        match (tag.kind, tag.closes) {
            (Kind::Script, false) => self.script(tag, after, scope),
            (Kind::Reasoning, false) if scope.standing != Standing::Draft => {
                self.reasoning(tag, after, scope)
            }
            (Kind::Reasoning, true) if is_real && !scope.in_update => {
                self.prefilled_reasoning(after);
                None
            }
            (Kind::Analysis, false) if is_real && scope.in_update => {
                let closer = (self.tags_in(after.clone())).find(|it| it.kind != Kind::Reasoning);
                let end = closer.map_or(after.end, |it| it.start);
                self.remarks.push(tag.start..end);
                let standing = Standing::Analysis;
                self.scan(after.start..end, Scope { standing, ..scope });
                Some(end)
            }
            (Kind::Update, false) if !scope.in_update => self.update(tag, after, scope),
            (Kind::Patch, false) => self.patch(tag, after, scope),
            (Kind::Lines, false) => self.lines(tag, after, scope),
            _ => None,
        }
    }

    fn script(&mut self, tag: &Tag, after: Range<usize>, scope: Scope) -> Option<usize> {
        if let Some(closer) = (self.tags_in(after.clone())).find(|it| it.ends(Kind::Script)) {
            return Some(closer.end);
        }
        self.unclosed += 1;
        let before = self.text[..tag.start].trim_end_matches([' ', '\t']);
        let is_mention = !scope.in_page && !before.is_empty() && !before.ends_with(['\n', '>']);
        (!is_mention).then(|| self.end_of_unclosed_code(after))
    }

    /// A model that forgets to close its code still goes on to its update block.
    fn end_of_unclosed_code(&self, code: Range<usize>) -> usize {
        let starts_block = |tag: &&Tag| {
            (tag.opens(Kind::Update) || tag.opens(Kind::Patch) || tag.opens(Kind::Lines))
                && self.text[..tag.start].ends_with('\n')
        };
        (self.tags_in(code.clone()).find(starts_block)).map_or(code.end, |it| it.start)
    }

    fn fence(&mut self, rest: Range<usize>, scope: Scope) -> usize {
        let text = &self.text[..rest.end];
        let past_marks = rest.end - text[rest.start..].trim_start_matches(['`', '~']).len();
        let may_open = !scope.in_update && scope.fence.is_none();
        let Some(fence) = may_open.then(|| Fence::at(text, rest.start)).flatten() else {
            return past_marks;
        };
        self.unclosed += usize::from(fence.end.is_none());
        let body = fence.body.clone();
        let content = fence.content(text);
        let end = match (fence.end, content) {
            (None, Content::Code | Content::CallsAsCode | Content::Page) => {
                self.end_of_unclosed_code(body.clone())
            }
            _ => body.end,
        };
        match content {
            Content::Code => {}
            Content::CallsAsCode => self.skip(body.start..end, Reason::InCode, scope),
            Content::Page | Content::Text => {
                let (fence, in_page) = (Some(rest.start), content == Content::Page);
                let scope = Scope {
                    fence,
                    in_page,
                    ..scope
                };
                self.scan(body.start..end, scope);
            }
        }
        fence.end.unwrap_or(end)
    }

    fn reasoning(&mut self, tag: &Tag, after: Range<usize>, scope: Scope) -> Option<usize> {
        self.has_seen_reasoning = true;
        let closers = || (self.tags_in(after.clone())).filter(|it| it.ends(Kind::Reasoning));
        let own = closers().find(|it| it.name == tag.name);
        let closer = own.or_else(|| closers().next());
        self.unclosed += usize::from(own.is_none());
        let (end, next) = match closer {
            Some(closer) => (closer.start, closer.end),
            None if self.text[..tag.start].trim().is_empty() => {
                let end = self.closing_block(after.clone()).unwrap_or(after.end);
                (end, end)
            }
            None => return None,
        };
        self.remarks.push(tag.start..next);
        let standing = Standing::Draft;
        self.scan(after.start..end, Scope { standing, ..scope });
        Some(next)
    }

    /// Reasoning that never closes was cut off, unless the text goes on to a last block.
    fn closing_block(&self, range: Range<usize>) -> Option<usize> {
        let last = self.tags_in(range.clone()).last().filter(|it| it.closes)?;
        let opener = self.tags_in(range.clone()).filter(|it| it.opens(last.kind));
        let mut following = self.text[last.end..range.end].trim_start().lines();
        let is_last = following.all(|it| it.trim().is_empty() || it.starts_with(['<', '`']));
        (is_last && matches!(last.kind, Kind::Update | Kind::Patch | Kind::Lines))
            .then(|| Some(opener.last()?.start))?
    }

    /// A preset can put the opening tag into the prompt, so that the reply starts as reasoning.
    fn prefilled_reasoning(&mut self, after: Range<usize>) {
        let is_first = !std::mem::replace(&mut self.has_seen_reasoning, true);
        if is_first && !self.text[after].trim().is_empty() {
            self.found.iter_mut().for_each(|it| it.0 = Standing::Draft);
            (self.counted, self.has_real_block) = (0, false);
        }
    }

    fn update(&mut self, tag: &Tag, after: Range<usize>, scope: Scope) -> Option<usize> {
        let next = (self.tags_in(after.clone())).find(|it| it.kind == Kind::Update);
        let closer = next.filter(|it| it.closes);
        let mut body = after.start..next.map_or(after.end, |it| it.start);
        if closer.is_none() {
            let first = self.text[body.clone()].trim_start_matches([' ', '\t']);
            if !first.is_empty() && !first.starts_with(['\r', '\n', '<', '[', '{', '_', '`']) {
                // Prose that only mentions the tag.
                return None;
            }
            let reasoning = (self.tags_in(body.clone())).find(|it| it.kind == Kind::Reasoning);
            body.end = (reasoning.filter(|it| it.closes)).map_or(body.end, |it| it.start);
        }
        let (count, read_to) = (self.found.len(), self.read_to);
        self.remarks.clear();
        let in_update = true;
        self.scan(body.clone(), Scope { in_update, ..scope });
        self.has_real_block |= scope.standing == Standing::Counts;

        let is_cut_off = closer.is_none() && body.end == self.text.len();
        // A card may also use `<update>` for something of its own.
        let is_mvus = tag.name != "update";
        let has_said_why = self.found[count..].iter().any(|it| it.1.is_err());
        let tail = self.text[self.read_to.clamp(body.start, body.end)..body.end].trim();
        if is_cut_off && !has_said_why && !tail.trim_matches('`').is_empty() {
            self.skip(tag.start..body.end, Reason::Unclosed, scope);
        } else if closer.is_some()
            && is_mvus
            && self.read_to == read_to
            && self.states_a_change(&body)
            // A greeting keeps its initial values there.
            && blocks::find(&self.text[body.clone()], &["initvar"]).is_empty()
        {
            self.skip(body.clone(), Reason::Unreadable, scope);
        }
        let end = closer.map_or(body.end, |it| it.end);
        self.note_block(tag.start..end, is_cut_off, scope);
        Some(end)
    }

    /// Of a block that the end of the text cuts off, the whole lines count.
    fn lines(&mut self, tag: &Tag, after: Range<usize>, scope: Scope) -> Option<usize> {
        let (mut body, end) = lines::block(self.text, tag, self.tags_in(after.clone()), after.end)?;
        self.has_real_block |= scope.standing == Standing::Counts;
        let (count, in_update) = (self.found.len(), true);
        self.scan(body.clone(), Scope { in_update, ..scope });
        let is_cut_off = body.end == self.text.len();
        if self.found.len() == count {
            if is_cut_off {
                body.end = body.start + self.text[body.clone()].rfind('\n').unwrap_or(0);
            }
            let found = lines::read(&self.text[body.clone()]);
            found.into_iter().for_each(|it| self.push(it, scope));
            let rest = self.text[body.end..end].trim();
            if is_cut_off && !rest.is_empty() && !rest.starts_with(['<', '`']) {
                self.skip(body.end..end, Reason::Unclosed, scope);
            }
        }
        self.read_to = end;
        self.note_block(tag.start..end, is_cut_off, scope);
        Some(end)
    }

    /// Whether a block without commands says more than "no changes", outside its remarks.
    fn states_a_change(&self, body: &Range<usize>) -> bool {
        let (mut plain, mut copied) = (String::new(), body.start);
        for remark in self.remarks.iter().chain([&(body.end..body.end)]) {
            plain += self.text.get(copied..remark.start).unwrap_or_default();
            copied = copied.max(remark.end);
        }
        let is_comment = |it: &&str| ["//", "#", "<!--", "/*"].iter().any(|m| it.starts_with(m));
        let mut lines = plain.lines().map(str::trim).filter(|it| !is_comment(it));
        lines.any(|line| {
            line.contains(|it: char| it.is_ascii_digit() || "=:：→".contains(it))
                || line.contains("->")
        })
    }

    fn patch(&mut self, tag: &Tag, after: Range<usize>, scope: Scope) -> Option<usize> {
        let is_block = |it: &&Tag| matches!(it.kind, Kind::Patch | Kind::Update);
        let next = self.tags_in(after.clone()).find(is_block);
        let end = next.map_or(after.end, |it| it.start);
        let is_closed = next.is_some_and(|it| it.closes) || (next.is_none() && self.closes_at(end));
        let body = blocks::unfenced(&self.text[after.start..end]);
        let start = body.as_ptr().addr() - self.text.as_ptr().addr();
        let is_list = json::starts_with_bracket(body) || body.trim_start().starts_with("- ");
        if !is_list && !is_closed {
            return None;
        }
        self.has_real_block |= scope.standing == Standing::Counts;
        let in_update = true;
        let inside = Scope { in_update, ..scope };
        let is_cut_off = !is_closed && end == self.text.len();
        self.note_block(tag.start..end, is_cut_off, scope);
        if !is_list {
            let count = self.found.len();
            self.scan(after.start..end, inside);
            if self.found.len() == count {
                let list = operations::read(body);
                list.found.into_iter().for_each(|it| self.push(it, scope));
            }
            self.read_to = next.map_or(end, |it| it.end);
            return Some(end);
        }
        let list = operations::read(body);
        let starts_again = next.is_some_and(|it| {
            let following = &self.text[it.end..self.text.floor_char_boundary(it.end + NEAR)];
            it.opens(Kind::Patch) && json::starts_with_bracket(blocks::unfenced(following))
        });
        self.read_to = next.map_or(end, |it| it.end);
        if !is_closed && (!list.is_whole || starts_again) {
            self.skip(start..end, Reason::Unclosed, scope);
            // What comes after the reasoning that this was in is still to be read.
            let reasoning = self.tags_in(start..end).find(|it| it.ends(Kind::Reasoning));
            return Some(reasoning.map_or(end, |it| it.start));
        }
        list.found.into_iter().for_each(|it| self.push(it, scope));
        if !is_closed {
            return Some(start + list.length);
        }
        self.scan(start + list.length..end, inside);
        self.read_to = next.map_or(end, |it| it.end);
        Some(end)
    }

    /// Whether the update block around a list ends here with its tag.
    fn closes_at(&self, at: usize) -> bool {
        let next = self.tags_in(at..self.text.len()).next();
        next.is_some_and(|it| it.start == at && it.closes && it.kind != Kind::Reasoning)
    }

    fn note_block(&mut self, block: Range<usize>, is_cut_off: bool, scope: Scope) {
        let end = block.end + usize::from(is_cut_off);
        self.layout.spans.push(block.start..end);
        if is_cut_off && scope.standing == Standing::Counts && !scope.in_update {
            self.layout.cut_off = Some(scope.fence.unwrap_or(block.start));
        }
    }

    fn untagged_list(&mut self, rest: Range<usize>, scope: Scope) -> Option<usize> {
        if !operations::starts_list(&self.text[rest.clone()]) {
            return None;
        }
        let next = self
            .tags_in(rest.clone())
            .find(|it| matches!(it.kind, Kind::Patch | Kind::Update) || it.ends(Kind::Reasoning));
        let limit = next.map_or(rest.end, |it| it.start);
        let range = rest.start..limit;
        let list = operations::read(&self.text[range.clone()]);
        let range = range.start..range.start + list.length;
        if !scope.in_update {
            if !list.found.iter().any(Result::is_ok) {
                // Without its end, it may have run on over commands.
                let has_end = list.is_whole || range.end < limit;
                self.unclosed += usize::from(!has_end);
                return has_end.then_some(range.end);
            }
            self.skip(range.clone(), Reason::Untagged, scope);
        } else if !list.is_whole && range.end == self.text.len() {
            self.skip(range.clone(), Reason::Unclosed, scope);
        } else {
            list.found.into_iter().for_each(|it| self.push(it, scope));
        }
        self.read_to = range.end;
        Some(range.end)
    }

    fn call(&mut self, rest: Range<usize>, scope: Scope) -> Option<usize> {
        let text = &self.text[rest.clone()];
        match calls::read(text, scope.in_update)? {
            Call::Whole(found, length) => {
                self.push(found, scope);
                self.read_to = rest.start + length;
                self.layout.spans.push(rest.start..self.read_to);
                Some(self.read_to)
            }
            Call::Mention(length) => Some(rest.start + length),
            Call::Unclosed => {
                self.unclosed += 1;
                self.read_to = rest.start + text.find(['\r', '\n']).unwrap_or(text.len());
                self.skip(rest.start..self.read_to, Reason::Unclosed, scope);
                None
            }
        }
    }
}

impl Scanned {
    fn finish(self) -> Vec<Found> {
        let path = |it: &Command| {
            argument::path(&it.args[0])
                .ok()
                .map(|it| it.keys().to_vec())
        };
        let with = |standing| self.found.iter().filter(move |it| it.0 == standing);
        let commands = |standing| with(standing).filter_map(|it| it.1.as_ref().ok());
        if !self.has_real_block && with(Standing::Counts).next().is_none() {
            let draft = commands(Standing::Draft).next();
            return Vec::from_iter(draft.map(|it| Err(Skipped::new(&it.source, Reason::Draft))));
        }
        let changed: BTreeSet<_> = match commands(Standing::Analysis).next() {
            Some(_) => commands(Standing::Counts).map(path).collect(),
            None => BTreeSet::new(),
        };
        let counts = |(standing, found): &(Standing, Found)| match standing {
            Standing::Counts => true,
            Standing::Analysis => found.as_ref().is_ok_and(|it| !changed.contains(&path(it))),
            Standing::Draft => false,
        };
        let found = self.found.into_iter().filter(counts).map(|it| it.1);
        let mut found = Vec::from_iter(found.take(limits::COMMANDS + 1));
        if let Some(extra) = found.get_mut(limits::COMMANDS) {
            let source = (extra.as_ref()).map_or_else(|it| &it.command, |it| &it.source);
            *extra = Err(Skipped::new(source, Reason::TooMany));
        }
        found
    }
}

/// The length of the ` onclick="…"` at the start of `text`.
fn handler(text: &str) -> Option<usize> {
    let value = text[3..].trim_start_matches(|it: char| it.is_ascii_lowercase());
    let value = value.strip_prefix('=')?;
    let quote = value.chars().next().filter(|it| matches!(it, '"' | '\''))?;
    let (_, rest) = value[1..].split_once(quote)?;
    Some(text.len() - rest.len())
}
