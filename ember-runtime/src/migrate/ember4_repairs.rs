//! Ember 4's history of repairs.
//!
//! A rollback is not written into it. Each repair names the text that it left, so the text alone
//! says which one stands.

use ember_format::Block;

use super::raw_object::Object;
use crate::protocol::{StoredMessage, UiError};

pub(crate) struct Repair {
    pub original_source: Option<String>,
    /// The whole message before it, if that has not changed since.
    before: Option<String>,
}

/// The latest repair that has left this block as it is.
pub(crate) fn standing(block: &Block, message: &StoredMessage) -> Option<Repair> {
    let repairs = Object::list(message.earlier_repairs.as_deref().unwrap_or_default());
    let revision = revision(message);
    let stands = |repair: &&Object| {
        let source = repair.text("repairedSource").unwrap_or_default();
        repair.json("rolledBackAt") == "null"
            && source.trim().lines().eq(block.source().trim().lines())
    };
    let is_current = |repair: &&Object| repair.text("revisionAfter").as_ref() == Some(&revision);
    let current = repairs.iter().filter(stands).rfind(is_current);
    Some(Repair {
        original_source: (current.or(repairs.iter().rfind(stands))?).text("originalSource"),
        before: current.and_then(|it| it.text("beforeMessage")),
    })
}

impl Repair {
    /// The message without the repair.
    pub fn undone(self, block: &Block, message: &StoredMessage) -> Result<String, UiError> {
        if let Some(before) = self.before {
            return Ok(before);
        }
        let source = self.original_source.ok_or(UiError::HistoryUnreadable)?;
        let mut blocks = ember_format::scan(&message.text);
        blocks.retain(|it| it.body == block.body);
        match &blocks[..] {
            [only] => Ok(ember_format::replace_source(&message.text, only, &source)),
            _ => Err(UiError::EditedSinceRepair),
        }
    }
}

/// 32-bit FNV-1a over UTF-16 units.
fn revision(message: &StoredMessage) -> String {
    let text = format!("{}:{}", message.swipe, message.text);
    let mix = |hash: u32, unit| (hash ^ u32::from(unit)).wrapping_mul(0x0100_0193);
    format!("{:x}", text.encode_utf16().fold(0x811c_9dc5, mix))
}
