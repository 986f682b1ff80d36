//! What the extension reports of the host's generations, for the capabilities that add to the prompt.

use serde::Deserialize;
use ts_rs::TS;

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum GenerationReport {
    /// `character` is the avatar of whoever is about to speak.
    GenerationStarted {
        generation: String,
        dry_run: bool,
        character: Option<String>,
    },
    /// The prompt of a generation that is no dry run has been put together.
    PromptBuilt,
    /// So has that of a side request, with the injected texts in it.
    SidePromptBuilt,
    GenerationEnded,
}

/// Follows whether the latest generation writes no part of the story: a summary, say.
#[derive(Default)]
pub struct Aside(pub bool);

impl Aside {
    pub fn follow(&mut self, report: &GenerationReport) {
        match report {
            GenerationReport::GenerationStarted {
                generation,
                dry_run: false,
                ..
            } => self.0 = matches!(&**generation, "quiet" | "impersonate"),
            GenerationReport::GenerationEnded => self.0 = false,
            _ => {}
        }
    }
}
