//! Branches and checkpoints, which games use as saves.
//!
//! Each is a new file, so nothing is lost. An app can open only the chats that this one links to.

use ember_format::Permission;
use ember_policy::{CLICK_LIFETIME_MS, Permit, Privilege};
use ember_text::{Text, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::turns::{PreparedTurn, TurnQuery};
use crate::chat::identity::chat_file_name;
use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Job, Jobs, Next, Parsed, Stage,
};
use crate::protocol::{AppId, CallId, Note};
use crate::refusal::Refusal;

/// With the time after it, it still fits a file's name in any script.
const LONGEST_NAME: usize = 50;

const BRANCH: Descriptor = Descriptor {
    permission: Some(Permission::Branch),
    click: Some(&[Privilege::Branch]),
    ..Descriptor::free("branch", r#"{"message":"0"}"#)
};
const CHECKPOINT: Descriptor = Descriptor {
    kind: "checkpoint",
    example: r#"{"message":"0","name":"The gate"}"#,
    ..BRANCH
};
const OPEN: Descriptor = Descriptor {
    kind: "openLinkedChat",
    example: r#"{"link":{"by":"parent"}}"#,
    ..BRANCH
};

/// A `message` is a position, as a slash command has it.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum BranchRequest {
    Branch { message: String },
    Checkpoint { message: String, name: String },
    OpenLinkedChat { link: ChatLink },
}

/// A chat that the open one links to.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "by", rename_all = "camelCase")]
pub enum ChatLink {
    /// The one that it was made from.
    Parent,
    /// That of a message's checkpoint.
    Message { message: usize },
    /// Any of those, or one of its branches.
    Name { name: String },
}

/// Each gives the other chat's name.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum BranchTask {
    /// Opens it too.
    MakeBranch {
        message: usize,
    },
    /// The extension adds the time to a `name`, because the host writes over a chat that has it.
    MakeCheckpoint {
        message: usize,
        name: String,
    },
    OpenLinkedChat {
        link: ChatLink,
    },
}

#[derive(Default)]
pub struct Branches(Jobs<Branching>);

struct Branching {
    call: CallId,
    permit: Permit,
    task: BranchTask,
}

impl Capability for Branches {
    type Request = BranchRequest;
    type Action = BranchTask;
    const CALLS: &[Descriptor] = &[BRANCH, CHECKPOINT, OPEN];

    fn declare(types: &mut Declarations) {
        types.request::<BranchRequest>();
        types.task::<BranchTask>();
    }

    fn parse(
        &self,
        _: Call,
        request: BranchRequest,
        _: &Context,
    ) -> Result<Parsed<BranchTask>, Refusal> {
        let position = |given: String| {
            (given.trim().parse()).or(Err(Refusal::Invalid(text!(
                "name a message by its number, counting from 0"
            ))))
        };
        let plan = match request {
            BranchRequest::Branch { message } => {
                let message: usize = position(message)?;
                BRANCH.plan(
                    BranchTask::MakeBranch { message },
                    text!("branch at message {}", message),
                )
            }
            BranchRequest::Checkpoint { message, name } => {
                let message: usize = position(message)?;
                let name =
                    chat_file_name(&String::from_iter(name.trim().chars().take(LONGEST_NAME)));
                CHECKPOINT.plan(
                    BranchTask::MakeCheckpoint { message, name },
                    text!("checkpoint at message {}", message),
                )
            }
            BranchRequest::OpenLinkedChat { link } => OPEN.plan(
                BranchTask::OpenLinkedChat { link },
                text!("open a linked chat"),
            ),
        };
        Ok(plan.into())
    }

    fn check(&self, app: AppId, task: &BranchTask, cx: &Context) -> Result<(), Refusal> {
        let length = cx.app_in_chat(app)?.1.story.mirror.length();
        match *task {
            _ if cx.host().busy => Err(Refusal::Noted(Note::Busy)),
            BranchTask::MakeBranch { message } | BranchTask::MakeCheckpoint { message, .. }
                if message >= length =>
            {
                Err(Refusal::Unavailable(text!(
                    "there is no message {} in a chat of {}",
                    message,
                    length
                )))
            }
            _ => Ok(()),
        }
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        task: BranchTask,
        _: &mut Context,
    ) -> Result<(), Refusal> {
        self.0.push(Branching { call, permit, task });
        Ok(())
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        self.0.finished(finished, &mut (), cx);
    }

    fn settle(&mut self, cx: &mut Context) {
        self.0.settle(&mut (), cx);
    }
}

impl Job for Branching {
    type Shared = ();

    fn permit(&self) -> Option<&Permit> {
        Some(&self.permit)
    }

    /// The copy must have what the app has just written.
    fn start(&mut self, _: &mut (), _: &mut Context) -> Stage<Self> {
        Next::when(
            |cx| cx.open_chat().is_none_or(|it| !it.store.has_pending()),
            Self::look,
        )
    }

    fn end(self, outcome: Result<Value, Refusal>, _: &mut (), cx: &mut Context) {
        cx.end_call(self.call, outcome);
    }
}

impl Branching {
    fn look(&mut self, _: &mut (), cx: &mut Context) -> Stage<Self> {
        let compare_file = cx.app_in_chat(self.permit.app())?.1.has_file;
        Next::after(
            cx.query(TurnQuery::PrepareTurn {
                text: None,
                compare_file,
            }),
            Self::act,
        )
    }

    fn act(
        &mut self,
        prepared: Result<PreparedTurn, Text>,
        _: &mut (),
        cx: &mut Context,
    ) -> Stage<Self> {
        let chat = cx.chat_if_open(cx.app(self.permit.app())?.owner.chat())?;
        (prepared.or(Err(Refusal::Noted(Note::ServerUnreachable)))?).check(chat, cx)?;
        Next::after_change(cx.act(&self.permit, None, &self.task), Self::done)
    }

    fn done(&mut self, name: Result<Value, Text>, _: &mut (), cx: &mut Context) -> Stage<Self> {
        cx.extend_click(&self.permit, CLICK_LIFETIME_MS);
        Next::done(name.map_err(Refusal::Failed)?)
    }
}
