//! Changes to character and global variables. They go into Ember's files, and never make the host
//! save a card or its settings, which it would write whole from this tab's memory.

use ember_text::{Text, text};
use ember_variables::Patch;
use serde_json::Value;

use crate::chat::identity::address_of;
use crate::kernel::{Context, Job, Next, Stage, Warrant};
use crate::protocol::{CallId, FrameId, JournalLine};
use crate::refusal::Refusal;
use crate::services::SharedTableTask;
use crate::store::card_values::{self, CHARACTER, FileChange, VARIABLES_FILE};
use crate::store::files::File;
use crate::store::{globals, overlay};
use crate::text::parse_json;

pub enum Origin {
    Call(CallId, FrameId),
    /// A template has made it.
    Unasked,
    /// Formats 1 and 2 kept such changes in the journal of the chat that they were made in.
    OldLine(JournalLine),
}

pub struct SharedWrite {
    pub warrant: Box<dyn Warrant>,
    pub origin: Origin,
    pub chat: String,
    pub is_global: bool,
    pub patch: Patch,
}

/// While the host's table is being written: the frame that asked for it.
type Writer = Option<FrameId>;

impl Job for SharedWrite {
    type Shared = Writer;

    fn permit(&self) -> Option<&ember_policy::Permit> {
        self.warrant.permit()
    }

    fn start(&mut self, _: &mut Writer, cx: &mut Context) -> Stage<Self> {
        let avatar = self.avatar()?;
        let is_loaded = match &avatar {
            Some(avatar) => card_values::load(cx.files_mut(), avatar),
            None => cx.files_mut().open(VARIABLES_FILE).is_read(),
        };
        if !is_loaded {
            let all_are_read = |cx: &Context| cx.files().are_all_read();
            return Next::when(all_are_read, |job: &mut Self, writer, cx| {
                job.start(writer, cx)
            });
        }
        let task = cx.query(SharedTableTask::ReadSharedTable { avatar });
        Next::after(task, Self::write)
    }

    fn end(self, outcome: Result<Value, Refusal>, _: &mut Writer, cx: &mut Context) {
        match self.origin {
            Origin::Call(call, _) => cx.end_call(call, outcome),
            Origin::OldLine(line) if outcome.is_ok() => cx.trim_journal(self.chat, &[line]),
            Origin::OldLine(_) | Origin::Unasked => {}
        }
    }
}

impl SharedWrite {
    /// `None` for global variables.
    fn avatar(&self) -> Result<Option<String>, Refusal> {
        match address_of(&self.chat).and_then(|it| it.character) {
            _ if self.is_global => Ok(None),
            None => Err(Refusal::Failed(text!(
                "character variables need a chat with one character"
            ))),
            avatar => Ok(avatar),
        }
    }

    fn write(
        &mut self,
        json: Result<String, Text>,
        writer: &mut Writer,
        cx: &mut Context,
    ) -> Stage<Self> {
        let table = parse_json(&json.map_err(Refusal::Failed)?).map_err(|it| {
            Refusal::Failed(text!("these variables cannot be read: {}", it.to_string()))
        })?;
        let (task, changes) = match self.avatar()? {
            Some(avatar) => {
                let (task, changes) = self.change_character(avatar, &table, cx)?;
                (cx.query(task), changes)
            }
            None => {
                let (task, changes) = self.change_globals(&table, cx)?;
                (cx.act(&*self.warrant, None, task), changes)
            }
        };
        if let Origin::Call(_, frame) = self.origin {
            *writer = Some(frame);
        }
        Next::after_change(
            task,
            move |_, written: Result<(), Text>, writer: &mut Writer, cx| {
                *writer = None;
                written.map_err(Refusal::Failed)?;
                let tasks = changes.iter().map(|it| cx.change_file(&it.0, &it.1));
                // Without the journal the change still goes to the server.
                let done = |_: &mut Self,
                            _: Result<Value, Text>,
                            _: &mut Writer,
                            _: &mut Context| { Next::done(Value::Null) };
                Next::after_change(tasks.fold(0, |_, task| task), done)
            },
        )
    }

    fn change_character(
        &self,
        avatar: String,
        base: &Value,
        cx: &Context,
    ) -> Result<(SharedTableTask, Vec<FileChange>), Refusal> {
        let mut table = overlay::lay(card_values::overlay(cx.files(), &avatar, CHARACTER), base);
        self.patch.apply(&mut table);
        let overlay = overlay::between(base, &table);
        let changes = card_values::replace(cx.files(), &avatar, CHARACTER, &overlay)?;
        let overlay = overlay.to_string();
        Ok((SharedTableTask::LayOverCard { avatar, overlay }, changes))
    }

    fn change_globals(
        &self,
        before: &Value,
        cx: &Context,
    ) -> Result<(SharedTableTask, Vec<FileChange>), Refusal> {
        let file = cx.files().get(VARIABLES_FILE);
        card_values::check_writable(file)?;
        let mut after = before.clone();
        self.patch.apply(&mut after);
        if matches!(self.origin, Origin::OldLine(_)) {
            // Such a line does not say what it replaced, so any value that is there may be newer.
            after = overlay::lay(&overlay::between(&Value::Null, before), &after);
        }
        let content = file.map_or(&Value::Null, File::content);
        let change = globals::record(content, before, &after, cx.files().page(), cx.now());
        let json = after.to_string();
        let changes = vec![(VARIABLES_FILE.into(), change)];
        Ok((SharedTableTask::WriteGlobals { json }, changes))
    }
}
