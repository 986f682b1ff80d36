//! The libraries that an app can name.
//!
//! `libraries.json` has an entry for each. Their order is the order in which inferred libraries
//! are listed, so it feeds digests: Ember 4's six come first, and new ones go at the end.
//! Their files are in `ember-page`.

use std::sync::LazyLock;

use serde::Deserialize;

/// Whether a manifest may name this library.
///
/// ```
/// assert!(ember_syntax::catalog::knows("chartjs"));
/// assert!(!ember_syntax::catalog::knows("left-pad"));
/// ```
pub fn knows(alias: &str) -> bool {
    find(alias).is_some()
}

/// Every alias, in the catalog's order.
pub fn aliases() -> impl Iterator<Item = &'static str> {
    libraries().iter().map(|library| library.alias.as_str())
}

/// The library with this alias.
pub fn find(alias: &str) -> Option<&'static Library> {
    libraries().iter().find(|library| library.alias == alias)
}

/// Every library, each after those that it needs.
pub fn libraries() -> &'static [Library] {
    static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
        serde_json::from_str(include_str!("libraries.json")).expect("libraries.json is well formed")
    });
    &LIBRARIES
}

/// One library of the catalog.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Library {
    /// Its name in manifests.
    pub alias: String,
    /// Its npm package.
    pub package: String,
    /// The one version that apps get.
    pub version: String,
    /// Where the library puts itself. Using this name infers it, unless it has `parts`.
    pub global: Option<String>,
    /// Libraries to load first.
    pub needs: Vec<String>,
    /// Further globals, or members of globals, that infer it.
    pub triggers: Vec<String>,
    /// Method calls that infer it where all of `needs` is in use.
    pub methods: Vec<String>,
    /// What CDNs call it, besides its package name.
    pub names: Vec<String>,
    /// Other packages whose files come with it. Their versions say nothing about its own.
    pub includes: Vec<String>,
    /// Hosts that serve nothing else.
    pub sites: Vec<String>,
    /// For an add-on or another version: words that tell its addresses from the main library's.
    pub parts: Vec<String>,
}
