//! The user's answers, in a file of their own: `{ version, decisions, rules }`.
//!
//! Every tab writes all of the user's settings whole, so answers kept there would come back after
//! they were revoked. This file is read again before each write, and a tab adds only what it has
//! changed itself.

use ember_policy::{Decision, Grants, Rule};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::chat::identity::{address_of, character_of, current_key};

const VERSION: u32 = 1;

pub struct AnswersFile {
    /// What the file held when it was last read.
    stored: Grants,
    /// Format 1's answers, which count only while there is no file.
    earlier: Option<Grants>,
}

/// The outcome of reading the file.
pub struct Merged {
    pub grants: Grants,
    /// What to write, if the file lacks something.
    pub file: Option<String>,
}

impl AnswersFile {
    pub fn new(earlier: Option<Grants>) -> Self {
        Self {
            stored: Grants::default(),
            earlier,
        }
    }

    pub fn lacks_any_of(&self, grants: &Grants) -> bool {
        lasting(grants) != self.stored
    }

    /// Joins this tab's changes to the file's text. `None` if that is damaged or from a newer Ember.
    pub fn merge(&mut self, text: Option<&str>, ours: &Grants) -> Option<Merged> {
        let file: Value = text
            .map_or(Ok(json!({ "version": VERSION })), serde_json::from_str)
            .ok()?;
        (file["version"] == VERSION).then_some(())?;
        let (decisions, odd_decisions) = rows::<Decision>(&file["decisions"]);
        let (rules, odd_rules) = rows::<Rule>(&file["rules"]);
        let mut stored = Grants { decisions, rules };
        stored.refile(|chat| Some(current_key(chat)));
        let mut grants = self
            .earlier
            .take()
            .filter(|_| text.is_none())
            .unwrap_or_else(|| stored.clone());
        // Format 1 had one key for all temporary chats.
        grants = lasting(&grants);
        grants.merge(&self.stored, ours);
        self.stored = stored;
        let file = self.lacks_any_of(&grants).then(|| {
            let Grants { decisions, rules } = lasting(&grants);
            let decisions: Value = odd_decisions
                .into_iter()
                .chain(decisions.iter().map(|it| json!(it)))
                .collect();
            let rules: Value = odd_rules
                .into_iter()
                .chain(rules.iter().map(|it| json!(it)))
                .collect();
            json!({ "version": VERSION, "decisions": decisions, "rules": rules }).to_string()
        });
        Some(Merged { grants, file })
    }

    /// The text that `merge` gave is on the server.
    pub fn written(&mut self, text: &str) {
        let file: Value = serde_json::from_str(text).unwrap_or_default();
        self.stored = Grants {
            decisions: rows(&file["decisions"]).0,
            rules: rows(&file["rules"]).0,
        };
    }
}

/// Answers in a temporary chat end with it.
fn lasting(grants: &Grants) -> Grants {
    let mut grants = grants.clone();
    grants.refile(|chat| {
        (address_of(chat).is_some() || character_of(chat).is_some()).then(|| chat.into())
    });
    grants
}

/// The rows that can be read, and the others, which allow nothing and are written back as they are.
fn rows<'a, T: Deserialize<'a>>(list: &'a Value) -> (Vec<T>, Vec<Value>) {
    let (mut read, mut odd) = (Vec::new(), Vec::new());
    for row in list.as_array().into_iter().flatten() {
        match T::deserialize(row) {
            Ok(row) => read.push(row),
            Err(_) => odd.push(row.clone()),
        }
    }
    (read, odd)
}
