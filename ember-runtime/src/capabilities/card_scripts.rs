//! What a card's script has that other apps lack: buttons, and variables of its own.

use std::collections::HashMap;

use ember_format::Permission;
use ember_format::card::{Button, Script};
use ember_policy::Permit;
use ember_text::{Text, text};
use ember_variables::Patch;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::kernel::{
    App, Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed,
};
use crate::limits;
use crate::protocol::{AppId, CallId, FrameId, GuestEvent, ScriptStart, SlotId, Start, TaskId};
use crate::refusal::Refusal;
use crate::store::card_values::{self, script_path};
use crate::store::overlay;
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

/// What scripts have changed since their card was read.
#[derive(Default)]
pub struct CardScripts {
    buttons: HashMap<AppId, Vec<Button>>,
    /// The variables as each frame has them.
    data: HashMap<FrameId, Value>,
    journaling: HashMap<TaskId, CallId>,
    shown: Vec<(SlotId, String)>,
}

impl Capability for CardScripts {
    type Request = ScriptRequest;
    type Action = ScriptRequest;
    const CALLS: &[Descriptor] = &[BUTTONS, VARIABLES];

    fn declare(types: &mut Declarations) {
        types.request::<ScriptRequest>();
        types.task::<ScriptQuery>();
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
                let task = self.store(id, parse_json(&json).unwrap_or_default(), cx)?;
                self.journaling.insert(task, call);
            }
        }
        Ok(())
    }

    /// Without the journal the change still goes to the server.
    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        if let Some(call) = self.journaling.remove(&finished.task) {
            cx.resolve(call, ());
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match happening {
            Happening::AppReset(app) => drop(self.buttons.remove(app)),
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
        self.data.retain(|frame, _| cx.hears(*frame));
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
        frame: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        let script = script(app, cx).ok()?;
        let data = variables_of(cx.app(app).ok()?, script, cx);
        start.script = Some(ScriptStart {
            id: script.id.clone(),
            name: script.name.clone(),
            buttons: script.buttons.clone(),
            data: data.to_string(),
        });
        self.data.insert(frame, data);
        None
    }
}

impl CardScripts {
    /// Stores only what the script has changed, so that what another tab has stored since stays.
    fn store(&mut self, id: AppId, wanted: Value, cx: &mut Context) -> Result<TaskId, Refusal> {
        let (app, script) = (cx.app(id)?, script(id, cx)?);
        let frame = app.frame().ok_or(Refusal::CLOSED)?.id;
        let mut data = variables_of(app, script, cx);
        Patch::between(self.data.get(&frame).unwrap_or(&data), &wanted).apply(&mut data);
        let (avatar, path) = (app.owner.card().unwrap_or_default(), script_path(script));
        let overlay = overlay::between(&script.data, &data);
        let changes = card_values::replace(cx.files(), avatar, &path, &overlay)?;
        self.data.insert(frame, wanted);
        Ok((changes.iter()).fold(0, |_, (name, change)| cx.change_file(name, change)))
    }
}

/// The card's values, with what play has made of them.
fn variables_of(app: &App, script: &Script, cx: &Context) -> Value {
    let avatar = app.owner.card().unwrap_or_default();
    let played = card_values::overlay(cx.files(), avatar, &script_path(script));
    overlay::lay(played, &script.data)
}

fn script<'a>(app: AppId, cx: &'a Context) -> Result<&'a Script, Refusal> {
    let script = cx.app(app)?.owner.script();
    script.ok_or(Refusal::Unsupported(text!(
        "only a card's script has buttons and script variables"
    )))
}
