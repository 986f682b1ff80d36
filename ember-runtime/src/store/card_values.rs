//! What play has stored for a card: its character variables, and those of its scripts.
//!
//! They lie over the card's own values, in a file for each card: `{ character, scripts: { id } }`,
//! each an [overlay](super::overlay). `cards` in the user's file of variables gives the file for an
//! avatar, so that it follows a renamed card, and a card that has none costs no request.

use ember_format::card::Script;
use ember_text::text;
use serde_json::{Value, json};

use super::files::{File, Files, patch_at};
use crate::protocol::ChatFileChange;
use crate::refusal::Refusal;
use crate::text::short_hash;

pub const VARIABLES_FILE: &str = "ember-variables.json";
pub const CHARACTER: &[&str] = &["character"];

/// A change to the file of this name.
pub type FileChange = (String, Value);

/// Where a script's overlay is.
pub fn script_path(script: &Script) -> [&str; 2] {
    let has_id = !script.id.is_empty();
    ["scripts", if has_id { &script.id } else { &script.name }]
}

/// Whether all that is stored for the card has been read. If not, it is on its way.
pub fn load(files: &mut Files, avatar: &str) -> bool {
    files.open(VARIABLES_FILE).is_read()
        && name_of(files, avatar).is_none_or(|name| files.open(&name).is_read())
}

pub fn file_of<'a>(files: &'a Files, avatar: &str) -> Option<&'a File> {
    files.get(&name_of(files, avatar)?)
}

pub fn overlay<'a>(files: &'a Files, avatar: &str, path: &[&str]) -> &'a Value {
    let content = file_of(files, avatar).map_or(&Value::Null, File::content);
    path.iter().fold(content, |it, key| &it[key])
}

/// The changes that put another overlay at `path`. The card must have been loaded.
pub fn replace(
    files: &Files,
    avatar: &str,
    path: &[&str],
    overlay: &Value,
) -> Result<Vec<FileChange>, Refusal> {
    let file = file_of(files, avatar);
    check_writable(file.or(files.get(VARIABLES_FILE)))?;
    let patch = patch_at(file.map_or(&Value::Null, File::content), path, overlay);
    if let Some(name) = name_of(files, avatar) {
        return Ok(vec![(name, patch)]);
    }
    // Each device comes to the same name. A renamed card keeps the one that it had.
    let name = (0..)
        .map(|count| {
            format!(
                "ember-card-{}.json",
                short_hash(&[avatar, &count.to_string()])
            )
        })
        .find(|it| !names(files).contains(it))
        .unwrap_or_default();
    let listing = json!({ "cards": { avatar: name } });
    Ok(vec![(VARIABLES_FILE.into(), listing), (name, patch)])
}

pub fn check_writable(file: Option<&File>) -> Result<(), Refusal> {
    match file.is_some_and(File::is_unreadable) {
        true => Err(Refusal::Unavailable(text!(
            "the file of these variables is from a newer Ember, or damaged, and is left untouched"
        ))),
        false => Ok(()),
    }
}

/// The change to the user's file when a card is renamed or deleted. A deleted card's file goes.
pub fn follow(files: &mut Files, change: &ChatFileChange) -> Option<Value> {
    match change {
        ChatFileChange::CharacterRenamed { from, to } if from != to => {
            Some(json!({ "cards": { from: ["-"], to: name_of(files, from)? } }))
        }
        ChatFileChange::CharacterDeleted { character } => {
            files.delete(&name_of(files, character)?);
            Some(json!({ "cards": { character: ["-"] } }))
        }
        _ => None,
    }
}

/// The files of all cards.
pub fn names(files: &Files) -> Vec<String> {
    let cards = files.get(VARIABLES_FILE).map(|it| &it.content()["cards"]);
    let names = cards.and_then(Value::as_object).into_iter().flatten();
    names.filter_map(|it| as_name(it.1)).collect()
}

fn name_of(files: &Files, avatar: &str) -> Option<String> {
    as_name(&files.get(VARIABLES_FILE)?.content()["cards"][avatar])
}

fn as_name(stored: &Value) -> Option<String> {
    let name = stored.as_str()?;
    let hash = name.strip_prefix("ember-card-")?.strip_suffix(".json")?;
    (hash.bytes().all(|it| it.is_ascii_hexdigit())).then(|| name.into())
}
