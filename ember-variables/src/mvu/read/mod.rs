//! From the text that a model or an author wrote to commands and values.

pub(super) mod argument;
pub(super) mod blocks;
mod calls;
pub(super) mod commands;
pub(super) mod continued;
pub(super) mod data;
mod fences;
pub(super) mod host_macros;
mod json;
pub(super) mod lines;
mod math;
pub(super) mod operations;
pub(super) mod pointer;
pub(super) mod tags;
mod yaml;
