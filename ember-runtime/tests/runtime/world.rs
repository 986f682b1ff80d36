//! A make-believe extension around the engine, with a clock that tests move.

use std::collections::{BTreeMap, VecDeque};

use ember_runtime::protocol::*;
use ember_runtime::{Engine, chat_key};
use serde_json::{Value, json};

pub use crate::host::{Host, IDLE, Message};

pub const ALL: &str =
    "host.submit, host.inject, host.generate, host.state.read, host.state.write, network.fetch";

pub fn app(id: &str, permissions: &str) -> String {
    format!(
        "```ember\nversion: 2\nid: {id}\nruntime: javascript\npermissions: [{permissions}]\n---\nroot.append(1);\n```"
    )
}

/// An app that uses Tavern Helper's interface, with these permissions.
pub fn bar(permissions: &str) -> String {
    app("bar", permissions).replace("root.append(1)", "getCurrentMessageId()")
}

pub fn address(character: &str, name: &str) -> ChatAddress {
    ChatAddress {
        character: Some(character.into()),
        group: None,
        name: Some(name.into()),
    }
}

pub struct World {
    pub engine: Engine,
    pub now: Millis,
    pub state: HostState,
    pub host: Host,
    /// What the next [`load`](Self::load) says of the chat, but for what the host holds.
    pub opened: OpenedChat,
    pub views: BTreeMap<SlotId, BlockView>,
    pub frames: BTreeMap<FrameId, SlotId>,
    pub endings: BTreeMap<CallId, Result<Value, String>>,
    /// Every effect so far.
    pub effects: Vec<Effect>,
    /// Whether a frame reports at once that it has started.
    pub frames_start: bool,
    pub external_media: bool,
    /// If there is a list, the story's tasks and the journal wait in it until they are released.
    pub held: Option<Vec<Effect>>,
    numbers: u32,
}

impl World {
    pub fn with(messages: &[&str]) -> Self {
        let mut world = Self::set_up(Setup::default());
        messages.iter().for_each(|text| world.say(text, false));
        world
    }

    pub fn set_up(setup: Setup) -> Self {
        let opened = OpenedChat {
            address: address("mira.png", "Main"),
            from_server: true,
            ..OpenedChat::default()
        };
        Self::start(
            setup,
            Host {
                hanging: vec!["fetch"],
                ..Host::default()
            },
            opened,
            1_000_000,
        )
    }

    pub fn start(setup: Setup, host: Host, opened: OpenedChat, now: Millis) -> Self {
        let mut file_journal = BTreeMap::<_, Vec<_>>::new();
        for ((scope, _), line) in host
            .journal
            .iter()
            .filter(|it| it.0.0.starts_with("ember-"))
        {
            file_journal
                .entry(scope.clone())
                .or_default()
                .push(line.clone());
        }
        let mut world = Self {
            engine: Engine::new(Setup {
                file_journal,
                journal_chats: host.journal.keys().map(|it| it.0.clone()).collect(),
                own_host: "tavern.example.org".into(),
                ..setup
            }),
            now,
            state: IDLE,
            host,
            opened,
            views: BTreeMap::new(),
            frames: BTreeMap::new(),
            endings: BTreeMap::new(),
            effects: Vec::new(),
            frames_start: true,
            external_media: false,
            held: None,
            numbers: (now - 1_000_000) as u32 * 1_000,
        };
        world.sync_answers();
        world.send(Event::IsolationConfirmed);
        world.open();
        world
    }

    /// Another page, with what the server and the browser have kept.
    pub fn reload(self) -> Self {
        self.reload_with(Value::Null)
    }

    pub fn reload_with(self, settings: Value) -> Self {
        let Host {
            file,
            journal,
            answers,
            files,
            pins,
            copies,
            cards,
            ..
        } = self.host;
        let host = Host {
            chat: file.clone(),
            file,
            journal,
            answers,
            files,
            pins,
            copies,
            cards,
            hanging: vec!["fetch", "askBookkeeper"],
            ..Host::default()
        };
        let setup = Setup {
            secret: self.now.to_string(),
            settings,
            ..Setup::default()
        };
        Self::start(setup, host, self.opened, self.now + 1)
    }

    pub fn open(&mut self) {
        self.load();
        self.show();
    }

