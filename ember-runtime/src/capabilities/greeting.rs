//! Picking a greeting, which takes less than the permission to change messages.
//!
//! Drawing the new greeting takes away the frame that picked it, and a form goes on to write
//! variables and send. So the message changes at once, and is drawn when the app has gone quiet.

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::kernel::{Call, Capability, Context, Declarations, Descriptor, Finished, Parsed};
use crate::protocol::{AppId, CallId, Millis, Note};
use crate::refusal::Refusal;

/// Forms wait a moment between their steps.
const QUIET_MS: Millis = 1_200;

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
    /// `changes` is the argument of `setChatMessages`.
    SetMessages { changes: Value },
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

struct Pick {
    permit: Permit,
    chat: String,
    changed: bool,
    /// How long the app must have had no call open.
    patience: Millis,
    /// `None` while it has one.
    quiet_since: Option<Millis>,
}

impl Capability for Greetings {
    type Request = GreetingRequest;
    type Action = u32;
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
    ) -> Result<Parsed<u32>, Refusal> {
        let GreetingRequest::SetMessages { changes } = request;
        let swipe = wanted_greeting(&changes)?;
        Ok(PICK.plan(swipe, text!("pick greeting {}", swipe)).into())
    }

    fn check(&self, app: AppId, _: &u32, cx: &Context) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(app)?;
        if app.owner.index() != 0 {
            return Err(Refusal::Unsupported(text!(
                "setChatMessages picks a greeting only from an app in the first message"
            )));
        }
        let is_own_reply =
            app.spoke_at.is_some() && app.spoke_at >= chat.story.mirror.last_user_message();
        match cx.host().busy && !is_own_reply {
            true => Err(Refusal::Noted(Note::Busy)),
            false => Ok(()),
        }
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        swipe: u32,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let app = cx.app(permit.app())?;
        let does_more = (app.subject().permissions.iter())
            .any(|it| *it != Permission::Greeting && !it.reveals_story());
        let (chat, patience) = (
            app.owner.chat().to_owned(),
            if does_more { QUIET_MS } else { 0 },
        );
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
            patience,
            quiet_since: None,
        });
        Ok(())
    }

    fn finished(&mut self, mut finished: Finished, cx: &mut Context) {
        if let (Some(pick), Ok(changed)) = (&mut self.0, &mut finished.result) {
            pick.changed |= changed.take() == true;
        }
        finished.end_call(cx);
    }

    fn settle(&mut self, cx: &mut Context) {
        let Some(pick) = &mut self.0 else { return };
        let (app, now) = (pick.permit.app(), cx.now());
        pick.quiet_since = (!cx.has_open_calls(app)).then(|| pick.quiet_since.unwrap_or(now));
        if cx.app(app).is_ok() && pick.quiet_since.is_none_or(|it| now < it + pick.patience) {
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
        let pick = self.0.as_ref()?;
        Some(pick.quiet_since? + pick.patience)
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
