//! Ember 4's history of repairs.
//!
//! A rollback is not written into it. Each repair names the text that it left, so the text alone
//! says which one stands.

use ember_format::Block;

use super::raw_object::Object;
use crate::protocol::{StoredMessage, UiError};

/// The message as it was before the latest standing repair of this block.
pub(crate) fn undo(block: &Block, message: &StoredMessage) -> Result<String, UiError> {
    let repairs = Object::list(message.earlier_repairs.as_deref().unwrap_or_default());
    let revision = revision(message);
    let mut error = UiError::NothingToRollBack;
    for repair in repairs.iter().rev() {
        let source = repair.text("repairedSource").unwrap_or_default();
        if repair.json("rolledBackAt") != "null"
            || !source.trim().lines().eq(block.source().trim().lines())
        {
            continue;
        }
        if repair.text("revisionAfter").as_ref() == Some(&revision) {
            return repair
                .text("beforeMessage")
                .ok_or(UiError::HistoryUnreadable);
        }
        error = UiError::MessageChanged;
    }
    Err(error)
}

/// 32-bit FNV-1a over UTF-16 units.
fn revision(message: &StoredMessage) -> String {
    let text = format!("{}:{}", message.swipe, message.text);
    let mix = |hash: u32, unit| (hash ^ u32::from(unit)).wrapping_mul(0x0100_0193);
    format!("{:x}", text.encode_utf16().fold(0x811c_9dc5, mix))
}
