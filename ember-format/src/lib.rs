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
//! | `code` (default) | Inference from HTML and JavaScript |
//! | `schema` | JSON Schemas for manifests and packages |

mod artifact;
mod block;
pub mod card;
pub mod card_parts;
pub mod catalog;
#[cfg(feature = "code")]
pub mod code;
mod error;
mod form;
mod header;
pub mod html;
mod id;
mod json;
mod manifest;
pub mod name;
mod package;
#[cfg(feature = "yaml")]
mod parse;
mod permission;
mod replace;
mod runtime;
mod scan;
#[cfg(feature = "schema")]
pub mod schema;
pub mod slash;
mod title;
#[cfg(feature = "yaml")]
mod yaml;

pub use artifact::Artifact;
pub use block::Block;
pub use error::{Error, ErrorKind};
pub use form::Form;
pub use manifest::Manifest;
pub use package::Package;
pub use permission::Permission;
pub use replace::replace_source;
pub use runtime::Runtime;
pub use scan::{ends_inside_fence, scan};
pub use title::Title;

#[cfg(all(doctest, feature = "yaml", feature = "code"))]
#[doc = include_str!("../README.md")]
struct Readme;
