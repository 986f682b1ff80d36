//! Reviews for code that is no app. It stands in a card, a lorebook or a preset, and becomes known
//! only after the chat has opened.

use std::collections::BTreeSet;

use ember_format::Permission;
use ember_policy::Need;

use super::owner::CardName;
use super::party::{Party, RequestKind};
use super::review::{Declared, Review};
use super::state::State;
use crate::protocol::{AppId, Holder, SlotId};

impl State {
    pub(super) fn review_for(&self, holder: &Holder) -> Option<&Review> {
        self.reviews().find(|it| it.holder == *holder)
    }

    /// Adds to what the holder's review asks about. Gives the review's slot if it had no place yet.
    ///
    /// A card that has been reviewed goes on running while the new question is open.
    pub(super) fn widen_review(
        &mut self,
        holder: &Holder,
        needs: &BTreeSet<Permission>,
    ) -> Option<SlotId> {
        let id = match self.review_for(holder) {
            Some(review)
                if needs
                    .iter()
                    .all(|it| review.declared.permissions.contains(it)) =>
            {
                return None;
            }
            Some(review) => review.id,
            None => self.begin_own_review(holder)?,
        };
        let review = self.review_mut(id)?;
        let had_question = review.subject().permissions.is_superset(needs) && review.is_asked_first;
        review.declared.permissions.extend(needs);
        review.subject.take();
        review.is_answered = review.is_done();
        let had_place = std::mem::replace(&mut review.is_asked_first, true);
        let (slot, is_answered, subject) =
            (review.slot, review.is_answered, review.subject().clone());
        let question = self.grants.question(&subject, &Need::Nothing);
        if !had_question && self.grants.is_open(&subject, &question) {
            self.withdraw_request(id, |it| matches!(it, RequestKind::Permissions(_)));
            if is_answered {
                self.ask_permissions(id, question, RequestKind::Permissions);
            }
        }
        (!had_place).then_some(slot)
    }

    /// A card of the open chat has its review already.
    fn begin_own_review(&mut self, holder: &Holder) -> Option<AppId> {
        let (Holder::Lorebook { name } | Holder::Preset { name }) = holder else {
            return None;
        };
        let chat = self.chats.open.as_ref()?.key.clone();
        let title = CardName {
            name: name.clone(),
            ..CardName::default()
        };
        let slot = SlotId::MAX - self.fresh_number();
        let id = self
            .begin_review(
                chat,
                title,
                slot,
                Vec::new(),
                Declared::default(),
                Vec::new(),
            )
            .id;
        self.review_mut(id)?.holder = holder.clone();
        Some(id)
    }
}
