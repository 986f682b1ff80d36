//! Ember's own files among the user's files, and the one way in which they change.
//!
//! Every tab and device writes such a file whole. So a change goes into the journal, under the
//! file's name, and each write starts from the file as it has just been read. `pages` in the file
//! says which lines it has, so none counts twice. A read that fails says nothing about the content,
//! and is tried again; a file that is damaged or from a newer Ember is never written.

use std::collections::BTreeMap;

use ember_text::Text;
use ember_variables::Patch;
use serde::Deserialize;
use serde_json::{Value, json};

use super::retry::Retry;
use crate::protocol::{Effect, FileTask, JournalLine, Millis, TaskId, Warning};
use crate::text::parse_json;

const VERSION: u32 = 1;
/// Page loads whose lines a file can tell apart.
const PAGES: usize = 50;

/// What a file is for.
pub struct Kind {
    /// Makes a journaled change in its content, whatever others have done to that since.
    pub apply: fn(change: &Value, content: &mut Value),
    /// The content until the file has been read.
    pub unread: Value,
    /// What an earlier version kept elsewhere. It is written if there is no file.
    pub inherited: Option<Value>,
    pub unreadable: Warning,
    /// After a write, further changes gather for this long.
    pub rest: Millis,
}

impl Default for Kind {
    fn default() -> Self {
        Self {
            apply: apply_patch,
            unread: json!({}),
            inherited: None,
            unreadable: Warning::FileUnreadable,
            rest: 1_000,
        }
    }
}

#[derive(Default)]
pub struct Files {
    page: String,
    clock: Millis,
    files: BTreeMap<String, File>,
    /// What the extension has read before the start, and the journal's lines, until a file is opened.
    early_texts: BTreeMap<String, Option<String>>,
    early_lines: BTreeMap<String, Vec<JournalLine>>,
    effects: Vec<Effect>,
}

pub struct File {
    kind: Kind,
    status: Status,
    /// As last read, with `lines` applied.
    content: Value,
    revision: u32,
    /// The changes that the server lacked then.
    lines: Vec<JournalLine>,
    is_due: bool,
    running: Option<(TaskId, Stage)>,
    retry: Retry,
    resting_until: Millis,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Unread,
    Read,
    Unreadable,
}

enum Stage {
    Reading,
    Writing(Vec<JournalLine>),
}

impl File {
    /// With this tab's changes. It has no more than those until it [`is_read`](Self::is_read).
    pub fn content(&self) -> &Value {
        &self.content
    }

    /// Changes whenever the content does.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub fn is_read(&self) -> bool {
        self.status != Status::Unread
    }

    /// Changes to such a file last only as long as the page.
    pub fn is_unreadable(&self) -> bool {
        self.status == Status::Unreadable
    }

    fn deadline(&self) -> Option<Millis> {
        let at = self.retry.not_before().max(self.resting_until);
        (self.is_due && self.running.is_none()).then_some(at)
    }

    /// Takes the server's text, and gives the text to write if that lacks anything.
    fn take(
        &mut self,
        name: &str,
        text: Option<&str>,
        effects: &mut Vec<Effect>,
    ) -> Option<String> {
        let inherited = self.kind.inherited.clone().filter(|_| text.is_none());
        let is_incomplete = inherited.is_some();
        let stored = match text {
            Some(text) => parse_json(text.trim_start_matches('\u{feff}')).ok(),
            None => Some(inherited.unwrap_or(json!({ "version": VERSION }))),
        };
        let is_known = |it: &Value| it.is_object() && (text.is_none() || it["version"] == VERSION);
        let Some(Value::Object(mut stored)) = stored.filter(is_known) else {
            if std::mem::replace(&mut self.status, Status::Unreadable) != Status::Unreadable {
                let warning = self.kind.unreadable.clone();
                effects.push(Effect::Warn { warning });
            }
            return None;
        };
        let pages = stored.shift_remove("pages").unwrap_or_default();
        let mut pages = BTreeMap::<String, Millis>::deserialize(pages).unwrap_or_default();
        stored.shift_remove("version");
        let page = |line: &JournalLine| line.page.clone().unwrap_or_default();
        let has_arrived = |line: &mut JournalLine| pages.get(&page(line)) >= Some(&line.at);
        trim(
            name,
            self.lines.extract_if(.., has_arrived).collect(),
            effects,
        );

        let mut content = Value::Object(stored);
        for line in &self.lines {
            (self.kind.apply)(&change_in(line), &mut content);
            pages.insert(page(line), line.at);
        }
        self.revision += u32::from(self.content != content || self.status != Status::Read);
        (self.content, self.status) = (content, Status::Read);
        (is_incomplete || !self.lines.is_empty()).then(|| {
            let mut pages = Vec::from_iter(pages);
            pages.sort_by_key(|it| std::cmp::Reverse(it.1));
            let mut file = self.content.clone();
            file["pages"] = pages.into_iter().take(PAGES).collect();
            file["version"] = VERSION.into();
            file.to_string()
        })
    }
}

