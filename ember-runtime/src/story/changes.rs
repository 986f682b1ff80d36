//! Where a change to the variables goes in the record, so that it reaches the present whole.

use ember_policy::Permit;
use ember_variables::Patch;
use serde_json::Value;

use super::lines::{LateClick, Story};
use super::record::Record;
use super::step::{Author, Change};
use crate::chat::store::StoreChange;
use crate::kernel::{App, Context};
use crate::protocol::{CallId, Millis, TaskId};
use crate::refusal::Refusal;

/// Records what leads from the table `old` to `new` in the step with this stamp. It comes to
/// `finished` when the journal has it, and the tables follow once the story is no longer behind.
pub fn change(
    cx: &mut Context,
    permit: &Permit,
    call: Option<CallId>,
    stamp: &str,
    by: Author,
    [old, new]: [&Value; 2],
) -> Result<TaskId, Refusal> {
    let title = cx.app(permit.app()).ok().and_then(App::title);
    let change = Change {
        by,
        app: title.unwrap_or_default(),
        patch: Patch::relative(old, new),
        ..Change::default()
    };
    record(cx, permit, call, stamp, change, [old, new])
}

/// The same for a change that has been put together already.
pub(super) fn record(
    cx: &mut Context,
    permit: &Permit,
    call: Option<CallId>,
    stamp: &str,
    change: Change,
    [old, new]: [&Value; 2],
) -> Result<TaskId, Refusal> {
    cx.check(permit)?;
    let chat = cx.party(permit.app())?.chat().to_owned();
    let (now, is_busy) = (cx.now(), cx.host().busy);
    let story = cx
        .story_of(&chat)
        .filter(|it| it.is_folded)
        .ok_or(Refusal::CLOSED)?;
    let undo = Patch::relative(new, old);
    let is_players = matches!(change.by, Author::Click | Author::Player) && !undo.is_empty();
    if is_players && (is_busy || story.awaits_step()) && !story.is_past(stamp) {
        story.late_clicks.push(LateClick {
            stamp: stamp.into(),
            id: story.record.new_id(stamp, now),
            // What the reply then does to a corrected number comes on top.
            change: Change {
                by: change.by,
                app: change.app.clone(),
                patch: Patch::relative(old, new),
                ..Change::default()
            },
            undo: undo.clone(),
        });
    }
    let entries = story.place(stamp, change, undo, now);
    cx.write(permit, call, entries)
}

impl Story {
    /// The prompt that is about to be made knows of every click so far.
    pub fn forget_late_clicks(&mut self) {
        self.late_clicks.clear();
    }

    /// Gives what to tell the store.
    pub(super) fn place(
        &mut self,
        stamp: &str,
        mut change: Change,
        undo: Patch,
        now: Millis,
    ) -> Vec<StoreChange> {
        let mut changes = Vec::new();
        if self.is_past(stamp) {
            // As in MVU it stays in its own table. Were it carried on, a script that copies the
            // present into an old message would have everything since count twice.
            change.is_paired = true;
            let undoing = Change {
                patch: undo,
                is_first: true,
                ..change.clone()
            };
            changes.extend(self.follower(stamp).map(|it| (it, undoing)));
        } else {
            changes.extend(
                (self.foreign_tables_after(stamp).into_iter()).map(|it| (it, change.clone())),
            );
        }
        let all = [(stamp.to_owned(), change)].into_iter().chain(changes);
        all.map(|(stamp, it)| self.set_change(&stamp, &self.record.new_id(&stamp, now), Some(it)))
            .collect()
    }

    /// Takes the changes that the chat's file lacked to the present, if another device has played
    /// on meanwhile. Its model knew nothing of them, and may have set what they had changed.
    pub(super) fn bring_unsaved_to_present(&mut self) -> Vec<StoreChange> {
        let Some(last) = self.mirror.finished().len().checked_sub(1) else {
            return Vec::new();
        };
        let mut entries = Vec::new();
        for key in std::mem::take(&mut self.unsaved) {
            let Some((stamp, id)) = Record::change_in(&key) else {
                continue;
            };
            let change = self.record.changes(stamp).find(|it| it.0 == id);
            let Some(change) = change.map(|it| it.1.clone()).filter(|it| !it.is_paired) else {
                continue;
            };
            let is_in_time =
                (self.mirror.position(stamp)).is_some_and(|it| !self.mirror.has_reply_after(it));
            if let Some(present) = self
                .stamp_of_table(last)
                .filter(|it| !is_in_time && it != stamp)
            {
                // With the same id, two tabs that both do this have done it once.
                entries.push(self.set_change(stamp, id, None));
                entries.push(self.set_change(&present, id, Some(change)));
            }
        }
        entries
    }

    /// Whether the player has a later reply before them than the one with this stamp.
    pub fn is_past(&self, stamp: &str) -> bool {
        self.mirror
            .position(stamp)
            .is_some_and(|it| self.mirror.is_past(it))
    }

    /// Whether the last reply is there, and its commands have yet to run.
    fn awaits_step(&self) -> bool {
        let last = self.mirror.length().saturating_sub(1);
        let is_new = self
            .mirror
            .messages()
            .last()
            .is_some_and(|it| it.is_reply() && it.has_arrived);
        is_new && !self.step_at(last).is_some_and(|it| it.is_made())
    }

    /// The step that starts from this one on the way to the present.
    fn follower(&self, stamp: &str) -> Option<String> {
        let steps = self.present_steps();
        let next = steps.into_iter().skip_while(|it| *it != stamp).nth(1)?;
        let step = self.step(next)?;
        (step.is_made() && step.checkpoint.is_none()).then(|| next.into())
    }

    /// The later messages whose tables do not follow from this step, since another tool made them.
    fn foreign_tables_after(&mut self, stamp: &str) -> Vec<String> {
        let start = self.mirror.position(stamp).map_or(usize::MAX, |it| it + 1);
        let is_foreign = |at: &usize| {
            let (message, step) = (&self.mirror.messages()[*at], self.step_at(*at));
            match step.filter(|it| it.is_made()) {
                Some(step) => step.checkpoint.is_some(),
                None => message.has_table() && !message.has_arrived,
            }
        };
        let foreign: Vec<_> = (start..self.mirror.finished().len())
            .filter(is_foreign)
            .collect();
        foreign
            .into_iter()
            .filter_map(|it| self.stamp(it))
            .collect()
    }
}
