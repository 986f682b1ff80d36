//! What one app may read of the chat.

use ember_format::Permission;
use ember_policy::{Denial, Need, Ruling};
use ember_variables::mvu;
use serde::Deserialize;
use ts_rs::TS;

use crate::kernel::{App, Context};
use crate::limits;
use crate::protocol::{ValueKind, ValueName};
use crate::story::Story;

/// What frames are told beside the messages and their variables.
#[derive(Clone, Debug, PartialEq, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Surroundings {
    /// The top-level keys of the chat's variables, the character's and the global ones.
    pub wider_keys: Vec<String>,
    pub user: String,
    pub character: String,
}

/// The shape of the chat when its values were last reported.
#[derive(Clone, Debug, PartialEq, Default)]
pub struct Outline {
    pub length: usize,
    /// The message whose variables are the present.
    pub latest: usize,
    /// The last message, but for a swipe in the making.
    pub last: usize,
    /// The messages whose selected swipe has variables, in order.
    pub with_tables: Vec<usize>,
    pub surroundings: Surroundings,
}

impl Outline {
    pub fn of(story: &Story, surroundings: Surroundings) -> Self {
        let messages = story.mirror.messages();
        let with_variables = |at: &usize| messages[*at].selected().has_variables();
        // Tavern Helper's is the last message that is not hidden. Hiding one does not rewind a story.
        let latest = (story.mirror.latest_table().filter(|_| story.is_folded))
            .or(messages.iter().rposition(|it| !it.hidden));
        let is_swiping = (messages.last())
            .is_some_and(|it| it.is_unfinished && it.swipe > 0 && !it.selected().has_variables());
        Self {
            length: messages.len(),
            latest: latest.unwrap_or(0),
            last: messages.len().saturating_sub(1 + usize::from(is_swiping)),
            with_tables: (0..messages.len()).filter(with_variables).collect(),
            surroundings,
        }
    }

    /// Whether `getAllVariables` would give this app too little without `host.variables.read`:
    /// it names one of the wider variables, or those are all there is.
    pub fn wider_variables_matter(&self, app: &App) -> bool {
        let source = &app.found.block.body;
        let is_named = |key: &String| {
            let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
            source.match_indices(key).any(|(at, _)| {
                !source[..at].ends_with(is_word) && !source[at + key.len()..].starts_with(is_word)
            })
        };
        let is_only_source =
            self.with_tables.is_empty() && !self.surroundings.wider_keys.is_empty();
        // MVU can leave a copy of its table in the chat's variables.
        let mut keys = (self.surroundings.wider_keys.iter())
            .filter(|it| !mvu::table::KEYS.contains(&it.as_str()));
        app.found
            .shows(|it| it.permissions().contains(&Permission::VariablesRead))
            && (is_only_source || keys.any(is_named))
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
    /// A script has no message of its own.
    has_message: bool,
    messages: bool,
    variables: bool,
    pub read_only: bool,
}

impl Access {
    pub fn of(app: &App, outline: &Outline, cx: &Context) -> Self {
        let is_denied = |it| match cx.grants().ruling(app.subject(), &Need::Permission(it)) {
            // Without a manifest, the write will ask.
            Ruling::Denied(Denial::Undeclared(_)) => {
                !app.found.code().is_ok_and(|it| it.artifact.inferred())
            }
            ruling => matches!(ruling, Ruling::Denied(_)),
        };
        let shared = Permission::SharedVariablesWrite;
        let may_share = app.subject().permissions.contains(&shared) && !is_denied(shared);
        Self {
            own: app.owner.index(),
            nearest: outline.nearest_table(app.owner.index()),
            length: outline.length,
            latest: outline.latest,
            has_message: !app.is_script(),
            messages: cx.permit(app, Permission::ChatRead).is_some(),
            variables: cx.permit(app, Permission::VariablesRead).is_some(),
            read_only: is_denied(Permission::VariablesWrite) && !may_share,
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
            ValueKind::Text => self.has_message && index == self.own || self.messages,
            ValueKind::Swipes => self.has_message && index == self.own,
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
