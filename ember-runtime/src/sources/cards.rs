//! Makes apps of the cards in the open chat: one review for each, and its scripts.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use ember_format::Block;
use ember_format::card::{self, Script};

use super::tokens::Tokens;
use crate::kernel::{CardName, FoundBlock, Life, Owner, Placement, State};
use crate::limits;
use crate::protocol::{CardData, CardView, Effect, SlotId};
use crate::text::{parse_json, short_hash};

#[derive(Default)]
pub struct Cards {
    cards: Vec<Card>,
    user: String,
    /// Which card each block of the chat has been found to belong to. A status bar is in every reply.
    matches: RefCell<HashMap<*const FoundBlock, Match>>,
}

/// The block is held so that no other gets its address.
type Match = (Rc<FoundBlock>, Option<usize>);

struct Card {
    name: CardName,
    in_helper: bool,
    scripts: Vec<Script>,
    front_ends: Vec<Block>,
}

impl Cards {
    /// Takes the cards as they are now. Their apps go on running unless their code has changed.
    pub fn update(
        &mut self,
        cards: Vec<CardData>,
        user: String,
        state: &mut State,
        tokens: &mut Tokens,
    ) {
        let cards: Vec<_> = cards.into_iter().map(Card::read).collect();
        self.user = user;
        self.matches.get_mut().retain(|_, it| it.1.is_some());
        if cards.len() == self.cards.len()
            && cards
                .iter()
                .zip(&self.cards)
                .all(|(new, old)| new.has_code_of(old))
        {
            return;
        }
        // A front end may have become a card's, or have ceased to be. The next look at the page begins them again.
        state.end(state.app_ids());
        self.matches.get_mut().clear();
        self.cards = cards;
        let views = self
            .cards
            .iter()
            .filter_map(|it| it.begin(state, tokens))
            .collect();
        state.effects.push(Effect::ShowCards { cards: views });
    }

    /// The card whose own front end this block is.
    pub fn owner_of(&self, found: &Rc<FoundBlock>) -> Option<CardName> {
        let is_own = |card: &Card| {
            card.front_ends.iter().any(|it| {
                it.form == found.block.form
                    && card::is_same_code(&it.body, &found.block.body, &self.user, &card.name.name)
            })
        };
        if self.cards.iter().all(|it| it.front_ends.is_empty()) {
            return None;
        }
        let mut matches = self.matches.borrow_mut();
        let (_, at) = matches
            .entry(Rc::as_ptr(found))
            .or_insert_with(|| (found.clone(), self.cards.iter().position(is_own)));
        Some(self.cards[(*at)?].name.clone())
    }
}

impl Card {
    fn read(data: CardData) -> Self {
        let extensions = parse_json(&data.extensions).unwrap_or_default();
        let (scripts, mut front_ends) = (
            card::scripts(&extensions),
            card::regex_front_ends(&extensions),
        );
        // Where greetings are all the code there is, each app in them asks for itself.
        if !scripts.is_empty() || !front_ends.is_empty() {
            front_ends.extend(data.greetings.iter().flat_map(|it| card::front_ends(it)));
        }
        Self {
            name: CardName {
                avatar: data.avatar,
                name: data.name,
            },
            in_helper: data.in_helper,
            scripts,
            front_ends,
        }
    }

    fn has_code_of(&self, other: &Self) -> bool {
        fn code(it: &Script) -> (&str, &str, &[String]) {
            (&it.name, &it.source, &it.path)
        }
        (&self.name, self.in_helper, &self.front_ends)
            == (&other.name, other.in_helper, &other.front_ends)
            && self
                .scripts
                .iter()
                .map(code)
                .eq(other.scripts.iter().map(code))
    }

    /// Gives a view unless the card has no scripts.
    fn begin(&self, state: &mut State, tokens: &mut Tokens) -> Option<CardView> {
        let chat = state.chats.open.as_ref()?;
        let mut owner = Owner {
            chat: chat.key.clone(),
            index: chat.timeline.length().saturating_sub(1),
            ..Owner::default()
        };
        owner.join(self.name.clone());
        let now = state.now;
        let mut find = |block| {
            let token = tokens.remember(block, now);
            tokens.get(&token).filter(|it| it.is_app()).cloned()
        };
        let running = if self.in_helper {
            &[]
        } else {
            &self.scripts[..]
        };
        let scripts: Vec<_> = running
            .iter()
            .filter_map(|it| Some((it, find(it.block())?)))
            .collect();
        let front_ends = self.front_ends.iter().cloned().filter_map(&mut find);
        let parts = scripts
            .iter()
            .map(|it| it.1.clone())
            .chain(front_ends)
            .collect();

        let slot = fresh_slot(state);
        let review = state.begin(
            owner.clone(),
            Placement::Review(slot),
            find(Script::default().block())?,
        );
        let app = state.app_mut(review)?;
        app.parts = parts;
        if scripts.is_empty() {
            app.life = Life::Reviewed;
        }
        let mut slots = Vec::new();
        for (at, (script, found)) in scripts.into_iter().enumerate() {
            let slot = fresh_slot(state);
            let stamp = short_hash(&[&self.name.avatar, &script.id, &script.name]);
            let id = state.begin(
                Owner {
                    stamp,
                    ..owner.clone()
                },
                Placement::Background(slot),
                found,
            );
            state.app_mut(id)?.script = Some(Rc::new(script.clone()));
            if at >= limits::CARD_SCRIPTS {
                state.fail(
                    id,
                    format!("a card runs at most {} scripts", limits::CARD_SCRIPTS),
                    None,
                );
            }
            slots.push(slot);
        }
        let CardName { avatar, name } = self.name.clone();
        (!self.scripts.is_empty()).then_some(CardView {
            avatar,
            name,
            slot,
            in_helper: self.in_helper,
            scripts: slots,
        })
    }
}

/// The extension numbers its slots upwards, so these count down.
fn fresh_slot(state: &mut State) -> SlotId {
    SlotId::MAX - state.fresh_number()
}
