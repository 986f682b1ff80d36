//! A make-believe SillyTavern, browser and server, which do the work that effects ask for.

use std::collections::BTreeMap;

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::host_story::{Story, Swipe};

pub const IDLE: HostState = HostState {
    busy: false,
    model_connected: true,
    has_speaker: true,
};

#[derive(Clone, Default)]
pub struct Message {
    pub text: String,
    pub is_user: bool,
    pub hidden: bool,
    pub streaming: bool,
    pub swipe: usize,
    pub mark: Option<Mark>,
    /// The selected one's place is not kept up to date.
    pub swipes: Vec<Swipe>,
    pub has_arrived: bool,
    pub sent: u32,
    pub revision: u32,
    pub variables: Option<Value>,
    pub slots: Vec<SlotView>,
}

/// What one save of a chat takes to the server.
#[derive(Clone, Default)]
pub struct ChatFile {
    pub messages: Vec<Message>,
    pub ember: Value,
    pub variables: Value,
}

#[derive(Default)]
pub struct Host {
    /// The open chat in this tab, and on the server.
    pub chat: ChatFile,
    pub file: ChatFile,
    pub saves: usize,
    /// The chat that this tab has left, if its file is `file`.
    pub left: Option<ChatFile>,
    pub journal: BTreeMap<(String, String), JournalLine>,
    pub answers: Option<String>,
    /// Ember's other files, by name.
    pub files: BTreeMap<String, String>,
    /// The overlay that the character's variables are read through.
    pub overlay: String,
    /// The list of outside code, the kept copies by hash, and what each address of the web gives.
    pub pins: Option<String>,
    pub copies: BTreeMap<String, String>,
    pub web: BTreeMap<String, String>,
    pub fetched: Vec<String>,
    pub lacks_libraries: bool,
    /// The card's own under "character", and those in this tab's settings under "global".
    pub shared_variables: BTreeMap<String, Value>,
    /// The files of lorebooks. The character's own is "Harbour".
    pub lorebooks: BTreeMap<String, Value>,
    pub composer: String,
    pub prompts: BTreeMap<String, String>,
    pub guide: Option<String>,
    pub variables_guide: Option<String>,
    pub cards: Vec<CardData>,
    pub story: Story,
    /// The latest query for chat values.
    pub following: Value,
    /// The kinds of work that fail, and those that never end.
    pub failing: Vec<&'static str>,
    pub hanging: Vec<&'static str>,
}

impl Host {
    pub fn store_in_chat(
        &mut self,
        is_left: bool,
        version: u32,
        entries: Vec<(String, Option<Entry>)>,
        pages: &BTreeMap<String, Millis>,
    ) {
        let ember = match &mut self.left {
            Some(chat) if is_left => &mut chat.ember,
            None if is_left => return,
            _ => &mut self.chat.ember,
        };
        let mut all = ember["entries"].as_object().cloned().unwrap_or_default();
        for (key, entry) in entries {
            match entry {
                Some(entry) => all.insert(key, json!(entry)),
                None => all.remove(&key),
            };
        }
        *ember = json!({ "version": version, "entries": all, "pages": pages });
    }

    pub fn save(&mut self) {
        self.file = self.chat.clone();
    }

    pub fn compare_file(&self) -> Value {
        self.compare_file_with(&self.chat)
    }

    /// A file with a message that the chat lacks has another tab's mark.
    fn compare_file_with(&self, chat: &ChatFile) -> Value {
        let is_known = |it: &Message| chat.messages.iter().any(|ours| ours.sent == it.sent);
        let summary = |is_ours: bool| json!({ "mark": is_ours.to_string(), "messages": 0, "last": { "text": 0 } });
        let file = summary(self.file.messages.iter().all(is_known));
        json!({ "file": file, "known": [summary(true)], "pages": self.file.ember["pages"] })
    }

    /// After a `CatchUp` the chat has yet to be opened.
    pub fn work_on_file(&mut self, work: ChatFileTask, is_left: bool) -> Value {
        let chat = if is_left {
            self.left.as_ref()
        } else {
            Some(&self.chat)
        };
        match (work, chat) {
            (_, None) => return json!({ "file": null, "known": [], "pages": null }),
            (ChatFileTask::Look, Some(chat)) => return self.compare_file_with(chat),
            (ChatFileTask::Save, Some(chat)) => {
                (self.file, self.saves) = (chat.clone(), self.saves + 1)
            }
            (ChatFileTask::CatchUp, _) => self.chat = self.file.clone(),
        }
        json!(true)
    }

    pub fn work_on_own_file(&mut self, name: String, work: FileTask) -> Value {
        match (work, name == "ember-answers.json") {
            (FileTask::Read, true) => json!(self.answers),
            (FileTask::Read, false) => json!(self.files.get(&name)),
            (FileTask::Write { text }, true) => json!(self.answers.replace(text)),
            (FileTask::Write { text }, false) => json!(self.files.insert(name, text)),
        }
    }

    /// The character's or the global variables, as an app reads them.
    pub fn shared(&self, of: &str) -> Value {
        let overlay = if of == "character" { &self.overlay } else { "" };
        let own = json!(self.shared_variables.get(of)).to_string();
        serde_json::from_str(&ember_runtime::overlaid(overlay, &own)).unwrap()
    }

