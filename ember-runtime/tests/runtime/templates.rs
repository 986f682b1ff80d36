//! What templates are given, and what is made of a worker's answer. No JavaScript runs here.

use ember_format::Permission;
use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::cards::card;
use crate::prompt::{Prompt, REPLY, at};
use crate::world::*;

/// A lorebook of the chat. An entry is its text, or has fields beside that.
fn book(name: &str, entries: Value) -> Value {
    let entry = |(uid, given): (usize, &Value)| {
        let mut entry = json!({ "uid": uid, "title": format!("E{uid}"), "enabled": true, "constant": true, "order": uid });
        match given.as_object() {
            Some(fields) => entry.as_object_mut().unwrap().extend(fields.clone()),
            None => entry["content"] = given.clone(),
        }
        entry
    };
    let holder = match name {
        "Mira's" => json!({ "kind": "card", "avatar": "mira.png" }),
        _ => json!({ "kind": "lorebook", "name": name }),
    };
    let entries = Value::from_iter(entries.as_array().unwrap().iter().enumerate().map(entry));
    json!({ "key": name, "name": name, "kind": "storyLore", "holder": holder, "version": name.len(), "entries": entries })
}

impl World {
    /// Takes a prompt as far as its first run.
    fn load_lore(&mut self, prompt: Prompt, sources: &[Value]) -> u32 {
        let pass = self.reach(prompt, at("loreLoaded"), true);
        let length = self.messages().len();
        let read = json!({ "sources": sources, "runElsewhere": false, "canSwapFields": true, "chatLength": length, "endsWithReply": true });
        self.end_task("readTemplateSources", read);
        if self.passage(pass).is_none() {
            let inputs = json!({
                "message": r#"{"hp":7,"note":"1); evil("}"#, "chat": "{}", "global": r#"{"secret":4711}"#,
                "character": "{}", "preset": "{}", "globalKeys": ["secret"], "seed": 1,
            });
            self.end_task("readTemplateInputs", inputs);
        }
        pass
    }

    fn run(&self) -> Value {
        let last = self.queries("runTemplates").pop().expect("nothing has run");
        serde_json::from_str(last["run"].as_str().unwrap()).unwrap()
    }

    /// The entries of the latest run, with a `?` after each that is only tried.
    fn pieces(&self) -> String {
        let name = |it: &Value| {
            format!(
                "{}{}",
                it["entry"]["uid"],
                if it["isTrial"] == true { "?" } else { "" }
            )
        };
        Vec::from_iter(self.run()["pieces"].as_array().unwrap().iter().map(name)).join(" ")
    }

    /// Each piece prints its text. `more` replaces other parts of the answer.
    fn end_run(&mut self, texts: &[&str], more: Value) {
        let pieces = Value::from_iter(
            texts
                .iter()
                .map(|it| json!({ "kind": "printed", "text": it })),
        );
        let mut end = json!({
            "kind": "done", "pieces": pieces, "tables": {}, "effects": { "activated": [], "injected": [] },
            "wants": { "messages": 0, "tables": [], "books": [], "global": false },
        });
        for (pointer, value) in more.as_object().into_iter().flatten() {
            *end.pointer_mut(pointer).unwrap() = value.clone();
        }
        self.end_task("runTemplates", end);
    }

    fn outputs(&self, pass: u32) -> Vec<String> {
        let outputs = self.passage(pass).expect("the prompt still waits")["outputs"].clone();
        let texts = outputs.as_array().unwrap().iter();
        texts.map(|it| it[1].as_str().unwrap().into()).collect()
    }

    fn template_request(&self) -> Option<(SlotId, ConsentRequest)> {
        self.views.iter().find_map(|(slot, view)| match view {
            BlockView::App { app } => Some((*slot, app.request.clone()?)),
            _ => None,
        })
    }

    fn wished(&self) -> Vec<Permission> {
        match self.template_request().map(|it| it.1.about) {
            Some(ConsentTopic::Permissions { permissions, .. }) => permissions,
            _ => Vec::new(),
        }
    }

