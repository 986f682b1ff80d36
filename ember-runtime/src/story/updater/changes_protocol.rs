//! What the extension shows of the record, and what the player asks of it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::protocol::{MessageKey, Translatable};
use crate::story::account::Actor;
use crate::story::costs::SideCost;
use crate::story::values::ValueRow;

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum ChangesReport {
    /// All that the reader has before them: the lines of these replies, those of them that are
    /// open, and perhaps the present's values. Each is shown now, and again when it changes.
    ChangesInView {
        messages: Vec<u32>,
        opened: Vec<u32>,
        has_values: bool,
    },
    /// Answered with `CorrectionEnded`.
    Correct {
        number: u32,
        wish: Wish,
    },
    /// The player wants the second model to read this reply again.
    AskAgain {
        message: u32,
    },
    StopBookkeeping,
    /// An app's side request has been answered. The sizes are in bytes.
    ModelAnswered {
        call: u32,
        sent: u32,
        received: u32,
    },
    /// The request with this number has been sent, and has this size in bytes.
    BookkeeperAsked {
        number: u32,
        bytes: u32,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Wish {
    /// Without `json` the value is removed. A last key `-` adds to a list.
    Set {
        path: Vec<String>,
        json: Option<String>,
    },
    Lock {
        path: Vec<String>,
        is_locked: bool,
    },
    /// A change in a line that is open.
    TakeBack {
        id: String,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum ChangesQuery {
    /// Replaces all lines with empty ones, or with none.
    OfferChanges {
        offer: Offer,
    },
    ShowTurn {
        message: u32,
        turn: TurnView,
    },
    ShowValues {
        rows: Vec<ValueRow>,
    },
    CorrectionEnded {
        number: u32,
        refusal: Option<Translatable>,
    },
    /// Gives the answer's text.
    AskBookkeeper {
        number: u32,
        request: BookkeeperRequest,
    },
    StopBookkeeper {
        number: u32,
    },
}

/// What the open chat has under its replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Offer {
    /// It has no variables.
    #[default]
    Nothing,
    /// The line is switched off, but the values can be corrected.
    Corrections,
    /// Only what the second model is doing, or has failed to do.
    Bookkeeping,
    Changes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnView {
    /// How many values have changed. `None` for a reply that the record knows nothing of.
    pub count: Option<usize>,
    /// The first of those, unless the card may be hiding them.
    pub brief: Vec<DifferenceView>,
    pub skipped: usize,
    pub books: Option<BooksView>,
    /// Only while the line is open.
    pub details: Option<TurnDetails>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum BooksView {
    Working { is_awaited: bool },
    Failed { cause: Translatable },
    Kept,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DifferenceView {
    /// From the outside in. For an item, those of its list.
    pub names: Vec<String>,
    pub is_item: bool,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnDetails {
    pub changes: Vec<ChangeView>,
    pub locks: Vec<(Vec<String>, bool)>,
    pub skipped: Vec<Translatable>,
    pub requests: Vec<SideCost>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChangeView {
    pub id: String,
    pub by: Actor,
    pub app: String,
    pub difference: DifferenceView,
    pub is_taken_back: bool,
}

/// The parts of what the second model is asked, in their order.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BookkeeperRequest {
    pub role: Translatable,
    /// The persona, the card's description and the lore come next.
    pub has_lore: bool,
    /// Ember's own, for values that it has declared.
    pub rules: Option<String>,
    /// As they were before the reply. Lore that shows them makes this needless.
    pub values: String,
    /// The player's messages since the reply before, and then the reply.
    #[ts(type = "Array<number>")]
    pub messages: Vec<MessageKey>,
    /// After Continue, only this end of the reply is read.
    pub added: Option<String>,
    pub task: Translatable,
    /// The most tokens of the answer.
    pub tokens: u32,
}
