//! The repairs that stand in one swipe, and undoing them.
//!
//! The history is in the message's `extra`, which a new swipe inherits and a stranger may have
//! written. So a repair counts only under its swipe's stamp.

use ember_format::{Block, scan};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::kernel::App;
use crate::migrate::ember4_repairs;
use crate::protocol::{Millis, Rewrite, StoredMessage, UiError};
use crate::store::way_back::text::{TextChange, common_ends};
use crate::text::{short_hash, utf16_len};

const VERSION: u32 = 1;

/// The code that this app's latest standing repair has replaced.
pub(crate) fn earlier_source(app: &App, message: &StoredMessage) -> Option<String> {
    let repairs = read(app, message).unwrap_or_default();
    let Some(at) = latest(&repairs, app, &message.text) else {
        return ember4_repairs::standing(&app.found.block, message)?.original_source;
    };
    let (repair, start) = (&repairs[at], repairs[at]["start"].as_u64()? as usize);
    let whole = change_of(repair, &message.text).and_then(|it| {
        let block = scan(&it.was()?)
            .into_iter()
            .rfind(|it| it.span.start <= start);
        Some(block?.body)
    });
    whole.or_else(|| Some(repair["replaced"].as_str()?.into()))
}

/// `block` is the app's in the `repaired` text.
pub(super) fn add(
    app: &App,
    message: &StoredMessage,
    (repaired, block): (&str, &Block),
    now: Millis,
) -> Result<Rewrite, UiError> {
    let mut repairs = read(app, message)?;
    let mut repair = json!(TextChange::between(&message.text, repaired));
    repair["stamp"] = json!(app.owner.stamp());
    repair["app"] = json!(app.owner.ordinal());
    repair["block"] = json!(short_hash(&[&block.body]));
    repair["at"] = json!(now);
    repairs.push(repair);
    Ok(rewrite(&message.text, repaired, Some(repairs)))
}

pub(super) fn roll_back(app: &App, message: &StoredMessage) -> Result<Rewrite, UiError> {
    let (mut repairs, text) = (read(app, message)?, &message.text);
    let Some(at) = latest(&repairs, app, text) else {
        let repair = ember4_repairs::standing(&app.found.block, message);
        let before = repair
            .ok_or(UiError::NothingToRollBack)?
            .undone(&app.found.block, message)?;
        return Ok(rewrite(text, &before, None));
    };
    let change = change_of(&repairs.remove(at), text).ok_or(UiError::EditedSinceRepair)?;
    let before = change.take_back(text).ok_or(UiError::HistoryUnreadable)?;
    // Two versions of a line of code are no program.
    if before.keeps_both {
        return Err(UiError::EditedSinceRepair);
    }
    Ok(rewrite(text, &before.text, Some(repairs)))
}

/// A repair is found by the code that it left, and after an edit of that by the app's place.
fn latest(repairs: &[Value], app: &App, text: &str) -> Option<usize> {
    let hashes = Vec::from_iter(scan(text).iter().map(|it| short_hash(&[&it.body])));
    let own = short_hash(&[&app.found.block.body]);
    repairs.iter().rposition(|repair| {
        let is_in_place = repair["app"] == app.owner.ordinal();
        match hashes.iter().filter(|it| repair["block"] == **it).count() {
            1 if hashes.contains(&own) => repair["block"] == own,
            _ => is_in_place,
        }
    })
}

/// Earlier versions kept only a hash of the text that a repair left.
fn change_of(repair: &Value, text: &str) -> Option<TextChange> {
    let mut repair = repair.clone();
    if repair["result"] == short_hash(&[text]) {
        repair["left"] = text.into();
    }
    TextChange::deserialize(&repair).ok()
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
