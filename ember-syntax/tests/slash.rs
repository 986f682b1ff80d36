//! The scripts that `triggerSlash` takes.

use ember_syntax::slash::{Command, Error, MAX_COMMANDS, parse};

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
        ("/send a | /Cut 0", Error::UnknownCommand("/Cut".into())),
        ("Hello there", Error::UnknownCommand("Hello".into())),
        ("/send name=Ash Hi", Error::SendOption("name".into())),
        ("/trigger | /send", Error::NoText),
        (&"/echo a|".repeat(MAX_COMMANDS + 1), Error::TooMany),
    ] {
        assert_eq!(parse(script), Err(error), "{script}");
    }
    assert!(parse(&"/echo a|".repeat(MAX_COMMANDS)).is_ok());
}
