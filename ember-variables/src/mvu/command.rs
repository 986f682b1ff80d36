//! A command in the form that listeners see: its arguments are still source text.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::read::{argument, pointer};
use super::reason::{Reason, Skipped};
use super::{js, limits};
use crate::Path;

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

    pub fn name(self) -> &'static str {
        let own = Self::NAMES.iter().find(|it| it.1 == self);
        own.map_or("", |it| it.0)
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
    /// An operation's paths as it has them, which say more than `args` can. A call has none.
    pub pointers: Vec<String>,
}

/// What stands in a text as one command.
pub(super) type Found = Result<Command, Skipped>;

impl Command {
    pub fn last_arg(&self) -> &str {
        self.args.last().map_or("", String::as_str)
    }

    /// The place in `state` that the argument `at` names.
    pub fn path(&self, at: usize, state: &Value) -> Result<Path, Reason> {
        let Some(pointer) = self.pointers.get(at) else {
            return argument::path(&self.args[at]);
        };
        let path = pointer::resolve(pointer, state);
        match path.keys() {
            keys if keys.len() > limits::DEPTH => Err(Reason::TooDeep),
            [container @ .., _] if self.verb == Verb::Insert => Ok(Path::from_keys(container)),
            _ => Ok(path),
        }
    }

    /// The second of an insertion's three arguments.
    pub fn key(&self, state: &Value) -> Cow<'_, str> {
        let path = self.pointers.first().map(|it| pointer::resolve(it, state));
        match path.as_ref().and_then(|it| it.keys().last()) {
            Some(key) => pointer::key_as_argument(key).into(),
            None => self.args[1].as_str().into(),
        }
    }

    pub fn to_json(&self) -> Value {
        let name = self.verb.name();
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
            pointers: Vec::new(),
        })
    }
}
