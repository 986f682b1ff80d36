//! Finds, parses and packages the apps in chat messages.

pub mod catalog;
#[cfg(feature = "code")]
pub mod code;
#[cfg(feature = "code")]
pub mod page;
mod permission;

pub use permission::Permission;

/// The language of an app's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    Javascript,
    Html,
}
