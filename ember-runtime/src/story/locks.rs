//! What the player's changes say beside their patches: which values the model may not change, and
//! which changes have been taken back. Both hold for the steps that follow, and for no other swipe.

use super::lines::Story;
use super::step::Change;

impl Story {
    /// The locked values of the present, each as its keys below `stat_data`.
    pub fn locks(&self) -> Vec<Vec<String>> {
        let last = self.stamp_at(self.mirror.length());
        self.locks_at(last.unwrap_or(super::OPENING))
    }

    /// Those that hold after all of the step with this stamp.
    pub(super) fn locks_at(&self, stamp: &str) -> Vec<Vec<String>> {
        let mut locks = Vec::<Vec<String>>::new();
        for (path, is_locked) in self.remarks_to(stamp).flat_map(|it| &it.locks) {
            locks.retain(|it| it != path);
            locks.extend(is_locked.then(|| path.clone()));
        }
        locks
    }

    /// The ids of the differences that have been taken back on the way to the present.
    pub(super) fn taken_back_differences(&self) -> Vec<&str> {
        let last = self.stamp_at(self.mirror.length());
        let changes = self.remarks_to(last.unwrap_or(super::OPENING));
        changes.filter_map(|it| it.takes_back.as_deref()).collect()
    }

    /// A chat without any such change is not walked through.
    fn remarks_to<'a>(&'a self, stamp: &'a str) -> impl Iterator<Item = &'a Change> {
        let steps = self.record.has_remarks().then(|| self.steps_to(stamp));
        let changes = steps.into_iter().flatten();
        changes
            .flat_map(|it| self.record.changes(it))
            .map(|it| it.1)
    }
}
