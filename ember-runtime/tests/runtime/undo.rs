//! The way back from apps' changes to messages, on messages as SillyTavern stores them.

use ember_runtime::protocol::*;
use ember_runtime::{keep_change, undo_rows, undo_step};
use serde_json::{Value, json};

#[derive(Default)]
struct Chat {
    messages: Vec<Value>,
    history: Value,
}

fn message(text: &str, second: usize) -> Value {
    let sent = format!("2031-01-01T00:00:{second:02}.000Z");
    json!({ "name": "Wren", "is_user": false, "mes": text, "send_date": sent, "extra": {} })
}

impl Chat {
    fn of(texts: &[&str]) -> Self {
        Self {
            messages: (texts.iter().zip(0..).map(|(text, at)| message(text, at))).collect(),
            ..Self::default()
        }
    }

    fn placed(&self, index: usize) -> Option<PlacedMessage> {
        let message = self.messages.get(index)?.clone();
        Some(PlacedMessage { index, message })
    }

    /// Gives the step.
    fn keep(&mut self, change: MadeChange) -> u64 {
        let kept = keep_change(&self.history, &change, 1).unwrap();
        for SwipeStamp {
            index,
            swipe,
            stamp,
        } in kept.stamps
        {
            let (message, mark) = (
                &mut self.messages[index],
                json!({ "version": 1, "stamp": stamp }),
            );
            if message["swipe_info"].is_array() {
                message["swipe_info"][swipe]["extra"]["ember"] = mark.clone();
            }
            if message["swipe_id"].as_u64().unwrap_or(0) == swipe as u64 {
                message["extra"]["ember"] = mark;
            }
        }
        self.history = kept.history.unwrap();
        kept.row.step
    }

    fn edit(&mut self, index: usize, fields: Value) -> u64 {
        let was = self.messages[index].clone();
        set(&mut self.messages[index], fields);
        self.keep(MadeChange {
            edited: vec![(was, self.placed(index).unwrap())],
            ..MadeChange::default()
        })
    }

    fn delete(&mut self, index: usize) -> u64 {
        let run = DeletedRun {
            index,
            messages: vec![self.messages.remove(index)],
            previous: index.checked_sub(1).and_then(|it| self.placed(it)),
            next: self.placed(index),
        };
        self.keep(MadeChange {
            deleted: vec![run],
            ..MadeChange::default()
        })
    }

    fn add(&mut self, text: &str) -> u64 {
        self.messages.push(message(text, 59));
        self.keep(MadeChange {
            added: Vec::from_iter(self.placed(self.messages.len() - 1)),
            ..MadeChange::default()
        })
    }

    /// The user asks for a second swipe.
    fn swipe(&mut self, index: usize, text: &str) {
        let message = &mut self.messages[index];
        let info = json!({ "send_date": message["send_date"], "extra": message["extra"] });
        let fields = json!({
            "swipes": [message["mes"], text], "swipe_id": 1, "mes": text, "send_date": "later",
            "swipe_info": [info, { "send_date": "later", "extra": {} }], "extra": {},
        });
        set(message, fields);
    }

    fn undo(&mut self, step: u64) -> Undoing {
        let undoing = undo_step(&self.history, step, &self.messages).unwrap();
        for (index, fields) in undoing.changed.clone() {
            set(&mut self.messages[index], fields);
        }
        let old = std::mem::take(&mut self.messages);
        for index in 0..=old.len() {
            let inserted = undoing.inserted.iter().filter(|it| it.index == index);
            self.messages.extend(inserted.map(|it| it.message.clone()));
            let stays = !undoing.removed.contains(&index);
            self.messages
                .extend(old.get(index).filter(|_| stays).cloned());
        }
        self.history = undoing.history.clone();
        undoing
    }

    fn texts(&self) -> Vec<&str> {
        (self.messages.iter().map(|it| it["mes"].as_str().unwrap())).collect()
    }
}

fn set(message: &mut Value, fields: Value) {
    for (name, value) in fields.as_object().unwrap() {
        message[name] = value.clone();
    }
}

#[test]
fn an_edit_is_undone_in_its_own_swipe_wherever_that_has_moved() {
    let mut chat = Chat::of(&["First", "The original"]);
    let step = chat.edit(1, json!({ "mes": "By the app", "name": "App" }));
    chat.swipe(1, "Another");
    chat.messages.remove(0);
    let extra = chat.messages[0]["extra"].clone();
    chat.undo(step);
    let message = &chat.messages[0];
    assert_eq!(message["swipes"], json!(["The original", "Another"]));
    assert_eq!([&message["mes"], &message["name"]], ["Another", "Wren"]);
    assert_eq!(
        (&message["extra"], undo_rows(&chat.history)),
        (&extra, vec![])
    );
}

