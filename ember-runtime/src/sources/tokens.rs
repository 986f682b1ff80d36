//! Remembers which block each token stands for.
//!
//! A token is a keyed hash of its block, so message text cannot forge one, and formatting the
//! same text twice gives the same tokens.

use std::collections::HashMap;
use std::rc::Rc;

use ember_format::{Block, Form};

use crate::kernel::FoundBlock;
use crate::protocol::Millis;
use crate::text::short_hash;

/// Formatted text may reach the page a little later, or never.
const UNUSED_LIFETIME_MS: Millis = 10_000;

pub struct Tokens {
    secret: String,
    prefix: String,
    crashed_on: Vec<u32>,
    known: HashMap<String, (Rc<FoundBlock>, Millis)>,
    /// The token that was last made from a body of each length.
    by_length: HashMap<usize, String>,
}

impl Tokens {
    pub fn new(secret: String, crashed_on: Vec<u32>) -> Self {
        let prefix = format!("ember{}", &short_hash(&["prefix", &secret])[..8]);
        Self {
            secret,
            prefix,
            crashed_on,
            known: HashMap::new(),
            by_length: HashMap::new(),
        }
    }

    pub fn get(&self, token: &str) -> Option<&Rc<FoundBlock>> {
        self.known.get(token).map(|(found, _)| found)
    }

    /// Whether a token, known or not, was made in this page.
    pub fn is_ours(&self, token: &str) -> bool {
        token.starts_with(&self.prefix)
    }

    /// A regular expression that any token of this page matches.
    pub fn pattern(&self) -> String {
        format!("{}[0-9a-f]{{24}}", self.prefix)
    }

    pub fn remember(&mut self, block: Block, now: Millis) -> String {
        let token = self.token_of(&block);
        let fingerprint = u32::from_str_radix(&token[token.len() - 8..], 16).unwrap_or(0) | 1;
        let found = || {
            Rc::new(FoundBlock::new(
                block,
                fingerprint,
                self.crashed_on.contains(&fingerprint),
            ))
        };
        self.known
            .entry(token.clone())
            .or_insert_with(|| (found(), now))
            .1 = now;
        token
    }

    pub fn forget_unused(&mut self, now: Millis) {
        self.known.retain(|_, (found, formatted)| {
            Rc::strong_count(found) > 1 || now < *formatted + UNUSED_LIFETIME_MS
        });
        self.by_length.retain(|_, it| self.known.contains_key(it));
    }

    /// A card's front end is the same in every message, and comparing is far quicker than hashing.
    fn token_of(&mut self, block: &Block) -> String {
        fn identity(it: &Block) -> (Form, bool, &str, &str) {
            (it.form, it.closed, &it.body, &it.borrowed_styles)
        }
        if let Some(token) = self.by_length.get(&block.body.len())
            && self
                .get(token)
                .is_some_and(|it| identity(&it.block) == identity(block))
        {
            return token.clone();
        }
        let (form, closed, body, styles) = identity(block);
        let hash = short_hash(&[&self.secret, &format!("{form:?} {closed}"), body, styles]);
        let token = format!("{}{hash}", self.prefix);
        self.by_length.insert(body.len(), token.clone());
        token
    }
}
