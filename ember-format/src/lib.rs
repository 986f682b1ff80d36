//! Reads character cards, and finds, parses and packages the apps in chat messages.
//!
//! [`scan`] finds a message's [`Block`]s, cheaply. A block gives an [`Artifact`], which is a
//! [`Manifest`] with its source, and an artifact travels as a [`Package`] or a canonical fence.
//! A [`card::Card`] is a whole character card, from PNG, JSON or CHARX.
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
//! | `card-files` (default) | Cards as PNG, JSON and CHARX files |
//! | `schema` | JSON Schemas for manifests and packages |

mod artifact;
mod block;
pub mod card;
pub mod card_parts;
mod error;
mod form;
mod header;
mod id;
mod json;
mod manifest;
mod name;
mod package;
#[cfg(feature = "yaml")]
mod parse;
mod replace;
mod scan;
#[cfg(feature = "schema")]
pub mod schema;
mod title;
#[cfg(feature = "yaml")]
mod yaml;

pub use artifact::Artifact;
pub use block::Block;
pub use ember_syntax::{Permission, Runtime};
pub use ember_text::Text;
pub use error::{Error, ErrorKind};
pub use form::Form;
pub use manifest::Manifest;
pub use name::is_stand_in_title;
pub use package::Package;
pub use replace::replace_source;
pub use scan::{ends_inside_fence, scan};
pub use title::Title;

/// HTML's tokens with their places in the source.
///
/// Where raw text begins depends on the tree, which is not built here, so [`Tokens`](html::Tokens)
/// can be wrong about it in contrived markup. Do not rely on it for safety.
pub mod html {
    pub use ember_syntax::html::{Attribute, Tag, Token, Tokens};
}

/// The part of SillyTavern's slash commands that an app may run.
pub mod slash {
    pub use ember_syntax::slash::{Command, Error, MAX_COMMANDS, Variable, parse};
}

#[cfg(all(doctest, feature = "yaml", feature = "code", feature = "card-files"))]
#[doc = include_str!("../README.md")]
struct Readme;
