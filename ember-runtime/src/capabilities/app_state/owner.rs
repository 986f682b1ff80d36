//! Whose state is whose, and how much one owner may keep.

use ember_text::text;

use crate::kernel::App;
use crate::limits;
use crate::refusal::Refusal;
use crate::story::STATE_PREFIX;

/// The name that an app's state is filed under.
pub fn owner_of(app: &App) -> String {
    app.found.state_id().map_or_else(
        || format!("{}#{}", app.owner.stamp(), app.owner.ordinal()),
        str::to_owned,
    )
}

pub fn chat_prefix(owner: &str) -> String {
    format!("chat/{owner}/")
}

pub fn story_prefix(owner: &str) -> String {
    format!("{STATE_PREFIX}{owner}/")
}

/// The stamp of the swipe without which an entry of the store means nothing.
pub fn stamp_in(key: &str) -> Option<&str> {
    let mut parts = key.split('/');
    match (parts.next()?, parts.next()?) {
        ("step", _) => parts.next(),
        ("chat" | "inherited", owner) => owner.split_once('#').map(|it| it.0),
        _ => None,
    }
}

/// `sizes` are the bytes of JSON of each value that an owner would have in one scope.
pub fn check_limits(sizes: impl Iterator<Item = usize>) -> Result<(), Refusal> {
    let (keys, bytes) = sizes.fold((0, 0), |(keys, bytes), size| (keys + 1, bytes + size));
    if keys > limits::STATE_KEYS {
        return Err(Refusal::OverLimit(text!(
            "an app keeps at most {} keys",
            limits::STATE_KEYS
        )));
    }
    if bytes > limits::STATE_TOTAL {
        return Err(Refusal::OverLimit(text!(
            "an app keeps at most {} bytes of JSON",
            limits::STATE_TOTAL
        )));
    }
    Ok(())
}
