//! Makes the steps of a card with variables, and keeps the messages' tables in line with them.
//!
//! The work has two lanes, so that a click never waits for a slow listener: [`runner`] makes one
//! step at a time, and [`tables`] folds the steps and stores the results. Neither keeps a plan. Each
//! looks at the story for what is due, so a reload at any moment loses nothing.
//!
//! [`corrections`] come between the two. The [`bookkeeper`] and the [`views`] get their turn when
//! both have nothing to do.

mod bars;
mod bookkeeper;
mod books_prompt;
mod calls;
mod changes_protocol;
mod corrections;
mod deletions;
mod desk;
mod due;
mod fields;
mod job;
mod lanes;
mod listeners;
mod protocol;
mod runner;
mod tables;
mod views;

pub use books_prompt::has_own_rules;
pub use calls::{Updater, mvu_review};
