//! Makes apps of the cards in the open chat: one review for each, and its scripts.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use ember_format::card::{self, Script};
use ember_format::card_parts::Parts;
use ember_format::{Block, Permission};
use ember_text::{Text, text};
use serde_json::{Map, Value};

use super::front_ends::{Origin, Original};
use super::tokens::Tokens;
use crate::kernel::{CardName, Declared, FoundBlock, InCard, Owner, Placement, State};
use crate::limits;
use crate::protocol::{CardData, CardView, Effect, SlotId};
use crate::text::{parse_json, short_hash};

#[derive(Default)]
pub struct Cards {
    cards: Vec<Card>,
    user: String,
    /// What each block of the chat has been found to be made from. A status bar is in every reply.
    matches: RefCell<HashMap<*const FoundBlock, Match>>,
}

/// The block is held so that no other gets its address.
type Match = (Rc<FoundBlock>, Option<Origin>);

struct Card {
    name: CardName,
    in_helper: bool,
    /// Those that run here.
    scripts: Vec<Script>,
    declared: Declared,
    /// Why its Ember parts cannot be read.
    fault: Option<Text>,
    front_ends: Vec<Block>,
    /// The same, from when the card's review begins.
    originals: Vec<Original>,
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
        let read = cards.iter().map(|it| Card::read(it, &user)).collect();
        state.cards = (cards.into_iter().map(|it| (it.avatar.clone(), it))).collect();
        let cards: Vec<_> = read;
        self.user = user;
        (self.matches.get_mut()).retain(|_, it| it.1.as_ref().is_some_and(Origin::is_cards));
        if cards.len() == self.cards.len()
            && cards
                .iter()
                .zip(&self.cards)
                .all(|(new, old)| new.has_code_of(old))
        {
            return;
        }
        // A front end may have become a card's, or have ceased to be. The next look at the page begins them again.
        state.end_all();
        self.matches.get_mut().clear();
        self.cards = cards;
        let views = self
            .cards
            .iter_mut()
            .filter_map(|it| it.begin(state, tokens))
            .collect();
        state.effects.push(Effect::ShowCards { cards: views });
    }

    pub fn names(&self) -> impl Iterator<Item = &CardName> {
        self.cards.iter().map(|it| &it.name)
    }

    /// The card from whose front end this block was made. One that it belongs to comes first.
    pub fn origin_of(&self, found: &Rc<FoundBlock>) -> Option<Origin> {
        if self.cards.iter().all(|it| it.originals.is_empty()) {
            return None;
        }
        let look = || {
            let mut origins = self.cards.iter().flat_map(|card| {
                let originals = card.originals.iter();
                originals.filter_map(|it| it.origin_of(found, &card.name, &self.user))
            });
            let first = origins.next()?;
            match first.is_cards() {
                true => Some(first),
                false => origins.find(Origin::is_cards).or(Some(first)),
            }
        };
        let mut matches = self.matches.borrow_mut();
        let entry = matches.entry(Rc::as_ptr(found));
        entry.or_insert_with(|| (found.clone(), look())).1.clone()
    }
}

impl Card {
    fn read(data: &CardData, user: &str) -> Self {
        let extensions = parse_json(&data.extensions).unwrap_or_default();
        let (for_helper, mut front_ends) = (
            card::scripts(&extensions),
            card::regex_front_ends(&extensions),
        );
        let parts = Parts::read(&extensions);
        let fault = parts.as_ref().err().map(|it| it.text());
        let parts = parts.unwrap_or_default();
        let with_names = |mut values: Map<String, Value>| {
            values
                .values_mut()
                .for_each(|it| fill_in_names(it, user, &data.name));
            values
        };
        let variables = parts.as_ref().and_then(|it| it.variables.clone());
        let declared = Declared {
            permissions: Vec::from_iter(variables.as_ref().map(|_| Permission::VariablesWrite)),
            variables: variables.map(with_names),
            tracker: parts.as_ref().and_then(|it| it.tracker.clone()),
            guide: parts.as_ref().map(|it| it.guide),
            has_helper_scripts: !for_helper.is_empty(),
        };
        let mut scripts = parts.map(|it| it.apps).unwrap_or_default();
        // It stands for the parts, to carry their fault.
        scripts.extend(fault.as_ref().map(|_| {
            let mut script = Script::default();
            script.name.clone_from(&data.name);
            script.source = format!("{:#}", extensions["ember"]);
            script
        }));
        scripts.extend(for_helper.into_iter().filter(|_| !data.in_helper));
        // Where greetings are all the code there is, each app in them asks for itself.
        if !scripts.is_empty() || !front_ends.is_empty() || declared != Declared::default() {
            front_ends.extend(data.greetings.iter().flat_map(|it| card::front_ends(it)));
        }
        Self {
            name: CardName {
                avatar: data.avatar.clone(),
                name: data.name.clone(),
                created: data.created,
                lorebook: data.lorebook.clone(),
            },
            in_helper: data.in_helper && declared.has_helper_scripts,
            scripts,
            declared,
            fault,
            front_ends,
            originals: Vec::new(),
        }
    }