    fn allow_templates(&mut self) {
        let (slot, request) = self.template_request().expect("nothing is asked");
        self.send(Event::Answer {
            slot,
            request: request.number,
            choice: Choice::Allow,
            host: self.state,
        });
    }

    fn finish_prompt(&mut self, prompt: Prompt) {
        self.reach(
            prompt,
            json!({ "kind": "built", "texts": [], "tables": {} }),
            false,
        );
    }
}

fn scanned(book: &str, uids: &[u32]) -> Value {
    let triggered = Value::from_iter(uids.iter().map(|it| json!({ "book": book, "uid": it })));
    json!({ "kind": "scanned", "triggered": triggered })
}

#[test]
fn a_chat_without_templates_reads_and_runs_nothing() {
    let mut world = World::with(&["Hello."]);
    let pass = world.reach(REPLY, at("loreLoaded"), false);
    assert!(world.passage(pass).is_some() && world.queries("readTemplateSources").is_empty());
}

#[test]
fn only_what_the_scan_triggers_runs_for_real_and_code_is_sent_once() {
    let mut world = World::with(&["Hello."]);
    let keyed = |text| json!({ "content": text, "constant": false });
    let entries = json!([{ "content": "<%= 0 %>", "position": 4 }, keyed("<%= 1 %>"), keyed("<%= 2 %>"), "plain", { "content": "<%= 4 %>", "enabled": false }]);
    let pass = world.load_lore(REPLY, &[book("Sea", entries)]);
    assert_eq!(world.pieces(), "1? 2? 0");
    world.end_run(&["1", "2", "{{user}}"], json!({}));
    assert_eq!(world.outputs(pass), ["1", "2", "{\u{2063}{user}}"]);
    assert_eq!(world.wished(), []);

    world.reach(REPLY, scanned("Sea", &[3, 0, 2]), true);
    assert_eq!(
        (world.pieces(), &world.run()["codes"]),
        ("2 0".into(), &json!([]))
    );
    world.end_run(&["two", "zero"], json!({}));
    let again = world.reach(REPLY, scanned("Sea", &[3, 0, 2]), true);
    assert_eq!(world.outputs(again), ["two", "zero"]);
    assert_eq!(world.queries("runTemplates").len(), 2);
}

#[test]
fn a_broken_or_endless_template_spoils_only_its_own_entry() {
    let mut world = World::with(&["Hello."]);
    let entries = json!(["@@private\n\n<%= 1 + %>", "<% for (;;); %>", "<%= 2 %>"]);
    let pass = world.load_lore(REPLY, &[book("Sea", entries)]);
    assert_eq!(world.pieces(), "1 2");
    world.end_task("runTemplates", json!({ "kind": "stuck", "piece": 0 }));
    assert_eq!(world.pieces(), "2");
    assert!(
        world.run()["codes"].to_string().contains("print( 2"),
        "a new worker gets the code again"
    );
    world.end_run(&["2"], json!({}));
    assert_eq!(world.outputs(pass), ["", "", "2"]);

    world.finish_prompt(REPLY);
    let faults = &world.queries("showTemplateNews")[0]["news"]["faults"];
    assert_eq!(
        json!([faults[0]["title"], faults[0]["cause"]["args"][0]]),
        json!(["E0", "3"])
    );
    assert!(faults[1]["cause"].to_string().contains("did not end") && faults[2].is_null());
}

#[test]
fn a_run_that_an_answer_interrupts_is_made_again_and_blames_no_template() {
    let mut world = World::with(&["Hello."]);
    let pass = world.load_lore(REPLY, &[book("Sea", json!(["<%= 2 %>"]))]);
    world.end_task("runTemplates", json!({ "kind": "interrupted" }));
    assert!(world.run()["codes"].to_string().contains("print( 2"));
    world.end_run(&["2"], json!({}));
    assert_eq!(world.outputs(pass), ["2"]);
}

