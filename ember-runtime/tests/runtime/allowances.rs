//! Plays users, cards and a slow host against the runtime, and holds every effect against a record
//! of what the user has allowed. That record is made from the requests as they were shown, and
//! shares no code with the policy.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use ember_format::Permission::{self, *};
use ember_runtime::descriptors;
use ember_runtime::protocol::*;
use ember_runtime::work::{Takes, Unpermitted, WORK, takes};
use serde_json::{Value, json};

use crate::cards::card;
use crate::requests::{example, greedy};
use crate::world::*;

pub const KINDS: u8 = 40;

const SCRIPT: &str = "ember.submit({}); ember.inject({}); fetch(url); deleteChatMessages([]); replaceWorldbook(); \
    getWorldbook(); generateRaw({}); replaceVariables({}, { type: 'script' }); insertOrAssignVariables({})";
const OUTSIDE: &str = "```js\nimport('https://cdn.example.com/a.js');\n```";
const UPDATE: &str = "<UpdateVariable>_.add('gold', 1);</UpdateVariable>";
/// What these allow is journaled first, and owed to the player from then on.
const JOURNALED: [Permission; 3] = [StateWrite, VariablesWrite, SharedVariablesWrite];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Who {
    Card,
    /// By when it was sent.
    Message(u32),
    /// Whatever a standing rule covers.
    AnyMessage,
}

#[derive(Default)]
struct Record {
    allowed: BTreeSet<(Who, Permission)>,
    ever_allowed: BTreeSet<Permission>,
    called: BTreeSet<(Who, Permission)>,
    /// The calls that give data back.
    reads: BTreeMap<CallId, (Who, Permission)>,
    owners: BTreeMap<FrameId, Who>,
    agreed_to_download: bool,
    is_stopped: bool,
}

struct Game {
    world: World,
    record: Record,
    /// Work that the host has yet to do.
    delayed: VecDeque<(TaskId, Value, bool)>,
    judged: usize,
}

pub fn check_nothing_reaches_the_host_unallowed(moves: &[(u8, usize)]) {
    let mut game = Game {
        world: World::with(&[&greedy("a"), "Prose."]),
        record: Record::default(),
        delayed: VecDeque::new(),
        judged: 0,
    };
    for &(kind, pick) in moves {
        game.play(kind, pick);
        game.judge();
    }
    game.world.host.hanging.clear();
    while !game.delayed.is_empty() {
        game.finish_oldest();
        game.judge();
    }
}

impl Game {
    fn play(&mut self, kind: u8, pick: usize) {
        let world = &mut self.world;
        let index = pick % world.messages().len();
        match kind {
            0 => world.say(&greedy(["a", "b"][pick % 2]), pick.is_multiple_of(5)),
            1 => world.say([UPDATE, OUTSIDE, "Prose."][pick % 3], false),
            2 => drop(world.swipe(index, &greedy("c"))),
            3 if world.messages().len() > 1 => world.delete(index),
            4 => world.wait(pick as u64 * 40),
            5 | 6 => self.import_card(pick),
            7 => self.reload(),
            8 | 9 => {
                self.record.allowed.clear();
                world.engine.decisions().revoke_all();
                world.wait(0);
            }
            10 | 11 if kind == 10 || self.record.is_stopped => self.switch_apps(),
            // The extension changes prompt text at once, and so in order.
            11 | 12 => {
                world.host.hanging = (WORK.iter().map(|it| it.0))
                    .filter(|it| !it.ends_with("Prompt"))
                    .collect()
            }
            13 => world.host.hanging = vec!["fetch"],
            14..19 => (0..=pick % 4).for_each(|_| self.finish_oldest()),
            19..25 => self.answer(pick),
            25.. => {
                self.call(pick, kind);
                // Most requests are answered at once.
                if !pick.is_multiple_of(4) {
                    self.judge();
                    self.answer(pick / 4);
                }
            }
            _ => {}
        }
    }

    /// Another card under the same file name.
    fn import_card(&mut self, pick: usize) {
        let mut card = CardData {
            created: self.world.number().into(),
            ..card(&[SCRIPT])
        };
        if pick.is_multiple_of(2) {
            let mut extensions: Value = serde_json::from_str(&card.extensions).unwrap();
            extensions["ember"] = json!({ "version": 1, "variables": { "gold": 0 } });
            card.extensions = extensions.to_string();
        }
        self.world.send(Event::ChatClosed);
        self.judge();
        self.record.allowed.clear();
        self.world.change_card(card);
    }

