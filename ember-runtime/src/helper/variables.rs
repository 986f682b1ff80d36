//! Changes to variables.
//!
//! A frame sends a table as it saw it and as it wants it. Only the difference is stored, so a
//! write does not undo what MVU or another app has changed elsewhere in that table.

use serde_json::{Map, Value};

use crate::Engine;
use crate::engine::Job;
use crate::limits;
use crate::protocol::{CallId, Effect, HelperTask, PartKind};
use crate::refusal::Refusal;
use crate::session::SessionId;

#[derive(Debug)]
pub(crate) struct Change {
    pub of: PartKind,
    tag: u32,
    source: String,
    set: Vec<Vec<String>>,
    remove: Vec<Vec<String>>,
    /// At most this many bytes of JSON are added.
    growth: usize,
}

impl Change {
    pub fn between(of: PartKind, tag: u32, before: &str, after: String) -> Result<Self, Refusal> {
        let table = |json: &str| match serde_json::from_str(json) {
            Ok(Value::Object(table)) if !matches!(of, PartKind::Text | PartKind::Swipes) => {
                Ok(table)
            }
            Ok(_) => Err(Refusal::Invalid("variables must be an object".into())),
            Err(error) => Err(Refusal::Invalid(format!(
                "these variables cannot be stored: {error}"
            ))),
        };
        let (old, new) = (table(before)?, table(&after)?);
        let mut change = Self {
            of,
            tag,
            source: after,
            set: Vec::new(),
            remove: Vec::new(),
            growth: 0,
        };
        change.compare(&old, &new, &mut Vec::new());
        if change.set.len() + change.remove.len() > limits::VARIABLE_EDITS {
            let most = limits::VARIABLE_EDITS;
            return Err(Refusal::Invalid(format!(
                "one write changes at most {most} variables"
            )));
        }
        Ok(change)
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.remove.is_empty()
    }

    /// Arrays are replaced whole. The parser has limited the depth.
    fn compare(
        &mut self,
        old: &Map<String, Value>,
        new: &Map<String, Value>,
        path: &mut Vec<String>,
    ) {
        for key in new
            .keys()
            .chain(old.keys().filter(|key| !new.contains_key(*key)))
        {
            if self.set.len() + self.remove.len() > limits::VARIABLE_EDITS {
                return;
            }
            // Each edit repeats its path, so what lies under very long keys is replaced whole.
            let is_short = key.len() + path.iter().map(String::len).sum::<usize>() < 500;
            path.push(key.clone());
            match (old.get(key), new.get(key)) {
                (Some(Value::Object(old)), Some(Value::Object(new))) if is_short => {
                    self.compare(old, new, path)
                }
                (old, new) if old == new => {}
                (_, Some(new)) => {
                    self.growth +=
                        new.to_string().len() + path.iter().map(String::len).sum::<usize>();
                    self.set.push(path.clone());
                }
                (_, None) => self.remove.push(path.clone()),
            }
            path.pop();
        }
    }
}

impl Engine {
    /// Scrolling must not change the story, and a status bar writes as soon as it starts.
    pub(crate) fn check_change(&self, id: SessionId, change: &Change) -> Result<(), Refusal> {
        let (chat, session) = (
            self.chat.as_ref().ok_or(Refusal::Ended)?,
            &self.sessions[&id],
        );
        if session.touched.is_none() && chat.timeline.has_reply_after(session.index) {
            return Err(Refusal::OldWrite);
        }
        match self.readable_table(id, change.of, change.tag) {
            None => Err(Refusal::NoSuchVariables),
            Some(size) if change.growth > 0 && size + change.growth > limits::VARIABLES => {
                Err(Refusal::VariablesFull)
            }
            Some(_) => Ok(()),
        }
    }

    pub(crate) fn store_variables(
        &mut self,
        id: SessionId,
        call: CallId,
        change: Change,
    ) -> Result<(), Refusal> {
        // The story may have moved on while the call waited for its permission.
        self.check_change(id, &change)?;
        let Change {
            of,
            tag,
            source,
            set,
            remove,
            ..
        } = change;
        let task = HelperTask::Store {
            call,
            of,
            tag,
            source,
            set,
            remove,
        };
        self.start(
            id,
            call,
            Job::Plain { result: "null" },
            Effect::Helper { task },
        );
        Ok(())
    }
}
