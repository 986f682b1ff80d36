//! Finds, parses and packages the apps in chat messages.
//!
//! [`scan`] finds a message's [`Block`]s, cheaply. A block gives an [`Artifact`], which is a
//! [`Manifest`] with its source, and an artifact travels as a [`Package`] or a canonical fence.
//! Nothing here runs an app, touches the network or needs a browser.
//!
//! ```
//! use ember_format::{Package, Permission, scan};
//!
//! let message = "The door creaks.\n\n```js\nawait ember.inject({ content: 'It is open.' });\n```";
//! for block in scan(message) {
//!     let artifact = block.artifact()?;
//!     assert_eq!(artifact.manifest().permissions, [Permission::Inject]);
//!
//!     let file = Package::from(artifact).to_json();
//!     assert!(Package::parse(file.as_bytes()).is_ok());
//! }
//! # Ok::<(), ember_format::Error>(())
//! ```
//!
//! Scanning, digests and packages need no feature.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `yaml` (default) | Reading manifests and front matter in blocks |
//! | `code` (default) | Inference from HTML and JavaScript, and the page loader |
//! | `schema` | JSON Schemas for manifests and packages |
//! | `cli` | The `ember` command |

mod artifact;
mod block;
pub mod catalog;
#[cfg(feature = "code")]
pub mod code;
mod error;
mod header;
mod id;
pub mod macros;
mod manifest;
mod package;
#[cfg(feature = "code")]
pub mod page;
#[cfg(feature = "yaml")]
mod parse;
mod permission;
mod scan;
#[cfg(feature = "schema")]
pub mod schema;
pub mod slash;
mod title;
#[cfg(feature = "yaml")]
mod yaml;

pub use artifact::Artifact;
pub use block::{Block, Form, replace_source};
pub use error::{Error, ErrorKind};
pub use manifest::Manifest;
pub use package::Package;
pub use permission::Permission;
pub use scan::{ends_inside_fence, scan};
pub use title::Title;

/// The language of an app's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Runtime {
    /// One script, which draws into `root`.
    Javascript,
    /// A fragment or a whole document.
    Html,
}

impl Runtime {
    /// The name that manifests use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Javascript => "javascript",
            Self::Html => "html",
        }
    }
}

#[cfg(all(doctest, feature = "yaml", feature = "code"))]
#[doc = include_str!("../README.md")]
struct Readme;
