//! The stand-in for SillyTavern's page, which a card's script works on inside its own frame.

mod calls;
mod wishes;

pub use calls::StandIn;