#[test]
fn a_macros_value_travels_beside_the_code() {
    let mut world = World::with(&["Hello."]);
    let entries = json!([
        "<%= {{get_message_variable::note}} + '{{user}} {{getglobalvar::secret}} {{incvar::n}}' %>"
    ]);
    world.load_lore(REPLY, &[book("Sea", entries)]);
    assert_eq!(
        world.queries("expandMacros")[0]["macros"],
        json!(["{{user}}"])
    );
    world.end_task("expandMacros", json!(["{\u{FDD1}{input}}"]));
    let run = world.run();
    let values = run["macros"].as_object().unwrap().values().next().unwrap();
    assert_eq!(
        *values,
        json!(["1); evil(", "{{input}}", "", "{\u{FDD1}{incvar::n}}"])
    );
    assert!(!run["codes"].to_string().contains("evil"));
}

#[test]
fn global_variables_and_other_lorebooks_are_withheld_until_they_are_allowed() {
    let mut world = World::with(&["Hello."]);
    let mut private = book("Diary", json!(["DEAR DIARY"]));
    private["kind"] = json!("userLore");
    let sources = [
        book("Sea", json!(["<%- await getwi(a, b) %>"])),
        book("Port", json!(["QUAY"])),
        private,
    ];
    let wants = json!({ "/wants/global": true, "/wants/books": ["Port", "Diary"] });
    let has =
        |world: &World| ["4711", "QUAY", "DIARY"].map(|it| world.run().to_string().contains(it));
    world.load_lore(REPLY, &sources);
    assert_eq!(has(&world), [false; 3]);
    world.end_run(&[""], wants.clone());
    assert_eq!(
        world.wished(),
        [Permission::VariablesRead, Permission::LorebookRead]
    );
    world.allow_templates();
    world.load_lore((3, "normal", "host"), &sources);
    assert_eq!(has(&world), [true, true, false]);

    // The answer is the lorebook's, in any chat and after a reload.
    let mut world = world.reload();
    world.load_lore(REPLY, &sources);
    world.end_run(&[""], wants);
    assert_eq!((has(&world), world.wished()), ([true, true, false], vec![]));
    world.end_run(&[""], json!({}));
    world.engine.decisions().revoke_all();
    world.send(Event::Timer);
    assert_eq!(
        world.queries("endTemplates").len(),
        1,
        "its worker still has them"
    );
}

#[test]
fn a_worker_switches_on_only_its_own_entries() {
    let mut world = World::with(&["Hello."]);
    let off = json!({ "content": "<%= 1 %>", "enabled": false, "constant": false });
    let pass = world.load_lore(
        REPLY,
        &[
            book("Sea", json!(["<% activewi(a) %>", off])),
            book("Port", json!([off])),
        ],
    );
    let own = json!({ "book": "Sea", "uid": 1, "force": true });
    let activated =
        json!({ "/effects/activated": [own, { "book": "Port", "uid": 0, "force": true }] });
    world.end_run(&[""], activated.clone());
    assert_eq!(world.pieces(), "0 1");
    world.end_run(&["", "1"], activated);
    assert_eq!(world.passage(pass).unwrap()["activated"], json!([own]));
}

#[test]
fn a_cards_templates_join_its_review() {
    let mut world = World::with_card(card(&["ember.inject({ content: 'x' })"]), &["Hello."]);
    assert!(!world.wished().contains(&Permission::VariablesWrite));
    world.load_lore(REPLY, &[book("Mira's", json!(["<% incvar('n') %>"]))]);
    assert_eq!(world.template_request().unwrap().0, world.card_view().slot);
    assert!(
        [Permission::Inject, Permission::VariablesWrite]
            .iter()
            .all(|it| world.wished().contains(it))
    );
}

#[test]
fn the_budget_spares_the_rules_and_the_variables_of_a_card_that_has_them() {
    let mvu =
        "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';";
    let mut world = World::with_card(card(&[mvu]), &["Hello."]);
    world.allow_templates();
    let entries = json!(["Lore.", { "title": "[MVU_update] rules" }, "{{format_message_variable::stat_data}}", "Use <JSONPatch>."]);
    let pass = world.load_lore(
        REPLY,
        &[book("Mira's", entries.clone()), book("Sea", entries)],
    );
    let exempt = json!([1, 2, 3].map(|uid| json!({ "book": "Mira's", "uid": uid })));
    assert_eq!(world.passage(pass).unwrap()["exempt"], exempt);
}
