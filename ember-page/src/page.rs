//! A page, and the steps that build it.

use std::collections::{HashMap, HashSet};

use ember_analysis::catalog::Library;
use ember_analysis::{
    AVATAR_CLASSES, Avatars, CodeError, OutsideKind, OutsideUse, ParsedSource, normalize,
    without_macros,
};
use ember_syntax::Runtime;
use ember_syntax::html::FRAME_ELEMENTS;
use oxc_allocator::Allocator;
use serde::Serialize;

use crate::libraries::{self, LibrarySetup, LibraryUse};
use crate::markup;
use crate::modules::{self, PageModule};
use crate::options::Options;
use crate::outside::{Outside, OutsideFile, Requests};
use crate::own_code::{self, OwnCode};
use crate::scripts::{self, PageScript, Rewriter};

/// Builds the page for `source`, with the named `libraries` and any that it asks for by address.
///
/// It fails if no script parses, if the source starts by loading outside code, or if it passes a
/// limit.
///
/// ```
/// use ember_syntax::Runtime;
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
    let sources = Sources {
        runtime,
        source,
        written: source,
        libraries,
        outside: &Outside::default(),
        filled_pages: &[],
    };
    build_from(sources, options)
}

/// All that a page is made of.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// The language of `source`.
    pub runtime: Runtime,
    /// The app's own source, with the values of its macros.
    pub source: &'a str,
    /// The same without them.
    pub written: &'a str,
    /// The aliases of the libraries that it names.
    pub libraries: &'a [String],
    /// Its outside files.
    pub outside: &'a Outside,
    /// The addresses of fetched pages that have macros, each with its text once they are filled in.
    pub filled_pages: &'a [(String, String)],
}

/// Like [`build`], for a source with outside files. It fails if one that it starts with is absent.
pub fn build_from(sources: Sources, options: Options) -> Result<Page, CodeError> {
    let (source, arena) = (normalize(sources.source), Allocator::default());
    let (source, outside) = (without_macros(&source), sources.outside);
    let mut parsed = ParsedSource::read(&arena, sources.runtime, &source);
    let obstacle = || {
        let mut at_start = parsed.analysis.outside.iter().filter(|it| it.at_start);
        at_start.find_map(|named| {
            Some(CodeError {
                message: outside.obstacle(named)?,
                line: Some(named.line),
            })
        })
    };
    if let Some(refusal) = parsed.refusal.take().or_else(obstacle) {
        return Err(refusal);
    }
    let mut requests = Requests::of(&parsed);
    outside.files().for_each(|it| requests.add(&it.requests));
    let uses: Vec<&OutsideUse> = (parsed.analysis.outside.iter())
        .chain(outside.files().flat_map(|it| &it.analysis.outside))
        .collect();
    let libraries = choose_libraries(sources, &parsed, &uses, &mut requests)?;
    let mut builder = Builder {
        page: Page {
            modules: (requests.built_in.iter())
                .map(|(specifier, module)| modules::built_in(specifier, *module))
                .collect(),
            libraries: libraries
                .iter()
                .flat_map(|it| libraries::files(it))
                .collect(),
            setups: (libraries.iter())
                .map(|library| libraries::setup(library, &requests.served))
                .collect(),
            spellings: requests.spellings.into_iter().collect(),
            dialogs: parsed.analysis.dialogs || outside.files().any(|it| it.analysis.dialogs),
            avatar_classes: AVATAR_CLASSES,
            frame_elements: &FRAME_ELEMENTS,
            ..Page::default()
        },
        sources,
        libraries,
        options,
    };
    let own_texts = &mut builder.page.own_code.texts;
    *own_texts = if sources.written == sources.source {
        own_code::texts(&parsed, &source)
    } else {
        let marked = own_code::with_holes(&normalize(sources.written));
        own_code::texts(
            &ParsedSource::read(&arena, sources.runtime, &marked),
            &marked,
        )
    };
    own_texts.extend(outside.files().flat_map(|it| it.own_texts.iter().cloned()));
    builder.page.html = builder.markup(&parsed, &source, sources.runtime, None);
    let mut added = HashSet::new();
    for named in uses {
        let is_in_markup = named.at_start && named.kind != OutsideKind::Module;
        if !is_in_markup && added.insert((&named.address, named.kind)) {
            builder.add_file(named);
        }
    }
    Ok(builder.page)
}

/// The libraries of the source and its files, but for those of which another version was fetched.
/// It leaves in `requests` only what the catalog still stands in for.
fn choose_libraries(
    sources: Sources,
    parsed: &ParsedSource,
    uses: &[&OutsideUse],
    requests: &mut Requests,
) -> Result<Vec<&'static Library>, CodeError> {
    let mut named = sources.libraries.to_vec();
    named.extend(
        sources
            .outside
            .files()
            .flat_map(|it| it.analysis.libraries.clone()),
    );
    // It is part of the page and not of the manifest, so it has no say in a digest.
    if parsed.analysis.indexed_db || sources.outside.files().any(|it| it.analysis.indexed_db) {
        named.push("indexeddb".into());
    }
    let mut replaced = HashSet::new();
    for it in uses {
        if let Some(alias) = &it.stand_in
            && sources.outside.file(&it.address, it.kind).is_some()
        {
            replaced.insert(&it.address);
            // A module sets no global, so code that uses one still wants the catalog's.
            if it.kind != OutsideKind::Module || !requests.ambient.contains(&**alias) {
                named.retain(|name| name != alias);
            }
        }
    }
    let spellings = &requests.spellings;
    (requests.served).retain(|written, _| {
        spellings
            .get(written)
            .is_none_or(|it| !replaced.contains(it))
    });
    libraries::resolve(&named, &requests.served)
}

