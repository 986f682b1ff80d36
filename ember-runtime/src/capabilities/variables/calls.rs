//! The call that changes variables, and what the kernel sees of this capability.

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::text;
use ember_variables::Patch;
use serde::Deserialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::recorded::{Recorded, StoryChange};
use super::subscribers::{ChatValueQuery, ChatValueReport, GivenTable, Subscribers};
use super::writes::{TableChange, TableQuery, TableTask, Writes};
use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed,
};
use crate::limits;
use crate::protocol::{AppId, CallId, FrameId, Note, Start, ValueKind};
use crate::refusal::Refusal;
use crate::story::Story;
use crate::text::parse_json;

const WRITE: Descriptor = Descriptor {
    permission: Some(Permission::VariablesWrite),
    saves: true,
    ..Descriptor::free(
        "variables",
        r#"{"of":"chat","tag":0,"before":"{}","after":"{\"hp\":9}"}"#,
    )
};
const WRITE_SHARED: Descriptor = Descriptor {
    permission: Some(Permission::SharedVariablesWrite),
    example: r#"{"of":"global","tag":0,"before":"{}","after":"{\"hp\":9}"}"#,
    ..WRITE
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum VariablesRequest {
    /// The table with this tag as the app saw it and as it wants it, both as JSON text.
    Variables {
        of: ValueKind,
        tag: u32,
        before: String,
        after: String,
        /// What both texts start with, and what both end with.
        #[serde(default)]
        around: (String, String),
        /// It is meant for whichever table is the latest when it arrives.
        #[serde(default)]
        is_latest: bool,
        /// It is meant to change the story as it stands now, or nothing.
        #[serde(default)]
        is_current: bool,
    },
}

#[derive(Default)]
pub struct Variables {
    subscribers: Subscribers,
    writes: Writes,
    recorded: Recorded,
}

/// One call's change. MVU's part of a message's variables goes into the story's record.
pub struct Write {
    story: Option<StoryChange>,
    plain: TableChange,
}

impl Capability for Variables {
    type Request = VariablesRequest;
    type Action = Write;
    const CALLS: &[Descriptor] = &[WRITE, WRITE_SHARED];
    const REPORTS: &[&str] = &["chatValues", "hostEvent"];

    fn declare(types: &mut Declarations) {
        types.request::<VariablesRequest>();
        types.task::<ChatValueQuery>();
        types.task::<TableQuery>();
        types.task::<TableTask>();
        types.report::<ChatValueReport>();
    }

    fn parse(
        &self,
        call: Call,
        request: VariablesRequest,
        cx: &Context,
    ) -> Result<Parsed<Write>, Refusal> {
        let VariablesRequest::Variables {
            of,
            tag,
            before,
            after,
            around: (head, tail),
            is_latest,
            is_current,
        } = request;
        let (mut old, mut new) = (
            table([&head, &before, &tail])?,
            table([&head, &after, &tail])?,
        );
        // Status bars write back what they read, every few seconds and in any order of keys.
        if old == new {
            return Ok(Parsed::Answer(Value::Null));
        }
        let (app, chat) = cx.app_in_chat(call.app)?;
        let (frame, story) = (app.frame().ok_or(Refusal::CLOSED)?.id, &chat.story);
        let gone = || {
            Refusal::Unavailable(text!(
                "these variables are gone, or this app may not read them"
            ))
        };
        let is_latest =
            is_latest && of == ValueKind::Message && story.is_folded && !app.is_closing();
        let given = (self.subscribers.present_table().filter(|_| is_latest))
            .or(self.subscribers.table(frame, of, tag));
        let GivenTable {
            address: table,
            stamp,
            size,
        } = given.cloned().ok_or_else(gone)?;
        let is_past = match story.is_folded {
            true => story.mirror.is_past(table.index),
            false => story.mirror.latest_table() > Some(table.index),
        };
        if is_current && is_past {
            return Err(Refusal::Noted(Note::StoryMovedOn));
        }
        if after.len() > before.len() && size + after.len() - before.len() > limits::VARIABLES {
            return Err(Refusal::OverLimit(text!(
                "one table of variables holds at most {} bytes of JSON",
                limits::VARIABLES
            )));
        }
        let story = (stamp.filter(|_| story.is_folded))
            .and_then(|it| StoryChange::take(it, &mut old, &mut new));
        let change = TableChange {
            table,
            patch: Patch::between(&old, &new),
            is_initial: false,
            base: None,
        };
        let descriptor = if change.is_shared() {
            &WRITE_SHARED
        } else {
            &WRITE
        };
        Ok(descriptor
            .plan(
                Write {
                    story,
                    plain: change,
                },
                text!(
                    "change {} variables",
                    json!(of).as_str().unwrap_or_default()
                ),
            )
            .into())
    }

    /// Scrolling must not change the story, and a status bar writes as soon as it starts.
    fn check(&self, app: AppId, _: &Write, cx: &Context) -> Result<(), Refusal> {
        let (app, chat) = cx.app_in_chat(app)?;
        if app.touched.is_none() && chat.story.mirror.has_reply_after(app.owner.index()) {
            return Err(Refusal::Declined(text!(
                "the story has moved on, so this app changes variables only after a click in it"
            )));
        }
        Ok(())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        Write {
            story,
            plain: mut change,
        }: Write,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let app = cx.app(permit.app())?;
        if app.holds_message && change.table.index == app.owner.index() {
            change.table.swipe = None;
        }
        if app.touched.is_some() {
            self.subscribers.forget_restarts();
        }
        let Some(story) = story else {
            return self.writes.begin(call, permit, &change, cx);
        };
        if change.patch.is_empty() {
            return self.recorded.begin(Some(call), &permit, story, cx);
        }
        self.recorded.begin(None, &permit, story, cx)?;
        self.writes.begin(call, permit, &change, cx)
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        if let Some(finished) = self.recorded.finished(finished, cx) {
            self.writes.finished(finished, cx);
        }
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        if let Ok(report) = ChatValueReport::deserialize(report) {
            let writer = self.writes.writer().or(self.recorded.writer());
            let mut closed = Story::default();
            self.subscribers
                .report(report, writer, cx.story().unwrap_or(&mut closed));
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        if *happening == Happening::ChatOpened {
            self.subscribers.forget_restarts();
            self.writes.replay(cx);
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        self.writes.settle(cx);
        if let Some(chat) = cx.open_chat() {
            self.subscribers
                .show_opening(&chat.story, self.recorded.writer());
        }
        self.subscribers.settle(cx);
        self.recorded.settle(cx);
    }

    fn prepare(&mut self, app: AppId, cx: &mut Context) -> bool {
        let Ok(found) = cx.app(app) else { return false };
        if !found.found.shows(|it| it.tavern_helper) {
            return true;
        }
        if !self.writes.is_idle() || !self.subscribers.prepare(found, cx) {
            return false;
        }
        !self.subscribers.outline().wider_variables_matter(found)
            || cx.ask_first(app, Permission::VariablesRead)
    }

    fn start(
        &mut self,
        app: AppId,
        frame: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        let (snapshot, filled) = self.subscribers.start(cx.app(app).ok()?, frame, cx)?;
        start.snapshot = Some(snapshot);
        let filled = filled?;
        start.filled_pages = filled.pages;
        Some(filled.source)
    }
}

fn table(json: [&str; 3]) -> Result<Value, Refusal> {
    match parse_json(&json.concat()) {
        Ok(table) if table.is_object() => Ok(table),
        Ok(_) => Err(Refusal::Invalid(text!("variables must be an object"))),
        Err(error) => Err(Refusal::Invalid(text!(
            "these variables cannot be stored: {}",
            error.to_string()
        ))),
    }
}
