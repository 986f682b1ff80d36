//! What one app may read of the chat.

use ember_format::Permission;
use ember_policy::{Need, Ruling};
use serde::Deserialize;
use ts_rs::TS;

use crate::kernel::{App, Context};
use crate::limits;
use crate::protocol::{ValueKind, ValueName};

/// The shape of the chat. Lists hold positions, in order.
#[derive(Clone, Debug, PartialEq, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    pub length: usize,
    pub hidden: Vec<usize>,
    /// The messages whose selected swipe has variables.
    pub with_tables: Vec<usize>,
    /// The last message is a swipe in the making.
    pub unfinished: bool,
    pub user: String,
    pub character: String,
}

impl Outline {
    /// The last message that is not hidden.
    pub fn latest(&self) -> usize {
        (0..self.length)
            .rfind(|it| self.hidden.binary_search(it).is_err())
            .unwrap_or(0)
    }

    pub fn last(&self) -> usize {
        self.length.saturating_sub(1 + usize::from(self.unfinished))
    }

    /// The message whose variables hold at this one: itself, the nearest before it, or else the first after.
    fn nearest_table(&self, index: usize) -> usize {
        let after = self.with_tables.partition_point(|it| *it <= index);
        self.with_tables
            .get(after.saturating_sub(1))
            .copied()
            .unwrap_or(index)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Access {
    pub own: usize,
    pub nearest: usize,
    pub length: usize,
    pub latest: usize,
    messages: bool,
    variables: bool,
    pub read_only: bool,
}

impl Access {
    pub fn of(app: &App, outline: &Outline, cx: &Context) -> Self {
        let is_denied = |it| {
            matches!(
                cx.grants().ruling(app.subject(), &Need::Permission(it)),
                Ruling::Denied(_)
            )
        };
        Self {
            own: app.owner.index,
            nearest: outline.nearest_table(app.owner.index),
            length: outline.length,
            latest: outline.latest(),
            messages: cx.permit(app, Permission::ChatRead).is_some(),
            variables: cx.permit(app, Permission::VariablesRead).is_some(),
            read_only: is_denied(Permission::VariablesWrite)
                && is_denied(Permission::SharedVariablesWrite),
        }
    }

    /// The messages whose variables a status bar needs, and gets unasked.
    pub fn free_messages(&self) -> [usize; 4] {
        [
            self.own,
            self.nearest,
            self.latest,
            self.length.saturating_sub(1),
        ]
    }

    pub fn covers(&self, ValueName { of, index }: ValueName) -> bool {
        let is_shortly_before = |it: usize| index <= it && it - index < limits::VARIABLE_MESSAGES;
        match of {
            ValueKind::Text => index == self.own || self.messages,
            ValueKind::Swipes => index == self.own,
            ValueKind::Message if self.free_messages().contains(&index) => true,
            ValueKind::Message => {
                self.variables
                    && (index == 0 || [self.own, self.latest].into_iter().any(is_shortly_before))
            }
            ValueKind::Chat | ValueKind::Character | ValueKind::Global => {
                self.variables && index == 0
            }
        }
    }
}
