//! What inference has to say about a source.

use ember_syntax::Permission;
use ember_text::{Text, text};
use serde::Serialize;

use crate::avatars::Avatars;
use crate::host_page::PageUse;

/// What an app's source shows about it. Lines count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Analysis {
    /// Each reason for a permission, at its first line.
    pub needs: Vec<Need>,
    /// Aliases of the libraries it uses, in the catalog's order.
    pub libraries: Vec<String>,
    /// The origins it would contact, as far as they stand in the source. Fonts count.
    pub origins: Vec<String>,
    /// Addresses of web fonts and font stylesheets.
    pub fonts: Vec<String>,
    /// The files from elsewhere that it runs or is styled by. Each is fetched after asking.
    pub outside: Vec<OutsideUse>,
    /// Its import map, which also holds in the modules that it imports.
    #[serde(skip)]
    pub import_map: ImportMap,
    /// Calls and addresses that will be refused.
    pub unsupported: Vec<Unsupported>,
    /// The first script that does not parse, or the limit that the source passes.
    pub syntax_error: Option<CodeError>,
    /// It uses Tavern Helper's interface, an avatar, SillyTavern's media folders, or `parent`.
    pub tavern_helper: bool,
    /// It reads its character's card.
    pub reads_card: bool,
    /// It imports MVU's bundle, which turns Ember's own updater on.
    pub mvu: bool,
    /// That import is all of its code, so there is nothing to run.
    #[serde(skip)]
    pub only_mvu: bool,
    /// It imports the module that exports `registerMvuSchema`.
    pub mvu_schema: bool,
    /// The avatars that it shows, by class, by macro or by path.
    pub avatars: Avatars<bool>,
    /// It calls `confirm` or `prompt`, which only the browser's own dialogs can answer in time.
    pub dialogs: bool,
    /// It uses `localStorage` or `sessionStorage`.
    pub storage: bool,
    /// It mentions `indexedDB` anywhere, since bundles reach that by ways that cannot be followed.
    pub indexed_db: bool,
    /// It is markup with buttons and no code, so its buttons send their text as in Ember 3.
    pub buttons: bool,
    /// What it would do with SillyTavern's page, as a script for Tavern Helper.
    pub page_use: PageUse,
}

impl Analysis {
    /// What its card needs on its account. The updater shows each message to the card's listeners.
    pub fn card_permissions(&self) -> &'static [Permission] {
        if self.mvu || self.mvu_schema {
            &[Permission::ChatRead]
        } else {
            &[]
        }
    }

    /// The permissions it needs, in order and each once.
    pub fn permissions(&self) -> Vec<Permission> {
        let needed =
            |permission: &Permission| self.needs.iter().any(|need| need.permission == *permission);
        Permission::ALL.iter().copied().filter(needed).collect()
    }
}

/// One reason for a permission.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Need {
    /// What is needed.
    #[cfg_attr(feature = "ts", ts(type = "string"))]
    pub permission: Permission,
    /// Where the reason first shows.
    pub line: usize,
    /// What that line does, as in "calls ember.submit".
    #[cfg_attr(feature = "ts", ts(type = "string"))]
    pub because: Text,
    /// A getter that cannot wait needs it, so the app must ask before it mounts.
    pub synchronous: bool,
}

/// Import specifiers, each with the address that it stands for.
pub type ImportMap = Vec<(String, String)>;

/// A file from elsewhere that a source names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct OutsideUse {
    /// Its whole address, in normal form.
    pub address: String,
    /// What it is loaded as.
    pub kind: OutsideKind,
    /// Where it first stands.
    pub line: usize,
    /// A tag or an `import` statement loads it, and not a call that may never be made.
    pub at_start: bool,
    /// The alias of the catalog's other version of it, which serves where this one is not had.
    pub stand_in: Option<String>,
}

impl OutsideUse {
    /// Whether the source can do without it, at the cost of its look or of another version.
    pub fn is_dispensable(&self) -> bool {
        self.stand_in.is_some() || self.kind == OutsideKind::Stylesheet
    }
}

/// What an outside file is loaded as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub enum OutsideKind {
    /// By an import, or by a script tag of type `module`.
    Module,
    /// By any other script tag.
    Script,
    /// By a `link`.
    Stylesheet,
    /// By jQuery's `load`.
    Page,
}

/// A call or address that Ember refuses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Unsupported {
    /// The call or address.
    #[cfg_attr(feature = "ts", ts(type = "string"))]
    pub name: Text,
    /// Where it first stands.
    pub line: usize,
}

impl Unsupported {
    /// Whether it works after all for a script that has a stand-in for the page.
    pub fn is_in_stand_in(&self) -> bool {
        self.name.to_string().starts_with("parent.document.")
    }
}

/// Why a source cannot run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[error("{}", self.text())]
pub struct CodeError {
    /// The cause.
    #[cfg_attr(feature = "ts", ts(type = "string"))]
    pub message: Text,
    /// Where it lies, if in one place.
    pub line: Option<usize>,
}

impl CodeError {
    /// The place and the cause, in words that can be translated.
    pub fn text(&self) -> Text {
        match self.line {
            Some(line) => text!("line {}: {}", line, self.message),
            None => self.message.clone(),
        }
    }
}