struct Builder<'s> {
    page: Page,
    sources: Sources<'s>,
    libraries: Vec<&'static Library>,
    options: Options,
}

impl Builder<'_> {
    /// Gives the markup of the app's source or of a fetched page, and adds its scripts.
    fn markup(
        &mut self,
        parsed: &ParsedSource,
        source: &str,
        runtime: Runtime,
        base: Option<&str>,
    ) -> String {
        let (page, options) = (&mut self.page, self.options);
        let (rewriter, first) = (Rewriter { options, base }, page.scripts.len());
        page.viewport |= parsed.viewport;
        (page.scripts).extend(scripts::plan(parsed, source, &self.libraries, rewriter));
        let tags = parsed.scripts.iter().map(|it| it.tag);
        let mut indices: HashMap<usize, usize> = tags.zip(first..).collect();
        let mut sheets = HashMap::new();
        for tag in &parsed.outside_tags {
            let file = self.sources.outside.file(&tag.address, tag.kind);
            if tag.kind == OutsideKind::Stylesheet {
                // Without a copy or a no, the link is left to the app's use of the network.
                if file.is_some() || self.sources.outside.has_declined(&tag.address) {
                    sheets.insert(tag.tag, file.map(|it| &*it.text));
                }
            } else if let Some(file) = file {
                let deferred = match parsed.scripts.partition_point(|it| it.tag < tag.tag) {
                    0 => !parsed.document,
                    earlier => page.scripts[first + earlier - 1].deferred,
                };
                indices.insert(tag.tag, page.scripts.len());
                page.scripts
                    .push(script_of_tag(tag, file, deferred, options));
            }
        }
        let mut writer = markup::Writer::new(parsed, source, rewriter);
        writer.texts = std::mem::take(&mut page.texts);
        match runtime {
            Runtime::Javascript => writer.javascript(&page.scripts[first]),
            Runtime::Html => writer.markup(&page.scripts, &indices, &sheets),
        }
        page.texts = writer.texts;
        page.own_code.attributes.extend(writer.code_attributes);
        writer.html
    }

    /// Adds a file that an import or a call loads.
    fn add_file(&mut self, named: &OutsideUse) {
        let (outside, address) = (self.sources.outside, named.address.clone());
        let content = match (outside.obstacle(named), outside.file(&address, named.kind)) {
            (Some(obstacle), _) => Err(obstacle.into()),
            (None, Some(file)) if named.kind == OutsideKind::Page => self.loaded_page(file),
            (None, Some(file)) => Ok(file.code(self.options)),
            (None, None) => return,
        };
        match (named.kind, content) {
            (OutsideKind::Module, Ok(code)) => self.page.modules.push(PageModule {
                specifier: address,
                code,
            }),
            (OutsideKind::Module, Err(obstacle)) => {
                self.page
                    .modules
                    .push(modules::failing(&address, &obstacle));
            }
            (kind, content) => self.page.loadables.push(Loadable {
                address,
                is_page: kind == OutsideKind::Page,
                obstacle: content.as_ref().err().cloned(),
                text: content.unwrap_or_default(),
            }),
        }
    }

    fn loaded_page(&mut self, file: &OutsideFile) -> Result<String, String> {
        let filled = (self.sources.filled_pages.iter()).find(|it| it.0 == file.address);
        let source = without_macros(filled.map_or(&file.text, |it| &it.1));
        let arena = Allocator::default();
        let parsed = ParsedSource::read_fetched(&arena, &source, file.origin());
        match &parsed.refusal {
            Some(refusal) => Err(format!("{}: {refusal}", file.address)),
            None => Ok(self.markup(&parsed, &source, Runtime::Html, Some(&file.address))),
        }
    }
}

/// An outside script or page that a call can load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Loadable {
    /// Where it came from.
    pub address: String,
    /// It is markup, with stubs for its scripts.
    pub is_page: bool,
    /// Its code or markup.
    pub text: String,
    /// Why it is not there, if so.
    pub obstacle: Option<String>,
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
    /// The address of each outside file, by the way in which a source writes it.
    pub spellings: Vec<(String, String)>,
    /// The outside scripts and pages that its calls can load.
    pub loadables: Vec<Loadable>,
    /// The texts of data scripts that markup could not carry intact.
    pub texts: Vec<String>,
    /// The code that it may add to its page.
    pub own_code: OwnCode,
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

/// The script that takes the place of a tag with an address.
fn script_of_tag(
    tag: &ember_analysis::OutsideTag,
    file: &OutsideFile,
    deferred: bool,
    options: Options,
) -> PageScript {
    let module = tag.kind == OutsideKind::Module;
    PageScript {
        code: match module {
            true => format!("import {}", serde_json::json!(tag.address)),
            false => file.code(options),
        },
        line: 1,
        address: Some(tag.address.clone()),
        module,
        deferred: deferred || tag.deferred,
        wrap: None,
    }
}
