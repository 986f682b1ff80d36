//! The runtime as the extension drives it.

mod answers;
mod calls;
mod cards;
mod frames;
mod host;
mod host_story;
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
mod state;
mod story;
mod tavern_helper;
mod turns;
mod updater;
mod world;
