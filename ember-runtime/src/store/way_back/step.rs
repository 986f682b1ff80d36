//! What one call of an app did to the chat, by the stamps of the swipes that it touched.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::message::{Message, Swipe};
use super::text::TextChange;
use super::values::ValueChange;
use crate::protocol::Millis;
use crate::text::short_hash;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct UndoEntry {
    /// No two steps of a chat have the same.
    pub at: Millis,
    pub edited: Vec<Edited>,
    pub added: Vec<Added>,
    pub deleted: Vec<Deleted>,
    /// Edits from the first version of the history, which had no stamps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unstamped: Vec<Unstamped>,
    /// It has been undone, and this is what had no target.
    pub is_left_over: bool,
}

/// Each `index` is the message's number at the time, which is what the user was told.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Edited {
    pub index: usize,
    /// Of the swipe that was selected afterwards.
    pub stamp: String,
    pub heading: Option<ValueChange>,
    /// The stamp of the swipe that was selected before, if that was another.
    pub selected: Option<String>,
    pub texts: Vec<(String, TextChange)>,
    pub tables: Vec<(String, ValueChange)>,
    pub added_swipes: Vec<Added>,
    pub removed_swipes: Vec<Swipe>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Added {
    pub index: usize,
    pub stamp: String,
    /// Of its text.
    pub hash: String,
}

/// Messages that followed each other, with the stamps of their neighbours.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deleted {
    pub index: usize,
    pub messages: Vec<Value>,
    pub previous: Option<String>,
    pub next: Option<String>,
}

/// A message as a change left it, and the host's fields as they were unless it was added.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unstamped {
    pub index: usize,
    #[serde(default)]
    pub sent_at: Value,
    pub hash: u64,
    pub before: Option<Value>,
}

impl Added {
    pub fn of(index: usize, stamp: String, swipe: &Swipe) -> Self {
        let hash = short_hash(&[&swipe.text]);
        Self { index, stamp, hash }
    }

    pub fn is_untouched(&self, swipe: &Swipe) -> bool {
        self.hash == short_hash(&[&swipe.text])
    }
}

impl Edited {
    /// `None` if nothing has changed. `stamp` gives the stamp of one of the swipes, by its number.
    pub fn between(
        index: usize,
        was: &Message,
        left: &Message,
        mut stamp: impl FnMut(usize) -> String,
    ) -> Option<Self> {
        let heading = ValueChange::between(&was.heading, &left.heading);
        let mut edit = Self {
            index,
            heading,
            ..Self::default()
        };
        for (number, new) in left.swipes.iter().enumerate() {
            let Some(old) = was.swipes.get(number) else {
                edit.added_swipes.push(Added::of(index, stamp(number), new));
                continue;
            };
            if old.text != new.text {
                let change = TextChange::between(&old.text, &new.text);
                edit.texts.push((stamp(number), change));
            }
            let change = ValueChange::between(&old.variables, &new.variables);
            edit.tables.extend(change.map(|it| (stamp(number), it)));
        }
        edit.removed_swipes = was.swipes.iter().skip(left.swipes.len()).cloned().collect();
        if was.selected != left.selected {
            edit.selected = Some(match was.selected.checked_sub(left.swipes.len()) {
                None => stamp(was.selected),
                Some(nth) => {
                    let own = edit.removed_swipes[nth].stamp().map(str::to_owned);
                    let own = own.unwrap_or_else(|| short_hash(&[&stamp(left.selected)]));
                    edit.removed_swipes[nth].set_stamp(&own);
                    own
                }
            });
        }
        let has_changed = edit.heading.is_some()
            || edit.selected.is_some()
            || was.swipes.len() != left.swipes.len()
            || edit.texts.len() + edit.tables.len() > 0;
        has_changed.then(|| Self {
            stamp: stamp(left.selected),
            ..edit
        })
    }

    /// The texts that only this record still has.
    pub fn earlier_texts(&self) -> impl Iterator<Item = String> {
        let removed = self.removed_swipes.iter().map(|it| it.text.clone());
        self.texts.iter().filter_map(|it| it.1.was()).chain(removed)
    }
}

impl UndoEntry {
    pub fn is_empty(&self) -> bool {
        self.edited.len() + self.added.len() + self.deleted.len() + self.unstamped.len() == 0
    }
}
