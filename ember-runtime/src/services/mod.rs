//! What Ember does for apps that they never call for.

mod avatars;
mod guide;
mod kept_variables;
mod libraries;
mod outside_code;

pub use guide::{GUIDE, VARIABLE_RULES, declines_guide};
pub use kept_variables::SharedTableTask;

use crate::kernel::Registrar;

pub fn register(all: &mut impl Registrar) {
    // First, since what an app needs of all else depends on its outside code.
    all.add::<outside_code::OutsideCode>();
    all.add::<libraries::Libraries>();
    all.add::<avatars::Avatars>();
    all.add::<guide::Guide>();
    all.add::<kept_variables::KeptVariables>();
}
