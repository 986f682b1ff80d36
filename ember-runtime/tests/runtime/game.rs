//! A player with a card that has variables, a shop and a listener. It starts with 100 gold, and a
//! purchase costs 4. The listener counts a day for each update, the greeting's too.

use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::world::*;

const SCRIPT: &str = "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';
    eventOn(Mvu.events.VARIABLE_UPDATE_ENDED, () => Mvu.replaceMvuData(Mvu.getMvuData({ type: 'message' }), { type: 'message' }));
    eventOn('tidy', (changes) => setChatMessages(changes));";

pub fn gains(gold: i64) -> String {
    format!("Time passes. <UpdateVariable>_.add('gold', {gold});</UpdateVariable>")
}

pub struct Game {
    pub world: World,
    /// How often the listener has run in this page.
    pub heard: usize,
    /// The card has a schema that allows no more gold than this.
    most_gold: Option<i64>,
    /// How far the effects have been searched for questions.
    answered: usize,
    registered: Option<FrameId>,
}

impl Game {
    pub fn new() -> Self {
        Self::with(None, |world| world.say("Welcome.", false))
    }

    /// `before` makes the chat as it is when the card is allowed.
    pub fn with(most_gold: Option<i64>, before: impl FnOnce(&mut World)) -> Self {
        let mut world = World::with(&[]);
        before(&mut world);
        world.host.save();
        world.change_card(card(&[SCRIPT]));
        world.answer_review(Choice::Allow);
        Self::of(world, most_gold)
    }

    pub fn of(world: World, most_gold: Option<i64>) -> Self {
        let mut game = Self {
            world,
            heard: 0,
            most_gold,
            answered: 0,
            registered: None,
        };
        game.settle();
        game
    }

    /// Another page of this browser, with nothing saved first.
    pub fn reload(mut self) -> Self {
        self.world
            .release(|it| matches!(it, Effect::Journal { .. }));
        let mut world = self.world.reload();
        world.change_card(card(&[SCRIPT]));
        Self::of(world, self.most_gold)
    }

    /// A browser that has only what the server has.
    pub fn elsewhere(&self) -> Self {
        let mut world = World::with(&[]);
        world.now = self.world.now + 7_777;
        (world.host.file, world.host.answers) = (
            self.world.host.file.clone(),
            self.world.host.answers.clone(),
        );
        let mut world = world.reload();
        world.change_card(card(&[SCRIPT]));
        Self::of(world, self.most_gold)
    }

    /// Lets everything happen that is due, as the host does before a prompt.
    pub fn settle(&mut self) {
        self.world.await_story();
        self.world.report_values();
        for _ in 0..200 {
            let is_busy =
                self.start_script() | self.answer_question() | self.world.release(|_| true);
            if !is_busy && self.world.host.story.settled == self.world.host.story.awaited {
                return;
            }
            self.world.wait(1);
        }
        let effects = &self.world.effects;
        panic!(
            "the story does not settle: {:?}",
            &effects[effects.len() - 6..]
        );
    }

    fn start_script(&mut self) -> bool {
        let has_script = |it: &CardData| it.extensions.contains("MagVarUpdate");
        if !self.world.host.cards.iter().any(has_script) {
            return false;
        }
        let frame = self
            .world
            .script_frame(0)
            .filter(|it| Some(*it) != self.registered);
        let listen = json!({ "kind": "mvuListen", "events": ["mag_variable_update_ended"], "schema": self.most_gold.is_some() });
        self.registered = frame.or(self.registered);
        frame
            .map(|it| self.world.call_from(it, &listen.to_string()))
            .is_some()
    }

    fn answer_question(&mut self) -> bool {
        let question = |(at, effect): (usize, &Effect)| match effect {
            Effect::Tell {
                frame,
                event: GuestEvent::MvuQuestion { number, json },
            } => Some((
                at,
                *frame,
                *number,
                serde_json::from_str::<Value>(json).unwrap(),
            )),
            _ => None,
        };
        let next = self
            .world
            .effects
            .iter()
            .enumerate()
            .skip(self.answered)
            .find_map(question);
        self.answered = next
            .as_ref()
            .map_or(self.world.effects.len(), |it| it.0 + 1);
        let Some((_, frame, number, mut question)) = next else {
            return false;
        };
        let answer = if question["kind"] == "emit" {
            self.heard += 1;
            add(&mut question["args"][0]["stat_data"]["day"], 1);
            json!({ "emitted": question["args"] })
        } else {
            let mut state = question["state"].take();
            let verdict = |edits: &Value| {
                let mut gold = state["gold"].clone();
                if edits[0]["kind"] == "set" && edits[0]["path"] == json!(["gold"]) {
                    gold = edits[0]["value"].clone();
                }
                let amounts = edits
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter_map(|it| it["amount"].as_f64());
                add(&mut gold, amounts.sum::<f64>() as i64);
                if gold.as_i64() < Some(0) {
                    return json!({ "error": "Nobody is in debt." });
                }
                state["gold"] = json!(gold.as_i64().min(self.most_gold));
                json!({ "output": state })
            };
            json!({ "validated": Value::from_iter(question["steps"].as_array().unwrap().iter().map(verdict)) })
        };
        let call = json!({ "kind": "mvuAnswer", "number": number, "json": answer.to_string() });
        self.world.call_from(frame, &call.to_string());
        true
    }

    /// The host saves the user's message before anybody hears of it.
    pub fn send(&mut self) {
        self.add_message("Onwards.", true);
        self.world.host.save();
        self.announce();
        self.settle();
    }

