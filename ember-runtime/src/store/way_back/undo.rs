//! Works out what undoing one step does to the chat as it is now.

use serde_json::Value;

use super::message::Message;
use super::step::{Deleted, Edited, UndoEntry};
use super::{history, version1};
use crate::protocol::{Millis, PlacedMessage, Undoing};

/// `None` if the history has no such step. Steps can be undone in any order.
pub fn undo_step(history: &Value, step: Millis, stored: &[Value]) -> Option<Undoing> {
    let mut steps = history::read(history)?;
    let place = steps.iter().rposition(|it| it.at == step)?;
    let mut step = steps.remove(place);
    let mut chat = Vec::from_iter(stored.iter().map(Message::read));
    version1::find_targets(&mut step, &mut chat);

    let mut undoing = Undoing::default();
    let mut left_over = UndoEntry {
        at: step.at,
        unstamped: step.unstamped,
        is_left_over: true,
        ..UndoEntry::default()
    };
    for mut edit in step.edited {
        let stamps = [&edit.stamp].into_iter().chain(&edit.selected);
        let index =
            (stamps.chain(edit.texts.iter().map(|it| &it.0))).find_map(|it| find(&chat, it));
        if let Some(index) = index {
            edit = take_back(edit, &mut chat[index], &mut undoing);
            let fields = chat[index].changed_fields();
            if !fields.is_empty() {
                undoing.changed.push((index, fields.into()));
            }
        }
        // A later step may have deleted the message, and then it can come back.
        if index.is_none() || !edit.texts.is_empty() {
            left_over.edited.push(edit);
        }
    }
    for added in &step.added {
        let Some(index) = find(&chat, &added.stamp) else {
            continue;
        };
        let leaves_any = undoing.removed.len() + 1 < chat.len() + step.deleted.len();
        match &chat[index].swipes[..] {
            [only] if added.is_untouched(only) && leaves_any => undoing.removed.push(index),
            _ => undoing.keeps_added = true,
        }
    }
    let mut inserted = 0;
    for run in step.deleted {
        let index = place_for(&run, &chat, run.index.saturating_sub(inserted));
        inserted += run.messages.len();
        let is_absent = |it: &Value| {
            let stamp = it["extra"]["ember"]["stamp"].as_str();
            it["mes"].is_string() && stamp.is_none_or(|it| find(&chat, it).is_none())
        };
        let messages = run.messages.into_iter().filter(is_absent);
        (undoing.inserted).extend(messages.map(|message| PlacedMessage { index, message }));
    }
    if !left_over.is_empty() {
        undoing.has_left_over = true;
        steps.insert(place, left_over);
    }
    undoing.history = history::write(&steps);
    Some(undoing)
}

fn find(chat: &[Message], stamp: &str) -> Option<usize> {
    chat.iter().position(|it| it.swipe_with(stamp).is_some())
}

/// Gives what has no swipe any more.
fn take_back(edit: Edited, message: &mut Message, undoing: &mut Undoing) -> Edited {
    let mut left_over = Edited {
        index: edit.index,
        stamp: edit.stamp.clone(),
        ..Edited::default()
    };
    if let Some(heading) = &edit.heading {
        heading.take_back(&mut message.heading);
    }
    for (stamp, change) in edit.texts {
        let swipe = message.swipe_with(&stamp).map(|it| &mut message.swipes[it]);
        match swipe.and_then(|it| Some((change.take_back(&it.text)?, it))) {
            Some((taken_back, swipe)) => {
                swipe.text = taken_back.text;
                undoing.keeps_both |= taken_back.keeps_both;
            }
            None => left_over.texts.push((stamp, change)),
        }
    }
    for (stamp, change) in &edit.tables {
        if let Some(number) = message.swipe_with(stamp) {
            change.take_back(&mut message.swipes[number].variables);
        }
    }
    let removed = edit.removed_swipes.into_iter();
    message
        .swipes
        .extend(removed.filter(|it| it.info.is_object()));
    // Unless the user has gone to yet another swipe.
    if message.swipe_with(&edit.stamp) == Some(message.selected)
        && let Some(number) = edit.selected.and_then(|it| message.swipe_with(&it))
    {
        message.selected = number;
    }
    for added in &edit.added_swipes {
        match message.swipe_with(&added.stamp) {
            Some(number) if added.is_untouched(&message.swipes[number]) => {
                message.remove_swipe(number);
            }
            found => undoing.keeps_added |= found.is_some(),
        }
    }
    left_over
}

/// The position before which deleted messages go back. Without neighbours, it is `guess`.
fn place_for(run: &Deleted, chat: &[Message], guess: usize) -> usize {
    let found = |stamp: &Option<String>| find(chat, stamp.as_ref()?);
    // The host's times sort as text.
    let sent = |time: &Value| Some(time.as_str().filter(|it| it.ends_with('Z'))?.to_owned());
    let own = run.messages.first().and_then(|it| sent(&it["send_date"]));
    let (start, end) = match (found(&run.previous), found(&run.next)) {
        (Some(previous), next) => (previous + 1, next.filter(|it| *it > previous)),
        (None, Some(next)) if run.index > 0 => return next,
        (None, next @ Some(_)) => (0, next),
        (None, None) if own.is_some() && run.previous.is_some() => (0, None),
        (None, None) => return guess.min(chat.len()),
    };
    // Others may have been put back between the neighbours.
    let is_earlier =
        |it: &&Message| (sent(&it.swipes[0].info["send_date"])).is_some_and(|it| Some(it) < own);
    let between = chat[start..end.unwrap_or(chat.len())].iter();
    start + between.take_while(is_earlier).count()
}
