//! Which apps the player has pinned to the panel. A pin follows the newest message that has its app.

use std::cmp::Reverse;

use crate::chat::identity::address_of;
use crate::kernel::{App, State};
use crate::limits;
use crate::protocol::{AppId, Pin};
use crate::text::short_hash;

/// The pins after the player has pinned this app, or let go of it.
pub fn toggled(state: &State, id: AppId) -> Option<Vec<Pin>> {
    let app = state.app(id).filter(|it| it.is_in_message())?;
    let (mut pins, owner) = (state.options.pins.clone(), owner(state)?);
    pins.retain(|it| it.owner != owner || !is_for(it, app));
    if !app.is_pinned {
        pins.push(Pin {
            owner,
            exact: exact_name(app),
            sketch: app.found.sketch().to_vec(),
        });
    }
    pins.drain(..pins.len().saturating_sub(limits::PINS));
    Some(pins)
}

pub fn arrange(state: &mut State) {
    let owner = owner(state);
    let own = |pin: &&Pin| Some(&pin.owner) == owner.as_ref();
    let newest = |pin: &Pin| {
        let apps = state
            .apps()
            .filter(|it| it.is_in_message() && is_for(pin, it));
        let newest = apps.max_by_key(|it| (it.owner.index(), Reverse(it.owner.ordinal())));
        newest.map(|it| it.id)
    };
    let pinned: Vec<_> = state
        .options
        .pins
        .iter()
        .filter(own)
        .filter_map(newest)
        .collect();
    let moving = state
        .apps()
        .filter(|it| it.is_pinned != pinned.contains(&it.id));
    for id in moving.map(|it| it.id).collect::<Vec<_>>() {
        state.set_pinned(id, pinned.contains(&id));
    }
}

/// The open chat's group or character, in all of whose chats a pin holds.
fn owner(state: &State) -> Option<String> {
    let address = address_of(&state.chats.open.as_ref()?.key).unwrap_or_default();
    Some(address.group.or(address.character).unwrap_or_default())
}

fn exact_name(app: &App) -> Option<String> {
    let own_code = || app.owner.card().map(|_| app.found.digest());
    (app.found.state_id().or_else(own_code)).map(|it| short_hash(&[it]))
}

/// A status bar that a regex script or the model fills in is mostly the same in every message.
fn is_for(pin: &Pin, app: &App) -> bool {
    let is_alike = || {
        let sketch = app.found.sketch();
        let shared = sketch.iter().filter(|it| pin.sketch.contains(it)).count();
        3 * shared >= 2 * sketch.len().max(pin.sketch.len())
    };
    app.found.block.closed && exact_name(app) == pin.exact && (pin.exact.is_some() || is_alike())
}
