//! Takes changes to variables through the journal and into the host's tables, one at a time.
//!
//! A change is a patch, and is applied to the table as it is at that moment. So it does not undo
//! what MVU or another app has changed elsewhere in that table.

use std::collections::{HashMap, VecDeque};

use ember_policy::Permit;
use ember_text::{Text, text};
use ember_variables::Patch;
use ember_variables::mvu::table::is_valid;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::shared_writes::{Origin, SharedWrite};
use crate::chat::store::PATCH;
use crate::kernel::{Context, Finished, Jobs, Warrant};
use crate::protocol::{CallId, FrameId, JournalLine, TaskId, ValueKind};
use crate::refusal::Refusal;
use crate::text::parse_json;

/// Names a table in a way that outlasts the page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TableAddress {
    pub of: ValueKind,
    /// Where its message was last seen.
    pub index: usize,
    /// Absent for whichever swipe of that message is selected.
    pub swipe: Option<SwipeAddress>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SwipeAddress {
    pub number: usize,
    pub sent_at: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum TableQuery {
    /// Gives the table's JSON text.
    ReadTable { table: TableAddress },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum TableTask {
    WriteTable { table: TableAddress, json: String },
}

/// What a line of the journal holds.
#[derive(Serialize, Deserialize)]
pub struct TableChange {
    pub table: TableAddress,
    pub patch: Patch,
    /// It gives initial values, which must not replace those of a story begun on another device.
    #[serde(default)]
    pub is_initial: bool,
    /// The table before the change, for a file that has none. The host saves a user's message
    /// before the updater gives it a table, and not again if the model fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<Value>,
}

impl TableChange {
    pub fn is_shared(&self) -> bool {
        matches!(self.table.of, ValueKind::Character | ValueKind::Global)
    }
}

struct Write {
    warrant: Box<dyn Warrant>,
    /// The call that waits for it, and its frame.
    caller: Option<(CallId, FrameId)>,
    chat: String,
    line: JournalLine,
    change: TableChange,
}

#[derive(Default)]
pub struct Writes {
    journaling: HashMap<TaskId, (Permit, Option<FrameId>, String)>,
    queue: VecDeque<Write>,
    /// The task for the first of the queue, and whether that is the write and no longer the read.
    running: Option<(TaskId, bool)>,
    shared: Jobs<SharedWrite>,
    shared_writer: Option<FrameId>,
}

impl Writes {
    pub fn begin(
        &mut self,
        call: CallId,
        permit: Permit,
        change: &TableChange,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let app = cx.app(permit.app())?;
        let (frame, chat) = (
            app.frame().ok_or(Refusal::CLOSED)?.id,
            app.owner.chat().to_owned(),
        );
        if change.is_shared() {
            self.push_shared(Box::new(permit), Origin::Call(call, frame), chat, change);
            return Ok(());
        }
        let task = cx.write(
            &permit,
            Some(call),
            vec![(PATCH.into(), Some(json!(change).to_string()))],
        )?;
        self.journaling.insert(task, (permit, Some(frame), chat));
        Ok(())
    }

    /// The same for a change that no call waits for.
    pub fn begin_unasked(
        &mut self,
        permit: Permit,
        change: &TableChange,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        let chat = cx.party(permit.app())?.chat().to_owned();
        if change.is_shared() {
            self.push_shared(Box::new(permit), Origin::Unasked, chat, change);
        } else {
            let line = (PATCH.into(), Some(json!(change).to_string()));
            let task = cx.write(&permit, None, vec![line])?;
            self.journaling.insert(task, (permit, None, chat));
        }
        Ok(())
    }

    /// What was on its way into the tables is in the journal of its chat.
    pub fn forget_chat(&mut self) {
        self.queue.clear();
        self.running = None;
    }

    /// Applies what the journal holds for the chat that has opened.
    pub fn replay(&mut self, cx: &mut Context) {
        self.forget_chat();
        let chat = cx.open_chat().map(|it| it.key.clone()).unwrap_or_default();
        for patch in cx.take_unsaved_patches() {
            let line = patch.line().clone();
            self.enqueue(Box::new(patch), None, chat.clone(), line);
        }
        self.read_next(cx);
    }

    pub fn settle(&mut self, cx: &mut Context) {
        self.shared.settle(&mut self.shared_writer, cx);
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    /// While a table is being written: the frame that asked for it, if any did.
    pub fn writer(&self) -> Option<FrameId> {
        let write = self.running.filter(|it| it.1).and(self.queue.front());
        (write.and_then(|it| Some(it.caller?.1))).or(self.shared_writer)
    }

    pub fn finished(&mut self, finished: Finished, cx: &mut Context) {
        let Some(mut finished) = self.shared.finished(finished, &mut self.shared_writer, cx) else {
            return;
        };
        if let Some((permit, frame, chat)) = self.journaling.remove(&finished.task) {
            // Without a line it has failed, or its chat has closed and will take it from the journal.
            let Some(line) = finished.lines.pop() else {
                return finished.end_call(cx);
            };
            self.enqueue(Box::new(permit), finished.call.zip(frame), chat, line);
        } else if let Some((_, is_written)) = self.running.take_if(|it| it.0 == finished.task)
            && let Some(write) = self.queue.pop_front()
        {
            self.advance(write, is_written, finished.result, cx);
        }
        self.read_next(cx);
    }

    fn enqueue(
        &mut self,
        warrant: Box<dyn Warrant>,
        caller: Option<(CallId, FrameId)>,
        chat: String,
        line: JournalLine,
    ) {
        let json = line.json.as_deref().unwrap_or_default();
        match serde_json::from_str::<TableChange>(json) {
            Ok(change) if change.is_shared() => {
                self.push_shared(warrant, Origin::OldLine(line), chat, &change)
            }
            Ok(change) => self.queue.push_back(Write {
                warrant,
                caller,
                chat,
                line,
                change,
            }),
            Err(_) => {}
        }
    }

    fn push_shared(
        &mut self,
        warrant: Box<dyn Warrant>,
        origin: Origin,
        chat: String,
        change: &TableChange,
    ) {
        self.shared.push(SharedWrite {
            warrant,
            origin,
            chat,
            is_global: change.table.of == ValueKind::Global,
            patch: change.patch.clone(),
        });
    }

    fn read_next(&mut self, cx: &mut Context) {
        if let Some(write) = self.queue.front().filter(|_| self.running.is_none()) {
            self.running = Some((
                cx.query(TableQuery::ReadTable {
                    table: write.change.table.clone(),
                }),
                false,
            ));
        }
    }

    fn advance(
        &mut self,
        write: Write,
        is_written: bool,
        result: Result<Value, Text>,
        cx: &mut Context,
    ) {
        let table = |json: Value| {
            parse_json(json.as_str().unwrap_or("{}"))
                .map_err(|it| text!("these variables cannot be read: {}", it.to_string()))
        };
        match (result.and_then(table), write.caller) {
            (Err(message), caller) => {
                cx.trim_journal(write.chat, &[write.line]);
                caller
                    .into_iter()
                    .for_each(|it| cx.reject(it.0, &Refusal::Failed(message.clone())));
            }
            (Ok(mut table), _) if !is_written => {
                if let Some(base) = write.change.base.as_ref().filter(|_| !is_valid(&table)) {
                    table = base.clone();
                }
                if !(write.change.is_initial && is_valid(&table)) {
                    write.change.patch.apply(&mut table);
                }
                let task = TableTask::WriteTable {
                    table: write.change.table.clone(),
                    json: table.to_string(),
                };
                self.running = Some((cx.act(&*write.warrant, None, task), true));
                self.queue.push_front(write);
            }
            (Ok(_), caller) => caller.into_iter().for_each(|it| cx.resolve(it.0, ())),
        }
    }
}
