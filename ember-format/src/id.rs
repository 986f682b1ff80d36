//! An app's id: as it was written, as digests see it, and as state is filed under it.
//!
//! Ember 4 turns each character outside ASCII into a dash before it hashes a manifest, so two ids
//! can have one normal form. Digests have to keep that form. State must not.

use sha2::{Digest, Sha256};

/// The longest normal form.
pub(crate) const MAX_NORMAL: usize = 128;
/// A longer id is abridged, so that a canonical fence always has room for it.
const MAX_WRITTEN_BYTES: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Id(String);

impl Id {
    /// `None` for a blank.
    pub fn new(written: &str) -> Option<Self> {
        let written = written.trim();
        Some(Self(if !written.chars().next()?.is_ascii_alphanumeric() {
            // Ember 4 refused such ids. One in another script would be dashes alone.
            format!("id-{:.16x}", Sha256::digest(written))
        } else if written.len() > MAX_WRITTEN_BYTES {
            format!("{written:.MAX_NORMAL$}{:x}", Sha256::digest(written))
        } else {
            written.to_owned()
        }))
    }

    /// What packages and fences hold. It reads back as this same id.
    pub fn written(&self) -> &str {
        &self.0
    }

    /// Each UTF-16 unit that an id of Ember 4's cannot hold becomes a dash.
    pub fn normal(&self) -> String {
        let allowed = |unit| {
            u8::try_from(unit)
                .ok()
                .filter(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte))
        };
        let units = self.0.encode_utf16().take(MAX_NORMAL);
        units
            .map(|unit| allowed(unit).map_or('-', char::from))
            .collect()
    }

    /// The normal form, and a hash of the id if that form lost anything. No normal form has a `~`.
    pub fn for_state(&self) -> String {
        let normal = self.normal();
        if normal == self.0 {
            return normal;
        }
        format!("{normal:.100}~{:.16x}", Sha256::digest(&self.0))
    }
}
