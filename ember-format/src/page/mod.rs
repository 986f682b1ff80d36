//! Turns an app's source into the document that its frame loads.
//!
//! A whole document loads as it would in a tab. A fragment goes into `root` and its scripts run
//! after it, and JavaScript is a fragment with one script. The markup keeps a stub in each
//! script's place, and the code travels beside it, where no HTML parser can alter it.

mod libraries;
mod markup;
mod scripts;

use oxc_allocator::Allocator;
use serde::Serialize;

use crate::Runtime;
pub use crate::code::CodeError;
use crate::code::lines::normalize;
use crate::code::reader::Reader;
use crate::code::{AVATAR_CLASSES, Avatars};
pub use libraries::{LibrarySetup, LibraryUse};
pub use scripts::{PageScript, ScriptWrap};

/// Builds the page for `source`, with the named `libraries` and any that it asks for by address.
///
/// It fails if no script parses, if the source loads code that the catalog lacks, or if it
/// passes a limit.
///
/// ```
/// use ember_format::{Runtime, page};
///
/// let build = |source| page::build(Runtime::Html, source, &[], page::Options::default());
///
/// let page = build("<img src='https://example.com/map.png'>")?;
/// assert!(page.html.ends_with("<img data-ember-src='https://example.com/map.png'>"));
///
/// let error = build("\n<script src='https://example.com/x.js'></script>").unwrap_err();
/// assert_eq!(error.line, Some(2));
/// # Ok::<(), page::CodeError>(())
/// ```
pub fn build(
    runtime: Runtime,
    source: &str,
    libraries: &[String],
    options: Options,
) -> Result<Page, CodeError> {
    let (source, arena) = (normalize(source), Allocator::default());
    let source = crate::macros::blanked(runtime, &source);
    let mut reader = Reader::read(&arena, runtime, &source);
    if let Some(refusal) = reader.refusal.take() {
        return Err(refusal);
    }
    let served = &reader.findings.served;
    let libraries = libraries::resolve(libraries, served)?;
    let scripts = scripts::plan(&reader, &source, &libraries, options);
    let mut writer = markup::Writer::new(&reader, &source, options);
    match runtime {
        Runtime::Javascript => writer.javascript(&scripts[0]),
        Runtime::Html => writer.markup(&scripts),
    }
    Ok(Page {
        html: writer.html,
        scripts,
        texts: writer.texts,
        libraries: libraries
            .iter()
            .flat_map(|library| libraries::files(library))
            .collect(),
        setups: libraries
            .iter()
            .map(|library| libraries::setup(library, served))
            .collect(),
        viewport: reader.findings.viewport,
        dialogs: reader.findings.analysis.dialogs,
        avatar_classes: AVATAR_CLASSES,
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
    /// The code that the stubs in the markup stand for.
    pub scripts: Vec<PageScript>,
    /// The texts of data scripts that markup could not carry intact.
    pub texts: Vec<String>,
    /// How to set up its libraries, dependencies first.
    pub setups: Vec<LibrarySetup>,
    /// The files of its libraries, dependencies first.
    pub libraries: Vec<LibraryUse>,
    /// It sizes itself by the viewport, so its content's height says little.
    pub viewport: bool,
    /// It calls `confirm` or `prompt`, so its frame has to allow modals.
    pub dialogs: bool,
    /// The classes that show each avatar.
    pub avatar_classes: Avatars<&'static [&'static str]>,
}
