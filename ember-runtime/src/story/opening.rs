//! The variables of a chat that has no message yet, as with a card without a greeting.
//!
//! They have a step of their own, so that a panel can show and change them. The first message then
//! starts from that step.

use super::lines::Story;

/// The stamp of that step.
pub const OPENING: &str = "000000000000000000000000";

impl Story {
    pub(super) fn lacks_opening(&self) -> bool {
        self.mirror.length() == 0 && self.step(OPENING).is_none()
    }

    /// Whether the first message follows the opening. A greeting has initial values of its own.
    pub(super) fn starts_from_opening(&self) -> bool {
        let first = self.mirror.messages().first();
        first.is_some_and(|it| it.is_user || it.has_arrived) && self.step(OPENING).is_some()
    }
}
