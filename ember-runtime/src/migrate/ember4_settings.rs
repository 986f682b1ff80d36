//! The settings and the library of Ember 4, and the settings of Ember 3.

use serde_json::{Value, json};

use super::raw_object::Object;
use crate::protocol::Options;

#[derive(Default)]
pub(crate) struct EarlierSettings {
    pub options: Option<Options>,
    pub library: Option<Vec<Value>>,
    pub library_is_newer: bool,
    /// Ember 3's guide describes Ember 3, so it is only offered.
    pub guide: Option<String>,
}

/// `json` has the members `Ember4` and `Ember` of the host's extension settings.
pub(crate) fn read(json: &str) -> EarlierSettings {
    let all = Object::parse(json);
    let (four, three) = (all.object("Ember4"), all.object("Ember"));
    let written = |it: &String| !it.trim().is_empty();
    let mut options = Options {
        plain_buttons: !three.is_off("clickableInputsEnabled"),
        ..Options::default()
    };
    if four.0.is_empty() {
        let mode = three.json("directHtmlProcessingMode");
        options.static_html = !three.is_off("directHtmlEnabled") && mode != r#""off""#;
        options.static_html_in_user_messages = mode == r#""both""#;
        options.guide = !three.is_off("clickableInputsPromptEnabled");
    } else {
        options.static_html = !four.is_off("secureHtmlRendererEnabled");
        options.static_html_in_user_messages = four.json("secureHtmlMode") == r#""both""#;
        options.guide = !four.is_off("artifactPromptEnabled");
        options.guide_text = four.text("artifactPrompt").filter(written);
    }

    let library = four.object("artifactLibrary");
    let mut entries = Vec::new();
    for entry in Object::list(library.json("entries")) {
        let title = entry.text("title").unwrap_or_default();
        let saved_at = entry.number("savedAt").unwrap_or_default();
        entries
            .push(json!({ "title": title, "savedAt": saved_at, "package": entry.json("package") }));
    }
    EarlierSettings {
        options: (!four.0.is_empty() || !three.0.is_empty()).then_some(options),
        library: (!entries.is_empty() && !library.is_newer()).then_some(entries),
        library_is_newer: library.is_newer(),
        guide: three.text("clickableInputsPrompt").filter(written),
    }
}
