//! What the Inspector shows of an app's outside code.

use ember_format::Permission;
use serde::Serialize;
use ts_rs::TS;

use super::translatable::Translatable;

/// An app's outside files, and what can be done about them.
#[derive(Clone, Debug, PartialEq, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OutsideInspection {
    pub files: Vec<OutsideRow>,
    pub check: Option<UpdateCheck>,
    /// The copies from before the last update are still there.
    pub can_go_back: bool,
}

/// One outside file.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct OutsideRow {
    pub address: String,
    pub bytes: usize,
    /// The SHA-256 hash of the kept copy.
    pub hash: Option<String>,
    /// Why it is not loaded.
    pub problem: Option<Translatable>,
}

/// How far a check for updates has come.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum UpdateCheck {
    Checking,
    Current,
    Failed {
        message: Translatable,
    },
    /// These files differ on their sites, and taking them would change the app's needs so.
    Changed {
        files: Vec<String>,
        #[ts(type = "Permission[]")]
        gained: Vec<Permission>,
        #[ts(type = "Permission[]")]
        dropped: Vec<Permission>,
        new_origins: Vec<String>,
    },
}
