//! The chat's messages in order, and a lasting name for each swipe.
//!
//! SillyTavern's messages have no id, and their positions shift. A swipe gets a stamp as soon as
//! anything hangs on it. The stamp is derived from the message and not random, so that it comes out
//! the same if the page is reloaded before the chat is saved; any save that changes what it was
//! derived from also carries the stamp.

use std::collections::HashMap;

use ember_variables::mvu::table::NEEDED_KEYS;

use super::seal::Seal;
use crate::limits;
use crate::protocol::{ChatDelta, Effect, Mark, MessageFacts, MessageKey, SwipeFacts};
use crate::text::short_hash;

#[derive(Default)]
pub struct Mirror {
    /// False for a chat that has opened, and whose messages have yet to be reported.
    pub is_read: bool,
    messages: Vec<MessageFacts>,
    positions: HashMap<MessageKey, usize>,
    /// The message of every stamp in the chat.
    stamps: HashMap<String, MessageKey>,
    /// Marks that the host has yet to be given.
    marks: Vec<Effect>,
    /// Nothing has happened to the messages before this one, or to their steps, since it was taken.
    unchanged_until: usize,
}

/// What a delta has done to the stamps.
#[derive(Default)]
pub struct Difference {
    /// Those of the selected swipes in the part of the chat that was replaced, in their old order.
    pub replaced: Vec<String>,
    /// Those of any swipe that is gone.
    pub deleted: Vec<String>,
    /// Those that were moved, as opposed to shifted by a deletion or an insertion.
    pub moved: Vec<String>,
    /// The messages whose variables somebody else has replaced.
    pub new_tables: Vec<MessageKey>,
    /// The messages that show another swipe, or have lost one.
    pub swiped: Vec<MessageKey>,
}

impl SwipeFacts {
    pub(crate) fn stamp(&self) -> Option<&str> {
        self.mark.as_ref()?.stamp.as_deref()
    }

    pub(crate) fn has_variables(&self) -> bool {
        self.keys.as_ref().is_some_and(|it| !it.is_empty())
    }

    /// Whether its variables are a table that an update can start from.
    pub(crate) fn has_table(&self) -> bool {
        let has = |key| self.keys.iter().flatten().any(|it| it == key);
        NEEDED_KEYS.into_iter().all(has)
    }
}

impl MessageFacts {
    pub(crate) fn selected(&self) -> &SwipeFacts {
        &self.swipes[self.swipe]
    }

    pub(crate) fn stamp(&self) -> Option<&str> {
        self.selected().stamp()
    }

    pub(crate) fn seal(&self) -> Option<&str> {
        self.selected().mark.as_ref()?.seal.as_deref()
    }

    pub(crate) fn has_table(&self) -> bool {
        self.selected().has_table()
    }

    pub(crate) fn is_reply(&self) -> bool {
        !self.is_user && !self.is_notice
    }

    fn stamps(&self) -> impl Iterator<Item = &str> {
        self.swipes.iter().filter_map(SwipeFacts::stamp)
    }
}

impl Mirror {
    pub fn apply(&mut self, delta: &mut ChatDelta) -> Difference {
        self.is_read = true;
        let (start, length) = (delta.start.min(self.length()), self.length());
        let end = start.saturating_add(delta.removed).min(length);
        let mut changed = Difference::default();
        let old_places: Vec<_> = (start..end)
            .filter_map(|at| Some((self.messages[at].stamp()?.to_owned(), at)))
            .collect();
        if start < end || !delta.added.is_empty() {
            self.note_change(start);
            changed.deleted = self.reorder(start..end, &delta.added);
        }
        for facts in delta.messages.drain(..) {
            self.take(facts, &mut changed);
        }
        changed.deleted.retain(|it| !self.has_stamp(it));
        for (stamp, at) in old_places {
            if length == self.length() && self.position(&stamp).is_some_and(|it| it != at) {
                changed.moved.push(stamp.clone());
            }
            changed.replaced.push(stamp);
        }
        changed
    }

