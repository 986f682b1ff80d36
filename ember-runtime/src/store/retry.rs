//! When to try again what the server did not take.

use crate::protocol::Millis;

const FIRST_MS: Millis = 1_000;
const LONGEST_MS: Millis = 30_000;
/// One failure is a hiccup, which the user need not hear of.
const WARN_AFTER: u32 = 2;

/// The failures since the last success.
#[derive(Default)]
pub struct Retry {
    failures: u32,
    not_before: Millis,
}

impl Retry {
    /// Returns whether the user is to be told.
    pub fn fail(&mut self, now: Millis) -> bool {
        self.not_before = now + (FIRST_MS << self.failures.min(10)).min(LONGEST_MS);
        self.failures += 1;
        self.failures == WARN_AFTER
    }

    pub fn succeed(&mut self) {
        *self = Self::default();
    }

    /// There is reason to think that it will work now.
    pub fn stop_waiting(&mut self) {
        self.not_before = 0;
    }

    pub fn not_before(&self) -> Millis {
        self.not_before
    }
}
