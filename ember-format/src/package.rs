//! The `.ember.json` file.
//!
//! A package is written from its artifact alone, so nothing about a chat, a grant or an app's
//! state can travel in one, and whatever else an imported file holds is dropped.

use ember_text::{Text, text};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Artifact;
use crate::error::{Error, ErrorKind, excerpt};
use crate::json::quote;
use crate::manifest::{Fields, Written};

const EXPORT_AGAIN: Text = text!("export it again, or ask its author for a fresh copy");

/// An artifact as a file.
///
/// ```
/// use ember_format::{ErrorKind, Package, scan};
///
/// let package = Package::from(scan("```js\nroot.textContent = 'lit';\n```")[0].artifact()?);
/// let json = package.to_json();
/// assert_eq!(Package::parse(json.as_bytes())?, package);
///
/// let altered = json.replace("'lit'", "'out'");
/// assert_eq!(Package::parse(altered.as_bytes()).unwrap_err().kind(), ErrorKind::Digest);
/// # Ok::<(), ember_format::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package(Artifact);

/// Read before the rest, so that another kind or version of file is named as such.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(!default, title = "Ember package", description = "An app as a `.ember.json` file."))]
#[serde(default, expecting = "an object")]
pub(crate) struct Envelope<'a> {
    #[cfg_attr(feature = "schema", schemars(with = "String", extend("const" = Package::KIND)))]
    kind: Value,
    #[cfg_attr(feature = "schema", schemars(with = "u8", extend("const" = Package::VERSION)))]
    version: Value,
    /// The SHA-256 hash of the normalized artifact as compact JSON.
    #[cfg_attr(
        feature = "schema",
        schemars(with = "String", regex(pattern = "^sha256:[0-9a-f]{64}$"))
    )]
    digest: Value,
    #[serde(borrow)]
    #[cfg_attr(feature = "schema", schemars(with = "Content"))]
    artifact: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a manifest and a source")]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Artifact")
)]
struct Content {
    #[cfg_attr(feature = "schema", schemars(with = "crate::Manifest"))]
    manifest: Fields,
    /// Not blank, and at most 1,000,000 bytes of UTF-8.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = Artifact::MAX_SOURCE)))]
    source: String,
}

impl Package {
    /// The value of a package's `kind`.
    pub const KIND: &str = "ember-artifact-package";
    /// The package format's version.
    pub const VERSION: u8 = 1;
    /// The largest file: room for the largest source with every byte escaped.
    pub const MAX_BYTES: usize = Artifact::MAX_SOURCE * 6 + 65_536;

    /// Reads and verifies a file. Nothing in it runs.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > Self::MAX_BYTES {
            let cause = text!(
                "the file is too large for a package: {} bytes, where a source may have 1 MB",
                bytes.len()
            );
            return Err(Error::new(
                ErrorKind::TooLarge,
                cause,
                text!("choose a `.ember.json` file"),
            ));
        }
        let file = str::from_utf8(bytes).map_err(|_| {
            Error::new(
                ErrorKind::Syntax,
                text!("the file is not UTF-8 text"),
                text!("choose a `.ember.json` file, saved as UTF-8"),
            )
        })?;
        let text = file.trim_start_matches('\u{feff}');
        Self::read(text).map_err(|error| {
            if error.span().is_some() {
                error.within(file, file.len() - text.len())
            } else {
                error
            }
        })
    }

    fn read(text: &str) -> Result<Self, Error> {
        let envelope: Envelope = serde_json::from_str(text).map_err(|error| {
            let what = if error.is_data() {
                text!("the file is not an Ember package")
            } else {
                text!("the file is not valid JSON")
            };
            Error::json(&error, text, what, EXPORT_AGAIN)
        })?;
        let file = Written {
            fields: Fields::default(),
            text,
        };
        let refuse = |key, kind, cause: Text, remedy| {
            Err(file.blame(key, "", Error::new(kind, cause, remedy)))
        };
        if envelope.kind != Self::KIND {
            return refuse(
                "kind",
                ErrorKind::Shape,
                text!(
                    "the file is not an Ember package: its kind is not {}",
                    format!("{:?}", Self::KIND)
                ),
                text!("choose a `.ember.json` file"),
            );
        }
        if envelope.version.as_f64() != Some(Self::VERSION.into()) {
            let cause = text!(
                "package version {} is not one that this Ember reads",
                excerpt(&envelope.version.to_string(), 20)
            );
            return refuse(
                "version",
                ErrorKind::Version,
                cause,
                text!("update Ember, or ask for a version 1 package"),
            );
        }
        let Some(digest) = envelope.digest.as_str() else {
            return refuse(
                "digest",
                ErrorKind::Shape,
                text!("the package has no digest"),
                EXPORT_AGAIN,
            );
        };
        let Some(content) = envelope.artifact.map(RawValue::get) else {
            return refuse(
                "artifact",
                ErrorKind::Shape,
                text!("the package has no artifact"),
                EXPORT_AGAIN,
            );
        };
        let offset = content.as_ptr().addr() - text.as_ptr().addr();
        let Content { manifest, source } = serde_json::from_str(content).map_err(|error| {
            Error::json(
                &error,
                content,
                text!("the package's artifact is malformed"),
                EXPORT_AGAIN,
            )
            .within(text, offset)
        })?;
        let manifest = Written {
            fields: Fields {
                libs: Value::Null,
                ..manifest
            },
            text: content,
        }
        .manifest()
        .map_err(|error| error.within(text, offset))?;
        let artifact =
            Artifact::new(manifest, &source).map_err(|error| file.blame("source", "", error))?;
        if !artifact.digest().eq_ignore_ascii_case(digest.trim()) {
            return refuse(
                "digest",
                ErrorKind::Digest,
                text!(
                    "the digest does not match the content, so the package was altered or damaged"
                ),
                EXPORT_AGAIN,
            );
        }
        Ok(Self(artifact))
    }

    /// The artifact inside.
    pub fn artifact(&self) -> &Artifact {
        &self.0
    }

    /// The file's content, byte for byte as Ember 4 exports it, but with the id as it was written.
    pub fn to_json(&self) -> String {
        format!(
            "{{\n  \"kind\": \"{}\",\n  \"version\": {},\n  \"digest\": \"{}\",\n  \"artifact\": {{\n    \"manifest\": {},\n    \"source\": {}\n  }}\n}}\n",
            Self::KIND,
            Self::VERSION,
            self.0.digest(),
            self.0.written_manifest().to_json(Some(2)),
            quote(self.0.source()),
        )
    }

    /// The name to save it under, such as `lantern-b5364960d9a1.ember.json`.
    pub fn file_name(&self) -> String {
        self.name(80) + ".ember.json"
    }

    /// Its key in the library, such as `lantern-b5364960d9a1`.
    pub fn library_id(&self) -> String {
        self.name(64)
    }

    fn name(&self, longest: usize) -> String {
        let name = (self.0.state_id())
            .unwrap_or_else(|| self.0.manifest().title.to_string())
            .to_lowercase();
        let words: Vec<&str> = name
            .split(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        let joined = words.join("-");
        let slug = Some(joined.trim_matches('-'))
            .filter(|slug| !slug.is_empty())
            .unwrap_or("artifact");
        format!(
            "{slug:.longest$}-{:.12}",
            self.0.digest().trim_start_matches("sha256:")
        )
    }
}

impl From<Artifact> for Package {
    fn from(artifact: Artifact) -> Self {
        Self(artifact)
    }
}

impl From<Package> for Artifact {
    fn from(package: Package) -> Self {
        package.0
    }
}
