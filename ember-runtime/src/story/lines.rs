//! The mirror and the record together: which steps lead to each message.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use ember_variables::Patch;
use ember_variables::mvu::without_placeholder;
use serde_json::Value;

use super::bookkeeping::Bookkeeping;
use super::edits::changes_commands;
use super::mirror::{Difference, Mirror};
use super::record::{Record, STATE_PREFIX};
use super::seal::{Line, mix};
use super::step::{Books, Change, Edit, Step};
use crate::chat::store::{Store, StoreChange};
use crate::protocol::{ChatDelta, MessageKey, Millis, TextChange};
use crate::tracker::TrackerSetup;

#[derive(Default)]
pub struct Story {
    pub mirror: Mirror,
    /// The updater is on, so MVU's part of the tables follows the record.
    pub is_folded: bool,
    /// Some table may not show the record yet.
    pub is_behind: bool,
    /// The JSON text of the variables while the chat has no message.
    pub opening: Option<String>,
    /// What the player has set up for this chat.
    pub(super) tracker: Option<Rc<TrackerSetup>>,
    /// While there is one, the latest `stat_data` that the updater has worked out.
    pub present: Option<Rc<Value>>,
    pub has_other_updater: bool,
    pub bookkeeping: Bookkeeping,
    pub(super) record: Record,
    /// What the updater has yet to hear of.
    pub(super) news: News,
    /// The clicks that the reply under way knows nothing of.
    pub(super) late_clicks: Vec<LateClick>,
    /// The keys of the changes that this browser has made and the chat's file lacked.
    pub(super) unsaved: Vec<String>,
    pub(super) repeats: Repeats,
    /// Messages that were moved down, past one that follows from them.
    overtaken: HashSet<String>,
    /// Each with whether another was worked out from it.
    lines: HashMap<String, (Option<Line>, bool)>,
    /// What the store has yet to be told. It can be made again, so it needs no journal.
    unstored: Vec<StoreChange>,
}

#[derive(Default)]
pub(super) struct News {
    pub has_any: bool,
    pub new_tables: Vec<MessageKey>,
    pub swiped: Vec<MessageKey>,
    pub continued: Vec<MessageKey>,
    /// Those whose texts a second model would read differently now.
    pub rewritten: Vec<MessageKey>,
    pub deleted: Vec<String>,
}

/// The two signs that a script has run a reply's commands again, each with the stamp of its step.
#[derive(Default)]
pub(super) struct Repeats {
    pub stripped: Option<String>,
    /// With the change that takes the repeat back.
    pub found: Option<(String, Change)>,
}

pub(super) struct LateClick {
    pub stamp: String,
    pub id: String,
    pub change: Change,
    pub undo: Patch,
}

/// The stamps that a delta has moved, and those that it has deleted.
pub struct Shift {
    pub moved: Vec<String>,
    pub deleted: Vec<String>,
}

impl Story {
    pub fn load(store: &Store) -> Self {
        Self {
            record: Record::load(store),
            tracker: TrackerSetup::load(store).map(Rc::new),
            unsaved: store.unsaved().into_iter().map(|it| it.0).collect(),
            ..Self::default()
        }
    }

    /// The journal has refused a write, which the store has forgotten.
    pub fn reload(&mut self, store: &Store) {
        self.record = Record::load(store);
        self.tracker = TrackerSetup::load(store).map(Rc::new);
        self.forget_lines();
        self.news.has_any = true;
        self.late_clicks.retain(|click| {
            self.record
                .changes(&click.stamp)
                .any(|it| *it.0 == click.id)
        });
    }

    pub fn take(&mut self, mut delta: ChatDelta, store: &Store) -> Shift {
        self.has_other_updater = delta.has_other_updater;
        let is_first = !self.mirror.is_read;
        self.news.has_any |= is_first || delta.removed + delta.messages.len() > 0;
        let difference = self.mirror.apply(&mut delta);
        let has_shifted = !difference.moved.is_empty() || !difference.deleted.is_empty();
        if has_shifted && (!self.record.is_empty() || store.under(STATE_PREFIX).next().is_some()) {
            self.keep_order(&delta, &difference);
        }
        if is_first || delta.removed > 0 || delta.start + delta.added.len() < self.mirror.length() {
            self.find_overtaken();
        }
        if (difference.replaced.iter()).any(|it| self.step(it).is_some_and(|it| it.taken_back))
            || delta.added.len() > delta.removed && self.has_taken_back(&delta)
        {
            self.forget_lines();
        }
        delta
            .rewrites
            .into_iter()
            .for_each(|it| self.note_rewrite(it));
        self.news.new_tables.extend(difference.new_tables);
        self.news.swiped.extend(difference.swiped);
        if !delta.is_by_app {
            self.news.deleted.extend(difference.deleted.clone());
        }
        Shift {
            moved: difference.moved,
            deleted: difference.deleted,
        }
    }

    /// The stamp of the message's selected swipe, which gets one if it has none.
    pub fn stamp(&mut self, index: usize) -> Option<String> {
        self.stamp_of_swipe(index, self.mirror.messages().get(index)?.swipe)
    }

