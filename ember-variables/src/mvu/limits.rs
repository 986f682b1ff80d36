//! What the updater refuses. All are far above what cards use.

/// The most bytes in a message, and in one lorebook entry of initial values.
pub const TEXT_BYTES: usize = 1 << 20;
/// The most commands in a message, counting those that cannot be read.
pub const COMMANDS: usize = 1000;
/// The most keys in a command's path, and the most levels in a value.
pub const DEPTH: usize = 24;
/// The most `<initvar>` blocks in a greeting.
pub const INITIAL_BLOCKS: usize = 16;
/// About the most bytes that one message adds to the variables, templates included.
pub const GROWTH_BYTES: usize = 4 << 20;
