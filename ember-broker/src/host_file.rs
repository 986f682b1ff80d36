//! The files in SillyTavern's own media folders.
//!
//! Only the parsed path is judged, and the caller must ask the server for exactly that.

use std::sync::LazyLock;

use url::Url;

/// Stands for SillyTavern's server, whose real address apps are not told. It is no public address.
pub const HOST_ORIGIN: &str = "https://sillytavern.invalid";

const CHARACTERS: &str = "/characters/";
const PERSONAS: &str = "/User%20Avatars/";
const SHIPPED: [&str; 2] = ["/img/", "/sounds/"];
const FOLDERS: [&str; 7] = [
    CHARACTERS,
    PERSONAS,
    "/backgrounds/",
    "/user/images/",
    "/assets/",
    SHIPPED[0],
    SHIPPED[1],
];

/// Each media type with the endings of its files.
const MEDIA_TYPES: [(&str, &[&str]); 17] = [
    ("image/png", &["png", "apng"]),
    ("image/jpeg", &["jpg", "jpeg", "jfif"]),
    ("image/gif", &["gif"]),
    ("image/webp", &["webp"]),
    ("image/avif", &["avif"]),
    ("image/bmp", &["bmp"]),
    ("image/svg+xml", &["svg"]),
    ("audio/mpeg", &["mp3"]),
    ("audio/ogg", &["ogg", "oga", "opus"]),
    ("audio/wav", &["wav"]),
    ("audio/flac", &["flac"]),
    ("audio/aac", &["aac"]),
    ("audio/mp4", &["m4a"]),
    ("video/mp4", &["mp4", "m4v"]),
    ("video/webm", &["webm"]),
    ("video/ogg", &["ogv"]),
    ("video/quicktime", &["mov"]),
];

/// A path that lies in one of the media folders.
///
/// ```
/// use ember_broker::HostFile;
///
/// let file = HostFile::at("assets/bgm/雨.mp3").unwrap();
/// assert_eq!(file.path(), "/assets/bgm/%E9%9B%A8.mp3");
/// assert_eq!(HostFile::at("/backgrounds/../api/ping"), None);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostFile {
    folder: &'static str,
    /// The rest of the path, percent-encoded.
    name: String,
}

impl HostFile {
    /// The file that an address leads to from SillyTavern's page, if it is in a media folder.
    pub fn at(address: &str) -> Option<Self> {
        let mut url = from_host_page(address)?;
        if url.origin().ascii_serialization() != HOST_ORIGIN {
            return None;
        }
        if url.path() == "/thumbnail" {
            url = original_of(&url)?;
        }
        let path = url.path();
        let (folder, name) = FOLDERS.into_iter().find_map(|folder| {
            let (start, name) = path.split_at_checked(folder.len())?;
            start.eq_ignore_ascii_case(folder).then_some((folder, name))
        })?;
        name.split('/').all(is_plain_name).then(|| Self {
            folder,
            name: name.into(),
        })
    }

    /// The path on the server, percent-encoded and with no query.
    pub fn path(&self) -> String {
        [self.folder, &self.name].concat()
    }

    /// Its media folder, such as `/backgrounds/`.
    pub fn folder(&self) -> &'static str {
        self.folder
    }

    /// What its name says that it is, if that is a picture, a recording or a video.
    pub fn media_type(&self) -> Option<&'static str> {
        let ending = self.name.rsplit_once('.')?.1.to_ascii_lowercase();
        let known = MEDIA_TYPES.iter().find(|it| it.1.contains(&&*ending));
        known.map(|it| it.0)
    }

    /// Whether it is the user's, and not part of every SillyTavern.
    pub fn is_private(&self) -> bool {
        !SHIPPED.contains(&self.folder)
    }

    /// Whether it is a persona's picture or a character's, which holds the whole card. Sprites lie
    /// one folder deeper.
    pub fn is_avatar(&self) -> bool {
        self.folder == PERSONAS || self.folder == CHARACTERS && !self.name.contains('/')
    }
}

/// An address as SillyTavern's page would read it, if that stood at [`HOST_ORIGIN`].
pub fn from_host_page(address: &str) -> Option<Url> {
    static PAGE: LazyLock<Option<Url>> = LazyLock::new(|| Url::parse(HOST_ORIGIN).ok());
    PAGE.as_ref()?.join(address).ok()
}

/// Cards often name a picture by its thumbnail. The original needs no endpoint.
fn original_of(thumbnail: &Url) -> Option<Url> {
    let query = |key| Some(thumbnail.query_pairs().find(|it| it.0 == key)?.1);
    let folder = match &*query("type")? {
        "avatar" => "characters",
        "bg" => "backgrounds",
        "persona" => "User Avatars",
        _ => return None,
    };
    let mut url = thumbnail.clone();
    (url.path_segments_mut().ok()?.clear()).extend([folder, &query("file")?]);
    Some(url)
}

/// Whether one segment of a path is still one level down once the server has read it.
fn is_plain_name(segment: &str) -> bool {
    let name = segment.to_ascii_lowercase();
    // The server decodes a path twice, so an encoded percent sign could become a slash.
    let hides_a_step = ["%2f", "%5c", "%25", "%00"]
        .iter()
        .any(|code| name.contains(code));
    // Windows drops the dots and blanks at the end of a name.
    let letters = name.replace("%20", "").replace("%2e", "").replace('.', "");
    !hides_a_step && !letters.is_empty()
}
