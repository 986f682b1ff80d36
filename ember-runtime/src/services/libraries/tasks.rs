//! What the extension is asked to do for libraries, and what it says back.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum VendorFileQuery {
    /// Gets a file from the install or the cache, or else from `download`. Gives a [`FileOutcome`].
    LoadFile {
        file: String,
        binary: bool,
        has_checksum: bool,
        download: Option<String>,
    },
    /// Gives the text of several files in one, or nothing if the site answers with an error.
    FetchCombined {
        url: String,
    },
    /// Takes a file that was part of such a text. Gives a [`FileOutcome`].
    KeepFile {
        file: String,
        text: String,
    },
    /// Stops a download.
    AbortFile {
        url: String,
    },
    /// Gives the origin that was last remembered, if any.
    RecallMirror,
    RememberMirror {
        origin: String,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum VendorFileReport {
    /// Another part of a download has arrived.
    FileReceived { url: String, bytes: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FileOutcome {
    Ready,
    /// Neither installed nor cached. For a download, the site answered with an error.
    Missing,
    /// The bytes do not match the catalog's hash.
    Altered,
}
