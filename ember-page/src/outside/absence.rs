//! Why an outside file is not there, in words for the reader.

use ember_text::{Text, text};

/// Why a file is not there. Its words complete "… is not loaded: ".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Absence {
    /// The user said no.
    Declined,
    /// It could not be fetched or read, for this reason.
    Failed(Text),
}

impl Absence {
    /// A sentence about the file at `address`.
    pub fn explain(&self, address: &str) -> Text {
        let reason = match self {
            Self::Declined => text!("you chose not to download it"),
            // Only a browser's own words end in a full stop.
            Self::Failed(reason) if reason.ends_with('.') => {
                Text::verbatim(reason.trim_end_matches('.'))
            }
            Self::Failed(reason) => reason.clone(),
        };
        text!("{} is not loaded: {}.", readable_address(address), reason)
    }
}

/// `address` with the letters of its path as a reader knows them. The host stays in ASCII, and
/// escapes stay where they hide anything but letters and digits.
pub fn readable_address(address: &str) -> String {
    let readable = |segment: &str| {
        let decoded = percent_encoding::percent_decode_str(segment).decode_utf8();
        let is_plain = |it: char| it.is_alphanumeric() || "-_.@+".contains(it);
        let decoded = decoded.ok().filter(|it| it.chars().all(is_plain));
        decoded.map_or_else(|| segment.to_owned(), String::from)
    };
    Vec::from_iter(address.split('/').map(readable)).join("/")
}
