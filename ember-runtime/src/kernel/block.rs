//! A block of a message, read no further than is needed.
//!
//! A long chat opens without parsing the code of apps that nobody scrolls to.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use ember_format::code::{self, Analysis};
use ember_format::{Artifact, Block, Form, Manifest, Permission};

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
    pub analysis: Analysis,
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
        let parse = || {
            let artifact = self.block.artifact()?;
            let analysis = code::analyze(artifact.manifest().runtime, artifact.source());
            Ok(Code {
                digest: artifact.digest(),
                artifact,
                analysis,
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
