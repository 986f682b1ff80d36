//! The scripts that `triggerSlash` takes.

use ember_syntax::slash::{Command, Error, MAX_COMMANDS, Variable, parse};

fn send(text: &str) -> Command {
    Command::Send { text: text.into() }
}

#[test]
fn a_script_is_split_only_where_another_command_follows() {
    let member = |wait, name: &str| Command::Trigger {
        wait,
        member: name.into(),
    };
    let trigger = |wait| member(wait, "");
    let input = |text: &str| Command::SetInput { text: text.into() };
    let echo = Command::Echo {
        text: "a=b".into(),
        title: "The inn".into(),
    };
    for (script, commands) in [
        (" \n", vec![]),
        (
            "\u{feff}/SEND 向北 |\r\n/trigger |",
            vec![send("向北"), trigger(false)],
        ),
        (
            "/trigger await=true 老 莫 \r\n",
            vec![member(true, "老 莫")],
        ),
        ("/send Fight | Flee", vec![send("Fight | Flee")]),
        (r"/send a \| /trigger", vec![send("a | /trigger")]),
        ("/send {{a|/b}}", vec![send("{{a|/b}}")]),
        (
            "/send {{a|/trigger await=On",
            vec![send("{{a"), trigger(true)],
        ),
        ("/send compact=true hp=3", vec![send("hp=3")]),
        ("/setinput a | /send", vec![input("a"), send("a")]),
        (
            "/setinput a | /send {{pipe}}!",
            vec![input("a"), send("a!")],
        ),
        ("/setinput a || /setinput", vec![input("a"), input("")]),
        (r#"/echo title="The inn" severity=info a=b"#, vec![echo]),
    ] {
        assert_eq!(parse(script), Ok(commands), "{script}");
    }
}

#[test]
fn a_script_with_one_fault_gives_no_commands() {
    for (script, error) in [
        ("/send a | /Go 0", Error::UnknownCommand("/Go".into())),
        ("/hide name=Ash 1", Error::Argument("/hide name=".into())),
        ("/cont Be brief", Error::Argument("/cont Be brief".into())),
        ("/setvar 3", Error::Missing("/setvar".into(), "key")),
        ("/getvar a || /cut", Error::Missing("/cut".into(), "range")),
        ("Hello there", Error::UnknownCommand("Hello".into())),
        ("/send name=Ash Hi", Error::SendOption("name".into())),
        ("/trigger | /send", Error::NoText),
        (&"/echo a|".repeat(MAX_COMMANDS + 1), Error::TooMany),
    ] {
        assert_eq!(parse(script), Err(error), "{script}");
    }
    assert!(parse(&"/echo a|".repeat(MAX_COMMANDS)).is_ok());
}

#[test]
fn a_result_that_only_running_gives_is_left_for_the_frame_to_fill_in() {
    let buttons = Command::Buttons {
        labels: r#"["Go on", "a ] b"]"#.into(),
        text: "Well?".into(),
        multiple: false,
    };
    let set = Command::SetVariable {
        variable: Variable {
            global: true,
            key: "the way".into(),
            index: String::new(),
        },
        value: "{{pipe}}".into(),
        as_type: String::new(),
    };
    let pass = Command::Pass {
        text: "I say {{pipe}}".into(),
    };
    assert_eq!(
        parse(
            r#"/buttons labels=["Go on", "a ] b"] Well? | /setGlobalVar key="the way" | /pass I say {{pipe}} | /send"#
        ),
        Ok(vec![buttons, set, pass, send("{{pipe}}")])
    );
}

#[test]
fn a_command_without_a_message_means_the_last() {
    let last = || "{{lastMessageId}}".to_owned();
    let checkpoint = |message, name: &str| Command::Checkpoint {
        message,
        name: name.into(),
    };
    for (script, command) in [
        ("/branch-create", Command::Branch { message: last() }),
        ("/checkpoint-create 存档 1", checkpoint(last(), "存档 1")),
        ("/checkpoint-create mesId=2", checkpoint("2".into(), "")),
        (
            "/unhide",
            Command::Hide {
                range: last(),
                hidden: false,
            },
        ),
    ] {
        assert_eq!(parse(script), Ok(vec![command]), "{script}");
    }
}
