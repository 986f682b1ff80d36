//! Titles, which are kept as UTF-16.
//!
//! Ember 4 cuts a title to 120 UTF-16 units, even through the middle of an emoji, and hashes the
//! half that is left. A `String` cannot hold that half, and the digest needs it.

use std::fmt::{self, Write};

use serde::de::{self, Deserialize, Deserializer};

use crate::header::is_blank;

/// An app's title: trimmed, never blank, and at most [`Title::MAX_UNITS`] long.
///
/// ```
/// use ember_format::Title;
///
/// assert_eq!(Title::from("  Lantern oil ").to_string(), "Lantern oil");
/// assert_eq!(Title::from(" ").to_string(), "Untitled artifact");
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Title(Vec<u16>);

impl Title {
    /// The longest title, in UTF-16 units.
    pub const MAX_UNITS: usize = 120;

    fn normalized(units: &[u16]) -> Self {
        let units = trim(units);
        match trim(&units[..units.len().min(Self::MAX_UNITS)]) {
            [] => Self::default(),
            units => Self(units.to_vec()),
        }
    }

    /// The title as `JSON.stringify` writes it.
    pub(crate) fn to_json(&self) -> String {
        let mut json = String::from('"');
        for decoded in char::decode_utf16(self.0.iter().copied()) {
            match decoded {
                Ok(c) => {
                    let quoted = crate::json::quote(c.encode_utf8(&mut [0; 4]));
                    json.push_str(&quoted[1..quoted.len() - 1]);
                }
                Err(half) => _ = write!(json, "\\u{:04x}", half.unpaired_surrogate()),
            }
        }
        json + "\""
    }

    /// Reads a JSON string, whose escapes may name half a surrogate pair.
    pub(crate) fn from_json(json: &str) -> Option<Self> {
        serde_json::from_str(json)
            .ok()
            .map(|Wtf8(units)| Self::normalized(&units))
    }
}

fn trim(units: &[u16]) -> &[u16] {
    let visible = |unit: &u16| !char::from_u32(u32::from(*unit)).is_some_and(is_blank);
    let start = units.iter().position(visible).unwrap_or(0);
    &units[start..units.iter().rposition(visible).map_or(0, |last| last + 1)]
}

impl Default for Title {
    fn default() -> Self {
        Self("Untitled artifact".encode_utf16().collect())
    }
}

impl From<&str> for Title {
    fn from(title: &str) -> Self {
        Self::normalized(&title.encode_utf16().collect::<Vec<_>>())
    }
}

/// Half a surrogate pair shows as U+FFFD.
impl fmt::Display for Title {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf16_lossy(&self.0))
    }
}

impl fmt::Debug for Title {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json())
    }
}

/// serde_json lets lone surrogates through only when asked for bytes, as UTF-8 would encode them.
struct Wtf8(Vec<u16>);

impl<'de> Deserialize<'de> for Wtf8 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self(Vec::new()))
    }
}

impl de::Visitor<'_> for Wtf8 {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(mut self, bytes: &[u8]) -> Result<Self, E> {
        let mut half = Vec::new();
        for chunk in bytes.utf8_chunks() {
            self.0.extend(chunk.valid().encode_utf16());
            half.extend(chunk.invalid().iter().map(|byte| u16::from(*byte)));
            if let [lead, middle, last] = half[..] {
                self.0
                    .push((lead & 0xf) << 12 | (middle & 0x3f) << 6 | last & 0x3f);
                half.clear();
            }
        }
        Ok(self)
    }
}
