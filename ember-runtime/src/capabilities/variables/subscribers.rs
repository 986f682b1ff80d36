//! Keeps each frame supplied with the values that its app may read.
//!
//! Only what some running app may read is asked of the extension, so the length of a chat costs
//! nothing until an app is allowed to read all of it.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::access::{Access, Outline, Surroundings};
use super::macros::{Filled, expand};
use super::writes::{SwipeAddress, TableAddress};
use crate::kernel::{App, Code, Context};
use crate::limits;
use crate::protocol::{
    AppId, ChatValue, FrameId, GuestEvent, Snapshot, ValueKind, ValueName, Writer,
};
use crate::story::{OPENING, Story};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum ChatValueQuery {
    /// Answered with a report at once, and again whenever that would differ. `often` lists the
    /// messages whose variables are also watched for changes made in place.
    FollowChatValues {
        number: u32,
        names: Vec<ValueName>,
        often: Vec<usize>,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum ChatValueReport {
    /// The values that the query with this number asked for, as they are now.
    ChatValues {
        number: u32,
        surroundings: Surroundings,
        values: Vec<(ChatValue, Option<SwipeAddress>)>,
    },
    /// One of the host's events, with the message id or count that it carries.
    HostEvent { name: String, argument: Option<u32> },
}

#[derive(Default)]
pub struct Subscribers {
    subscribers: Vec<Subscriber>,
    /// What the latest query was worked out from.
    plan: Vec<Access>,
    asked: u32,
    answered: u32,
    outline: Outline,
    values: IndexMap<ValueName, Known>,
    /// Counts the reports, so that a frame is sent only what changed since it was last told.
    clock: u32,
    lent: Lent,
    /// The frame whose write has yet to be told.
    writer: Option<FrameId>,
    events: Vec<(String, Option<u32>)>,
    tables: HashMap<FrameId, GivenTables>,
    /// How often each app has been started again in a row because another app wrote.
    restarts: HashMap<AppId, u32>,
}

/// Since when a message has shown the present table, by its position and that table's tag.
type Lent = HashMap<(usize, u32), u32>;

/// The tables that a frame has been given, by their tags.
type GivenTables = HashMap<(ValueKind, u32), GivenTable>;

#[derive(Clone)]
pub struct GivenTable {
    pub address: TableAddress,
    /// For a message's, that of the step whose result it shows.
    pub stamp: Option<String>,
    pub size: usize,
}

#[derive(Clone)]
struct Known {
    tag: u32,
    json: String,
    table: GivenTable,
    changed: u32,
}

/// An app that uses the interface, and is running or about to.
struct Subscriber {
    app: AppId,
    frame: Option<FrameId>,
    /// It starts after the answer to this query, so never with an old snapshot.
    due: u32,
    /// What its last snapshot covered, and when that was.
    told: Option<(Access, u32)>,
    macros: Vec<(String, String)>,
    /// Its source as the variable macros last made it.
    expanded: Option<Filled>,
}

/// How an app gets the new values of its macros.
enum Refill {
    Restart,
    InPlace(GuestEvent),
}

impl Subscribers {
    pub fn report(&mut self, report: ChatValueReport, writer: Option<FrameId>, story: &mut Story) {
        let (number, surroundings, values) = match report {
            ChatValueReport::HostEvent { name, argument } => {
                return self.events.push((name, argument));
            }
            ChatValueReport::ChatValues {
                number,
                surroundings,
                values,
            } => (number, surroundings, values),
        };
        self.clock += 1;
        (self.answered, self.outline) = (number, Outline::of(story, surroundings));
        // A write can change what is to be followed, and is then told with the next report.
        self.writer = writer.or(self.writer);
        let mut before = std::mem::take(&mut self.values);
        for (ChatValue { name, tag, json }, swipe) in values {
            let ValueName { of, index } = name;
            let stamp = (of == ValueKind::Message)
                .then(|| story.stamp_of_table(index))
                .flatten();
            let tag = (stamp.as_ref())
                .and_then(|it| u32::from_str_radix(&it[..8], 16).ok())
                .unwrap_or(tag);
            let old = before.swap_remove(&name);
            let kept = old
                .as_ref()
                .filter(|it| json.is_none() && it.tag == tag)
                .map(|it| it.changed);
            let Some(json) = json.or(old.map(|it| it.json)) else {
                continue;
            };
            let table = GivenTable {
                address: TableAddress { of, index, swipe },
                stamp,
                size: json.len(),
            };
            let known = Known {
                tag,
                json,
                table,
                changed: kept.unwrap_or(self.clock),
            };
            self.values.insert(name, known);
        }
        let lent = std::mem::take(&mut self.lent);
        if story.is_folded {
            self.lend_present(&lent);
        }
    }

    /// A reply has no variables until it has ended. Meanwhile it shows the present ones, so that
    /// what an app writes there is a change to those, and not a whole table over the reply's own.
    fn lend_present(&mut self, lent: &Lent) {
        let Some(present) = self.values.get(&self.present()).cloned() else {
            return;
        };
        let latest = self.outline.latest;
        let later = self
            .values
            .iter_mut()
            .filter(|it| it.0.of == ValueKind::Message && it.0.index > latest);
        for (name, known) in later.filter(|_| !self.outline.with_tables.is_empty()) {
            let loan = (name.index, present.tag);
            let since = lent.get(&loan).copied().unwrap_or(self.clock);
            self.lent.insert(loan, since);
            *known = present.clone();
            known.changed = present.changed.max(since);
        }
    }

    /// A chat without messages has variables that the host knows nothing of.
    pub fn show_opening(&mut self, story: &Story, writer: Option<FrameId>) {
        let Some(json) = story.opening.as_ref().filter(|_| self.outline.length == 0) else {
            return;
        };
        let name = self.present();
        if self.values.get(&name).is_some_and(|it| it.json == *json) {
            return;
        }
        (self.clock, self.writer) = (self.clock + 1, writer);
        let table = GivenTable {
            address: TableAddress {
                of: name.of,
                index: 0,
                swipe: None,
            },
            stamp: Some(OPENING.into()),
            size: json.len(),
        };
        let known = Known {
            tag: 0,
            json: json.clone(),
            table,
            changed: self.clock,
        };
        self.values.insert(name, known);
    }

    fn present(&self) -> ValueName {
        ValueName {
            of: ValueKind::Message,
            index: self.outline.latest,
        }
    }

    /// A table that the frame has been given.
    pub fn table(&self, frame: FrameId, of: ValueKind, tag: u32) -> Option<&GivenTable> {
        self.tables.get(&frame)?.get(&(of, tag))
    }

    /// The table that every frame has as the latest, or is about to.
    pub fn present_table(&self) -> Option<&GivenTable> {
        Some(&self.values.get(&self.present())?.table)
    }

    /// Whether the app's first snapshot can be made. If not, the values for it are on their way.
    pub fn prepare(&mut self, app: &App, cx: &Context) -> bool {
        let Some(subscriber) = self
            .subscribers
            .iter()
            .find(|it| it.app == app.id && it.frame.is_none())
        else {
            self.subscribers.push(Subscriber {
                app: app.id,
                frame: None,
                due: self.asked + 1,
                told: None,
                macros: Vec::new(),
                expanded: None,
            });
            return false;
        };
        subscriber.due <= self.answered
            && self.plan.contains(&Access::of(app, &self.outline, cx))
            && self.is_current_for(app)
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The snapshot that the app starts with, and its source if macros have changed that.
    pub fn start(
        &mut self,
        app: &App,
        frame: FrameId,
        cx: &Context,
    ) -> Option<(Snapshot, Option<Filled>)> {
        let at = self
            .subscribers
            .iter()
            .position(|it| it.app == app.id && it.frame.is_none())?;
        let access = Access::of(app, &self.outline, cx);
        let source = self.expand(app, access);
        self.subscribers[at].frame = Some(frame);
        self.subscribers[at].expanded.clone_from(&source);
        Some((self.snapshot(at, app, access)?, source))
    }

    pub fn settle(&mut self, cx: &mut Context) {
        self.tables.retain(|frame, _| cx.hears(*frame));
        self.subscribers.retain(|it| {
            cx.app(it.app)
                .is_ok_and(|app| cx.is_wanted(app) && app.frame().map(|it| it.id) == it.frame)
        });
        let access = |it: &Subscriber| Some(Access::of(cx.app(it.app).ok()?, &self.outline, cx));
        let plan: Vec<_> = self.subscribers.iter().filter_map(access).collect();
        if plan != self.plan || self.subscribers.iter().any(|it| it.due > self.asked) {
            let query = self.follow(plan);
            cx.query(query);
        }
        if self.answered == self.asked {
            let events = std::mem::take(&mut self.events);
            (0..self.subscribers.len()).for_each(|at| self.tell(at, &events, cx));
            self.writer = None;
        }
    }

    fn follow(&mut self, plan: Vec<Access>) -> ChatValueQuery {
        use ValueKind::*;
        let end = plan
            .iter()
            .map(|it| it.length.max(it.own + 1))
            .max()
            .unwrap_or(0);
        let all = (0..end).flat_map(|index| {
            [Text, Message, Swipes, Chat, Character, Global].map(|of| ValueName { of, index })
        });
        let names = all
            .filter(|name| plan.iter().any(|it| it.covers(*name)))
            .collect();
        let often = plan.iter().flat_map(Access::free_messages).collect();
        self.plan = plan;
        self.asked += 1;
        ChatValueQuery::FollowChatValues {
            number: self.asked,
            names,
            often,
        }
    }

    fn tell(&mut self, at: usize, events: &[(String, Option<u32>)], cx: &mut Context) {
        let (Subscriber { app: id, frame, .. }, access) = (&self.subscribers[at], self.plan[at]);
        let (id, Some(frame), Ok(app)) = (*id, *frame, cx.app(*id)) else {
            return;
        };
        if !self.is_current_for(app) {
            return;
        }
        let has_moved = self.subscribers[at]
            .told
            .is_some_and(|it| it.0.own != access.own);
        if has_moved && keeps_its_position(app) && !is_at_work(app, cx) {
            return cx.restart(id);
        }
        if let Some(snapshot) = self.snapshot(at, app, access) {
            match self.new_macro_values(at, app, access, snapshot.changed_by) {
                Some(Refill::Restart) => return cx.restart(id),
                Some(Refill::InPlace(event)) => cx.tell(frame, event),
                None => {}
            }
            cx.tell(
                frame,
                GuestEvent::Snapshot {
                    snapshot: Box::new(snapshot),
                },
            );
        }
        for (name, argument) in events.iter().cloned() {
            cx.tell(frame, GuestEvent::HostEvent { name, argument });
        }
    }

    /// Macros are part of the source, so new values need a new start. That must not undo what the
    /// user did in the app, answer its own write, or go back and forth between two apps.
    fn new_macro_values(
        &mut self,
        at: usize,
        app: &App,
        access: Access,
        writer: Writer,
    ) -> Option<Refill> {
        let before = self.subscribers[at].expanded.as_ref()?;
        let after = self.expand(app, access).filter(|it| it != before)?;
        let is_in_use = app.touched >= Some(app.frame()?.mounted);
        if !is_in_use && writer != Writer::ThisApp {
            if writer == Writer::Host {
                self.forget_restarts();
            }
            let restarts = self.restarts.entry(app.id).or_default();
            *restarts += 1;
            return (*restarts <= limits::RELOADS).then_some(Refill::Restart);
        }
        let runtime = app.found.code().ok()?.artifact.manifest().runtime;
        let (changes, is_all) = before.changes(&after, runtime);
        self.subscribers[at].expanded = Some(after);
        Some(Refill::InPlace(GuestEvent::MacroValues {
            changes,
            is_all,
            may_reload: writer != Writer::ThisApp,
        }))
    }

    /// Something other than an app's start has changed the variables.
    pub fn forget_restarts(&mut self) {
        self.restarts.clear();
    }

    fn expand(&self, app: &App, access: Access) -> Option<Filled> {
        expand(app.found.code().ok()?, access, |name| {
            self.values.get(&name).map(|it| &*it.json)
        })
    }

    /// The host may be ahead of the page, with another message where this one was.
    fn is_current_for(&self, app: &App) -> bool {
        let own = self.values.get(&ValueName {
            of: ValueKind::Text,
            index: app.owner.index(),
        });
        self.answered == self.asked
            && (app.is_script() || own.is_some_and(|it| it.tag == app.owner.revision()))
    }

    /// `None` when the subscriber knows all of it.
    fn snapshot(&mut self, at: usize, app: &App, access: Access) -> Option<Snapshot> {
        let subscriber = &mut self.subscribers[at];
        let (frame, told) = (
            subscriber.frame?,
            subscriber.told.replace((access, self.clock)),
        );
        if told == subscriber.told {
            return None;
        }
        // An app that has just changed its own message may still name the table that it had.
        let tables = self.tables.entry(frame).or_default();
        tables.retain(|_, it| app.holds_message && it.address.index == access.own);
        let mut values = Vec::new();
        for (&name, known) in self.values.iter().filter(|it| access.covers(*it.0)) {
            let knows = told.is_some_and(|(then, at)| then.covers(name) && known.changed <= at);
            values.push(ChatValue {
                name,
                tag: known.tag,
                json: (!knows).then(|| known.json.clone()),
            });
            if !matches!(name.of, ValueKind::Text | ValueKind::Swipes) {
                tables.insert((name.of, known.tag), known.table.clone());
            }
        }
        let Surroundings {
            user, character, ..
        } = self.outline.surroundings.clone();
        let last = self.outline.last;
        let macros = [
            ("user", user),
            ("char", character),
            ("lastmessageid", last.to_string()),
            ("newline", "\n".into()),
        ];
        let macros: Vec<_> = macros.map(|(name, value)| (name.to_owned(), value)).into();
        if told.is_some_and(|it| it.0 == access)
            && subscriber.macros == macros
            && values.iter().all(|it| it.json.is_none())
        {
            return None;
        }
        subscriber.macros.clone_from(&macros);
        let changed_by = match self.writer {
            Some(writer) if writer == frame => Writer::ThisApp,
            Some(_) => Writer::AnotherApp,
            None => Writer::Host,
        };
        let Access {
            own,
            nearest,
            length,
            latest,
            read_only,
            ..
        } = access;
        Some(Snapshot {
            own,
            nearest,
            length,
            latest,
            last,
            values,
            read_only,
            changed_by,
            macros,
        })
    }
}

/// Status bars ask for their message's position once, and would read another's after a deletion.
fn keeps_its_position(app: &App) -> bool {
    let asks = |code: &str| code.contains("getCurrentMessageId");
    let asks_outside = |code: &Code| code.outside.files().any(|it| asks(&it.text));
    app.is_in_message() && (asks(&app.found.block.body) || app.found.code().is_ok_and(asks_outside))
}

/// Then it has moved its message itself, and is not done.
fn is_at_work(app: &App, cx: &Context) -> bool {
    app.holds_message || cx.has_open_calls(app.id)
}
