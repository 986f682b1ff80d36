//! The offer to take back what deleted messages did. Until the player takes it, all of that stays.

use std::collections::HashSet;

use super::protocol::StoryQuery;
use crate::kernel::{Context, Happening};
use crate::story::record::STATE_PREFIX;

#[derive(Default)]
pub struct Deletions {
    /// The deleted steps that the offer is about.
    stamps: Vec<String>,
    is_taken_back: bool,
}

impl Deletions {
    pub fn note(&mut self, deleted: Vec<String>, cx: &mut Context) {
        let Some(chat) = cx
            .open_chat()
            .filter(|_| !deleted.is_empty() || !self.stamps.is_empty())
        else {
            return;
        };
        let story = &chat.story;
        let present = HashSet::<_>::from_iter(story.present_steps());
        let with_state: HashSet<_> = (chat.store.under(STATE_PREFIX))
            .filter_map(|it| it.0.split('/').nth(1))
            .collect();
        let did_anything = |stamp: &String| {
            let runs = story.step(stamp).into_iter().flat_map(|it| &it.runs);
            with_state.contains(&**stamp) || { runs }.any(|it| it.does_anything())
        };
        let still_counts = |it: &String| present.contains(&**it) && !story.mirror.has_stamp(it);
        let fresh: Vec<_> = deleted
            .into_iter()
            .filter(did_anything)
            .filter(still_counts)
            .collect();
        let before = (self.stamps.len(), self.is_taken_back);
        if !fresh.is_empty() && std::mem::take(&mut self.is_taken_back) {
            self.stamps.clear();
        }
        self.stamps.retain(still_counts);
        self.stamps.extend(fresh);
        if before != (self.stamps.len(), self.is_taken_back) {
            self.show(cx);
        }
    }

    pub fn take_back(&mut self, is_taken_back: bool, cx: &mut Context) {
        let Some(story) = cx.story() else { return };
        for stamp in &self.stamps {
            story.change_step(stamp, |it| it.taken_back = is_taken_back);
        }
        self.is_taken_back = is_taken_back;
        cx.announce(Happening::PageChanged);
        self.show(cx);
    }

    /// The story has gone on, and the offer is over.
    pub fn withdraw(&mut self, cx: &mut Context) {
        if !std::mem::take(self).stamps.is_empty() {
            self.show(cx);
        }
    }

    fn show(&self, cx: &mut Context) {
        cx.query(StoryQuery::ShowDeleted {
            count: self.stamps.len(),
            is_taken_back: self.is_taken_back,
        });
    }
}