    /// Opens the chat and draws it, with no word yet on what is near the viewport.
    pub fn load(&mut self) {
        let key = chat_key(&self.opened.address);
        let lines = self
            .host
            .journal
            .iter()
            .filter(|it| Some(&it.0.0) == key.as_ref());
        let chat = OpenedChat {
            stored: self.host.chat.ember.clone(),
            journal: lines.map(|it| it.1.clone()).collect(),
            ..self.opened.clone()
        };
        self.host.story.forget();
        self.messages()
            .iter_mut()
            .for_each(|it| it.has_arrived = false);
        self.send(Event::ChatOpened { chat });
        let plain = CardData {
            avatar: self.opened.address.character.clone().unwrap_or_default(),
            lorebook: Some("Harbour".into()),
            ..CardData::default()
        };
        self.send(Event::Cards {
            cards: if self.host.cards.is_empty() {
                vec![plain]
            } else {
                self.host.cards.clone()
            },
            user: "Ash".into(),
        });
        (0..self.host.chat.messages.len()).for_each(|index| self.draw(index));
    }

    /// Gives the effects of this event alone. What they lead to happens too.
    pub fn send(&mut self, event: Event) -> Vec<Effect> {
        let first = self.engine.handle(event, self.now);
        let events = VecDeque::from_iter(first.iter().flat_map(|it| self.perform(it.clone())));
        self.send_all(events);
        first
    }

    fn send_all(&mut self, mut events: VecDeque<Event>) {
        let most = self.effects.len() + 5_000;
        while let Some(event) = events.pop_front() {
            assert!(
                self.effects.len() < most,
                "no end to {:?}",
                &self.effects[most - 8..]
            );
            for effect in self.engine.handle(event, self.now) {
                let (instance, caused) = (self.opened.instance, self.perform(effect));
                // A catch-up is told at once, and what was queued about the old chat would come after it.
                events.retain(|it| {
                    instance == self.opened.instance || !matches!(it, Event::Page { .. })
                });
                events.extend(caused);
            }
        }
    }

    fn perform(&mut self, effect: Effect) -> Vec<Event> {
        self.effects.push(effect.clone());
        let can_wait = match &effect {
            Effect::Act { work, .. } | Effect::Query { work, .. } => work.get("place").is_some(),
            other => matches!(other, Effect::Journal { .. }),
        };
        match self.held.as_mut().filter(|_| can_wait) {
            Some(held) => held.push(effect),
            None => return self.perform_now(effect),
        }
        Vec::new()
    }

