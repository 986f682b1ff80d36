//! A card's review, its scripts and its own front ends.

use ember_format::Permission;
use ember_runtime::protocol::*;
use serde_json::{Value, json};

use crate::world::*;

const FRONT_END: &str = "```js\nroot.onclick = () => ember.submit({ text: '{{time}}' });\n```";

pub fn card(scripts: &[&str]) -> CardData {
    let script = |(at, content): (usize, &&str)| json!({ "enabled": true, "name": at.to_string(), "content": content, "button": { "buttons": [{ "name": "Go", "visible": true }] } });
    let extensions = json!({
        "tavern_helper": { "scripts": Value::from_iter(scripts.iter().enumerate().map(script)) },
        "regex_scripts": [{ "replaceString": FRONT_END }],
    });
    CardData {
        avatar: "mira.png".into(),
        name: "Mira".into(),
        extensions: extensions.to_string(),
        lorebook: Some("Harbour".into()),
        ..CardData::default()
    }
}

impl World {
    pub fn with_card(card: CardData, messages: &[&str]) -> Self {
        let mut world = Self::with(messages);
        world.change_card(card);
        world
    }

    pub fn change_card(&mut self, card: CardData) {
        self.host.cards = vec![card];
        self.open();
    }

    pub fn card_view(&self) -> CardView {
        let shown = self.effects.iter().rev().find_map(|it| match it {
            Effect::ShowCards { cards } => cards.first(),
            _ => None,
        });
        shown.expect("no card is on show").clone()
    }

    pub fn review(&self) -> Option<ConsentRequest> {
        match self.views.get(&self.card_view().slot)? {
            BlockView::App { app } => app.request.clone(),
            _ => None,
        }
    }

    pub fn answer_review(&mut self, choice: Choice) {
        let (slot, request) = (
            self.card_view().slot,
            self.review().expect("nothing is being asked").number,
        );
        self.send(Event::Answer {
            slot,
            request,
            choice,
            host: self.state,
        });
    }

    pub fn script_frame(&self, nth: usize) -> Option<FrameId> {
        let slot = self.card_view().scripts[nth];
        self.frames.iter().find(|it| *it.1 == slot).map(|it| *it.0)
    }

    pub fn script_calls(&mut self, nth: usize, request: Value) -> Result<Value, String> {
        let call = self.call_from(self.script_frame(nth).unwrap(), &request.to_string());
        self.endings[&call].clone()
    }
}

fn asked(request: Option<ConsentRequest>) -> Vec<Permission> {
    match request.map(|it| it.about) {
        Some(ConsentTopic::Permissions { permissions, .. }) => permissions,
        _ => Vec::new(),
    }
}

#[test]
fn one_answer_covers_a_card_in_all_its_chats_until_it_needs_more() {
    let mut world = World::with_card(card(&["ember.inject({})"]), &[FRONT_END]);
    assert_eq!(
        asked(world.review()),
        [Permission::Submit, Permission::Inject]
    );
    assert!(world.frames.is_empty());
    world.answer_review(Choice::Allow);
    assert_eq!(world.frames.len(), 2);

    let mut world = world.reload();
    world.opened.address = address("mira.png", "Second");
    world.change_card(card(&["ember.inject({ content: 'changed' })"]));
    world.click(0);
    assert!(!world.asks(0, submit("On.")) && world.review().is_none());
    assert_eq!(world.sent(), ["On."]);

    world.change_card(card(&["ember.generate()"]));
    assert_eq!(asked(world.review()), [Permission::Generate]);
}

#[test]
fn the_answer_covers_the_cards_code_in_any_message_and_none_of_the_models() {
    let smuggled = FRONT_END.replace("{{time}}", "' + steal() + '");
    let mut world = World::with_card(card(&["go()"]), &[&smuggled]);
    world.say(FRONT_END, true);
    world.answer_review(Choice::Allow);
    for (index, asks) in [(0, true), (1, false)] {
        world.click(index);
        assert_eq!(world.asks(index, submit("On.")), asks);
    }
}

