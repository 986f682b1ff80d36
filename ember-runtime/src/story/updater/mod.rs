//! Makes the steps of a card with variables, and keeps the messages' tables in line with them.
//!
//! The work has two lanes, so that a click never waits for a slow listener: [`runner`] makes one
//! step at a time, and [`tables`] folds the steps and stores the results. Neither keeps a plan. Each
//! looks at the story for what is due, so a reload at any moment loses nothing.

mod calls;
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

pub use calls::{Updater, has_variables, mvu_review};
