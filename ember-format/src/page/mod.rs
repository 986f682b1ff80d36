//! Turns an app's source into the document that its frame loads.

use serde::Serialize;

use crate::Runtime;
pub use crate::code::CodeError;

/// Builds the page for `source`.
pub fn build(
    _runtime: Runtime,
    source: &str,
    _libraries: &[String],
    _options: Options,
) -> Result<Page, CodeError> {
    Ok(Page {
        html: source.into(),
        ..Page::default()
    })
}

/// How to build a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Stop the app when its loops hold the thread for too long.
    pub guard_loops: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { guard_loops: true }
    }
}

/// What a frame needs to run an app.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Page {
    /// The markup, line for line with the source.
    pub html: String,
    /// The files of its libraries, dependencies first.
    pub libraries: Vec<LibraryUse>,
    /// It sizes itself by the viewport, so its content's height says little.
    pub viewport: bool,
}

/// One file of a library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct LibraryUse {
    /// Its path under the libraries folder or, starting with a slash, on SillyTavern's server.
    pub file: String,
    /// The library's name. Several files may share it.
    pub title: String,
    /// Its Subresource Integrity hash, unless SillyTavern serves it.
    pub integrity: Option<String>,
    /// Where an install without the libraries folder can fetch it.
    pub cdn: Option<String>,
    /// It is a font, and reaches the frame as base64.
    pub binary: bool,
}
