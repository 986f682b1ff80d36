//! Gives the present the tracker's fields, after they have changed or the player has gone back.

use std::rc::Rc;

use ember_variables::mvu::{table, tracker};

use super::desk::{Desk, Wait};
use super::tables::Tables;
use crate::story::OPENING;

/// A tracker that starts in a long chat needs no steps for what lies far back, and nothing there has
/// commands for it. So its record starts at the first message that is to have a table.
pub fn skip_untracked_past(desk: &mut Desk) {
    let is_alone = desk.permit.subject().is_player;
    let story = desk.story();
    let first = (story.mirror.finished().len()).saturating_sub(table::NEEDED_MESSAGES + 1);
    let mut is_untracked = |at: usize| {
        let message = &story.mirror.messages()[at];
        !message.has_table() && !message.has_arrived && story.line_at(at).is_none()
    };
    if is_alone
        && first > 1
        && (1..=first).rev().all(&mut is_untracked)
        && let Some(stamp) = story.stamp_of_table(first)
    {
        story.change_step(&stamp, |it| it.checkpoint = Some(table::empty()));
    }
}

/// For when both lanes have nothing else to do.
pub fn follow(tables: &mut Tables, desk: &mut Desk) -> Result<(), Wait> {
    let (now, story) = (desk.cx.now(), desk.story());
    if story.tracker().is_none() {
        return Ok(());
    }
    let present = match story.mirror.finished().len().checked_sub(1) {
        None => story.line(OPENING).map(|it| (OPENING.into(), it)),
        Some(last) => {
            if story.line_at(last).is_none() && story.mirror.messages()[last].has_table() {
                tables.make_checkpoint(last, desk)?;
            }
            desk.story().line_at(last)
        }
    };
    let Some((stamp, line)) = present else {
        return Ok(());
    };
    let mut table = tables.result(&stamp, line, desk)?;
    let story = desk.story();
    if let Some(change) = story.change_of_fields(&stamp, &table) {
        tracker::apply_change(&change.patch, &mut table);
        // The swipes of a reply that is being written anew start from here, and stay as they were.
        if story.mirror.finished().len() == story.mirror.length() {
            story.keep_change(&stamp, change, now);
        }
    }
    story.present = Some(Rc::new(table["stat_data"].take()));
    Ok(())
}
