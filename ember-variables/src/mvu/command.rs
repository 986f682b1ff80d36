//! A command in the form that listeners see: its arguments are still source text.

use serde_json::{Value, json};

use super::js;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Set,
    Add,
    Insert,
    Delete,
    Move,
}

impl Verb {
    /// Each verb's own name comes before its other names.
    const NAMES: [(&str, Self); 8] = [
        ("set", Self::Set),
        ("add", Self::Add),
        ("insert", Self::Insert),
        ("assign", Self::Insert),
        ("delete", Self::Delete),
        ("remove", Self::Delete),
        ("unset", Self::Delete),
        ("move", Self::Move),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    pub fn takes(self, arguments: usize) -> bool {
        match self {
            Self::Set | Self::Insert => arguments >= 2,
            Self::Add | Self::Move => arguments == 2,
            Self::Delete => arguments >= 1,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Command {
    pub verb: Verb,
    pub source: String,
    /// As many as the verb takes. The first is a path.
    pub args: Vec<String>,
    /// The comment after it.
    pub reason: String,
}

impl Command {
    pub fn last_arg(&self) -> &str {
        self.args.last().map_or("", String::as_str)
    }

    pub fn to_json(&self) -> Value {
        let name = Verb::NAMES
            .iter()
            .find(|it| it.1 == self.verb)
            .map(|it| it.0);
        json!({ "type": name, "full_match": self.source, "args": self.args, "reason": self.reason })
    }

    /// A command that a listener has left or made.
    pub fn from_json(command: &Value) -> Option<Self> {
        let verb = Verb::named(command["type"].as_str()?)?;
        let args = command["args"]
            .as_array()
            .filter(|it| verb.takes(it.len()))?;
        let text = |key| command[key].as_str().unwrap_or_default().to_owned();
        Some(Self {
            verb,
            source: text("full_match"),
            args: args.iter().map(js::to_text).collect(),
            reason: text("reason"),
        })
    }
}
