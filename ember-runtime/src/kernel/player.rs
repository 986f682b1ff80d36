//! The user as a party, for what Ember does to a chat at their own wish and for no card.

use std::rc::Rc;

use ember_format::Permission;
use ember_policy::Subject;

use super::block::FoundBlock;
use super::owner::CardName;
use super::party::{Dialogue, Party};
use crate::protocol::AppId;

/// It has no code and no frame, so no call can be credited to it.
pub struct Player {
    subject: Rc<Subject>,
    dialogue: Dialogue,
}

impl Player {
    /// The numbers of apps and reviews start after it.
    pub(super) const ID: AppId = 0;

    pub fn in_chat(key: &str) -> Self {
        let subject = Subject {
            chat: key.into(),
            permissions: [Permission::VariablesWrite].into(),
            is_player: true,
            ..Subject::default()
        };
        Self {
            subject: Rc::new(subject),
            dialogue: Dialogue::default(),
        }
    }
}

impl Party for Player {
    fn id(&self) -> AppId {
        Self::ID
    }

    fn chat(&self) -> &str {
        &self.subject.chat
    }

    fn card(&self) -> Option<&CardName> {
        None
    }

    fn blocks(&self) -> &[Rc<FoundBlock>] {
        &[]
    }

    fn subject(&self) -> &Rc<Subject> {
        &self.subject
    }

    fn dialogue(&self) -> &Dialogue {
        &self.dialogue
    }
}
