//! Which block is being read, in a place that can still be looked at after a trap.
//!
//! A trap in WebAssembly unwinds nothing, and the extension starts a new engine. Told this
//! number, the new engine shows that block as code instead of falling over it again.

use std::cell::Cell;

thread_local! {
    static READING: Cell<u32> = const { Cell::new(0) };
}

/// The fingerprint of the block that is being read, or zero.
pub fn current_block() -> u32 {
    READING.get()
}

pub fn reading<T>(fingerprint: u32, work: impl FnOnce() -> T) -> T {
    READING.set(fingerprint);
    let result = work();
    READING.set(0);
    result
}
