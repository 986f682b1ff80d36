//! The steps of the repair dialog.

use ember_format::{Block, Form, scan};

use super::{diff, history, model, parts};
use crate::kernel::{App, Happening, Kernel, State, reading};
use crate::manage::diagnostics::diagnostics;
use crate::protocol::{
    AppId, FileComparison, Hunk, RepairPrompt, Rewrite, SlotId, StoredMessage, UiError,
};
use crate::refusal::Refusal;
use crate::sources::{Tokens, preview};
use crate::store::chat_file::is_file_newer;

/// Repairs one app. Each `text` is the block's whole new content.
pub struct Repair<'a> {
    pub(crate) kernel: &'a mut Kernel,
    pub(crate) tokens: &'a mut Tokens,
    pub(crate) app: AppId,
}

impl Repair<'_> {
    /// How the text differs from the block.
    pub fn compare(&self, text: &str) -> Result<Vec<Hunk>, UiError> {
        Ok(diff::hunks(&self.app()?.found.block.body, text))
    }

    /// What to ask the model about the text.
    pub fn question(&self, text: &str) -> Result<RepairPrompt, UiError> {
        let app = self.app()?;
        // Line numbers and errors must be those of the text that is sent.
        let mut previews = self.kernel.state.apps().filter(|it| it.is_preview());
        let tried = previews
            .find(|it| it.found.block.body.lines().eq(text.lines()))
            .unwrap_or(app);
        // The model would "repair" a refusal that is no fault by taking the call out.
        let (mut faults, preview) = (diagnostics(tried), Refusal::Preview.to_string());
        let excused = || {
            tried
                .frame()
                .into_iter()
                .flat_map(|it| &it.excused)
                .chain([&preview])
        };
        faults.retain(|fault| !excused().any(|it| fault.text.contains(it)));
        Ok(model::question(app.found.block.form, text, &faults))
    }

    /// The new content in the model's answer to the question about `text`.
    pub fn read_answer(&self, text: &str, answer: &str) -> Result<String, UiError> {
        model::read_answer(&self.app()?.found.block, text, answer)
    }

    /// Runs the text in this slot in the app's stead, with no permissions.
    pub fn preview(&mut self, slot: SlotId, text: String) -> Result<(), UiError> {
        preview::start(&mut self.kernel.state, self.tokens, self.app, slot, text)
    }

    /// Ends the preview.
    pub fn stop_preview(&mut self) {
        preview::stop(&mut self.kernel.state);
    }

    /// The change to the app's `message`. `file` is absent for a chat that has none.
    pub fn apply(
        &mut self,
        text: &str,
        message: &StoredMessage,
        file: Option<&FileComparison>,
    ) -> Result<Rewrite, UiError> {
        self.check_file(file)?;
        let (repaired, block) = self.repaired(text, message)?;
        let rewrite = history::add(
            self.app()?,
            message,
            (&repaired, &block),
            self.kernel.state.now,
        )?;
        self.kernel.state.announce(Happening::Repairing(self.app));
        Ok(rewrite)
    }

    /// Refuses a change whose message, as the regex scripts show it, has fewer apps than before.
    /// Nothing would be left to roll it back from.
    pub fn check_shown(&self, before: &str, after: &str) -> Result<(), UiError> {
        let apps = |text| {
            scan(text)
                .iter()
                .filter(|it| it.form != Form::Static)
                .count()
        };
        if apps(after) < apps(before) {
            Err(UiError::NoLongerAnApp)
        } else {
            Ok(())
        }
    }

    /// The change that undoes the app's latest repair.
    pub fn roll_back(
        &self,
        message: &StoredMessage,
        file: Option<&FileComparison>,
    ) -> Result<Rewrite, UiError> {
        self.check_file(file)?;
        history::roll_back(self.app()?, message)
    }

    fn app(&self) -> Result<&App, UiError> {
        self.kernel
            .state
            .app(self.app)
            .ok_or(UiError::MessageChanged)
    }

    fn check_file(&self, file: Option<&FileComparison>) -> Result<(), UiError> {
        match self.kernel.state.chats.open.as_ref().zip(file) {
            Some((chat, file)) if is_file_newer(file, &chat.store) => {
                Err(UiError::ChatChangedElsewhere)
            }
            _ => Ok(()),
        }
    }

    /// The message's new text, and the app's block in it.
    fn repaired(
        &mut self,
        body: &str,
        message: &StoredMessage,
    ) -> Result<(String, Block), UiError> {
        let held = self.kernel.inspect(self.app);
        let app = self.app()?;
        let (before, at) = locate(&self.kernel.state, app, message)?;
        if before[at].body.lines().eq(body.lines()) && before[at].closed {
            return Err(UiError::Unchanged);
        }
        if parts::has_gap(&before[at].body, body) && body.len() < before[at].body.len() {
            return Err(UiError::CodeLeftOut);
        }
        let text = with_body(&message.text, &before[at], body);
        let after = scan(&text);
        // Apps without an id own their state by their place among the apps.
        let is_kept = |(index, (old, new)): (usize, (&Block, &Block))| {
            (old.form == Form::Static) == (new.form == Form::Static)
                && (index == at || old.form == Form::Static || old.body == new.body)
        };
        if before.len() != after.len() || !before.iter().zip(&after).enumerate().all(is_kept) {
            return Err(UiError::NoLongerAnApp);
        }
        let artifact = reading(app.found.fingerprint, || after[at].artifact())
            .map_err(|it| UiError::from(&it))?;
        let has_state = !held.chat_state.is_empty() || !held.story_state.is_empty();
        if has_state && artifact.state_id().as_deref() != app.found.state_id() {
            let id = app.found.code().map_or_else(
                |_| app.found.block.declared_id(),
                |it| it.artifact.written_manifest().id,
            );
            return Err(UiError::IdChanged { id });
        }
        Ok((text, after[at].clone()))
    }
}

/// The blocks of the stored message, and which of them is this app's.
pub(crate) fn locate(
    state: &State,
    app: &App,
    message: &StoredMessage,
) -> Result<(Vec<Block>, usize), UiError> {
    if app.is_script() {
        return Err(UiError::CardScript);
    }
    if message.translated {
        return Err(UiError::Translated);
    }
    let shown = &app.found.block;
    let is_twin = |it: &Block| it.form == shown.form && it.body == shown.body;
    let blocks = scan(&message.text);
    let written: Vec<_> = (0..blocks.len())
        .filter(|&at| is_twin(&blocks[at]))
        .collect();
    let twins = || {
        (state.apps()).filter(|it| {
            !it.is_preview() && it.owner.stamp() == app.owner.stamp() && is_twin(&it.found.block)
        })
    };
    // If a script has added or hidden a copy, there is no telling which this is.
    let earlier = twins()
        .filter(|it| it.owner.ordinal() < app.owner.ordinal())
        .count();
    let at = *written
        .get(earlier)
        .filter(|_| written.len() == twins().count())
        .ok_or(UiError::NotInMessage)?;
    Ok((blocks, at))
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
