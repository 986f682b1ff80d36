//! From the text that a model or an author wrote to commands and values.

pub(super) mod argument;
pub(super) mod blocks;
pub(super) mod commands;
pub(super) mod data;
mod json;
mod math;
mod yaml;
