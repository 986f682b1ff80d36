//! A compiled template.

use std::collections::BTreeSet;

use ember_format::Permission;
use indexmap::{IndexMap, IndexSet};

use crate::names;

/// Code for the sandbox, and what it shows about itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    /// The body of an async function. All that it does for the template goes through `$ember`:
    ///
    /// | Member | Job |
    /// | --- | --- |
    /// | `print(value)` | Adds to the output. |
    /// | `line` | Is set to the line of each statement. |
    /// | `share(vars, accessors)` | Gives later entries the top-level names. |
    /// | `fill(text)`, `value(text)`, `pattern(source, flags)` | Put macros' values in the place of `_ember_macro_N_`, in a string, an expression and a regular expression. |
    /// | `quoted(text, code)` | Gives `text`, and notes its code for `evalTemplate`. |
    pub code: String,
    /// The macros that stand in its code, by their numbers.
    pub macros: Vec<String>,
    /// The names that it uses without declaring them or testing for them, each with its first line.
    pub uses: IndexMap<String, usize>,
    /// The names that it gives to other templates.
    pub declares: IndexSet<String>,
    pub(crate) permissions: BTreeSet<Permission>,
}

impl Template {
    /// What the user has to allow, as far as the source shows it.
    pub fn permissions(&self) -> Vec<Permission> {
        self.permissions.iter().copied().collect()
    }

    /// The names that neither Ember nor JavaScript gives it, with their lines. Another template may.
    pub fn foreign_names(&self) -> impl Iterator<Item = (&str, usize)> {
        let all = self.uses.iter().map(|(name, line)| (&**name, *line));
        all.filter(|(name, _)| !names::is_provided(name))
    }
}
