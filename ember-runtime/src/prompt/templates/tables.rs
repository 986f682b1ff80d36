//! The three scopes of variables that templates change.

use std::rc::Rc;

use ember_format::Permission;
use ember_variables::Patch;
use serde_json::Value;

use crate::text::parse_json;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Message,
    Chat,
    Global,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Message, Self::Chat, Self::Global];

    pub fn permission(self) -> Permission {
        match self {
            Self::Global => Permission::SharedVariablesWrite,
            _ => Permission::VariablesWrite,
        }
    }
}

/// JSON text, which is parsed only where a template has changed something.
#[derive(Clone, Debug, Default)]
pub struct Tables(pub [Rc<str>; 3]);

impl Tables {
    pub fn json(&self, scope: Scope) -> &str {
        &self.0[scope as usize]
    }

    pub fn value(&self, scope: Scope) -> Value {
        parse_json(self.json(scope)).unwrap_or_default()
    }

    pub fn set(&mut self, scope: Scope, json: &str) {
        self.0[scope as usize] = json.into();
    }

    pub fn apply(&mut self, scope: Scope, patch: &Patch) {
        if !patch.is_empty() {
            let mut value = self.value(scope);
            patch.apply(&mut value);
            self.set(scope, &value.to_string());
        }
    }

    /// Makes here the changes that turned `before` into `after`.
    pub fn follow(&mut self, before: &Self, after: &Self) {
        for scope in Scope::ALL
            .into_iter()
            .filter(|it| before.json(*it) != after.json(*it))
        {
            self.apply(
                scope,
                &Patch::between(&before.value(scope), &after.value(scope)),
            );
        }
    }
}