    pub(super) fn stamp_of_swipe(&mut self, index: usize, swipe: usize) -> Option<String> {
        self.mirror
            .stamp(index, swipe, |it| self.record.step(it).is_some())
    }

    /// The stamp of the step whose variables this message shows, which gets one if it has none.
    pub fn stamp_of_table(&mut self, index: usize) -> Option<String> {
        self.mirror.messages().get(index)?;
        self.stamp(self.head(index))
    }

    /// The stamps of all that has led to this one, deleted messages too, from the first to itself.
    pub fn steps_to<'a>(&'a self, stamp: &'a str) -> Vec<&'a str> {
        // A stranger's file can name steps in a circle.
        let most = self.record.size() + self.mirror.length() + 1;
        let back = std::iter::successors(Some(stamp), |it| self.before(it));
        let mut stamps: Vec<_> = back.take(most).collect();
        stamps.reverse();
        stamps
    }

    /// The same for the story as it stands.
    pub fn present_steps(&self) -> Vec<&str> {
        let last = self.stamp_at(self.mirror.length());
        last.map(|it| self.steps_to(it)).unwrap_or_default()
    }

    /// The last stamp of the story as it stands at this message.
    pub fn stamp_at(&self, index: usize) -> Option<&str> {
        let messages = self.mirror.messages().iter().take(index + 1).rev();
        let mut stamps = messages.filter_map(|it| it.stamp());
        stamps.find(|it| !self.overtaken.contains(*it))
    }

    /// Whether what this message did by itself no longer counts. The player's clicks in it still do.
    pub fn is_taken_back(&self, stamp: &str) -> bool {
        self.step(stamp).is_some_and(|it| it.taken_back) && !self.mirror.has_stamp(stamp)
    }

    pub fn take_unstored(&mut self) -> Vec<StoreChange> {
        std::mem::take(&mut self.unstored)
    }

    /// The message whose step ends the story at this one: itself, unless it has been overtaken.
    pub(super) fn head(&self, index: usize) -> usize {
        let is_overtaken = |at: &usize| {
            let stamp = self.mirror.messages()[*at].stamp();
            stamp.is_some_and(|it| self.overtaken.contains(it))
        };
        (0..=index).rfind(|it| !is_overtaken(it)).unwrap_or(index)
    }

    pub(super) fn step(&self, stamp: &str) -> Option<&Step> {
        self.record.step(stamp)
    }

    pub(super) fn step_at(&self, index: usize) -> Option<&Step> {
        self.step(self.mirror.messages().get(index)?.stamp()?)
    }

    /// `None` unless the record has all that leads to the step's variables.
    pub(super) fn line(&mut self, stamp: &str) -> Option<Line> {
        if let Some((line, _)) = self.lines.get(stamp) {
            return *line;
        }
        let (mut path, mut line) = (Vec::new(), None);
        let mut next = Some(stamp);
        while let Some(stamp) = next.filter(|_| path.len() <= self.record.size()) {
            if let Some((known, has_followers)) = self.lines.get_mut(stamp) {
                (line, *has_followers) = (*known, true);
                break;
            }
            let step = self.record.step(stamp).filter(|it| it.is_made());
            path.push((stamp, step));
            next = step
                .filter(|it| it.checkpoint.is_none())
                .and_then(|it| it.after.as_deref());
        }
        let mut found = Vec::new();
        for (at, (stamp, step)) in path.into_iter().enumerate().rev() {
            line = step.and_then(|step| {
                let before = step.checkpoint.as_ref().map(|_| 0).or(line)?;
                let own = self.record.fingerprint(stamp, step);
                Some(mix(mix(before, own), self.is_taken_back(stamp).into()))
            });
            found.push((stamp.to_owned(), (line, at > 0)));
        }
        self.lines.extend(found);
        line
    }

    /// The stamp and the line of the variables that the message is to show.
    pub(super) fn line_at(&mut self, index: usize) -> Option<(String, Line)> {
        let stamp = self.mirror.messages()[self.head(index)].stamp()?.to_owned();
        let line = self.line(&stamp)?;
        Some((stamp, line))
    }

    pub(super) fn change_step(&mut self, stamp: &str, change: impl FnOnce(&mut Step)) {
        let mut step = self.step(stamp).cloned().unwrap_or_default();
        change(&mut step);
        self.unstored.push(self.record.set_step(stamp, step));
        self.forget_line(stamp);
    }

    /// For what a schema has said anew, which follows from the line and so leaves it as it is.
    pub(super) fn replace_step(&mut self, stamp: &str, step: Step) {
        self.unstored.push(self.record.set_step(stamp, step));
    }

    /// Gives what to tell the store.
    pub(super) fn set_change(
        &mut self,
        stamp: &str,
        id: &str,
        change: Option<Change>,
    ) -> StoreChange {
        self.forget_line(stamp);
        self.record.set_change(stamp, id, change)
    }

