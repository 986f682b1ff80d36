//! Ember 4's history of repairs.
//!
//! A rollback is not written into it. Each repair names the text that it left, so the text alone
//! says which one stands.

use ember_format::Block;

use super::Object;
use crate::protocol::{Obstacle, Written};

/// The message as it was before the latest standing repair of this block.
pub(crate) fn undo(block: &Block, message: &Written) -> Result<String, Obstacle> {
    let repairs = Object::list(message.earlier_repairs.as_deref().unwrap_or_default());
    let revision = revision(message);
    let mut obstacle = Obstacle::NothingToRollBack;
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
                .ok_or(Obstacle::HistoryUnreadable);
        }
        obstacle = Obstacle::MessageChanged;
    }
    Err(obstacle)
}

/// 32-bit FNV-1a over UTF-16 units.
fn revision(message: &Written) -> String {
    let text = format!("{}:{}", message.swipe, message.text);
    let mix = |hash: u32, unit| (hash ^ u32::from(unit)).wrapping_mul(0x0100_0193);
    format!("{:x}", text.encode_utf16().fold(0x811c_9dc5, mix))
}
