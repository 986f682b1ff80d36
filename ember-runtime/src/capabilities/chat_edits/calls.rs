//! Changes to the chat, done one at a time.
//!
//! Each ends in a save of the whole chat, so it starts with a look at the chat's file, and its
//! call ends when the server has it. Only a click, or for a script a reply, pays for that.

use std::collections::VecDeque;

use ember_format::Permission;
use ember_policy::{CLICK_LIFETIME_MS, Permit, Privilege};
use ember_text::{Text, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::{TS, TypeVisitor};

use super::change::{ChatChange, WantedChange};
use super::holds::{Ending, Hold, Holds};
use crate::capabilities::reply_allowance::ReplyAllowance;
use crate::chat::saving::is_file_newer;
use crate::kernel::{
    Act, Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed, Query,
};
use crate::protocol::{AppId, CallId, FileComparison, Millis, Note, TaskId, Warning};
use crate::refusal::Refusal;

type Allowance = ReplyAllowance<5>;

const EDIT: Descriptor = Descriptor {
    permission: Some(Permission::ChatWrite),
    click: Some(&[Privilege::EditChat]),
    ..Descriptor::free(
        "editMessages",
        r#"{"changes":[{"message_id":0,"is_hidden":false}],"options":null}"#,
    )
};
const ADD: Descriptor = Descriptor {
    kind: "addMessages",
    example: r#"{"messages":[{"role":"assistant","message":"Night falls."}],"options":null}"#,
    ..EDIT
};
const DELETE: Descriptor = Descriptor {
    kind: "deleteMessages",
    example: r#"{"ids":[1],"options":null}"#,
    ..EDIT
};

/// The arguments of `setChatMessages`, `createChatMessages` and `deleteChatMessages`.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
#[allow(
    clippy::enum_variant_names,
    reason = "the kinds of all calls share one namespace"
)]
pub enum ChatEditRequest {
    EditMessages { changes: Value, options: Value },
    AddMessages { messages: Value, options: Value },
    DeleteMessages { ids: Value, options: Value },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
#[allow(clippy::enum_variant_names, reason = "all kinds share one namespace")]
enum ChatEditQuery {
    /// Waits until the host is idle, and gives a [`PreparedChatEdit`].
    PrepareChatEdit { positions: Vec<usize> },
    /// Takes back the latest change by an app, and saves the chat.
    UndoChatEdit,
    /// Draws a message that was held.
    ShowChatEdit { message: usize },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct PreparedChatEdit {
    file: Option<FileComparison>,
    /// For each position, all the texts of its message. `None` if one of them has moved, been
    /// swiped or was still being written.
    texts: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum ChatEditTask {
    /// Does it, keeps the way back, and saves the chat.
    ChangeChat {
        change: ChatChange,
        /// The app's message, whose edits the user need not be told of.
        own: Option<usize>,
        /// The app's message is not drawn.
        held: bool,
        /// Other extensions hear of edited and added messages.
        announce: bool,
    },
    /// Keeps messages that are about to be deleted out of side requests.
    LeaveOutMessages { positions: Vec<usize> },
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum ChatEditReport {
    /// The user has asked for it.
    UndoWanted,
}

impl Query for ChatEditQuery {}
impl Act for ChatEditTask {}

#[derive(Default)]
pub struct ChatEdits {
    queue: VecDeque<Job>,
    /// With the task that it waits for.
    running: Option<(TaskId, Job, Stage)>,
    holds: Holds,
    allowance: Allowance,
}

pub struct Edit {
    wanted: WantedChange,
    /// The app has not asked for `refresh: 'none'`.
    refresh: bool,
    clicked: bool,
}

struct Job {
    chat: String,
    call: Option<CallId>,
    /// `None` for the user's undoing.
    edit: Option<(Permit, Edit)>,
}

enum Stage {
    Preparing(ChatChange),
    /// With what becomes of the app's own message.
    Saving(Option<Ending>),
}

impl Capability for ChatEdits {
    type Request = ChatEditRequest;
    type Action = Edit;
    const CALLS: &[Descriptor] = &[EDIT, ADD, DELETE];
    const REPORTS: &[&str] = &["generationStarted", "undoWanted"];

    fn declare(types: &mut Declarations) {
        types.request::<ChatEditRequest>();
        types.task::<ChatEditQuery>();
        types.task::<ChatEditTask>();
        types.report::<ChatEditReport>();
        types.visit::<PreparedChatEdit>();
    }

    fn parse(
        &self,
        call: Call,
        request: ChatEditRequest,
        cx: &Context,
    ) -> Result<Parsed<Edit>, Refusal> {
        let (descriptor, summary, wanted, options) = match &request {
            ChatEditRequest::EditMessages { changes, options } => (
                &EDIT,
                text!("edit messages"),
                WantedChange::editing(changes)?,
                options,
            ),
            ChatEditRequest::AddMessages { messages, options } => (
                &ADD,
                text!("add messages"),
                WantedChange::adding(messages, options)?,
                options,
            ),
            ChatEditRequest::DeleteMessages { ids, options } => (
                &DELETE,
                text!("delete messages"),
                WantedChange::deleting(ids)?,
                options,
            ),
        };
        if wanted.is_empty() {
            return Ok(Parsed::Answer(Value::Null));
        }
        let clicked = !Allowance::applies_to(cx.app(call.app)?, cx);
        let edit = Edit {
            wanted,
            refresh: options["refresh"] != "none",
            clicked,
        };
        let mut plan = descriptor.plan(edit, summary);
        plan.requirement.click = descriptor.click.filter(|_| clicked);
        Ok(plan.into())
    }

    fn check(&self, app: AppId, edit: &Edit, cx: &Context) -> Result<(), Refusal> {
        match edit.clicked {
            true if cx.host().busy => Err(Refusal::Noted(Note::Busy)),
            false if !self.allowance.has_any(app) => Err(Refusal::Declined(text!(
                "a script changes messages five times for each reply, or after a press of one of its buttons"
            ))),
            _ => Ok(()),
        }
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        edit: Edit,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        if !edit.clicked {
            self.allowance.spend(permit.app());
        }
        self.queue.push_back(Job {
            chat: cx.app(permit.app())?.owner.chat.clone(),
            call: Some(call),
            edit: Some((permit, edit)),
        });
        Ok(())
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        let Some((_, job, stage)) = self.running.take_if(|it| it.0 == finished.task) else {
            return;
        };
        match stage {
            Stage::Preparing(change) => match job.change(change, finished.result, cx) {
                Ok((task, ending)) => self.running = Some((task, job, Stage::Saving(ending))),
                Err(refusal) => job.refuse(&refusal, cx),
            },
            Stage::Saving(ending) => {
                match finished.result {
                    Ok(_) => job
                        .call
                        .into_iter()
                        .for_each(|it| cx.resolve(it, Value::Null)),
                    Err(cause) => job.refuse(
                        &Refusal::Failed(text!("the change could not be saved: {}", cause)),
                        cx,
                    ),
                }
                let Some((permit, edit)) = job.edit else {
                    return;
                };
                // A long chat takes a while to save, and the app's next step is part of the same click.
                if edit.clicked {
                    cx.extend_click(&permit, CLICK_LIFETIME_MS);
                }
                if let Some(ending) = ending {
                    self.holds.begin(permit, ending, cx);
                }
            }
        }
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        if ChatEditReport::deserialize(report).is_err() {
            return self.allowance.report(report, cx);
        }
        let chat = cx.open_chat().map(|it| it.key.clone());
        self.queue.extend(chat.map(|chat| Job {
            chat,
            call: None,
            edit: None,
        }));
    }

    fn observe(&mut self, happening: &Happening, _: &mut Context) {
        if *happening == Happening::ChatOpened {
            self.allowance.clear();
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        for hold in self.holds.take_due(cx) {
            self.release(hold, cx);
        }
        while self.running.is_none()
            && let Some(job) = self.queue.pop_front()
        {
            match self.locate(&job, cx) {
                Ok(change) => {
                    let task = cx.query(ChatEditQuery::PrepareChatEdit {
                        positions: change.positions(),
                    });
                    self.running = Some((task, job, Stage::Preparing(change)));
                }
                Err(refusal) => job.refuse(&refusal, cx),
            }
        }
    }

    fn deadline(&self) -> Option<Millis> {
        self.holds.deadline()
    }
}

impl ChatEdits {
    /// Ids count in the chat as the changes before this one have left it.
    fn locate(&mut self, job: &Job, cx: &Context) -> Result<ChatChange, Refusal> {
        let chat = cx
            .open_chat()
            .filter(|it| it.key == job.chat)
            .ok_or(Refusal::CLOSED)?;
        let Some((permit, edit)) = &job.edit else {
            return Ok(ChatChange::default());
        };
        let (length, own) = (chat.timeline.length(), own_message(permit, cx));
        let mut change = edit.wanted.located(length, own)?;
        if self.holds.take_deletion(permit.app()) {
            change.deletions.extend(own);
            change.check_leaves_any(length)?;
        }
        Ok(change)
    }

    fn release(&mut self, Hold { permit, ending, .. }: Hold, cx: &mut Context) {
        let Ok(app) = cx.app(permit.app()) else {
            return;
        };
        let (chat, message) = (app.owner.chat.clone(), app.owner.index);
        if ending == Ending::Delete {
            let edit = Edit {
                wanted: WantedChange::deleting_own(),
                refresh: true,
                clicked: false,
            };
            self.queue.push_back(Job {
                chat,
                call: None,
                edit: Some((permit, edit)),
            });
        } else {
            cx.hold_message(&permit, false);
            cx.query(ChatEditQuery::ShowChatEdit { message });
        }
    }
}

impl Job {
    /// Starts the change, if it can still go ahead.
    fn change(
        &self,
        mut change: ChatChange,
        prepared: Result<Value, Text>,
        cx: &mut Context,
    ) -> Result<(TaskId, Option<Ending>), Refusal> {
        let chat = cx
            .open_chat()
            .filter(|it| it.key == self.chat)
            .ok_or(Refusal::CLOSED)?;
        let prepared = prepared.ok().and_then(|it| serde_json::from_value(it).ok());
        let PreparedChatEdit { file, texts } =
            prepared.ok_or(Refusal::Noted(Note::ServerUnreachable))?;
        if file.is_some_and(|it| is_file_newer(&it, &chat.store)) {
            return Err(Refusal::Noted(Note::ChatChangedElsewhere));
        }
        if cx.host().busy {
            return Err(Refusal::Noted(Note::Busy));
        }
        let Some((permit, edit)) = &self.edit else {
            return Ok((cx.query(ChatEditQuery::UndoChatEdit), None));
        };
        let texts = texts.ok_or(Refusal::Declined(text!(
            "the message changed while the app was changing it"
        )))?;
        change.break_new_macros(&texts[..change.edits.len().min(texts.len())]);

        let own = own_message(permit, cx);
        let deletes_own = own.is_some_and(|it| change.deletions.contains(&it));
        if deletes_own
            && !edit.refresh
            && change.positions().len() == 1
            && change.additions.is_empty()
        {
            let task = ChatEditTask::LeaveOutMessages {
                positions: change.positions(),
            };
            return Ok((cx.act(permit, None, task), Some(Ending::Delete)));
        }
        let held = !deletes_own && own.is_some_and(|it| change.rewrites(it));
        if held {
            cx.hold_message(permit, true);
        }
        if !change.additions.is_empty() {
            cx.mark_last_sender(permit);
        }
        let ending = if edit.refresh {
            Ending::DrawWhenQuiet
        } else {
            Ending::DrawWhenClosed
        };
        let task = ChatEditTask::ChangeChat {
            change,
            own,
            held,
            announce: edit.refresh,
        };
        Ok((cx.act(permit, None, task), held.then_some(ending)))
    }

    /// Where no call is waiting, it is the user who has to know.
    fn refuse(&self, refusal: &Refusal, cx: &mut Context) {
        match (self.call, refusal) {
            (Some(call), _) => cx.reject(call, refusal),
            (None, Refusal::Noted(Note::ChatChangedElsewhere)) => {
                cx.warn(Warning::ChatChangedElsewhere)
            }
            (None, _) => cx.warn(Warning::ChatNotSaved {
                cause: refusal.text().into(),
            }),
        }
    }
}

fn own_message(permit: &Permit, cx: &Context) -> Option<usize> {
    let app = cx.app(permit.app()).ok().filter(|it| !it.is_script())?;
    Some(app.owner.index)
}
