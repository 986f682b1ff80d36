//! Brings the user's answers in line with the cards that are really there.

use std::collections::{BTreeSet, HashMap};

use ember_policy::Card;

use super::Settings;
use crate::chat::identity::{avatar_of, character_key};
use crate::kernel::{Kernel, Party, Review};
use crate::protocol::{CardData, CharacterData, Options};

/// For all the user's cards, as the page starts.
pub fn follow_characters(kernel: &mut Kernel, settings: &Settings, characters: Vec<CharacterData>) {
    let card = |it: CharacterData| {
        let card = Card {
            created: it.created,
            replaces: None,
            lorebooks: it.lorebook.into_iter().collect(),
        };
        (it.avatar, card)
    };
    follow(
        kernel,
        settings,
        &characters.into_iter().map(card).collect(),
    );
}

/// For the open chat's cards, before their apps begin.
pub fn follow_open_cards(kernel: &mut Kernel, settings: &Settings, cards: &[CardData]) {
    let card = |it: &CardData| {
        let card = Card {
            created: it.created,
            replaces: it.replaces,
            lorebooks: it.lorebook.iter().cloned().collect(),
        };
        (it.avatar.clone(), card)
    };
    follow(kernel, settings, &cards.iter().map(card).collect());
    // The answers in a group's chat are no one card's.
    let chat = kernel.state.chats.open.as_ref().map(|it| it.key.clone());
    if let Some(chat) = chat.filter(|it| avatar_of(it).is_none()) {
        let lorebooks = BTreeSet::from_iter(cards.iter().filter_map(|it| it.lorebook.clone()));
        kernel.change_grants(|grants| {
            grants.name_lorebooks(|key| (key == chat).then_some(&lorebooks))
        });
    }
}

/// A site that a card may contact while it sees nothing of the story is asked about again when a
/// later version does. This records that for answers that do not say.
pub fn note_cards_without_story(kernel: &mut Kernel) {
    let grants = &kernel.state.grants;
    let is_blind = |review: &&Review| {
        let subject = review.subject();
        // What its outside code reads is not known yet.
        !subject.reads_story
            && !review
                .blocks()
                .iter()
                .any(|it| it.shows(|it| !it.outside.is_empty()))
    };
    // Asked first, since it takes no look at a card's code.
    let has_sites = |review: &&Review| {
        let key = character_key(&review.card.avatar);
        (grants.decisions.iter())
            .any(|it| it.chat == key && it.origins.len() > it.without_story.len())
    };
    let blind = kernel.state.reviews().filter(has_sites).filter(is_blind);
    for subject in Vec::from_iter(blind.map(|it| it.subject().clone())) {
        kernel.change_grants(|grants| grants.note_without_story(&subject));
    }
}

fn follow(kernel: &mut Kernel, settings: &Settings, cards: &HashMap<String, Card>) {
    let card_of = |key: &str| cards.get(&avatar_of(key)?);
    kernel.change_grants(|grants| {
        grants.follow_cards(card_of);
        grants.name_lorebooks(|key| Some(&card_of(key)?.lorebooks));
    });
    let state = &mut kernel.state;
    let options = with_helper_cards(state.options.clone(), cards);
    if options != state.options {
        settings.change(&mut state.options, options, &mut state.effects);
    }
}

/// Leaving a card to Tavern Helper is the widest answer of all.
fn with_helper_cards(mut options: Options, cards: &HashMap<String, Card>) -> Options {
    options.left_to_helper.retain(|avatar| {
        let Some(card) = cards.get(avatar) else {
            return true;
        };
        let created = options
            .helper_cards
            .entry(avatar.clone())
            .or_insert(card.created);
        if Some(*created) == card.replaces {
            *created = card.created;
        }
        *created >= card.created
    });
    (options.helper_cards).retain(|avatar, _| options.left_to_helper.contains(avatar));
    options
}
