//! The repairs that stand in one swipe, and undoing them.
//!
//! The history is in the message's `extra`, which a new swipe inherits and a stranger may have
//! written. So a repair counts only under its swipe's stamp and for the very text that it left.

use serde_json::{Value, json};

use crate::kernel::App;
use crate::migrate::ember4_repairs;
use crate::protocol::{Millis, Rewrite, StoredMessage, UiError};
use crate::text::{short_hash, utf16_len};

const VERSION: u32 = 1;

/// Whether this app's block is as a repair left it, or was until the message changed.
pub(crate) fn stands(app: &App, message: &StoredMessage) -> bool {
    let ours = read(app, message).unwrap_or_default();
    ours.iter().any(|it| it["app"] == app.owner.ordinal())
        || ember4_repairs::undo(&app.found.block, message) != Err(UiError::NothingToRollBack)
}

pub(super) fn add(
    app: &App,
    message: &StoredMessage,
    repaired: &str,
    now: Millis,
) -> Result<Rewrite, UiError> {
    let mut repairs = read(app, message)?;
    let (start, tail) = common_ends(&message.text, repaired);
    repairs.push(json!({
        "stamp": app.owner.stamp(),
        "app": app.owner.ordinal(),
        "at": now,
        "result": short_hash(&[repaired]),
        "start": start,
        "end": repaired.len() - tail,
        "replaced": message.text[start..message.text.len() - tail],
    }));
    Ok(rewrite(&message.text, repaired, Some(repairs)))
}

pub(super) fn roll_back(app: &App, message: &StoredMessage) -> Result<Rewrite, UiError> {
    let mut repairs = read(app, message)?;
    let is_ours = |it: &Value| it["app"] == app.owner.ordinal();
    let text = &message.text;
    let is_current = |it: &Value| it["result"] == short_hash(&[text]);
    let later = repairs
        .last()
        .is_some_and(|it| !is_ours(it) && is_current(it));
    if !repairs.iter().any(is_ours) {
        return match ember4_repairs::undo(&app.found.block, message) {
            Ok(before) => Ok(rewrite(text, &before, None)),
            Err(UiError::MessageChanged) if later => Err(UiError::LaterRepair),
            Err(error) => Err(error),
        };
    }
    if later {
        return Err(UiError::LaterRepair);
    }
    let last = repairs
        .pop()
        .filter(is_current)
        .ok_or(UiError::MessageChanged)?;
    let offset = |name| usize::try_from(last[name].as_u64()?).ok();
    let before = || {
        let (head, tail) = (text.get(..offset("start")?)?, text.get(offset("end")?..)?);
        Some([head, last["replaced"].as_str()?, tail].concat())
    };
    let before = before().ok_or(UiError::HistoryUnreadable)?;
    Ok(rewrite(text, &before, Some(repairs)))
}

fn read(app: &App, message: &StoredMessage) -> Result<Vec<Value>, UiError> {
    let Some(json) = &message.repairs else {
        return Ok(Vec::new());
    };
    let stored: Value = serde_json::from_str(json).unwrap_or_default();
    let repairs = stored["repairs"]
        .as_array()
        .filter(|_| stored["version"] == VERSION);
    let mut repairs = repairs.ok_or(UiError::HistoryUnreadable)?.clone();
    repairs.retain(|it| it["stamp"] == app.owner.stamp());
    Ok(repairs)
}

/// Only what differs is replaced, so half an emoji elsewhere, which we never see, stays.
fn rewrite(old: &str, new: &str, repairs: Option<Vec<Value>>) -> Rewrite {
    let (start, tail) = common_ends(old, new);
    Rewrite {
        start: utf16_len(&old[..start]),
        end: utf16_len(&old[..old.len() - tail]),
        text: new[start..new.len() - tail].into(),
        repairs: repairs
            .map(|it| json!({ "version": VERSION, "repairs": Value::Array(it) }).to_string()),
    }
}

/// How many bytes two texts share at the start, and in what is left at the end.
fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let same = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(same).sum();
    let backwards = old[start..].chars().rev().zip(new[start..].chars().rev());
    (start, backwards.map_while(same).sum())
}
