//! The ways in which a source asks for the user's or the character's picture, or for other media
//! of SillyTavern's.

use serde::Serialize;

use crate::values::HOLE;

/// Something for each of the two avatars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Avatars<T> {
    /// For the picture of the user's persona.
    pub user: T,
    /// For the picture of the character who speaks.
    pub character: T,
}

/// The classes that give an element an avatar as its background.
pub const AVATAR_CLASSES: Avatars<&[&str]> = Avatars {
    user: &["user_avatar", "user-avatar"],
    character: &["char_avatar", "char-avatar"],
};

/// The folders whose files the user has put there.
const MEDIA_FOLDERS: [&str; 4] = ["backgrounds", "characters", "user/images", "assets"];

impl Avatars<bool> {
    /// Whether either is used.
    pub fn any(self) -> bool {
        self.user || self.character
    }

    /// A class name, whose start may be a hole.
    pub(super) fn see_class(&mut self, class: &str) {
        let fits = |known: &&str| match class.strip_prefix(HOLE) {
            Some(ending) => ending.ends_with("avatar") && known.ends_with(ending),
            None => *known == class,
        };
        self.user |= AVATAR_CLASSES.user.iter().any(fits);
        self.character |= AVATAR_CLASSES.character.iter().any(fits);
    }

    /// Text that may be a path on SillyTavern's server. A hole may stand for its origin.
    pub(super) fn see_path(&mut self, text: &str) {
        let Some(path) = host_path(text, "uct") else {
            return;
        };
        let query = path.strip_prefix("thumbnail?").unwrap_or_default();
        let kind = query.split('&').find_map(|it| it.strip_prefix("type="));
        let is_thumbnail = |of| kind.is_some_and(|kind| kind == of || kind.starts_with(HOLE));
        self.user |= path.starts_with("user avatars/") || is_thumbnail("persona");
        self.character |= (path.strip_prefix("characters/")).is_some_and(|it| !it.contains('/'))
            || is_thumbnail("avatar");
    }

    /// A whole source, anywhere in which a macro may stand for an avatar's path.
    pub(super) fn see_macros(&mut self, source: &str) {
        for (at, _) in source.match_indices("}}") {
            let ends_with = |name: &str| {
                let start = source.get(at.saturating_sub(name.len())..at);
                start.is_some_and(|it| it.eq_ignore_ascii_case(name))
            };
            self.user |= ends_with("{{userAvatarPath");
            self.character |= ends_with("{{charAvatarPath");
        }
    }
}

/// Whether text may be the path, or the start of the path, of a file in SillyTavern's media folders.
pub(super) fn names_host_media(text: &str) -> bool {
    host_path(text, "bcuat").is_some_and(|path| {
        let is_code = [".js", ".mjs", ".css"].iter().any(|it| path.ends_with(it));
        let is_in = |folder: &str| {
            let rest = path.strip_prefix(folder);
            // A bare word is too common to mean a folder.
            rest.is_some_and(|it| it.starts_with('/') || it.is_empty() && text.contains('/'))
        };
        MEDIA_FOLDERS.into_iter().any(is_in) && !is_code
            || path.starts_with("thumbnail?") && path.contains("type=bg")
    })
}

/// Text as a path from the server's root, in lower case, if that starts with one of `initials`.
fn host_path(text: &str, initials: &str) -> Option<String> {
    let path = text.trim_start().trim_start_matches([HOLE, '.', '/', '\\']);
    let initial = path.chars().next()?.to_ascii_lowercase();
    initials.contains(initial).then(|| {
        let path = path[..path.floor_char_boundary(2000)].to_ascii_lowercase();
        path.replace("%20", " ")
            .replace("%2f", "/")
            .replace('\\', "/")
    })
}
