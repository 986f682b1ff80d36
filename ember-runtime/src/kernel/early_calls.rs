//! An app may start while its message is still being written. Until that ends it can only read.

use ember_format::Permission;

use super::app::App;
use super::capability::{Call, Descriptor};
use crate::limits;
use crate::protocol::Note;
use crate::refusal::Refusal;

/// Keeps the call for when the reply has ended, if it must wait for that, and says whether it did.
pub(super) fn hold(
    app: &mut App,
    descriptor: &Descriptor,
    call: Call,
    request: &str,
) -> Result<bool, Refusal> {
    if !app.owner.is_streaming() {
        return Ok(false);
    }
    // A click would be stale by then.
    if descriptor.click.is_some() {
        return Err(Refusal::Noted(Note::Busy));
    }
    let held = &mut app.frame_mut().ok_or(Refusal::CLOSED)?.early_calls;
    let only_reads = descriptor.permission.is_some_and(Permission::only_reads);
    // No read overtakes a write.
    if only_reads && held.is_empty() {
        return Ok(false);
    }
    let size = held.iter().map(|it| it.1.len()).sum::<usize>();
    if held.len() >= limits::WAITING_CALLS || size > limits::MESSAGE {
        return Err(Refusal::Noted(Note::Busy));
    }
    held.push((call.id, request.into(), call.body_bytes));
    Ok(true)
}
