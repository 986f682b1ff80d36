//! Keeps answers with the card that they were given for, whatever becomes of its file name.

use std::collections::BTreeSet;

use crate::grants::Grants;

/// The card that has some file name now.
#[derive(Clone, Debug, Default)]
pub struct Card {
    /// As `card` in a [`Subject`](crate::Subject).
    pub created: u64,
    /// The same of the card that the user has just replaced with this one, as its next version.
    pub replaces: Option<u64>,
    /// As in a [`Subject`](crate::Subject).
    pub lorebooks: BTreeSet<String>,
}

impl Grants {
    /// Drops the answers for cards whose file name a later card has taken. An answer that names no
    /// card is taken to be for the one that is there now.
    ///
    /// `card_of` gives the card of a chat's or a character's key, if that is known.
    pub fn follow_cards<'a>(&mut self, card_of: impl Fn(&str) -> Option<&'a Card>) {
        let follow = |key: &str, created: &mut Option<u64>| {
            let Some(card) = card_of(key) else {
                return true;
            };
            if created.is_none() || *created == card.replaces {
                *created = Some(card.created);
            }
            // An answer for a later card is from a tab that knows more than this one.
            *created >= Some(card.created)
        };
        (self.decisions).retain_mut(|it| follow(&it.chat, &mut it.card));
        self.rules.retain_mut(|it| follow(&it.chat, &mut it.card));
    }

    /// An answer about lorebooks that names none is taken to be for those that its key has now.
    pub fn name_lorebooks<'a>(&mut self, of: impl Fn(&str) -> Option<&'a BTreeSet<String>>) {
        let decisions = (self.decisions.iter_mut())
            .filter(|it| it.permissions.keys().any(|it| it.reaches_lorebooks()))
            .map(|it| (&it.chat, &mut it.lorebooks));
        let rules = (self.rules.iter_mut())
            .filter(|it| it.permission.reaches_lorebooks())
            .map(|it| (&it.chat, &mut it.lorebooks));
        for (key, lorebooks) in decisions.chain(rules).filter(|it| it.1.is_none()) {
            *lorebooks = of(key).cloned();
        }
    }
}
