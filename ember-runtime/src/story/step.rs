//! One swipe's part of the story, as the chat's file keeps it. These forms never change meaning.

use ember_text::Text;
use ember_variables::Patch;
use ember_variables::mvu::{Reason, Skipped};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::harmless_macros;
use crate::protocol::Translatable;

/// The most skipped commands that a run names.
pub const KEPT_SKIPPED: usize = 20;

/// What the model's text has done. The player's [`Change`]s are kept beside it, each under a key of
/// its own, so that those of two devices never overwrite each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Step {
    /// The stamp of the step before it. Without one, that is whatever message stands before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The variables start anew from these: a greeting's, or a table that another tool wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<Value>,
    /// One for the message, and one for each Continue that added commands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Run>,
    /// Its commands have changed, and have yet to run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
    /// Its message has been deleted, and the player has taken back what that did.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub taken_back: bool,
    /// Its reply is one for a second model to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub books: Option<Books>,
}

/// How far the second model has got with a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Books {
    Due,
    Failed(Translatable),
    Kept,
}

/// Commands, with all that it takes to get the same result from them again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    /// As they are written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// This many of them, at the end, are a second model's and are not in the message's text.
    #[serde(skip_serializing_if = "is_zero")]
    pub booked: usize,
    /// What Continue has added to the reply, until the second model has read that for this run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added: Option<String>,
    /// The values that they may not change, each as its keys below `stat_data`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub locked: Vec<Vec<String>>,
    /// The first of those that had no effect, each with the reason. They are only for the player.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Translatable>,
    /// Each macro in them, in order, with the value that it had.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dice: Vec<(String, String)>,
    /// What the card's schema made of the result. It is asked again if the values before differ.
    #[serde(skip_serializing_if = "Patch::is_empty")]
    pub checked: Patch,
    /// The fingerprint of the values that the schema was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_on: Option<u32>,
    /// What the card's listeners made of that. They are never asked again.
    #[serde(skip_serializing_if = "Patch::is_empty")]
    pub heard: Patch,
    /// It was made from a message that is older than the record. What listeners and clicks did there
    /// cannot be told apart, so `heard` stays as it is if the commands are edited.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_old: bool,
    /// It follows the step's changes up to the one with this id.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub since: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    /// The text that the step was made from.
    pub old: String,
    /// The text as it was typed. The host stores it with its macros expanded anew.
    pub new: String,
    pub is_continued: bool,
}

/// One change to the variables by anybody but the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Change {
    pub by: Author,
    /// The title of the app that made it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub app: String,
    pub patch: Patch,
    /// It comes before the step's commands.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_first: bool,
    /// It is one of two that cancel out, and so belongs to its own step alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_paired: bool,
    /// The values that it locks against the model, or with `false` unlocks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub locks: Vec<(Vec<String>, bool)>,
    /// The id of the difference that it takes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub takes_back: Option<String>,
}

/// Who has made a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Author {
    /// An app, for the player.
    Click,
    /// An app or a script, by itself.
    App,
    /// The player, in Ember's own controls.
    Player,
    /// A template of the prompt.
    Template,
    /// Initial values that the card has gained, or an edit of its greeting.
    Card,
    /// The tracker, as its fields change.
    Tracker,
    /// Whatever has replaced the message's table.
    #[default]
    #[serde(other)]
    Other,
}

/// One thing to apply. Those of a step come in the order that [`parts`] gives.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    /// With its place among the step's runs.
    Run(usize, &'a Run),
    Change(&'a Change),
}

impl Step {
    /// Whether it says what its message does to the variables.
    pub fn is_made(&self) -> bool {
        self.checkpoint.is_some() || !self.runs.is_empty()
    }

    /// The place of the run that the second model's next answer is for.
    pub fn booked_run(&self) -> usize {
        (self.runs.iter().position(|it| it.added.is_some())).unwrap_or(0)
    }

    /// Has the second model read what Continue has added. That comes on top of the changes up to
    /// `since`, unless it has yet to read the text before.
    pub fn add_for_books(&mut self, added: &str, since: String) {
        let at = self.booked_run();
        match self.runs.get_mut(at).and_then(|it| it.added.as_mut()) {
            Some(unread) => unread.push_str(added),
            None if self.books == Some(Books::Kept) => self.runs.push(Run {
                added: Some(added.into()),
                since,
                ..Run::default()
            }),
            None => {}
        }
        self.books = Some(Books::Due);
    }
}

impl Change {
    /// Whether it says anything beside its patch.
    pub fn has_remark(&self) -> bool {
        !self.locks.is_empty() || self.takes_back.is_some()
    }
}

impl Run {
    /// Those that are in the message's text.
    pub fn own_commands(&self) -> &[String] {
        &self.commands[..self.commands.len().saturating_sub(self.booked)]
    }

    pub fn booked_commands(&self) -> &[String] {
        &self.commands[self.own_commands().len()..]
    }

    /// Its commands with the values of their macros.
    pub fn resolved(&self) -> Vec<String> {
        let mut dice = self.dice.iter();
        let fill = |it: &String| harmless_macros::fill(it, &mut dice);
        self.commands.iter().map(fill).collect()
    }

    /// The schema has been asked again, and may refuse other commands than it did.
    pub fn replace_refusals(&mut self, skipped: &[Skipped]) {
        let message = Text::default();
        let refusal = Reason::Refused { message }.text();
        let is_refusal = |it: &Translatable| {
            (it.arguments().last()).is_some_and(|reason| reason.code() == refusal.code())
        };
        self.skipped.retain(|it| !is_refusal(it));
        let skipped = skipped.iter().map(|it| it.text().into());
        self.skipped.extend(skipped.filter(is_refusal));
        self.skipped.truncate(KEPT_SKIPPED);
    }

    pub fn does_anything(&self) -> bool {
        !self.commands.is_empty() || !self.heard.is_empty()
    }
}

/// `changes` are those of the step, with their ids, in the order of those.
pub fn parts<'a>(
    step: &'a Step,
    changes: impl Iterator<Item = (&'a String, &'a Change)>,
) -> Vec<Part<'a>> {
    let (first, later): (Vec<_>, Vec<_>) = changes.partition(|it| it.1.is_first);
    let mut parts: Vec<_> = first.into_iter().map(|it| Part::Change(it.1)).collect();
    let mut later = later.into_iter().peekable();
    for (at, run) in step.runs.iter().enumerate() {
        while let Some((_, change)) = later.next_if(|it| *it.0 <= run.since) {
            parts.push(Part::Change(change));
        }
        parts.push(Part::Run(at, run));
    }
    parts.extend(later.map(|it| Part::Change(it.1)));
    parts
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
