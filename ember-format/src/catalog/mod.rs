//! The libraries an app can use, each pinned to a version and to the hashes of its files.
//!
//! `libraries.json` has one entry for each library. `pins.json` is its lock file, written by
//! `npm run libraries -- --pin`. The order of entries is the order in which inferred libraries
//! are listed, so it feeds digests: Ember 4's six come first, and new ones go at the end.

#[cfg(feature = "code")]
mod lookup;

use std::sync::LazyLock;

use base64::Engine;
use indexmap::IndexMap;
use serde::Deserialize;
use sha2::{Digest, Sha256};

#[cfg(feature = "code")]
pub(crate) use lookup::{at_address, in_package, triggered_by};

/// Whether a manifest may name this library.
///
/// ```
/// assert!(ember_format::catalog::knows("chartjs"));
/// assert!(!ember_format::catalog::knows("left-pad"));
/// ```
pub fn knows(alias: &str) -> bool {
    find(alias).is_some()
}

/// Every alias, in the catalog's order.
pub fn aliases() -> impl Iterator<Item = &'static str> {
    LIBRARIES.iter().map(|library| library.alias.as_str())
}

/// Whether `bytes` are the pinned content of `file`. A file without a pin never verifies.
///
/// ```
/// assert!(!ember_format::catalog::verify("d3@7.9.0/dist/d3.min.js", b"alert(1)"));
/// ```
pub fn verify(file: &str, bytes: &[u8]) -> bool {
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(bytes));
    let pin = PINS
        .iter()
        .find_map(|(release, files)| files.get(file.strip_prefix(release)?.strip_prefix('/')?));
    pin.and_then(|pin| pin.strip_prefix("sha256-")) == Some(&hash)
}

/// An entry of `libraries.json`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(not(feature = "code"), allow(dead_code))]
pub(crate) struct Library {
    pub alias: String,
    pub title: String,
    pub package: String,
    pub version: String,
    /// Paths in the npm package or, starting with a slash, on SillyTavern's server.
    pub files: Vec<String>,
    /// The one file is a CommonJS entry point, and the pins list all that it requires.
    pub commonjs: bool,
    /// Where the library puts itself. Using this name infers it, unless it has `parts`.
    pub global: Option<String>,
    /// Libraries to load first. They stand earlier in the catalog.
    pub needs: Vec<String>,
    /// Further globals, or members of globals, that infer it.
    pub triggers: Vec<String>,
    /// Method calls that infer it where all of `needs` is in use.
    pub methods: Vec<String>,
    /// What CDNs call it, besides its package name.
    pub names: Vec<String>,
    /// Hosts that serve nothing else.
    pub sites: Vec<String>,
    /// For an add-on or another version: words that tell its addresses from the main library's.
    pub parts: Vec<String>,
    /// JavaScript to run after it, to supply what only its module build has.
    pub after: Option<String>,
}

pub(crate) static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("libraries.json")).expect("libraries.json is well formed")
});

/// For each `package@version`, the integrity hash of each file.
pub(crate) static PINS: LazyLock<IndexMap<String, IndexMap<String, String>>> =
    LazyLock::new(|| {
        serde_json::from_str(include_str!("pins.json")).expect("pins.json is well formed")
    });

pub(crate) fn find(alias: &str) -> Option<&'static Library> {
    LIBRARIES.iter().find(|library| library.alias == alias)
}
