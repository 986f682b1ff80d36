//! A page, and the steps that build it.

use ember_format::Runtime;
use ember_format::code::{
    AVATAR_CLASSES, Avatars, CodeError, ParsedSource, normalize, without_macros,
};
use ember_format::html::FRAME_ELEMENTS;
use oxc_allocator::Allocator;
use serde::Serialize;

use crate::libraries::{self, LibrarySetup, LibraryUse};
use crate::markup;
use crate::modules::{self, PageModule};
use crate::options::Options;
use crate::scripts::{self, PageScript};

/// Builds the page for `source`, with the named `libraries` and any that it asks for by address.
///
/// It fails if no script parses, if the source loads code that the catalog lacks, or if it
/// passes a limit.
///
/// ```
/// use ember_format::Runtime;
/// use ember_page::Options;
///
/// let build = |source| ember_page::build(Runtime::Html, source, &[], Options::default());
///
/// let page = build("<img src='https://example.com/map.png'>")?;
/// assert!(page.html.ends_with("<img data-ember-src='https://example.com/map.png'>"));
///
/// let error = build("\n<script src='https://example.com/x.js'></script>").unwrap_err();
/// assert_eq!(error.line, Some(2));
/// # Ok::<(), ember_page::CodeError>(())
/// ```
pub fn build(
    runtime: Runtime,
    source: &str,
    libraries: &[String],
    options: Options,
) -> Result<Page, CodeError> {
    let (source, arena) = (normalize(source), Allocator::default());
    let source = without_macros(&source);
    let mut parsed = ParsedSource::read(&arena, runtime, &source);
    if let Some(refusal) = parsed.refusal.take() {
        return Err(refusal);
    }
    let served = &parsed.served;
    let libraries = libraries::resolve(libraries, served)?;
    let scripts = scripts::plan(&parsed, &source, &libraries, options);
    let mut writer = markup::Writer::new(&parsed, &source, options);
    match runtime {
        Runtime::Javascript => writer.javascript(&scripts[0]),
        Runtime::Html => writer.markup(&scripts),
    }
    Ok(Page {
        html: writer.html,
        scripts,
        modules: (parsed.built_in.iter())
            .map(|(specifier, module)| modules::built_in(specifier, *module))
            .collect(),
        texts: writer.texts,
        libraries: libraries
            .iter()
            .flat_map(|library| libraries::files(library))
            .collect(),
        setups: libraries
            .iter()
            .map(|library| libraries::setup(library, served))
            .collect(),
        viewport: parsed.viewport,
        dialogs: parsed.analysis.dialogs,
        avatar_classes: AVATAR_CLASSES,
        frame_elements: &FRAME_ELEMENTS,
    })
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
    /// What its imports resolve to, apart from its libraries.
    pub modules: Vec<PageModule>,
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
    /// The elements that an app must never get to make, since each holds a document of its own.
    pub frame_elements: &'static [&'static str],
}
