//! Who changed what in one turn: a reply, and all that follows it until the next.

use std::rc::Rc;

use ember_text::text;
use ember_variables::mvu::tracker::{self, Field};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::fold;
use super::lines::Story;
use super::seal::fingerprint;
use super::step::{Author, Part, Run};
use super::values::{Difference, Reader, names_hidden_key};
use crate::protocol::Translatable;
use crate::text::short_hash;

/// The most changes of one turn that are listed.
const LISTED: usize = 300;

/// Who has made a change, as the player is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Actor {
    Model,
    SecondModel,
    Script,
    Click,
    Player,
    Template,
    Card,
    Other,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// The same for as long as the record has this difference at this place.
    pub id: String,
    pub by: Actor,
    /// The title of the app, if one did it.
    pub app: String,
    pub difference: Difference,
    /// The tracker's fields as they were then.
    pub fields: Rc<[Field]>,
}

pub struct Account {
    pub reader: Reader,
    /// From the start of the turn to its end.
    pub net: Vec<Difference>,
    pub entries: Vec<Entry>,
    /// The locks that the player has set or lifted, by name.
    pub locks: Vec<(Vec<String>, bool)>,
    pub skipped: Vec<Translatable>,
}

impl Story {
    /// The stamps of the turn that starts with this message, as far as the record has them.
    pub(super) fn turn_at(&mut self, index: usize) -> Vec<String> {
        let finished = self.mirror.finished();
        let own = finished.get(index).and_then(|it| it.stamp());
        let Some(own) = own.map(str::to_owned).filter(|_| self.head(index) == index) else {
            return Vec::new();
        };
        let later = finished[index + 1..].iter().take_while(|it| !it.is_reply());
        let later = Vec::from_iter(later.filter_map(|it| Some(it.stamp()?.to_owned())));
        if self.line(&own).is_none() {
            return Vec::new();
        }
        let last = later.into_iter().rfind(|it| self.line(it).is_some());
        let back = std::iter::successors(last.as_deref(), |it| {
            let step = self.step(it).filter(|it| it.checkpoint.is_none());
            step.filter(|_| *it != own)?.after.as_deref()
        });
        let mut stamps = Vec::from_iter(back.map(str::to_owned));
        stamps.reverse();
        match stamps.first() == Some(&own) {
            true => stamps,
            false => vec![own],
        }
    }

    /// `table` is what the first of the steps starts from.
    pub(super) fn account(&self, stamps: &[String], mut table: Value) -> Account {
        let mut account = Account {
            reader: Reader::of(&table),
            net: Vec::new(),
            entries: Vec::new(),
            locks: Vec::new(),
            skipped: Vec::new(),
        };
        // What the player is not told of counts as if it had always been so.
        let mut start = table.clone();
        for stamp in stamps {
            let Some(step) = self.step(stamp) else { break };
            let position = self.mirror.position(stamp);
            let is_players = position.is_some_and(|it| self.mirror.is_user(it));
            for part in self.record.parts(stamp, step) {
                match part {
                    Part::Run(..) if self.is_taken_back(stamp) => {}
                    Part::Run(_, run) if position.is_some() => {
                        account.add_run(stamp, run, is_players, &mut table);
                    }
                    Part::Change(change) if !change.is_paired && actor(change.by).is_some() => {
                        let by = actor(change.by).unwrap_or(Actor::Other);
                        account.add(stamp, by, &change.app, &mut table, |it| {
                            fold::apply(part, it)
                        });
                        account.locks.extend(change.locks.iter().cloned());
                    }
                    _ => [&mut table, &mut start]
                        .into_iter()
                        .for_each(|it| fold::apply(part, it)),
                }
            }
        }
        account.net = account.reader.differences(&start, &table);
        account
    }
}

impl Account {
    fn add_run(&mut self, stamp: &str, run: &Run, is_players: bool, table: &mut Value) {
        let (by, listeners) = match () {
            () if is_players => (Actor::Player, Actor::Script),
            () if run.is_old => (Actor::Model, Actor::Other),
            () if run.booked > 0 => (Actor::SecondModel, Actor::Script),
            () => (Actor::Model, Actor::Script),
        };
        let before = table.clone();
        if by == Actor::SecondModel && !run.own_commands().is_empty() {
            let own = Run {
                commands: run.own_commands().into(),
                ..run.clone()
            };
            self.add(stamp, Actor::Model, "", table, |it| {
                *it = fold::unchecked(&own, it.take())
            });
        }
        self.add(stamp, by, "", table, |it| {
            *it = fold::unchecked(run, before);
            run.checked.apply(it);
        });
        self.add(stamp, listeners, "", table, |it| run.heard.apply(it));
        self.skipped
            .extend(run.skipped.iter().map(|it| match names_hidden_key(it) {
                true => text!("a change to a value that the card hides").into(),
                false => it.clone(),
            }));
    }

    fn add(
        &mut self,
        stamp: &str,
        by: Actor,
        app: &str,
        table: &mut Value,
        change: impl FnOnce(&mut Value),
    ) {
        let before = table.clone();
        let fields: Rc<[Field]> = tracker::fields_of(&before).into();
        change(table);
        let differences = self.reader.differences(&before, table).into_iter();
        for difference in differences.take(LISTED - self.entries.len()) {
            let Difference {
                place, old, new, ..
            } = &difference;
            let amount = match (old.as_ref().and_then(Value::as_f64), new) {
                // An edit further back moves both ends.
                (Some(old), Some(Value::Number(new))) => {
                    format!("{}", new.as_f64().unwrap_or(old) - old)
                }
                _ => format!("{:?}", [old, new].map(|it| it.as_ref().map(fingerprint))),
            };
            let mut id = short_hash(&[stamp, &format!("{by:?}"), &place.path.join("/"), &amount]);
            while self.entries.iter().any(|it| it.id == id) {
                id = short_hash(&[&id]);
            }
            self.entries.push(Entry {
                id,
                by,
                app: app.into(),
                difference,
                fields: Rc::clone(&fields),
            });
        }
    }
}

/// `None` for a change that is no part of the story.
fn actor(author: Author) -> Option<Actor> {
    Some(match author {
        Author::Click => Actor::Click,
        Author::App => Actor::Script,
        Author::Player => Actor::Player,
        Author::Template => Actor::Template,
        Author::Card => Actor::Card,
        Author::Other => Actor::Other,
        Author::Tracker => return None,
    })
}
