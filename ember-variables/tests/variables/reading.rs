//! Which commands of a text count, and that nothing like a command is dropped in silence.

use ember_variables::mvu::{
    self, Event, Message, PLACEHOLDER, Progress, Reason, Scripts, Source, commands_in, text_of,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::card::Card;
use crate::seeded;

const CALL: &str = "_.add('gold', 1);";
const LIST: &str = r#"[{"op": "delta", "path": "/gold", "value": 1}]"#;

/// `CALL`, `LIST`, `PATCH` and `BLOCK` each add one gold.
fn filled(reply: &str) -> String {
    reply
        .replace("BLOCK", "<UpdateVariable>\nPATCH\n</UpdateVariable>")
        .replace("PATCH", "<JSONPatch>\nLIST\n</JSONPatch>")
        .replace("LIST", LIST)
        .replace("CALL", CALL)
}

fn expect(rows: &[(&str, i64, &[Reason])]) {
    let mut failures = Vec::new();
    for (reply, gold, reasons) in rows {
        for text in [filled(reply), filled(reply).replace('\n', "\r\n")] {
            let outcome = Card::default().play("gold: 0", &text);
            let found = Vec::from_iter(outcome.skipped.iter().map(|it| it.reason.clone()));
            let listed = commands_in(&text).len() as i64;
            if outcome.table["stat_data"]["gold"] != *gold || found != *reasons || listed != *gold {
                let state = &outcome.table["stat_data"];
                failures.push(format!("{text:?}: {state}, {listed} listed, {found:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_draft_does_not_count() {
    expect(&[
        ("<think>BLOCK</think>Story. BLOCK", 1, &[]),
        ("<Thinking>\nCALL CALL\n</THINKING>\nCALL", 1, &[]),
        ("<thinking><think>CALL</think>CALL</thinking>CALL", 1, &[]),
        ("<think>PATCH</thinking>PATCH", 1, &[]),
        ("<思考>PATCH</思考>PATCH", 1, &[]),
        ("<reasoning level=\"2\">LIST</reasoning>BLOCK", 1, &[]),
        ("Maybe BLOCK\n</think>\nStory. BLOCK", 1, &[]),
        (
            "Use <UpdateVariable>\n<JSONPatch>[ later</think>Story. BLOCK",
            1,
            &[],
        ),
        ("<think>\n```js\nCALL\n</think>\nCALL", 1, &[]),
        ("<think>BLOCK or, in the story, BLOCK", 1, &[]),
        ("<think>PATCH</think><JSONPatch>[]</JSONPatch>", 0, &[]),
        ("<think>BLOCK</think>Story.", 0, &[Reason::Draft]),
        ("<think>BLOCK But wait, sh", 0, &[Reason::Draft]),
        ("I <think> so. CALL", 1, &[]),
        ("BLOCK</think>", 1, &[]),
        (
            "<UpdateVariable><Analysis>CALL</Analysis>PATCH</UpdateVariable>",
            1,
            &[],
        ),
        (
            "<UpdateVariable><Analysis>gold: Y\nCALL</UpdateVariable>",
            1,
            &[],
        ),
        (
            "<UpdateVariable><Analysis>gold: Y\nPATCH</UpdateVariable>",
            1,
            &[],
        ),
    ]);
}

#[test]
fn an_apps_source_holds_no_commands() {
    expect(&[
        ("```js\nconst a = {};\nCALL\n```\nCALL", 1, &[]),
        ("Look: ```JavaScript\nrun(`BLOCK`);```\nBLOCK", 1, &[]),
        ("~~~ember\n_.set(state, 'gold', 5);\n~~~", 0, &[]),
        ("````js\nconst a = `\n```\n`;\nCALL\n````", 0, &[]),
        (
            "<div><script type=\"module\">CALL BLOCK</script></div>CALL",
            1,
            &[],
        ),
        (
            "```html\n<pre>CALL</pre><script>BLOCK</script>\n```",
            0,
            &[],
        ),
        ("```\n<!DOCTYPE html>\n<p>CALL</p>\n```\nCALL", 1, &[]),
        ("<button onclick=\"CALL\">Go</button>", 0, &[]),
        ("```js\nlet a;\nCALL\nBLOCK", 1, &[]),
        ("<script>\nCALL", 0, &[]),
        ("He types <script> and waits. CALL", 1, &[]),
        (
            "<UpdateVariable>\n```js\nCALL\n```\n</UpdateVariable>",
            1,
            &[],
        ),
        ("```js\n<UpdateVariable>CALL</UpdateVariable>\n```", 1, &[]),
        ("```html\n<p>Status</p>\nBLOCK\n```", 1, &[]),
        ("```xml\nBLOCK\n```\n```\nCALL\n```\n<!-- CALL -->", 3, &[]),
        ("```js\n// the toll\nCALL\n```", 0, &[Reason::InCode]),
    ]);
}

#[test]
fn a_near_miss_is_applied_or_reported() {
    let unknown = |name: &str| [Reason::UnknownOperation { name: name.into() }];
    expect(&[
        ("<UpdateVariable>LIST</UpdateVariable>", 1, &[]),
        (
            "<update_variable>\n<Analysis>a [b]</Analysis>\n```json\nLIST\n```\n</update_variable>",
            1,
            &[],
        ),
        (
            "<UpdateVariable>\n- op: delta\n  path: /gold\n  value: 1\n</UpdateVariable>",
            1,
            &[],
        ),
        (
            "<UpdateVariable><Patch>LIST</Patch></UpdateVariable>",
            1,
            &[],
        ),
        ("<UpdateVariable><JSONPatch>LIST</UpdateVariable>", 1, &[]),
        (
            "<UpdateVariable><JSONPatch>LIST<JSONPatch></UpdateVariable>",
            1,
            &[],
        ),
        ("<UpdateVariable>\n<JSONPatch>LIST", 1, &[]),
        ("<UpdateVariable>\nPATCH\n", 1, &[]),
        ("<UpdateVariable>\nCALL\n", 1, &[]),
        ("<JSON Patch>LIST</json-patch>", 1, &[]),
        ("<JSONPatch>LIST Then CALL", 2, &[]),
        ("<JSONPatch>LIST and LIST\nCALL</JSONPatch>", 3, &[]),
        ("<JSONPatch>LIST LIST</JSONPatch>", 2, &[]),
        ("<JSONPatch>{\"patch\": LIST}</JSONPatch>", 1, &[]),
        (
            "<JSONPatch>{op: 'delta', path: '/gold', value: 1}</JSONPatch>",
            1,
            &[],
        ),
        ("<JSONPatch>CALL</JSONPatch>", 1, &[]),
        ("<update>Day 3: rain</update><update>LIST</update>", 1, &[]),
        ("_.Add ('gold', 1);", 1, &[]),
        (
            "<UpdateVariable>\n<initvar>\ngold: 3\n</initvar>\n</UpdateVariable>",
            0,
            &[],
        ),
        (
            "<UpdateVariable>\n<Analysis>gold: N</Analysis>\nNo changes.\n// 0\n</UpdateVariable>",
            0,
            &[],
        ),
        (
            "<UpdateVariable><JSONPatch>\n</JSONPatch></UpdateVariable>",
            0,
            &[],
        ),
        ("I add <UpdateVariable> later, [{stop: 1}] - op-ed.", 0, &[]),
        ("Story.\n```json\nLIST\n```", 0, &[Reason::Untagged]),
        (
            "&lt;JSONPatch&gt;LIST&lt;/JSONPatch&gt;",
            0,
            &[Reason::Untagged],
        ),
        ("LIST</JSONPatch>", 0, &[Reason::Untagged]),
        (
            "<JSONPatch>LIST<JSONPatch>LIST</JSONPatch>",
            1,
            &[Reason::Unclosed],
        ),
        (
            "<UpdateVariable>[{\"op\": \"replace\", \"path\": \"/gold\", \"value\": \"a]",
            0,
            &[Reason::Unclosed],
        ),
        ("<UpdateVariable>\n<Analysis>She pa", 0, &[Reason::Unclosed]),
        ("<UpdateVariable>\nCALL\n_.ad", 1, &[Reason::Unclosed]),
        (
            "<UpdateVariable>gold: 0 -> 5</UpdateVariable>",
            0,
            &[Reason::Unreadable],
        ),
        (
            "<UpdateVariable>{\"gold\": 5}</UpdateVariable>",
            0,
            &[Reason::Unreadable],
        ),
        ("<JSONPatch>gold is 5</JSONPatch>", 0, &[Reason::NotAPatch]),
        ("_.add（'gold', 1）；", 0, &[Reason::Unreadable]),
        ("_.increase('gold', 1);", 0, &unknown("increase")),
    ]);
}

/// With a search to the end of the text for each piece, this would take minutes.
#[test]
fn a_long_text_of_openings_is_read_to_its_end_or_refused() {
    let pieces = "<think>|<script>|<UpdateVariable><Analysis>|<JSONPatch>[<JSONPatch>/*|```js\n|~~~ |\
        _.x(|_.|{op:|{op:1} a |- op: |[ |{{a|{{//|<| onclick=|<StatusPlaceHolderImpl/>";
    for piece in pieces.split('|') {
        for start in ["", "<think>", "<UpdateVariable>\n"] {
            let text = format!("{CALL}{start}{}", piece.repeat(100_000 / piece.len()));
            assert_eq!(commands_in(&text), ["_.add('gold',1);"], "{start}{piece}");
        }
    }
}

#[test]
fn a_reply_can_be_cut_and_continued_anywhere() {
    let reply = "She sings.\n<UpdateVariable>\n<JSONPatch>\n[{\"op\":\"replace\",\"path\":\"/song\",\
        \"value\":\"The Miller\"},{\"op\":\"delta\",\"path\":\"/gold\",\"value\":120}]\n</JSONPatch>\n\
        _.set('key', 'A minor');\n</UpdateVariable>";
    let play = |text: &str| Card::default().play("song: ''\nkey: ''\ngold: 0", text);
    for cut in 5..reply.len() {
        let (start, rest) = reply.split_at(cut);
        let by_mvu = format!("{start}\n\n{PLACEHOLDER}");
        for stored in [play(start).text.unwrap(), by_mvu] {
            let continued = stored + rest;
            let outcome = play(&continued);
            let expected = json!({ "song": "The Miller", "key": "A minor", "gold": 120 });
            assert_eq!(outcome.table["stat_data"], expected, "{continued}");
            assert_eq!(outcome.skipped, [], "{continued}");
            assert!(commands_in(&continued).starts_with(&commands_in(start)));

            let text = outcome.text.unwrap_or(continued);
            let (before, after) = text.split_once(PLACEHOLDER).unwrap();
            assert!(after.is_empty() || !before.contains("<Up"), "{text}");
            assert!(!after.contains(PLACEHOLDER), "{text}");
            assert_eq!(play(&text).text, None);
        }
    }
}

#[test]
fn a_pointer_names_keys_of_any_spelling() {
    let initial =
        "$meta: {recursiveExtensible: true}\nbag: {St: {}, a/b: 1, v1.2: 1}\nparty: [{hp: 1}]";
    for (op, path, expected) in [
        ("insert", "/bag/St. Anne medal", "/bag/St. Anne medal"),
        ("insert", "/bag/Mr.Smith", "/bag/Mr.Smith"),
        ("insert", "/bag/sword [+1]", "/bag/sword [+1]"),
        ("insert", "/bag/the Smiths'", "/bag/the Smiths'"),
        ("insert", "/bag/in~1out ~01", "/bag/in~1out ~01"),
        ("insert", "/bag/5~10 or 2~3", "/bag/5~010 or 2~03"),
        ("insert", "/bag.St/cup", "/bag/St/cup"),
        ("insert", "/bag.cup", "/bag/cup"),
        ("replace", "/bag/a~1b", "/bag/a~1b"),
        ("replace", "/bag/v1.2", "/bag/v1.2"),
        ("replace", "/party[0]/hp", "/party/0/hp"),
    ] {
        let patch = json!([
            { "op": op, "path": path, "value": 5 },
            { "op": "delta", "path": path, "value": 2 },
        ]);
        let reply = format!("<JSONPatch>{patch}</JSONPatch>");
        let mut listening = Card::default();
        listening.on(Event::CommandsParsed, |_| {});
        for mut card in [
            Card::default(),
            listening,
            Card::with_schema("z.object({ n: z.number().optional() })"),
        ] {
            let table = card.play(initial, &reply).table;
            let state = &table["stat_data"];
            assert_eq!(state.pointer(expected), Some(&json!(7)), "{path}: {state}");

            let removal = json!([{ "op": "remove", "path": path }]);
            let removal = format!("<JSONPatch>{removal}</JSONPatch>");
            let table = card.update(table, crate::card::message(&removal, Source::Other));
            let is_gone = table.table["stat_data"].pointer(expected).is_none();
            assert!(is_gone, "{path}: {:?}", table.skipped);
        }
    }
}

#[test]
fn only_an_edit_of_commands_changes_their_list() {
    let original = "Hi. _.assign('bag', {cup: 1}); _.set('n', 3*4);
        <JSONPatch>[{\"op\":\"delta\",\"path\":\"/n\",\"value\":1}]</JSONPatch>";
    let reworded = "Bye.\n<UpdateVariable>_.insert( 'bag' , { 'cup':1, } ); // why\n_.set('n', 3 * 4);
        <json_patch>\n- path: /n\n  op: delta\n  value: 1\n  why: so\n</json_patch></UpdateVariable>";
    assert_eq!(commands_in(original).len(), 3);
    let reworded = commands_in(reworded);
    let reworded = Vec::from_iter(reworded.iter().map(|it| mvu::without_reason(it)));
    assert_eq!(commands_in(original), reworded);
    assert_ne!(
        commands_in(original),
        commands_in(&original.replace(":1}]", ":2}]"))
    );
}

#[test]
fn macros_stay_as_they_were_written() {
    let text = r#"_.set('a', {{random::it's, (1::2}}); _.insert('b', {n: {{roll:d6}}, m: '{{user}}'});
        <JSONPatch>[{"op": "delta", "path": "/{{user}}/hp", "value": {{roll:{{getvar::die}}}} * 2},
        {"op": "replace", "path": "/c", "value": "{{random:"x","y"}}"}]</JSONPatch>
        <JSONPatch>
- op: delta
  path: /d
  value: {{roll:d6}}
</JSONPatch>"#;
    let commands = commands_in(text);
    let expected = [
        "_.set('a',{{random::it's, (1::2}});",
        r#"_.insert('b',{"n":{{roll:d6}},"m":"{{user}}"});"#,
        r#"{"op":"delta","path":"/{{user}}/hp","value":{{roll:{{getvar::die}}}} * 2}"#,
        r#"{"op":"replace","path":"/c","value":"{{random:"x","y"}}"}"#,
        r#"{"op":"delta","path":"/d","value":{{roll:d6}}}"#,
    ];
    assert_eq!(commands, expected);
    assert_eq!(commands_in(&text_of(&commands)), expected);
}

#[test]
fn a_given_list_runs_in_place_of_the_messages_commands() {
    let text = "_.add('gold', 10); _.add('gold', {{roll:d6}}); // luck\n_.add('gold', {{roll:d4}})";
    let added = [commands_in(text)[1].replace("{{roll:d6}}", "4")];
    let (table, source) = (Card::default().play("gold: 10", "").table, Source::Reply);
    let message = Message {
        text,
        expanded: text,
        source,
    };
    let Progress::Done(outcome) = mvu::start_with(table, message, &added, &Scripts::default())
    else {
        panic!("there is no one to ask");
    };
    assert_eq!(outcome.table["delta_data"]["gold"], "10->14 (luck)");
    assert_eq!(outcome.skipped.len(), 1);
    assert_eq!(outcome.skipped[0].command, "_.add('gold', {{roll:d4}})");
}

fn any_reply() -> impl Strategy<Value = String> {
    let pieces = "CALL|LIST|PATCH|BLOCK|<UpdateVariable>|</UpdateVariable>|<JSONPatch>|</JSONPatch>|\
        <think>|</think>|<Analysis>|</Analysis>|<script>|</script>|```|```js\n|```html\n|\n|猫 |[|{|\"|\
        _.set('x', '</think>```');|_.set('x', {a: [1, 'b']});|_.set(|// why|- op: | onclick='|\
        \n\n<StatusPlaceHolderImpl/>|{{//|}}|\
        <JSONPatch>[{op:'replace',path:'/x',value:'\\u003c/JSONPatch> _.add(\"gold\", 9);'}]</JSONPatch>";
    let pieces = prop::sample::select(Vec::from_iter(pieces.split('|')));
    prop::collection::vec(pieces, 0..10).prop_map(|it| filled(&it.concat()))
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn the_list_of_a_texts_commands_does_what_the_text_does(text in any_reply()) {
        let state = |text: &str| -> Value {
            Card::default().play("gold: 0\nx: ~", text).table["stat_data"].take()
        };
        let commands = commands_in(&text);
        prop_assert_eq!(&commands_in(&text_of(&commands)), &commands);
        prop_assert_eq!(state(&text_of(&commands)), state(&text));
        prop_assert_eq!(commands_in(&mvu::with_placeholder(&text)), commands);
    }
}
