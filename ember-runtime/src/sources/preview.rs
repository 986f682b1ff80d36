//! Runs a repair before it is applied. There is one preview at a time.

use super::tokens::Tokens;
use crate::kernel::{Placement, State};
use crate::protocol::{AppId, SlotId, UiError};

pub fn start(
    state: &mut State,
    tokens: &mut Tokens,
    original: AppId,
    slot: SlotId,
    body: String,
) -> Result<(), UiError> {
    stop(state);
    let original = state.app(original).ok_or(UiError::MessageChanged)?;
    let mut block = original.found.block.clone();
    (block.body, block.closed) = (body, true);
    let token = tokens.remember(block, state.now);
    let found = tokens
        .get(&token)
        .filter(|it| it.is_app())
        .ok_or(UiError::NoLongerAnApp)?;
    state.begin(
        original.owner.clone(),
        Placement::Preview(slot),
        found.clone(),
    );
    Ok(())
}

pub fn stop(state: &mut State) {
    state.end(
        state
            .apps()
            .filter(|it| it.is_preview())
            .map(|it| it.id)
            .collect(),
    );
}
