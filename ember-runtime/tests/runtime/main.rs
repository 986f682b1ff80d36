//! The runtime as the extension drives it.

mod answers;
mod calls;
mod cards;
mod chat_edits;
mod frames;
mod host;
mod host_story;
mod indexed_db;
mod injected_prompts;
mod inspector;
mod library;
mod lorebooks;
mod media;
mod migration;
mod outside_code;
mod play;
mod properties;
mod repair;
mod saving;
mod side_requests;
mod state;
mod story;
mod tavern_helper;
mod turns;
mod updater;
mod world;
