//! The key that answers and the journal are filed under: the character or group, and the name.

use crate::protocol::{ChatAddress, ChatFileChange, Holder};

const GROUP: &str = "group:";
/// No avatar's file name can hold a slash.
const TEMPORARY: &str = "/temporary";
const CHARACTER: &str = "/character";
const LOREBOOK: &str = "/lorebook";
const PRESET: &str = "/preset";

/// The key of the answers that hold in all the chats of a character.
pub fn character_key(avatar: &str) -> String {
    join(CHARACTER, avatar)
}

/// The avatar in a [`character_key`].
pub fn character_of(key: &str) -> Option<String> {
    let (owner, avatar): (String, String) = serde_json::from_str(key).ok()?;
    (owner == CHARACTER).then_some(avatar)
}

/// The character whose key this is, or whose chat's.
pub fn avatar_of(key: &str) -> Option<String> {
    character_of(key).or_else(|| address_of(key)?.character)
}

/// The key of the answers for a lorebook or a preset.
pub fn holder_key(holder: &Holder) -> Option<String> {
    match holder {
        Holder::Card { .. } => None,
        Holder::Lorebook { name } => Some(join(LOREBOOK, name)),
        Holder::Preset { name } => Some(join(PRESET, name)),
    }
}

/// The name in a [`holder_key`].
pub fn holder_of(key: &str) -> Option<String> {
    let (owner, name): (String, String) = serde_json::from_str(key).ok()?;
    (owner == LOREBOOK || owner == PRESET).then_some(name)
}

/// The key of a chat that has a file.
pub fn chat_key(address: &ChatAddress) -> Option<String> {
    let owner = match &address.group {
        Some(group) => format!("{GROUP}{group}"),
        None => address.character.clone()?,
    };
    let name = address.name.as_ref().filter(|it| !it.is_empty())?;
    Some(join(&owner, &chat_file_name(name)))
}

/// A chat's name as the server files it. The host calls a chat now by this, now by what was typed.
///
/// ```
/// assert_eq!(ember_runtime::chat_file_name("Act 2: Who?"), "Act 2 Who");
/// ```
pub fn chat_file_name(name: &str) -> String {
    let is_dropped = |it: char| "/\\?<>:*|\"".contains(it) || it.is_control() && it != '\x7F';
    name.replace(is_dropped, "")
}

/// Today's form of a key that an earlier version made.
pub fn current_key(key: &str) -> String {
    let current = address_of(key).as_ref().and_then(chat_key);
    current.unwrap_or_else(|| key.into())
}

pub fn temporary_key(instance: u32) -> String {
    join(TEMPORARY, &instance.to_string())
}

/// `None` for a temporary chat, and for whatever is no chat.
pub fn address_of(key: &str) -> Option<ChatAddress> {
    let (owner, name): (String, String) = serde_json::from_str(key).ok()?;
    let group = owner.strip_prefix(GROUP).map(str::to_owned);
    (!owner.starts_with('/') && !name.is_empty()).then(|| ChatAddress {
        character: group.is_none().then_some(owner),
        group,
        name: Some(name),
    })
}

/// The key that a chat has after the change, unless it is gone.
pub fn after(change: &ChatFileChange, key: &str) -> Option<String> {
    let Some(mut address) = address_of(key) else {
        return match change {
            ChatFileChange::CharacterDeleted { character } if character_key(character) == key => {
                None
            }
            ChatFileChange::CharacterRenamed { from, to } if character_key(from) == key => {
                Some(character_key(to))
            }
            _ => Some(key.into()),
        };
    };
    let is_this = |other| chat_key(other) == chat_key(&address);
    let is_owner = |avatar| address.character.as_ref() == Some(avatar);
    match change {
        ChatFileChange::Renamed { from, to } if is_this(from) => chat_key(to),
        ChatFileChange::Deleted { chat } if is_this(chat) => None,
        ChatFileChange::CharacterDeleted { character } if is_owner(character) => None,
        ChatFileChange::CharacterRenamed { from, to } if is_owner(from) => {
            address.character = Some(to.clone());
            chat_key(&address)
        }
        _ => Some(key.into()),
    }
}

fn join(owner: &str, name: &str) -> String {
    serde_json::json!([owner, name]).to_string()
}
