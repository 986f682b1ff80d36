//! What the extension says at the gate, and what it is told there.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// One prompt, from the request for it until it is finished.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    pub number: u32,
    /// The host's word for it, such as `normal` or `swipe`.
    pub generation: String,
    pub maker: PromptMaker,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PromptMaker {
    /// A generation of the host's.
    Host,
    /// An app's side request.
    App,
    /// Ember's request to the second model.
    Bookkeeper,
    /// A dry run, or another extension that wants the lore.
    Onlooker,
    /// There is no prompt. The host reads the lorebooks of a chat that has opened.
    Opening,
}

impl Prompt {
    /// Whether it writes a new reply. A continuation is part of a reply that has had its prompt.
    pub fn starts_a_reply(&self) -> bool {
        self.maker == PromptMaker::Host
            && matches!(&*self.generation, "normal" | "regenerate" | "swipe")
    }

    /// Whether its answer becomes a reply, or a part of one.
    pub fn tells_the_story(&self) -> bool {
        self.starts_a_reply() || self.maker == PromptMaker::Host && self.generation == "continue"
    }
}

/// A place at which the making of a prompt waits for the gate. They come in this order.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Checkpoint {
    Started,
    /// The host has found that the draft is no command. The player's message is yet to come.
    AfterCommands,
    /// It also happens without a prompt.
    MessageSent {
        index: usize,
    },
    /// The chat is complete, and the lorebooks are next.
    Assembling,
    LoreLoaded,
    /// Once for each round of the host's scan, with all that is triggered so far.
    Scanned {
        triggered: Vec<EntryAddress>,
    },
    /// The parts of the prompt, and the JSON text of each scope's variables.
    Built {
        texts: Vec<String>,
        tables: HashMap<String, String>,
    },
}

/// An entry of a lorebook, a field of a card or a prompt of a preset.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct EntryAddress {
    /// The key of its source, which for a lorebook is its name.
    pub book: String,
    pub uid: u32,
}

/// An entry that a template has switched on for this prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Activation {
    #[serde(flatten)]
    pub entry: EntryAddress,
    /// It needs no key and no budget.
    pub force: bool,
}

/// Text for one end of the prompt, or of its message with this number.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PromptEdge {
    pub is_before: bool,
    pub message: Option<usize>,
    pub text: String,
}

/// What the stages have made of a prompt at one checkpoint.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Passage {
    /// What the host is to use in the place of each of these.
    pub outputs: Vec<(EntryAddress, String)>,
    /// The entries that it must not see.
    pub dropped: Vec<EntryAddress>,
    pub activated: Vec<Activation>,
    /// The entries that its budget must not cut.
    pub exempt: Vec<EntryAddress>,
    pub edges: Vec<PromptEdge>,
    /// New texts for the finished prompt's parts at these positions.
    pub texts: Vec<(usize, String)>,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum GateReport {
    /// Answered with `OpenGate`. Without `may_have_templates`, nothing that the host is about to
    /// read at this checkpoint is one.
    AtGate {
        pass: u32,
        prompt: Prompt,
        at: Checkpoint,
        may_have_templates: bool,
    },
    /// This prompt will never be built.
    PromptAbandoned { number: u32 },
    /// Answered with `ListTemplates`.
    TemplatesWanted,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum GateQuery {
    /// Ends when the variables are those of the chat as it stands.
    AwaitStory,
    /// Brings what apps know of the chat up to date.
    RefreshApps,
    OpenGate {
        pass: u32,
        passage: Passage,
    },
}