#[test]
fn what_the_user_has_written_or_played_since_stays() {
    let mut chat = Chat::of(&["Helo.\n<Update>"]);
    chat.messages[0]["variables"] = json!([{ "stat_data": { "gold": 1, "hp": 1, "xp": 1 } }]);
    let data = json!([{ "stat_data": { "gold": 2, "hp": 2, "xp": 1 } }]);
    let step = chat.edit(0, json!({ "mes": "Helo.", "variables": data }));
    let played = json!([{ "stat_data": { "gold": 9, "hp": 2, "xp": 9 } }]);
    set(
        &mut chat.messages[0],
        json!({ "mes": "Hello.", "variables": played }),
    );
    assert!(!chat.undo(step).keeps_both);
    assert_eq!(chat.texts(), ["Hello.\n<Update>"]);
    let state = &chat.messages[0]["variables"][0]["stat_data"];
    assert_eq!(*state, json!({ "gold": 9, "hp": 1, "xp": 9 }));

    let [edited, swiped, untouched] = ["A", "B", "C"].map(|it| chat.add(it));
    chat.messages[1]["mes"] = json!("A, and mine");
    chat.swipe(2, "Another");
    let kept = [edited, swiped, untouched].map(|it| chat.undo(it).keeps_added);
    assert_eq!(kept, [true, true, false]);
    assert_eq!(chat.texts()[1..], ["A, and mine", "Another"]);
}

#[test]
fn swipes_that_an_app_took_away_or_added_are_as_they_were() {
    let mut chat = Chat::of(&["One"]);
    chat.swipe(0, "Two");
    let info = chat.messages[0]["swipe_info"][0].clone();
    let only = json!({ "swipes": ["New"], "mes": "New", "swipe_id": 0, "swipe_info": [info] });
    let step = chat.edit(0, only);
    chat.undo(step);
    let swipes = |chat: &Chat| json!([chat.messages[0]["swipes"], chat.messages[0]["mes"]]);
    assert_eq!(swipes(&chat), json!([["One", "Two"], "Two"]));

    let mut info = chat.messages[0]["swipe_info"].clone();
    info.as_array_mut().unwrap().push(json!({ "extra": {} }));
    let more = json!({ "swipes": ["One", "Two", "3"], "mes": "3", "swipe_id": 2, "swipe_info": info, "extra": {} });
    let step = chat.edit(0, more);
    chat.undo(step);
    assert_eq!(swipes(&chat), json!([["One", "Two"], "Two"]));
}

#[test]
fn what_has_no_target_stays_on_record_until_it_has_one_again() {
    let mut chat = Chat::of(&["First", "The original"]);
    let edit = chat.edit(1, json!({ "mes": "By the app" }));
    let deletion = chat.delete(1);
    assert!(chat.undo(edit).has_left_over);
    assert_eq!(
        undo_rows(&chat.history)[1].left_over,
        Some(vec!["The original".into()])
    );
    chat.undo(deletion);
    chat.undo(edit);
    assert_eq!(chat.texts(), ["First", "The original"]);
}

#[test]
fn deleted_messages_go_back_between_their_neighbours_in_any_order() {
    for (first, second) in [(1, 1), (2, 1), (0, 0), (3, 2)] {
        for is_reversed in [false, true] {
            let mut chat = Chat::of(&["A", "B", "C", "D"]);
            let mut steps = [chat.delete(first), chat.delete(second)];
            chat.messages.push(message("E", 9));
            if is_reversed {
                steps.reverse();
            }
            steps.into_iter().for_each(|it| drop(chat.undo(it)));
            assert_eq!(
                chat.texts().concat(),
                "ABCDE",
                "{first} {second} {is_reversed}"
            );
        }
    }
}

#[test]
fn small_changes_never_push_out_a_deletion_or_a_rewrite() {
    let prose = "A long reply. ".repeat(300);
    let mut chat = Chat::of(&["First", "Deleted", "The original", &prose]);
    let (rewrite, deletion) = (chat.edit(2, json!({ "mes": "-" })), chat.delete(1));
    for turn in 0..100 {
        chat.edit(2, json!({ "mes": format!("{prose}{turn}") }));
    }
    assert!(chat.history.to_string().len() < 110_000);
    chat.undo(deletion);
    chat.undo(rewrite);
    assert_eq!(chat.texts()[..3], ["First", "Deleted", "The original"]);
}

#[test]
fn the_first_versions_steps_are_undone_and_a_later_versions_are_left_alone() {
    let mut chat = Chat::of(&["By the app 🐉", "Added", "Edited since"]);
    let left = |index: usize, hash: u64, before: Value| json!({ "index": index, "sentAt": chat.messages[index]["send_date"], "hash": hash, "before": before });
    chat.history = json!({ "version": 1, "steps": [{
        "at": 5,
        "edited": [left(0, 1710152374885762, json!({ "mes": "The original" })), left(2, 7, json!({ "mes": "Old" }))],
        "added": [left(1, 7088857183336868, Value::Null)],
        "deleted": [{ "index": 0, "message": message("Deleted", 0) }],
    }] });
    chat.edit(2, json!({ "is_system": true }));
    chat.swipe(0, "Another");
    chat.undo(5);
    assert_eq!(chat.texts(), ["Deleted", "Another", "Edited since"]);
    assert_eq!(chat.messages[1]["swipes"][0], "The original");
    assert_eq!(
        undo_rows(&chat.history)[1].left_over,
        Some(vec!["Old".into()])
    );

    let change = MadeChange {
        added: Vec::from_iter(chat.placed(0)),
        ..MadeChange::default()
    };
    assert_eq!(
        keep_change(&json!({ "version": 3 }), &change, 1)
            .unwrap()
            .history,
        None
    );
}
