//! The libraries that an app can name, and how a source shows that it uses one.
//!
//! `libraries.json` has an entry for each. Their order is the order in which inferred libraries
//! are listed, so it feeds digests: Ember 4's six come first, and new ones go at the end.
//! Their files are in `ember-page`.

mod library;
#[cfg(feature = "code")]
mod lookup;

pub use library::{Library, aliases, find, knows, libraries};
#[cfg(feature = "code")]
pub use lookup::at_address;
#[cfg(feature = "code")]
pub(crate) use lookup::{in_package, triggered_by};
