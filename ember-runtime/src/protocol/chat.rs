//! A chat, its messages and what Ember stores in it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::ids::{Millis, SlotId};
use super::mirror::{ChatDelta, Mark};

/// Where a chat's file is. A temporary chat has no name.
#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChatAddress {
    /// The character's avatar. In a group, whoever happens to be speaking.
    pub character: Option<String>,
    pub group: Option<String>,
    pub name: Option<String>,
}

/// A chat that has finished loading.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OpenedChat {
    pub address: ChatAddress,
    /// The host's id for the file's content, which a chat of the same name does not share.
    pub integrity: Option<String>,
    /// A number that stays for as long as the host holds these very messages.
    pub instance: u32,
    /// What the chat's metadata holds for Ember, or null.
    pub stored: Value,
    /// Whether `stored` is as the server has it, without changes made in this page.
    pub from_server: bool,
    pub journal: Vec<JournalLine>,
    /// The chat from which the user has just made this one, in this page.
    pub branch_of: Option<ChatAddress>,
    /// What the chat's metadata holds for Ember 4, as JSON text.
    pub earlier: String,
}

/// One value in a chat's metadata.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub json: String,
    /// Later writes have higher numbers.
    pub at: Millis,
}

/// One write that the server may not have yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct JournalLine {
    pub key: String,
    /// `None` removes the key.
    pub json: Option<String>,
    pub at: Millis,
    /// The page load that wrote it. Format 1 did not say.
    pub page: Option<String>,
}

/// Something that the user has done to chat files.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum ChatFileChange {
    Renamed { from: ChatAddress, to: ChatAddress },
    Deleted { chat: ChatAddress },
    CharacterRenamed { from: String, to: String },
    CharacterDeleted { character: String },
}

/// The chat as the page shows it.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PageView {
    pub chat: ChatDelta,
    /// The messages that have slots, in order.
    pub messages: Vec<MessageView>,
    /// SillyTavern's external-media setting for this character or group.
    pub external_media: bool,
}

/// One message of a [`PageView`].
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MessageView {
    pub index: usize,
    pub streaming: bool,
    pub slots: Vec<SlotView>,
}

/// An element that stands for a block.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SlotView {
    pub id: SlotId,
    pub token: String,
}

/// The message whose text is being formatted.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Formatting {
    pub is_user: bool,
    pub streaming: bool,
    /// A card of the chat declares variables, and the model's commands are not for the reader.
    pub has_variables: bool,
    /// For text from a stream: what had arrived, without the host's made-up closers.
    pub received: Option<String>,
    pub mark: Option<Mark>,
    /// The avatar of the character who wrote it, given only while Tavern Helper is loaded.
    pub speaker: Option<String>,
    /// When that character's card was created.
    pub speaker_created: Millis,
    /// The text is for a card's script, which expects bare markup as the host would draw it.
    #[ts(optional)]
    pub for_stand_in: Option<bool>,
}

/// A message's text with a token in the place of each block.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Formatted {
    pub text: String,
    /// Single words, which pass through Markdown unchanged.
    pub tokens: Vec<String>,
    /// Those among them that only show a still picture, until the reply has ended.
    pub stills: Vec<String>,
    /// A regular expression that any token of this page matches.
    pub pattern: String,
    /// A new mark for the message.
    pub mark: Option<Mark>,
    /// The user has left this message's front ends to Tavern Helper.
    pub left_to_helper: bool,
    /// The whole blocks that hold tags of ST-Prompt-Template.
    pub templates: Vec<BlockTemplate>,
}

/// A block with `<% … %>` in it.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct BlockTemplate {
    pub token: String,
    pub body: String,
    /// The language of a fence that makes the same kind of block of the body.
    pub language: String,
    pub fenced: bool,
}
