//! The player's choice of a second model.

use crate::kernel::Context;

/// Whether the player has chosen a second model to keep the variables.
pub fn keeps_books(cx: &Context) -> bool {
    cx.options().second_model.is_some()
}
