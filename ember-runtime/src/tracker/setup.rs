//! A tracker as the player has set it up. Chats, cards and Ember's own files keep it in this form.

use ember_text::{Text, text};
use ember_variables::mvu::tracker::{self, Field};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::chat::store::{Store, StoreChange};
use crate::protocol::Translatable;

/// Its key in the chat's store.
const KEY: &str = "tracker";

/// So many earlier names of a field are still understood.
const FORMER_NAMES: usize = 4;

/// What the player has chosen to keep track of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct TrackerSetup {
    /// In the order of the panel.
    pub fields: Vec<Field>,
    /// A row of choices follows each reply.
    pub choices: bool,
    /// Its fields and values wait for it to start again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub is_stopped: bool,
    /// One that is added again under its name gets its id back, and with that its value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub removed: Vec<Field>,
    /// The ids of the fields that began in the middle of the story, and have not been filled in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub unfilled: Vec<String>,
    /// How many messages the chat had when the latest of those began.
    #[ts(skip)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfilled_at: Option<usize>,
}

/// The form's set-up as a card would have it, or what the player has to change. `table` has the
/// present variables, of which a field must not take over one of the card's.
pub fn check(setup: TrackerSetup, table: &Value) -> Result<TrackerSetup, Translatable> {
    let (setup, own) = (
        setup.checked().map_err(Translatable)?,
        tracker::fields_of(table),
    );
    let names = table["stat_data"].as_object().into_iter().flatten();
    let mut others = Vec::from_iter(names.map(|it| it.0.as_str()));
    others.retain(|name| !name.starts_with(['$', '_']) && own.iter().all(|it| it.name != *name));
    let is_taken = |field: &&Field| {
        own.iter().all(|it| it.name != field.name) && others.iter().any(|it| field.is_named(it))
    };
    match setup.fields.iter().find(is_taken) {
        Some(field) => Err(Translatable(text!(
            "this chat has a variable named {} already",
            field.name
        ))),
        None => Ok(setup.for_new_chats()),
    }
}

impl TrackerSetup {
    /// The chat's file is a stranger's text, so one that cannot be read counts as absent.
    pub(crate) fn load(store: &Store) -> Option<Self> {
        let setup: Self = serde_json::from_str(store.get(KEY)?).ok()?;
        setup.checked().ok()
    }

    pub(super) fn checked(self) -> Result<Self, Text> {
        let fields = tracker::checked(self.fields)?;
        Ok(Self { fields, ..self })
    }

    /// Those that the story's variables are to have.
    pub(crate) fn live_fields(&self) -> &[Field] {
        if self.is_stopped { &[] } else { &self.fields }
    }

    pub(super) fn of_card(stored: &Value) -> Result<Self, Text> {
        let read = Self::deserialize(stored).map_err(Text::verbatim);
        let setup = read.and_then(|it| it.for_new_chats().checked());
        setup.map_err(|it| text!("the card's tracker cannot be read: {}", it))
    }

    /// What to tell the store.
    pub(super) fn entry(&self) -> StoreChange {
        (KEY.into(), Some(json!(self).to_string()))
    }

    pub(super) fn stopped(&self) -> Self {
        Self {
            is_stopped: true,
            ..self.clone()
        }
    }

    pub(super) fn for_the_form(&self) -> Self {
        Self {
            fields: self.fields.clone(),
            choices: self.choices,
            ..Self::default()
        }
    }

    /// Without anything of this chat's history.
    pub(super) fn for_new_chats(&self) -> Self {
        fn fresh(field: &Field) -> Field {
            Field {
                id: String::new(),
                former: Vec::new(),
                filled: Value::Null,
                parts: field.parts.iter().map(fresh).collect(),
                ..field.clone()
            }
        }
        Self {
            fields: self.fields.iter().map(fresh).collect(),
            choices: self.choices,
            ..Self::default()
        }
    }

    /// The form's set-up as the successor of the chat's `old` one. `length` is the chat's, if its
    /// story is under way.
    pub(super) fn following(
        mut self,
        old: Option<&Self>,
        length: Option<usize>,
    ) -> Result<Self, Text> {
        let old = old.cloned().unwrap_or_default();
        let mut known = [old.fields, old.removed].concat();
        inherit(&mut self.fields, &known);
        let Self {
            fields, choices, ..
        } = self.checked()?;
        let is_new = |field: &Field| length.is_some() && known.iter().all(|it| it.id != field.id);
        let is_unfilled = |field: &&Field| is_new(field) || old.unfilled.contains(&field.id);
        let unfilled_at = length
            .filter(|_| fields.iter().any(is_new))
            .or(old.unfilled_at);
        let unfilled = fields
            .iter()
            .filter(is_unfilled)
            .map(|it| it.id.clone())
            .collect();
        known.retain(|old| fields.iter().all(|it| it.id != old.id));
        Ok(Self {
            fields,
            choices,
            is_stopped: false,
            removed: known,
            unfilled,
            unfilled_at,
        })
    }

    /// The fields to offer filling in for. The offer lasts a turn, after which play has given them values.
    pub(super) fn to_fill(&self, length: usize) -> Vec<String> {
        let is_fresh = self.unfilled_at.is_some_and(|it| length <= it + 2);
        if is_fresh {
            self.unfilled.clone()
        } else {
            Vec::new()
        }
    }

    /// A field that began in the middle of the story then has its value at earlier messages too.
    pub(super) fn filled_with(&self, values: &Value) -> Result<Self, Text> {
        let mut new = self.clone();
        let unfilled = std::mem::take(&mut new.unfilled);
        for field in new.fields.iter_mut().filter(|it| unfilled.contains(&it.id)) {
            field.filled = values[&field.name].clone();
        }
        new.checked()
    }
}

/// Each field takes over the history of the one with its id, or else of a free one with its name.
fn inherit(fields: &mut [Field], known: &[Field]) {
    for at in 0..fields.len() {
        let is_free = |old: &&Field| fields.iter().all(|it| it.id != old.id);
        let by_name = || {
            known
                .iter()
                .filter(is_free)
                .find(|it| it.is_named(&fields[at].name))
        };
        let Some(old) = known
            .iter()
            .find(|it| it.id == fields[at].id)
            .or_else(by_name)
        else {
            continue;
        };
        let field = &mut fields[at];
        let names = [&old.name].into_iter().chain(&old.former);
        let former = names
            .filter(|it| **it != field.name.trim())
            .take(FORMER_NAMES);
        field.former = former.cloned().collect();
        (field.id, field.filled) = (old.id.clone(), old.filled.clone());
        inherit(&mut field.parts, &old.parts);
    }
}
