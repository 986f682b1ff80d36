//! Every name of Tavern Helper's, and what becomes of it in Ember.
//!
//! `helper_names.json` lists each as working, idle or refused. The frame refuses by the same file,
//! and `npm run names` writes `docs/tavern-helper.md` from it.

use std::collections::HashMap;
use std::sync::LazyLock;

use ember_syntax::Permission;
use serde::Deserialize;

/// Names that are alike to inference and to the docs.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Group {
    names: Vec<String>,
    pub role: Role,
    /// What a call needs, whatever its arguments.
    pub needs: Vec<Permission>,
    note: String,
}

/// What else inference makes of a use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Role {
    #[default]
    Plain,
    ReadsVariables,
    /// It takes its option second.
    WritesVariables,
    /// Its members read them.
    HoldsVariables,
    RunsCommands,
    ReadsAllVariables,
    ReadsMessages,
    ReadsChat,
    SavesChat,
    GivesContext,
    AddsMessages,
    SetsMessages,
    ReadsCard,
    ShowsCharacter,
    ShowsUser,
    #[serde(skip)]
    Refused,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    works: Vec<Group>,
    idle: Vec<Group>,
    refused: Vec<Group>,
}

static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let mut table: Table = serde_json::from_str(include_str!("helper_names.json"))
        .expect("helper_names.json is well formed");
    (table.refused.iter_mut()).for_each(|it| it.role = Role::Refused);
    // These are served from the same snapshot, so they count as the interface.
    let own = |names: &[&str], needs: &[Permission]| Group {
        names: names.iter().map(|it| it.to_string()).collect(),
        needs: needs.into(),
        ..Group::default()
    };
    let reading = ["ember.variables.get", "ember.variables.watch"];
    let writing = ["ember.variables.set", "ember.variables.update"];
    let own = [
        own(&["parent", "top", "ember.variables"], &[]),
        own(&reading, &[]),
        own(&writing, &[Permission::VariablesWrite]),
    ];
    let listed = [table.works, table.idle, table.refused].into_iter();
    listed.flatten().chain(own).collect()
});

/// Any member of `SillyTavern` that the table does not list.
static UNLISTED_MEMBER: Group = Group {
    names: Vec::new(),
    role: Role::Refused,
    needs: Vec::new(),
    note: String::new(),
};

/// Why Ember refuses this name of Tavern Helper's, or what to do instead, in English.
///
/// ```
/// use ember_analysis::reason_for_refusing;
///
/// assert!(reason_for_refusing("importRawCharacter").is_some_and(|it| it.contains("Import")));
/// assert_eq!(reason_for_refusing("getVariables"), None);
/// ```
pub fn reason_for_refusing(name: &str) -> Option<&'static str> {
    let group = group_of(name).filter(|it| it.role == Role::Refused && !it.note.is_empty())?;
    Some(&group.note)
}

pub(crate) fn group_of(path: &str) -> Option<&'static Group> {
    static BY_NAME: LazyLock<HashMap<&str, &Group>> = LazyLock::new(|| all().collect());
    let member = path.strip_prefix("SillyTavern.");
    let is_member = member.is_some_and(|it| !it.contains(['.', '?']));
    (BY_NAME.get(path).copied()).or(is_member.then_some(&UNLISTED_MEMBER))
}

pub(crate) fn all() -> impl Iterator<Item = (&'static str, &'static Group)> {
    (GROUPS.iter()).flat_map(|group| group.names.iter().map(move |name| (&**name, group)))
}
