//! What a second model is asked about a reply, and how its answer is read.

use crate::kernel::Context;

/// Whether the player has chosen a second model to keep the variables.
pub fn keeps_books(cx: &Context) -> bool {
    cx.options().second_model.is_some()
}