    /// Does a capability's task, and gives its data.
    pub fn work(&mut self, work: &Value) -> Value {
        let text = |name: &str| work[name].as_str().map(str::to_owned);
        match work["kind"].as_str().unwrap() {
            "setGuide" => self.guide = text("text"),
            "setVariablesGuide" => self.variables_guide = text("text"),
            "setPrompt" => self.prompts.extend(text("key").zip(text("text"))),
            "removePrompt" => assert!(self.prompts.remove(&text("key").unwrap()).is_some()),
            "prepareTurn" => {
                let unanswered = self
                    .chat
                    .messages
                    .last()
                    .filter(|it| it.is_user)
                    .map(|it| &it.text);
                return json!({ "text": work["text"], "unanswered": unanswered, "file": (work["compareFile"] == true).then(|| self.compare_file()) });
            }
            "loadFile" => {
                self.fetched.extend(text("download"));
                let is_missing = self.lacks_libraries && work["download"].is_null();
                return json!(if is_missing { "missing" } else { "ready" });
            }
            "readCodeList" => return json!(self.pins),
            "writeCodeList" => {
                self.pins = text("text");
                let unused = work["unused"].as_array().unwrap();
                self.copies.retain(|hash, _| !unused.contains(&json!(hash)));
            }
            "readCopy" => return json!(self.copies.get(&text("hash").unwrap())),
            "writeCopy" => self.copies.extend(text("hash").zip(text("text"))),
            "fetchCode" => {
                self.fetched.extend(text("url"));
                return match self.web.get(&text("url").unwrap()) {
                    Some(text) => json!({ "kind": "answered", "status": 200, "text": text }),
                    None => json!({ "kind": "unreachable" }),
                };
            }
            "listLorebooks" => {
                return json!({ "primary": "Harbour", "additional": [], "chat": null });
            }
            "loadLorebook" => {
                let file = self.lorebooks.get(&text("name").unwrap());
                return file.cloned().unwrap_or(json!({ "entries": {} }));
            }
            "saveLorebook" => self
                .lorebooks
                .extend(text("name").zip(Some(work["file"].clone()))),
            "askModel" => return json!("Nobody."),
            "prepareChatEdit" => {
                let positions = work["positions"].as_array().unwrap().iter();
                let text = |at: &Value| Some(&self.chat.messages.get(at.as_u64()? as usize)?.text);
                let texts: Option<Vec<_>> = positions.map(text).collect();
                return json!({ "file": self.compare_file(), "texts": texts });
            }
            "readSharedTable" => {
                let of = text("avatar").map_or("global", |_| "character");
                let table = self.shared_variables.get(of);
                return json!(table.unwrap_or(&json!({})).to_string());
            }
            "writeGlobals" => {
                let table = serde_json::from_str(&text("json").unwrap()).unwrap();
                self.shared_variables.insert("global".into(), table);
            }
            "layOverCard" => self.overlay = text("overlay").unwrap(),
            "handOverVariables" => {
                return json!(Vec::from_iter(work["scripts"].as_object().unwrap().keys()));
            }
            "readComposer" => return json!(self.composer),
            "writeComposer" => self.composer = text("text").unwrap(),
            "followChatValues" => self.following = work.clone(),
            "readTable" => {
                return json!(
                    self.table(&work["table"])
                        .as_object()
                        .map(|it| json!(it).to_string())
                );
            }
            "writeTable" => {
                *self.table(&work["table"]) = serde_json::from_str(&text("json").unwrap()).unwrap()
            }
            "pickGreeting" => {
                let greeting = &mut self.chat.messages[0];
                greeting.select(1);
                greeting.mark = None;
                greeting.revision += 1_000;
                return json!(true);
            }
            _ => return self.story.work(work, &mut self.chat.messages),
        }
        Value::Null
    }

    /// A text is its message's. The runtime gives a message's table another.
    pub fn chat_values(&self) -> Value {
        let messages = &self.chat.messages;
        let value = |name: &Value| {
            let (of, index) = (name["of"].as_str()?, name["index"].as_u64()? as usize);
            let message = messages.get(index)?;
            let (tag, value) = match of {
                "text" => (message.revision as usize, json!(message.text)),
                "message" => (
                    index + 100 * message.swipe,
                    message.variables.clone().unwrap_or(json!({})),
                ),
                "chat" => (
                    0,
                    json!(self.chat.variables.as_object().cloned().unwrap_or_default()),
                ),
                _ => (0, self.shared(of)),
            };
            let swipe = (of == "message")
                .then(|| json!({ "number": message.swipe, "sentAt": message.sent.to_string() }));
            Some(json!([{ "name": name, "tag": tag, "json": value.to_string() }, swipe]))
        };
        json!({
            "kind": "chatValues",
            "number": self.following["number"],
            "values": Vec::from_iter(self.following["names"].as_array().into_iter().flatten().filter_map(value)),
            "surroundings": {
                "widerKeys": Vec::from_iter(self.chat.variables.as_object().into_iter().flat_map(|it| it.keys())),
                "user": "Ash",
                "character": "Mira",
            },
        })
    }

    fn table(&mut self, address: &Value) -> &mut Value {
        let index = address["index"].as_u64().unwrap() as usize;
        match address["of"].as_str().unwrap() {
            "message" if index < self.chat.messages.len() => {
                self.chat.messages[index].variables.get_or_insert_default()
            }
            "chat" => &mut self.chat.variables,
            of => self.shared_variables.entry(of.into()).or_default(),
        }
    }
}
