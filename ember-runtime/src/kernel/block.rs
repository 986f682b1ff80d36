//! A block of a message, read no further than is needed.
//!
//! A long chat opens without parsing the code of apps that nobody scrolls to.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ember_analysis::{Analysis, HOLE, is_font_of};
use ember_format::{Artifact, Block, Form, Manifest, Permission};
use ember_page::{Outside, Page};

use super::arrow_keys;
use super::current_block::reading;

/// How many hashes a sketch has.
const SKETCH: usize = 24;

pub struct FoundBlock {
    pub block: Block,
    pub fingerprint: u32,
    /// Reading this block has trapped before, so it is only ever shown as code.
    pub unreadable: bool,
    /// What inference missed and a run has needed, each with whether a getter did.
    pub(super) missed: RefCell<BTreeMap<Permission, bool>>,
    code: OnceCell<Result<Code, ember_format::Error>>,
    state_id: OnceCell<Option<String>>,
    name: OnceCell<Option<String>>,
    sketch: OnceCell<Vec<u32>>,
    uses_arrow_keys: OnceCell<bool>,
    names_story_scope: OnceCell<bool>,
}

pub struct Code {
    pub artifact: Artifact,
    pub digest: String,
    /// What its source and its outside files show.
    pub analysis: Analysis,
    pub outside: Outside,
    /// Its guarded page, kept if several messages have this block.
    pub(super) page: OnceCell<Page>,
    /// The same code with the outside files that it has been given since.
    relinked: OnceCell<Box<Code>>,
}

impl FoundBlock {
    pub fn new(block: Block, fingerprint: u32, unreadable: bool) -> Self {
        Self {
            block,
            fingerprint,
            unreadable,
            missed: RefCell::default(),
            code: OnceCell::new(),
            state_id: OnceCell::new(),
            name: OnceCell::new(),
            sketch: OnceCell::new(),
            uses_arrow_keys: OnceCell::new(),
            names_story_scope: OnceCell::new(),
        }
    }

    pub fn is_app(&self) -> bool {
        self.block.form != Form::Static && !self.unreadable
    }

    pub fn code(&self) -> Result<&Code, &ember_format::Error> {
        let mut code = self.own_code()?;
        while let Some(later) = code.relinked.get() {
            code = later;
        }
        Ok(code)
    }

    /// What its source shows without its outside files.
    pub fn own_analysis(&self) -> Option<&Analysis> {
        Some(&self.own_code().ok()?.analysis)
    }

    /// The outside files that it has been given. Asking does not make it be read.
    pub fn outside(&self) -> Option<&Outside> {
        self.code.get()?;
        Some(&self.code().ok()?.outside)
    }

    /// Gives it its outside files, and says whether it had others.
    pub(super) fn link(&self, outside: Outside) -> bool {
        let (Some(own), Ok(code)) = (self.own_analysis(), self.code()) else {
            return false;
        };
        let linked = |outside: Outside| Code {
            artifact: code.artifact.clone(),
            digest: code.digest.clone(),
            analysis: outside.added_to(own),
            outside,
            page: OnceCell::new(),
            relinked: OnceCell::new(),
        };
        code.outside != outside && code.relinked.set(Box::new(linked(outside))).is_ok()
    }

    fn own_code(&self) -> Result<&Code, &ember_format::Error> {
        let parse = || {
            let artifact = self.block.artifact()?;
            let analysis = ember_analysis::analyze(artifact.manifest().runtime, artifact.source());
            Ok(Code {
                digest: artifact.digest(),
                artifact,
                analysis,
                outside: Outside::default(),
                page: OnceCell::new(),
                relinked: OnceCell::new(),
            })
        };
        self.code
            .get_or_init(|| reading(self.fingerprint, parse))
            .as_ref()
    }

    /// Whether the source shows this about the app.
    pub fn shows(&self, property: impl FnOnce(&Analysis) -> bool) -> bool {
        self.code().is_ok_and(|code| property(&code.analysis))
    }

    /// Empty for a block that does not parse.
    pub fn digest(&self) -> &str {
        self.code().map_or("", |code| &code.digest)
    }

    /// What a reader would call it.
    pub fn name(&self) -> Option<&str> {
        let name = || self.code().ok()?.artifact.name();
        self.name.get_or_init(name).as_deref()
    }

    /// The lowest hashes of the source's pieces. Sources that are mostly the same share most.
    pub fn sketch(&self) -> &[u32] {
        self.sketch.get_or_init(|| {
            // FNV-1a, because a sketch is stored and Rust's own hashes may change.
            let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(16_777_619);
            let hash = |piece: &str| piece.bytes().fold(2_166_136_261, step);
            let pieces = self.block.body.split(['\n', ';', '<', '>', '\'', '"']);
            let hashes = BTreeSet::from_iter(pieces.map(str::trim).map(hash));
            hashes.into_iter().take(SKETCH).collect()
        })
    }

    /// Whether it seems to be played with the keys on which SillyTavern swipes.
    pub fn uses_arrow_keys(&self) -> bool {
        *(self.uses_arrow_keys).get_or_init(|| arrow_keys::are_used_by(&self.block.body))
    }

    /// Whether it may keep story state. Asking does not make it be read.
    pub fn names_story_scope(&self) -> bool {
        *self.names_story_scope.get_or_init(|| {
            let spellings = ["'story'", "\"story\"", "`story`"];
            spellings.iter().any(|it| self.block.body.contains(it))
        })
    }

    /// Whether it is a card's front end into which the host fills some of the story.
    pub fn is_filled_with_story(&self) -> bool {
        self.block.body.contains(HOLE)
    }

    /// Whether its source has this whole address, or has a font that comes from there.
    pub fn names_address(&self, address: &str) -> bool {
        self.block.body.contains(address)
            || self.shows(|it| it.fonts.iter().any(|font| is_font_of(font, address)))
    }

    /// The id that the apps of a chat share their state by.
    pub fn state_id(&self) -> Option<&str> {
        self.state_id
            .get_or_init(|| reading(self.fingerprint, || self.block.state_id()))
            .as_deref()
    }
}

impl fmt::Debug for FoundBlock {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.block.fmt(out)
    }
}

impl Code {
    /// What it may ask for: what its manifest lists or, without one, what all its code needs.
    pub fn permissions(&self) -> Vec<Permission> {
        match self.artifact.inferred() {
            true => self.analysis.permissions(),
            false => self.artifact.manifest().permissions.clone(),
        }
    }

    /// A hash of what the author wrote, without anything that was inferred from it.
    pub fn source_key(&self) -> String {
        if !self.artifact.inferred() {
            return self.digest.clone();
        }
        format!("inferred:{}", self.digest_with(Vec::new(), Vec::new()))
    }

    /// The digest that it had when these permissions were inferred.
    pub fn digest_with_permissions(&self, permissions: &BTreeSet<Permission>) -> String {
        self.digest_with(
            permissions.iter().copied().collect(),
            self.artifact.manifest().libraries.clone(),
        )
    }

    fn digest_with(&self, permissions: Vec<Permission>, libraries: Vec<String>) -> String {
        let manifest = Manifest {
            permissions,
            libraries,
            ..self.artifact.written_manifest()
        };
        Artifact::new(manifest, self.artifact.source())
            .map_or_else(|_| self.digest.clone(), |it| it.digest())
    }
}