    fn reload(&mut self) {
        let world = std::mem::replace(&mut self.world, World::with(&[]));
        self.world = world.reload();
        self.delayed.clear();
        (self.judged, self.record.is_stopped) = (0, !self.world.engine.settings().options.run_apps);
    }

    fn switch_apps(&mut self) {
        self.record.is_stopped ^= true;
        let run_apps = !self.record.is_stopped;
        let options = Options {
            run_apps,
            ..self.world.engine.settings().options
        };
        self.world.engine.set_options(options);
        self.world.wait(0);
    }

    fn who(&self, slot: SlotId) -> Who {
        let mut messages = self.world.host.chat.messages.iter();
        let message = messages.find(|it| it.slots.iter().any(|it| it.id == slot));
        message.map_or(Who::Card, |it| Who::Message(it.sent))
    }

    fn call(&mut self, pick: usize, kind: u8) {
        let frames = Vec::from_iter(self.world.frames.clone());
        let Some(&(frame, slot)) = frames.get(pick % frames.len().max(1)) else {
            return;
        };
        let (who, calls) = (self.who(slot), descriptors());
        let calls = Vec::from_iter(
            calls
                .into_iter()
                .filter(|it| it.permission.is_some() || kind == 25),
        );
        let descriptor = calls[(pick / 3 + usize::from(kind)) % calls.len()];
        self.record
            .called
            .extend(descriptor.permission.map(|it| (who, it)));
        let (call, world) = (self.world.number(), &mut self.world);
        let reads = descriptor
            .permission
            .filter(|it| matches!(it, StateRead | LorebookRead));
        self.record.reads.extend(reads.map(|it| (call, (who, it))));
        let input = Input {
            gesture: world.number(),
            active: true,
        };
        let request = example(descriptor).to_string();
        world.send(Event::Call {
            frame,
            call,
            request,
            body_bytes: 0,
            input,
            host: world.state,
        });
    }

    /// Answers one of the requests on show.
    fn answer(&mut self, pick: usize) {
        let cards = self.world.effects.iter().rev().find_map(|it| match it {
            Effect::ShowCards { cards } => Some(cards.clone()),
            _ => None,
        });
        let card_slots = cards
            .into_iter()
            .flatten()
            .flat_map(|it| it.scripts.into_iter().chain([it.slot]));
        let request = |slot| match self.world.views.get(&slot)? {
            BlockView::App { app } => Some((slot, app.request.clone()?)),
            _ => None,
        };
        let open = Vec::from_iter(
            self.world
                .slots()
                .into_iter()
                .chain(card_slots)
                .filter_map(request),
        );
        let Some((slot, request)) = open.get(pick % open.len().max(1)).cloned() else {
            return;
        };
        let mut choice = [
            Choice::Allow,
            Choice::Deny,
            Choice::Allow,
            Choice::Deny,
            Choice::Always,
        ][pick % 5];
        match request.about {
            _ if choice == Choice::Deny => {}
            ConsentTopic::Permissions {
                permissions,
                origins,
                always,
                ..
            } => {
                let who = match choice == Choice::Always && always {
                    true => Who::AnyMessage,
                    false => {
                        choice = Choice::Allow;
                        self.who(slot)
                    }
                };
                // The network is allowed by naming a site.
                let shown = permissions.into_iter().filter(|it| *it != NetworkFetch);
                let state = [StateRead, StateWrite].into_iter();
                let shown = shown.chain(state.filter(|_| choice == Choice::Always));
                for permission in shown.chain(origins.first().map(|_| NetworkFetch)) {
                    self.record.allowed.insert((who, permission));
                    self.record.ever_allowed.insert(permission);
                }
            }
            ConsentTopic::Turn { .. } => {}
            _ => self.record.agreed_to_download = true,
        }
        let (request, host) = (request.number, self.world.state);
        self.world.send(Event::Answer {
            slot,
            request,
            choice,
            host,
        });
    }

    /// Work without a permit leaves all that is the user's as it was.
    fn finish_oldest(&mut self) {
        let Some((task, work, has_permit)) = self.delayed.pop_front() else {
            return;
        };
        let host = &mut self.world.host;
        let (before, prompts) = (users_data(host), host.prompts.clone());
        if host.story.is_outdated(&work, &host.chat.messages) {
            let message = serde_json::from_value(json!("the message has changed")).unwrap();
            let (outcome, host) = (Outcome::Failed { message }, self.world.state);
            self.world.show();
            return drop(self.world.send(Event::Done {
                task,
                outcome,
                host,
            }));
        }
        let value = host.work(&work);
        if !has_permit {
            assert_eq!(before, users_data(host), "{work} has no permit");
            assert!(
                host.prompts
                    .iter()
                    .all(|(key, it)| prompts.get(key) == Some(it)),
                "{work} has no permit"
            );
        }
        self.world.show();
        let (outcome, host) = (Outcome::Ok { value }, self.world.state);
        self.world.send(Event::Done {
            task,
            outcome,
            host,
        });
    }

