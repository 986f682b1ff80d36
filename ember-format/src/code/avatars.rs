//! The ways in which a source asks for the user's or the character's picture.

use serde::Serialize;

use super::values::HOLE;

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
        let path = text.trim_start().trim_start_matches([HOLE, '.']);
        let path = path.strip_prefix('/').unwrap_or(path);
        if !path.starts_with(['u', 'U', 'c', 'C', 't', 'T']) {
            return;
        }
        let path = path[..path.floor_char_boundary(2000)].to_ascii_lowercase();
        let path = path.replace("%20", " ").replace("%2f", "/");
        let query = path.strip_prefix("thumbnail?").unwrap_or_default();
        let kind = query.split('&').find_map(|it| it.strip_prefix("type="));
        let is_thumbnail = |of| kind.is_some_and(|kind| kind == of || kind.starts_with(HOLE));
        self.user |= path.starts_with("user avatars/") || is_thumbnail("persona");
        self.character |= path.starts_with("characters/") || is_thumbnail("avatar");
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
