//! What an app's source can be: its language and its size.

/// The largest source, in bytes.
pub const MAX_SOURCE: usize = 1_000_000;

/// The language of an app's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Runtime {
    /// One script, which draws into `root`.
    Javascript,
    /// A fragment or a whole document.
    Html,
}

impl Runtime {
    /// The name that manifests use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Javascript => "javascript",
            Self::Html => "html",
        }
    }
}
