//! One fetched file, read like an app's own source.

use std::borrow::Cow;
use std::collections::HashSet;

use ember_analysis::mvu::Module;
use ember_analysis::{
    Analysis, Fetched, ImportMap, OutsideKind, ParsedSource, infer_macros, normalize,
    without_macros,
};
use ember_text::{Text, text};
use indexmap::{IndexMap, IndexSet};
use oxc_allocator::Allocator;

use super::{Absence, stylesheet};
use crate::options::Options;
use crate::own_code;
use crate::scripts::Rewriter;

/// A fetched file that can run.
#[derive(Debug, PartialEq)]
pub struct OutsideFile {
    /// Where it came from.
    pub address: String,
    /// What it is loaded as.
    pub kind: OutsideKind,
    /// Its size as it was fetched.
    pub bytes: usize,
    /// What it shows.
    pub analysis: Analysis,
    /// Its text. A stylesheet's is ready to stand in markup.
    pub text: String,
    pub(crate) requests: Requests,
    /// Its part of [`OwnCode::texts`](crate::OwnCode::texts).
    pub(crate) own_texts: IndexSet<String>,
    import_map: ImportMap,
    /// A script's code as it usually runs, so that a large bundle is parsed only once.
    guarded: Option<String>,
}

/// How a source asks for libraries and files.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Requests {
    pub served: IndexMap<String, &'static str>,
    pub built_in: IndexMap<String, Module>,
    pub spellings: IndexMap<String, String>,
    pub ambient: HashSet<&'static str>,
}

impl Requests {
    pub fn of(parsed: &ParsedSource) -> Self {
        Self {
            served: parsed.served.clone(),
            built_in: parsed.built_in.clone(),
            spellings: parsed.spellings.clone(),
            ambient: parsed.ambient.clone(),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.served.extend(other.served.clone());
        self.built_in.extend(other.built_in.clone());
        self.spellings.extend(other.spellings.clone());
        self.ambient.extend(&other.ambient);
    }
}

impl OutsideFile {
    /// The most bytes in one file.
    pub const MAX_BYTES: usize = 6_000_000;

    /// Why a file past that limit is not loaded.
    pub fn too_large() -> Text {
        text!("it is larger than {} MB", Self::MAX_BYTES / 1_000_000)
    }

    /// Reads `text` without running it.
    pub fn read(text: &str, from: Fetched) -> Result<Self, Absence> {
        if text.len() > Self::MAX_BYTES {
            return Err(Absence::Failed(Self::too_large()));
        }
        let (bytes, mut text) = (text.len(), normalize(text).into_owned());
        let source = match from.kind {
            OutsideKind::Stylesheet => {
                text = stylesheet::inline(&text, from.address);
                format!("<style>{text}</style>").into()
            }
            OutsideKind::Page => without_macros(&text),
            OutsideKind::Module | OutsideKind::Script => Cow::from(&text),
        };
        let arena = Allocator::default();
        let parsed = ParsedSource::read_fetched(&arena, &source, from);
        if let Some(refusal) = &parsed.refusal {
            return Err(Absence::Failed(text!("it cannot run ({})", refusal.text())));
        }
        let (mut analysis, requests) = (parsed.analysis.clone(), Requests::of(&parsed));
        let guarded = match from.kind {
            OutsideKind::Module | OutsideKind::Script => {
                rewrite(&parsed, &source, from.address, Options::default())
            }
            OutsideKind::Page => {
                infer_macros(&text, &mut analysis);
                None
            }
            OutsideKind::Stylesheet => None,
        };
        let own_texts = if source == text || from.kind == OutsideKind::Stylesheet {
            own_code::texts(&parsed, &source)
        } else {
            let marked = own_code::with_holes(&text);
            own_code::texts(&ParsedSource::read_fetched(&arena, &marked, from), &marked)
        };
        drop(parsed);
        Ok(Self {
            address: from.address.into(),
            kind: from.kind,
            bytes,
            analysis,
            text,
            requests,
            own_texts,
            import_map: from.import_map.clone(),
            guarded,
        })
    }

    pub(crate) fn origin(&self) -> Fetched<'_> {
        Fetched {
            address: &self.address,
            kind: self.kind,
            import_map: &self.import_map,
        }
    }

    /// A script's or a module's code for the frame.
    pub(crate) fn code(&self, options: Options) -> String {
        let rewritten = if options == Options::default() {
            self.guarded.clone()
        } else {
            let arena = Allocator::default();
            let parsed = ParsedSource::read_fetched(&arena, &self.text, self.origin());
            rewrite(&parsed, &self.text, &self.address, options)
        };
        rewritten.unwrap_or_else(|| self.text.clone())
    }
}

fn rewrite(parsed: &ParsedSource, code: &str, address: &str, options: Options) -> Option<String> {
    let base = Some(address);
    Rewriter { options, base }.rewrite(&parsed.tree, parsed.scripts.first()?.unit?, code)
}