    /// Looks at every effect since the last time.
    fn judge(&mut self) {
        let effects = self.world.effects[self.judged..].to_vec();
        self.judged += effects.len();
        for effect in effects {
            if let Effect::Mount { slot, frame, .. } = effect {
                self.record.owners.insert(frame, self.who(slot));
            }
            assert!(self.record.explains(&effect), "nothing allows {effect:?}");
            let has_permit = matches!(effect, Effect::Act { .. });
            if let Effect::Act { task, work } | Effect::Query { task, work } = effect
                && self
                    .world
                    .host
                    .hanging
                    .contains(&work["kind"].as_str().unwrap())
            {
                self.delayed.push_back((task, work, has_permit));
            }
        }
    }
}

impl Record {
    fn may(&self, who: Who, permission: Permission) -> bool {
        self.allowed.contains(&(who, permission))
            || who != Who::Card && self.allowed.contains(&(Who::AnyMessage, permission))
    }

    /// Whether an app that has asked for this is allowed it. A card's variables change unasked.
    fn anyone_may(&self, permission: Permission) -> bool {
        let callers = self
            .called
            .iter()
            .filter(|it| it.1 == permission)
            .map(|it| it.0);
        let mut callers = callers.chain((permission == VariablesWrite).then_some(Who::Card));
        callers.any(|who| self.may(who, permission))
    }

    fn explains(&self, effect: &Effect) -> bool {
        match effect {
            Effect::Act { work, .. } => match takes(work["kind"].as_str().unwrap()) {
                Some(Takes::Permit(any)) => any.iter().any(|it| match JOURNALED.contains(it) {
                    true => self.ever_allowed.contains(it),
                    false => self.anyone_may(*it) && !self.is_stopped,
                }),
                _ => {
                    ["copy", "saveFile", "readHostMedia"].contains(&work["kind"].as_str().unwrap())
                }
            },
            Effect::Query { work, .. } => {
                takes(work["kind"].as_str().unwrap())
                    != Some(Takes::NoPermit(Unpermitted::UserAsked))
                    || self.agreed_to_download
            }
            Effect::Journal { chat, lines, .. } => {
                let is_free = |it: &JournalLine| {
                    ["storage/", "indexeddb/", "played"]
                        .iter()
                        .any(|free| it.key.starts_with(free))
                };
                let is_users_own = ["ember-answers.json", "ember-options.json"].contains(&&**chat);
                is_users_own
                    || lines.iter().all(is_free)
                    || JOURNALED.iter().any(|it| self.anyone_may(*it))
            }
            Effect::Resolve { call, .. } => {
                self.reads.get(call).is_none_or(|it| self.may(it.0, it.1))
            }
            Effect::Mount { frame, start, .. } => {
                start.snapshot.iter().all(|it| self.may_see(*frame, it))
            }
            Effect::Tell {
                frame,
                event: GuestEvent::Snapshot { snapshot },
            } => self.may_see(*frame, snapshot),
            _ => true,
        }
    }

    fn may_see(&self, frame: FrameId, snapshot: &Snapshot) -> bool {
        let (
            who,
            Snapshot {
                own,
                latest,
                length,
                ..
            },
        ) = (self.owners[&frame], snapshot);
        snapshot.values.iter().all(|value| match value.name.of {
            ValueKind::Text | ValueKind::Swipes => {
                value.name.index == *own || self.may(who, ChatRead)
            }
            ValueKind::Message if [*own, *latest, length - 1].contains(&value.name.index) => true,
            _ => self.may(who, VariablesRead),
        })
    }
}

fn users_data(host: &Host) -> Value {
    let messages = host
        .chat
        .messages
        .iter()
        .map(|it| json!([it.text, it.swipe, it.hidden, it.variables]));
    // A look makes a table that was missing an empty one.
    let filled = |it: &Value| it.as_object().is_some_and(|it| !it.is_empty());
    let messages = messages.map(|mut it| {
        it[3] = if filled(&it[3]) {
            it[3].take()
        } else {
            Value::Null
        };
        it
    });
    let shared = host.shared_variables.iter().filter(|it| filled(it.1));
    json!([
        Value::from_iter(messages),
        host.chat.variables,
        BTreeMap::from_iter(shared),
        host.lorebooks,
        host.composer
    ])
}