    fn perform_now(&mut self, effect: Effect) -> Vec<Event> {
        let host = &mut self.host;
        match effect {
            Effect::Show { slot, view } => drop(self.views.insert(slot, view)),
            Effect::Mount { slot, frame, .. } => {
                assert!(
                    self.frames.values().all(|it| *it != slot),
                    "two frames in one slot"
                );
                self.frames.insert(frame, slot);
                let started = Event::Notice {
                    frame,
                    notice: r#"{"kind":"started"}"#.into(),
                    input: Input::default(),
                };
                return Vec::from_iter(self.frames_start.then_some(started));
            }
            Effect::Unmount { frame } => assert!(self.frames.remove(&frame).is_some()),
            Effect::Mark {
                message,
                swipe,
                mark,
            } => {
                let found = host
                    .chat
                    .messages
                    .iter_mut()
                    .filter(|it| it.sent == message);
                found.for_each(|it| *it.parts_of(swipe).0 = Some(mark.clone()));
            }
            Effect::Resolve { call, json } => {
                self.end(call, Ok(serde_json::from_str(&json).unwrap()))
            }
            Effect::Reject { call, message, .. } => self.end(call, Err(message)),
            Effect::Act { task, work } | Effect::Query { task, work } => {
                let kind = work["kind"].as_str().unwrap();
                if host.story.is_outdated(&work, &host.chat.messages) {
                    let message = serde_json::from_value(json!("the message has changed")).unwrap();
                    let (outcome, host) = (Outcome::Failed { message }, self.state);
                    return vec![
                        self.page(),
                        Event::Done {
                            task,
                            outcome,
                            host,
                        },
                    ];
                }
                let done = self.finish(task, kind, |host| host.work(&work));
                let changes_chat =
                    ["writeTable", "pickGreeting", "storeTable", "storeText"].contains(&kind);
                let page = changes_chat.then(|| self.page());
                let has_values = (changes_chat
                    || ["followChatValues", "writeGlobals", "layOverCard"].contains(&kind))
                    && !self.host.following.is_null();
                let report = has_values.then(|| Event::Report {
                    report: self.host.chat_values(),
                });
                return page.into_iter().chain(report).chain(done).collect();
            }
            Effect::Journal { task, chat, lines } => {
                let write = |host: &mut Host| {
                    json!(
                        host.journal.extend(
                            lines
                                .into_iter()
                                .map(|it| ((chat.clone(), it.key.clone()), it))
                        )
                    )
                };
                return self.finish(task, "journal", write);
            }
            Effect::TrimJournal { chat, lines } => host
                .journal
                .retain(|key, it| key.0 != chat || !lines.contains(&(key.1.clone(), it.at))),
            Effect::RefileJournal { from, to } => {
                let moved: Vec<_> = host
                    .journal
                    .extract_if(.., |key, _| key.0 == from)
                    .collect();
                host.journal.extend(
                    moved
                        .into_iter()
                        .filter_map(|(key, it)| Some(((to.clone()?, key.1), it))),
                );
            }
            Effect::StoreInChat {
                left,
                version,
                entries,
                pages,
            } => host.store_in_chat(left.is_some(), version, entries, &pages),
            Effect::ChatFile { task, left, work } => {
                let kind = match work {
                    ChatFileTask::Look => "compareChatFile",
                    ChatFileTask::Save => "saveChat",
                    ChatFileTask::CatchUp => "catchUp",
                };
                let mut is_loaded = false;
                let done = self.finish(task, kind, |host| {
                    is_loaded = work == ChatFileTask::CatchUp;
                    host.work_on_file(work, left.is_some())
                });
                if is_loaded {
                    self.opened.instance += 1;
                    self.open();
                }
                return done;
            }
            Effect::File { task, name, work } => {
                let kind = match work {
                    FileTask::Read => "readFile",
                    FileTask::Write { .. } => "writeFile",
                };
                return self.finish(task, kind, |host| host.work_on_own_file(name, work));
            }
            Effect::DeleteFile { name } => drop(host.files.remove(&name)),
            Effect::WakeAt { at } if at <= self.now => return vec![Event::Timer],
            _ => {}
        }
        Vec::new()
    }

    fn finish(
        &mut self,
        task: TaskId,
        kind: &str,
        work: impl FnOnce(&mut Host) -> Value,
    ) -> Vec<Event> {
        let outcome = match () {
            () if self.host.hanging.contains(&kind) => return Vec::new(),
            () if self.host.failing.contains(&kind) => Outcome::Failed {
                message: serde_json::from_value(json!(format!("{kind} failed"))).unwrap(),
            },
            () => Outcome::Ok {
                value: work(&mut self.host),
            },
        };
        vec![Event::Done {
            task,
            outcome,
            host: self.state,
        }]
    }

    fn end(&mut self, call: CallId, ending: Result<Value, String>) {
        assert!(
            self.endings.insert(call, ending).is_none(),
            "call {call} ended twice"
        );
    }

    /// The user is back at this tab, which reads Ember's files again.
    pub fn sync_answers(&mut self) {
        self.send(Event::FilesChanged { name: None });
    }

    pub fn number(&mut self) -> u32 {
        self.numbers += 1;
        self.numbers
    }

    pub fn messages(&mut self) -> &mut Vec<Message> {
        &mut self.host.chat.messages
    }

    /// Adds a message, and has the host save the chat.
    pub fn say(&mut self, text: &str, is_user: bool) {
        let sent = self.number();
        self.messages().push(Message {
            is_user,
            sent,
            ..Message::default()
        });
        self.rewrite(self.host.chat.messages.len() - 1, text);
    }

    pub fn rewrite(&mut self, index: usize, text: &str) {
        self.messages()[index].text = text.into();
        self.messages()[index].revision = self.number();
        self.draw(index);
        self.show();
        self.host.save();
    }

    pub fn delete(&mut self, index: usize) {
        self.messages().remove(index);
        self.show();
        self.host.save();
    }

    /// A new swipe, which inherits the mark as it does in SillyTavern. Gives back the old one.
    pub fn swipe(&mut self, index: usize, text: &str) -> Message {
        let before = self.messages()[index].clone();
        self.messages()[index].select(before.swipe + 1);
        self.messages()[index].has_arrived = true;
        self.rewrite(index, text);
        before
    }

