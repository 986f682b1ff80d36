//! Gives the present the tracker's fields, after they have changed or the player has gone back.

use std::rc::Rc;

use ember_variables::mvu::tracker;

use super::desk::{Desk, Wait};
use super::tables::Tables;
use crate::story::OPENING;
use crate::story::step::{Author, Change};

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
    if let Some(patch) = story.change_of_fields(&table) {
        tracker::apply_change(&patch, &mut table);
        // The swipes of a reply that is being written anew start from here, and stay as they were.
        if story.mirror.finished().len() == story.mirror.length() {
            let change = Change {
                by: Author::Tracker,
                patch,
                ..Change::default()
            };
            story.keep_change(&stamp, change, now);
        }
    }
    story.present = Some(Rc::new(table["stat_data"].take()));
    Ok(())
}
