//! The character cards of the open chat.

use ember_format::card::Button;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::ids::{Millis, SlotId};

/// What a card holds that may be code.
#[derive(Clone, Debug, PartialEq, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CardData {
    pub avatar: String,
    pub name: String,
    pub greetings: Vec<String>,
    /// Its regex scripts, and Tavern Helper's data and ours, under their own keys, as JSON text.
    pub extensions: String,
    /// Its version, creator, notes and tags, as JSON text.
    pub credits: String,
    /// Its description and its other texts for the prompt, as JSON text.
    pub definition: String,
    /// The user has let its regex scripts run.
    pub has_regex_on: bool,
    /// Tavern Helper is running its scripts.
    pub in_helper: bool,
    /// As in [`CharacterData`].
    pub created: Millis,
    /// When the card was created that the user has just replaced with this one.
    pub replaces: Option<Millis>,
    /// As in [`CharacterData`].
    pub lorebook: Option<String>,
    /// The lorebooks that the user has added to it, and the open chat's.
    pub other_lorebooks: Vec<String>,
}

/// What is known of a card without opening a chat of it.
#[derive(Clone, Debug, PartialEq, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CharacterData {
    pub avatar: String,
    /// When it was imported or made. The host sets this anew at each import, whatever the file says.
    pub created: Millis,
    /// The lorebook that it names as its own, whether or not there is one of that name.
    pub lorebook: Option<String>,
}

/// A card that has scripts. The extension makes an element for each slot.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CardView {
    pub avatar: String,
    pub name: String,
    /// Where its review shows.
    pub slot: SlotId,
    /// Its scripts for Tavern Helper run there, and not here.
    pub in_helper: bool,
    /// Those that run here, with its panel first.
    pub scripts: Vec<SlotId>,
}

/// What a card's script knows of itself as it starts.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ScriptStart {
    pub id: String,
    pub name: String,
    pub buttons: Vec<Button>,
    /// Its variables, as JSON text.
    pub data: String,
}

/// What an app knows of its character's card. The fields are as in [`CardData`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CardStart {
    pub avatar: String,
    pub name: String,
    pub lorebook: Option<String>,
    pub has_regex_on: bool,
    /// This and `credits` are given only to an app that reads the card.
    pub greetings: Vec<String>,
    pub credits: Option<String>,
    /// This and `extensions` are given only to one that is also a part of the card.
    pub definition: Option<String>,
    pub extensions: Option<String>,
}

/// What a review is about, and whose code a template is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Holder {
    /// With the lorebook that came with it.
    Card {
        avatar: String,
    },
    Lorebook {
        name: String,
    },
    Preset {
        name: String,
    },
}
