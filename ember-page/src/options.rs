//! What the user can choose about a page.

/// How to build a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Stop the app when its loops hold the thread for too long.
    pub guard_loops: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { guard_loops: true }
    }
}
