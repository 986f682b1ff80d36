//! Changes to the chat, done one at a time.
//!
//! Each ends in a save of the whole chat, so it starts with a look at the chat's file, and its
//! call ends when the server has it. Only a click, or for a script a reply, pays for that.

use ember_format::Permission;
use ember_policy::{CLICK_LIFETIME_MS, Permit, Privilege};
use ember_text::{Text, text};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::{TS, TypeVisitor};

use super::change::{ChatChange, WantedChange};
use super::holds::{Ending, Hold, Holds};
use crate::capabilities::chat_view::ChatView;
use crate::capabilities::reply_allowance::ReplyAllowance;
use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Job, Jobs, Next,
    Parsed, Stage,
};
use crate::protocol::{AppId, CallId, FileComparison, Millis, Note, Warning};
use crate::refusal::Refusal;
use crate::store::chat_file::is_file_newer;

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

const HIDE: Descriptor = Descriptor {
    kind: "hideMessages",
    example: r#"{"range":"0-0","hidden":true}"#,
    ..EDIT
};
const CUT: Descriptor = Descriptor {
    kind: "cutMessages",
    example: r#"{"range":"0","options":null}"#,
    ..EDIT
};

/// The arguments of `setChatMessages`, `createChatMessages`, `deleteChatMessages`, `/hide` and `/cut`.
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
    HideMessages { range: String, hidden: bool },
    CutMessages { range: String, options: Value },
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
    /// Takes back one change by an app, and saves the chat.
    UndoChatEdit {
        #[ts(type = "number")]
        step: Millis,
    },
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
        view: ChatView,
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
    UndoWanted {
        #[ts(type = "number")]
        step: Millis,
    },
}

#[derive(Default)]
pub struct ChatEdits {
    jobs: Jobs<ChatJob>,
    holds: Holds,
    allowance: Allowance,
}

pub struct Edit {
    wanted: WantedChange,
    /// The app has not asked for `refresh: 'none'`.
    refresh: bool,
    clicked: bool,
}

impl Edit {
    /// Deleting the app's own message would end the app, which wants to go on.
    fn defers_deletion(&self, change: &ChatChange, own: Option<usize>) -> bool {
        !self.refresh
            && change.additions.is_empty()
            && own.is_some_and(|it| change.deletions.contains(&it))
    }
}

struct ChatJob {
    chat: String,
    call: Option<CallId>,
    work: Work,
    /// What becomes of the app's own message, once the change has been made.
    ending: Option<Ending>,
}

enum Work {
    Change(Permit, Edit),
    /// The user's, of this step.
    Undo(Millis),
}

