//! `submit` and `generate`: what they ask for, and when they are refused.

use ember_format::Permission;
use ember_policy::{Permit, Privilege};
use ember_text::text;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::{TS, TypeVisitor};

use super::job::{Move, Past, Sent, Turn, obstacle_to_reply};
use super::tasks::{BrokenReply, PreparedTurn, ReplyWay, TurnQuery, TurnTask};
use crate::capabilities::arguments::Arguments;
use crate::capabilities::chat_view::ChatView;
use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Jobs, Parsed,
};
use crate::protocol::{AppId, CallId, Command, Millis, Note};
use crate::refusal::Refusal;

/// The same message again within this time is the second half of a double click.
const DOUBLE_CLICK_MS: Millis = 600;
const LONGEST_NAME: usize = 200;

const SUBMIT: Descriptor = Descriptor {
    permission: Some(Permission::Submit),
    click: Some(&[Privilege::Submit]),
    takes_turn: true,
    ..Descriptor::free("submit", r#"{"args":{"text":"north"}}"#)
};
const SUBMIT_AND_GENERATE: Descriptor = Descriptor {
    click: Some(&[Privilege::Submit, Privilege::Generate]),
    example: r#"{"args":{"text":"south","generate":true}}"#,
    ..SUBMIT
};
const CREATE_MESSAGES: Descriptor = Descriptor {
    kind: "createMessages",
    example: r#"{"messages":[{"role":"user","message":"west"}],"options":null}"#,
    ..SUBMIT
};
const GENERATE: Descriptor = Descriptor {
    permission: Some(Permission::Generate),
    click: Some(&[Privilege::Generate]),
    takes_turn: true,
    ..Descriptor::free("generate", "{}")
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum TurnRequest {
    Submit {
        args: Value,
    },
    Generate {
        /// Who is to speak, in a group.
        #[ts(optional)]
        member: Option<String>,
        #[ts(optional)]
        way: Option<ReplyWay>,
    },
    /// The arguments of `createChatMessages`.
    CreateMessages {
        messages: Value,
        options: Value,
    },
}

#[derive(Default)]
pub struct Turns {
    jobs: Jobs<Turn>,
    past: Past,
}

impl Capability for Turns {
    type Request = TurnRequest;
    type Action = Move;
    const CALLS: &[Descriptor] = &[SUBMIT, SUBMIT_AND_GENERATE, CREATE_MESSAGES, GENERATE];

    fn declare(types: &mut Declarations) {
        types.request::<TurnRequest>();
        types.task::<TurnQuery>();
        types.task::<TurnTask>();
        types.visit::<PreparedTurn>();
        types.visit::<BrokenReply>();
    }

    fn parse(
        &self,
        call: Call,
        request: TurnRequest,
        cx: &Context,
    ) -> Result<Parsed<Move>, Refusal> {
        let (text, view, generates) = match request {
            TurnRequest::Generate { member, way } => {
                // The host's search for a member is slow on a long text.
                let member = member.map(|it| it.chars().take(LONGEST_NAME).collect());
                let wanted = Move::reply(way.unwrap_or_default(), member);
                return Ok(GENERATE.plan(wanted, text!("generate")).into());
            }
            TurnRequest::CreateMessages { messages, options } => (
                one_user_message(&messages, &options)?,
                ChatView::for_writing(call.app, options["refresh"] != "none", cx),
                false,
            ),
            TurnRequest::Submit { args } => (
                Arguments::of("ember.submit", "{ text }", &args)?.text("text")?,
                ChatView::for_sending(call.app, cx),
                args["generate"] == true,
            ),
        };
        let wanted = Move {
            message: Some((text.clone(), view)),
            reply: generates.then_some(ReplyWay::Next),
            member: None,
        };
        let descriptor = if generates {
            &SUBMIT_AND_GENERATE
        } else {
            &SUBMIT
        };
        let mut plan = descriptor.plan(wanted, text!("submit: {}", text));
        plan.text = text;
        Ok(plan.into())
    }

    fn check(&self, app: AppId, wanted: &Move, cx: &Context) -> Result<(), Refusal> {
        let is_repeat = |it: &Sent| {
            it.app == app && Some(&it.text) == wanted.text() && cx.now() < it.at + DOUBLE_CLICK_MS
        };
        if self.past.last_sent.as_ref().is_some_and(is_repeat) && self.past.failed.is_none() {
            return Err(Refusal::Declined(text!("this message has just been sent")));
        }
        let can_follow = |it: &Turn| {
            wanted.message.is_none() && it.permit.app() == app && it.wanted.reply.is_none()
        };
        if cx.host().busy || !self.jobs.iter().all(can_follow) {
            return Err(Refusal::Noted(Note::Busy));
        }
        let way = wanted.reply.filter(|_| wanted.message.is_none());
        way.and_then(|it| obstacle_to_reply(it, cx))
            .map_or(Ok(()), Err)
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        wanted: Move,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        self.queue(Some(call), permit, wanted, cx)
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        self.jobs.finished(finished, &mut self.past, cx);
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        let length = cx.open_chat().map(|it| it.story.mirror.length());
        match *happening {
            Happening::ChatOpened => self.past = Past::default(),
            // Its next move may be the same one again.
            Happening::Unanswered(app) => drop(self.past.last_sent.take_if(|it| it.app == app)),
            Happening::PageChanged => {
                if let Some(failed) = self.past.failed.take_if(|it| Some(it.after) != length) {
                    cx.note(failed.app, None);
                }
            }
            Happening::Command(app, Command::RetryReply) => {
                if let Some(failed) = self.past.failed.as_ref().filter(|it| it.app == app)
                    && let wanted = Move::reply(failed.way, failed.member.clone())
                    && self.check(app, &wanted, cx).is_ok()
                    && let Some(permit) = [Permission::Generate, Permission::Submit]
                        .into_iter()
                        .find_map(|it| cx.permit(cx.app(app).ok()?, it))
                {
                    self.queue(None, permit, wanted, cx).ok();
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        self.jobs.settle(&mut self.past, cx);
    }
}

impl Turns {
    fn queue(
        &mut self,
        call: Option<CallId>,
        permit: Permit,
        wanted: Move,
        cx: &Context,
    ) -> Result<(), Refusal> {
        let chat = cx.app(permit.app())?.owner.chat().to_owned();
        let follows = self.jobs.iter().next().is_some();
        self.jobs
            .push(Turn::new(call, permit, chat, wanted, follows));
        Ok(())
    }
}

/// The text of the only use of `createChatMessages` that is the same as `submit`.
fn one_user_message(messages: &Value, options: &Value) -> Result<String, Refusal> {
    let message = &messages[0];
    let is_blank =
        |it: &Value| it.is_null() || *it == false || it.as_object().is_some_and(|it| it.is_empty());
    let is_plain = messages[1].is_null()
        && message["role"] == "user"
        && ["is_hidden", "data", "extra"]
            .iter()
            .all(|it| is_blank(&message[it]))
        && ["insert_before", "insert_at"]
            .iter()
            .all(|it| options[it].is_null() || options[it] == "end");
    if !is_plain {
        return Err(Refusal::Unsupported(text!(
            "createChatMessages only adds one plain user message at the end in Ember, as in createChatMessages([{ role: 'user', message }])"
        )));
    }
    Arguments::of("createChatMessages", "[{ role, message }]", message)?.text("message")
}
