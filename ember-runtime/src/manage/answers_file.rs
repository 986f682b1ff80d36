//! The user's answers, in one of Ember's own files: `{ decisions, rules }`.
//!
//! Every tab writes all of the user's settings whole, so answers kept there would come back after
//! they were revoked. A change names the rows that went and those that came, and so undoes nothing
//! that another tab has answered or revoked.

use ember_policy::{Decision, Grants, Rule};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::chat::identity::{address_of, character_of, current_key, holder_of};
use crate::protocol::Warning;
use crate::store::files::{Files, Kind};

pub const ANSWERS_FILE: &str = "ember-answers.json";

/// Keeps the runtime's answers and the file in step.
#[derive(Default)]
pub struct AnswersFile {
    /// What the file held at `revision`, with this tab's changes.
    stored: Grants,
    revision: u32,
}

impl AnswersFile {
    /// `earlier` are format 1's answers, which count only if there is no file.
    pub fn open(files: &mut Files, earlier: Option<Grants>) -> Self {
        let earlier = earlier.map(|it| lasting(&it));
        let earlier = earlier.filter(|it| *it != Grants::default());
        let kind = Kind {
            apply,
            inherited: earlier.map(|it| json!({ "decisions": it.decisions, "rules": it.rules })),
            unreadable: Warning::AnswersUnreadable,
            rest: 0,
            ..Kind::default()
        };
        files.open_as(ANSWERS_FILE, kind);
        Self::default()
    }

    /// The change to the file, if this tab's answers are not what it holds.
    pub fn change_for(&mut self, grants: &Grants) -> Option<Value> {
        let grants = lasting(grants);
        let only_in = |a: &Grants, b: &Grants| {
            let decisions = a.decisions.iter().filter(|it| !b.decisions.contains(it));
            let rules = a.rules.iter().filter(|it| !b.rules.contains(it));
            json!({ "decisions": Vec::from_iter(decisions), "rules": Vec::from_iter(rules) })
        };
        let (gone, added) = (
            only_in(&self.stored, &grants),
            only_in(&grants, &self.stored),
        );
        self.stored = grants;
        (gone != added).then(|| json!({ "gone": gone, "added": added }))
    }

    /// This tab's answers after the file has changed.
    pub fn follow(&mut self, files: &Files, ours: &Grants) -> Option<Grants> {
        let file = files.get(ANSWERS_FILE)?;
        if std::mem::replace(&mut self.revision, file.revision()) == file.revision() {
            return None;
        }
        let mut grants = read(file.content());
        let before = std::mem::replace(&mut self.stored, grants.clone());
        grants.merge(&before, ours);
        (grants != *ours).then_some(grants)
    }
}

fn apply(change: &Value, content: &mut Value) {
    let mut grants = read(content);
    grants.merge(&read(&change["gone"]), &read(&change["added"]));
    replace_rows::<Decision>(&mut content["decisions"], &grants.decisions);
    replace_rows::<Rule>(&mut content["rules"], &grants.rules);
}

fn read(content: &Value) -> Grants {
    let rows = |name| content[name].as_array().into_iter().flatten();
    lasting(&Grants {
        decisions: rows("decisions").flat_map(Decision::deserialize).collect(),
        rules: rows("rules").flat_map(Rule::deserialize).collect(),
    })
}

/// A row that cannot be read allows nothing, and is written back as it is.
fn replace_rows<T: Serialize + for<'a> Deserialize<'a>>(list: &mut Value, rows: &[T]) {
    let odd = list.as_array().into_iter().flatten();
    let odd = odd.filter(|it| T::deserialize(*it).is_err()).cloned();
    *list = odd.chain(rows.iter().map(|it| json!(it))).collect();
}

/// Answers in a temporary chat end with it.
fn lasting(grants: &Grants) -> Grants {
    let mut grants = grants.clone();
    grants.refile(|chat| {
        (address_of(chat).is_some() || character_of(chat).or_else(|| holder_of(chat)).is_some())
            .then(|| current_key(chat))
    });
    grants
}
