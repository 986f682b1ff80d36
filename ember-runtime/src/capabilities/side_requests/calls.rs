//! Who pays for a side request, and its way to the model and back.

use std::collections::BTreeMap;

use ember_format::Permission;
use ember_policy::{Permit, Privilege};
use ember_text::text;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::prompt::SidePrompt;
use crate::capabilities::reply_allowance::ReplyAllowance;
use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed,
};
use crate::protocol::{AppId, CallId, FrameId, GuestEvent, Millis, Note};
use crate::refusal::Refusal;

type Allowance = ReplyAllowance<1>;

/// Apps type an answer out line by line before they store it.
const AFTER_ANSWER_MS: Millis = 60_000;

const ASK: Descriptor = Descriptor {
    permission: Some(Permission::Ask),
    click: Some(&[Privilege::Ask]),
    ..Descriptor::free(
        "ask",
        r#"{"config":{"user_input":"Who is there?"},"raw":false,"stream":null}"#,
    )
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum SideRequest {
    /// `config` is the argument of `generate` or, with `raw`, of `generateRaw`. With a number as
    /// `stream`, the frame is told each piece of the answer under it.
    Ask {
        config: Value,
        raw: bool,
        stream: Option<u32>,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum SideTask {
    /// Gives the answer's text.
    AskModel {
        call: CallId,
        prompt: SidePrompt,
        stream: bool,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum SideQuery {
    StopAsking {
        call: CallId,
    },
    /// The host's own, which it shows only for its replies.
    ShowStopButton {
        is_shown: bool,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum SideReport {
    /// More of the answer has arrived.
    AnswerPiece { call: CallId, text: String },
    /// The user has pressed the host's Stop button.
    StopPressed,
}

#[derive(Default)]
pub struct SideRequests {
    running: BTreeMap<CallId, Running>,
    allowance: Allowance,
    shows_stop_button: bool,
}

pub struct WantedRequest {
    prompt: SidePrompt,
    stream: Option<u32>,
    clicked: bool,
    /// With `should_silence`, the Stop button neither shows for it nor stops it.
    is_silent: bool,
}

struct Running {
    permit: Permit,
    frame: FrameId,
    stream: Option<u32>,
    clicked: bool,
    is_silent: bool,
}

impl Capability for SideRequests {
    type Request = SideRequest;
    type Action = WantedRequest;
    const CALLS: &[Descriptor] = &[ASK];
    const REPORTS: &[&str] = &["generationStarted", "answerPiece", "stopPressed"];

    fn declare(types: &mut Declarations) {
        types.request::<SideRequest>();
        types.task::<SideTask>();
        types.task::<SideQuery>();
        types.report::<SideReport>();
    }

    fn parse(
        &self,
        call: Call,
        request: SideRequest,
        cx: &Context,
    ) -> Result<Parsed<WantedRequest>, Refusal> {
        let SideRequest::Ask {
            config,
            raw,
            stream,
        } = request;
        let prompt = SidePrompt::read(&config, raw)?;
        let clicked = !Allowance::applies_to(cx.app(call.app)?, cx);
        let mut plan = ASK.plan(
            WantedRequest {
                prompt,
                stream,
                clicked,
                is_silent: config["should_silence"] == true,
            },
            text!("ask the model"),
        );
        plan.requirement.click = ASK.click.filter(|_| clicked);
        Ok(plan.into())
    }

    fn check(&self, app: AppId, question: &WantedRequest, cx: &Context) -> Result<(), Refusal> {
        if !question.clicked && !self.allowance.has_any(app) {
            return Err(Refusal::Declined(text!(
                "a script asks the model once for each reply, or after a press of one of its buttons"
            )));
        }
        match cx.host().model_connected {
            true => Ok(()),
            false => Err(Refusal::Noted(Note::NoModel)),
        }
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        question: WantedRequest,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let WantedRequest {
            prompt,
            stream,
            clicked,
            is_silent,
        } = question;
        let frame = cx.app(permit.app())?.frame().ok_or(Refusal::CLOSED)?.id;
        if !clicked {
            self.allowance.spend(permit.app());
        }
        cx.act(
            &permit,
            Some(call),
            SideTask::AskModel {
                call,
                prompt,
                stream: stream.is_some(),
            },
        );
        self.running.insert(
            call,
            Running {
                permit,
                frame,
                stream,
                clicked,
                is_silent,
            },
        );
        Ok(())
    }

    fn finished(&mut self, mut finished: Finished, cx: &mut Context) {
        if let Some(running) = finished.call.and_then(|it| self.running.remove(&it)) {
            // The click has waited for the model, and now pays for what the app does with the answer.
            if running.clicked {
                cx.extend_click(&running.permit, AFTER_ANSWER_MS);
            }
            if finished.result.is_err() {
                cx.announce(Happening::Unanswered(running.permit.app()));
            }
        }
        finished.result = (finished.result.map(|text| json!({ "text": text })))
            .map_err(|cause| text!("the model did not answer: {}", cause));
        finished.end_call(cx);
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        let (call, text) = match SideReport::deserialize(report) {
            Ok(SideReport::AnswerPiece { call, text }) => (call, text),
            Ok(SideReport::StopPressed) => return self.stop(|_, it| !it.is_silent, cx),
            Err(_) => return self.allowance.report(report, cx),
        };
        if let Some(&Running {
            frame,
            stream: Some(stream),
            ..
        }) = self.running.get(&call)
        {
            cx.tell(frame, GuestEvent::AnswerPiece { stream, text });
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        if *happening == Happening::ChatOpened {
            self.allowance.clear();
        }
        let ends = |call: &CallId, it: &mut Running| {
            *happening == Happening::Cancelled(*call)
                || *happening == Happening::FrameClosed(it.frame)
        };
        self.stop(ends, cx);
    }

    fn settle(&mut self, cx: &mut Context) {
        let is_shown = self.running.values().any(|it| !it.is_silent);
        if std::mem::replace(&mut self.shows_stop_button, is_shown) != is_shown {
            cx.query(SideQuery::ShowStopButton { is_shown });
        }
    }
}

impl SideRequests {
    fn stop(&mut self, ends: impl FnMut(&CallId, &mut Running) -> bool, cx: &mut Context) {
        for (call, running) in self.running.extract_if(.., ends) {
            cx.announce(Happening::Unanswered(running.permit.app()));
            cx.query(SideQuery::StopAsking { call });
            cx.reject(
                call,
                &Refusal::Declined(text!("the request to the model was stopped")),
            );
        }
    }
}
