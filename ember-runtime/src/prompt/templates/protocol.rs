//! What passes between the runtime, the extension and the workers that run templates.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::capabilities::variables::SwipeAddress;
use crate::prompt::protocol::{Activation, EntryAddress};
use crate::protocol::{Holder, SlotId, Translatable};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum TemplateQuery {
    /// Gives [`TemplateSources`]. The runtime has the entries of the `known` versions.
    ReadTemplateSources {
        pass: u32,
        known: Vec<u32>,
    },
    /// Gives [`TemplateInputs`], with the variables that hold at this message. Top-level keys
    /// that it lacks come from the messages before it, back to `since`.
    ReadTemplateInputs {
        message: Option<usize>,
        since: Option<usize>,
    },
    /// Gives a [`RunEnd`]. `run` is the JSON of a [`TemplateRun`].
    RunTemplates {
        realm: u32,
        piece_ms: u32,
        run: String,
        story: StoryReading,
    },
    /// Ends one worker, or all.
    EndTemplates {
        realm: Option<u32>,
    },
    /// Makes room for a review among the cards'.
    PlaceReview {
        slot: SlotId,
    },
    ShowTemplateNews {
        news: TemplateNews,
    },
    ListTemplates {
        rows: Vec<TemplateRow>,
    },
}

/// All that may hold templates for one prompt, as far as the host has read it.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TemplateSources {
    pub sources: Vec<SourceData>,
    /// ST-Prompt-Template runs them.
    pub run_elsewhere: bool,
    /// The host lets Ember change the text of a card's field and of a preset's prompt.
    pub can_swap_fields: bool,
    pub chat_length: usize,
    pub ends_with_reply: bool,
}

/// A lorebook, the fields of a card, or the prompts of a preset.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SourceData {
    pub key: String,
    pub name: String,
    pub kind: SourceKind,
    /// Whose code its templates are.
    pub holder: Holder,
    /// No other text of any source has had this number.
    pub version: u32,
    /// Left out if the version is known.
    pub entries: Option<Vec<EntryData>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SourceKind {
    /// A lorebook of the character or the chat.
    StoryLore,
    /// A global one, or the persona's.
    UserLore,
    CardFields,
    /// They become messages, which are never templates.
    Greetings,
    Preset,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct EntryData {
    pub uid: u32,
    pub title: String,
    pub content: String,
    pub enabled: bool,
    pub constant: bool,
    /// The host's numbers for where it goes.
    pub position: u32,
    pub depth: u32,
    pub role: u32,
    pub order: f64,
}

/// Each table is JSON text.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct TemplateInputs {
    pub message: String,
    /// What of that the message has itself, and which of its swipes that is.
    pub own: String,
    pub swipe: Option<SwipeAddress>,
    pub chat: String,
    pub global: String,
    pub character: String,
    pub preset: String,
    pub global_keys: Vec<String>,
    pub seed: u32,
}

/// What the extension adds to a run.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StoryReading {
    pub generation: String,
    /// The chat counts as this long.
    pub length: usize,
    /// The texts of this many of the last messages.
    pub messages: usize,
    /// The variables of these messages, and of these swipes if not the selected ones.
    pub tables: Vec<(usize, Option<usize>)>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TemplateRun {
    /// The code that the worker does not have yet, by the number of its template.
    pub codes: Vec<(u32, String)>,
    /// The lorebooks that it may read, if they have changed.
    pub books: Option<Vec<ReadableBook>>,
    /// The values of each template's macros.
    pub macros: BTreeMap<u32, Vec<String>>,
    /// Without the global ones, if it may not read them.
    pub tables: TemplateTables,
    /// Their names, in that case.
    pub withheld_keys: Vec<String>,
    /// The position of the message whose variables these are.
    pub message: Option<usize>,
    pub seed: u32,
    pub pieces: Vec<RunPiece>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReadableBook {
    pub name: String,
    /// In the order in which a title is looked for.
    pub entries: Vec<BookEntry>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct BookEntry {
    pub uid: u32,
    pub title: String,
    pub enabled: bool,
    pub template: u32,
}

/// JSON text.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct TemplateTables {
    pub message: Option<String>,
    pub chat: Option<String>,
    pub global: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunPiece {
    pub template: u32,
    pub entry: EntryAddress,
    /// The pieces of one place share their names.
    pub place: usize,
    pub is_private: bool,
    /// Only its output counts, and all else that it does is taken back.
    pub is_trial: bool,
    pub gives_initial_values: bool,
}

/// What a worker says, which any of its templates may have made up.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum RunEnd {
    /// `tables` has those that have changed.
    Done {
        pieces: Vec<PieceEnd>,
        tables: TemplateTables,
        effects: RunEffects,
        wants: RunWants,
    },
    /// The worker has been ended, in this piece or before the first.
    Stuck { piece: Option<usize> },
    /// The runtime has ended the worker meanwhile, because what it may read has changed.
    Interrupted,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum PieceEnd {
    Printed {
        text: String,
    },
    /// `within` is the entry that it had called, if the fault is there.
    Failed {
        message: String,
        line: usize,
        within: Option<EntryAddress>,
        unknown_name: Option<String>,
    },
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct RunEffects {
    pub activated: Vec<Activation>,
    pub injected: Vec<OutletText>,
}

/// What `injectPrompt` has left for `getPromptsInjected`.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct OutletText {
    pub key: String,
    pub text: String,
    pub order: f64,
}

/// What templates have looked for and were not given.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct RunWants {
    pub messages: usize,
    pub tables: Vec<(usize, Option<usize>)>,
    pub books: Vec<String>,
    pub global: bool,
}

/// What the player is told above the message box.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TemplateNews {
    /// The names of the sources that have templates.
    pub sources: Vec<String>,
    pub run_elsewhere: bool,
    pub faults: Vec<TemplateFault>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct TemplateFault {
    pub source: String,
    pub title: String,
    pub cause: Translatable,
}

/// A template in the Inspector. Without an output or a fault, it was not in the last prompt.
#[derive(Clone, Debug, Serialize, TS)]
pub struct TemplateRow {
    pub source: String,
    pub title: String,
    pub text: String,
    pub output: Option<String>,
    pub fault: Option<Translatable>,
}
