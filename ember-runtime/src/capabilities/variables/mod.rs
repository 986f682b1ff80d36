//! The messages and variables of Tavern Helper's interface.
//!
//! Its getters are synchronous, so each frame holds a snapshot of what its app may read. A write
//! is an ordinary call.

mod access;
mod calls;
mod macros;
mod recorded;
mod shared_writes;
mod subscribers;
mod writes;

pub use calls::Variables;
pub use writes::{SwipeAddress, TableAddress, TableChange, Writes};
