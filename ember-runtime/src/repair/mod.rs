//! Changes one block of one swipe.
//!
//! The user edits the block's whole content, because a manifest can be what is broken. The app
//! keeps its state because it keeps its id, its message's stamp and its place among the apps.

mod diff;
mod history;
mod model;

use ember_format::{Block, Form, scan};

use crate::Engine;
use crate::breadcrumb::reading;
use crate::errands::Refused;
use crate::inspector::diagnostics;
use crate::protocol::{Obstacle, RepairTask, Report, SlotId, Written};
use crate::reconcile::Slot;
use crate::refusal::Refusal;
use crate::session::{Session, SessionId};
use crate::state::Scope;

pub(crate) use history::stands;

impl Engine {
    pub(crate) fn repair(
        &mut self,
        app: SessionId,
        task: RepairTask,
        text: &str,
        message: &Written,
    ) -> Result<Report, Refused> {
        let session = self.unchanged(app)?;
        let block = &session.found.block;
        match task {
            RepairTask::Compare => Ok(Report::Diff {
                hunks: diff::hunks(&block.body, text),
            }),
            RepairTask::Ask => {
                // Line numbers and errors must be those of the text that is sent.
                let mut tried = self
                    .sessions
                    .values()
                    .filter(|it| it.preview || it.key == session.key);
                let tried = tried.rfind(|it| it.found.block.body.lines().eq(text.lines()));
                let tried = tried.unwrap_or(session);
                // The model would "repair" a refusal that is no fault by taking the call out.
                let mut faults = diagnostics(tried);
                let preview = Refusal::Preview.to_string();
                faults.retain(|fault| {
                    let denials = tried.frame.iter().flat_map(|it| &it.denials);
                    !denials.chain([&preview]).any(|it| fault.text.contains(it))
                });
                Ok(model::question(block.form, text, &faults))
            }
            RepairTask::ReadAnswer => Ok(Report::Text {
                text: model::read_answer(block, text)?,
            }),
            RepairTask::RollBack => Ok(history::roll_back(session, message)?),
            RepairTask::Apply => {
                let repaired = self.repaired(session, text, message)?;
                let report = history::add(session, message, &repaired, self.now)?;
                // Ember 4's state may be known only by the digest that is about to change.
                self.adopt_earlier_state(app);
                Ok(report)
            }
        }
    }

    /// The blocks of the stored message, and which of them is this app's.
    pub(crate) fn locate(
        &self,
        session: &Session,
        message: &Written,
    ) -> Result<(Vec<Block>, usize), Obstacle> {
        if message.translated {
            return Err(Obstacle::Translated);
        }
        let shown = &session.found.block;
        let is_twin = |it: &Block| it.form == shown.form && it.body == shown.body;
        let blocks = scan(&message.text);
        let written: Vec<_> = (0..blocks.len())
            .filter(|&at| is_twin(&blocks[at]))
            .collect();
        let (mut earlier, mut all) = (0, 0);
        for it in self.sessions.values() {
            if !it.preview && it.key.stamp == session.key.stamp && is_twin(&it.found.block) {
                earlier += usize::from(it.key.ordinal < session.key.ordinal);
                all += 1;
            }
        }
        // If a script has added or hidden a copy, there is no telling which this is.
        let at = written.get(earlier).filter(|_| written.len() == all);
        let at = *at.ok_or(Obstacle::NotInMessage)?;
        Ok((blocks, at))
    }

    fn repaired(
        &self,
        session: &Session,
        body: &str,
        message: &Written,
    ) -> Result<String, Refused> {
        let (before, at) = self.locate(session, message)?;
        if before[at].body.lines().eq(body.lines()) && before[at].closed {
            return Err(Obstacle::Unchanged.into());
        }
        let text = with_body(&message.text, &before[at], body);
        let after = scan(&text);
        // Apps without an id own their state by their place among the apps.
        let kept = |(index, (old, new)): (usize, (&Block, &Block))| {
            (old.form == Form::Static) == (new.form == Form::Static)
                && (index == at || old.form == Form::Static || old.body == new.body)
        };
        if before.len() != after.len() || !before.iter().zip(&after).enumerate().all(kept) {
            return Err(Obstacle::NoLongerAnApp.into());
        }
        let artifact = reading(session.found.fingerprint, || after[at].artifact());
        let artifact = artifact.map_err(|error| Refused::from(&error))?;
        let has_state = self.chat.as_ref().is_some_and(|chat| {
            [Scope::Chat, Scope::Story]
                .iter()
                .any(|&it| !chat.state_of(session, it).is_empty())
        });
        let id = session.found.id();
        if has_state && artifact.manifest().id.as_deref() != id {
            return Err(Refused(Obstacle::IdChanged, id.unwrap_or_default().into()));
        }
        Ok(text)
    }

    /// A preview is a session like any other, which is nobody to the policy and has every call
    /// refused. There is one at a time.
    pub(crate) fn preview(
        &mut self,
        app: SessionId,
        slot: Option<SlotId>,
        body: String,
    ) -> Result<Report, Refused> {
        if let Some((&id, earlier)) = self.sessions.iter().find(|(_, it)| it.preview) {
            self.slots.remove(&earlier.slot);
            self.end_sessions(vec![id]);
        }
        let Some(slot) = slot else {
            return Ok(Report::Done);
        };
        let id = self.fresh_number();
        let original = self.sessions.get(&app).ok_or(Obstacle::MessageChanged)?;
        let mut block = original.found.block.clone();
        (block.body, block.closed) = (body, true);
        let token = self.blocks.remember(block, &self.rules, self.now);
        let found = self.blocks.get(&token).filter(|it| it.is_app());
        let found = found.ok_or(Obstacle::NoLongerAnApp)?.clone();
        let mut session = Session::new(original.key.clone(), found, original.chat.clone(), false);
        (session.preview, session.slot, session.index) = (true, slot, original.index);
        self.sessions.insert(id, session);
        self.slots.insert(slot, Slot::for_preview(id));
        Ok(Report::Done)
    }
}

/// The message with new content in one block. An unchanged manifest keeps its bytes.
fn with_body(text: &str, block: &Block, body: &str) -> String {
    let header = &block.body[..block.body.len() - block.source().len()];
    let mut target = block.clone();
    // No source equals this, so a block that lacks only its closer still gets one.
    (target.form, target.body) = (Form::Html, format!("{body} "));
    if let Some(source) = body.strip_prefix(&header.replace("\r\n", "\n")) {
        return ember_format::replace_source(text, &target, source);
    }
    // The content starts on the line after the marker, behind any prefix of a quotation or list.
    let mut lines = text[block.span.clone()].split_inclusive('\n');
    let two_lines: usize = lines.by_ref().take(2).map(str::len).sum();
    let first = block.body.lines().next().unwrap_or_default();
    let head = text[..block.span.start + two_lines].trim_end_matches('\n');
    let head = head.trim_end_matches('\r');
    let head = (head
        .strip_suffix(first)
        .or_else(|| head.strip_suffix(first.trim_start())))
    .unwrap_or(head);
    target.source_span.start = head.len().min(target.source_span.start);
    ember_format::replace_source(text, &target, body)
}
