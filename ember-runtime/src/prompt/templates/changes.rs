//! Stores what templates have done to the variables, once for each reply.
//!
//! The chat keeps the way back from each such change, under the stamp of the message that the reply
//! starts from. Another try at that reply reads the variables without it, and stores only what
//! then differs. So does a try from a later message of the user's, if no reply has come between.

use ember_variables::Patch;
use ember_variables::mvu::table;
use serde_json::{Value, json};

use super::tables::{Scope, Tables};
use super::worksheet::Worksheet;
use crate::capabilities::variables::{TableAddress, TableChange, Writes};
use crate::kernel::{Context, Finished, Happening};
use crate::protocol::ValueKind;
use crate::refusal::Refusal;
use crate::story::{self, Author, table_in};
use crate::text::parse_json;

#[derive(Default)]
pub struct Changes(Writes);

impl Changes {
    pub fn settle(&mut self, cx: &mut Context) {
        self.0.settle(cx);
    }

    pub fn finished(&mut self, finished: Finished, cx: &mut Context) {
        self.0.finished(finished, cx);
    }

    pub fn observe(&mut self, happening: &Happening) {
        if *happening == Happening::ChatOpened {
            self.0.forget_chat();
        }
    }

    /// A change that is refused by now has lasted for this prompt, as one that was never allowed.
    pub fn record(&mut self, worksheet: &Worksheet, cx: &mut Context) {
        let Some(index) = worksheet.message else {
            return;
        };
        for scope in Scope::ALL {
            let after = worksheet.lore.after.json(scope);
            if !after.is_empty() && after != worksheet.stored().json(scope) {
                _ = self.record_scope(scope, index, worksheet, cx);
            }
        }
    }

    fn record_scope(
        &mut self,
        scope: Scope,
        index: usize,
        worksheet: &Worksheet,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let [mut old, base, mut new] =
            [&worksheet.stored(), &worksheet.base, &worksheet.lore.after].map(|it| it.value(scope));
        // Without a writer there is only an earlier try to take back, which any holder may do.
        let holders = worksheet.lore.writers[scope as usize].iter();
        let mut holders = holders.chain(worksheet.active.iter().map(|it| &it.holder));
        let permit = holders.find_map(|it| cx.permit(cx.review_for(it)?, scope.permission()));
        let permit = permit.ok_or(Refusal::REVOKED)?;
        if old == new {
            return Ok(());
        }
        let story = cx.story().ok_or(Refusal::CLOSED)?;
        let stamp = story.stamp(index).ok_or(Refusal::CLOSED)?;
        let piece =
            (scope == Scope::Message && story.is_folded).then(|| story.stamp_of_table(index));
        let way_back = json!(Patch::relative(&new, &base)).to_string();
        cx.write(
            &permit,
            None,
            vec![(format!("{}{stamp}", prefix(scope)), Some(way_back))],
        )?;

        if let Some(piece) = piece.flatten() {
            let (before, after) = (table_in(&old), table_in(&new));
            if before != after {
                story::change(
                    cx,
                    &permit,
                    None,
                    &piece,
                    Author::Template,
                    [&before, &after],
                )?;
            }
            old = parse_json(&worksheet.inputs.own).unwrap_or_default();
            [&mut old, &mut new]
                .into_iter()
                .for_each(|it| table::store(&Value::Null, it));
        } else if scope == Scope::Message {
            old = parse_json(&worksheet.inputs.own).unwrap_or_default();
        }
        let (of, index, swipe) = match scope {
            Scope::Message => (ValueKind::Message, index, worksheet.inputs.swipe.clone()),
            Scope::Chat => (ValueKind::Chat, 0, None),
            Scope::Global => (ValueKind::Global, 0, None),
        };
        let change = TableChange {
            table: TableAddress { of, index, swipe },
            patch: Patch::between(&old, &new),
            is_initial: false,
            base: None,
        };
        match change.patch.is_empty() {
            true => Ok(()),
            false => self.0.begin_unasked(permit, &change, cx),
        }
    }
}

/// The variables as they were before templates changed them for an earlier try at this reply.
pub fn without_earlier_try(worksheet: &Worksheet, cx: &Context) -> Tables {
    let mut tables = worksheet.stored();
    let (Some(message), Some(chat)) = (worksheet.message, cx.open_chat()) else {
        return tables;
    };
    let mut before = chat.story.mirror.messages().iter().take(message + 1);
    let unanswered = before.rposition(|it| it.is_reply()).unwrap_or(0)..=message;
    for scope in Scope::ALL {
        // Each try has taken back the one before it.
        let tries = ways_back(scope, cx).filter(|it| unanswered.contains(&it.0));
        let earlier = tries.max_by_key(|it| it.0);
        if let Some(way_back) = earlier.and_then(|it| serde_json::from_str(it.1).ok()) {
            tables.apply(scope, &way_back);
        }
    }
    tables
}

/// The last message up to this one whose variables templates have written. It has all their keys,
/// which the updater does not carry on to later messages.
pub fn last_written(message: Option<usize>, cx: &Context) -> Option<usize> {
    let positions = ways_back(Scope::Message, cx).map(|it| it.0);
    positions.filter(|it| Some(*it) <= message).max()
}

/// Each with the position of its message.
fn ways_back<'a>(scope: Scope, cx: &'a Context) -> impl Iterator<Item = (usize, &'a str)> {
    cx.open_chat().into_iter().flat_map(move |chat| {
        let entries = chat.store.under(prefix(scope));
        entries.filter_map(move |(stamp, json)| Some((chat.story.mirror.position(stamp)?, json)))
    })
}

fn prefix(scope: Scope) -> &'static str {
    match scope {
        Scope::Message => "template/message/",
        Scope::Chat => "template/chat/",
        Scope::Global => "template/global/",
    }
}
