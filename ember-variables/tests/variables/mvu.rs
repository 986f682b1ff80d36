use std::cell::RefCell;

use ember_variables::mvu::{
    self, Answer, Event, Outcome, Problem, Progress, Reason, Scripts, Source, limits, table,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::card::{Card, book, message};
use crate::seeded;

fn play(initial: &str, reply: &str) -> Outcome {
    Card::default().play(initial, reply)
}

fn reasons(outcome: &Outcome) -> Vec<Reason> {
    outcome.skipped.iter().map(|it| it.reason.clone()).collect()
}

#[test]
fn a_table_is_stored_as_mvu_stores_it() {
    let initial = "$meta: {strictSet: true}\nhp: 3\nbag: [$__META_EXTENSIBLE__$]";
    let outcome = play(initial, "_.insert('bag', 'cup');//found");
    let sentence = "ASSIGNED \"cup\" into array 'bag' (found)";
    let expected = json!({
        "display_data": { "hp": 3, "bag": sentence },
        "initialized_lorebooks": { "own": ["ember:omy8yXm-5chu2iCxakIw"] },
        "stat_data": { "hp": 3, "bag": ["cup"] },
        "delta_data": { "bag": sentence },
        "schema": {
            "type": "object",
            "properties": {
                "hp": { "type": "number", "required": true },
                "bag": {
                    "type": "array", "extensible": true, "recursiveExtensible": false,
                    "elementType": { "type": "string" }, "required": true,
                },
            },
            "extensible": false, "recursiveExtensible": false, "strictSet": true,
        },
    });
    assert_eq!(outcome.table.to_string(), expected.to_string());

    let with_zod = Card::with_schema("z.object({ hp: z.number() })").play("hp: 3", "Nothing.");
    let mut variables = json!({ "mine": 1, "delta_data": {} });
    table::store(&with_zod.table, &mut variables);
    let expected = json!({
        "mine": 1, "initialized_lorebooks": with_zod.table["initialized_lorebooks"], "stat_data": { "hp": 3 }, "schema": "没有用别管这个",
    });
    assert_eq!(variables, expected);
}

#[test]
fn a_skipped_command_says_why() {
    let initial = "hp: 3\nname: Wren\nhero: {mp: 1}\nbag: [$__META_EXTENSIBLE__$]";
    for (reply, reason) in [
        (
            "_.set('hp', 2)",
            "a semicolon must follow the closing bracket",
        ),
        (
            "_.set('hp', 'x);",
            "it is cut off, or a quote or closing tag is missing",
        ),
        (
            "<JSONPatch>[{\"op\":",
            "it is cut off, or a quote or closing tag is missing",
        ),
        ("_.add('hp');", "it has the wrong number of arguments"),
        ("_.set('gold', 2);", "gold does not exist"),
        ("_.set('hp', 'lots');", "\"lots\" is not a number"),
        ("_.set('hp', 1 / 0);", "\"1 / 0\" is not a number"),
        ("_.set('hp', undefined);", "it has no value"),
        ("_.add('name', 1);", "name holds no number to add to"),
        (
            "_.insert('hp', 1);",
            "hp is not a list or a group of variables",
        ),
        (
            "_.insert('hero', 'xp', 1);",
            "the card lets nothing be added to or removed from hero",
        ),
        (
            "_.remove('hero.mp');",
            "the card does not let mp be removed",
        ),
        ("_.remove('bag', 'cup');", "bag has no item cup"),
        (
            "<JSONPatch>[{op:'copy',path:'/hp'}]</JSONPatch>",
            "there is no operation named copy",
        ),
    ] {
        let outcome = play(initial, reply);
        assert_eq!(
            Vec::from_iter(reasons(&outcome).iter().map(Reason::to_string)),
            [reason],
            "{reply}"
        );
        assert!(!outcome.changed, "{reply}");
    }
    assert_eq!(
        play(initial, "I will use _.set(...) in <JSONPatch> later.").skipped,
        []
    );
}

#[test]
fn values_are_read_as_their_writer_meant_them() {
    for (text, expected) in [
        (r"'C:\Users\\'", json!(r"C:\Users\")),
        (r#""\ud83d\udc08\n""#, json!("🐈\n")),
        ("80 + 10%", json!(88)),
        ("round(1.005, 2)", json!(1.01)),
        ("-2 ^ 2 + log10(1e+3)", json!(-1)),
        ("100-10-5", json!(85)),
        ("2031/6/1", json!("2031/6/1")),
        ("E", json!("E")),
        ("alert(1)", json!("alert(1)")),
        (
            "{at: 08:30, url: http://a.b/c, n: max(1, 2)}",
            json!({ "at": "08:30", "url": "http://a.b/c", "n": 2 }),
        ),
        (
            "{“甲”：“他说\"好\"”，“乙”：2}",
            json!({ "甲": "他说\"好\"", "乙": 2 }),
        ),
        (
            r#"{"a": "say "yes", then go", "b": 1}"#,
            json!({ "a": "say \"yes\", then go", "b": 1 }),
        ),
    ] {
        let outcome = play("x: ~", &format!("_.set('x', {text});"));
        assert_eq!(outcome.table["stat_data"]["x"], expected, "{text}");
    }
}

#[test]
fn a_missing_quote_does_not_spill_into_the_next_operation() {
    let reply = r#"<JSONPatch>[{"op":"replace","path":"/a","value":"tea},
        {"op":"delta","path":"/b","value":1}]</JSONPatch>"#;
    assert_eq!(
        play("a: x\nb: 1", reply).table["stat_data"],
        json!({ "a": "tea", "b": 2 })
    );
}

#[test]
fn dates_move_by_milliseconds() {
    for (date, amount, expected) in [
        ("2100-02-28", 86_400_000, "2100-03-01T00:00:00.000Z"),
        ("2000/2/28 23:59", 60_500, "2000-02-29T00:00:00.500Z"),
        (
            "1203-01-01T00:00:00-01:30",
            -5_400_001,
            "1202-12-31T23:59:59.999Z",
        ),
        ("9999-12-31", 86_400_000, "9999-12-31"),
    ] {
        let outcome = play(&format!("t: '{date}'"), &format!("_.add('t', {amount});"));
        assert_eq!(outcome.table["stat_data"]["t"], expected);
    }
}

#[test]
fn initial_values_survive_untidy_text() {
    for content in [
        "\u{feff}a:\r\n  b: 1\r\nc: x\r\n",
        "a:\n\tb: 1\nc: x",
        "{{// Start here.}}\na:\n  {{// of {{user}}: see\n```\nbelow}}\n  b: 1 {{// or 2}}\nc: x{{noop}}",
        "{{//}} a note }} {{///}}{ a: { b: 1 }, {{ // too }} c: 'x' }",
        "  a:\n    b: 1\n  c: x",
        "Notes\n<InitVar>\r\n``` yaml\r\na: {b: 1}\r\nc: x\r\n```\r\n</initvar>",
        "// start\n{a: {b: 1}, /* then */ c: 'x'}",
        "# start\n{a: {b: 1}, c: x}",
    ] {
        let outcome = Card::default().greet(&[book("own", content)], "");
        assert_eq!(
            outcome.table["stat_data"],
            json!({ "a": { "b": 1 }, "c": "x" }),
            "{content}"
        );
    }
    for value in [
        "*waves*",
        "\"Go\" she said",
        "[none] yet",
        "[open",
        "@home",
        "{{user}}",
        "'tis",
    ] {
        let outcome = play(&format!("a: 1\nb: {value}\nc: 2"), "");
        assert_eq!(
            outcome.table["stat_data"],
            json!({ "a": 1, "b": value, "c": 2 })
        );
    }
}

#[test]
fn earlier_books_win_and_a_broken_one_is_named_and_tried_again() {
    let mut books = vec![
        book("world", "a: {x: 1}"),
        book("own", "a: {y: 2}\nb: 2"),
        book("extra", "prose"),
    ];
    let Outcome {
        mut table,
        problems,
        ..
    } = Card::default().greet(&books, "");
    assert_eq!(table["stat_data"], json!({ "a": { "x": 1 }, "b": 2 }));
    assert!(matches!(&problems[..], [Problem::UnreadableEntry { book, .. }] if book == "extra"));

    books[2] = book("extra", "b: 9\nc: 3");
    assert_eq!(mvu::load_books(&mut table, &books), []);
    assert_eq!(
        table["stat_data"],
        json!({ "a": { "x": 1 }, "b": 2, "c": 3 })
    );

    let own = Card::default()
        .greet(&books, "<initvar>d: 4</initvar>")
        .table;
    assert_eq!(
        own["stat_data"],
        json!({ "a": { "x": 1 }, "b": 9, "c": 3, "d": 4 })
    );
}

#[test]
fn a_greeting_can_be_redone() {
    let books = &[book("own", "gold: 1")];
    let greeting = message("_.add('gold', 1);", Source::Greeting { swipe: 0, books });
    let first = Card::default().update(json!({ "mine": 1 }), greeting).table;
    assert_eq!(
        (&first["stat_data"]["gold"], &first["mine"]),
        (&json!(2), &json!(1))
    );
    assert_eq!(Card::default().update(first.clone(), greeting).table, first);
}

#[test]
fn a_closed_object_under_an_open_one_stays_closed() {
    let initial = "$meta: {recursiveExtensible: true}\nn: 0\nvault: {$meta: {extensible: false}}";
    let table = play(initial, "_.add('n', 1);").table;
    let outcome =
        Card::default().update(table, message("_.insert('vault', 'k', 1);", Source::Other));
    assert_eq!(
        reasons(&outcome),
        [Reason::Closed {
            path: "vault".into()
        }]
    );
}

#[test]
fn events_fire_in_order_and_listeners_change_the_result() {
    let heard = RefCell::new(Vec::new());
    let mut card = Card::default();
    for event in Event::ALL {
        let heard = &heard;
        card.on(event, move |_| heard.borrow_mut().push(event));
    }
    card.on(Event::Initialized, |args| {
        args[0]["stat_data"]["hp"] = json!(5)
    });
    card.on(Event::CommandsParsed, |args| {
        if let Some(command) = args[1].get_mut(0) {
            assert_eq!(
                (&command["type"], &command["args"]),
                (&json!("add"), &json!(["'HP'", "-2"]))
            );
            command["args"][0] = json!("hp");
        }
    });
    card.on(Event::VariableUpdated, |args| {
        assert_eq!(args[1..], [json!("hp"), json!(5), json!(3)]);
        args[0]["hurt"] = json!(true);
    });
    card.on(Event::UpdateEnded, |args| {
        assert_eq!(args[1]["stat_data"]["hp"], 5);
        args[0]["stat_data"]["$internal"]["delta_data"]["a"] = json!("by setMvuVariable");
        args[0]["delta_data"]["b"] = json!("directly");
    });
    card.on(Event::BeforeMessageUpdate, |args| {
        args[0]["message_content"] = json!("Ouch.")
    });
    let outcome = card.play("hp: 1", "_.add('HP', -2);");
    assert_eq!(outcome.table["stat_data"], json!({ "hp": 3, "hurt": true }));
    assert_eq!(
        outcome.table["delta_data"],
        json!({ "hp": "5->3 ", "a": "by setMvuVariable", "b": "directly" })
    );
    assert_eq!(outcome.text.unwrap(), "Ouch.\n\n<StatusPlaceHolderImpl/>");
    assert!(heard.borrow().ends_with(&Event::ALL[1..]));
}

#[test]
fn an_update_ends_without_answers_and_with_senseless_ones() {
    let table = play("hp: 1", "").table;
    let reply = message("_.add('hp', 1); _.add('hp', 1);", Source::Reply);
    for answer in [
        None,
        Some(Answer::Emitted(vec![json!(7)])),
        Some(Answer::Validated(Vec::new())),
    ] {
        for (schema, hp) in [(false, 3), (true, 1)] {
            let scripts = Scripts {
                events: Event::ALL.into(),
                schema,
            };
            let (mut progress, mut asked) = (mvu::start(table.clone(), reply, &scripts), 0);
            while let Progress::Waiting(waiting) = progress {
                (progress, asked) = (waiting.resume(answer.clone()), asked + 1);
            }
            let Progress::Done(outcome) = progress else {
                unreachable!()
            };
            assert_eq!(outcome.table["stat_data"], json!({ "hp": hp }));
            assert_eq!(reasons(&outcome), vec![Reason::SchemaSilent; 3 - hp]);
            assert!(asked <= Event::ALL.len() && outcome.problems.len() == asked);
        }
    }
}

const FOLK: &str = "z.object({ trust: z.number().transform(v => _.clamp(v, 0, 100)), \
    log: z.array(z.string()).max(3), songs: z.array(z.string()).optional(), \
    folk: z.record(z.string(), z.object({ age: z.number().prefault(0) })) })";
const FOLK_VALUES: &str = "trust: 90\nlog: []\nfolk: {}";

#[test]
fn many_commands_with_a_schema_take_one_question() {
    let commands = |it| {
        format!(
            "_.add('trust', 7); _.insert('log', 'day {it}'); _.insert('folk', 'f{it}', {{}}); _.add('folk.f{it}.age', 2);"
        )
    };
    let mut card = Card::with_schema(FOLK);
    let outcome = card.play(FOLK_VALUES, &String::from_iter((0..5).map(commands)));
    let state = &outcome.table["stat_data"];
    assert_eq!([&state["trust"], &state["folk"]["f4"]["age"]], [100, 2]);
    assert!(matches!(
        reasons(&outcome)[..],
        [Reason::Refused { .. }, Reason::Refused { .. }]
    ));
    assert_eq!(card.questions, 1);
}

#[test]
fn a_table_made_with_a_schema_keeps_its_rules_when_the_schema_is_gone() {
    let table = Card::with_schema(FOLK).play(FOLK_VALUES, "").table;
    let reply = message(
        "_.set('stat_data.folk.Odo.age', 4); _.set('_x', 1); _.set('log[99999999]', 1);",
        Source::Reply,
    );
    let outcome = Card::default().update(table, reply);
    assert_eq!(
        outcome.table["stat_data"]["folk"],
        json!({ "Odo": { "age": 4 } })
    );
    assert!(matches!(
        reasons(&outcome)[..],
        [Reason::ReadOnly { .. }, Reason::NoSuchItem { .. }]
    ));
}

fn any_json() -> impl Strategy<Value = Value> {
    let text = || "[a\"'\\\\,:{}\\[\\]/*#+ \n，“猫]{0,6}";
    let leaf = prop_oneof![
        any::<i32>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        text().prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 20, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn asking_about_many_commands_gives_what_asking_about_each_gives(
        commands in prop::collection::vec(prop::sample::select(vec![
            "_.add('trust', 60);", "_.add('trust', -70);", "_.set('trust', 'x');",
            "_.insert('log', 'a');", "_.insert('log', 0, 5);", "_.remove('log', 0);", "_.remove('log[2]');",
            "_.insert('songs', 0, 'jig');", "_.remove('songs');", "_.insert('folk', 'a', {});",
            "_.add('folk.a.age', 1);", "_.remove('folk.a.age');", "_.remove('folk.a');",
            "_.set('', {trust: 1, log: [], folk: {}});",
            "<JSONPatch>[{op:'move',from:'/log/0',to:'/songs/0'}]</JSONPatch>",
        ]), 0..12),
    ) {
        let mut card = Card::with_schema(FOLK);
        let together = card.play(FOLK_VALUES, &commands.concat());
        let (mut table, mut skipped) = (card.play(FOLK_VALUES, "").table, Vec::new());
        for command in commands {
            let outcome = card.update(table, message(command, Source::Other));
            table = outcome.table;
            skipped.extend(outcome.skipped);
        }
        prop_assert_eq!(&together.table["stat_data"], &table["stat_data"]);
        prop_assert_eq!(together.skipped, skipped);
    }

    #[test]
    fn repair_leaves_valid_json_alone(value in any_json()) {
        let patch = json!([{ "op": "replace", "path": "/x", "value": value }]);
        for reply in [format!("<JSONPatch>{patch}</JSONPatch>"), format!("_.set('x', {value:#});")] {
            prop_assert_eq!(&play("x: ~", &reply).table["stat_data"]["x"], &value);
        }
    }

    #[test]
    fn formatted_yaml_reads_back_as_the_same_value(value in any_json()) {
        let state = json!({ "x": value, "y": 1 });
        let yaml = ember_variables::macros::expand("{{format_chat_variable::}}", &mut |_| state.clone());
        prop_assert_eq!(&play(&yaml, "").table["stat_data"], &state, "{}", yaml);
    }
}

#[test]
fn what_is_past_a_limit_is_refused_with_its_reason() {
    let template = format!(
        "n: 0\nbag: [{{$arrayMeta: true, $meta: {{extensible: true, template: [{}]}}}}]",
        "x".repeat(100_000)
    );
    let nested = |open: &str| format!("_.set('n', {});", open.repeat(100_000));
    for (reply, reason) in [
        ("x".repeat(limits::TEXT_BYTES + 1), Reason::TooLong),
        (
            "_.add('n', 1);".repeat(limits::COMMANDS + 1),
            Reason::TooMany,
        ),
        ("_.set(".repeat(10_000), Reason::TooMany),
        (nested("["), Reason::TooDeep),
        (
            format!("_.set('{}', 1);", "n.".repeat(100)),
            Reason::TooDeep,
        ),
        ("_.insert('bag', 1);".repeat(50), Reason::TooLarge),
        (
            format!("<JSONPatch>{}</JSONPatch>", "- ".repeat(10_000)),
            Reason::NotAPatch,
        ),
    ] {
        assert_eq!(reasons(&play(&template, &reply)).last(), Some(&reason));
    }
    assert!(matches!(
        reasons(&play(&template, &nested("-")))[..],
        [Reason::NotANumber { .. }]
    ));

    let aliases =
        (1..10).map(|it| format!("k{it}: &a{it} [{}]\n", format!("*a{},", it - 1).repeat(9)));
    for content in [
        format!("k0: &a0 x\n{}", String::from_iter(aliases)),
        format!("a: {}", "[".repeat(100_000)),
    ] {
        let outcome = Card::default().greet(&[book("own", &content)], "");
        assert!(matches!(
            outcome.problems[..],
            [Problem::UnreadableEntry { .. }]
        ));
    }
}

#[test]
fn a_reply_gets_the_placeholder_once_and_a_prompt_loses_it() {
    let stored = play(
        "",
        "Hi.<Status_Current_Variable>a: 1</status_current_variable> Bye.",
    )
    .text
    .unwrap();
    assert_eq!(stored, "Hi. Bye.\n\n<StatusPlaceHolderImpl/>");
    assert_eq!(play("", &stored).text, None);
    assert_eq!(play("", "...").text, None);
    assert_eq!(mvu::without_placeholder(&stored), "Hi. Bye.\n");
}

#[test]
fn old_tables_are_cleaned_except_snapshots_and_can_be_rebuilt() {
    let mut chat = Vec::new();
    while chat.len() < 100 {
        chat.push(json!({ "stat_data": {}, "schema": {}, "mine": 1 }));
        for at in table::due_for_cleaning(chat.len()) {
            table::clean(at, &mut chat[at]);
        }
    }
    let has_table = |at: usize| table::is_valid(&chat[at]);
    assert!(
        (0..100)
            .filter(|&at| has_table(at))
            .eq([0, 50].into_iter().chain(80..100))
    );
    assert_eq!(
        (&chat[1], &chat[50]["snapshot"]),
        (&json!({ "mine": 1 }), &json!(true))
    );
}
