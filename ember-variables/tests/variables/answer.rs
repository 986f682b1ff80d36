//! The answer of a second model, and the values that a player has locked.

use ember_variables::mvu::{self, Message, Progress, Scripts, Source, Unusable, read_answer};
use serde_json::json;

const OP: &str = r#"{"op":"delta","path":"/gold","value":-3}"#;

#[test]
fn an_update_is_found_however_a_small_model_wraps_it() {
    for form in [
        "<UpdateVariable><Analysis>She pays 3.</Analysis><JSONPatch>[OP]</JSONPatch></UpdateVariable>",
        "\u{feff}<updatevariable>\r\n<JSONPatch>[OP]</JSONPatch>\r\n",
        "<VariableUpdate>[OP]</VariableUpdate> That is the <UpdateVariable> you wanted.",
        "<JSONPatch>[OP]",
        "Sure!\n```json\n[OP,]\n```\nAnything else?",
        "OP",
        r#"{"analysis": "She pays.", "json_patch": [OP]}"#,
        "<think><UpdateVariable>_.add('gold', 9);</UpdateVariable></think>[OP]",
        "<update>_.add('gold', 9);</update> No, wait: <update>[OP]</update>",
    ] {
        let commands = read_answer(&form.replace("OP", OP)).map(|it| it.commands);
        assert_eq!(commands, Ok(vec![OP.into()]), "{form}");
    }
}

#[test]
fn an_empty_update_is_an_answer() {
    for form in [
        "<UpdateVariable></UpdateVariable>",
        "<UpdateVariable><Analysis>Gold: 5 as before.</Analysis>\n<JSONPatch>[]</JSONPatch></UpdateVariable>",
        "<JSONPatch>\n[ ]\n</JSONPatch>",
        "```json\n[]\n```",
        r#"{"analysis": "", "json_patch": []}"#,
    ] {
        assert_eq!(read_answer(form), Ok(Default::default()), "{form}");
    }
}

#[test]
fn no_part_of_an_answer_that_was_cut_off_counts() {
    let list = r#"{"op":"replace","path":"/bag","value":["a"]}"#;
    for whole in [
        format!("<UpdateVariable><JSONPatch>[{OP},{list},{OP}]"),
        format!("[{OP},{list},{OP}]"),
        "<UpdateVariable>_.add('gold', 1);\n_.set('bag', ['a']);\n</UpdateVariable>".into(),
    ] {
        for end in 0..whole.len() {
            assert!(read_answer(&whole[..end]).is_err(), "{}", &whole[..end]);
        }
        assert!(read_answer(&whole).unwrap().commands.len() > 1, "{whole}");
    }
    assert_eq!(
        read_answer("<think>So _.add('gold', 1); or"),
        Err(Unusable::CutOff)
    );
}

#[test]
fn a_refusal_and_nonsense_are_no_update() {
    for answer in [
        "I'm sorry, I can't.",
        "抱歉。",
        "[1, 2]",
        "<UpdateVariable>gold = 5</UpdateVariable>",
    ] {
        assert_eq!(
            read_answer(answer),
            Err(Unusable::NoCommands(answer.into()))
        );
    }
}

#[test]
fn no_command_gets_at_a_locked_value() {
    let state = json!({ "bag": ["rope"], "people": { "Mira": { "trust": 5, "mood": "calm" } } });
    let locked = [
        vec!["bag".into()],
        ["people", "Mira", "trust"].map(String::from).into(),
    ];
    for (command, mood) in [
        ("_.insert('bag', 'key');", "calm"),
        (r#"{"op":"remove","path":"/bag/0"}"#, "calm"),
        (
            r#"{"op":"delta","path":"/stat_data/people.Mira/trust","value":1}"#,
            "calm",
        ),
        (
            r#"{"op":"move","from":"/bag/0","to":"/people/Mira/mood"}"#,
            "calm",
        ),
        (r#"{"op":"remove","path":"/people/Mira"}"#, "calm"),
        (
            r#"{"op":"replace","path":"/people/Mira","value":{"trust":0,"mood":"angry"}}"#,
            "angry",
        ),
    ] {
        let table = json!({ "stat_data": state, "schema": "没有用别管这个" });
        let message = Message {
            text: "",
            expanded: "",
            source: Source::Other,
        };
        let progress = mvu::start_locked(
            table,
            message,
            &[command.into()],
            &locked,
            &Scripts::default(),
        );
        let Progress::Done(outcome) = progress else {
            panic!("nobody is there to ask")
        };
        let mut expected = state.clone();
        expected["people"]["Mira"]["mood"] = mood.into();
        assert_eq!(outcome.table["stat_data"], expected, "{command}");
        assert!(
            outcome.skipped[0].to_string().contains("locked"),
            "{command}"
        );
    }
}
