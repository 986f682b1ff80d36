//! A card's review: one question for all its scripts and front ends, before any of them starts.

use std::cell::OnceCell;
use std::rc::Rc;

use ember_broker::Rules;
use ember_format::Permission;
use ember_format::card_parts::Guide;
use ember_policy::Subject;
use serde_json::{Map, Value};

use super::block::FoundBlock;
use super::owner::CardName;
use super::party::{Dialogue, Party, any_reads_page, card_identity, holder_identity, with_needs};
use crate::protocol::{AppId, Holder, SlotId};

/// A card of the open chat as a whole, or a lorebook or preset with templates. It has no frame and runs no code.
pub struct Review {
    pub id: AppId,
    pub slot: SlotId,
    pub holder: Holder,
    /// Of a lorebook or a preset, only the name.
    pub card: CardName,
    pub declared: Declared,
    /// The apps that it has in the background.
    pub scripts: Vec<AppId>,
    /// A card with scripts or variables asks as the chat opens. Any other waits for a call.
    pub is_asked_first: bool,
    pub dialogue: Dialogue,
    pub(super) is_answered: bool,
    pub(super) chat: String,
    /// Its scripts and front ends.
    pub(super) parts: Rc<[Rc<FoundBlock>]>,
    pub(super) rules: Rc<Rules>,
    pub(super) subject: OnceCell<Rc<Subject>>,
}

/// What a card says of itself, beside its code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declared {
    /// The initial values of the variables in its Ember parts.
    pub variables: Option<Map<String, Value>>,
    /// The set-up of a tracker, as it is written there.
    pub tracker: Option<Value>,
    /// `None` if it has no Ember parts.
    pub guide: Option<Guide>,
    pub has_helper_scripts: bool,
    /// What that takes.
    pub permissions: Vec<Permission>,
}

impl Review {
    /// Whether it has nothing left to ask, so that the card's parts may start.
    pub fn is_done(&self) -> bool {
        self.is_answered || !self.is_asked_first
    }
}

impl Party for Review {
    fn id(&self) -> AppId {
        self.id
    }

    fn chat(&self) -> &str {
        &self.chat
    }

    fn card(&self) -> Option<&CardName> {
        matches!(self.holder, Holder::Card { .. }).then_some(&self.card)
    }

    fn blocks(&self) -> &[Rc<FoundBlock>] {
        &self.parts
    }

    fn subject(&self) -> &Rc<Subject> {
        self.subject.get_or_init(|| {
            let identity = holder_identity(&self.holder, &self.card.name)
                .unwrap_or_else(|| card_identity(&self.card));
            let mut subject = with_needs(identity, &self.parts, &self.rules);
            for code in self.parts.iter().filter_map(|it| it.code().ok()) {
                subject.permissions.extend(code.analysis.card_permissions());
            }
            // The scripts are the first parts.
            let scripts = self.parts.iter().take(self.scripts.len());
            let for_helper = scripts.filter(|_| self.declared.has_helper_scripts);
            for code in for_helper.filter_map(|it| it.code().ok()) {
                (subject.permissions).extend(code.analysis.page_use.permissions());
            }
            subject.reads_story |= any_reads_page(&self.parts);
            subject.permissions.extend(&self.declared.permissions);
            Rc::new(subject)
        })
    }

    fn dialogue(&self) -> &Dialogue {
        &self.dialogue
    }
}