    /// Gives the stamps of the messages that have left.
    fn reorder(&mut self, range: std::ops::Range<usize>, added: &[MessageKey]) -> Vec<String> {
        let start = range.start;
        let tail = self.messages.split_off(range.end);
        let mut left: HashMap<_, _> = self
            .messages
            .drain(start..)
            .map(|it| (it.key, it))
            .collect();
        let message = |key: &MessageKey| {
            left.remove(key).unwrap_or_else(|| MessageFacts {
                key: *key,
                swipes: vec![SwipeFacts::default()],
                ..MessageFacts::default()
            })
        };
        self.messages.extend(added.iter().map(message).chain(tail));
        let mut stamps = Vec::new();
        for message in left.values() {
            self.positions.remove(&message.key);
            stamps.extend(release(&mut self.stamps, message));
        }
        let keys = self.messages[start..].iter().map(|it| it.key);
        self.positions.extend(keys.zip(start..));
        stamps.sort_unstable();
        stamps
    }

    fn take(&mut self, mut facts: MessageFacts, changed: &mut Difference) {
        let Some(index) = self.index_of(facts.key) else {
            return;
        };
        self.note_change(index);
        let swipes = facts.swipes.len().max(facts.swipe + 1);
        facts.swipes.resize_with(swipes, SwipeFacts::default);
        let old = &self.messages[index];
        let is_known = !old.origin.is_empty();
        if is_known && old.swipe == facts.swipe && old.swipes.len() <= swipes {
            // These facts may have been on their way when the stamp was made.
            if facts.stamp().is_none() && old.stamp().is_some() {
                facts.swipes[facts.swipe].mark = old.selected().mark.clone();
                self.marks.push(Effect::Mark {
                    message: facts.key,
                    swipe: facts.swipe,
                    mark: old.selected().mark.clone().unwrap_or_default(),
                });
            }
            if old.table_revision != facts.table_revision {
                changed.new_tables.push(facts.key);
            }
        } else if is_known {
            changed.swiped.push(facts.key);
        }
        changed.deleted.extend(release(&mut self.stamps, old));
        // A new swipe inherits its predecessor's mark, and a copied message its original's.
        for (number, swipe) in facts.swipes.iter_mut().enumerate() {
            match swipe.stamp() {
                Some(stamp) if is_stamp(stamp) && !self.stamps.contains_key(stamp) => {
                    self.stamps.insert(stamp.into(), facts.key);
                }
                Some(_) => {
                    let cut_off = swipe.mark.take().and_then(|it| it.cut_off);
                    let mark = Mark {
                        cut_off,
                        ..Mark::default()
                    };
                    swipe.mark = Some(mark.clone());
                    self.marks.push(Effect::Mark {
                        message: facts.key,
                        swipe: number,
                        mark,
                    });
                }
                None => {}
            }
        }
        self.messages[index] = facts;
    }

    /// The stamp of one swipe of the message, which gets one if it has none.
    pub fn stamp(
        &mut self,
        index: usize,
        swipe: usize,
        is_taken: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let message = self.messages.get(index)?;
        if let Some(stamp) = message.swipes.get(swipe)?.stamp() {
            return Some(stamp.into());
        }
        let mut stamp = short_hash(&[&message.origin, &format!("{index} {swipe}")]);
        while self.has_stamp(&stamp) || is_taken(&stamp) {
            stamp = short_hash(&[&stamp]);
        }
        self.stamps.insert(stamp.clone(), message.key);
        self.mark(index, swipe, |mark| mark.stamp = Some(stamp.clone()));
        Some(stamp)
    }

    /// Replaces the seal of the message's selected swipe.
    pub(super) fn seal(&mut self, index: usize, seal: Seal) {
        self.mark(index, self.messages[index].swipe, |mark| {
            mark.seal = Some(seal.text())
        });
    }

