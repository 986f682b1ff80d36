//! Which of a card's front ends a block was made from, and whether that makes it the card's.

use std::rc::Rc;

use ember_format::{Block, Form, Runtime};
use ember_page::{Filling, FrontEnd};

use crate::kernel::{CardName, FilledIn, FoundBlock, InMessage, Owner, reading};

/// A front end as its card has it.
pub struct Original {
    pattern: FrontEnd,
    /// What the card's review reads.
    pub found: Rc<FoundBlock>,
}

#[derive(Clone)]
pub struct Origin {
    card: CardName,
    filled_in: Option<Rc<FilledIn>>,
}

impl Original {
    pub fn new(block: &Block, find: impl FnOnce(Block) -> Option<Rc<FoundBlock>>) -> Option<Self> {
        let (pattern, mut block) = (FrontEnd::new(&block.body), block.clone());
        block.body = pattern.with_holes().unwrap_or(block.body);
        let found = find(block)?;
        Some(Self { pattern, found })
    }

    pub fn origin_of(&self, shown: &FoundBlock, card: &CardName, user: &str) -> Option<Origin> {
        let block = Some(&shown.block).filter(|it| it.form == self.found.block.form)?;
        let filling = self.pattern.filling_of(&block.body, user, &card.name)?;
        let filled_in = filling.has_values().then(|| {
            match reading(shown.fingerprint, || self.is_only_data(&filling, shown)) {
                true => FilledIn::Data {
                    written: filling.written(block.source_line()),
                },
                false => FilledIn::Code {
                    card: card.clone(),
                    front_end: self.found.clone(),
                },
            }
        });
        Some(Origin {
            card: card.clone(),
            filled_in: filled_in.map(Rc::new),
        })
    }

    fn is_only_data(&self, filling: &Filling, shown: &FoundBlock) -> bool {
        let block = &shown.block;
        let runtime = match block.form {
            Form::Html => Runtime::Html,
            _ => match block.artifact() {
                Ok(artifact) => artifact.manifest().runtime,
                Err(_) => return false,
            },
        };
        filling.is_only_data(runtime, block.source_line()) && self.loads_the_same_code(shown)
    }

    /// A string is data, unless it is the address of more code.
    fn loads_the_same_code(&self, shown: &FoundBlock) -> bool {
        let loaders = ["import", "load", "getScript", "createElement"];
        if !loaders.iter().any(|it| shown.block.body.contains(it)) {
            return true;
        }
        let (Some(own), Some(shown)) = (self.found.own_analysis(), shown.own_analysis()) else {
            return false;
        };
        (shown.outside.iter()).all(|it| own.outside.iter().any(|own| own.address == it.address))
    }
}

impl Origin {
    pub fn is_cards(&self) -> bool {
        !matches!(self.filled_in.as_deref(), Some(FilledIn::Code { .. }))
    }

    pub fn owner(self, mut message: InMessage) -> Owner {
        message.filled_in.clone_from(&self.filled_in);
        match self.is_cards() {
            true => Owner::FrontEnd(message, self.card),
            false => Owner::Message(message),
        }
    }
}
