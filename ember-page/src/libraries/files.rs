//! The files of the catalog's libraries, each with its checksum.
//!
//! `files.json` has an entry for each alias. `checksums.json` is its lock file, written by
//! `npm run libraries -- --checksums`.

use std::collections::HashMap;
use std::sync::LazyLock;

use base64::Engine;
use ember_analysis::catalog::Library;
use indexmap::IndexMap;
use serde::Deserialize;
use sha2::{Digest, Sha256};

/// Whether `bytes` are the recorded content of `file`. A file without a checksum never verifies.
///
/// ```
/// assert!(!ember_page::verify_library_file("d3@7.9.0/dist/d3.min.js", b"alert(1)"));
/// ```
pub fn verify_library_file(file: &str, bytes: &[u8]) -> bool {
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(bytes));
    let checksum = CHECKSUMS
        .iter()
        .find_map(|(release, files)| files.get(file.strip_prefix(release)?.strip_prefix('/')?));
    checksum.and_then(|checksum| checksum.integrity.strip_prefix("sha256-")) == Some(&hash)
}

/// An entry of `files.json`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct LibraryFiles {
    pub title: String,
    /// Paths in the npm package or, starting with a slash, on SillyTavern's server.
    pub files: Vec<String>,
    /// The one file is a CommonJS entry point, and the checksums list all that it requires.
    pub commonjs: bool,
    /// The one file is an ES module that imports nothing. It can only be imported.
    pub module: bool,
    /// JavaScript to run after it, to supply what only its module build has.
    pub after: Option<String>,
}

impl LibraryFiles {
    pub fn of(library: &Library) -> &'static Self {
        static FILES: LazyLock<HashMap<String, LibraryFiles>> = LazyLock::new(|| {
            serde_json::from_str(include_str!("files.json")).expect("files.json is well formed")
        });
        &FILES[&library.alias]
    }
}

/// An entry of `checksums.json`.
#[derive(Debug, Deserialize)]
pub(super) struct Checksum {
    pub integrity: String,
    pub bytes: usize,
}

/// For each `package@version`, the checksum of each file.
pub(super) static CHECKSUMS: LazyLock<IndexMap<String, IndexMap<String, Checksum>>> =
    LazyLock::new(|| {
        serde_json::from_str(include_str!("checksums.json")).expect("checksums.json is well formed")
    });