    fn mark(&mut self, index: usize, swipe: usize, change: impl FnOnce(&mut Mark)) {
        self.note_change(index);
        let message = &mut self.messages[index];
        let mark = message.swipes[swipe].mark.get_or_insert_default();
        change(mark);
        self.marks.push(Effect::Mark {
            message: message.key,
            swipe,
            mark: mark.clone(),
        });
    }

    pub(super) fn note_change(&mut self, index: usize) {
        self.unchanged_until = self.unchanged_until.min(index);
    }

    /// The first message that has changed since the last call, or whose steps have.
    pub(super) fn take_first_change(&mut self) -> usize {
        std::mem::replace(&mut self.unchanged_until, usize::MAX)
    }

    pub fn take_marks(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.marks)
    }

    pub fn messages(&self) -> &[MessageFacts] {
        &self.messages
    }

    /// All but a last message that the model is still writing.
    pub fn finished(&self) -> &[MessageFacts] {
        let is_writing = self.messages.last().is_some_and(|it| it.is_unfinished);
        &self.messages[..self.length() - usize::from(is_writing)]
    }

    pub fn index_of(&self, key: MessageKey) -> Option<usize> {
        self.positions.get(&key).copied()
    }

    /// The message and the swipe that have this stamp.
    pub fn find(&self, stamp: &str) -> Option<(usize, usize)> {
        let index = self.index_of(*self.stamps.get(stamp)?)?;
        let mut swipes = self.messages[index].swipes.iter();
        Some((index, swipes.position(|it| it.stamp() == Some(stamp))?))
    }

    /// The message whose selected swipe has this stamp.
    pub fn position(&self, stamp: &str) -> Option<usize> {
        let (index, swipe) = self.find(stamp)?;
        (self.messages[index].swipe == swipe).then_some(index)
    }

    /// Whether any swipe of any message has this stamp.
    pub fn has_stamp(&self, stamp: &str) -> bool {
        self.stamps.contains_key(stamp)
    }

    /// The last message that has variables. They are the present, even if it is hidden.
    pub fn latest_table(&self) -> Option<usize> {
        self.table_at(self.length())
    }

    /// The message whose variables hold at this one: itself, or the nearest before it.
    pub fn table_at(&self, index: usize) -> Option<usize> {
        let mut messages = self.messages.iter().take(index.saturating_add(1));
        messages.rposition(|it| it.selected().has_variables())
    }

    pub fn is_user(&self, index: usize) -> bool {
        self.messages.get(index).is_some_and(|it| it.is_user)
    }

    pub fn is_recent(&self, index: usize) -> bool {
        index + limits::RECENT_MESSAGES >= self.length()
    }

    /// Whether the user has spoken since this message, and been answered.
    pub fn has_moved_on_from(&self, index: usize) -> bool {
        let later = self.messages.get(index + 1..).unwrap_or_default();
        later.windows(2).any(|it| it[0].is_user && !it[1].is_user)
    }

    pub fn has_reply_after(&self, index: usize) -> bool {
        self.messages.iter().rposition(|it| !it.is_user) > Some(index)
    }

    /// Whether the player has a later reply before them, so that this message shows the past.
    pub fn is_past(&self, index: usize) -> bool {
        (self.finished().iter())
            .rposition(|it| it.is_reply() && !it.hidden && it.selected().has_variables())
            > Some(index)
    }

    pub fn latest_reply(&self) -> Option<usize> {
        self.messages.iter().rposition(MessageFacts::is_reply)
    }

    pub fn last_user_message(&self) -> Option<usize> {
        self.messages.iter().rposition(|it| it.is_user)
    }

    pub fn length(&self) -> usize {
        self.messages.len()
    }
}

/// Frees the message's stamps, and gives them.
fn release(stamps: &mut HashMap<String, MessageKey>, message: &MessageFacts) -> Vec<String> {
    let freed = message.stamps().filter_map(|it| stamps.remove_entry(it));
    freed.map(|it| it.0).collect()
}

fn is_stamp(text: &str) -> bool {
    text.len() == 24 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
