//! Whose an app is. That gives it its identity and its lifetime.

use std::collections::BTreeSet;
use std::rc::Rc;

use ember_format::card::Script;

use super::block::FoundBlock;
use crate::protocol::Millis;

#[derive(Clone, Debug)]
pub enum Owner {
    /// A block that the model or the user wrote.
    Message(InMessage),
    /// A block that has the code of one of a card's greetings or regex scripts, and no other.
    FrontEnd(InMessage, CardName),
    /// A card's script, panel or background app.
    Script(InCard),
}

/// Where a block stands in the chat.
#[derive(Clone, Debug, Default)]
pub struct InMessage {
    pub chat: String,
    pub chat_identity: Option<String>,
    pub stamp: String,
    pub revision: u32,
    /// The message's position.
    pub index: usize,
    /// The app's place among the apps of the message.
    pub ordinal: usize,
    pub hidden: bool,
    /// The model is still writing the message.
    pub is_streaming: bool,
    pub from_character: bool,
    /// The `created` of the chat's character. A group has none.
    pub character_created: Option<Millis>,
    /// Those that the chat's cards name as their own.
    pub lorebooks: BTreeSet<String>,
    /// Set if the host has filled values into one of a card's front ends to make the block.
    pub filled_in: Option<Rc<FilledIn>>,
}

#[derive(Debug)]
pub enum FilledIn {
    /// They cannot run, so the app is the card's. `written` is its source without them.
    Data { written: String },
    /// They could, so the app asks for itself. Only the addresses in `front_end` are the card's.
    Code {
        card: CardName,
        front_end: Rc<FoundBlock>,
    },
}

#[derive(Clone, Debug)]
pub struct InCard {
    pub chat: String,
    pub card: CardName,
    pub script: Rc<Script>,
    /// Names the script, as a stamp names a swipe.
    pub stamp: String,
    /// A script counts as standing in the chat's last message.
    pub last_message: usize,
}

/// Which card it is, and all else that an answer for it hangs on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CardName {
    pub avatar: String,
    pub name: String,
    /// Tells it from an earlier card with the same avatar.
    pub created: Millis,
    /// The lorebook that it names as its own.
    pub lorebook: Option<String>,
}

impl Owner {
    /// `None` for a script.
    pub fn message(&self) -> Option<&InMessage> {
        match self {
            Self::Message(message) | Self::FrontEnd(message, _) => Some(message),
            Self::Script(_) => None,
        }
    }

    pub(super) fn message_mut(&mut self) -> Option<&mut InMessage> {
        match self {
            Self::Message(message) | Self::FrontEnd(message, _) => Some(message),
            Self::Script(_) => None,
        }
    }

    pub fn card_name(&self) -> Option<&CardName> {
        match self {
            Self::Message(_) => None,
            Self::FrontEnd(_, card) | Self::Script(InCard { card, .. }) => Some(card),
        }
    }

    /// The card and the front end that the app was made from, if that did not make it the card's.
    pub fn made_from(&self) -> Option<(&CardName, &FoundBlock)> {
        match self.message()?.filled_in.as_deref()? {
            FilledIn::Code { card, front_end } => Some((card, front_end)),
            FilledIn::Data { .. } => None,
        }
    }

    /// The source of a card's front end without the values that the host has filled in, if it has any.
    pub fn written(&self) -> Option<&str> {
        match self.message()?.filled_in.as_deref()? {
            FilledIn::Data { written } => Some(written),
            FilledIn::Code { .. } => None,
        }
    }

    /// The avatar of the card that the app is a part of.
    pub fn card(&self) -> Option<&str> {
        Some(&self.card_name()?.avatar)
    }

    pub fn script(&self) -> Option<&Script> {
        match self {
            Self::Script(it) => Some(&it.script),
            _ => None,
        }
    }

    pub fn chat(&self) -> &str {
        match self {
            Self::Message(it) | Self::FrontEnd(it, _) => &it.chat,
            Self::Script(it) => &it.chat,
        }
    }

    pub fn stamp(&self) -> &str {
        match self {
            Self::Message(it) | Self::FrontEnd(it, _) => &it.stamp,
            Self::Script(it) => &it.stamp,
        }
    }

    /// The position of its message or, for a script, of the last one.
    pub fn index(&self) -> usize {
        match self {
            Self::Message(it) | Self::FrontEnd(it, _) => it.index,
            Self::Script(it) => it.last_message,
        }
    }

    pub fn ordinal(&self) -> usize {
        self.message().map_or(0, |it| it.ordinal)
    }

    pub fn revision(&self) -> u32 {
        self.message().map_or(0, |it| it.revision)
    }

    pub fn is_hidden(&self) -> bool {
        self.message().is_some_and(|it| it.hidden)
    }

    pub fn is_streaming(&self) -> bool {
        self.message().is_some_and(|it| it.is_streaming)
    }
}