    /// The prompt is made, and an empty reply is on show.
    pub fn begin_reply(&mut self) {
        self.begin_generation();
        self.add_message("", false);
        self.last().streaming = true;
        self.world.show();
    }

    pub fn begin_swipe(&mut self) {
        let next = self.last().swipes.len().max(self.last().swipe + 1);
        self.last().select(next);
        self.last().streaming = true;
        self.touch_last();
        self.begin_generation();
    }

    /// The reply is there, and the updater has yet to finish.
    pub fn deliver(&mut self, text: &str) {
        (self.last().text, self.last().streaming) = (text.into(), false);
        self.last().revision = self.world.number();
        self.announce();
    }

    pub fn end_generation(&mut self) {
        self.settle();
        self.world.state.busy = false;
        self.world.host.save();
    }

    pub fn reply(&mut self, text: &str) {
        self.begin_reply();
        self.deliver(text);
        self.end_generation();
    }

    pub fn turn(&mut self, text: &str) {
        self.send();
        self.reply(text);
    }

    pub fn swipe(&mut self, text: &str) {
        self.begin_swipe();
        self.deliver(text);
        self.end_generation();
    }

    pub fn swipe_to(&mut self, swipe: usize) {
        self.last().select(swipe);
        self.touch_last();
        self.world.host.save();
    }

    pub fn carry_on(&mut self, more: &str) {
        self.begin_generation();
        let last = self.length() - 1;
        self.rewrite(last, |it| format!("{it}{more}"), Some(true));
        self.end_generation();
    }

    /// The player's edit, which the host saves at once.
    pub fn edit(&mut self, index: usize, from: &str, to: &str) {
        assert!(self.world.messages()[index].text.contains(from), "{from}");
        self.rewrite(index, |it| it.replacen(from, to, 1), Some(false));
    }

    /// An app's edit, or with `is_continued` the model's or the player's.
    pub fn rewrite(
        &mut self,
        index: usize,
        change: impl FnOnce(&str) -> String,
        is_continued: Option<bool>,
    ) {
        let Message {
            text: old,
            sent: key,
            ..
        } = self.world.messages()[index].clone();
        let new = change(&old);
        let rewrite = is_continued.map(|is_continued| TextChange {
            key,
            old,
            new: new.clone(),
            is_continued,
        });
        self.world.host.story.rewrites.extend(rewrite);
        self.world.rewrite(index, &new);
    }

    /// A press of the shop's button, on the values that the page has.
    pub fn buy(&mut self) -> CallId {
        let slot = self.world.card_view().scripts[0];
        let (button, host) = ("Go".into(), self.world.state);
        self.world.send(Event::Press { slot, button, host });
        let mut request = purchase(self.values());
        request["isLatest"] = true.into();
        self.world
            .call_from(self.registered.unwrap(), &request.to_string())
    }

    /// The script takes the commands out of the last reply.
    pub fn strip(&mut self) {
        let report =
            json!({ "kind": "generationStarted", "generation": "normal", "dryRun": false });
        self.world.send(Event::Report { report });
        let changes = json!([{ "message_id": -1, "message": "Stripped." }]);
        let request = json!({ "kind": "editMessages", "changes": changes, "options": null });
        self.world.script_calls(0, request).unwrap();
    }

    /// The script changes the present, without a click.
    pub fn write(&mut self, old: Value, new: Value) {
        let [old, new] = [old, new].map(|it| json!({ "stat_data": it }));
        let mut request = change("message", 0, old, new);
        request["isLatest"] = true.into();
        self.world
            .call_from(self.registered.unwrap(), &request.to_string());
    }

    /// The present as the page has it.
    pub fn values(&self) -> Value {
        let messages = self.world.host.chat.messages.iter().rev();
        { messages }
            .find_map(|it| it.variables.as_ref()?.get("stat_data"))
            .cloned()
            .unwrap_or_default()
    }

    /// Gold, and the number of things that were bought.
    pub fn purse(&mut self) -> (i64, usize) {
        self.settle();
        let values = self.values();
        (
            values["gold"].as_i64().unwrap(),
            values["pack"].as_array().unwrap().len(),
        )
    }

    pub fn length(&self) -> usize {
        self.world.host.chat.messages.len()
    }

    pub fn last(&mut self) -> &mut Message {
        self.world.messages().last_mut().unwrap()
    }

    pub fn begin_generation(&mut self) {
        self.settle();
        self.world.state.busy = true;
        let report = json!({ "kind": "generationStarted", "generation": "normal", "dryRun": false, "character": null });
        self.world.send(Event::Report { report });
    }

    fn add_message(&mut self, text: &str, is_user: bool) {
        let message = Message {
            text: text.into(),
            is_user,
            sent: self.world.number(),
            ..Message::default()
        };
        self.world.messages().push(message);
    }

    fn announce(&mut self) {
        self.last().has_arrived = true;
        self.world.show();
    }

    fn touch_last(&mut self) {
        self.last().revision = self.world.number();
        self.world.show();
    }
}

pub fn purchase(values: Value) -> Value {
    let mut after = values.clone();
    add(&mut after["gold"], -4);
    after["pack"].as_array_mut().unwrap().push("rope".into());
    change(
        "message",
        0,
        json!({ "stat_data": values }),
        json!({ "stat_data": after }),
    )
}

fn add(number: &mut Value, amount: i64) {
    *number = json!(number.as_i64().unwrap() + amount);
}
