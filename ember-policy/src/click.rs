//! What one real click or key press in an app is good for.
//!
//! The browser's own activation is not enough: it runs out while the user reads a permission
//! request, and within its five seconds it would let one click send any number of messages.

use crate::subject::Denial;

/// How long a click lasts.
pub const CLICK_LIFETIME_MS: u64 = 5_000;

/// The things that take a click. One click pays for each of them once, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privilege {
    /// Sending a message.
    Submit,
    /// Asking for a reply.
    Generate,
    /// Writing to the clipboard.
    Copy,
    /// Downloading a file.
    SaveFile,
    /// Asking the model without adding a message, three times.
    Ask,
    /// Editing, adding or deleting messages, ten times.
    EditChat,
    /// Making or opening a branch or a checkpoint, twice.
    Branch,
}

impl Privilege {
    fn times_for_a_click(self) -> usize {
        match self {
            Self::Branch => 2,
            Self::Ask => 3,
            Self::EditChat => 10,
            _ => 1,
        }
    }
}

/// The latest click in one frame.
///
/// ```
/// use ember_policy::{Clicks, Denial, Privilege};
///
/// let mut clicks = Clicks::default();
/// clicks.observe(1, true, 0);
/// assert_eq!(clicks.spend(&[Privilege::Submit], 10), Ok(()));
/// assert_eq!(clicks.spend(&[Privilege::Submit], 20), Err(Denial::ClickSpent));
/// ```
#[derive(Debug, Default)]
pub struct Clicks {
    gesture: u32,
    expires: u64,
    spent: Vec<Privilege>,
}

impl Clicks {
    /// Notes the frame's count of gestures, and whether the browser vouches for recent input
    /// there. Returns whether that is a new click.
    pub fn observe(&mut self, gesture: u32, active: bool, now: u64) -> bool {
        let fresh = active && gesture > self.gesture;
        if fresh {
            *self = Self {
                gesture,
                expires: now + CLICK_LIFETIME_MS,
                spent: Vec::new(),
            };
        }
        fresh
    }

    /// Counts a press on one of the app's buttons outside its frame.
    pub fn press(&mut self, now: u64) {
        self.spent.clear();
        self.renew(now);
    }

    /// Whether there has been a click at all.
    pub fn has_any(&self) -> bool {
        self.gesture > 0
    }

    /// Whether the latest click has paid for anything.
    pub fn has_paid(&self) -> bool {
        !self.spent.is_empty()
    }

    /// Whether the latest click still counts.
    pub fn is_live(&self, now: u64) -> bool {
        now < self.expires
    }

    /// Starts the clock again, because the user has allowed what the click asked for. What it
    /// has paid for stays spent.
    pub fn renew(&mut self, now: u64) {
        self.extend_to(now + CLICK_LIFETIME_MS);
    }

    /// The same up to a given time, after slow work that the click has paid for.
    pub fn extend_to(&mut self, time: u64) {
        self.expires = self.expires.max(time);
    }

    /// Takes all of `privileges` from the live click, or none. An empty list only asks for a
    /// live click.
    pub fn spend(&mut self, privileges: &[Privilege], now: u64) -> Result<(), Denial> {
        if !self.is_live(now) {
            return Err(Denial::NoClick);
        }
        if privileges.iter().any(|privilege| {
            self.spent.iter().filter(|it| *it == privilege).count() >= privilege.times_for_a_click()
        }) {
            return Err(Denial::ClickSpent);
        }
        self.spent.extend(privileges);
        Ok(())
    }
}