impl Files {
    pub fn new(
        page: String,
        early_texts: BTreeMap<String, Option<String>>,
        early_lines: BTreeMap<String, Vec<JournalLine>>,
    ) -> Self {
        Self {
            page,
            early_texts,
            early_lines,
            ..Self::default()
        }
    }

    /// Names this page load.
    pub fn page(&self) -> &str {
        &self.page
    }

    /// Starts to follow a file that is not changed by patches, or does not start empty.
    pub fn open_as(&mut self, name: &str, kind: Kind) {
        let mut lines = self.early_lines.remove(name).unwrap_or_default();
        lines.sort_by_key(|it| it.at);
        let own = lines
            .iter()
            .filter(|it| it.page.as_ref() == Some(&self.page));
        self.clock = own.fold(self.clock, |clock, it| clock.max(it.at));
        let mut content = kind.unread.clone();
        (lines.iter()).for_each(|it| (kind.apply)(&change_in(it), &mut content));
        let mut file = File {
            kind,
            status: Status::Unread,
            content,
            revision: 1,
            lines,
            is_due: true,
            running: None,
            retry: Retry::default(),
            resting_until: 0,
        };
        if let Some(text) = self.early_texts.remove(name) {
            file.is_due = (file.take(name, text.as_deref(), &mut self.effects)).is_some();
        }
        self.files.insert(name.into(), file);
    }

    /// The file, which is read if it has not been. Its name starts with `ember-` and ends in `.json`.
    pub fn open(&mut self, name: &str) -> &File {
        if !self.files.contains_key(name) {
            self.open_as(name, Kind::default());
        }
        &self.files[name]
    }

    pub fn get(&self, name: &str) -> Option<&File> {
        self.files.get(name)
    }

    pub fn are_all_read(&self) -> bool {
        self.files.values().all(File::is_read)
    }

    /// Makes a change, and gives the effect that has it journaled. The server gets it soon in any case.
    pub fn change(&mut self, name: &str, change: &Value, task: TaskId, now: Millis) -> Effect {
        self.open(name);
        self.clock = now.max(self.clock + 1);
        let mut lines = vec![JournalLine {
            key: format!("{}/{}", self.page, self.clock),
            json: Some(change.to_string()),
            at: self.clock,
            page: Some(self.page.clone()),
        }];
        if let Some(file) = self.files.get_mut(name) {
            (file.kind.apply)(change, &mut file.content);
            file.revision += 1;
            lines.retain(|_| !file.is_unreadable());
            file.lines.extend(lines.clone());
            file.is_due |= !lines.is_empty();
        }
        let chat = name.into();
        Effect::Journal { task, chat, lines }
    }

    /// Removes the file, with the changes that it lacks.
    pub fn delete(&mut self, name: &str) {
        self.files.remove(name);
        let (from, name) = (name.into(), name.into());
        (self.effects).extend([
            Effect::RefileJournal { from, to: None },
            Effect::DeleteFile { name },
        ]);
    }

