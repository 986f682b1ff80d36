//! Remembers which block each token stands for.
//!
//! A token is a keyed hash of its block, so message text cannot forge one, and formatting the
//! same text twice gives the same tokens.

use std::collections::HashMap;
use std::rc::Rc;

use ember_format::Block;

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
}

impl Tokens {
    pub fn new(secret: String, crashed_on: Vec<u32>) -> Self {
        let prefix = format!("ember{}", &short_hash(&["prefix", &secret])[..8]);
        Self {
            secret,
            prefix,
            crashed_on,
            known: HashMap::new(),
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
        let kind = format!("{:?} {}", block.form, block.closed);
        let token = format!(
            "{}{}",
            self.prefix,
            short_hash(&[&self.secret, &kind, &block.body, &block.borrowed_styles])
        );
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
    }
}