    pub fn draw(&mut self, index: usize) {
        let Message {
            text,
            is_user,
            mark,
            streaming,
            ..
        } = self.messages()[index].clone();
        let formatted = self.engine.format(
            &text,
            &Formatting {
                is_user,
                mark,
                streaming,
                ..Formatting::default()
            },
            self.now,
        );
        let tokens = formatted.map(|it| it.tokens).unwrap_or_default();
        self.messages()[index].slots = tokens
            .into_iter()
            .map(|token| SlotView {
                id: self.number(),
                token,
            })
            .collect();
    }

    fn page(&mut self) -> Event {
        let Host { story, chat, .. } = &mut self.host;
        let view = |(index, it): (usize, &Message)| MessageView {
            index,
            streaming: it.streaming,
            slots: it.slots.clone(),
        };
        let drawn = chat
            .messages
            .iter()
            .enumerate()
            .filter(|it| !it.1.slots.is_empty());
        Event::Page {
            page: PageView {
                messages: drawn.map(view).collect(),
                chat: story.delta(&mut chat.messages),
                external_media: self.external_media,
            },
        }
    }

    pub fn reconcile(&mut self) -> Vec<Effect> {
        let page = self.page();
        self.send(page)
    }

    /// Reconciles, with everything near the viewport.
    pub fn show(&mut self) {
        self.reconcile();
        self.report_values();
        self.send(Event::Viewport {
            near: self.slots(),
            far: Vec::new(),
        });
    }

    /// As the host does before a prompt. `host.story.settled` catches up when it may go on.
    pub fn await_story(&mut self) {
        self.reconcile();
        self.host.story.awaited += 1;
        let report = json!({ "kind": "storyAwaited", "number": self.host.story.awaited });
        self.send(Event::Report { report });
    }

    /// Does those of the held tasks that `are_due`, and says whether there were any.
    pub fn release(&mut self, are_due: fn(&Effect) -> bool) -> bool {
        let mut has_any = false;
        while let Some(effect) = self
            .held
            .as_mut()
            .and_then(|it| Some(it.remove(it.iter().position(are_due)?)))
        {
            has_any = true;
            let events = self.perform_now(effect);
            self.send_all(events.into());
        }
        has_any
    }

    pub fn report_values(&mut self) {
        if !self.host.following.is_null() {
            self.send(Event::Report {
                report: self.host.chat_values(),
            });
        }
    }

    pub fn slots(&self) -> Vec<SlotId> {
        self.host
            .chat
            .messages
            .iter()
            .flat_map(|it| &it.slots)
            .map(|slot| slot.id)
            .collect()
    }

    pub fn slot(&self, index: usize) -> SlotId {
        self.host.chat.messages[index].slots[0].id
    }

    pub fn frame(&self, index: usize) -> Option<FrameId> {
        self.frames
            .iter()
            .find(|(_, slot)| **slot == self.slot(index))
            .map(|(frame, _)| *frame)
    }

