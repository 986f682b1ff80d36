//! The make-believe host's side of the updater. A tag is a message's `sent` and its swipe.

use serde_json::{Value, json};

use crate::host::Message;

#[derive(Default)]
pub struct Story {
    pub is_followed: bool,
    texts: Vec<String>,
    reported: u64,
    settled: u64,
}

fn tag(message: &Message) -> u64 {
    u64::from(message.sent) * 10 + message.swipe as u64
}

impl Story {
    pub fn is_settled(&self) -> bool {
        self.settled == self.reported
    }

    pub fn report(&mut self, messages: &[Message]) -> Value {
        self.reported += 1;
        let describe = |it: &Message| {
            let has_table = it
                .variables
                .as_ref()
                .is_some_and(|it| it.get("schema").is_some());
            json!({ "tag": tag(it), "swipe": it.swipe, "text": self.number(&it.text), "isReply": !it.is_user, "hasTable": has_table, "arrived": it.swipe > 0 })
        };
        let messages = Value::from_iter(messages.iter().map(describe));
        json!({ "kind": "story", "number": self.reported, "messages": messages, "greetings": [], "hasOtherUpdater": false })
    }

    pub fn work(&mut self, work: &Value, messages: &mut [Message]) -> Value {
        let table = |name: &str| {
            messages
                .iter()
                .find(|it| work[name] == tag(it))
                .and_then(|it| it.variables.clone())
                .unwrap_or(json!({}))
                .to_string()
        };
        let text = |name: &str| {
            let text = &self.texts[work[name].as_u64().unwrap() as usize];
            json!({ "stored": text, "expanded": text })
        };
        match work["kind"].as_str().unwrap() {
            "followStory" => self.is_followed = work["tableKeys"] != json!([]),
            "storySettled" => self.settled = work["number"].as_u64().unwrap(),
            "readUpdateInputs" => {
                let books = json!([{ "name": "Book", "primary": true, "entries": [["[InitVar]", "gold: 10"]] }]);
                return json!({ "text": text("text"), "oldText": text("oldText"), "table": table("tag"), "base": table("base"), "oldBase": table("oldBase"), "sentAt": "", "books": books });
            }
            "storeUpdate" => {
                let message = edit(&work["table"], messages);
                message.text = work["newText"].as_str().unwrap_or(&message.text).into();
                return json!(self.number(&message.text));
            }
            "readTableKeys" => {
                let indexes = work["messages"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter_map(Value::as_u64);
                return indexes
                    .map(|at| {
                        json!([
                            tag(&messages[at as usize]),
                            at,
                            messages[at as usize].variables
                        ])
                    })
                    .collect();
            }
            "editTables" => {
                for table in work["tables"].as_array().unwrap() {
                    edit(table, messages);
                }
            }
            _ => {}
        }
        Value::Null
    }

    fn number(&mut self, text: &str) -> usize {
        self.texts
            .iter()
            .position(|it| it == text)
            .unwrap_or_else(|| {
                self.texts.push(text.into());
                self.texts.len() - 1
            })
    }
}

fn edit<'a>(edit: &Value, messages: &'a mut [Message]) -> &'a mut Message {
    let message = messages
        .iter_mut()
        .find(|it| edit["tag"] == tag(it))
        .unwrap();
    let table = message
        .variables
        .get_or_insert(json!({}))
        .as_object_mut()
        .unwrap();
    table.retain(|key, _| !edit["remove"].as_array().unwrap().contains(&json!(key)));
    table.append(&mut serde_json::from_str(edit["set"].as_str().unwrap()).unwrap());
    message
}
