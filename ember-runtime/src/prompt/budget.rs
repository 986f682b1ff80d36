//! Which entries the host's budget for lore must not cut.
//!
//! MVU raises that budget to the whole context, so its cards bring more lore than the usual
//! quarter holds. Ember leaves the user's setting alone. But without its rules and its variables
//! a card's story stops, so those are sent whatever else is not.

use crate::kernel::Context;
use crate::story::mvu_review;

const IN_TITLE: [&str; 3] = ["[mvu_update]", "变量", "變量"];
const IN_CONTENT: [&str; 6] = [
    "<updatevariable",
    "<jsonpatch",
    "<json_patch",
    "_.set(",
    "_message_variable::",
    "status_current_variable",
];

pub fn has_updater(cx: &Context) -> bool {
    mvu_review(cx).is_some()
}

/// Whether an entry of a card's lorebook shows the variables, or teaches how to change them.
pub fn serves_the_variables(title: &str, content: &str) -> bool {
    let has_any = |text: &str, signs: &[&str]| {
        let text = text.to_ascii_lowercase();
        signs.iter().any(|it| text.contains(it))
    };
    let prints_them_all = content.contains("stringify(") && content.contains("stat_data");
    has_any(title, &IN_TITLE) || has_any(content, &IN_CONTENT) || prints_them_all
}
