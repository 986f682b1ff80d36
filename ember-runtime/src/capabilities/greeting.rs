//! Picking a greeting, which takes less than the permission to change messages.
//!
//! Drawing the new greeting takes away the frame that picked it, and a form goes on to write
//! variables and send. So the message changes at once, and is drawn when the app has gone quiet
//! or, if it wants no refresh, when its frame closes.

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Parsed, is_last_sender,
};
use crate::protocol::{AppId, CallId, FrameId, Millis, Note};
use crate::refusal::Refusal;

/// Forms wait a moment between their steps.
const QUIET_MS: Millis = 2_000;

const PICK: Descriptor = Descriptor {
    permission: Some(Permission::Greeting),
    click: Some(&[]),
    takes_turn: true,
    ..Descriptor::free(
        "setMessages",
        r#"{"changes":[{"message_id":0,"swipe_id":1}]}"#,
    )
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum GreetingRequest {
    /// The arguments of `setChatMessages`.
    SetMessages {
        changes: Value,
        #[serde(default)]
        options: Value,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum GreetingTask {
    /// Changes the message without drawing it, and gives whether it is another now. The extension
    /// clamps `swipe` to the greetings that there are.
    PickGreeting {
        swipe: u32,
    },
    ShowGreeting,
}

#[derive(Default)]
pub struct Greetings(Option<Pick>);

pub struct WantedGreeting {
    swipe: u32,
    refresh: bool,
}

struct Pick {
    permit: Permit,
    chat: String,
    changed: bool,
    frame: Option<FrameId>,
    /// How long the app must have had no call open. `None` if it wants no refresh.
    patience: Option<Millis>,
    /// `None` while it has one.
    quiet_since: Option<Millis>,
}

impl Capability for Greetings {
    type Request = GreetingRequest;
    type Action = WantedGreeting;
    const CALLS: &[Descriptor] = &[PICK];

    fn declare(types: &mut Declarations) {
        types.request::<GreetingRequest>();
        types.task::<GreetingTask>();
    }

    fn parse(
        &self,
        _: Call,
        request: GreetingRequest,
        _: &Context,
    ) -> Result<Parsed<WantedGreeting>, Refusal> {
        let GreetingRequest::SetMessages { changes, options } = request;
        let swipe = wanted_greeting(&changes)?;
        let refresh = options["refresh"] != "none";
        Ok(PICK
            .plan(
                WantedGreeting { swipe, refresh },
                text!("pick greeting {}", swipe),
            )
            .into())
    }

    fn check(&self, app: AppId, _: &WantedGreeting, cx: &Context) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(app)?;
        if app.owner.index() != 0 {
            return Err(Refusal::Unsupported(text!(
                "setChatMessages picks a greeting only from an app in the first message"
            )));
        }
        match cx.host().busy && !is_last_sender(&app.owner, chat) {
            true => Err(Refusal::Noted(Note::Busy)),
            false => Ok(()),
        }
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        WantedGreeting { swipe, refresh }: WantedGreeting,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let app = cx.app(permit.app())?;
        let does_more = (app.subject().permissions.iter())
            .any(|it| *it != Permission::Greeting && !it.reveals_story());
        let (chat, frame) = (app.owner.chat().to_owned(), app.frame().map(|it| it.id));
        let patience = refresh.then_some(if does_more { QUIET_MS } else { 0 });
        let earlier = self
            .0
            .take()
            .inspect(|it| cx.hold_message(&it.permit, false));
        cx.hold_message(&permit, true);
        cx.act(&permit, Some(call), GreetingTask::PickGreeting { swipe });
        self.0 = Some(Pick {
            permit,
            chat,
            changed: earlier.is_some_and(|it| it.changed),
            frame,
            patience,
            quiet_since: None,
        });
        Ok(())
    }

    fn finished(&mut self, mut finished: Finished, cx: &mut Context) {
        if let (Some(pick), Ok(changed)) = (&mut self.0, &mut finished.result) {
            pick.changed |= changed.take() == true;
            if pick.changed && pick.patience.is_none() {
                cx.save_now(&pick.permit);
            }
        }
        finished.end_call(cx);
    }

    fn settle(&mut self, cx: &mut Context) {
        let Some(pick) = &mut self.0 else { return };
        let (app, now) = (pick.permit.app(), cx.now());
        pick.quiet_since = (!cx.has_open_calls(app)).then(|| pick.quiet_since.unwrap_or(now));
        let is_running = pick.frame.is_some_and(|it| cx.is_running(it));
        if is_running && pick.deadline().is_none_or(|it| now < it) {
            return;
        }
        cx.hold_message(&pick.permit, false);
        if pick.changed && cx.chat_if_open(&pick.chat).is_ok() {
            cx.query(GreetingTask::ShowGreeting);
            cx.save_now(&pick.permit);
        }
        self.0 = None;
    }

    fn deadline(&self) -> Option<Millis> {
        self.0.as_ref()?.deadline()
    }
}

impl Pick {
    fn deadline(&self) -> Option<Millis> {
        Some(self.quiet_since? + self.patience?)
    }
}

/// The swipe that `[{ message_id: 0, swipe_id }]` names.
fn wanted_greeting(changes: &Value) -> Result<u32, Refusal> {
    let number = |value: &Value| {
        value
            .as_i64()
            .or_else(|| value.as_str()?.trim().parse().ok())
    };
    let change = &changes[0];
    let picks = changes[1].is_null()
        && change.as_object().is_some_and(|fields| fields.len() == 2)
        && number(&change["message_id"]) == Some(0);
    match number(&change["swipe_id"]).filter(|_| picks) {
        Some(swipe) => Ok(swipe.clamp(0, u16::MAX.into()) as u32),
        None => Err(Refusal::Unsupported(text!(
            "this call only picks a greeting, as in setChatMessages([{ message_id: 0, swipe_id: 1 }])"
        ))),
    }
}
