//! The calls that move the story on, one at a time.

mod calls;
mod job;
mod tasks;

pub use calls::Turns;
pub(super) use tasks::{PreparedTurn, TurnQuery};