impl Capability for ChatEdits {
    type Request = ChatEditRequest;
    type Action = Edit;
    const CALLS: &[Descriptor] = &[EDIT, ADD, DELETE, HIDE, CUT];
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
        let length = cx.app_in_chat(call.app)?.1.story.mirror.length();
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
            ChatEditRequest::HideMessages { range, hidden } => (
                &HIDE,
                text!("edit messages"),
                WantedChange::hiding(range, *hidden, length),
                &Value::Null,
            ),
            ChatEditRequest::CutMessages { range, options } => (
                &CUT,
                text!("delete messages"),
                WantedChange::cutting(range, length),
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
        self.jobs.push(ChatJob {
            chat: cx.app(permit.app())?.owner.chat().to_owned(),
            call: Some(call),
            work: Work::Change(permit, edit),
            ending: None,
        });
        Ok(())
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        self.jobs.finished(finished, &mut self.holds, cx);
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        let Ok(ChatEditReport::UndoWanted { step }) = ChatEditReport::deserialize(report) else {
            return self.allowance.report(report, cx);
        };
        if let Some(chat) = cx.open_chat().map(|it| it.key.clone()) {
            self.jobs.push(ChatJob {
                chat,
                call: None,
                work: Work::Undo(step),
                ending: None,
            });
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match happening {
            Happening::ChatOpened => self.allowance.clear(),
            Happening::ReplyDue => {
                for hold in self.holds.take_deletions() {
                    self.release(hold, cx);
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        for hold in self.holds.take_due(cx) {
            self.release(hold, cx);
        }
        self.jobs.settle(&mut self.holds, cx);
    }

    fn deadline(&self) -> Option<Millis> {
        self.holds.deadline()
    }
}

impl ChatEdits {
    fn release(&mut self, Hold { permit, ending, .. }: Hold, cx: &mut Context) {
        let Ok(app) = cx.app(permit.app()) else {
            return;
        };
        let (chat, message) = (app.owner.chat().to_owned(), app.owner.index());
        if ending == Ending::Delete && cx.check(&permit).is_ok() {
            let edit = Edit {
                wanted: WantedChange::deleting_own(),
                refresh: true,
                clicked: false,
            };
            self.jobs.push(ChatJob {
                chat,
                call: None,
                work: Work::Change(permit, edit),
                ending: None,
            });
        } else {
            cx.hold_message(&permit, false);
            cx.await_deletion(&permit, false);
            cx.query(ChatEditQuery::ShowChatEdit { message });
        }
    }
}

impl Job for ChatJob {
    type Shared = Holds;

    fn permit(&self) -> Option<&Permit> {
        match &self.work {
            Work::Change(permit, _) => Some(permit),
            Work::Undo(_) => None,
        }
    }

    fn start(&mut self, holds: &mut Holds, cx: &mut Context) -> Stage<Self> {
        let change = self.locate(holds, cx)?;
        let positions = change.positions();
        let task = cx.query(ChatEditQuery::PrepareChatEdit { positions });
        Next::after(task, |job: &mut Self, prepared, _, cx| {
            job.change(change, prepared, cx)
        })
    }

    fn end(self, outcome: Result<Value, Refusal>, holds: &mut Holds, cx: &mut Context) {
        // Where no call is waiting, it is the user who has to know.
        match (self.call, outcome) {
            (Some(call), outcome) => cx.end_call(call, outcome),
            (None, Ok(_)) => {}
            (None, Err(_)) if self.permit().is_some_and(|it| cx.check(it).is_err()) => {}
            (None, Err(Refusal::Noted(Note::ChatChangedElsewhere))) => {
                cx.warn(Warning::ChatChangedElsewhere)
            }
            (None, Err(refusal)) => cx.warn(Warning::ChatNotSaved {
                cause: refusal.text().into(),
            }),
        }
        if let Work::Change(permit, _) = self.work {
            cx.await_deletion(&permit, self.ending == Some(Ending::Delete));
            if let Some(ending) = self.ending {
                holds.begin(permit, ending, cx);
            }
        }
    }
}

impl ChatJob {
    /// Ids count in the chat as the changes before this one have left it.
    fn locate(&self, holds: &mut Holds, cx: &Context) -> Result<ChatChange, Refusal> {
        let length = cx.chat_if_open(&self.chat)?.story.mirror.length();
        let Work::Change(permit, edit) = &self.work else {
            return Ok(ChatChange::default());
        };
        let own = own_message(permit, cx);
        let mut change = edit.wanted.located(length, own)?;
        if holds.take_deletion(permit.app()) {
            change.deletions.extend(own);
        }
        // A form that deletes itself may yet send the message that takes its place.
        if !edit.defers_deletion(&change, own) {
            change.check_leaves_any(length)?;
        }
        Ok(change)
    }

    /// Starts the change, if it can still go ahead.
    fn change(
        &mut self,
        mut change: ChatChange,
        prepared: Result<PreparedChatEdit, Text>,
        cx: &mut Context,
    ) -> Stage<Self> {
        let chat = cx.chat_if_open(&self.chat)?;
        let PreparedChatEdit { file, texts } =
            prepared.or(Err(Refusal::Noted(Note::ServerUnreachable)))?;
        if file.is_some_and(|it| is_file_newer(&it, &chat.store)) {
            return Err(Refusal::Noted(Note::ChatChangedElsewhere));
        }
        if cx.host().busy {
            return Err(Refusal::Noted(Note::Busy));
        }
        let (permit, edit) = match &self.work {
            Work::Change(permit, edit) => (permit, edit),
            &Work::Undo(step) => {
                let task = cx.query(ChatEditQuery::UndoChatEdit { step });
                return Next::after_change(task, Self::saved);
            }
        };
        let texts = texts.ok_or(Refusal::Declined(text!(
            "the message changed while the app was changing it"
        )))?;
        change.break_new_macros(&texts[..change.edits.len().min(texts.len())]);
        let now = cx.now();
        if let Some(story) = cx.story() {
            (change.stripped(&texts).into_iter()).for_each(|it| story.note_stripped(it, now));
        }

        let own = own_message(permit, cx);
        let deletes_own = own.is_some_and(|it| change.deletions.contains(&it));
        if edit.defers_deletion(&change, own) {
            change.deletions.retain(|it| Some(*it) != own);
            let positions = Vec::from_iter(own);
            let task = cx.act(permit, None, ChatEditTask::LeaveOutMessages { positions });
            self.ending = Some(Ending::Delete);
            if change.positions().is_empty() {
                return Next::after_change(task, Self::saved);
            }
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
            view: ChatView::for_writing(permit.app(), edit.refresh, cx),
        };
        self.ending = self.ending.or(held.then_some(ending));
        Next::after_change(cx.act(permit, None, task), Self::saved)
    }

    fn saved(
        &mut self,
        result: Result<IgnoredAny, Text>,
        _: &mut Holds,
        cx: &mut Context,
    ) -> Stage<Self> {
        // A long chat takes a while to save, and the app's next step is part of the same click.
        if let Work::Change(permit, Edit { clicked: true, .. }) = &self.work {
            cx.extend_click(permit, CLICK_LIFETIME_MS);
        }
        result.map_err(|it| Refusal::Failed(text!("the change could not be saved: {}", it)))?;
        Next::done(Value::Null)
    }
}

fn own_message(permit: &Permit, cx: &Context) -> Option<usize> {
    let app = cx.app(permit.app()).ok().filter(|it| !it.is_script())?;
    Some(app.owner.index())
}
