//! Apps, their frames, their calls, the user's consent, and time. It knows no single capability.

mod app;
mod arrow_keys;
mod block;
mod budget;
mod calls;
mod capability;
mod card_faults;
mod consent;
mod context;
mod current_block;
mod declarations;
mod early_calls;
mod freeze_guard;
mod happening;
mod holders;
mod inquiries;
mod jobs;
mod launch;
mod log;
mod missed_needs;
mod notices;
mod owner;
mod party;
mod player;
mod questions;
mod registry;
mod review;
mod reviewing;
mod run;
mod senders;
mod state;
mod views;

#[cfg(test)]
pub mod testing;

pub use app::{App, Placement};
pub use block::{Code, FoundBlock};
pub use capability::{Call, Capability, Descriptor, Finished, Parsed};
pub use context::{Context, Warrant};
pub use current_block::{current_block, reading};
pub use declarations::Declarations;
pub use happening::Happening;
pub use inquiries::Inquiries;
pub use jobs::{Job, Jobs, Next, Stage};
pub use owner::{CardName, FilledIn, InCard, InMessage, Owner};
pub use party::Party;
pub use player::Player;
pub use registry::{Registrar, Registry};
pub use review::{Declared, Review};
pub use run::Kernel;
pub use senders::is_last_sender;
pub use state::State;
