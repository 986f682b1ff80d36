//! A make-believe extension and chat around the engine, with a clock that tests move.

use std::collections::BTreeMap;

use ember_runtime::Engine;
use ember_runtime::protocol::*;
use serde_json::{Value, json};

pub const IDLE: HostState = HostState {
    busy: false,
    can_generate: true,
};
pub const ALL: &str =
    "host.submit, host.inject, host.generate, host.state.read, host.state.write, network.fetch";

pub fn app(id: &str, permissions: &str) -> String {
    format!(
        "```ember\nversion: 2\nid: {id}\nruntime: javascript\npermissions: [{permissions}]\n---\nroot.append(1);\n```"
    )
}

#[derive(Clone, Default)]
pub struct Message {
    pub text: String,
    pub is_user: bool,
    pub hidden: bool,
    pub swipe: usize,
    pub mark: Option<Mark>,
    pub earlier_stamps: Vec<String>,
    pub sent: u32,
    pub revision: u32,
    pub slots: Vec<SlotView>,
}

pub struct World {
    pub engine: Engine,
    pub now: Millis,
    pub host: HostState,
    pub messages: Vec<Message>,
    pub cards: BTreeMap<SlotId, Card>,
    pub frames: BTreeMap<FrameId, SlotId>,
    pub prompts: Vec<Prompt>,
    pub entries: BTreeMap<String, Entry>,
    pub endings: BTreeMap<CallId, Result<Value, String>>,
    /// Every effect so far.
    pub effects: Vec<Effect>,
    /// Whether a frame reports at once that it has started.
    pub frames_start: bool,
    numbers: u32,
}

impl World {
    pub fn with(messages: &[&str]) -> Self {
        let mut world = Self::set_up(Setup::default());
        for text in messages {
            world.say(text, false);
        }
        world
    }

    pub fn set_up(setup: Setup) -> Self {
        let mut world = Self {
            engine: Engine::new(Setup {
                own_host: "tavern.example.org".into(),
                ..setup
            }),
            now: 1_000_000,
            host: IDLE,
            messages: Vec::new(),
            cards: BTreeMap::new(),
            frames: BTreeMap::new(),
            prompts: Vec::new(),
            entries: BTreeMap::new(),
            endings: BTreeMap::new(),
            effects: Vec::new(),
            frames_start: true,
            numbers: 0,
        };
        world.send(Event::IsolationConfirmed);
        world.open("chat", Value::Null, BTreeMap::new());
        world
    }

    pub fn open(
        &mut self,
        key: &str,
        stored: Value,
        journal: BTreeMap<String, Entry>,
    ) -> Vec<Effect> {
        let effects = self.load(key, stored, journal);
        self.show();
        effects
    }

    /// Opens a chat and draws it, with no word yet on what is near the viewport.
    pub fn load(
        &mut self,
        key: &str,
        stored: Value,
        journal: BTreeMap<String, Entry>,
    ) -> Vec<Effect> {
        let chat = OpenedChat {
            key: key.into(),
            stored,
            from_server: true,
            journal: journal.into_iter().collect(),
            earlier: String::new(),
        };
        let effects = self.send(Event::ChatOpened { chat });
        (0..self.messages.len()).for_each(|index| self.draw(index));
        effects
    }

    pub fn send(&mut self, event: Event) -> Vec<Effect> {
        let effects = self.engine.step(event, self.now);
        self.effects.extend(effects.clone());
        let mut next = Vec::new();
        for effect in effects.clone() {
            let done = |call| Event::Done {
                call,
                outcome: Outcome::Ok,
                host: self.host,
            };
            match effect {
                Effect::Show { slot, card } => drop(self.cards.insert(slot, card)),
                Effect::Mount { slot, frame, .. } => {
                    assert!(
                        self.frames.values().all(|it| *it != slot),
                        "two frames in one slot"
                    );
                    self.frames.insert(frame, slot);
                    let notice = r#"{"kind":"started"}"#.into();
                    next.extend(self.frames_start.then_some(Event::Notice {
                        frame,
                        notice,
                        input: Input::default(),
                    }));
                }
                Effect::Unmount { frame } => assert!(self.frames.remove(&frame).is_some()),
                Effect::Mark { message, mark } => self.messages[message].mark = Some(mark),
                Effect::Prompts { prompts } => self.prompts = prompts,
                Effect::Resolve { call, json } => {
                    self.end(call, Ok(serde_json::from_str(&json).unwrap()))
                }
                Effect::Reject { call, message, .. } => self.end(call, Err(message)),
                Effect::SendMessage { call, .. } | Effect::Generate { call } => {
                    next.push(done(call))
                }
                Effect::Store {
                    call, key, entry, ..
                } => {
                    next.extend(call.map(done));
                    self.entries.insert(key, entry);
                }
                _ => {}
            }
        }
        for event in next {
            self.send(event);
        }
        effects
    }

    fn end(&mut self, call: CallId, ending: Result<Value, String>) {
        assert!(
            self.endings.insert(call, ending).is_none(),
            "call {call} ended twice"
        );
    }

    pub fn number(&mut self) -> u32 {
        self.numbers += 1;
        self.numbers
    }

    pub fn say(&mut self, text: &str, is_user: bool) {
        let sent = self.number();
        self.messages.push(Message {
            is_user,
            sent,
            ..Message::default()
        });
        self.rewrite(self.messages.len() - 1, text);
    }

    pub fn rewrite(&mut self, index: usize, text: &str) {
        self.messages[index].text = text.into();
        self.messages[index].revision = self.number();
        self.draw(index);
        self.show();
    }

