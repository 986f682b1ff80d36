use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

const EVERYTHING: &str =
    "host.submit, host.generate, host.draft, host.variables.write, host.greeting";

/// An app that uses the interface, with these permissions.
fn bar(permissions: &str) -> String {
    app("bar", permissions).replace("root.append(1)", "getCurrentMessageId()")
}

/// A world whose extension also answers the tasks for Tavern Helper's interface.
struct Tavern {
    world: World,
    served: usize,
    following: (u32, Vec<Part>),
    composer: String,
}

impl Tavern {
    fn with(messages: &[&str]) -> Self {
        let mut tavern = Self {
            world: World::with(messages),
            served: 0,
            following: (0, Vec::new()),
            composer: String::new(),
        };
        tavern.serve();
        tavern
    }

    fn serve(&mut self) {
        while let Some(effect) = self.world.effects.get(self.served).cloned() {
            self.served += 1;
            let Effect::Helper { task } = effect else {
                continue;
            };
            match task {
                HelperTask::Follow { number, parts, .. } => {
                    self.following = (number, parts);
                    self.report();
                }
                HelperTask::ReadComposer => self.tell(HelperEvent::Composer {
                    text: self.composer.clone(),
                }),
                HelperTask::WriteComposer { text } => self.composer = text,
                HelperTask::Store { call, .. } | HelperTask::PickGreeting { call, .. } => {
                    self.world.send(Event::Done {
                        call,
                        outcome: Outcome::Ok,
                        host: IDLE,
                    });
                }
                HelperTask::Avatar { .. } => {}
            }
        }
    }

    /// Each fact is its own name. A table's tag is its message's position.
    fn report(&mut self) {
        let (number, parts) = self.following.clone();
        let messages = &self.world.messages;
        let fact = |part: Part| Fact {
            part,
            tag: match part.of {
                PartKind::Text => messages[part.index].revision,
                _ => part.index as u32,
            },
            json: Some(format!("{:?}{}", part.of, part.index)),
        };
        let facts = parts
            .into_iter()
            .filter(|it| it.index < messages.len())
            .map(fact)
            .collect();
        let outline = Outline {
            length: messages.len(),
            latest: messages.len() - 1,
            ..Outline::default()
        };
        self.tell(HelperEvent::Seen {
            number,
            outline,
            facts,
            written: false,
        });
    }

    fn tell(&mut self, event: HelperEvent) {
        self.world.send(Event::Helper { event });
    }

    /// Every fact that the frame in this message has been given.
    fn given(&self, index: usize) -> Vec<String> {
        let own = self.world.frame(index).unwrap();
        let snapshots = self.world.effects.iter().filter_map(|effect| match effect {
            Effect::Mount { frame, start, .. } if *frame == own => start.snapshot.as_ref(),
            Effect::Tell {
                frame,
                news: News::Snapshot { snapshot },
            } if *frame == own => Some(snapshot),
            _ => None,
        });
        let mut all: Vec<_> = snapshots
            .flat_map(|it| &it.facts)
            .filter_map(|it| it.json.clone())
            .collect();
        all.sort();
        all.dedup();
        all
    }

    fn allowed(&mut self, index: usize, request: Value) -> Result<Value, String> {
        let call = self.world.call(index, request);
        if self.world.card(index).ask.is_some() {
            self.world.answer(index, Choice::Allow);
        }
        self.serve();
        self.world.endings[&call].clone()
    }

    fn clicked(&mut self, index: usize, request: Value) -> Result<Value, String> {
        self.world.click(index);
        self.allowed(index, request)
    }
}

fn change(tag: usize, before: Value, after: Value) -> Value {
    json!({ "kind": "variables", "of": "message", "tag": tag, "before": before.to_string(), "after": after.to_string() })
}

fn draft(text: &str) -> Value {
    json!({ "kind": "draft", "text": text })
}

#[test]
fn unasked_an_app_gets_its_own_message_and_the_latest_variables_however_long_the_chat() {
    let app = bar("");
    let mut messages = vec!["prose"; 300];
    messages[5] = &app;
    let tavern = Tavern::with(&messages);
    assert_eq!(
        tavern.given(5),
        ["Message299", "Message5", "Swipes5", "Text5"]
    );
    assert_eq!(tavern.following.1.len(), 4);
}

