//! Gives new values to the status bars that read theirs only once.
//!
//! MVU draws a message again after it has changed the variables, so many bars listen for nothing.

use crate::kernel::{App, Context};

/// How an app's code hears of new values.
const LISTENS: [&str; 3] = ["UPDATE_ENDED", "update_ended", "variables.watch"];

/// Starts those of this message again. One that the player has used keeps its screen, unless
/// `is_players_wish` says that they have turned from it to change a value.
pub fn start_again(message: Option<usize>, is_players_wish: bool, cx: &mut Context) {
    let is_outdated = |app: &&App| {
        let listens = |code: &str| LISTENS.iter().any(|it| code.contains(it));
        app.is_in_message()
            && Some(app.owner.index()) == message
            && app.frame().is_some()
            && (is_players_wish || app.touched.is_none())
            && !app.holds_message
            && !cx.has_open_calls(app.id)
            && app.found.shows(|it| it.tavern_helper)
            && !listens(&app.found.block.body)
    };
    for app in Vec::from_iter(cx.apps().filter(is_outdated).map(|it| it.id)) {
        cx.restart(app);
    }
}