    fn has_code_of(&self, other: &Self) -> bool {
        fn code(it: &Script) -> (&str, &str, &[String]) {
            (&it.name, &it.source, &it.path)
        }
        (&self.name, self.in_helper, &self.front_ends, &self.declared)
            == (
                &other.name,
                other.in_helper,
                &other.front_ends,
                &other.declared,
            )
            && self
                .scripts
                .iter()
                .map(code)
                .eq(other.scripts.iter().map(code))
    }

    /// Gives a view if the card has scripts or variables.
    fn begin(&mut self, state: &mut State, tokens: &mut Tokens) -> Option<CardView> {
        let chat = state.chats.open.as_ref()?;
        let (chat, last_message) = (
            chat.key.clone(),
            chat.story.mirror.length().saturating_sub(1),
        );
        let now = state.now;
        let mut find = |block| {
            let token = tokens.remember(block, now);
            tokens.get(&token).filter(|it| it.is_app()).cloned()
        };
        let scripts: Vec<_> = self
            .scripts
            .iter()
            .filter_map(|it| Some((it, find(it.block())?)))
            .collect();
        self.originals = (self.front_ends.iter())
            .filter_map(|it| Original::new(it, &mut find))
            .collect();
        let front_ends = self.originals.iter().map(|it| it.found.clone());
        let parts = scripts
            .iter()
            .map(|it| it.1.clone())
            .chain(front_ends)
            .collect();

        let (mut ids, mut slots) = (Vec::new(), Vec::new());
        for (at, (script, found)) in scripts.into_iter().enumerate() {
            let slot = fresh_slot(state);
            let owner = Owner::Script(InCard {
                chat: chat.clone(),
                card: self.name.clone(),
                script: Rc::new(script.clone()),
                stamp: short_hash(&[&self.name.avatar, &script.id, &script.name]),
                last_message,
            });
            let id = state.begin(owner, Placement::Background(slot), found);
            if let Some(fault) = self.fault.clone().filter(|_| at == 0) {
                state.fail(id, fault, None);
            }
            if at >= limits::CARD_SCRIPTS {
                state.fail(
                    id,
                    text!("a card runs at most {} scripts", limits::CARD_SCRIPTS),
                    None,
                );
            }
            ids.push(id);
            slots.push(slot);
        }
        let (slot, declared) = (fresh_slot(state), self.declared.clone());
        let review = state.begin_review(chat, self.name.clone(), slot, parts, declared, ids);
        let CardName { avatar, name, .. } = self.name.clone();
        (review.is_asked_first || self.in_helper).then_some(CardView {
            avatar,
            name,
            slot,
            in_helper: self.in_helper,
            scripts: slots,
        })
    }
}

fn fill_in_names(value: &mut Value, user: &str, character: &str) {
    let fill = |it| fill_in_names(it, user, character);
    match value {
        Value::String(text) => {
            *text = text
                .replace("{{user}}", user)
                .replace("{{char}}", character)
        }
        Value::Array(items) => items.iter_mut().for_each(fill),
        Value::Object(members) => members.values_mut().for_each(fill),
        _ => {}
    }
}

/// The extension numbers its slots upwards, so these count down.
fn fresh_slot(state: &mut State) -> SlotId {
    SlotId::MAX - state.fresh_number()
}
