//! What a fence's info string names.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Javascript,
    Html,
    Ember,
    /// Quotes other fences, often without a longer marker.
    Markdown,
    Unnamed,
    Other,
}

impl Language {
    /// The language that an info string names, and the rest of that string.
    pub fn split(info: &str) -> (Self, &str) {
        let named = info.trim_start_matches(['{', '.']);
        let length = named
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"+#_-".contains(byte))
            .count();
        let (word, rest) = named.split_at(length);
        let language = match word.to_ascii_lowercase().trim_start_matches("language-") {
            "js" | "javascript" => Self::Javascript,
            "html" | "htm" | "html5" => Self::Html,
            "ember" => Self::Ember,
            "md" | "markdown" => Self::Markdown,
            "" if info.is_empty() || info.starts_with('<') => Self::Unnamed,
            _ => Self::Other,
        };
        (language, rest.trim_start())
    }

    pub fn runs(self) -> bool {
        matches!(self, Self::Javascript | Self::Html | Self::Ember)
    }
}

/// Whether the text after a marker names a language that runs.
pub(super) fn starts_app(info: &str) -> bool {
    Language::split(info).0.runs()
}
