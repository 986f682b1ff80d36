//! What a card's script has that other apps lack: buttons, and variables that are kept in the card.

use std::collections::HashMap;

use ember_format::Permission;
use ember_format::card::{Button, Script};
use ember_policy::Permit;
use ember_text::{Text, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::kernel::{App, Call, Capability, Context, Declarations, Descriptor, Happening, Parsed};
use crate::limits;
use crate::protocol::{AppId, CallId, FrameId, GuestEvent, ScriptStart, SlotId, Start};
use crate::refusal::Refusal;
use crate::text::parse_json;

const BUTTONS: Descriptor = Descriptor::free("scriptButtons", r#"{"buttons":[]}"#);
const VARIABLES: Descriptor = Descriptor {
    permission: Some(Permission::SharedVariablesWrite),
    saves: true,
    for_scripts: true,
    ..Descriptor::free("scriptVariables", r#"{"json":"{\"volume\":3}"}"#)
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum ScriptRequest {
    ScriptButtons { buttons: Vec<Button> },
    ScriptVariables { json: String },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum ScriptQuery {
    /// Each label with its script's slot.
    ShowScriptButtons { buttons: Vec<(SlotId, String)> },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum ScriptTask {
    /// `path` leads from the card's extensions to the script. It ends when the server has the card.
    SaveScriptData {
        avatar: String,
        path: Vec<String>,
        json: String,
    },
}

/// What scripts have changed since their card was read.
#[derive(Default)]
pub struct CardScripts {
    buttons: HashMap<AppId, Vec<Button>>,
    data: HashMap<AppId, String>,
    shown: Vec<(SlotId, String)>,
}

impl Capability for CardScripts {
    type Request = ScriptRequest;
    type Action = ScriptRequest;
    const CALLS: &[Descriptor] = &[BUTTONS, VARIABLES];

    fn declare(types: &mut Declarations) {
        types.request::<ScriptRequest>();
        types.task::<ScriptQuery>();
        types.task::<ScriptTask>();
    }

    fn parse(
        &self,
        call: Call,
        request: ScriptRequest,
        cx: &Context,
    ) -> Result<Parsed<ScriptRequest>, Refusal> {
        script(call.app, cx)?;
        let (descriptor, summary) = match &request {
            ScriptRequest::ScriptButtons { buttons } if buttons.len() > limits::SCRIPT_BUTTONS => {
                return Err(Refusal::OverLimit(text!(
                    "a script has at most {} buttons",
                    limits::SCRIPT_BUTTONS
                )));
            }
            ScriptRequest::ScriptVariables { json }
                if !parse_json(json).is_ok_and(|it| it.is_object()) =>
            {
                return Err(Refusal::Invalid(text!("variables must be an object")));
            }
            ScriptRequest::ScriptButtons { .. } => (&BUTTONS, Text::default()),
            ScriptRequest::ScriptVariables { .. } => (&VARIABLES, text!("change script variables")),
        };
        Ok(descriptor.plan(request, summary).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        request: ScriptRequest,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let id = permit.app();
        match request {
            ScriptRequest::ScriptButtons { buttons } => {
                self.buttons.insert(id, buttons);
                cx.resolve(call, ());
            }
            ScriptRequest::ScriptVariables { json } => {
                let (avatar, path) = (
                    cx.app(id)?
                        .owner
                        .card()
                        .map(str::to_owned)
                        .unwrap_or_default(),
                    script(id, cx)?.path.clone(),
                );
                self.data.insert(id, json.clone());
                cx.act(
                    &permit,
                    Some(call),
                    ScriptTask::SaveScriptData { avatar, path, json },
                );
            }
        }
        Ok(())
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match happening {
            Happening::AppReset(app) => {
                self.buttons.remove(app);
                self.data.retain(|app, _| cx.app(*app).is_ok());
            }
            Happening::Pressed(app, button) => {
                if let Some(frame) = cx.app(*app).ok().and_then(|it| Some(it.frame()?.id)) {
                    cx.tell(
                        frame,
                        GuestEvent::Pressed {
                            button: button.clone(),
                        },
                    );
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let mut buttons = Vec::new();
        // Before it has started, a script is not listening, and a press would be lost.
        let has_started = |app: &&App| app.frame().is_some_and(|it| it.started.is_some());
        for app in cx.scripts().filter(has_started) {
            let Some(script) = app.owner.script().filter(|it| it.shows_buttons) else {
                continue;
            };
            // The buttons that a card stores for MVU's own script redo by hand what the updater does by itself.
            let stored = if app.found.shows(|it| it.mvu) {
                &[]
            } else {
                &script.buttons[..]
            };
            let own = self.buttons.get(&app.id).map_or(stored, |it| it);
            let visible = own
                .iter()
                .filter(|it| it.visible)
                .take(limits::SCRIPT_BUTTONS);
            buttons.extend(visible.map(|it| (app.slot(), it.name.clone())));
        }
        if buttons != self.shown {
            self.shown.clone_from(&buttons);
            cx.query(ScriptQuery::ShowScriptButtons { buttons });
        }
    }

    fn start(
        &mut self,
        app: AppId,
        _: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        let script = script(app, cx).ok()?;
        start.script = Some(ScriptStart {
            id: script.id.clone(),
            name: script.name.clone(),
            buttons: script.buttons.clone(),
            data: self
                .data
                .get(&app)
                .cloned()
                .unwrap_or_else(|| script.data.to_string()),
        });
        None
    }
}

fn script<'a>(app: AppId, cx: &'a Context) -> Result<&'a Script, Refusal> {
    let script = cx.app(app)?.owner.script();
    script.ok_or(Refusal::Unsupported(text!(
        "only a card's script has buttons and script variables"
    )))
}
