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
mod math;
pub(super) mod operations;
pub(super) mod pointer;
mod tags;
mod yaml;
