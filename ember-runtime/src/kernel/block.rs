//! A block of a message, read no further than is needed.
//!
//! A long chat opens without parsing the code of apps that nobody scrolls to.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use ember_format::code::{self, Analysis};
use ember_format::{Artifact, Block, Form, Manifest, Permission};
use ember_page::Outside;

use super::current_block::reading;

const STAND_IN_TITLES: [&str; 3] = [
    "Untitled artifact",
    "Legacy Ember artifact",
    "Interactive HTML",
];

/// Digests need a title, but these tell a reader nothing.
pub fn is_stand_in_title(title: &str) -> bool {
    STAND_IN_TITLES.contains(&title)
}

pub struct FoundBlock {
    pub block: Block,
    pub fingerprint: u32,
    /// Reading this block has trapped before, so it is only ever shown as code.
    pub unreadable: bool,
    code: OnceCell<Result<Code, ember_format::Error>>,
    state_id: OnceCell<Option<String>>,
}

pub struct Code {
    pub artifact: Artifact,
    pub digest: String,
    /// What its source and its outside files show.
    pub analysis: Analysis,
    pub outside: Outside,
    /// The same code with the outside files that it has been given since.
    relinked: OnceCell<Box<Code>>,
}

impl FoundBlock {
    pub fn new(block: Block, fingerprint: u32, unreadable: bool) -> Self {
        Self {
            block,
            fingerprint,
            unreadable,
            code: OnceCell::new(),
            state_id: OnceCell::new(),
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
            relinked: OnceCell::new(),
        };
        code.outside != outside && code.relinked.set(Box::new(linked(outside))).is_ok()
    }

    fn own_code(&self) -> Result<&Code, &ember_format::Error> {
        let parse = || {
            let artifact = self.block.artifact()?;
            let analysis = code::analyze(artifact.manifest().runtime, artifact.source());
            Ok(Code {
                digest: artifact.digest(),
                artifact,
                analysis,
                outside: Outside::default(),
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

    /// The title, if the author gave one.
    pub fn title(&self) -> Option<String> {
        let title = self.code().ok()?.artifact.manifest().title.to_string();
        (!is_stand_in_title(&title)).then_some(title)
    }

    /// The id that the apps of a chat share their state by.
    pub fn state_id(&self) -> Option<&str> {
        self.state_id
            .get_or_init(|| reading(self.fingerprint, || self.block.state_id()))
            .as_deref()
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