    /// Somebody else may have written the file of this name, or any.
    pub fn read_again(&mut self, name: Option<&str>) {
        let files = self.files.iter_mut();
        for (_, file) in files.filter(|it| name.is_none_or(|name| name == it.0)) {
            file.is_due = true;
        }
        self.hurry();
    }

    /// Ends every wait.
    pub fn hurry(&mut self) {
        for file in self.files.values_mut() {
            file.resting_until = 0;
            file.retry.stop_waiting();
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.files.values().filter_map(File::deadline).min()
    }

    /// Starts the reads that are due, with the numbers from `task`, and gives all that is to be done.
    pub fn settle(&mut self, now: Millis, mut task: impl FnMut() -> TaskId) -> Vec<Effect> {
        // An earlier page has left changes to files that nothing needs at the moment.
        while let Some(name) = self.early_lines.keys().next().cloned() {
            self.open_as(&name, Kind::default());
        }
        let is_due = |file: &File| file.deadline().is_some_and(|at| at <= now);
        for (name, file) in self.files.iter_mut().filter(|it| is_due(it.1)) {
            let (task, name, work) = (task(), name.clone(), FileTask::Read);
            (file.running, file.is_due) = (Some((task, Stage::Reading)), false);
            self.effects.push(Effect::File { task, name, work });
        }
        std::mem::take(&mut self.effects)
    }

    pub fn is_running(&self, task: TaskId) -> bool {
        self.files.values().any(|it| runs(it, task))
    }

    pub fn finish(&mut self, task: TaskId, result: Result<Value, Text>, now: Millis) {
        let Some((name, file)) = self.files.iter_mut().find(|it| runs(it.1, task)) else {
            return;
        };
        match (file.running.take().map(|it| it.1), result) {
            (_, Err(cause)) => {
                // A file that is known, and lacks nothing, can wait for the next occasion.
                file.is_due |= !file.lines.is_empty() || !file.is_read();
                if file.is_due && file.retry.fail(now) {
                    let cause = cause.into();
                    let warning = Warning::FileNotReached { cause };
                    self.effects.push(Effect::Warn { warning });
                }
            }
            (Some(Stage::Writing(lines)), Ok(_)) => {
                file.lines.retain(|it| !lines.contains(it));
                trim(name, lines, &mut self.effects);
                (file.resting_until, file.kind.inherited) = (now + file.kind.rest, None);
                file.retry.succeed();
            }
            (_, Ok(text)) => match file.take(name, text.as_str(), &mut self.effects) {
                Some(text) => {
                    file.running = Some((task, Stage::Writing(file.lines.clone())));
                    let (name, work) = (name.clone(), FileTask::Write { text });
                    self.effects.push(Effect::File { task, name, work });
                }
                None => file.retry.succeed(),
            },
        }
    }
}

/// The change that gives the object at `path` these members, and leaves those that others have added.
pub fn patch_at(content: &Value, path: &[&str], members: &Value) -> Value {
    let (before, none) = (path.iter().fold(content, |it, key| &it[key]), json!({}));
    let patch = Patch::between(if before.is_object() { before } else { &none }, members);
    (path.iter().rev()).fold(json!(patch), |patch, key| json!({ *key: patch }))
}

pub fn apply_patch(change: &Value, content: &mut Value) {
    if let Ok(patch) = Patch::deserialize(change)
        && change.is_object()
    {
        patch.apply(content);
    }
}

fn runs(file: &File, task: TaskId) -> bool {
    file.running.as_ref().is_some_and(|it| it.0 == task)
}

fn change_in(line: &JournalLine) -> Value {
    serde_json::from_str(line.json.as_deref().unwrap_or_default()).unwrap_or_default()
}

fn trim(name: &str, lines: Vec<JournalLine>, effects: &mut Vec<Effect>) {
    if !lines.is_empty() {
        effects.push(Effect::TrimJournal {
            chat: name.into(),
            lines: lines.into_iter().map(|it| (it.key, it.at)).collect(),
        });
    }
}