    /// A new swipe, which inherits the mark as it does in SillyTavern. Gives back the old one.
    pub fn swipe(&mut self, index: usize, text: &str) -> Message {
        let before = self.messages[index].clone();
        self.messages[index].swipe += 1;
        self.messages[index]
            .earlier_stamps
            .extend(before.mark.clone().and_then(|it| it.stamp));
        self.rewrite(index, text);
        before
    }

    pub fn draw(&mut self, index: usize) {
        let Message {
            text,
            is_user,
            mark,
            ..
        } = self.messages[index].clone();
        let formatted = self.engine.format(
            &text,
            &Formatting {
                is_user,
                mark,
                ..Formatting::default()
            },
            self.now,
        );
        let tokens = formatted.map(|it| it.tokens).unwrap_or_default();
        self.messages[index].slots = tokens
            .into_iter()
            .map(|token| SlotView {
                id: self.number(),
                token,
            })
            .collect();
    }

    pub fn reconcile(&mut self) -> Vec<Effect> {
        let messages = self
            .messages
            .iter()
            .enumerate()
            .map(|(index, it)| MessageView {
                index,
                swipe: it.swipe,
                revision: it.revision,
                origin: it.sent.to_string(),
                hidden: it.hidden,
                streaming: false,
                mark: it.mark.clone(),
                earlier_stamps: it.earlier_stamps.clone(),
                slots: it.slots.clone(),
            });
        let authors = self
            .messages
            .iter()
            .map(|it| if it.is_user { 'u' } else { 'c' })
            .collect();
        self.send(Event::Page {
            page: PageView {
                authors,
                messages: messages.collect(),
                external_media: false,
            },
        })
    }

    /// Reconciles, with everything near the viewport.
    pub fn show(&mut self) {
        self.reconcile();
        self.send(Event::Viewport {
            near: self.slots(),
            far: Vec::new(),
        });
    }

    pub fn slots(&self) -> Vec<SlotId> {
        self.messages
            .iter()
            .flat_map(|it| &it.slots)
            .map(|slot| slot.id)
            .collect()
    }

    pub fn slot(&self, index: usize) -> SlotId {
        self.messages[index].slots[0].id
    }

    pub fn frame(&self, index: usize) -> Option<FrameId> {
        self.frames
            .iter()
            .find(|(_, slot)| **slot == self.slot(index))
            .map(|(frame, _)| *frame)
    }

    pub fn card(&self, index: usize) -> AppCard {
        let Card::App { app } = &self.cards[&self.slot(index)] else {
            panic!("not an app")
        };
        *app.clone()
    }

    pub fn click(&mut self, index: usize) {
        let input = Input {
            gesture: self.number(),
            active: true,
        };
        self.notice(index, json!({ "kind": "touched" }), input);
    }

    pub fn notice(&mut self, index: usize, notice: Value, input: Input) {
        self.send(Event::Notice {
            frame: self.frame(index).unwrap(),
            notice: notice.to_string(),
            input,
        });
    }

    pub fn call(&mut self, index: usize, request: Value) -> CallId {
        self.call_from(self.frame(index).unwrap(), request)
    }

    pub fn call_from(&mut self, frame: FrameId, request: Value) -> CallId {
        let (call, request) = (self.number(), request.to_string());
        self.send(Event::Call {
            frame,
            call,
            request,
            body_bytes: 0,
            input: Input::default(),
            host: self.host,
        });
        call
    }

    pub fn answer(&mut self, index: usize, choice: Choice) {
        let ask = self.card(index).ask.expect("nothing is being asked").number;
        self.send(Event::Answer {
            slot: self.slot(index),
            ask,
            choice,
            host: self.host,
        });
    }

    /// Makes the call, allows it if asked, and gives its ending.
    pub fn allowed(&mut self, index: usize, request: Value) -> Result<Value, String> {
        let call = self.call(index, request);
        if self.card(index).ask.is_some() {
            self.answer(index, Choice::Allow);
        }
        self.endings[&call].clone()
    }

    pub fn injected(&self) -> Vec<&str> {
        self.prompts
            .iter()
            .filter(|it| it.depth.is_some())
            .map(|it| it.text.as_str())
            .collect()
    }

    pub fn sent(&self) -> Vec<&str> {
        let texts = self.effects.iter().filter_map(|effect| match effect {
            Effect::SendMessage { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    pub fn wait(&mut self, millis: Millis) {
        self.now += millis;
        self.send(Event::Timer);
    }
}

pub fn submit(text: &str) -> Value {
    json!({ "kind": "submit", "args": { "text": text } })
}

pub fn inject(content: &str) -> Value {
    json!({ "kind": "inject", "args": { "content": content } })
}

pub fn write(scope: &str, key: &str, value: Value) -> Value {
    json!({ "kind": "stateWrite", "args": { "scope": scope, "key": key }, "json": value.to_string() })
}

pub fn read(scope: &str, key: &str) -> Value {
    json!({ "kind": "stateRead", "args": { "scope": scope, "key": key } })
}

pub fn fetch(url: &str) -> Value {
    json!({ "kind": "fetch", "url": url, "method": "GET", "headers": [], "font": false })
}

#[track_caller]
pub fn assert_refused(ending: Result<Value, String>, reason: &str) {
    assert!(
        ending.as_ref().is_err_and(|it| it.contains(reason)),
        "expected {reason:?}, got {ending:?}"
    );
}
