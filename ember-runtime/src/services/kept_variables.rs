//! Brings the character and global variables that lie in Ember's files to the host.

use std::collections::{BTreeMap, HashMap};

use ember_format::Permission;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::chat::identity::address_of;
use crate::kernel::{Capability, Context, Declarations, Finished, Happening, Warrant};
use crate::protocol::{AppId, Millis, TaskId};
use crate::store::card_values::{self, CHARACTER, VARIABLES_FILE};
use crate::store::files::File;
use crate::store::globals;
use crate::text::parse_json;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum SharedTableTask {
    /// Gives the JSON text of the global variables, or of those that this card has of its own.
    ReadSharedTable {
        avatar: Option<String>,
    },
    WriteGlobals {
        json: String,
    },
    /// From now on the character's variables are read through this overlay.
    LayOverCard {
        avatar: String,
        overlay: String,
    },
    /// Has Tavern Helper store these overlays' values in the open card. `scripts` are by id, and
    /// it gives the ids of those that it knows.
    HandOverVariables {
        avatar: String,
        character: Option<String>,
        scripts: BTreeMap<String, String>,
    },
    /// Keeps the host's clean-up away from these files.
    ListCardFiles {
        names: Vec<String>,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum KeptVariablesReport {
    /// The server has the host's settings as they were at this time.
    SettingsSaved { as_of: Millis },
    /// The card that Tavern Helper has open, and whether it runs that one's scripts.
    HelperCard {
        avatar: Option<String>,
        runs_scripts: bool,
    },
}

/// What is in the file was authorized when it went there.
struct Kept;
impl Warrant for Kept {}

#[derive(Default)]
pub struct KeptVariables {
    /// When each waiting global that another page made came into the host's memory here.
    applied: HashMap<String, Millis>,
    /// The revision of the user's file that has been dealt with.
    followed: u32,
    reading: Option<TaskId>,
    has_read_globals: bool,
    listed: Vec<String>,
    /// The open chat's character, and the revision of its file that the host has.
    laid: Option<(String, u32)>,
    /// Tavern Helper's card, and whether it runs the scripts.
    helper: Option<(String, bool)>,
    /// What was last offered to it: the revision, and whether the scripts were among it.
    offered: Option<(u32, bool)>,
    handing_over: Option<(TaskId, String, Value)>,
}

impl Capability for KeptVariables {
    type Request = ();
    type Action = std::convert::Infallible;
    const REPORTS: &[&str] = &["settingsSaved", "helperCard"];

    fn declare(types: &mut Declarations) {
        types.task::<SharedTableTask>();
        types.report::<KeptVariablesReport>();
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        match KeptVariablesReport::deserialize(report) {
            Ok(KeptVariablesReport::SettingsSaved { as_of }) => self.forget_saved(as_of, cx),
            Ok(KeptVariablesReport::HelperCard {
                avatar,
                runs_scripts,
            }) => {
                self.helper = avatar.map(|it| (it, runs_scripts));
                // What is on its way must not be put over what the scripts have made of it since.
                self.offered.take_if(|_| self.handing_over.is_none());
            }
            Err(_) => {}
        }
    }

    fn observe(&mut self, happening: &Happening, _: &mut Context) {
        if *happening == Happening::ChatOpened {
            (self.laid, self.offered) = (None, None);
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        self.follow_user_file(cx);
        let character = cx.open_chat().and_then(|it| address_of(&it.key)?.character);
        if let Some(avatar) = character.filter(|it| card_values::load(cx.files_mut(), it)) {
            self.follow_card(avatar, cx);
        }
    }

    /// An app that starts without its values would go on from the card's, and overwrite them.
    fn prepare(&mut self, id: AppId, cx: &mut Context) -> bool {
        let Ok(app) = cx.app(id) else { return false };
        if !app.is_script() && !(app.subject().permissions).contains(&Permission::VariablesRead) {
            return true;
        }
        let character = address_of(app.owner.chat()).and_then(|it| it.character);
        let avatar = app.owner.card().map(str::to_owned).or(character);
        self.followed > 0
            && self.reading.is_none()
            && avatar.is_none_or(|it| card_values::load(cx.files_mut(), &it))
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        if self.reading.take_if(|it| *it == finished.task).is_some() {
            let json = finished.result.unwrap_or_default();
            if let Some(table) = json.as_str().and_then(|it| parse_json(it).ok()) {
                self.apply_globals(&table, cx);
            }
        } else if let Some((_, avatar, offered)) =
            self.handing_over.take_if(|it| it.0 == finished.task)
            && let Ok(scripts) = finished.result
        {
            let scripts = scripts.as_array().into_iter().flatten();
            let paths = scripts.filter_map(|it| Some(vec!["scripts", it.as_str()?]));
            for path in paths.chain([CHARACTER.to_vec()]) {
                forget_handed_over(&avatar, &path, &offered, cx);
            }
        }
    }
}

impl KeptVariables {
    fn follow_user_file(&mut self, cx: &mut Context) {
        let file = cx.files_mut().open(VARIABLES_FILE);
        if !file.is_read() || file.revision() == self.followed || self.reading.is_some() {
            return;
        }
        self.followed = file.revision();
        let names = card_values::names(cx.files());
        if names != self.listed {
            self.listed.clone_from(&names);
            cx.query(SharedTableTask::ListCardFiles { names });
        }
        match self.unapplied(cx).is_empty() {
            true => self.has_read_globals = true,
            false => {
                self.reading = Some(cx.query(SharedTableTask::ReadSharedTable { avatar: None }))
            }
        }
    }

    fn unapplied(&self, cx: &Context) -> Vec<(String, globals::Waiting)> {
        let is_new = |(key, it): &(&str, globals::Waiting)| {
            it.page != cx.files().page() && !self.applied.contains_key(*key)
        };
        let waiting = globals::waiting(user_file(cx)).into_iter().filter(is_new);
        waiting.map(|(key, it)| (key.into(), it)).collect()
    }

    fn apply_globals(&mut self, table: &Value, cx: &mut Context) {
        // What comes after the first reading is newer than the settings that this page has loaded.
        let may_be_newer = !std::mem::replace(&mut self.has_read_globals, true);
        let changes = self.unapplied(cx);
        let after = globals::apply(changes.iter().map(|it| &it.1), table, may_be_newer);
        (self.applied).extend(changes.into_iter().map(|it| (it.0, cx.now())));
        if after != *table {
            let json = after.to_string();
            cx.act(&Kept, None, SharedTableTask::WriteGlobals { json });
        }
    }

    fn forget_saved(&mut self, as_of: Millis, cx: &mut Context) {
        let mut saved = globals::waiting(user_file(cx));
        saved.retain(|(key, it)| {
            let own = (it.page == cx.files().page()).then_some(&it.at);
            own.or(self.applied.get(*key)).is_some_and(|at| *at < as_of)
        });
        if !saved.is_empty() {
            let change = globals::forget(saved.iter().map(|it| it.0));
            cx.change_file(VARIABLES_FILE, &change);
        }
    }

    fn follow_card(&mut self, avatar: String, cx: &mut Context) {
        let revision = card_values::file_of(cx.files(), &avatar).map_or(0, File::revision);
        let laid = Some((avatar.clone(), revision));
        if self.laid != laid {
            self.laid = laid;
            let overlay = card_values::overlay(cx.files(), &avatar, CHARACTER).to_string();
            let avatar = avatar.clone();
            cx.query(SharedTableTask::LayOverCard { avatar, overlay });
        }
        let Some(&(_, runs_scripts)) = self.helper.as_ref().filter(|it| it.0 == avatar) else {
            return;
        };
        let is_handed_over = runs_scripts || cx.options().left_to_helper.contains(&avatar);
        let offer = Some((revision, runs_scripts));
        // Scripts that are starting there cannot wait for an earlier offer to end.
        let are_starting = runs_scripts && self.offered.is_none_or(|it| !it.1);
        let is_free = self.handing_over.is_none() || are_starting;
        if is_handed_over && is_free && self.offered != offer {
            self.offered = offer;
            self.hand_over(avatar, runs_scripts, cx);
        }
    }

    fn hand_over(&mut self, avatar: String, with_scripts: bool, cx: &mut Context) {
        let content = card_values::overlay(cx.files(), &avatar, &[]).clone();
        let text = |it: &Value| Some(it.to_string()).filter(|_| it.is_object() && *it != json!({}));
        let scripts = content["scripts"].as_object().filter(|_| with_scripts);
        let scripts = BTreeMap::from_iter(
            (scripts.into_iter().flatten()).filter_map(|(id, it)| Some((id.clone(), text(it)?))),
        );
        let character = text(&content["character"]);
        if character.is_some() || !scripts.is_empty() {
            let task = SharedTableTask::HandOverVariables {
                avatar: avatar.clone(),
                character,
                scripts,
            };
            self.handing_over = Some((cx.query(task), avatar, content));
        }
    }
}

/// What has been stored since the offer stays, for the next one.
fn forget_handed_over(avatar: &str, path: &[&str], offered: &Value, cx: &mut Context) {
    let offered = path.iter().fold(offered, |it, key| &it[key]);
    let Some(overlay) = card_values::overlay(cx.files(), avatar, path).as_object() else {
        return;
    };
    let mut rest = overlay.clone();
    rest.retain(|key, it| offered.get(key) != Some(it));
    if rest.len() < overlay.len() {
        let changes = card_values::replace(cx.files(), avatar, path, &rest.into());
        for (name, change) in changes.unwrap_or_default() {
            cx.change_file(&name, &change);
        }
    }
}

fn user_file<'a>(cx: &'a Context) -> &'a Value {
    (cx.files().get(VARIABLES_FILE)).map_or(&Value::Null, File::content)
}