    pub fn view(&self, index: usize) -> AppView {
        let BlockView::App { app } = &self.views[&self.slot(index)] else {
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
        self.call_from(self.frame(index).unwrap(), &request.to_string())
    }

    pub fn call_from(&mut self, frame: FrameId, request: &str) -> CallId {
        let (call, request) = (self.number(), self.with_real_tag(request));
        self.send(Event::Call {
            frame,
            call,
            request,
            body_bytes: 0,
            input: Input::default(),
            host: self.state,
        });
        call
    }

    /// Tests name a message's table by its position, and 100 more for each swipe.
    fn with_real_tag(&mut self, request: &str) -> String {
        let mut call: Value = serde_json::from_str(request).unwrap_or_default();
        let tag = call["tag"].as_u64().filter(|_| call["of"] == "message");
        let stamp = tag.and_then(|tag| {
            let Host { chat, file, .. } = &mut self.host;
            let at = tag as usize % 100;
            let message = chat.messages.get_mut(at).or(file.messages.get_mut(at))?;
            message.parts_of(tag as usize / 100).0.clone()?.stamp
        });
        let Some(stamp) = stamp else {
            return request.into();
        };
        call["tag"] = u32::from_str_radix(&stamp[..8], 16).unwrap().into();
        call.to_string()
    }

    pub fn answer(&mut self, index: usize, choice: Choice) {
        let request = self
            .view(index)
            .request
            .expect("nothing is being asked")
            .number;
        self.send(Event::Answer {
            slot: self.slot(index),
            request,
            choice,
            host: self.state,
        });
    }

    pub fn command(&mut self, index: usize, command: Command) {
        self.send(Event::Command {
            slot: self.slot(index),
            command,
            host: self.state,
        });
    }

    /// Makes the call, allows it if asked, and gives its ending.
    pub fn allowed(&mut self, index: usize, request: Value) -> Result<Value, String> {
        let call = self.call(index, request);
        if self.view(index).request.is_some() {
            self.answer(index, Choice::Allow);
        }
        self.endings[&call].clone()
    }

    pub fn clicked(&mut self, index: usize, request: Value) -> Result<Value, String> {
        self.click(index);
        self.allowed(index, request)
    }

    /// Whether the call raises a request.
    pub fn asks(&mut self, index: usize, request: Value) -> bool {
        self.call(index, request);
        self.view(index).request.is_some()
    }

    pub fn injected(&self) -> Vec<&str> {
        self.host.prompts.values().map(String::as_str).collect()
    }

    /// All that the extension was asked to do of this kind, for an app.
    pub fn acts(&self, kind: &str) -> Vec<&Value> {
        let work = self.effects.iter().filter_map(|it| {
            if let Effect::Act { work, .. } = it {
                Some(work)
            } else {
                None
            }
        });
        work.filter(|it| it["kind"] == kind).collect()
    }

    /// The latest of those tasks, of any kind.
    pub fn last_act(&self) -> TaskId {
        let task = |effect: &Effect| match effect {
            Effect::Act { task, .. } => Some(*task),
            _ => None,
        };
        self.effects.iter().rev().find_map(task).unwrap()
    }

    /// The same for work that takes no permit.
    pub fn queries(&self, kind: &str) -> Vec<&Value> {
        let work = self.effects.iter().filter_map(|it| match it {
            Effect::Query { work, .. } => Some(work),
            _ => None,
        });
        work.filter(|it| it["kind"] == kind).collect()
    }

    pub fn sent(&self) -> Vec<&str> {
        self.acts("sendMessage")
            .into_iter()
            .filter_map(|it| it["text"].as_str())
            .collect()
    }

    pub fn entries(&self) -> serde_json::Map<String, Value> {
        self.host.chat.ember["entries"]
            .as_object()
            .cloned()
            .unwrap_or_default()
    }

    pub fn has_warned(&self, warning: Warning) -> bool {
        self.effects.contains(&Effect::Warn { warning })
    }

    pub fn wait(&mut self, millis: Millis) {
        self.now += millis;
        self.send(Event::Timer);
    }

    pub fn stored_message(&self, index: usize) -> StoredMessage {
        let Message { text, swipe, .. } = self.host.chat.messages[index].clone();
        StoredMessage {
            text,
            swipe,
            ..StoredMessage::default()
        }
    }

    pub fn details(&mut self, index: usize, nth: usize, message: &StoredMessage) -> AppDetails {
        let slot = self.messages()[index].slots[nth].id;
        self.engine.inspector().open(slot, message).unwrap()
    }

    pub fn app_of(&mut self, index: usize) -> AppId {
        self.details(index, 0, &self.stored_message(index)).app
    }

    pub fn inspection(&mut self, index: usize) -> Inspection {
        let app = self.app_of(index);
        self.engine.inspector().inspect(app).unwrap()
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
    json!({ "kind": "fetch", "url": url, "method": "GET", "headers": [] })
}

pub fn set_item(key: &str, value: &str) -> Value {
    json!({ "kind": "storage", "area": "local", "changes": [{ "key": key, "value": value }] })
}

pub fn change(of: &str, tag: usize, before: Value, after: Value) -> Value {
    json!({ "kind": "variables", "of": of, "tag": tag, "before": before.to_string(), "after": after.to_string() })
}

#[track_caller]
pub fn assert_refused(ending: Result<Value, String>, reason: &str) {
    assert!(
        ending.as_ref().is_err_and(|it| it.contains(reason)),
        "expected {reason:?}, got {ending:?}"
    );
}
