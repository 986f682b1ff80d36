//! An app apart from any message: its manifest and its source.

use std::borrow::Cow;

use ember_text::text;
use sha2::{Digest, Sha256};

use crate::block::marker_for;
use crate::error::{Error, ErrorKind};
use crate::header::is_blank;
use crate::id::Id;
use crate::json::quote;
use crate::manifest::{self, Manifest};

/// A valid manifest with its source.
///
/// ```
/// use ember_format::{Artifact, Manifest, Runtime};
///
/// let manifest = Manifest {
///     id: Some("lantern".into()),
///     title: "Lantern".into(),
///     runtime: Runtime::Javascript,
///     permissions: vec![],
///     libraries: vec![],
/// };
/// let artifact = Artifact::new(manifest, "root.textContent = 'The lantern is lit.';")?;
/// assert!(artifact.digest().starts_with("sha256:b5364960d9a1"));
/// # Ok::<(), ember_format::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Artifact {
    manifest: Manifest,
    source: String,
    id: Option<Id>,
    /// For an inferred manifest, how many of its libraries the front matter named.
    inferred_after: Option<usize>,
    pub(crate) borrowed_styles: String,
}

impl Artifact {
    /// The largest source, in bytes.
    pub const MAX_SOURCE: usize = ember_syntax::MAX_SOURCE;

    /// Checks the source, and normalizes the manifest's id and lists.
    pub fn new(mut manifest: Manifest, source: &str) -> Result<Self, Error> {
        check_source(source)?;
        if let Some(alias) = manifest
            .libraries
            .iter()
            .find(|alias| !ember_syntax::catalog::knows(alias))
        {
            return Err(manifest::unknown_library(alias));
        }
        let id = manifest.id.as_deref().and_then(Id::new);
        manifest.id = id.as_ref().map(Id::normal);
        manifest.permissions = first_occurrences(manifest.permissions);
        manifest.libraries = first_occurrences(manifest.libraries);
        Ok(Self {
            manifest,
            source: source.to_owned(),
            id,
            inferred_after: None,
            borrowed_styles: String::new(),
        })
    }

    /// Like [`new`](Self::new), but the permissions are those that the source needs, and the
    /// libraries that it uses follow the manifest's.
    #[cfg(feature = "code")]
    pub fn infer(manifest: Manifest, source: &str) -> Result<Self, Error> {
        let Self {
            mut manifest,
            source,
            id,
            ..
        } = Self::new(manifest, source)?;
        let declared = manifest.libraries.len();
        let analysis = ember_analysis::analyze(manifest.runtime, &source);
        manifest.permissions = analysis.permissions();
        manifest.libraries.extend(analysis.libraries);
        manifest.libraries = first_occurrences(manifest.libraries);
        Ok(Self {
            manifest,
            source,
            id,
            inferred_after: Some(declared),
            borrowed_styles: String::new(),
        })
    }

    /// The manifest, normalized.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The manifest with its id as the author wrote it, as packages and canonical fences have it.
    /// An artifact that is made from it has the same digest and the same state id.
    pub fn written_manifest(&self) -> Manifest {
        Manifest {
            id: self.id.as_ref().map(|id| id.written().to_owned()),
            ..self.manifest.clone()
        }
    }

    /// The id under which its state is filed. Ids that differ in any script differ here too.
    pub fn state_id(&self) -> Option<String> {
        self.id.as_ref().map(Id::for_state)
    }

    /// The source, exactly as written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// What its page is built from: the source, and then its block's
    /// [borrowed styles](crate::Block::borrowed_styles).
    pub fn page_source(&self) -> Cow<'_, str> {
        match &*self.borrowed_styles {
            "" => self.source().into(),
            styles => [&self.source, styles].concat().into(),
        }
    }

    /// Whether the permissions come from reading the source, and not from a written manifest.
    pub fn inferred(&self) -> bool {
        self.inferred_after.is_some()
    }

    /// `sha256:` and the hash of the manifest and source, as Ember 4 computes it.
    pub fn digest(&self) -> String {
        let json = format!(
            r#"{{"manifest":{},"source":{}}}"#,
            self.manifest.to_json(None),
            quote(&self.source)
        );
        format!("sha256:{:x}", Sha256::digest(json))
    }

    /// An `ember` fence that reads back as this artifact, with the same digest.
    pub fn canonical_fence(&self) -> String {
        let body = format!(
            "{}\n---\n{}",
            self.written_manifest().to_json(Some(0)),
            self.source
        );
        let marker = marker_for(&body, '`', 3);
        format!("{marker}ember\n{body}\n{marker}")
    }

    /// The same app with other source. A manifest that was inferred is inferred again.
    pub fn with_source(&self, source: &str) -> Result<Self, Error> {
        Ok(Self {
            borrowed_styles: self.borrowed_styles.clone(),
            ..self.with_manifest_for(source)?
        })
    }

    fn with_manifest_for(&self, source: &str) -> Result<Self, Error> {
        #[cfg(feature = "code")]
        if let Some(declared) = self.inferred_after {
            let libraries = self.manifest.libraries[..declared].to_vec();
            return Self::infer(
                Manifest {
                    libraries,
                    ..self.written_manifest()
                },
                source,
            );
        }
        Self::new(self.written_manifest(), source)
    }
}

/// Artifacts are equal when their digests are.
impl PartialEq for Artifact {
    fn eq(&self, other: &Self) -> bool {
        self.manifest == other.manifest && self.source == other.source
    }
}

impl Eq for Artifact {}

fn check_source(source: &str) -> Result<(), Error> {
    if source.len() > Artifact::MAX_SOURCE {
        let cause = text!(
            "the source is too large: {} bytes, where the limit is 1 MB ({} bytes)",
            source.len(),
            Artifact::MAX_SOURCE
        );
        return Err(Error::new(
            ErrorKind::TooLarge,
            cause,
            text!("shorten it, or load its pictures and data from the web"),
        ));
    }
    if source.chars().all(is_blank) {
        return Err(Error::new(
            ErrorKind::Empty,
            text!("the source is empty"),
            text!("add the app's code"),
        ));
    }
    Ok(())
}

fn first_occurrences<T: PartialEq>(items: Vec<T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