    /// Adds a change that goes with the chat's next save, like the tables and texts that led to it.
    pub(super) fn keep_change(&mut self, stamp: &str, change: Change, now: Millis) {
        let entry = self.set_change(stamp, &self.record.new_id(stamp, now), Some(change));
        self.keep([entry]);
    }

    pub(super) fn keep(&mut self, entries: impl IntoIterator<Item = StoreChange>) {
        self.unstored.extend(entries);
    }

    fn forget_line(&mut self, stamp: &str) {
        (self.news.has_any, self.is_behind) = (true, self.is_folded);
        (self.mirror).note_change(self.mirror.position(stamp).unwrap_or(0));
        if self.lines.remove(stamp).is_some_and(|it| it.1) {
            self.forget_lines();
        }
    }

    fn forget_lines(&mut self) {
        self.lines.clear();
        self.mirror.note_change(0);
    }

    fn before(&self, stamp: &str) -> Option<&str> {
        let named = self.step(stamp).and_then(|it| it.after.as_deref());
        named.or_else(|| self.stamp_at(self.mirror.find(stamp)?.0.checked_sub(1)?))
    }

    /// Whether a message whose step was taken back has returned.
    fn has_taken_back(&self, delta: &ChatDelta) -> bool {
        let mut added = delta.start..delta.start + delta.added.len();
        added.any(|it| self.step_at(it).is_some_and(|it| it.taken_back))
    }

    /// Has each step that only its position put in order name the one that stood before it.
    fn keep_order(&mut self, delta: &ChatDelta, difference: &Difference) {
        let next = delta.start + delta.added.len();
        if difference.replaced.is_empty() || next >= self.mirror.length() && delta.added.is_empty()
        {
            return;
        }
        let mut before = (delta.start.checked_sub(1))
            .and_then(|it| self.stamp_at(it))
            .map(str::to_owned);
        for stamp in difference.replaced.iter().cloned().chain(self.stamp(next)) {
            if before.is_some() && self.step(&stamp).is_none_or(|it| it.after.is_none()) {
                self.change_step(&stamp, |step| step.after = before);
            }
            before = Some(stamp);
        }
    }

    fn find_overtaken(&mut self) {
        let mut overtaken = HashSet::new();
        let mut seen = HashSet::new();
        for stamp in self.mirror.messages().iter().filter_map(|it| it.stamp()) {
            let mut next = Some(stamp);
            while let Some(earlier) = next.filter(|it| seen.insert(*it)) {
                if earlier != stamp && self.mirror.position(earlier).is_some() {
                    overtaken.insert(earlier.to_owned());
                }
                next = self.step(earlier).and_then(|it| it.after.as_deref());
            }
        }
        self.overtaken = overtaken;
        self.mirror.note_change(0);
    }

    /// What the second model is reading no longer counts, and after Continue it has more to read.
    fn note_for_books(&mut self, index: usize, change: &TextChange) {
        if change.is_continued && !self.bookkeeping.takes_continuation() {
            return;
        }
        self.news.rewritten.push(change.key);
        let is_new = |it: &&Step| it.runs.first().is_some_and(|it| !it.is_old);
        let Some(step) = self.step_at(index).filter(is_new) else {
            return;
        };
        let has_unread_part = step.booked_run() > 0;
        let stamp = self.stamp(index).unwrap_or_default();
        if change.is_continued {
            let [old, new] = [&change.old, &change.new].map(|it| without_placeholder(it));
            let added = new.strip_prefix(old.trim_end());
            let since = self
                .record
                .changes(&stamp)
                .next_back()
                .map(|it| it.0.clone());
            self.change_step(&stamp, |step| match added {
                Some(added) => step.add_for_books(added, since.unwrap_or_default()),
                None => step.books = Some(Books::Due),
            });
        } else if has_unread_part {
            // The edit may be in that part, so the whole reply is read.
            self.change_step(&stamp, |it| {
                it.runs.iter_mut().for_each(|it| it.added = None)
            });
        }
    }

    /// The note goes into the same save as the text, so no reload can come between the two.
    fn note_rewrite(&mut self, change: TextChange) {
        let Some(index) = self.mirror.index_of(change.key).filter(|_| self.is_folded) else {
            return;
        };
        self.news
            .continued
            .extend(change.is_continued.then_some(change.key));
        self.news.has_any = true;
        self.note_for_books(index, &change);
        let has_new_values =
            index == 0 && initial_values(&change.old) != initial_values(&change.new);
        if !has_new_values && !changes_commands(&change.old, &change.new) {
            return;
        }
        let Some(stamp) = self.stamp(index) else {
            return;
        };
        self.change_step(&stamp, |step| {
            let edit = step.edit.get_or_insert(Edit {
                old: change.old,
                new: String::new(),
                is_continued: true,
            });
            edit.is_continued &= change.is_continued;
            edit.new = change.new;
        });
    }
}

/// A greeting's text from its first `<initvar>` to its last `</initvar>`.
fn initial_values(text: &str) -> Option<&str> {
    let lower = text.to_ascii_lowercase();
    text.get(lower.find("<initvar>")?..lower.rfind("</initvar>")?)
}