#[test]
fn what_one_app_may_read_does_not_reach_its_neighbour() {
    let reader = "```js\ngetChatMessages(0); getVariables();\n```";
    let mut tavern = Tavern::with(&["secret", reader, &bar("")]);
    assert_eq!(tavern.world.frame(1), None, "it asks before it starts");
    tavern.world.answer(1, Choice::Allow);
    tavern.serve();
    for fact in ["Text0", "Message0", "Chat0", "Character0", "Global0"] {
        assert!(tavern.given(1).contains(&fact.to_owned()), "{fact}");
    }
    assert_eq!(tavern.given(2), ["Message2", "Swipes2", "Text2"]);
}

#[test]
fn an_app_is_told_nothing_while_another_message_stands_in_its_place() {
    let mut tavern = Tavern::with(&["gone", &bar(""), "secret"]);
    tavern.world.messages.remove(0);
    let before = tavern.world.effects.len();
    tavern.report();
    tavern.serve();
    assert!(
        !tavern.world.effects[before..]
            .iter()
            .any(|it| matches!(it, Effect::Tell { .. }))
    );
    tavern.world.reconcile();
    tavern.serve();
    assert!(tavern.given(0).contains(&"Text0".to_owned()));
}

#[test]
fn nothing_is_followed_once_the_last_app_has_gone() {
    let mut tavern = Tavern::with(&[&bar("")]);
    tavern.world.rewrite(0, "prose");
    tavern.serve();
    assert_eq!(tavern.following.1, []);
}

#[test]
fn a_write_that_changes_nothing_needs_no_permission_in_any_order_of_keys() {
    let mut tavern = Tavern::with(&[&bar("")]);
    let before = json!({ "a": 1, "b": { "c": [1], "d": null } });
    let same = json!({ "b": { "d": null, "c": [1] }, "a": 1 });
    assert_eq!(
        tavern.allowed(0, change(0, before.clone(), same)),
        Ok(Value::Null)
    );
    assert_refused(
        tavern.allowed(0, change(0, before, json!({}))),
        "does not declare",
    );
}

#[test]
fn only_the_difference_is_stored() {
    let mut tavern = Tavern::with(&[&bar(EVERYTHING)]);
    let before = json!({ "s": { "hp": 1, "mp": 2, "bag": [1, 2], "old": 0 } });
    let after = json!({ "s": { "hp": 5, "mp": 2, "bag": [1] }, "__proto__": {} });
    tavern.allowed(0, change(0, before, after)).unwrap();
    let stored = tavern.world.effects.iter().find_map(|effect| match effect {
        Effect::Helper {
            task: HelperTask::Store { set, remove, .. },
        } => Some(json!([set, remove])),
        _ => None,
    });
    assert_eq!(
        stored.unwrap(),
        json!([[["s", "hp"], ["s", "bag"], ["__proto__"]], [["s", "old"]]])
    );
}

#[test]
fn an_old_app_writes_only_after_a_click_and_only_what_it_may_read() {
    let mut tavern = Tavern::with(&[&bar(EVERYTHING), "middle", "latest"]);
    let write = |tag| change(tag, json!({}), json!({ "a": 1 }));
    assert_refused(tavern.allowed(0, write(0)), "only after a click");
    assert_eq!(tavern.clicked(0, write(0)), Ok(Value::Null));
    assert_refused(tavern.allowed(0, write(1)), "may not read");
    assert_refused(
        tavern.allowed(0, change(0, json!({}), json!([1]))),
        "must be an object",
    );
}

#[test]
fn a_script_is_read_into_steps_or_refused_whole() {
    let mut tavern = Tavern::with(&[&bar("")]);
    let mut read = |script: &str| tavern.allowed(0, json!({ "kind": "slash", "script": script }));
    let send = |text| json!({ "kind": "send", "text": text });
    let trigger = |wait| json!({ "kind": "trigger", "wait": wait });
    let input = |text| json!({ "kind": "setInput", "text": text });
    for (script, steps) in [
        (
            "/send North|/trigger",
            json!([send("North"), trigger(false)]),
        ),
        (
            " /SEND 北\r\n走 |\r\n /Trigger await=true |",
            json!([send("北\r\n走"), trigger(true)]),
        ),
        ("/send Fight | Flee", json!([send("Fight | Flee")])),
        (r"/send a\|/b {{x|/y}}", json!([send("a|/b {{x|/y}}")])),
        (
            "/send {{ open|/trigger",
            json!([send("{{ open"), trigger(false)]),
        ),
        ("/send compact=true x=1", json!([send("x=1")])),
        ("/setinput Go|/send", json!([input("Go"), send("Go")])),
        ("/setinput Go||/setinput", json!([input("Go"), input("")])),
        (
            "/echo title=\"A b\" severity=error c",
            json!([{ "kind": "echo", "title": "A b", "text": "c" }]),
        ),
    ] {
        assert_eq!(read(script), Ok(steps), "{script}");
    }
    for (script, reason) in [
        ("/send a|/sendas name=x b", "/sendas"),
        ("hello", "hello"),
        ("/send at=0 a", "at="),
        ("/send", "needs a text"),
        (&"/echo a|".repeat(21), "at most 20"),
    ] {
        assert_refused(read(script), reason);
    }
}