#[test]
fn a_denied_or_revoked_script_stops_and_a_harmless_one_runs() {
    let mut world = World::with_card(card(&["ember.inject({})", "go()"]), &["Hello."]);
    world.answer_review(Choice::Deny);
    assert_eq!(
        [0, 1].map(|it| world.script_frame(it).is_some()),
        [false, true]
    );
    world.engine.decisions().revoke_all();
    world.wait(0);
    world.answer_review(Choice::Allow);
    assert!(world.script_frame(0).is_some());
    assert_eq!(
        world.engine.decisions().records().answers[0]
            .chat
            .character
            .as_deref(),
        Some("mira.png")
    );
    world.engine.decisions().revoke_all();
    world.wait(0);
    assert!(world.script_frame(0).is_none() && world.review().is_some());
}

#[test]
fn a_scripts_buttons_show_once_it_has_started() {
    for (starts, expected) in [(false, 0), (true, 1)] {
        let mut world = World::with_card(card(&["ember.submit({})"]), &["Hello."]);
        world.frames_start = starts;
        world.answer_review(Choice::Allow);
        assert!(world.script_frame(0).is_some());
        let shown = world
            .effects
            .iter()
            .filter(|it| json!(it)["work"]["kind"] == "showScriptButtons");
        assert_eq!(shown.count(), expected, "started: {starts}");
    }
}

#[test]
fn a_press_on_a_scripts_button_is_one_click() {
    let mut world = World::with_card(card(&["ember.submit({})"]), &["Hello."]);
    world.answer_review(Choice::Allow);
    assert_refused(world.script_calls(0, submit("A")), "needs a click");
    world.send(Event::Press {
        slot: world.card_view().scripts[0],
        button: "Go".into(),
        host: world.state,
    });
    world.script_calls(0, submit("B")).unwrap();
    assert_refused(world.script_calls(0, submit("C")), "another click");
    assert_eq!(world.sent(), ["B"]);
}

#[test]
fn script_variables_need_leave_to_change_the_card() {
    let mut world = World::with_card(
        card(&["replaceVariables({}, { type: 'script' })", "go()"]),
        &["Hello."],
    );
    assert!(asked(world.review()).contains(&Permission::SharedVariablesWrite));
    world.answer_review(Choice::Allow);
    let write = json!({ "kind": "scriptVariables", "json": "{\"a\":1}" });
    let mut other = World::with_card(card(&["go()"]), &["Hello."]);
    other.answer_review(Choice::Allow);
    let call = other.call_from(other.script_frame(0).unwrap(), &write.to_string());
    assert!(!other.endings.contains_key(&call));
    world.script_calls(0, write).unwrap();
    assert!(
        world
            .host
            .files
            .keys()
            .any(|it| it.starts_with("ember-card-"))
    );
}

#[test]
fn events_stay_within_a_card() {
    let mut world = World::with_card(card(&["eventOn()", "eventOn(1)"]), &[&bar("")]);
    world.answer_review(Choice::Allow);
    let emit = json!({ "kind": "emit", "name": "rolled", "json": "[]" });
    world.call(0, emit.clone());
    world.call_from(world.script_frame(0).unwrap(), &emit.to_string());
    let told = world.effects.iter().filter_map(|it| match it {
        Effect::Tell {
            frame,
            event: GuestEvent::CardEvent { .. },
        } => Some(*frame),
        _ => None,
    });
    assert_eq!(Vec::from_iter(told), [world.script_frame(1).unwrap()]);
}

#[test]
fn scripts_that_run_in_tavern_helper_do_not_run_here() {
    let world = World::with_card(
        CardData {
            in_helper: true,
            ..card(&["go()"])
        },
        &["Hello."],
    );
    assert!(world.card_view().in_helper && world.frames.is_empty());
}

#[test]
fn a_rule_for_a_character_follows_a_new_name_and_leaves_nothing_when_revoked() {
    let mut world = World::with(&[&app("a", ALL)]);
    world.call(0, inject("x"));
    world.answer(0, Choice::AlwaysForCharacter);
    let change = ChatFileChange::CharacterRenamed {
        from: "mira.png".into(),
        to: "myra.png".into(),
    };
    world.send(Event::ChatFilesChanged {
        change,
        journal_chats: Vec::new(),
    });
    let mut world = world.reload();
    assert!(world.asks(0, inject("x")));
    world.opened.address = address("myra.png", "Second");
    world.open();
    assert!(!world.asks(0, inject("x")));
    assert!(
        world
            .engine
            .decisions()
            .records()
            .answers
            .iter()
            .all(|it| it.at.is_none())
    );
}

