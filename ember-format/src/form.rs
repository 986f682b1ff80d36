//! The kinds of block.

/// What kind of block it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// A `javascript` or `js` fence, perhaps with front matter.
    Javascript,
    /// Markup that needs a frame, for its scripts, handlers or controls.
    Html,
    /// An `ember` fence: a manifest, a `---` line and the source.
    Ember,
    /// Markup without scripts or controls, for a sanitizer to show in the page.
    Static,
}
