//! What the caller decides.

/// Which pictures may load. By default, only `data:` images and SillyTavern's picture folders.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Also allows pictures from the public internet.
    pub external_media: bool,
    /// The page's `location.hostname`, which an absolute URL may never name.
    pub own_host: String,
}
