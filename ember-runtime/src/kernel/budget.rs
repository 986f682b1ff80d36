//! A rate limit that allows bursts.

use crate::protocol::Millis;

pub(crate) struct Budget {
    burst: u64,
    per_second: u64,
    /// In thousandths, so that a millisecond's refill is a whole number.
    used: u64,
    at: Millis,
}

impl Budget {
    pub fn new((burst, per_second): (u32, u32)) -> Self {
        Self {
            burst: burst.into(),
            per_second: per_second.into(),
            used: 0,
            at: 0,
        }
    }

    /// Takes one, if there is one left.
    pub fn take(&mut self, now: Millis) -> bool {
        let refill = now.saturating_sub(self.at).saturating_mul(self.per_second);
        self.at = now;
        self.used = self.used.saturating_sub(refill);
        let fits = self.used + 1_000 <= self.burst * 1_000;
        if fits {
            self.used += 1_000;
        }
        fits
    }
}