#[test]
fn a_generate_that_did_not_wait_for_its_submit_follows_it() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.click(0);
    world.call(0, submit("north"));
    let reply = world.call(0, json!({ "kind": "generate" }));
    world.answer(0, Choice::Allow);
    assert_eq!(world.sent(), ["north"]);
    assert_eq!(world.endings[&reply], Ok(json!({ "generated": true })));
}

#[test]
fn a_draft_keeps_what_the_user_typed() {
    for (typed, first, second) in [
        ("", "North", "South"),
        ("Hm. \n", "Hm. \n\nNorth", "Hm. \n\nSouth"),
        ("North", "North\nNorth", "North\nSouth"),
        (" /roll 1d6", "North\n /roll 1d6", "South\n /roll 1d6"),
    ] {
        let mut tavern = Tavern::with(&[&bar(EVERYTHING)]);
        tavern.composer = typed.into();
        for (text, expected) in [("North", first), ("South", second)] {
            assert_eq!(tavern.clicked(0, draft(text)), Ok(Value::Null));
            assert_eq!(tavern.composer, expected);
        }
        tavern.clicked(0, submit("South")).unwrap();
        assert_eq!(tavern.composer, typed, "what was sent leaves the box");
    }
}

#[test]
fn a_draft_that_the_user_edited_or_sent_is_no_longer_the_apps_to_replace() {
    let mut tavern = Tavern::with(&[&bar(EVERYTHING)]);
    tavern.clicked(0, draft("North")).unwrap();
    tavern.composer.push_str(", quietly");
    tavern.clicked(0, draft("South")).unwrap();
    assert_eq!(tavern.composer, "North, quietly\nSouth");
    tavern.world.say("North, quietly\nSouth", true);
    tavern.composer = "South".into();
    tavern.clicked(0, draft("West")).unwrap();
    assert_eq!(tavern.composer, "South\nWest");
}

#[test]
fn a_draft_takes_a_click_and_is_never_a_command() {
    let mut tavern = Tavern::with(&[&bar(EVERYTHING)]);
    assert_refused(tavern.allowed(0, draft("North")), "needs a click");
    tavern.clicked(0, draft("\u{FEFF} /del {{a}}")).unwrap();
    assert_eq!(
        tavern.composer,
        "\u{200B}\u{FEFF} /del {\u{200B}{\u{200B}a}}"
    );
}

#[test]
fn only_a_click_in_the_first_message_picks_a_greeting() {
    let mut tavern = Tavern::with(&[&bar(EVERYTHING), &bar(EVERYTHING)]);
    let set = |changes| json!({ "kind": "setMessages", "changes": changes });
    let pick = || set(json!([{ "message_id": 0, "swipe_id": "2" }]));
    assert_refused(tavern.allowed(0, pick()), "needs a click");
    assert_refused(tavern.clicked(1, pick()), "in the first message");
    for other in [
        json!([{ "message_id": 1, "swipe_id": 0 }]),
        json!([{ "message_id": 0, "swipe_id": 1, "message": "x" }]),
        json!(7),
    ] {
        assert_refused(tavern.clicked(0, set(other)), "only picks a greeting");
    }
    assert_eq!(tavern.clicked(0, pick()), Ok(Value::Null));
}

#[test]
fn only_the_fences_that_tavern_helper_runs_are_left_to_it_and_only_for_that_character() {
    let settings = json!({ "version": 1, "options": { "leftToHelper": ["mira.png"] } });
    let mut world = World::set_up(Setup {
        settings,
        ..Setup::default()
    });
    let text = "```\n<body><script>a()</script></body>\n```\n\n```html\n<script>b()</script>\n```";
    for (speaker, is_user, tokens) in [
        (Some("mira.png"), false, 1),
        (Some("mira.png"), true, 2),
        (Some("ash.png"), false, 2),
        (None, false, 2),
    ] {
        let message = Formatting {
            speaker: speaker.map(Into::into),
            is_user,
            ..Formatting::default()
        };
        let formatted = world.engine.format(text, &message, 0).unwrap();
        assert_eq!(
            (formatted.tokens.len(), formatted.left_to_helper),
            (tokens, tokens == 1),
            "{message:?}"
        );
    }
}