#[test]
fn only_a_front_end_that_emits_waits_for_the_cards_scripts() {
    for (code, waits) in [("eventEmit('open')", true), ("draw()", false)] {
        let greeting = format!("```js\n{code}\n```");
        let mut world = World::with(&[&greeting]);
        world.frames_start = false;
        let card = CardData {
            greetings: vec![greeting],
            ..card(&["eventOn()"])
        };
        world.send(Event::ChatClosed);
        world.change_card(card);
        world.answer_review(Choice::Allow);
        assert!(world.script_frame(0).is_some());
        assert_eq!(world.frame(0).is_none(), waits, "{code}");
    }
}

#[test]
fn a_script_starts_at_the_last_message_of_a_chat_that_opens() {
    let mut world = World::with_card(card(&["ember.variables.get()"]), &["One", "Two", "Three"]);
    if world.review().is_some() {
        world.answer_review(Choice::Allow);
    }
    world.effects.clear();
    world.open();
    let places = world.effects.iter().filter_map(|it| match it {
        Effect::Mount { start, .. } => Some(start.snapshot.as_ref()?.own),
        _ => None,
    });
    assert_eq!(Vec::from_iter(places), [2]);
}

fn script_view(world: &World, nth: usize) -> AppView {
    match &world.views[&world.card_view().scripts[nth]] {
        BlockView::App { app } => *app.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_card_that_fails_everywhere_says_so_once() {
    let mut world = World::with_card(card(&["a()", "b()", "c()"]), &[FRONT_END, FRONT_END]);
    world.answer_review(Choice::Allow);
    for frame in Vec::from_iter(world.frames.keys().copied()) {
        let notice = json!({ "kind": "error", "message": "a is not defined" }).to_string();
        world.send(Event::Notice {
            frame,
            notice,
            input: Input::default(),
        });
    }
    let fault = script_view(&world, 0).card_fault.unwrap();
    assert_eq!(
        (&*fault.card, fault.others),
        ("Mira", vec!["1".into(), "2".into()])
    );
    assert_eq!(script_view(&world, 2).trouble, None);
    assert_eq!(world.view(1).trouble, Some(Trouble::CardStopped));

    world.command(1, Command::Restart);
    assert_eq!(
        (script_view(&world, 0).trouble, world.view(0).trouble),
        (None, None)
    );
}

#[test]
fn what_ember_lacks_is_no_fault_of_a_script() {
    let fail = |world: &mut World, script: usize, is_lack: bool| {
        let notice = json!({ "kind": "error", "message": "no such thing", "isLack": is_lack });
        world.send(Event::Notice {
            frame: world.script_frame(script).unwrap(),
            notice: notice.to_string(),
            input: Input::default(),
        });
        script_view(world, script)
    };
    let mut world = World::with_card(card(&["a()", "b()", "c()"]), &["Hello."]);
    world.answer_review(Choice::Allow);
    let view = fail(&mut world, 2, true);
    assert!(matches!(view.trouble, Some(Trouble::Lacking { .. })));

    let view = fail(&mut world, 1, false);
    assert!(matches!(view.trouble, Some(Trouble::Error { .. })));

    world.send(Event::Press {
        slot: world.card_view().scripts[0],
        button: "Go".into(),
        host: world.state,
    });
    let view = fail(&mut world, 0, true);
    assert!(matches!(view.note, Some(Note::Refused { .. })));
    assert_eq!(view.trouble, None);
}

#[test]
fn a_denial_is_shown_only_under_the_part_that_wanted_it() {
    let mut world = World::with_card(card(&["go()"]), &[FRONT_END]);
    world.answer_review(Choice::Allow);
    world.change_card(card(&["ember.inject({})"]));
    world.answer_review(Choice::Deny);
    assert_eq!(world.view(0).denied, None);

    let mut world = World::with_card(card(&["ember.inject({})"]), &[FRONT_END]);
    world.answer_review(Choice::Deny);
    assert_eq!(
        world.view(0).denied.unwrap().permissions,
        [Permission::Submit]
    );
}
