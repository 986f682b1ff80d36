//! The steps that a chat keeps in its metadata, so that each is saved together with its change.

use serde::Deserialize;
use serde_json::{Value, json};

use super::message::Message;
use super::step::{Added, Deleted, Edited, UndoEntry};
use super::version1;
use crate::protocol::{KeptChange, MadeChange, Millis, PlacedMessage, SwipeStamp, UndoRow};
use crate::text::short_hash;

const VERSION: u64 = 2;

/// What would be lost with a step. Each kind has its own room, and pushes out only its own.
#[derive(Clone, Copy)]
enum Loss {
    Messages,
    MostOfAText,
    Little,
}

impl Loss {
    fn of(step: &UndoEntry) -> Self {
        let any = |holds: fn(&Edited) -> bool| step.edited.iter().any(holds);
        if !step.deleted.is_empty() || any(|it| !it.removed_swipes.is_empty()) {
            Self::Messages
        } else if step.is_left_over
            || !step.unstamped.is_empty()
            || any(|it| it.texts.iter().any(|it| it.1.is_rewrite()))
        {
            Self::MostOfAText
        } else {
            Self::Little
        }
    }

    /// The most steps, their most bytes, and how many are kept however long they are. Each save of
    /// the chat carries them.
    fn room(self) -> (usize, usize, usize) {
        match self {
            Self::Messages => (100, 400_000, 3),
            Self::MostOfAText => (20, 150_000, 1),
            Self::Little => (30, 100_000, 1),
        }
    }
}

/// Oldest first. `None` for the history of a later Ember, which is left alone.
pub(super) fn read(history: &Value) -> Option<Vec<UndoEntry>> {
    let steps = history["steps"].as_array().into_iter().flatten();
    match history["version"].as_u64() {
        Some(1) => Some(steps.filter_map(version1::read).collect()),
        Some(VERSION) => Some(
            steps
                .filter_map(|it| UndoEntry::deserialize(it).ok())
                .collect(),
        ),
        Some(_) => None,
        None => Some(Vec::new()),
    }
}

pub(super) fn write(steps: &[UndoEntry]) -> Value {
    let (mut kept, mut used) = (Vec::new(), [(0, 0); 3]);
    for step in steps.iter().rev() {
        let (loss, stored) = (Loss::of(step), json!(step));
        let ((count, bytes), (most, most_bytes, least)) = (&mut used[loss as usize], loss.room());
        (*count, *bytes) = (*count + 1, *bytes + stored.to_string().len());
        if *count <= least || (*count <= most && *bytes <= most_bytes) {
            kept.push(stored);
        }
    }
    kept.reverse();
    json!({ "version": VERSION, "steps": kept })
}

/// The history with one more step, unless the change has changed nothing.
pub fn keep_change(history: &Value, change: &MadeChange, now: Millis) -> Option<KeptChange> {
    let steps = read(history);
    let latest = steps.iter().flatten().map(|it| it.at).max();
    let at = latest.map_or(now, |it| now.max(it.saturating_add(1)));
    let mut stamps = Vec::new();
    let mut stamp_of = |index: usize, message: &Message, swipe: usize| {
        let own = message.swipes[swipe].stamp();
        if let Some(own) = own.filter(|it| message.swipe_with(it) == Some(swipe)) {
            return own.to_owned();
        }
        let stamp = short_hash(&[&format!("{at} {index} {swipe}")]);
        stamps.push(SwipeStamp {
            index,
            swipe,
            stamp: stamp.clone(),
        });
        stamp
    };
    let mut step = UndoEntry {
        at,
        ..UndoEntry::default()
    };
    for (was, PlacedMessage { index, message }) in &change.edited {
        let (was, left) = (Message::read(was), Message::read(message));
        let edit = Edited::between(*index, &was, &left, |it| stamp_of(*index, &left, it));
        step.edited.extend(edit);
    }
    let mut stamped = |placed: &PlacedMessage| {
        let message = Message::read(&placed.message);
        let stamp = stamp_of(placed.index, &message, message.selected);
        Added::of(placed.index, stamp, message.shown())
    };
    step.added = change.added.iter().map(&mut stamped).collect();
    for run in &change.deleted {
        step.deleted.push(Deleted {
            index: run.index,
            messages: run.messages.clone(),
            previous: run.previous.as_ref().map(|it| stamped(it).stamp),
            next: run.next.as_ref().map(|it| stamped(it).stamp),
        });
    }
    (!step.is_empty()).then(|| KeptChange {
        row: row(&step),
        history: steps.map(|mut steps| {
            steps.push(step);
            write(&steps)
        }),
        stamps,
    })
}

/// What the user can undo, newest first.
pub fn undo_rows(history: &Value) -> Vec<UndoRow> {
    read(history).iter().flatten().rev().map(row).collect()
}

fn row(step: &UndoEntry) -> UndoRow {
    let unstamped =
        |is_edit| (step.unstamped.iter()).filter(move |it| it.before.is_some() == is_edit);
    let old_texts =
        unstamped(true).filter_map(|it| Some(it.before.as_ref()?["mes"].as_str()?.into()));
    let texts = step.edited.iter().flat_map(Edited::earlier_texts);
    UndoRow {
        step: step.at,
        edited: (step.edited.iter().map(|it| it.index))
            .chain(unstamped(true).map(|it| it.index))
            .collect(),
        added: (step.added.iter().map(|it| it.index))
            .chain(unstamped(false).map(|it| it.index))
            .collect(),
        deleted: (step.deleted.iter())
            .flat_map(|it| it.index..it.index.saturating_add(it.messages.len()))
            .collect(),
        left_over: (step.is_left_over).then(|| texts.chain(old_texts).collect()),
    }
}
