//! The order of the story, and a lasting name for each message in it.
//!
//! SillyTavern's messages have no id, and their positions shift. A message with apps gets a
//! stamp. The stamp is derived from the message and not random, so that it comes out the same
//! if the page is reloaded before the chat is saved; any save that changes what it was derived
//! from also carries the stamp.

use std::collections::{HashMap, HashSet};

use crate::limits;
use crate::protocol::{Effect, Mark, MessageView, PageView};
use crate::text::short_hash;

#[derive(Default)]
pub(crate) struct Timeline {
    /// False for a chat that has opened, and whose messages have yet to be reported.
    pub is_read: bool,
    authors: String,
    /// The stamps of the selected swipes.
    positions: HashMap<String, usize>,
    /// The stamps of all swipes.
    stamps: HashSet<String>,
}

impl Timeline {
    /// Reads the page, and puts right each stamp that is missing or not its message's own.
    pub fn read(
        page: &mut PageView,
        has_apps: impl Fn(&MessageView) -> bool,
        effects: &mut Vec<Effect>,
    ) -> Self {
        let stamp_of = |message: &MessageView| message.mark.as_ref()?.stamp.clone();
        let mut taken: HashSet<String> = page.messages.iter().filter_map(stamp_of).collect();
        let mut positions = HashMap::new();
        for message in &mut page.messages {
            let stored = stamp_of(message);
            // A new swipe inherits its predecessor's mark, and a copied message its original's.
            let own = stored.clone().filter(|stamp| {
                is_stamp(stamp) && !is_inherited(message, stamp) && !positions.contains_key(stamp)
            });
            let stamp = own.or_else(|| has_apps(message).then(|| mint(message, &mut taken)));
            if stamp != stored {
                let mark = Mark {
                    stamp: stamp.clone(),
                    ..message.mark.take().unwrap_or_default()
                };
                effects.push(Effect::Mark {
                    message: message.index,
                    mark: mark.clone(),
                });
                message.mark = Some(mark);
            }
            positions.extend(stamp.map(|stamp| (stamp, message.index)));
        }
        let swipes = page
            .messages
            .iter()
            .flat_map(|it| it.swipe_stamps.iter().flatten());
        Self {
            is_read: true,
            stamps: swipes.chain(positions.keys()).cloned().collect(),
            authors: std::mem::take(&mut page.authors),
            positions,
        }
    }

    pub fn position(&self, stamp: &str) -> Option<usize> {
        self.positions.get(stamp).copied()
    }

    /// Whether any swipe of any message has this stamp.
    pub fn has_stamp(&self, stamp: &str) -> bool {
        self.stamps.contains(stamp)
    }

    /// The stamps of the swipes that have been deleted.
    pub fn deleted_since(&self, before: &Self) -> Vec<String> {
        before
            .stamps
            .iter()
            .filter(|it| !self.has_stamp(it))
            .cloned()
            .collect()
    }

    pub fn is_user(&self, index: usize) -> bool {
        self.authors.as_bytes().get(index) == Some(&b'u')
    }

    pub fn is_recent(&self, index: usize) -> bool {
        index + limits::RECENT_MESSAGES >= self.authors.len()
    }

    /// Whether the user has spoken since this message, and been answered.
    pub fn has_moved_on_from(&self, index: usize) -> bool {
        self.authors
            .get(index + 1..)
            .is_some_and(|later| later.contains("uc"))
    }

    pub fn has_reply_after(&self, index: usize) -> bool {
        self.authors.rfind('c') > Some(index)
    }

    pub fn last_user_message(&self) -> Option<usize> {
        self.authors.rfind('u')
    }

    pub fn length(&self) -> usize {
        self.authors.len()
    }

    /// The messages that were moved, as opposed to shifted by a deletion or an insertion.
    pub fn moved_since(&self, before: &Self) -> Vec<String> {
        if self.length() != before.length() {
            return Vec::new();
        }
        let moved = |stamp: &&String| {
            before
                .position(stamp)
                .is_some_and(|it| it != self.positions[*stamp])
        };
        self.positions.keys().filter(moved).cloned().collect()
    }
}

fn is_inherited(message: &MessageView, stamp: &str) -> bool {
    let mut earlier = message.swipe_stamps.iter().take(message.swipe).flatten();
    earlier.any(|it| it == stamp)
}

fn is_stamp(text: &str) -> bool {
    text.len() == 24 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn mint(message: &MessageView, taken: &mut HashSet<String>) -> String {
    let mut stamp = short_hash(&[
        &message.origin,
        &format!("{} {}", message.index, message.swipe),
    ]);
    while is_inherited(message, &stamp) || !taken.insert(stamp.clone()) {
        stamp = short_hash(&[&stamp]);
    }
    stamp
}
