//! "Track this story": variables that the player declares for a chat, with no code and no card.
//!
//! Their values are in the record like any others. This is the set-up, and what the model is told.

mod guide;
mod requests;
mod service;
mod setup;
mod wording;

pub(crate) use guide::{
    as_it_was, commands_in_answer, fill_in_prompt, guide, is_on, rules, values,
};
pub use requests::{
    StorySource, fill_prompt, proposal_prompt, read_fill, read_proposal, story_parts,
};
pub use setup::{TrackerSetup, check};

use crate::kernel::Registrar;

/// After the updater, whose results it shows.
pub(crate) fn register(all: &mut impl Registrar) {
    all.add::<service::Tracker>();
}
